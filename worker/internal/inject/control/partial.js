// Lists that hold more rows than they have drawn.
import { attr, boxOf, prop, query, traverse } from '../dom/index.js';

/** A list with more boxes than this draws them all. */
const BOXES_READ = 300;
const LEAST_ROWS = 3;

/** Whether a region's rows fill only a part of what it scrolls through, or say that they are some of more. @param {Element} el */
export function drawsPart(el) {
  const counted = query(el, '[aria-setsize]');
  const size = Number(counted && attr(counted, 'aria-setsize'));
  if (size < 0 || size > el.querySelectorAll('[aria-setsize]').length) return true;
  const [height, whole] = [prop(el, 'clientHeight'), prop(el, 'scrollHeight')];
  if (whole < 3 * height) return false;
  let [top, bottom, boxes, rows] = [Infinity, -Infinity, 0, 0];
  traverse(el, node => {
    if (node instanceof Text && /\S/.test(node.data)) boxes = Infinity;
    if (!(node instanceof Element)) return false;
    if (++boxes > BOXES_READ) return 'stop';
    const box = boxOf(node);
    const isPicture = /^(img|canvas|svg|iframe|video)$/.test(node.localName);
    if (node === el || box.height === 0 || box.height > height && !isPicture) return true;
    if (isPicture || prop(node, 'firstChild')) [top, bottom, rows] = [Math.min(top, box.top), Math.max(bottom, box.bottom), rows + 1];
    return false;
  });
  return boxes <= BOXES_READ && rows >= LEAST_ROWS && bottom - top >= height / 2 && bottom - top < whole / 2;
}
