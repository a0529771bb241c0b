// Finds where a drag lets go, and lets the page catch up with the pointer before it does.
import { asControl, roleOf } from '../control/index.js';
import {
  afterFrames, areaOf, boxOf, firstClassOf, hooked, isVisible, isWithin, nearest, pendingWork, rootOf, scrolls, tellHook,
} from '../dom/index.js';
import { hasTitleClass, lookOf } from '../record/index.js';
import { changeOf, elementOf, remember, subjectOf } from '../ref/index.js';
import { isTarget, pointOn } from './aim.js';
import { dragOrigin, isInHTMLDraggable } from './drag.js';

/** @import { Fingerprint, Subject } from '../ref/index.js' */
/** @import { Aimed, Point } from './aim.js' */

/** Sortable lists swap rows only once the pointer has passed the middle. Trees take the middle half for "into". */
const PAST_CENTRE_SHARE = 1 / 8;
const PAST_CENTRE_MAX = 6;
/** Libraries scroll a region while the pointer is within this share of its edge. */
const AUTO_SCROLL_SHARE = 0.2;
/** The longest rest, in rounds of two frames. Resting for longer opens folders. */
const REST_ROUNDS = 20;
/** A column's cards begin within this many pixels of its title. */
const COLUMN_GAP = 120;
/** How far above a card's words its list may be, and above a title's words the title. */
const LEVELS = { list: 8, title: 4 };

/** @type {{el: WeakRef<Element>, left: number, top: number}[]} How the destination was scrolled when it was aimed at. */
let scrolled = [];

/** @param {Element} el */
const isTitle = el => ['heading', 'columnheader'].includes(roleOf(el)) || hasTitleClass(el);

/**
 * A sortable keeps the last list that the pointer crossed. So a drag to a column's title goes on to its first card, or its empty list.
 * @param {{item: Subject, destination: Subject}} drag @returns {Int} a handle, or 0 if the destination is no such title
 * @entry
 */
export function columnUnder({ item, destination }) {
  const [card, title] = [elementOf(item), nearest(elementOf(destination), isTitle, LEVELS.title)];
  if (!title || nearest(card, up => lookOf(up) === lookOf(title) && roleOf(up) === roleOf(title), LEVELS.title)) return 0;
  // An HTML drag goes to what it is let go on, or says that nothing took it.
  if (isInHTMLDraggable(card)) return 0;
  const [head, from] = [boxOf(title), boxOf(card)];
  const isBelow = (/** @type {Element} */ el, { left, right, top } = boxOf(el)) =>
    left < head.right && right > head.left && top >= head.bottom - 1 && top - head.bottom <= COLUMN_GAP && areaOf(boxOf(el)) > 0;
  // Only a board has the card beside the column.
  if (from.left < head.right && from.right > head.left) return 0;
  const likeBelow = (/** @type {Element} */ part) => (firstClassOf(part) && !isWithin(title, part)
    ? rootOf(card).querySelectorAll(`.${CSS.escape(firstClassOf(part))}`).values().find(el => isBelow(el) && isVisible(el))
    : undefined);
  const part = nearest(card, likeBelow, LEVELS.list);
  const place = part && likeBelow(part);
  return place ? remember({ ...asControl(place), holds: true }) : 0;
}

/** @type {{subject: string, fingerprint: WeakRef<Fingerprint>, text: string} | undefined} The destination before the press. */
let aimedAt;

/** A list may pass its one role to the row that is pressed, and so take it from the destination. @param {Subject} subject */
export function destinationFor(subject) {
  const was = aimedAt?.subject === JSON.stringify(subject) && dragOrigin() ? aimedAt.fingerprint.deref() : undefined;
  if (was && was.control.el.textContent === aimedAt?.text && roleOf(was.control.el) !== was.role && !changeOf(was, true)) return was;
  const fingerprint = subjectOf(subject);
  aimedAt = { subject: JSON.stringify(subject), fingerprint: new WeakRef(fingerprint), text: fingerprint.control.el.textContent };
  return fingerprint;
}

/** What scrolls the element, innermost first. @param {Element} el */
export function scrollersOf(el) {
  /** @type {Element[]} */
  const scrollers = [];
  const fixed = nearest(el, up => {
    const style = getComputedStyle(up);
    if (up !== el && (scrolls(up, style, 'y') || scrolls(up, style, 'x'))) scrollers.push(up);
    return style.position === 'fixed';
  });
  return fixed || !document.scrollingElement ? scrollers : [...scrollers, document.scrollingElement];
}

/** Scrolls the point away from the edges, where the destination would run from under it. @param {Element} scroller @param {Point} point */
function leaveEdges(scroller, { x, y }) {
  const isPage = scroller === document.scrollingElement;
  const { left, top, width, height } = isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(scroller);
  const excess = (/** @type {number} */ at, /** @type {number} */ size) =>
    (Math.abs(at - size / 2) > (0.5 - AUTO_SCROLL_SHARE) * size ? at - size / 2 : 0);
  scroller.scrollBy({ left: excess(x - left, width), top: excess(y - top, height), behavior: 'instant' });
}

/** A point a little past the destination's centre, as seen from where the drag began. @param {Aimed} destination @param {boolean} scroll */
export function dropPoint(destination, scroll) {
  const { left, top, width, height } = boxOf(destination.el);
  const from = dragOrigin();
  let point = pointOn(destination, { scroll });
  const scrollers = from ? scrollersOf(destination.el) : [];
  for (const scroller of scrollers) {
    leaveEdges(scroller, point);
    point = pointOn(destination);
  }
  scrolled = scrollers.map(el => ({ el: new WeakRef(el), left: el.scrollLeft, top: el.scrollTop }));
  if (!from) return point;
  const past = (/** @type {number} */ travel, /** @type {number} */ size) =>
    (Math.abs(travel) > size / 2 ? Math.sign(travel) * Math.min(PAST_CENTRE_SHARE * size, PAST_CENTRE_MAX) : 0);
  const beyond = { x: point.x + past(left + width / 2 - from.x, width), y: point.y + past(top + height / 2 - from.y, height) };
  return isTarget(destination, beyond) ? beyond : point;
}

/** Undoes what the page has scrolled as the pointer passed an edge. */
function scrollBack() {
  for (const { el, left, top } of scrolled) el.deref()?.scrollTo({ left, top, behavior: 'instant' });
}

/**
 * Waits until the page is quiet, with the pointer at rest.
 * @param {{onElement: boolean, isLast: boolean}} rest onElement: the destination is the one that was last aimed at
 * @returns {Promise<void>}
 * @entry
 */
export async function restDrag({ onElement, isLast }) {
  let isBusy = hooked;
  const observer = new MutationObserver(() => { isBusy = true; });
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  for (let round = 0; isBusy && round < REST_ROUNDS; round++) {
    isBusy = false;
    if (onElement) scrollBack();
    await afterFrames(2);
    isBusy ||= pendingWork().length > 0;
  }
  observer.disconnect();
  tellHook(isLast ? 'begin' : 'hover');
}
