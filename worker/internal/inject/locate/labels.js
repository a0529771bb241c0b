// The words by which a replay is told of a control's record, lest it act on another's control.
import { captionOf, controlName, isEditingHost, nameOf, roleOf } from '../control/index.js';
import {
  fold, hasWords, isMasked, isRendered, isWithin, nearest, neighboursOf, parentOf, squeeze, tagOf, traverse, wordMatch,
} from '../dom/index.js';
import { COMMON_STATES, fieldsOf, isSureRecord, ROW_ROLES, scopesOf, VOLATILITY, volatilityOf } from '../record/index.js';

/** @import { Control } from '../control/index.js' */

/** @typedef {{words: string, node: Text | Element, isWeak?: boolean}} RecordLabel isWeak: it may change, or be another record's too */
/** @typedef {{el: Element, labels: RecordLabel[]}} Labelled a record, with the words that tell it best first */

const LABEL_NODES = 400;
const LABELS_READ = 12;
const PEERS_COMPARED = 10;
const LABEL_CHARS = 80;
const NO_LABEL_ROLES = new Set(['button', 'menuitem', 'alert', 'status', 'timer', 'combobox', 'listbox', 'menu', 'tooltip',
  'progressbar']);
/** States and commands, which pass from one record to the next. */
const NO_LABEL_WORDS = new Set([...COMMON_STATES, 'edit', 'view', 'show', 'details', 'delete', 'remove']);

/** Its nearest siblings of the same tag. @param {Element} el */
function peersOf(el) {
  return neighboursOf(el, PEERS_COMPARED).filter(other => tagOf(other) === tagOf(el));
}

/**
 * The record's first visible texts, but for those of buttons and fields.
 * @param {Element} record @param {(el: Element) => boolean} [skip]
 */
function labelsIn(record, skip) {
  /** @type {RecordLabel[]} */
  const found = [];
  let nodes = 0;
  traverse(record, node => {
    if (nodes++ > LABEL_NODES || found.length >= LABELS_READ) return 'stop';
    if (node instanceof Element) {
      if (node !== record && (NO_LABEL_ROLES.has(roleOf(node)) || isEditingHost(node) || skip?.(node))) return false;
      return !['textarea', 'svg'].includes(tagOf(node)) && isRendered(node) && !isMasked(getComputedStyle(node));
    }
    // A template splits one phrase over adjacent nodes.
    if (!(node instanceof Text) || node.previousSibling instanceof Text) return false;
    const all = squeeze(node.wholeText.slice(0, 10 * LABEL_CHARS));
    const words = all.length > LABEL_CHARS ? all.slice(0, LABEL_CHARS).replace(/ \S*$/, '') : all;
    if (hasWords(words)) found.push({ words, node: node.nextSibling instanceof Text ? parentOf(node) ?? node : node });
    return false;
  });
  return found;
}

/** @param {Node} node @param {Element} record */
function isTitleIn(node, record) {
  return nearest(node, up => up === record || ['heading', 'rowheader'].includes(roleOf(up))) !== record;
}

/** A title first, then what leads, since a record's name stands before its state. @param {Element} record @param {RecordLabel[]} labels */
function ranked(record, labels) {
  const others = new Set(peersOf(record).flatMap(other => labelsIn(other).map(({ words }) => words)));
  const rankOf = (/** @type {RecordLabel} */ { words, node }) => {
    if (NO_LABEL_WORDS.has(fold(words))) return 4;
    if (others.has(words)) return 3;
    return volatilityOf(words) > VOLATILITY.numbered ? 2 : isTitleIn(node, record) ? 0 : 1;
  };
  return labels.map(each => ({ ...each, rank: rankOf(each) })).sort((a, b) => a.rank - b.rank)
    .map(({ rank, ...each }) => ({ ...each, isWeak: rank > 1 }));
}

/** What the first field in it is called; null if it has none. @param {Element} el */
function firstFieldOf(el) {
  const [field] = fieldsOf(el);
  return field ? nameOf(field, roleOf(field), { withValues: false }) : null;
}

/** The lines of a form look like a list, but each asks for something else. @param {Element} el */
function isFormLine(el) {
  const ours = firstFieldOf(el);
  const theirs = peersOf(el).map(firstFieldOf).filter(field => field !== null);
  return ours === null ? theirs.length > 0 : !theirs.includes(ours);
}

/** "Total: $41" or "Seen 10:42" tells a record only among others that read so. @param {Element} el */
function isReadout(el) {
  const shapeOf = (/** @type {Element} */ card) => labelsIn(card).map(({ words }) => words.replace(/\d+/g, '0'));
  const shape = shapeOf(el);
  return shape.every(words => /:\s*\S*0/.test(words)) && !peersOf(el).some(other => shapeOf(other)[0] === shape[0]);
}

/**
 * Whether the control's own words are what its record is called.
 * @param {Control} control @param {Element} record @param {RecordLabel} best
 */
function isCalledAfter(control, record, best) {
  const { el, kind } = control;
  const isInside = isWithin(best.node, el);
  if (kind !== 'link' || !isInside) {
    const name = controlName(control, false);
    return isInside || wordMatch(name ? [name] : captionOf(el), fold(best.words)) > 0;
  }
  // A link is a command where the other records are called by plain words.
  const isLinked = (/** @type {Element} */ other) => {
    const [first] = ranked(other, labelsIn(other));
    return !first || nearest(first.node, up => up === other || roleOf(up) === 'link') !== other;
  };
  return isTitleIn(el, record) || peersOf(record).slice(0, 2).every(isLinked);
}

/**
 * The control's record, and the one around that. isOwn: the control bears the record's name itself.
 * @param {Control} control @returns {{records: Labelled[], isOwn: boolean}}
 */
export function labelledRecordsOf(control) {
  const { el } = control;
  if (control.kind === 'link' && nearest(el, up => roleOf(up) === 'navigation')) return { records: [], isOwn: false };
  const form = 'type' in el && el.type === 'submit' && 'form' in el && el.form instanceof Element ? el.form : null;
  /** @type {Labelled[]} */
  const records = [];
  let isOwn = false;
  const own = control.holds || ROW_ROLES.has(roleOf(el)) ? [{ el, kind: /** @type {const} */ ('row') }] : [];
  for (const scope of [...own, ...scopesOf(el)]) {
    const { el: up, kind } = scope;
    if (kind === 'dialog' || roleOf(up) === 'main' || records.length > 1) break;
    const isRow = roleOf(up) === 'row' || roleOf(up) === 'listitem';
    if (!isRow && !isSureRecord(scope) && (kind !== 'line' || isFormLine(up) || isReadout(up))) continue;
    // The line of a form that holds its button.
    if (form && isWithin(up, form) && firstFieldOf(up) === null && isFormLine(up)) continue;
    const inner = records[0]?.el;
    const isInner = (/** @type {Element} */ part) => Boolean(inner) && parentOf(part) === parentOf(inner) && tagOf(part) === tagOf(inner);
    const labels = ranked(up, labelsIn(up, isInner));
    const others = labels.filter(({ node }) => up === el || !isWithin(node, el));
    if (!others.length && !(isRow && labels.length) || inner && labels[0].isWeak) continue;
    if (!inner) isOwn = !others.length || isCalledAfter(control, up, labels[0]);
    records.push({ el: up, labels: isOwn && !inner ? labels : others });
  }
  return { records, isOwn };
}

/** The records that the control's own name does not give. A row has no name of its own. @param {Control} control */
export function recordsToSay(control, { records, isOwn } = labelledRecordsOf(control)) {
  return isOwn && records[0].el !== control.el && controlName(control) ? records.slice(1) : records;
}
