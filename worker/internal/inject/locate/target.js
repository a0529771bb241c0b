// Resolves a target: the words that a person would use for a control.
import {
  asControl, compositesAmong, controlName, CONTROL_ROLES, controlsIn, CROSS, fitsUse, hasAriaLabel, leadsToPage, purposeOf, rawValue,
  roleOf,
} from '../control/index.js';
import {
  attr, fold, foldFor, isEditable, isWithin, nearest, pageRoot, Problem, squeeze, startMeantBy, tagOf, visibleLine, withMemo, wordMatch,
} from '../dom/index.js';
import { likesOf, topModal, wordsOf } from '../record/index.js';
import { followRefs, offered, quote, remember, subjectOf } from '../ref/index.js';
import { candidateOf, informalNames, isReachable } from './aliases.js';
import { fieldNames, iconNames } from './beside.js';
import { captionedBy, readingOrder } from './captioned.js';
import { distinct, EQUALS_RANKED, preferredAmong } from './equals.js';
import { frameFor } from './frame.js';
import { closest } from './nearest.js';
import { isPartOfName } from './part.js';
import { isDisclosure, runsOnIn } from './phrase.js';
import { elementsWithText } from './plaintext.js';
import { placedIn } from './within.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { Candidate } from './aliases.js' */
/** @import { InFrame } from './frame.js' */

/** @typedef {{rank: number, controls: Control[]}} Match a lower rank is a closer match */
/** @typedef {(candidates: Candidate[], words: string) => Match | undefined} Way */

export const ROLE_WORDS = new Map([['field', 'textbox'], ['input', 'textbox'], ['select', 'combobox'], ['dropdown', 'combobox']]);
/** @type {Use[]} */
const FIELD_USES = ['fill', 'select', 'check', 'value'];
const PRESSED_ROLES = new Set(['link', 'button']);
/** With a capital these may begin a name, as in "Switch account". */
const ROLE_VERBS = new Set(['switch', 'link', 'select', 'input']);
/** Ranks add up, so that each way of matching is tried only when those before it fail. */
const RANK = {
  exact: 0, loose: 1, prefix: 2, informal: 2, role: 3, lookalike: 6, within: 10, text: 100, caption: 100, beside: 120, part: 140,
};

/** @type {WeakMap<Control, Element>} Matched words that are only part of the name of this other control. */
const fragments = new WeakMap();

/** Whether a nameless field has the words only from a link or button beside it. @param {Control} field @param {Control[]} lenders */
function borrows(field, lenders) {
  if (PRESSED_ROLES.has(field.kind) || controlName(field)) return false;
  const isAllThatShows = (/** @type {Control} */ { el }) =>
    visibleLine(el, 300) === visibleLine(nearest(field.el, up => isWithin(el, up)) ?? el, 300, part => part === field.el);
  return field.role === 'checkbox' || rawValue(field.el, 1) !== undefined && lenders.some(isAllThatShows);
}

/** @param {Candidate[]} candidates @param {string} words @returns {Match | undefined} */
function byWords(candidates, words, fromRank = RANK.exact) {
  const exact = squeeze(words).replace(/\\(?=[[\]=])/g, '');
  const folder = foldFor(words);
  const [loose, start] = [folder(words), exact.slice(0, -1).toLowerCase()];
  const isWhole = startMeantBy(exact) === undefined;
  /** @type {[number, (candidate: Candidate) => boolean][]} */
  const tests = [
    [RANK.exact, ({ labels }) => labels.includes(exact)],
    [RANK.loose, each => isWhole && (folder === fold ? each.folded : each.labels.map(folder)).includes(loose)],
    [RANK.prefix, each => !isWhole && [...each.labels, ...each.folded].some(label => label.toLowerCase().startsWith(start))],
    [RANK.informal, each => isWhole && informalNames(each).map(folder).includes(loose)],
  ];
  for (const [rank, test] of tests.filter(([rank]) => rank >= fromRank)) {
    const all = reachable(candidates.filter(test));
    const lenders = all.filter(({ kind }) => PRESSED_ROLES.has(kind)).slice(0, EQUALS_RANKED);
    const controls = all.filter(each => !lenders.length || !borrows(each, lenders));
    if (controls.length) return { rank, controls };
  }
  return undefined;
}

const reachable = (/** @type {Candidate[]} */ candidates) => candidates.map(({ control }) => control).filter(({ el }) => isReachable(el));

/** @param {number} rank @param {Candidate[]} candidates @returns {Match | undefined} */
function matchOf(rank, candidates) {
  const controls = reachable(candidates);
  return controls.length ? { rank, controls } : undefined;
}

/** @type {Way} */
function byWordsBeside(candidates, words) {
  const folded = foldFor(words);
  const namesOf = (/** @type {Candidate} */ { control, use }) =>
    (use === 'any' ? iconNames(control) : use !== 'upload' || attr(control.el, 'type') === 'file' ? fieldNames(control) : []);
  return matchOf(RANK.beside, candidates.filter(each => namesOf(each).map(folded).includes(folded(words))));
}

/** "Email address" is more likely the field Email than a part of "Confirm email address". @type {Way} */
function byPart(candidates, words) {
  const found = candidates.filter(({ control, labels }) => isPartOfName(control, labels, words));
  const isRival = (/** @type {Candidate} */ each) => !found.includes(each) && purposeOf(each.control) === 'entry' &&
    each.folded.some(label => wordMatch([words], label));
  return found.length && found[0].use !== 'any' && candidates.some(isRival) ? undefined : matchOf(RANK.part, found);
}

/** @param {Candidate[]} candidates @param {string} words @param {Way} [way] @returns {Match | undefined} */
function byWordsOrRole(candidates, words, way = byWords) {
  const plain = way(candidates, words);
  const [first, ...rest] = squeeze(words).split(' ');
  const role = ROLE_WORDS.get(first.toLowerCase()) ?? first.toLowerCase();
  if (plain || !CONTROL_ROLES.has(role) && role !== 'clickable' && role !== 'draggable') return plain;
  const isCapital = first !== first.toLowerCase();
  const mayBeVerb = isCapital && ROLE_VERBS.has(first.toLowerCase()) && !rest[0]?.startsWith('"');
  // "Link Docs" names a link as it is written; "Link account" is a command. A switch is never risked.
  if (isCapital && !rest.length || mayBeVerb && (role === 'switch' || /^\p{Ll}/u.test(rest[0]))) return undefined;
  const name = rest.join(' ').replace(/^"(.*)"$/, '$1');
  const ofRole = candidates.filter(({ control }) => control.kind === role || role === 'textbox' && control.kind === 'searchbox');
  // Only markup tells a link from a button, where there is no address to go to or no role.
  const lookalikes = () => candidates.filter(({ control: { el, kind } }) =>
    PRESSED_ROLES.has(role) && (kind === 'clickable' || tagOf(el) === 'a' && PRESSED_ROLES.has(kind) && !leadsToPage(el)));
  const own = name ? way(ofRole, name) : { rank: RANK.prefix, controls: reachable(ofRole) };
  const match = own ?? way(lookalikes(), name);
  return match?.controls.length ? { ...match, rank: match.rank + (own ? RANK.role : RANK.lookalike) } : undefined;
}

/** @param {(words: string) => Match | undefined} find @param {string} target @returns {Match | undefined} */
function byWordsOrPlace(find, target, mayNest = true) {
  const plain = find(target);
  if (plain) return plain;
  const cuts = [...target.matchAll(/(?= in )/g)].map(({ index }) => index).reverse();
  // The last try is for a record inside another: "Remove in Socks in Ada".
  for (const [i, cut] of [...cuts, ...mayNest && cuts.length > 1 ? [cuts[0]] : []].entries()) {
    const match = i < cuts.length ? find(target.slice(0, cut)) : byWordsOrPlace(find, target.slice(0, cut), false);
    const controls = match ? placedIn(match.controls, target.slice(cut + 4)) : [];
    if (match && controls.length) return { rank: match.rank + RANK.within, controls };
  }
  return undefined;
}

export const nearestControls = (/** @type {string} */ words) => closest(targetMatcher('any').candidates, words, 'any');

/**
 * Plain text stands in for a control where nothing is pressed, and in a row that is clickable or a link, a card or a grid's cell.
 * Elsewhere it takes a click unless a control has the words too, which is more likely what was meant.
 * @param {string} words @param {Use} use @param {Candidate[]} candidates
 */
function byText(words, use, candidates) {
  if (use !== 'text' && use !== 'any') return undefined;
  const bare = words.replace(/[*…]$/, '');
  const els = elementsWithText(bare, startMeantBy(words) === undefined ? 'whole' : 'start');
  const known = new Map(els.length ? candidates.map(({ control }) => [control.el, control]) : []);
  const takesWords = (/** @type {Element} */ up) =>
    known.get(up)?.holds || known.get(up)?.kind === 'clickable' || roleOf(up) === 'gridcell' || isDisclosure(up) ||
    leadsToPage(up) && likesOf(up).length > 0;
  // The cross of a chip is no part of its field's name.
  const removesChips = CROSS.test(words) && els.some(el => nearest(el, up => roleOf(up) === 'combobox'));
  if (removesChips) return { rank: RANK.text, controls: els.map(asControl) };
  const isFree = use === 'text' || els.length > 0 &&
    !candidates.some(({ control, labels }) => wordMatch(labels, fold(bare)) && (controlName(control) || !fitsUse(control, 'fill')));
  const controls = els.filter(el => isFree || nearest(el, takesWords)).map(asControl);
  for (const control of words.endsWith('*') ? [] : controls) {
    const owner = nearest(control.el, up => known.has(up) || up instanceof HTMLLabelElement && up.control);
    if (owner && !known.get(owner)?.holds && !isEditable(owner) && runsOnIn(control.el, owner)) fragments.set(control, owner);
  }
  const whole = use === 'any' ? controls.filter(control => !fragments.has(control)) : controls;
  // A snapshot calls a nameless row by its first words, which may have no element of their own.
  const found = els.length ? whole : candidates.map(each => each.control)
    .filter(({ el, holds }) => holds && fold(wordsOf(el)[0] ?? '') === fold(words) && isReachable(el));
  return found.length ? { rank: RANK.text, controls: found } : undefined;
}

/** Part of a control's name may be read, hovered over or dragged, but a click on it would press that control. @param {Control} control */
export function requireWholeName(control) {
  const owner = fragments.get(control);
  if (!owner) return;
  throw new Problem('NOT_FOUND', `No control matches ${quote(visibleLine(control.el, 300))}. Nearest: ${offered(asControl(owner))}.`,
    'Use that ref if it is the one, or end the words with *.', true);
}

/** Walks the page once, to match any number of targets while it stays as it is. @param {Use} use */
export function targetMatcher(use, onHover = false, /** @type {Element} */ root = pageRoot()) {
  /** @type {Control[]} Regions and groups, for actions that take more than controls, and anchors that give no sign of their use. */
  const others = [];
  const all = controlsIn(root, el => {
    if (use === 'text' && (hasAriaLabel(el) || attr(el, 'alt'))) others.push({ ...asControl(el), holds: true });
    else if (use === 'any' && tagOf(el) === 'a' && !el.matches('[id],[name]')) others.push({ el, role: 'generic', kind: 'clickable' });
  }, onHover);
  for (const el of use === 'upload' ? document.querySelectorAll('input[type=file]') : []) {
    if (!all.some(control => control.el === el)) all.push(asControl(el));
  }
  const isForField = FIELD_USES.includes(use);
  const candidates = all.map(control => candidateOf(control, use));
  const fitting = candidates.filter(({ control }) => fitsUse(control, use));
  let /** @type {Candidate[] | undefined} */ regionCandidates;
  const named = () => regionCandidates ??= [...others, ...compositesAmong(all, use)].map(control => candidateOf(control, use));
  let /** @type {ReturnType<typeof readingOrder> | undefined} */ order;
  /** @param {string} words */
  const byCaption = words => {
    const usable = [...fitting, ...named()].map(({ control }) => control).filter(({ holds, role }) => !holds || role === 'listbox');
    order ??= readingOrder([...all.filter(control => FIELD_USES.some(each => fitsUse(control, each))), ...usable], all);
    const [first, ...rest] = squeeze(words).split(' ');
    const role = ROLE_WORDS.get(first) ?? first;
    const isRole = order.some(({ field }) => field?.kind === role);
    const ofRole = isRole ? captionedBy(order, rest.join(' ')).filter(({ kind }) => kind === role) : [];
    const controls = [...captionedBy(order, words), ...ofRole]
      .filter(({ el }) => usable.some(control => control.el === el) && isReachable(el));
    // A heading over a list and its filter is the list's.
    const plain = controls.length && !controls.some(control => fitsUse(control, use)) ? byWordsBeside(fitting, words) : undefined;
    return plain ?? (controls.length ? { rank: RANK.caption, controls } : undefined);
  };
  /** @param {string} words */
  const byRegionOrWords = words => {
    const region = use === 'text' ? byWords(named(), words) : byWordsOrRole(named(), words);
    if (region) return { ...region, rank: RANK.text - 1 };
    return isForField ? byCaption(words) : byText(words, use, candidates);
  };
  const lastly = (/** @type {Way} */ way) => (/** @type {string} */ words) =>
    byWordsOrRole([...fitting, ...isForField ? named() : []], words, way);
  /** The closest first. @param {string} target @returns {((words: string) => Match | undefined)[]} */
  const waysFor = target => [
    words => byWordsOrRole(fitting, words),
    // A closer name elsewhere on the page does not hide the control in the place that was named.
    words => (target.includes(' in ') ? byWords(fitting, words, RANK.informal) : undefined),
    byRegionOrWords,
    ...use === 'text' ? [] : [byWordsBeside, byPart].map(lastly),
  ];
  return {
    candidates,
    /** @param {Element} el */
    labelsOf: el => (fitting.find(({ control }) => control.el === el) ?? named().find(({ control }) => control.el === el))?.labels,
    /** @param {string} target */
    find(target) {
      const match = waysFor(target).values().map(way => byWordsOrPlace(way, target)).find(Boolean);
      return match && { rank: match.rank, all: match.controls, controls: distinct(match.controls) };
    },
  };
}

/**
 * A field behind a modal dialog gives way to one inside that fits less closely.
 * @param {Match} match @param {string} target @param {Use} use
 */
function fieldInModal({ controls }, target, use) {
  const modal = FIELD_USES.includes(use) && use !== 'value' && topModal();
  return modal && !controls.some(({ el }) => isWithin(el, modal)) ? targetMatcher(use, false, modal).find(target) : undefined;
}

/** @typedef {{score: number, text: string}} NearMiss */
/**
 * @typedef {{count: Int, total?: Int, rank?: Int, preference?: Int, handles?: Int[], nearest?: NearMiss[], inFrame?: InFrame | undefined}}
 *   Matches inFrame: where to look next, if there is no match
 */

/** @param {{target: string, use: Use, most: Int}} query @returns {Matches} @entry */
export function matchTarget({ target, use, most }) {
  return withMemo(() => {
    if (!pageRoot()) return { count: 0 };
    followRefs(document);
    const { candidates, find } = targetMatcher(use);
    const match = find(target) ?? (use === 'any' ? targetMatcher(use, true).find(target) : undefined);
    const { rank, controls } = match && (fieldInModal(match, target, use) ?? match) || {};
    if (!controls) return { count: 0, nearest: closest(candidates, target, use), inFrame: frameFor(target, use) };
    const { preference, best } = preferredAmong(controls);
    return { rank, preference, total: controls.length, ...matchesOf(best, most) };
  });
}

/** @param {Control[]} controls @param {number} most how many the caller may use */
export const matchesOf = (controls, most) => ({ count: controls.length, handles: controls.slice(0, most).map(remember) });

/** A found element as an error lists it. @param {Subject} subject @returns {string} @entry */
export function describeMatch(subject) {
  return offered(subjectOf(subject).control);
}
