// Where elements, frames and controls lie in this document's viewport.
import { projectionOf } from '../action/projection.js';
import { controlsIn, facesOf } from '../control/index.js';
import {
  afterFrames, areaOf, boxesOf, boxOf, clipsOverflow, elementAt, frameOwner, intersect, isVisible, isWithin, pageRoot, parentOf,
  viewportBox,
} from '../dom/index.js';
import { elementOf, notVisible, refFor } from '../ref/index.js';

/** @import { Box } from '../dom/index.js' */
/** @import { Subject } from '../ref/index.js' */

/** @param {Element} el @returns {Box} */
export function outlineOf(el) {
  const boxes = boxesOf(el);
  const all = (/** @type {keyof Box} */ side) => boxes.map(box => box[side]);
  const { left, top, right, bottom } = boxOf(el);
  if (!boxes.length || right > left && bottom > top) return { left, top, right, bottom };
  return { left: Math.min(...all('left')), top: Math.min(...all('top')),
    right: Math.max(...all('right')), bottom: Math.max(...all('bottom')) };
}

/** The part of the box that the element's ancestors do not cut off. @param {Element} el @param {Box} box */
export function unclipped(el, box) {
  let { position } = getComputedStyle(el);
  for (let up = parentOf(el); up && up !== pageRoot() && position !== 'fixed'; up = parentOf(up)) {
    const style = getComputedStyle(up);
    if (position === 'absolute' && style.position === 'static' || style.display === 'contents' || style.display === 'inline') continue;
    if (clipsOverflow(style) && up !== document.documentElement) box = intersect(box, boxOf(up));
    ({ position } = style);
  }
  return box;
}

/** Whether something else lies over the box. Only the viewport can tell. @param {Element[]} faces @param {Box} box */
export function isOverlaid(faces, box) {
  const { left, top, right, bottom } = intersect(box, viewportBox());
  return right > left && bottom > top && [0.5, 0.15, 0.85].every(part => {
    const hit = elementAt(left + (right - left) * part, top + (bottom - top) * part);
    return !faces.some(face => isWithin(hit, face) || hit === parentOf(face));
  });
}

/** Scrolls to the subject and gives its box. @param {Subject} subject @returns {Promise<Box>} @entry */
export async function pictureBox(subject) {
  const el = elementOf(subject);
  const face = facesOf(el).find(isVisible);
  if (!face) throw notVisible(el, 'Open what holds it, or capture the page.', true);
  const before = boxOf(face);
  face.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  if (before.top !== boxOf(face).top && window === top) await afterFrames(1);
  return unclipped(face, outlineOf(face));
}

/**
 * @typedef {{out?: number[], into?: number[], shown?: Box, overlaid?: boolean}} Placement
 *   out and into: 3×3 matrices, by rows, for points that leave and enter the frame. A hidden frame has nothing.
 */

/** @param {DOMMatrix} m */
function rowsOf(m) {
  return [m.m11, m.m21, m.m41, m.m12, m.m22, m.m42, m.m14, m.m24, m.m44];
}

/** Where a frame is drawn, and what shows of it. @param {string} id @returns {Placement} @entry */
export function framePlace(id) {
  const owner = frameOwner(id);
  if (!(owner instanceof HTMLElement) || !isVisible(owner)) return {};
  const projection = projectionOf(owner);
  const [out, into] = [projection, projection.inverse()].map(rowsOf);
  // One that is seen edge on has no inverse.
  if (![...out, ...into].every(Number.isFinite)) return {};
  const shown = unclipped(owner, outlineOf(owner));
  return { out, into, shown, overlaid: isOverlaid([owner], shown) };
}

/** @typedef {{ref: Int, box: Box}} Label a control to mark on a picture */

/** The controls that show within the area. @param {{area: Box, most: Int}} query @returns {Label[]} @entry */
export function controlBoxes({ area, most }) {
  const found = [];
  for (const control of pageRoot() ? controlsIn(pageRoot()) : []) {
    if (found.length >= most) break;
    const faces = facesOf(control.el);
    const face = faces.find(el => areaOf(outlineOf(el)) > 4);
    if (!face || !areaOf(intersect(outlineOf(face), area))) continue;
    // A link that wraps is marked on its first line.
    const box = intersect(unclipped(face, getComputedStyle(face).display === 'inline' && boxesOf(face)[0] || outlineOf(face)), area);
    if (areaOf(box) && !isOverlaid(faces, box)) found.push({ ref: refFor(control), box });
  }
  return found;
}
