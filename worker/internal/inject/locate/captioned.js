// The last way to name a field: by plain words that a reader takes for its caption, whatever the markup says.
import { controlName, fitsUse, iconOf, isChip, labelsOf, roleOf } from '../control/index.js';
import {
  boxesOf, boxOf, eachLaidOut, foldFor, hasWords, isIconWord, isRendered, isSeen, isWithin, nearest, pageRoot, parentOf, tagOf, visibleLine,
} from '../dom/index.js';
import { wrapperOf } from './plaintext.js';

/** @import { Control } from '../control/index.js' */

/** @typedef {{el: Element, text: string, node?: Text, field?: Control}} Item a field, an element's words, or else another control */

/** A caption and its only field lie in a box no higher than this, in pixels. */
const PAIR_HEIGHT = 400;
/** One of a column of fields is at most this far from its caption. */
const CAPTION_GAP = 30;
const CHIP_LEVELS = 3;
const ASIDE = /^\s*\((optional|required)\)\s*$/i;

/** The fields and the plain words between them, in reading order. @param {Control[]} fields @param {Control[]} controls all */
export function readingOrder(fields, controls) {
  const byElement = new Map(fields.map(field => [field.el, field]));
  const others = new Set(controls.filter(({ kind, holds }) => !holds && kind !== 'clickable').map(({ el }) => el));
  /** @type {Item[]} */
  const items = [];
  eachLaidOut(pageRoot(), undefined, (node, sight) => {
    const [el, last] = [node instanceof Text ? parentOf(node) : node, items.at(-1)];
    if (node instanceof Text) {
      if (!el || !hasWords(node.data) || ASIDE.test(node.data) || !isSeen(node, sight) || isIconWord(el)) return undefined;
      if (last?.el === el && last.text) last.text += node.data;
      else items.push({ el, text: node.data, node });
      return undefined;
    }
    const hidden = node instanceof HTMLLabelElement && node.control && !isRendered(node.control) ? node.control : node;
    const field = byElement.get(node) ?? byElement.get(hidden);
    if (field || others.has(node) && hasWords(visibleLine(node, 100))) items.push({ el: node, text: '', ...field && { field } });
    return field || others.has(node) ? false : undefined;
  });
  return items;
}

/** Whether a label of its own says what it is. One word on a box says only its state. @param {Control} field */
function isLabelled(field) {
  return labelsOf(field.el).some(label => (fitsUse(field, 'check') ? /\S \S/ : /\S/).test(visibleLine(label, 100).replace(ASIDE, '')));
}

/** The items of the smallest box around two of them. @param {Item[]} items @param {number} one @param {number} other */
function smallestBox(items, one, other) {
  const box = nearest(items[one].el, up => isWithin(items[other].el, up)) ?? pageRoot();
  let [first, end] = [Math.min(one, other), Math.max(one, other) + 1];
  while (first > 0 && isWithin(items[first - 1].el, box)) first--;
  while (end < items.length && isWithin(items[end].el, box)) end++;
  return { box, members: items.slice(first, end) };
}

const isBox = (/** @type {Item | undefined} */ item) => item?.field !== undefined && fitsUse(item.field, 'check');

/** Whether the words are the first of a small box with no other field. @param {Item[]} items @param {number} at @param {number} field */
function arePair(items, at, field) {
  const { box, members } = smallestBox(items, at, field);
  // A box right after the words may switch on the field that follows it.
  const isBoxOfField = (/** @type {Item} */ item) => field === at + 1 && item === items[field + 1] && isBox(items[field]) && !isBox(item);
  return box !== pageRoot() && boxOf(box).height <= PAIR_HEIGHT && members.find(item => item.text) === items[at] &&
    members.every(item => !item.field || item.field === items[field].field || isBoxOfField(item));
}

/** Whether the next item is right under or after the words, among captions that come first. @param {Item[]} items @param {number} at */
function leadsColumn(items, at) {
  const { el, node } = items[at];
  // Bare words that begin a line may be for all its fields. A list's options tell whether it was the one.
  const beginsLine = node && tagOf(items[at + 1].el) === 'select' && isWithin(items[at + 1].el, el) &&
    !isWithin(items[at - 1]?.el ?? null, el);
  const [words, field] = [beginsLine && boxesOf(node)[0] || boxOf(el), boxOf(items[at + 1].el)];
  const isUnder = field.top >= words.bottom - 2 && field.top - words.bottom <= CAPTION_GAP &&
    Math.abs(field.left - words.left) <= CAPTION_GAP;
  const isAfter = [words, boxOf(wrapperOf(el))]
    .some(cell => field.left >= cell.right - 2 && field.top < cell.bottom && field.bottom > cell.top);
  return (isUnder || isAfter) && !smallestBox(items, at, at + 1).members[0].field;
}

/** Whether the item goes on the line of the one before it. @param {Item[]} items @param {number} at */
function continuesLine(items, at) {
  if (at < 1) return false;
  // Words may have no box of their own, but that of all their line.
  const [before, own] = [boxOf(items[at - 1].el), boxOf(items[at].el)];
  return before.top < own.bottom && own.top < before.bottom;
}

/**
 * Whether the words follow a box on a line whose boxes all come before their words.
 * @param {Item[]} items @param {number} at
 * @returns {boolean}
 */
function trailsBox(items, at) {
  if (!isBox(items[at - 1]) || !continuesLine(items, at)) return false;
  return !continuesLine(items, at - 1) || !items[at - 2].text || trailsBox(items, at - 2);
}

/** @param {Item[]} items @param {number} at */
function boxBefore(items, at) {
  return isBox(items[at - 1]) && (arePair(items, at, at - 1) || trailsBox(items, at)) ? items[at - 1].field : undefined;
}

/** Words in between may be the field's own caption, unless it is a box or has a title. @param {Item[]} items @param {number} at */
function fieldAfter(items, at) {
  const next = items.findIndex((item, i) => i > at && item.field);
  const field = items[next]?.field;
  if (!field || nearest(items[at].el, up => up instanceof HTMLLabelElement && up.control)) return undefined;
  const isNext = next === at + 1;
  const isUnderTitle = roleOf(items[at].el) === 'heading' && controlName(field).replace(ASIDE, '') === '';
  const isPair = (isNext || isBox(items[next]) || isUnderTitle) && arePair(items, at, next);
  return isPair || isNext && !isBox(items[next]) && leadsColumn(items, at) ? field : undefined;
}

/** A box's label also names the nameless field that goes on its line, as in "☐ Other: ___". @param {Item[]} items @param {number} at */
function fieldOfBox(items, at) {
  const box = nearest(items[at].el, up => up instanceof HTMLLabelElement && up.control);
  const isOwn = (/** @type {Item | undefined} */ item) => box instanceof HTMLLabelElement && item?.field?.el === box.control;
  const next = isOwn(items[at + 1]) ? at + 2 : isOwn(items[at - 1]) ? at + 1 : items.length;
  const field = items[next]?.field;
  return field && !controlName(field) && !fitsUse(field, 'check') && continuesLine(items, next) ? field : undefined;
}

/**
 * The fields under the words, where those are one of a line of headers that begins a table of any markup.
 * @param {Item[]} items @param {number} at
 */
function columnUnder(items, at) {
  const below = items.findIndex((item, i) => i > at && item.field);
  if (below < 0) return [];
  const { box, members } = smallestBox(items, at, below);
  const lineEnd = members.findIndex((_, i) => i > 0 && !continuesLine(members, i));
  const headers = members.slice(0, Math.max(lineEnd, 0));
  if (box === pageRoot() || headers.length < 2 || !headers.includes(items[at]) || headers.some(item => item.field)) return [];
  const cell = boxOf(wrapperOf(items[at].el));
  const right = headers.includes(items[at + 1]) ? boxOf(items[at + 1].el).left : Infinity;
  const isUnder = (/** @type {Item} */ { el }, own = boxOf(el)) => own.left >= cell.left - 2 && own.right <= cell.right + 2 ||
    Math.abs(own.left - cell.left) <= CAPTION_GAP / 2 && own.right <= right + CAPTION_GAP;
  // A field with words of its own and a line to itself stands below the table, not in it.
  const isInRow = (/** @type {Control} */ field, /** @type {number} */ i) => !controlName(field) ||
    members[i - 1]?.field && continuesLine(members, i) || members[i + 1]?.field && continuesLine(members, i + 1);
  return members.flatMap((item, i) => (item.field && isUnder(item) && isInRow(item.field, i) ? [item.field] : []));
}

/** A caption may be a button, which opens its field's menu. @param {Item[]} items @param {number} at */
function fieldUnderButton(items, at) {
  const field = items[at + 1]?.field;
  const { el } = items[at];
  if (!field || roleOf(el) !== 'button' || continuesLine(items, at + 1)) return undefined;
  const opensMenu = el.matches('[aria-haspopup],[aria-expanded]') || /drop_?down|caret|chevron/i.test(iconOf(el));
  if (controlName(field) && !opensMenu) return undefined;
  const { box, members } = smallestBox(items, at, at + 1);
  return box !== pageRoot() && members[0] === items[at] && members.filter(item => item.field).length === 1 ? field : undefined;
}

/** @param {Item[]} items @param {string} words @returns {Control[]} */
export function captionedBy(items, words) {
  const folded = foldFor(words);
  const wanted = folded(words);
  return items.flatMap(({ el, text, field: own }, at) => {
    const under = text || own ? undefined : fieldUnderButton(items, at);
    if (under) return folded(visibleLine(el, 100, isIconWord)) === wanted && !isLabelled(under) ? [under] : [];
    if (!text || folded(text) !== wanted || nearest(el, isChip, CHIP_LEVELS)) return [];
    const near = [boxBefore(items, at) ?? fieldAfter(items, at), fieldOfBox(items, at)].flatMap(field => field ?? []);
    return (near.length ? near : columnUnder(items, at))
      .filter(field => !isLabelled(field) || tagOf(el) === 'legend' && fitsUse(field, 'check'));
  });
}
