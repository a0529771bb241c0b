// What a pointer that drags something reaches: the drag's own layers are no cover.
import { areaInView, areaOf, attr, boxOf, clipsOverflow, isWithin, nearest, prop, rootOf, viewportBox } from '../dom/index.js';

/** @import { Point } from './aim.js' */

/** How far a drop zone's own highlight with words may stick out, in pixels. */
const HIGHLIGHT_MARGIN = 8;

/** @type {{el: WeakRef<Element>, from: Point} | undefined} */
let dragged;

/** @param {Element} el @param {Point} from */
export function beginDrag(el, from) {
  dragged = { el: new WeakRef(el), from };
}

export function dragOrigin() {
  return dragged?.from;
}

/** @param {Element | null} el */
export const isInHTMLDraggable = el => nearest(el, up => attr(up, 'draggable') === 'true') !== null;

/** Whether what is about to be dragged is meant for an HTML drag. @returns {boolean} @entry */
export function isNativelyDraggable() {
  return isInHTMLDraggable(dragged?.el.deref() ?? null);
}

/** @entry */
export function endDrag() {
  dragged = undefined;
}

const isLarge = (/** @type {Element} */ layer) => areaInView(layer) > areaOf(viewportBox()) / 2;

/**
 * The dragged thing or its image, an empty shield, or a highlight around the destination.
 * @param {Element} over @param {Element} destination
 */
function belongsToDrag(over, destination) {
  if (!dragged || isWithin(over, destination) || isWithin(destination, over)) return false;
  const [el, from] = [dragged.el.deref() ?? null, dragged.from];
  const isImage = (/** @type {Element} */ up) => {
    const { left, top, right, bottom } = boxOf(up);
    return !isWithin(el, up) && !isLarge(up) && from.x >= left && from.x <= right && from.y >= top && from.y <= bottom;
  };
  if (nearest(over, up => up === el || !isWithin(destination, up) && isImage(up))) return true;
  const { backgroundColor, backgroundImage } = getComputedStyle(over);
  const isEmpty = over instanceof HTMLElement && !prop(over, 'textContent')?.trim() && !over.matches('img,canvas,iframe,:has(img,svg)');
  if (isEmpty && (isLarge(over) || backgroundColor === 'rgba(0, 0, 0, 0)' && backgroundImage === 'none')) return true;
  const [a, b] = [boxOf(over), boxOf(destination)];
  const margins = [b.left - a.left, b.top - a.top, a.right - b.right, a.bottom - b.bottom];
  return margins.every(margin => margin >= -HIGHLIGHT_MARGIN && (isEmpty || margin <= HIGHLIGHT_MARGIN));
}

/**
 * During a drag, whether the destination lies at the point under nothing but the drag's own layers.
 * @param {Element} destination @param {Point} point
 */
export function liesUnderDrag(destination, { x, y }) {
  if (!dragged) return false;
  const root = rootOf(destination);
  const stack = root.elementsFromPoint(x, y);
  const top = stack.findIndex(el => isWithin(el, destination) || isWithin(destination, el));
  // A layer's parts are judged with it, so a highlight may have words.
  const layers = stack.slice(0, top).filter((el, _, all) => !all.some(outer => outer !== el && isWithin(el, outer)));
  if (top < 0 || !layers.every(layer => belongsToDrag(layer, destination))) return false;
  // A drop zone may draw its highlight over all that it holds.
  if (isWithin(stack[top], destination) || !isLarge(stack[top]) && stack.includes(destination)) return true;
  // Libraries take the pointer away from their items while one is dragged.
  return getComputedStyle(destination).pointerEvents === 'none' &&
    nearest(destination, up => up === stack[top] || up !== destination && clipsOverflow(getComputedStyle(up))) === stack[top];
}
