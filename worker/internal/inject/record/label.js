// What a control's scopes say: a record its own words, anything else its title. A label outlives the nodes that it was read from.
import { hasAriaLabel, nameOf, roleOf } from '../control/index.js';
import { hasWords, neighboursOf, oncePerNode, parentOf, prop, query, tagOf, weakly, withMemo } from '../dom/index.js';
import { entryOf } from './entries.js';
import { pageTitles, TERM_LEVEL } from './heading.js';
import { controlsLike, isSection, isSureRecord, keyOf, likesOf, lookOf, ROW_ROLES, scopeAs, scopesOf } from './scope.js';
import { stable } from './stable.js';
import { fieldsOf, wordsOf } from './words.js';

/** @import { Entry } from './entries.js' */
/** @import { Kind, Scope } from './scope.js' */

/** @typedef {{el: WeakRef<Element>, up: number, kind: Kind, key: string, words: string[], isPane?: boolean}} Label up: the scope's index */
/** @typedef {{words: string[], key: string, entries: Entry[]}} Row */
/** @typedef {{own: Row, rows: Row[], length: number}} List rows: with `own`, in order; all of them, unless `length` is greater */

const ROWS_COMPARED = 300;
const NEIGHBOURS_COMPARED = 10;
const FIRST_WORDS = 4;

/** Whether it is one of several like elements, each with something to press. @type {(el: Element) => boolean} */
export const isListing = oncePerNode(el => {
  const isPressable = (/** @type {Element} */ item) => query(item, 'button,a[href],[type=checkbox],[role=button]') !== null;
  if (ROW_ROLES.has(roleOf(el))) return isPressable(el);
  return prop(el, 'firstElementChild') !== null && likesOf(el).some(like => lookOf(like) === lookOf(el) && isPressable(like) &&
    prop(like, 'childElementCount') === prop(el, 'childElementCount')) && isPressable(el);
});

/** Other records inside a record speak for themselves. @param {Scope} scope @param {Element} control @param {Scope} [inner] */
function ownWords({ el, kind }, control, inner) {
  if (!inner) return wordsOf(el, control, false, kind === 'card' ? part => ['list', 'table', 'grid'].includes(roleOf(part)) : undefined);
  const list = parentOf(inner.el);
  return wordsOf(el, control, false, part => tagOf(part) === tagOf(inner.el) && parentOf(part) === list &&
    (ROW_ROLES.has(roleOf(part)) || controlsLike(part, control).length > 0));
}

/** What the page calls a section or dialog. @type {(el: Element) => string} */
export const sectionName = oncePerNode(el => {
  const named = tagOf(el) === 'details' ? query(el, 'summary') : hasAriaLabel(el) || ['fieldset', 'table'].includes(tagOf(el)) ? el : null;
  return named ? nameOf(named, roleOf(named), { withValues: false }) : '';
});

/** @param {Element} el @param {string[]} words */
function withName(el, words) {
  return hasAriaLabel(el) && isSection(el) ? [sectionName(el), ...words] : words;
}

/** A short pane shows one record under a general heading. @type {(el: Element) => boolean} */
const isShort = oncePerNode(el => !['body', 'main'].includes(tagOf(el)) && !query(el, 'input,textarea,select,table,ul,ol'));

/** @type {(title: Element) => string[]} */
const titleWords = oncePerNode(wordsOf);

/** A dialog is often reused, and names its record early or in its question. @param {Element} el @param {Element} control */
const dialogWords = (el, control, isNearest = true) => wordsOf(el, control, false, isNearest ? undefined : isListing)
  .slice(0, Math.max(FIRST_WORDS, isNearest && !fieldsOf(el).length ? wordsOf(el, control, true).length : 0));

/** @param {Scope} scope @param {Element} control @param {boolean} isNearest @returns {{words: string[], isPane: boolean}} */
function titleOf({ el, child, role, kind, headings }, control, isNearest) {
  /** @type {string[]} */
  const words = [];
  for (const { els } of headings) for (const title of els) words.push(...titleWords(title));
  // A page's buttons often stand above its title.
  const below = role === 'main' && roleOf(control) === 'button' ? pageTitles(document).get(el) : undefined;
  if (below && !headings.some(({ els }) => els.includes(below)) && !child.contains(below)) words.push(...titleWords(below));
  const name = kind === 'box' || tagOf(child) === 'summary' ? '' : sectionName(el);
  if (kind === 'dialog') return { words: [...dialogWords(el, control, isNearest), ...words, name].filter(Boolean), isPane: true };
  const isPane = isNearest && headings[0]?.level < TERM_LEVEL && headings[0].top === prop(el, 'firstElementChild') && isShort(el);
  if (isPane) {
    const first = wordsOf(el, control, true, isListing).slice(words.length).map(word => stable(word, 'numbers'));
    words.push(...first.filter(hasWords).slice(0, FIRST_WORDS - 1));
  }
  if (name) words.push(name);
  return { words, isPane };
}

/** @param {Element} control @param {Scope[]} scopes */
function readLabels(control, scopes) {
  /** @type {Label[]} */
  const labels = [];
  let inner;
  for (let up = 0; up < scopes.length; up++) {
    const scope = scopes[up];
    const { el, role, kind, key } = scope;
    if (isSureRecord(scope)) {
      labels.push({ el: weakly(el), up, kind, key, words: withName(el, ownWords(scope, control, inner)), isPane: false });
      inner = scope;
    } else if (kind !== 'box' || key || scope.headings.length || role === 'main') {
      const { words, isPane } = titleOf(scope, control, !inner && !labels.some(each => each.isPane));
      if (words.length || key) labels.push({ el: weakly(el), up, kind, key, words, isPane });
    }
    if (kind === 'dialog' || role === 'main' || role === 'complementary') break;
  }
  return labels;
}

/** A ref is checked and renewed in one call, mostly with the same kinds. @type {(control: Element) => {by: Scope[], labels?: Label[]}} */
const lastRead = oncePerNode(() => ({ by: [], labels: undefined }));

/**
 * The labels of the control's scopes, out to its dialog or its part of the page. Its earlier records are still records, as a list's last
 * card is, and unless it `mayJoin` a list it has no others.
 * @param {Element} control @param {Label[]} [earlier]
 */
export function labelsAround(control, earlier, mayJoin = false) {
  const found = scopesOf(control);
  const scopes = !earlier ? found : found.map((scope, up) => scopeAs(scope,
    earlier.find(label => label.up === up && isSureRecord(label))?.kind ?? (isSureRecord(scope) && !mayJoin ? 'box' : scope.kind)));
  const last = lastRead(control);
  if (!last.labels || scopes.some((scope, up) => scope.kind !== last.by[up].kind)) last.labels = readLabels(control, last.by = scopes);
  return last.labels;
}

/** The label that says the most about the control. @param {Label[]} labels */
export function bestLabel(labels) {
  const worded = labels.filter(({ words }) => words.length);
  return worded.find(isSureRecord) ?? worded[0];
}

/** @param {Element} control */
export function recordOf(control) {
  return withMemo(() => bestLabel(labelsAround(control)));
}

/** @type {(el: Element) => Row} */
const rowOf = oncePerNode(el => ({ words: withName(el, wordsOf(el)), key: keyOf(el), entries: fieldsOf(el).map(entryOf) }));

/** @type {(list: Element) => Row[]} */
const rowsIn = oncePerNode(list => [...prop(list, 'children')].map(rowOf));

/** The record among its siblings. @type {(record: Element) => List} */
export const listAround = oncePerNode(record => {
  const list = /** @type {Element} */ (prop(record, 'parentNode'));
  const own = rowOf(record);
  const { length } = prop(list, 'children');
  return { own, length, rows: length <= ROWS_COMPARED ? rowsIn(list) : [record, ...neighboursOf(record, NEIGHBOURS_COMPARED)].map(rowOf) };
});
