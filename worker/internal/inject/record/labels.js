// The rows, list items and cards that a replay must be told of, lest it act on another's control.
// Unlike a ref's record, these are found even where no other has a control of the kind.
import { controlName } from '../control/control.js';
import { nameOf } from '../control/name.js';
import { DIALOG_ROLES, isEditingHost, roleOf } from '../control/role.js';
import { isRendered } from '../dom/layout.js';
import { fold, isMasked, squeeze } from '../dom/text.js';
import { attr, isWithin, nearest, own, parentOf, tagOf, traverse } from '../dom/tree.js';
import { captionOf } from '../locate/target.js';
import { holding } from '../locate/within.js';
import { recordOf } from './record.js';
import { GRADE, gradeOf } from './volatility.js';

/** @import { Control } from '../control/control.js' */

/** @typedef {{words: string, node: Text | Element, isWeak?: boolean}} Telling isWeak: it may change, or be another record's too */
/** @typedef {{el: Element, tellings: Telling[]}} Listing a record, with the words that tell it best first */

const LISTING_LEVELS = 12;
const LISTING_NODES = 400;
const LISTING_WORDS = 12;
const LISTING_NEIGHBOURS = 10;
const TELLING_CHARS = 80;
/** A plain element with more text than this is part of the layout. */
const CARD_CHARS = 2000;
const CARD_CLASS = /(^|[\s_-])(card|tile)(\s|$)|[a-z](Card|Tile)(\s|$)/;
const TEXT_FIELDS = 'textarea,select,input:not([type=hidden],[type=submit],[type=button],[type=checkbox],[type=radio],[type=image])';
const UNTELLING_ROLES = new Set(['button', 'menuitem', 'alert', 'status', 'timer', 'combobox', 'listbox', 'menu', 'tooltip',
  'progressbar']);
/** States and commands, which pass from one record to the next. */
const UNTELLING_WORDS = new Set(['paid', 'unpaid', 'active', 'inactive', 'read', 'unread', 'published', 'pending', 'open', 'closed', 'new',
  'draft', 'done', 'shipped', 'delivered', 'failed', 'due', 'overdue', 'approved', 'rejected', 'canceled', 'cancelled', 'refunded',
  'complete', 'completed', 'processing', 'enabled', 'disabled', 'yes', 'no', 'edit', 'view', 'show', 'details', 'delete', 'remove']);

/** @param {Element} el */
function makeOf(el) {
  return `${tagOf(el)} ${attr(el, 'class')?.trim().split(/\s/, 1)[0] ?? ''}`;
}

/** Its nearest siblings of the same tag. @param {Element} el */
function neighboursOf(el) {
  const found = [];
  for (const key of /** @type {const} */ (['previousElementSibling', 'nextElementSibling'])) {
    for (let at = own(el, key), n = 0; at && n < LISTING_NEIGHBOURS; at = own(at, key), n++) if (tagOf(at) === tagOf(el)) found.push(at);
  }
  return found;
}

/**
 * The record's first visible texts, but for those of buttons and fields.
 * @param {Element} record @param {(el: Element) => boolean} [skip]
 */
function tellingsOf(record, skip) {
  /** @type {Telling[]} */
  const found = [];
  let nodes = 0;
  traverse(record, node => {
    if (nodes++ > LISTING_NODES || found.length >= LISTING_WORDS) return 'stop';
    if (node instanceof Element) {
      if (node !== record && (UNTELLING_ROLES.has(roleOf(node)) || isEditingHost(node) || skip?.(node))) return false;
      return !['textarea', 'svg'].includes(tagOf(node)) && isRendered(node) && !isMasked(getComputedStyle(node));
    }
    // A template splits one phrase over adjacent nodes.
    if (!(node instanceof Text) || node.previousSibling instanceof Text) return false;
    const all = squeeze(node.wholeText.slice(0, 10 * TELLING_CHARS));
    const words = all.length > TELLING_CHARS ? all.slice(0, TELLING_CHARS).replace(/ \S*$/, '') : all;
    if (/[\p{L}\p{N}]/u.test(words)) found.push({ words, node: node.nextSibling instanceof Text ? parentOf(node) ?? node : node });
    return false;
  });
  return found;
}

/** @param {Node} node @param {Element} record */
function isTitleIn(node, record) {
  return nearest(node, up => up === record || ['heading', 'rowheader'].includes(roleOf(up))) !== record;
}

/** A title first, then what leads, since a record's name stands before its state. @param {Element} record @param {Telling[]} tellings */
function ranked(record, tellings) {
  const others = new Set(neighboursOf(record).flatMap(other => tellingsOf(other).map(({ words }) => words)));
  const rankOf = (/** @type {Telling} */ { words, node }) => {
    if (UNTELLING_WORDS.has(fold(words))) return 4;
    if (others.has(words)) return 3;
    return gradeOf(words) > GRADE.numbered ? 2 : isTitleIn(node, record) ? 0 : 1;
  };
  return tellings.map(each => ({ ...each, rank: rankOf(each) })).sort((a, b) => a.rank - b.rank)
    .map(({ rank, ...each }) => ({ ...each, isWeak: rank > 1 }));
}

/** What the first field in it is called; null if it has none. @param {Element} el */
function firstFieldOf(el) {
  const field = Element.prototype.querySelector.call(el, TEXT_FIELDS);
  return field && (nameOf(field, roleOf(field), { withValues: false }) || attr(field, 'placeholder') || '');
}

/** The lines of a form look like a list, but each asks for something else. @param {Element} el */
function isFormLine(el) {
  const ours = firstFieldOf(el);
  const theirs = neighboursOf(el).map(firstFieldOf).filter(field => field !== null);
  return ours === null ? theirs.length > 0 : !theirs.includes(ours);
}

/** "Total: $41" or "Seen 10:42" tells a record only among others that read so. @param {Element} el */
function isReading(el) {
  const shapeOf = (/** @type {Element} */ card) => tellingsOf(card).map(({ words }) => words.replace(/\d+/g, '0'));
  const shape = shapeOf(el);
  return shape.every(words => /:\s*\S*0/.test(words)) && !neighboursOf(el).some(other => shapeOf(other)[0] === shape[0]);
}

/** @param {Element} el */
function isPlainCard(el) {
  const start = (/** @type {Element} */ card) => tellingsOf(card).slice(0, 1).map(({ node }) => makeOf(parentOf(node) ?? card)).join();
  const isLike = (/** @type {Element} */ other) => makeOf(other) === makeOf(el) && start(other) !== '' &&
    (attr(el, 'class') !== null || start(other) === start(el));
  if (roleOf(el).endsWith('cell') || own(el, 'textContent').length > CARD_CHARS) return false;
  const isMarked = CARD_CLASS.test(attr(el, 'class') ?? '') || attr(el, 'data-id') !== null || roleOf(el) === 'article';
  return (isMarked || neighboursOf(el).some(isLike) && !isReading(el)) && !isFormLine(el);
}

/** Whether the control's own words are what its record is called. @param {Control} control @param {Element} record @param {Telling} best */
function isCalledAfter(control, record, best) {
  const { el, kind } = control;
  const isInside = isWithin(best.node, el);
  if (kind !== 'link' || !isInside) {
    const name = controlName(control, false);
    return isInside || holding(name ? [name] : captionOf(el), fold(best.words)) > 0;
  }
  // A link is a command where the other records are called by plain words.
  const isLinked = (/** @type {Element} */ other) => {
    const [first] = ranked(other, tellingsOf(other));
    return !first || nearest(first.node, up => up === other || roleOf(up) === 'link') !== other;
  };
  return isTitleIn(el, record) || neighboursOf(record).slice(0, 2).every(isLinked);
}

/**
 * The control's record, and the one around that. isOwn: the control bears the record's name itself.
 * @param {Control} control @returns {{listings: Listing[], isOwn: boolean}}
 */
export function listingsOf(control) {
  const { el } = control;
  if (control.kind === 'link' && nearest(el, up => roleOf(up) === 'navigation')) return { listings: [], isOwn: false };
  const known = recordOf(el, controlName(control, false), false);
  const rows = [known, ...known?.others ?? []].flatMap(record => (record?.isRow && roleOf(record.el) !== 'article' ? [record.el] : []));
  const form = 'type' in el && el.type === 'submit' && 'form' in el && el.form instanceof Element ? el.form : null;
  /** @type {Listing[]} */
  const listings = [];
  let isOwn = false;
  let level = 0;
  for (let up = /** @type {Element | null} */ (el); up && level++ < LISTING_LEVELS && listings.length < 2; up = parentOf(up)) {
    const role = roleOf(up);
    if (DIALOG_ROLES.has(role) || role === 'main' || up === document.body) break;
    // The line of a form that holds its button.
    if (form && isWithin(up, form) && firstFieldOf(up) === null && isFormLine(up)) continue;
    const isRow = role === 'row' || role === 'listitem';
    const mayBeCard = (up !== el || Boolean(control.holds)) && (!listings.length || attr(up, 'class') !== null || role === 'article');
    if (!isRow && !rows.includes(up) && !(mayBeCard && isPlainCard(up))) continue;
    const inner = listings[0]?.el;
    const isInner = (/** @type {Element} */ part) => Boolean(inner) && parentOf(part) === parentOf(inner) && tagOf(part) === tagOf(inner);
    const tellings = ranked(up, tellingsOf(up, isInner));
    const others = tellings.filter(({ node }) => up === el || !isWithin(node, el));
    if (!others.length && !(isRow && tellings.length) || inner && tellings[0].isWeak) continue;
    if (!inner) isOwn = !others.length || isCalledAfter(control, up, tellings[0]);
    listings.push({ el: up, tellings: isOwn && !inner ? tellings : others });
  }
  return { listings, isOwn };
}
