// Finds where the wheel must turn to scroll the page or a region of it, and reads back what it moved.
import { controlAt } from '../control/index.js';
import {
  areaInView, boxOf, clipsOverflow, elementAt, hooked, isWithin, nearest, pageRoot, parentOf, prop, scrolls, tagOf, tellHook, traverse,
  viewportBox,
} from '../dom/index.js';
import { isInOverlay } from '../record/index.js';
import { elementOf, subjectOf } from '../ref/index.js';
import { spotsIn } from './aim.js';

/** @import { Subject } from '../ref/index.js' */
/** @import { Point } from './aim.js' */

/** @typedef {'up' | 'down' | 'left' | 'right'} Direction */

/** Without a distance, a little of the old view stays in sight. */
const PAGE_SHARE = 0.85;
/** A box that cuts off its content may be a list that a script scrolls, if it is this tall. */
const PANE_HEIGHT = 60;
/** How many frames a scroll may take to come to rest, and how long each may take to be drawn. */
const SCROLL_FRAMES = 30;
const FRAME_MS = 250;
/** A wheel over these goes to another document, or changes a value. */
const TAKES_WHEEL = 'iframe,frame,object,embed,input[type=number]:focus';

/**
 * The latest turn of the wheel, and how things stood before it.
 * @type {{at: Point, scroller: WeakRef<Element>, position: string, view: string, hasCome?: boolean, isTaken?: boolean,
 *   scrolledOther?: boolean} | undefined}
 */
let turn;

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

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** @param {'x' | 'y'} axis */
function pageScrolls(axis) {
  const page = pageScroller();
  if ([page, pageRoot()].some(el => getComputedStyle(el).overflowY === 'hidden')) return false;
  return axis === 'y' ? page.scrollHeight > page.clientHeight : page.scrollWidth > page.clientWidth;
}

/** The canvas or clipping box around the element, whose content a script may move. @param {Element | null} el */
function paneAround(el) {
  return nearest(el, up => up !== pageRoot() && up !== document.documentElement &&
    (tagOf(up) === 'canvas' || clipsOverflow(getComputedStyle(up)) && boxOf(up).height >= PANE_HEIGHT));
}

/** @param {Element} el */
function positionOf(el) {
  return `${el.scrollLeft},${el.scrollTop}`;
}

/** What shows at the point, which changes when a script scrolls by moving or redrawing its rows. @param {Point} at */
function viewAt({ x, y }) {
  const hit = elementAt(x, y);
  if (!hit) return '';
  const content = paneAround(hit) ?? parentOf(hit) ?? hit;
  return JSON.stringify([boxOf(hit), prop(content, 'textContent')?.slice(0, 2000)]);
}

/**
 * A point on the element, or else in its scroller, at which nothing inside that scroller takes the wheel.
 * @param {Element | undefined} el @param {Element} scroller @param {(el: Element) => boolean} canScroll
 */
function wheelPoint(el, scroller, canScroll) {
  const isPage = scroller === pageScroller();
  const isFree = (/** @type {Element | null} */ hit) =>
    hit && !hit.matches(TAKES_WHEEL) && (nearest(hit, canScroll) ?? pageScroller()) === scroller;
  const spotsOn = (/** @type {Element} */ area) => spotsIn(boxOf(area)).filter(({ x, y }) => {
    const hit = elementAt(x, y);
    return isFree(hit) && (isWithin(hit, area) || area === el && hit === parentOf(area));
  });
  const own = el && el !== scroller ? spotsOn(el) : [];
  if (own.length) return own[0];
  const all = isPage ? spotsIn(viewportBox()).filter(({ x, y }) => isFree(elementAt(x, y))) : spotsOn(scroller);
  if (isPage && !pageScrolls('x') && !pageScrolls('y')) return all[0];
  // Best is a margin, with no map that would zoom and no menu that would open.
  return all.findLast(({ x, y }) => !nearest(elementAt(x, y), up => up !== scroller && isWithin(up, scroller) &&
    (paneAround(up) === up || controlAt(up, true)), 6)) ?? all.at(-1);
}

/** @param {Event} event */
function noteWheel(event) {
  if (!turn) return;
  const current = turn;
  current.hasCome = true;
  setTimeout(() => { current.isTaken = event.defaultPrevented; });
}

/** @param {Event} event */
function noteScroll({ target }) {
  const scroller = turn?.scroller.deref();
  if (!turn?.hasCome || !scroller || target === scroller) return;
  turn.scrolledOther ||= target === document || target instanceof Element && isWithin(scroller, target);
}

/**
 * Brings an element into view, unless it is a region to be scrolled.
 * @param {Subject} subject @returns {boolean} whether it has
 * @entry
 */
export function bringIntoView(subject) {
  const { el, kind } = subjectOf(subject).control;
  if (kind === 'scrollable') return false;
  tellHook('begin');
  el.scrollIntoView({ block: 'center', behavior: 'instant' });
  return true;
}

/**
 * Where and how far to turn the wheel. Where no point is free for it, this scrolls as the scroll bar would, and gives none.
 * @param {{subject?: Subject, at: Point | null, direction: Direction, pixels: Int}} move
 * @returns {{at?: Point | undefined, deltaX: number, deltaY: number}}
 * @entry
 */
export function aimWheel({ subject, at, direction, pixels }) {
  const el = subject && elementOf(subject);
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const canScroll = (/** @type {Element} */ up) => scrolls(up, getComputedStyle(up), axis);
  const origin = el ?? elementAt(at?.x ?? innerWidth / 2, at?.y ?? innerHeight / 2);
  // No wheel reaches what lies under an overlay.
  const isInReach = (/** @type {Element} */ up) => !origin || !isInOverlay(origin) || isInOverlay(up);
  const region = el ? biggestInside(el, canScroll) ?? nearest(el, canScroll)
    : at ? nearest(origin, canScroll)
      : pageScrolls(axis) ? null : nearest(origin, canScroll) ?? biggestInside(pageRoot(), up => canScroll(up) && isInReach(up));
  const scroller = region ?? pageScroller();
  const pane = region ?? (el || at || !pageScrolls(axis) ? paneAround(origin) : null);
  tellHook('begin');
  if (el && pane && !areaInView(pane)) pane.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });

  const extent = (/** @type {Element} */ box) => (axis === 'y' ? box.clientHeight : box.clientWidth) || Infinity;
  const distance = pixels || Math.round(PAGE_SHARE * Math.min(extent(pane ?? scroller), extent(scroller)));
  const delta = direction === 'up' || direction === 'left' ? -distance : distance;
  const [deltaX, deltaY] = axis === 'x' ? [delta, 0] : [0, delta];
  // A frame without scripts has no use for the wheel, and could not tell when it has turned.
  const point = hooked ? at ?? wheelPoint(el && !areaInView(el) && pane || el, scroller, canScroll) : undefined;
  const watched = point ?? { x: -1, y: -1 };
  turn = { at: watched, scroller: new WeakRef(scroller), position: positionOf(scroller), view: viewAt(watched) };
  if (point) {
    addEventListener('wheel', noteWheel, { capture: true, passive: true });
    addEventListener('scroll', noteScroll, true);
  } else {
    scroller.scrollBy({ left: deltaX, top: deltaY, behavior: 'instant' });
  }
  return { at: point, deltaX, deltaY };
}

/** Resolves once the browser has made its scroll of the wheel's turn. @returns {Promise<void>} @entry */
export async function awaitWheel() {
  let last = '';
  for (let frames = 0, still = 0; frames < SCROLL_FRAMES && still < 2; frames++) {
    await new Promise(resolve => {
      requestAnimationFrame(resolve);
      setTimeout(resolve, FRAME_MS);
    });
    const now = positionOf(turn?.scroller.deref() ?? pageScroller());
    still = now === last && (turn?.hasCome || now !== turn?.position) ? still + 1 : 0;
    last = now;
  }
}

/** @typedef {{moved: boolean, isIdle?: boolean, note?: string}} Scrolled isIdle: the page made nothing at all of it */

/** What has come of the latest scroll. @returns {Scrolled} @entry */
export function readScroll() {
  removeEventListener('wheel', noteWheel, true);
  removeEventListener('scroll', noteScroll, true);
  const scroller = turn?.scroller.deref();
  if (!turn || !scroller || positionOf(scroller) !== turn.position) return { moved: true };
  if (turn.scrolledOther) return { moved: false, note: 'nothing moved in it: it is at its end, so what is around it scrolled' };
  if (viewAt(turn.at) !== turn.view) return { moved: true };
  if (!turn.isTaken) return { moved: false, isIdle: true, note: 'nothing moved: it is at its end' };
  // What a canvas shows cannot be read.
  const isDrawn = nearest(elementAt(turn.at.x, turn.at.y), up => ['canvas', 'svg'].includes(tagOf(up)));
  return { moved: false, note: isDrawn ? '' : 'the page took the wheel, but nothing moved there' };
}
