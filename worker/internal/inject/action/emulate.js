// What a change of emulation needs of the page.
import { boxOf, eachLaidOut, pageRoot, parentOf, tellHook } from '../dom/index.js';
import { markedSelectors, positionalSelectors } from '../locate/address.js';
import { selectAll } from '../locate/selector.js';

/** How many elements are looked at for the one that overflows. */
const ELEMENTS_MEASURED = 50_000;

/** What the page starts from now on is waited for. @entry */
export function expectReaction() {
  tellHook('begin');
}

/** @param {string} timeZone @returns {boolean} @entry */
export function knowsTimezone(timeZone) {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

/** @typedef {{layout_width: Int, overflow_px: Int, selector: string}} Fit @go protocol.Fit */

/** @returns {Fit} @entry */
export function measureFit() {
  const root = pageRoot();
  const { clientWidth = innerWidth, scrollWidth = 0 } = document.scrollingElement ?? root ?? {};
  const overflow = Math.max(0, scrollWidth - clientWidth);
  const culprit = overflow && root ? furthestOut(root, clientWidth) : undefined;
  return { layout_width: clientWidth, overflow_px: overflow, selector: culprit ? selectorOf(culprit) : '' };
}

/**
 * The outermost of the elements that reach furthest past the side to which the page scrolls.
 * @param {Element} root @param {number} width
 */
function furthestOut(root, width) {
  const isRTL = getComputedStyle(document.body ?? root).direction === 'rtl';
  const range = new Range();
  /** @type {Element | undefined} */
  let culprit;
  let furthest = 0;
  let left = ELEMENTS_MEASURED;
  eachLaidOut(root, undefined, (node, { style }) => {
    if (left-- <= 0) return 'stop';
    const isElement = node instanceof Element;
    if (isElement && style.position === 'fixed') return false;
    if (!isElement) range.selectNodeContents(node);
    const box = isElement ? boxOf(node) : range.getBoundingClientRect();
    const beyond = isRTL ? -(box.left + scrollX) : box.right + scrollX - width;
    if (box.width && beyond > furthest + 0.5) [culprit, furthest] = [isElement ? node : parentOf(node) ?? root, beyond];
    // What scrolls or is cut off inside an element does not widen the page.
    return isElement && style.overflowX !== 'visible' && node !== document.body && node !== document.documentElement ? false : undefined;
  });
  return culprit;
}

/** @param {Element} el */
function selectorOf(el) {
  const selectors = [...markedSelectors(el), ...positionalSelectors(el)];
  const findsOnlyIt = (/** @type {string} */ selector) => selectAll(selector).every((found, i) => found === el && !i);
  return selectors.find(findsOnlyIt) ?? selectors[selectors.length - 1];
}
