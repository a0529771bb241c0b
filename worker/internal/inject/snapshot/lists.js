// Pages through lists that load their rows as they scroll.
import { asControl } from '../control/index.js';
import {
  afterFrames, areaOf, boxOf, clipsOverflow, firstOf, hasWords, intersect, isWithin, listensToWheel, nearest, pageRoot, pendingWork, prop,
  scrolls, tagOf, tellHook, traverse, viewportBox, visibleText, workChanged,
} from '../dom/index.js';
import { elementOf, elementOrPage, remember } from '../ref/index.js';

/** @import { Subject } from '../ref/index.js' */

/** So many of the biggest scrolling regions are tried before the page itself, and so many panes after it. */
const SCROLLERS_FIRST = 3;
const PANES_TRIED = 3;
const PANE = { height: 60, rows: 4, levels: 4 };
const BAR_WIDTH = 30;
const ROWS_WAIT_MS = 2000;
const POLL_MS = 16;
const VIEW_CHARS = 20_000;

/** The lines that were in view of the list when it was last asked about. */
let rowsInView = new Set();
/** Whether the search went on while the page still had timers to run. */
let wasHurried = false;
/** @type {WeakSet<Element>} Lists that first draw stand-ins for their rows. */
const fillsLate = new WeakSet();

/** @param {Element} el */
function sizeOf(el) {
  return el.clientHeight * el.clientWidth;
}

/** Whether rows of one kind are stacked in the element, or a few levels down. @param {Element} el @returns {boolean} */
function holdsRows(el, levels = PANE.levels) {
  const children = firstOf(prop(el, 'children'), 2 * PANE.rows);
  const tops = new Set(children.filter(child => tagOf(child) === tagOf(children[children.length - 1])).map(child => boxOf(child).top));
  return tops.size >= PANE.rows || levels > 0 && children.some(child => holdsRows(child, levels - 1));
}

/** A box that is full of rows and has no scroll bar: only a script can move it. @param {Element} el */
function isPane(el) {
  const height = el.clientHeight;
  return height >= PANE.height && holdsRows(el) && loadedExtent(el, boxOf(el).top, height) >= 0.8 * height;
}

/** @typedef {{handle: Int, top: number, height: Int, byWheel: boolean}} Scroller */

/**
 * The regions that may hold a list which loads as it scrolls, the biggest first; 0 stands for the page.
 * @param {{container?: Subject}} query
 * @returns {Scroller[]}
 * @entry
 */
export function listScrollers({ container }) {
  const root = elementOrPage(container);
  /** @type {Element[][]} */
  const [found, clipping] = [[], []];
  if (root) {
    traverse(root, node => {
      const style = node instanceof Element && getComputedStyle(node);
      if (!style || style.display === 'none' || node instanceof HTMLTextAreaElement) return false;
      if (scrolls(node, style) && node.firstChild) found.push(node);
      else if (clipsOverflow(style)) clipping.push(node);
      return true;
    });
  }
  const around = container && !found.length && nearest(root, scrolls);
  const isSpare = (/** @type {Element} */ bar) => found.some(el => el !== bar && contentOf(el) === el && isWithin(el, contentOf(bar)));
  const regions = (around ? [around] : found).filter(el => contentOf(el) === el || !isSpare(el)).sort((a, b) => sizeOf(b) - sizeOf(a));
  const panes = (listensToWheel() ? clipping : []).filter(el => !found.some(inner => isWithin(inner, el)) && isPane(el));
  const innermost = panes.filter(el => !panes.some(inner => inner !== el && isWithin(inner, el))).sort((a, b) => sizeOf(b) - sizeOf(a));
  const listed = (/** @type {Element} */ el, /** @type {boolean} */ byWheel) =>
    ({ handle: remember({ ...asControl(el), el, kind: 'scrollable' }), top: el.scrollTop, height: el.clientHeight, byWheel });
  const scrollers = regions.map(el => listed(el, false));
  const page = document.scrollingElement;
  if (page && page.scrollHeight > page.clientHeight && !(container && regions.length)) {
    scrollers.splice(SCROLLERS_FIRST, 0, { handle: 0, top: page.scrollTop, height: page.clientHeight, byWheel: false });
  }
  return [...scrollers, ...innermost.slice(0, PANES_TRIED).map(el => listed(el, true))];
}

/** @param {string} text */
function isLoaded(text) {
  return hasWords(text) && !/^\P{L}*\p{L}+\P{L}*(…|\.\.\.)\s*$/u.test(text);
}

/**
 * How far below the scroller's top its content goes on without a hole.
 * @param {Element} scroller @param {number} top @param {number} height @param {boolean} [wordsOnly] a row that has none is a hole
 */
function loadedExtent(scroller, top, height, wordsOnly) {
  /** @type {DOMRect[]} */
  const boxes = [];
  const root = contentOf(scroller);
  traverse(root, node => {
    if (!(node instanceof Element)) return false;
    const box = boxOf(node);
    const isRow = box.height > 0 && box.height <= height && node !== root;
    if (isRow && prop(node, 'firstChild') && (!wordsOnly || isLoaded(prop(node, 'textContent') ?? ''))) boxes.push(box);
    return !isRow;
  });
  let end = top;
  for (const box of boxes.sort((a, b) => a.top - b.top)) {
    if (box.top > end + height / 2) break;
    end = Math.max(end, box.bottom);
  }
  return end - top;
}

/** A grid may have a scroll bar that stands alone, and moves the rows beside it. @param {Element} scroller */
function contentOf(scroller) {
  return scroller === document.scrollingElement ? pageRoot() : nearest(scroller, el => el.clientWidth > BAR_WIDTH) ?? scroller;
}

/** @param {Element} scroller */
function viewOf(scroller) {
  return scroller === document.scrollingElement ? viewportBox() : boxOf(contentOf(scroller));
}

/** @param {Element} scroller */
function linesInView(scroller) {
  const view = viewOf(scroller);
  const skip = (/** @type {Element} */ el) => {
    const box = boxOf(el);
    return box.height > 0 && box.height < scroller.clientHeight && box.width > 0 && !areaOf(intersect(box, view));
  };
  return new Set(visibleText(contentOf(scroller), { limit: VIEW_CHARS, skip }).split('\n').filter(isLoaded));
}

/** @param {Int} handle */
function scrollerOf(handle) {
  return handle ? elementOf({ handle }) : document.scrollingElement ?? document.documentElement;
}

/**
 * Scrolls to `top`, or on past what is loaded.
 * @param {{handle: Int, top?: number | undefined}} move
 * @returns {Promise<{moved: boolean, top: number, isHeld?: boolean}>} isHeld: it has room to move, and the page does not let it
 * @entry
 */
export async function scrollList({ handle, top }) {
  const scroller = scrollerOf(handle);
  const from = scroller.scrollTop;
  const height = scroller.clientHeight;
  const stride = () => Math.max(0.9 * height, loadedExtent(scroller, viewOf(scroller).top, height, wasHurried) - 0.1 * height);
  const before = linesInView(scroller);
  scroller.scrollTo({ top: top ?? from + stride(), behavior: 'instant' });
  if (scroller.scrollTop === from) return { moved: false, top: Math.round(from) };
  rowsInView = before;
  tellHook('begin');
  await afterFrames(2);
  const isHeld = scroller.scrollTop === from && !linesInView(scroller).difference(before).size;
  return { moved: !isHeld, top: Math.round(scroller.scrollTop), isHeld };
}

/** Notes the rows in view, before something else moves the list. @param {Int} handle @entry */
export function noteRows(handle) {
  rowsInView = linesInView(scrollerOf(handle));
}

/**
 * Waits for the list to show new rows, though the page has timers left.
 * @param {Int} handle @returns {Promise<boolean>} false if the page has to settle instead
 * @entry
 */
export async function awaitRows(handle) {
  const scroller = scrollerOf(handle);
  const height = scroller.clientHeight;
  wasHurried = false;
  for (const start = performance.now(); !fillsLate.has(scroller) && performance.now() - start < ROWS_WAIT_MS; await workChanged(POLL_MS)) {
    const work = pendingWork();
    if (!work.length || work.some(Boolean)) break;
    const rows = linesInView(scroller);
    if (rows.difference(rowsInView).size > 1 && loadedExtent(scroller, viewOf(scroller).top, height, true) >= 0.8 * height) {
      rowsInView = rows;
      return wasHurried = true;
    }
  }
  return false;
}

/**
 * Whether the rows that awaitRows took for loaded have been replaced since. That list is not hurried again.
 * @param {Int} handle @returns {boolean}
 * @entry
 */
export function hadStandIns(handle) {
  const scroller = scrollerOf(handle);
  if (rowsInView.difference(linesInView(scroller)).size > rowsInView.size / 4) fillsLate.add(scroller);
  wasHurried = false;
  return fillsLate.has(scroller);
}
