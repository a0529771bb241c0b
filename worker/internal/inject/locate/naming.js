// Finds a target or selector by which a replay will reach an element, and checks it with the
// matcher that the replay will use. It gives out no ref, so its call may overlap another.
import { controlName, fitted, rawValue } from '../control/index.js';
import { fold, hasWords, neighboursOf, squeeze, visibleLine, visibleText, withMemo, wordMatch } from '../dom/index.js';
import { isSureRecord, labelsAround, stableStart, VOLATILITY, volatilityOf, wordsOf } from '../record/index.js';
import { resolveRef, subjectOf } from '../ref/index.js';
import { markedSelectors, positionalSelectors, recordPaths, textSelectors } from './address.js';
import { standingOf } from './equals.js';
import { labelledRecordsOf, recordsToSay } from './labels.js';
import { locateForPlaywright } from './playwright.js';
import { ariaNameOf, labelTextsOf } from './playwright_match.js';
import { selectAll } from './selector.js';
import { targetMatcher } from './target.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { Labelled } from './labels.js' */
/** @import { Located } from './playwright.js' */

/** @typedef {{target?: string, selector?: string, fragile?: boolean, rank?: Int, standing?: Int, given?: boolean}} Name */
/** @typedef {'any' | 'sole' | 'words'} Need sole: not even a lesser match may exist */
/** @typedef {ReturnType<typeof targetMatcher>} Matcher */

/** Matching words walks the whole page. Above the first size selectors are tried first; above the second, alone. */
const WORDS_FIRST_ELEMENTS = 5000;
const WORDS_AT_ALL_ELEMENTS = 30_000;
/** So they are in a longer list, where matching a place judges every row. */
const WORDS_FIRST_ROWS = 250;
/** Bounds on the targets tried, and on the like controls whose places are judged over all of them. */
const TARGETS_TRIED = 24;
const PLACES_JUDGED = 3000;
const PLACES_TRIED = 6;
const LABELS_TRIED = 3;
const WORDS_CHARS = 80;
const RECORD_CHARS = 4000;

function pageSize() {
  return document.getElementsByTagName('*').length;
}

/** @param {Labelled[]} records */
function isCostlyPage(records) {
  return pageSize() > WORDS_FIRST_ELEMENTS || (records[0]?.el.parentElement?.childElementCount ?? 0) > WORDS_FIRST_ROWS;
}

/** A label in the page's own letter case, which a new style does not change. @param {Element} el @param {string} label */
function asWritten(el, label) {
  if (label !== label.toUpperCase() && label !== label.toLowerCase() && /(^| )\p{Ll}/u.test(label)) return label;
  const name = ariaNameOf(el);
  const isIt = (/** @type {string} */ text) => text.toUpperCase() === label.toUpperCase();
  return [name, ...labelTextsOf(el)].find(isIt) ?? [visibleText(el, { limit: 300, asWritten: true })].map(squeeze).find(isIt) ?? label;
}

/** What the control may be called, each with its volatility. @param {Control} control @param {Matcher} matcher */
function wordsFor(control, matcher) {
  const withValues = controlName(control);
  const labels = matcher.labelsOf(control.el) ?? (rawValue(control.el, 1) === undefined ? [visibleLine(control.el, 300)] : []);
  const usable = labels.filter(label => label && label !== '~' && (label !== withValues || label === controlName(control, false)))
    .map(label => asWritten(control.el, label)).sort((a, b) => Number(a.startsWith('~')) - Number(b.startsWith('~')));
  const whole = usable.filter(label => label.length <= WORDS_CHARS).map(words => ({ words, volatility: volatilityOf(words) }));
  const starts = usable.filter(label => label.length > WORDS_CHARS || volatilityOf(label) > VOLATILITY.numbered)
    .map(label => stableStart(label, WORDS_CHARS));
  return [...whole, ...[...new Set(starts)].filter(Boolean).map(start => ({ words: `${start}*`, volatility: VOLATILITY.stable }))];
}

/** The words of the control's record, then the titles of what is around it. @param {Control} control */
function placesOf({ el }) {
  const places = labelsAround(el).flatMap(label => {
    // Judging a place is costly, so words that the next row has too are not tried.
    const record = isSureRecord(label) ? label.el.deref() : undefined;
    const common = record ? neighboursOf(record, 1).flatMap(row => wordsOf(row)) : [];
    return label.words.filter(words => !common.includes(words)).slice(0, LABELS_TRIED + 1);
  });
  return [...new Set(places)].filter(words => hasWords(words) && words.length <= WORDS_CHARS)
    .slice(0, PLACES_TRIED).map(words => ({ words, volatility: volatilityOf(words) }));
}

/** Proposes and checks the names of one control. */
class Namer {
  triesLeft = TARGETS_TRIED;
  placesLeft = PLACES_JUDGED;
  /** @type {Map<string, number>} Words that fit this control among others, and how many they fit. */
  shared = new Map();
  /** @type {Matcher | undefined} */
  matcher;

  /** @param {Control} control @param {Use} use @param {Need} need */
  constructor(control, use, need) {
    this.control = control;
    this.use = use;
    this.need = need;
  }

  /** @param {string} target @returns {Name[]} it, if it is this control's alone */
  checked(target) {
    const match = this.triesLeft-- > 0 ? this.matcher?.find(target) : undefined;
    const at = match?.controls.findIndex(({ el }) => el === this.control.el) ?? -1;
    if (!match) return [];
    // A link that is counted with another to its address can still be told by its place.
    if (match.all.some(({ el }) => el === this.control.el)) this.shared.set(target, match.all.length);
    if (at < 0 || this.need === 'sole' && match.controls.length > 1) return [];
    const standings = match.controls.map(control => standingOf(control, match.controls.length));
    return standings.every((other, i) => i === at || other < standings[at]) ? [{ target, rank: match.rank, standing: standings[at] }] : [];
  }

  /** Name, then role and name, then either in a place. @param {number} volatility */
  *targets(volatility) {
    this.matcher ??= targetMatcher(this.use);
    const { control } = this;
    const labels = wordsFor(control, this.matcher).filter(label => label.volatility <= volatility);
    const withRole = (/** @type {string} */ words) => `${control.kind} ${words}`;
    const due = labels.filter(label => label.volatility === volatility);
    for (const { words } of due) yield* this.checked(words);
    for (const { words } of due.filter(label => this.shared.has(label.words))) yield* this.checked(withRole(words));
    const places = placesOf(control).filter(place => place.volatility <= volatility);
    // A checkbox in a row often has no words at all.
    if (!controlName(control) && places.length) {
      if (volatility === VOLATILITY.stable || !this.shared.has(control.kind)) this.checked(control.kind);
      labels.unshift({ words: control.kind, volatility: VOLATILITY.stable });
    }
    for (const label of labels.filter(({ words }) => this.shared.has(words))) {
      const roleHelps = (this.shared.get(withRole(label.words)) ?? Infinity) < (this.shared.get(label.words) ?? 0);
      const words = roleHelps ? withRole(label.words) : label.words;
      for (const place of places.filter(each => Math.max(each.volatility, label.volatility) === volatility)) {
        if ((this.placesLeft -= this.shared.get(words) ?? 0) < 0) return;
        yield* this.checked(`${words} in ${place.words}`);
      }
    }
  }

  /** @param {string[]} selectors */
  *selectors(selectors) {
    for (const selector of this.need === 'words' ? [] : selectors) {
      const els = selectAll(selector);
      if (els.length === 1 && els[0] === this.control.el) yield { selector };
    }
  }

  /** The control's words, or its role, in the records. @param {string[]} places @returns {Generator<Name>} */
  *placed(places) {
    this.matcher ??= targetMatcher(this.use);
    const { control } = this;
    const labels = wordsFor(control, this.matcher).filter(({ volatility }) => volatility <= VOLATILITY.counted)
      .sort((a, b) => a.volatility - b.volatility);
    const named = labels.slice(0, 2).flatMap(label => [label, { ...label, words: `${control.kind} ${label.words}` }]);
    const nameless = controlName(control) || !places.length ? [] : [{ words: control.kind, volatility: VOLATILITY.stable }];
    for (const { words, volatility } of [...nameless, ...named]) {
      for (const name of this.checked([words, ...places].join(' in '))) yield { ...name, fragile: volatility > VOLATILITY.numbered };
    }
  }

  /**
   * Only names that hold words of the record.
   * @param {Labelled[]} records @param {boolean} isCostly @param {boolean} isOwn @returns {Generator<Name>}
   */
  *inRecords([inner, outer], isCostly, isOwn) {
    const { el } = this.control;
    /** @type {string[]} */
    const tried = [];
    for (const around of outer ? [[{ record: outer.el, ...outer.labels[0] }], []] : [[]]) {
      for (const [i, label] of inner.labels.slice(0, LABELS_TRIED).entries()) {
        const paths = recordPaths(el, [...around, { record: inner.el, node: label.node }]);
        const places = [...isOwn && i === 0 ? [] : [label], ...around].map(({ words }) => words);
        const byWords = pageSize() <= WORDS_AT_ALL_ELEMENTS ? this.placed(places) : [];
        const byPath = this.selectors(paths.map(path => `xpath/${path}`));
        tried.push(paths[paths.length - 1]);
        for (const way of isCostly ? [byPath, byWords] : [byWords, byPath]) {
          for (const name of way) yield label.isWeak ? { ...name, fragile: true } : name;
        }
      }
    }
    // Records that read alike are told apart by their order.
    const nth = selectAll(`xpath/${tried[0]}`).indexOf(el) + 1;
    for (const name of this.selectors(nth ? [`xpath/(${tried[0]})[${nth}]`] : [])) yield { ...name, fragile: true };
  }

  /** @param {ReturnType<typeof labelledRecordsOf>} labelled @returns {Generator<Name>} the best first */
  *names({ records, isOwn }) {
    const { el } = this.control;
    const size = pageSize();
    const isCostly = isCostlyPage(records);
    if (records.length) yield* this.inRecords(records, isCostly, isOwn);
    if (records.length && !isOwn) return;
    const byText = () => this.selectors(textSelectors(el));
    if (isCostly) {
      yield* this.selectors(markedSelectors(el));
      yield* byText();
    }
    if (size <= WORDS_AT_ALL_ELEMENTS) {
      yield* this.targets(VOLATILITY.stable);
      yield* this.targets(VOLATILITY.numbered);
      if (!isCostly) yield* this.selectors(markedSelectors(el));
      for (const name of this.targets(VOLATILITY.counted)) yield { ...name, fragile: true };
      if (!isCostly) yield* byText();
    }
    for (const name of this.selectors(records.length ? [] : positionalSelectors(el))) yield { ...name, fragile: true };
  }
}

/**
 * Whether a caller's own name says which record it means, if there is one.
 * @param {Name} given @param {ReturnType<typeof labelledRecordsOf>} labelled
 */
function namesRecord({ target, selector = '' }, { records, isOwn }) {
  const spaced = (/** @type {string} */ text) => fold(text.replace(/[^\p{L}\p{N}]+/gu, ' '));
  const places = target?.split(' in ').slice(1).map(spaced) ?? [];
  return records.every(({ el, labels }, i) => {
    // A selector's numbers may be positions.
    if (!target) return labels.some(({ words, isWeak }) => !isWeak && wordMatch([spaced(selector)], spaced(words)));
    return isOwn && i === 0 || places.some(place => wordMatch([spaced(visibleText(el, { limit: RECORD_CHARS }))], place) &&
      (i === 0 || !wordMatch([spaced(visibleText(records[0].el, { limit: RECORD_CHARS }))], place)));
  });
}

/**
 * @param {{subject: Subject, use: Use, need: Need, most: Int, given?: Name}} query given: the caller's own name
 * @returns {{names?: Name[], located?: Located}}
 * @entry
 */
export function namesOf({ subject, use, need, most, given }) {
  return withMemo(() => {
    // The call that uses a stale ref says so.
    const found = subject.ref ? resolveRef(subject.ref) : subjectOf(subject);
    if (typeof found === 'string') return {};
    const control = use === 'upload' ? found.control : fitted(found.control, use);
    const labelled = labelledRecordsOf(control);
    const isSaid = given && namesRecord(given, labelled);
    const own = isSaid ? [] : new Namer(control, use, need).names(labelled).take(most).toArray();
    /** @type {Name[]} */
    const names = given && (isSaid || labelled.isOwn && !own.length) ? [{ given: true }] : own;
    // Playwright can take a selector as it is: the caller's, or one that was chosen because words are costly here.
    const keepsSelector = names[0]?.given ? given?.selector : names[0]?.selector && isCostlyPage(labelled.records);
    return { names, located: locateForPlaywright(control, use, keepsSelector ? undefined : recordsToSay(control, labelled)) };
  });
}

/**
 * For each name of an element in another frame, whether this document would dispute it.
 * @param {{names: Name[], use: Use, need: Need}} query
 * @returns {boolean[]}
 * @entry
 */
export function disputedNames({ names, use, need }) {
  const matcher = names.some(({ target }) => target) && pageSize() <= WORDS_AT_ALL_ELEMENTS ? targetMatcher(use) : undefined;
  return names.map(({ target, selector, rank = 0, standing = 0 }) => {
    if (!target) return selectAll(selector ?? '').length > 0;
    const match = matcher?.find(target);
    if (!match) return !matcher;
    if (match.rank !== rank) return match.rank < rank;
    return need === 'sole' || match.controls.some(control => standingOf(control, match.controls.length) >= standing);
  });
}
