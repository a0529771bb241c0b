// Scrolls the page, or a region of it.
import { areaInView, elementAt, nearest, pageRoot, scrolls, tellHook, traverse } from '../dom/index.js';
import { subjectOf } from '../ref/index.js';

/** @import { Subject } from '../ref/index.js' */

/** Without a distance, a little of the old view stays in sight. */
const PAGE_SHARE = 0.85;

/** The region under `root` that shows the most. @param {Element} root @param {(el: Element) => boolean} canScroll */
function biggestInside(root, canScroll) {
  let best = /** @type {Element | null} */ (null);
  const size = (/** @type {Element | null} */ el) => (el ? areaInView(el) : -1);
  traverse(root, node => {
    if (!(node instanceof Element) || getComputedStyle(node).display === 'none') return false;
    if (!canScroll(node)) return true;
    if (size(node) > size(best)) best = node;
    return false;
  });
  return best;
}

/**
 * An element with no direction is brought into view.
 * @param {{subject?: Subject, direction: '' | 'up' | 'down' | 'left' | 'right', pixels: Int}} move
 * @returns {boolean} whether anything moved
 * @entry
 */
export function scrollRegion({ subject, direction, pixels }) {
  const control = subject && subjectOf(subject).control;
  tellHook('begin');
  if (control && control.kind !== 'scrollable' && !direction && !pixels) {
    control.el.scrollIntoView({ block: 'center', behavior: 'instant' });
    return true;
  }
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const canScroll = (/** @type {Element} */ el) => scrolls(el, getComputedStyle(el), axis);
  const page = document.scrollingElement ?? document.documentElement;
  const locked = [page, pageRoot()].some(el => getComputedStyle(el).overflowY === 'hidden');
  const pageScrolls = !locked && (axis === 'y' ? page.scrollHeight > page.clientHeight : page.scrollWidth > page.clientWidth);
  const region = control
    ? biggestInside(control.el, canScroll) ?? nearest(control.el, canScroll)
    : pageScrolls ? page : nearest(elementAt(innerWidth / 2, innerHeight / 2), canScroll) ?? biggestInside(pageRoot(), canScroll);
  const el = region ?? page;
  const sign = direction === 'up' || direction === 'left' ? -1 : 1;
  const distance = sign * (pixels || PAGE_SHARE * (axis === 'y' ? el.clientHeight : el.clientWidth));
  const before = el.scrollTop + el.scrollLeft;
  el.scrollBy({ [axis === 'y' ? 'top' : 'left']: distance, behavior: 'instant' });
  return el.scrollTop + el.scrollLeft !== before;
}
