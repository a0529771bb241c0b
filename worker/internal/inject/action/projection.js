// Maps points between a frame and the document that holds it, through any CSS transforms.
import { boxOf, nearest, parentOf } from '../dom/index.js';

/** @import { Point } from './aim.js' */

/** Where the element's box would start in the page if nothing were transformed. @param {Element} el */
function layoutCorner(el) {
  let [x, y] = [0, 0];
  for (let up = /** @type {Element | null} */ (el); up instanceof HTMLElement; up = up.offsetParent) {
    x += up.offsetLeft + (up === el ? 0 : up.clientLeft - up.scrollLeft);
    y += up.offsetTop + (up === el ? 0 : up.clientTop - up.scrollTop);
  }
  return { x, y };
}

/** @param {Element} el @param {string} origin in pixels from the element's corner @param {string} functions */
function transformAbout(el, origin, functions) {
  if (!functions) return new DOMMatrix();
  const corner = layoutCorner(el);
  const [x, y, z = 0] = origin.split(' ').map(parseFloat);
  return new DOMMatrix().translate(corner.x + x, corner.y + y, z).multiply(new DOMMatrix(functions))
    .translate(-corner.x - x, -corner.y - y, -z);
}

/** The properties rotate, scale and transform as one list of functions. @param {CSSStyleDeclaration} style */
function functionsOf({ rotate, scale, transform }) {
  const turn = rotate.split(' ');
  const [x, y = x, z = 1] = scale.split(' ');
  return [
    rotate !== 'none' && (turn.length === 4 ? `rotate3d(${turn})` : `rotate${turn.length === 2 ? turn[0] : ''}(${turn.at(-1)})`),
    scale !== 'none' && `scale3d(${x},${y},${z})`,
    transform !== 'none' && transform,
  ].filter(Boolean).join(' ');
}

/** Drops the depth, as drawing on a flat parent does. @param {DOMMatrix} m */
function flattened(m) {
  return new DOMMatrix([m.m11, m.m12, 0, m.m14, m.m21, m.m22, 0, m.m24, 0, 0, 1, 0, m.m41, m.m42, 0, m.m44]);
}

/** @param {DOMMatrix} matrix @param {Point} point @returns {Point} */
function project(matrix, point) {
  const { x, y, w } = matrix.transformPoint(point);
  return { x: x / w, y: y / w };
}

/** From the viewport of the owner's frame to this document's. @param {HTMLElement} owner */
export function projectionOf(owner) {
  const corner = layoutCorner(owner);
  let matrix = new DOMMatrix().translate(corner.x, corner.y);
  // What is in the top layer escapes its ancestors' transforms.
  nearest(owner, el => {
    const style = getComputedStyle(el);
    const parent = parentOf(el);
    if (!parent) return true;
    const { perspective, perspectiveOrigin, transformStyle } = getComputedStyle(parent);
    if (el === owner || !['inline', 'contents'].includes(style.display)) {
      matrix = transformAbout(el, style.transformOrigin, functionsOf(style)).multiply(matrix);
    }
    if (perspective !== 'none') matrix = transformAbout(parent, perspectiveOrigin, `perspective(${perspective})`).multiply(matrix);
    if (transformStyle !== 'preserve-3d') matrix = flattened(matrix);
    return el.matches(':modal,:popover-open');
  });
  // Fitting the result to the box that the browser reports takes care of scrolling, translation and zoom.
  const corners = [[0, 0], [1, 0], [0, 1], [1, 1]]
    .map(([x, y]) => project(matrix, { x: x * owner.offsetWidth, y: y * owner.offsetHeight }));
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, top, box] = [Math.min(...xs), Math.min(...ys), boxOf(owner)];
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return new DOMMatrix().translate(box.left, box.top)
    .scale(box.width / (Math.max(...xs) - left) || 1, box.height / (Math.max(...ys) - top) || 1)
    .translate(-left, -top).multiply(flattened(matrix))
    .translate(owner.clientLeft + parseFloat(paddingLeft), owner.clientTop + parseFloat(paddingTop));
}

/** @param {HTMLElement} owner @param {Point} point in its frame */
export function pointOutOfFrame(owner, point) {
  return project(projectionOf(owner), point);
}

/** @param {HTMLElement} owner @param {Point} point in this document */
export function pointIntoFrame(owner, point) {
  return project(projectionOf(owner).inverse(), point);
}
