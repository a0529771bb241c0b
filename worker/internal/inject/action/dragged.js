// Follows what a drag has picked up, to say afterwards what became of it.
import { valueOf } from '../control/index.js';
import {
  areaOf, boxOf, elementAt, hasWords, hooked, isVisible, nearest, pageRoot, parentOf, prop, queryAll, rootOf, tagOf, tellHook, visibleLine,
} from '../dom/index.js';
import { fieldsOf, stable } from '../record/index.js';
import { describe, quote } from '../ref/index.js';
import { scrollersOf } from './drop.js';

/** @import { Point } from './aim.js' */

/** @typedef {{x: number, y: number, parent: WeakRef<Element>, before: string, after: string}} Place before, after: its neighbours' words */

/** How many levels above a handle its item may be, and above an item its row. */
const ITEM_LEVELS = 4;
const LABEL_CHARS = 60;
/** A shift of fewer pixels is a border or a shadow. */
const LEAST_MOVE = 3;
const HOLD_HINT = 'If it needs a long press, give hold_ms';
const SIGNS = ['dragstart', 'dragend', 'input', 'scroll', 'selectionchange'];

/**
 * @type {{item: WeakRef<Element>, tag: string, text: string, parts: number, words: string, values: string, label: string, place: Place,
 *   known: WeakSet<Element>, size: number, page: string, isNamed: boolean, hasAnswer?: boolean, isNative?: boolean,
 *   isRefused?: boolean} | undefined}
 */
let picked;

const observer = new MutationObserver(() => {
  if (picked) picked.hasAnswer = true;
  observer.disconnect();
});

/** @param {Event} event */
function noteSign(event) {
  const current = picked;
  if (!current || event.type === 'selectionchange' && (current.isNamed || getSelection()?.isCollapsed)) return;
  if (event.type === 'dragstart') {
    current.isNative = true;
    setTimeout(() => { current.isNative = !event.defaultPrevented; });
  } else if (event instanceof DragEvent) {
    current.isRefused = event.dataTransfer?.dropEffect === 'none';
  } else {
    current.hasAnswer = true;
  }
}

/** @param {Element | null} el */
function wordsOf(el) {
  return el ? visibleLine(el, LABEL_CHARS) : '';
}

const pageText = () => stable(prop(pageRoot(), 'textContent'));

/** What the fields of the element's row hold. @param {Element} el */
function valuesBeside(el) {
  return fieldsOf(nearest(el, up => fieldsOf(up).length, 2) ?? el).map(field => valueOf(field, LABEL_CHARS)).join();
}

/** @param {Element} el @returns {Place} */
function placeOf(el) {
  let { left: x, top: y } = boxOf(el);
  for (const { scrollLeft, scrollTop } of scrollersOf(el)) [x, y] = [x + scrollLeft, y + scrollTop];
  const beside = (/** @type {Element} */ up) => [prop(up, 'previousElementSibling'), prop(up, 'nextElementSibling')]
    .map(other => (other && tagOf(other) === tagOf(up) ? wordsOf(other) : ''));
  const text = prop(el, 'textContent');
  const row = nearest(el, up => beside(up).some(Boolean) || prop(parentOf(up) ?? up, 'textContent') !== text, ITEM_LEVELS) ?? el;
  const [before, after] = beside(row);
  return { x, y, parent: new WeakRef(parentOf(row) ?? row), before, after };
}

/** @param {Element} el @param {boolean} isNamed the caller named it, and did not just press at a point */
export function followDragged(el, isNamed) {
  // A handle has no words of its own.
  const item = isNamed && nearest(el, up => up !== pageRoot() && hasWords(wordsOf(up)), ITEM_LEVELS) || el;
  const isHandle = item !== el && placeOf(item).before + placeOf(item).after !== '';
  const followed = isHandle ? item : el;
  const words = wordsOf(followed);
  picked = {
    item: new WeakRef(followed), tag: tagOf(followed), text: prop(followed, 'textContent') ?? '', parts: queryAll(followed, '*').length,
    place: placeOf(followed), isNamed, words, values: valuesBeside(followed), label: hasWords(words) ? quote(words, LABEL_CHARS) : 'it',
    known: new WeakSet(document.getElementsByTagName('*')), size: document.getElementsByTagName('*').length, page: pageText(),
    // What a canvas shows cannot be read.
    hasAnswer: tagOf(el) === 'canvas',
  };
  for (const root of [document, rootOf(el)]) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  for (const type of SIGNS) addEventListener(type, noteSign, true);
}

/** @param {Point} at @entry */
export function followDraggedAt({ x, y }) {
  followDragged(elementAt(x, y) ?? pageRoot(), false);
}

/** Whether the browser may have begun an HTML drag. From here on, what a move starts is the action's work. @returns {boolean} @entry */
export function hasNativeDrag() {
  tellHook('hover');
  return !hooked || Boolean(picked?.isNative);
}

/** @param {Place} now @param {Place} was */
function hasLeft({ x, y }, was) {
  return Math.hypot(Math.round(x - was.x), Math.round(y - was.y)) >= LEAST_MOVE;
}

/** The item, or the one that the page has drawn in its stead. @param {NonNullable<typeof picked>} was */
function itemNow({ item, tag, text, parts, place }) {
  const el = item.deref();
  const kept = el && prop(el, 'isConnected') ? el : undefined;
  if (kept && prop(kept, 'textContent') === text || !hasWords(text)) return kept;
  // A list may number its rows anew.
  const unnumbered = (/** @type {string} */ words) => words.replace(/\d+/g, '');
  if (kept && unnumbered(prop(kept, 'textContent')) === unnumbered(text) && hasLeft(placeOf(kept), place)) return kept;
  const twins = [...(kept ? rootOf(kept) : document).querySelectorAll(CSS.escape(tag))]
    .filter(other => prop(other, 'textContent') === text && queryAll(other, '*').length === parts && isVisible(other));
  return twins.length === 1 ? twins[0] : kept ?? twins[0];
}

/** What the drop has made. A page that is only drawn again has not grown. @param {NonNullable<typeof picked>} was */
function addedSince({ known, size }) {
  const all = [...document.getElementsByTagName('*')];
  const added = all.length > size ? all.filter(el => !known.has(el) && known.has(parentOf(el) ?? el) && isVisible(el)) : [];
  const worded = added.find(el => hasWords(wordsOf(el)) && areaOf(boxOf(el)) > 1);
  return worded ? quote(wordsOf(worded), LABEL_CHARS) : added.some(el => areaOf(boxOf(el)) > 1) ? 'something with no words' : '';
}

/** What the latest drag has moved, as a note. @returns {string} @entry */
export function readDrag() {
  observer.disconnect();
  for (const type of SIGNS) removeEventListener(type, noteSign, true);
  if (!picked || !hooked) return '';
  const { label, words, place: was, isNamed, isNative, isRefused, hasAnswer } = picked;
  const el = itemNow(picked);
  if (!el || !isVisible(el)) return isNamed ? `${label} was dropped, and is no longer shown` : '';
  const now = placeOf(el);
  const [across, down] = [now.x - was.x, now.y - was.y].map(Math.round);
  const hasShifted = hasLeft(now, was);
  const parent = now.parent.deref();
  if (hasShifted && (now.before !== was.before || now.after !== was.after) && now.before + now.after) {
    return `moved ${label} ${now.before ? 'after' : 'before'} ${quote(now.before || now.after, LABEL_CHARS)}`;
  }
  const left = was.parent.deref();
  if (hasShifted && parent && left?.isConnected && parent !== left) return `moved ${label} into ${describe(parent)}`;
  if (hasShifted) return `moved ${label} by ${across},${down} px`;
  // A list that is drawn by position gives the item's element to the next.
  const successor = isNamed && hasWords(words) && !stable(wordsOf(el)).includes(stable(words)) && wordsOf(el);
  if (successor) return `${label} was dropped, and is no longer shown; its place reads ${quote(successor, LABEL_CHARS)}`;
  if (isNamed && valuesBeside(el) !== picked.values) return `${label} was dropped, and the fields in its place hold other values`;
  const added = isNamed && !isRefused && addedSince(picked);
  if (added) return `${label} stayed, and the page added ${added}`;
  if (isNamed && !isRefused && pageText() !== picked.page) return `${label} was dropped, and the page has changed around it`;
  if (isNative) return isRefused ? `nothing took the drop, and ${label} is where it was` : `${label} was dropped, and is where it was`;
  if (!hasAnswer) return `no drag began: nothing on the page changed. ${HOLD_HINT}`;
  return isNamed && tagOf(el) !== 'canvas' ? `${label} is where it was` : '';
}
