// Scrolls an element into view, as the page would be after a person had done it.
import { boxOf, nearest, parentOf, prop, queryAll } from '../dom/index.js';

/** A scroll bar makes a table's body this much narrower than its header, in pixels. */
const BAR_WIDTH = 20;
const PANE_LEVELS = 3;
const PANES_READ = 200;

/** The pane whose sideways scrolling a clipped header follows. @param {Element} header */
function paneUnder(header) {
  const isIt = (/** @type {Element} */ el) => Math.abs(prop(el, 'scrollWidth') - header.scrollWidth) <= BAR_WIDTH &&
    Math.abs(boxOf(el).left - boxOf(header).left) <= BAR_WIDTH && ['auto', 'scroll'].includes(getComputedStyle(el).overflowX);
  let pane;
  nearest(header, up => {
    const next = prop(up, 'nextElementSibling');
    return pane = next && [next, ...queryAll(next, 'div').values().take(PANES_READ)].find(isIt);
  }, PANE_LEVELS);
  return /** @type {Element | undefined} */ (pane);
}

/** @param {Element} el @param {ScrollLogicalPosition} block */
export function reveal(el, block) {
  const header = nearest(parentOf(el), up => up.scrollWidth > up.clientWidth && getComputedStyle(up).overflowX === 'hidden');
  const before = header?.scrollLeft;
  el.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
  // Nobody can scroll such a header, but by its pane.
  if (header && header.scrollLeft !== before) paneUnder(header)?.scrollTo({ left: header.scrollLeft, behavior: 'instant' });
}
