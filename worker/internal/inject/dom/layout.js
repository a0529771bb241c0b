// What is rendered, and where.
import { shadowOf } from './bridge.js';
import { firstOf, prop } from './getter.js';
import { oncePerNode } from './memo.js';
import { childrenOf, nearest, parentOf, tagOf } from './tree.js';

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */

const CANVAS_TABLES = ':scope>:is(table,[role=table],[role=grid],[role=treegrid])';
/** A lower canvas is an icon or a line. */
export const LEAST_CANVAS_HEIGHT = 50;
const UNRENDERED_CONTENT = new Set(['noscript', 'iframe', 'frame', 'embed', 'video', 'audio', 'select', 'textarea',
  'input', 'progress', 'meter', 'script', 'style', 'title', 'desc', 'defs', 'symbol', 'metadata', 'annotation', 'annotation-xml']);

const { getBoundingClientRect } = Element.prototype;

/** @type {(el: Element) => DOMRect} */
export const boxOf = oncePerNode(el => getBoundingClientRect.call(el));

/** @returns {Box} */
export function viewportBox() {
  return { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
}

/** @param {Box} a @param {Box} b @returns {Box} */
export function intersect(a, b) {
  return { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) };
}

/** @param {Box} box @returns {[x: number, y: number]} */
export const middleOf = ({ left, top, right, bottom }) => [(left + right) / 2, (top + bottom) / 2];

/** @param {Box} box */
export function areaOf(box) {
  return Math.max(0, box.right - box.left) * Math.max(0, box.bottom - box.top);
}

/** @param {Element} el */
export function areaInView(el) {
  return areaOf(intersect(boxOf(el), viewportBox()));
}

/** @param {string} display */
export function isInline(display) {
  return display.startsWith('inline') || display === 'contents' || display.startsWith('ruby') || display === 'math';
}

/** Whether it is an open select whose options the page draws. @param {Element} el */
export function showsPicker(el) {
  return el instanceof HTMLSelectElement && getComputedStyle(el).appearance === 'base-select' && el.options[0]?.checkVisibility() === true;
}

/** The children that the browser draws. @param {Element} el @param {CSSStyleDeclaration} style @returns {ArrayLike<Node>} */
export function renderedChildren(el, style) {
  const tag = tagOf(el);
  if (UNRENDERED_CONTENT.has(tag) && !showsPicker(el) || style.contentVisibility === 'hidden') return [];
  if (tag === 'details' && el instanceof HTMLDetailsElement && !el.open) {
    return [...el.children].filter(child => tagOf(child) === 'summary').slice(0, 1);
  }
  // An object's content shows only if the object itself does not.
  if (tag === 'object' && !boxesOfContent(el).length) return [];
  // A grid or chart that paints itself says in a table what it has painted. Other content is for browsers without a canvas.
  if (tag === 'canvas') return boxOf(el).height > LEAST_CANVAS_HEIGHT ? [...el.querySelectorAll(CANVAS_TABLES)] : [];
  const children = childrenOf(el);
  const isReversed = children.length > 1 && style.display.endsWith('flex') && style.flexDirection.endsWith('reverse');
  return isReversed ? Array.from(children).reverse() : children;
}

/** @param {Node} node */
function boxesOfContent(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getClientRects();
}

/** A dialog, menu or toast that has faded out and stays in the page. @param {Element} el */
export function isDismissed(el, style = getComputedStyle(el)) {
  if (style.opacity !== '0' || !prop(el, 'firstChild')) return false;
  return (style.position === 'fixed' || style.position === 'absolute' && style.pointerEvents === 'none') && !el.getAnimations().length;
}

/** The shorthand takes several times as long to read. @param {CSSStyleDeclaration} style */
export function clipsOverflow(style) {
  return style.overflowX !== 'visible' || style.overflowY !== 'visible';
}

/**
 * Whether a box of no size cuts off its content, as a closed accordion does.
 * @param {Element} el @param {CSSStyleDeclaration} style @param {DOMRect} box
 */
export function isCollapsed(el, style, box) {
  if (box.height > 0 && box.width > 0) return false;
  if (el === document.body || el === document.documentElement || isInline(style.display) && !style.display.includes('-')) return false;
  return box.height === 0 && style.overflowY !== 'visible' || box.width === 0 && style.overflowX !== 'visible';
}

/** Whether the element is laid out and not hidden. Opacity does not count: it still takes clicks. @param {Element} el @returns {boolean} */
export function isRendered(el) {
  if (Element.prototype.checkVisibility.call(el, { visibilityProperty: true })) return true;
  if (getComputedStyle(el).display !== 'contents') return false;
  const parent = nearest(parentOf(el), up => getComputedStyle(up).display !== 'contents');
  return parent !== null && isRendered(parent);
}

/** Whether an ancestor of no size clips the element away. @param {Element} el */
export function isClippedAway(el) {
  let position = getComputedStyle(el).position;
  for (let up = parentOf(el); up && position !== 'fixed'; up = parentOf(up)) {
    const style = getComputedStyle(up);
    if (position === 'absolute' && style.position === 'static') continue;
    if (clipsOverflow(style) && isCollapsed(up, style, boxOf(up))) return true;
    position = style.position;
  }
  return false;
}

/** The boxes that the element covers; its children's, if it has none of its own. @param {Node} node @returns {DOMRect[]} */
export function boxesOf(node, depth = 0) {
  if (node instanceof SVGGeometryElement) {
    // The box of a straight line has no thickness.
    const { x, y, width, height } = boxOf(node);
    return width || height ? [new DOMRect(x - 0.5, y - 0.5, width + 1, height + 1)] : [];
  }
  const rects = node instanceof Element ? Element.prototype.getClientRects.call(node) : boxesOfContent(node);
  const boxes = firstOf(rects, 20).filter(box => box.width > 0 && box.height > 0);
  if (boxes.length || depth > 5 || !(node instanceof Element) || isCollapsed(node, getComputedStyle(node), boxOf(node))) return boxes;
  const children = firstOf(childrenOf(node), 20);
  return children.length || !rects.length ? children.flatMap(child => boxesOf(child, depth + 1)) : boxesOfFloatedIcon(node);
}

/** Generated content has no box to ask for. One that floats lies right beside its empty element. @param {Element} el */
function boxesOfFloatedIcon(el) {
  const { content, cssFloat, width, height } = getComputedStyle(el, '::before');
  const [across, down] = [parseFloat(width), parseFloat(height)];
  if (cssFloat === 'none' || content === 'none' || !(across * down > 0)) return [];
  const { x, y } = boxOf(el);
  return [new DOMRect(x - across, y, across, down), new DOMRect(x, y, across, down)];
}

/** Whether a person could see the element by scrolling to it. @param {Element} el */
export function isVisible(el) {
  if (!isRendered(el) || !boxesOf(el).length || isClippedAway(el)) return false;
  return Element.prototype.checkVisibility.call(el, { opacityProperty: true }) || !nearest(el, isDismissed);
}

/** @param {Element} el @param {'x' | 'y'} axis */
export function scrolls(el, style = getComputedStyle(el), axis = 'y') {
  const overflow = axis === 'y' ? style.overflowY : style.overflowX;
  if (overflow !== 'auto' && overflow !== 'scroll' || el === document.documentElement) return false;
  if (el === document.body && getComputedStyle(document.documentElement).overflow === 'visible') return false;
  return axis === 'y' ? el.scrollHeight > el.clientHeight + 8 : el.scrollWidth > el.clientWidth + 8;
}

/** The element that a click at the point goes to, through shadow roots and slots. @param {number} x @param {number} y */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let root; el && (root = shadowOf(el));) {
    const inner = root.elementFromPoint(x, y);
    if (inner && inner !== el) {
      el = inner;
      continue;
    }
    // Slotted text reports its host, but its events pass through the slot.
    const text = [...prop(el, 'childNodes')].find(node => node instanceof Text &&
      boxesOf(node).some(box => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom));
    return text ? parentOf(text) : el;
  }
  return el;
}

/** Resolves after `count` frames, or soon where frames have stopped. @param {Int} count @returns {Promise<void>} @entry */
export function afterFrames(count) {
  return new Promise(resolve => {
    const tick = () => (count-- > 0 ? requestAnimationFrame(tick) : resolve());
    setTimeout(resolve, 50 * count);
    tick();
  });
}

/** @typedef {{Viewport: {width: Int, height: Int}, Scale: number}} Emulation @go protocol.Emulation */

/** The size and density of a tab that is not emulated. @returns {Emulation} @entry */
export function realScreen() {
  return { Viewport: { width: innerWidth, height: innerHeight }, Scale: devicePixelRatio };
}

/** @param {Element} el */
export function floats(el) {
  return nearest(el, up => ['absolute', 'fixed'].includes(getComputedStyle(up).position), 4) !== null;
}

/** While one view fades into the next, the browser shows pictures of both, and all input goes to the root. */
export function isInViewTransition() {
  return document.documentElement?.matches(':active-view-transition') ?? false;
}
