// The rows, list items and cards that a replay must be told of, lest it act on another's control.
// Unlike a ref's record, these are found even where no other has a control of the kind.
import { controlName, DIALOG_ROLES, isEditingHost, nameOf, roleOf } from '../control/index.js';
import {
  attr, fold, hasWords, isMasked, isRendered, isWithin, nearest, neighboursOf, parentOf, prop, query, squeeze, tagOf, traverse,
  wordMatch,
} from '../dom/index.js';
import { COMMON_STATES, lookOf, recordOf, VOLATILITY, volatilityOf, withOthers } from '../record/index.js';
import { captionOf } from './target.js';

/** @import { Control } from '../control/index.js' */

/** @typedef {{words: string, node: Text | Element, isWeak?: boolean}} RecordLabel isWeak: it may change, or be another record's too */
/** @typedef {{el: Element, labels: RecordLabel[]}} Labelled a record, with the words that tell it best first */

const RECORD_LEVELS = 12;
const LABEL_NODES = 400;
const LABELS_READ = 12;
const PEERS_COMPARED = 10;
const LABEL_CHARS = 80;
/** A plain element with more text than this is part of the layout. */
const CARD_CHARS = 2000;
const CARD_CLASS = /(^|[\s_-])(card|tile)(\s|$)|[a-z](Card|Tile)(\s|$)/;
const TEXT_FIELDS = 'textarea,select,input:not([type=hidden],[type=submit],[type=button],[type=checkbox],[type=radio],[type=image])';
const NO_LABEL_ROLES = new Set(['button', 'menuitem', 'alert', 'status', 'timer', 'combobox', 'listbox', 'menu', 'tooltip',
  'progressbar']);
/** States and commands, which pass from one record to the next. */
const NO_LABEL_WORDS = new Set([...COMMON_STATES, 'edit', 'view', 'show', 'details', 'delete', 'remove']);

/** Its nearest siblings of the same tag. @param {Element} el */
function peersOf(el) {
  return [...neighboursOf(el, PEERS_COMPARED)].filter(other => tagOf(other) === tagOf(el));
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
  const field = query(el, TEXT_FIELDS);
  return field && (nameOf(field, roleOf(field), { withValues: false }) || attr(field, 'placeholder') || '');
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

/** @param {Element} el */
function isPlainCard(el) {
  const start = (/** @type {Element} */ card) => labelsIn(card).slice(0, 1).map(({ node }) => lookOf(parentOf(node) ?? card)).join();
  const isLike = (/** @type {Element} */ other) => lookOf(other) === lookOf(el) && start(other) !== '' &&
    (attr(el, 'class') !== null || start(other) === start(el));
  if (roleOf(el).endsWith('cell') || prop(el, 'textContent').length > CARD_CHARS) return false;
  const isMarked = CARD_CLASS.test(attr(el, 'class') ?? '') || attr(el, 'data-id') !== null || roleOf(el) === 'article';
  return (isMarked || peersOf(el).some(isLike) && !isReadout(el)) && !isFormLine(el);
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
  const known = withOthers(recordOf(el, controlName(control, false)));
  const rows = known.flatMap(record => (record.isRow && roleOf(record.el) !== 'article' ? [record.el] : []));
  const form = 'type' in el && el.type === 'submit' && 'form' in el && el.form instanceof Element ? el.form : null;
  /** @type {Labelled[]} */
  const records = [];
  let isOwn = false;
  let level = 0;
  for (let up = /** @type {Element | null} */ (el); up && level++ < RECORD_LEVELS && records.length < 2; up = parentOf(up)) {
    const role = roleOf(up);
    if (DIALOG_ROLES.has(role) || role === 'main' || up === document.body) break;
    // The line of a form that holds its button.
    if (form && isWithin(up, form) && firstFieldOf(up) === null && isFormLine(up)) continue;
    const isRow = role === 'row' || role === 'listitem';
    const mayBeCard = (up !== el || Boolean(control.holds)) && (!records.length || attr(up, 'class') !== null || role === 'article');
    if (!isRow && !rows.includes(up) && !(mayBeCard && isPlainCard(up))) continue;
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
