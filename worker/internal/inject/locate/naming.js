// Finds a target or selector by which a replay will reach an element, and checks it with the
// matcher that the replay will use. It gives out no ref, so its call may overlap another.
import { controlName } from '../control/control.js';
import { fitted } from '../control/fit.js';
import { nameOf } from '../control/name.js';
import { peekRef } from '../control/refs.js';
import { subjectOf } from '../control/subject.js';
import { rawValue } from '../control/value.js';
import { whileStill } from '../dom/memo.js';
import { fold, squeeze, visibleText } from '../dom/text.js';
import { attr, own, parentOf } from '../dom/tree.js';
import { listingsOf } from '../record/labels.js';
import { recordNow, recordOf } from '../record/record.js';
import { GRADE, gradeOf, steadyStart } from '../record/volatility.js';
import { markedSelectors, positionalSelectors, recordPaths, textSelectors } from './address.js';
import { selectAll } from './selector.js';
import { standingOf, targetMatcher } from './target.js';
import { holding } from './within.js';

/** @import { Control } from '../control/control.js' */
/** @import { Use } from '../control/fit.js' */
/** @import { Subject } from '../control/subject.js' */
/** @import { Listing } from '../record/labels.js' */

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
const TELLINGS_TRIED = 3;
const PLACE_LEVELS = 30;
const WORDS_CHARS = 80;
const RECORD_CHARS = 4000;

function pageSize() {
  return document.getElementsByTagName('*').length;
}

/** What the control may be called, each with its grade. @param {Control} control @param {Matcher} matcher */
function wordsFor(control, matcher) {
  const withValues = controlName(control);
  const labels = matcher.labelsOf(control.el) ?? (rawValue(control.el, 1) === undefined ? [squeeze(visibleText(control.el, { limit: 300 }))] : []);
  const usable = labels.filter(label => label && label !== '~' && (label !== withValues || label === controlName(control, false)))
    .sort((a, b) => Number(a.startsWith('~')) - Number(b.startsWith('~')));
  const whole = usable.filter(label => label.length <= WORDS_CHARS).map(words => ({ words, grade: gradeOf(words) }));
  const starts = usable.filter(label => label.length > WORDS_CHARS || gradeOf(label) > GRADE.numbered).map(label => steadyStart(label, WORDS_CHARS));
  return [...whole, ...[...new Set(starts)].filter(Boolean).map(start => ({ words: `${start}*`, grade: GRADE.steady }))];
}

/** The words of the control's row, then the titles of what is around it. @param {Control} control */
function placesOf({ el }) {
  const record = recordOf(el, '', false);
  // Judging a place is costly, so words that the next row has too are not tried.
  const neighbours = record?.isRow ? [own(record.el, 'previousElementSibling'), own(record.el, 'nextElementSibling')] : [];
  const common = neighbours.flatMap(row => (row && record ? recordNow({ ...record, el: row }, el).words : []));
  const places = record?.words.filter(words => !common.includes(words)).slice(0, 4) ?? [];
  for (let up = parentOf(el), levels = 0; up && levels < PLACE_LEVELS; up = parentOf(up), levels++) {
    if (attr(up, 'aria-label') !== null || attr(up, 'aria-labelledby') !== null) places.push(nameOf(up, '', { withValues: false }));
    const heading = Element.prototype.querySelector.call(up, 'h1,h2,h3,h4,h5,h6,[role=heading],legend');
    if (heading && heading.compareDocumentPosition(el) === Node.DOCUMENT_POSITION_FOLLOWING) places.push(squeeze(visibleText(heading, { limit: 300 })));
  }
  return [...new Set(places)].filter(words => /[\p{L}\p{N}]/u.test(words) && words.length <= WORDS_CHARS).slice(0, PLACES_TRIED).map(words => ({ words, grade: gradeOf(words) }));
}

/** Proposes and checks the names of one control. */
class Namer {
  /** @param {Control} control @param {Use} use @param {Need} need */
  constructor(control, use, need) {
    this.control = control;
    this.use = use;
    this.need = need;
    this.triesLeft = TARGETS_TRIED;
    this.placesLeft = PLACES_JUDGED;
    /** @type {Map<string, number>} Words that fit this control among others, and how many they fit. */
    this.shared = new Map();
    /** @type {Matcher | undefined} */
    this.matcher = undefined;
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

  /** Name, then role and name, then either in a place. @param {number} grade */
  *targets(grade) {
    this.matcher ??= targetMatcher(this.use);
    const { control } = this;
    const labels = wordsFor(control, this.matcher).filter(label => label.grade <= grade);
    const withRole = (/** @type {string} */ words) => `${control.kind} ${words}`;
    for (const { words } of labels.filter(label => label.grade === grade)) yield* this.checked(words);
    for (const { words } of labels.filter(label => label.grade === grade && this.shared.has(label.words))) yield* this.checked(withRole(words));
    const places = placesOf(control).filter(place => place.grade <= grade);
    // A checkbox in a row often has no words at all.
    if (!controlName(control) && places.length) {
      if (grade === GRADE.steady || !this.shared.has(control.kind)) this.checked(control.kind);
      labels.unshift({ words: control.kind, grade: GRADE.steady });
    }
    for (const label of labels.filter(({ words }) => this.shared.has(words))) {
      const words = (this.shared.get(withRole(label.words)) ?? Infinity) < (this.shared.get(label.words) ?? 0) ? withRole(label.words) : label.words;
      for (const place of places.filter(each => Math.max(each.grade, label.grade) === grade)) {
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
    const labels = wordsFor(control, this.matcher).filter(({ grade }) => grade <= GRADE.counted).sort((a, b) => a.grade - b.grade);
    const named = labels.slice(0, 2).flatMap(label => [label, { ...label, words: `${control.kind} ${label.words}` }]);
    const nameless = controlName(control) || !places.length ? [] : [{ words: control.kind, grade: GRADE.steady }];
    for (const { words, grade } of [...nameless, ...named]) {
      for (const name of this.checked([words, ...places].join(' in '))) yield { ...name, fragile: grade > GRADE.numbered };
    }
  }

  /**
   * Only names that hold words of the record.
   * @param {Listing[]} listings @param {boolean} isCostly @param {boolean} isOwn @returns {Generator<Name>}
   */
  *inRecords([inner, outer], isCostly, isOwn) {
    const { el } = this.control;
    /** @type {string[]} */
    const tried = [];
    for (const around of outer ? [[{ record: outer.el, ...outer.tellings[0] }], []] : [[]]) {
      for (const [i, telling] of inner.tellings.slice(0, TELLINGS_TRIED).entries()) {
        const paths = recordPaths(el, [...around, { record: inner.el, node: telling.node }]);
        const places = [...isOwn && i === 0 ? [] : [telling], ...around].map(({ words }) => words);
        const byWords = pageSize() <= WORDS_AT_ALL_ELEMENTS ? this.placed(places) : [];
        const byPath = this.selectors(paths.map(path => `xpath/${path}`));
        tried.push(paths[paths.length - 1]);
        for (const way of isCostly ? [byPath, byWords] : [byWords, byPath]) {
          for (const name of way) yield telling.isWeak ? { ...name, fragile: true } : name;
        }
      }
    }
    // Records that read alike are told apart by their order.
    const nth = selectAll(`xpath/${tried[0]}`).indexOf(el) + 1;
    for (const name of this.selectors(nth ? [`xpath/(${tried[0]})[${nth}]`] : [])) yield { ...name, fragile: true };
  }

  /** @param {ReturnType<typeof listingsOf>} belonging @returns {Generator<Name>} the best first */
  *names({ listings, isOwn }) {
    const { el } = this.control;
    const size = pageSize();
    const isCostly = size > WORDS_FIRST_ELEMENTS || (listings[0]?.el.parentElement?.childElementCount ?? 0) > WORDS_FIRST_ROWS;
    if (listings.length) yield* this.inRecords(listings, isCostly, isOwn);
    if (listings.length && !isOwn) return;
    const byText = () => this.selectors(textSelectors(el));
    if (isCostly) {
      yield* this.selectors(markedSelectors(el));
      yield* byText();
    }
    if (size <= WORDS_AT_ALL_ELEMENTS) {
      yield* this.targets(GRADE.steady);
      yield* this.targets(GRADE.numbered);
      if (!isCostly) yield* this.selectors(markedSelectors(el));
      for (const name of this.targets(GRADE.counted)) yield { ...name, fragile: true };
      if (!isCostly) yield* byText();
    }
    for (const name of this.selectors(listings.length ? [] : positionalSelectors(el))) yield { ...name, fragile: true };
  }
}

/**
 * Whether a caller's own name says which record it means, if there is one.
 * @param {Name} given @param {ReturnType<typeof listingsOf>} belonging
 */
function tellsRecord({ target, selector = '' }, { listings, isOwn }) {
  const spaced = (/** @type {string} */ text) => fold(text.replace(/[^\p{L}\p{N}]+/gu, ' '));
  const places = target?.split(' in ').slice(1).map(spaced) ?? [];
  return listings.every(({ el, tellings }, i) => {
    // A selector's numbers may be positions.
    if (!target) return tellings.some(({ words, isWeak }) => !isWeak && holding([spaced(selector)], spaced(words)));
    return isOwn && i === 0 || places.some(place => holding([spaced(visibleText(el, { limit: RECORD_CHARS }))], place) &&
      (i === 0 || !holding([spaced(visibleText(listings[0].el, { limit: RECORD_CHARS }))], place)));
  });
}

/** @param {{subject: Subject, use: Use, need: Need, most: Int, given?: Name}} query given: the caller's own name @returns {Name[]} */
export function namesOf({ subject, use, need, most, given }) {
  return whileStill(() => {
    const found = (subject.ref ? peekRef(subject.ref) : subjectOf(subject))?.control;
    if (!found) return [];
    const control = use === 'upload' ? found : fitted(found, use);
    const belonging = listingsOf(control);
    if (given && tellsRecord(given, belonging)) return [{ given: true }];
    const names = new Namer(control, use, need).names(belonging).take(most).toArray();
    return given && belonging.isOwn && !names.length ? [{ given: true }] : names;
  });
}

/**
 * For each name of an element in another frame, whether this document would dispute it.
 * @param {{names: Name[], use: Use, need: Need}} query
 * @returns {boolean[]}
 */
export function disputedNames({ names, use, need }) {
  const matcher = names.some(({ target }) => target) && pageSize() <= WORDS_AT_ALL_ELEMENTS ? targetMatcher(use) : undefined;
  return names.map(({ target, selector, rank = 0, standing = 0 }) => {
    if (!target) return selectAll(selector ?? '').length > 0;
    const match = matcher?.find(target);
    if (!match) return !matcher;
    return match.rank < rank || match.rank === rank && (need === 'sole' || match.controls.some(control => standingOf(control, match.controls.length) >= standing));
  });
}
