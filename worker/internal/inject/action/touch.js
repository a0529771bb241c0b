// Tells when a touch has come and gone. The browser answers for one before the page has had it, and makes its click later still.
import { hooked } from '../dom/index.js';

/** How long a tap's click may take. It is held back while a second tap could still make it a zoom. */
const TAP_MS = 2000;
/** A touch this long may be a long press, which gives no click; that is waited for only as long again. */
const LONG_PRESS_MS = 450;
const POLL_MS = 4;

const NO_TOUCH = { began: 0, isLong: false, isTaken: false, isOver: false };
let touch = { ...NO_TOUCH };

export function forgetTouch() {
  touch = { ...NO_TOUCH };
}

/** @param {Event} event a trusted one, before the page has seen it */
export function followTouch(event) {
  const { type, timeStamp } = event;
  if (event instanceof PointerEvent && event.pointerType === 'touch' && type === 'pointerdown') touch = { ...NO_TOUCH, began: timeStamp };
  const current = touch;
  if (!current.began || current.isOver) return;
  if (type === 'pointerup') current.isLong = timeStamp - current.began >= LONG_PRESS_MS;
  if (type === 'touchstart') setTimeout(() => { current.isTaken = event.defaultPrevented; });
  if (type === 'pointerup') setTimeout(() => { current.isOver ||= current.isTaken; });
  if (type === 'touchend') setTimeout(() => { if (current.isTaken ||= event.defaultPrevented) current.isOver = true; });
  if (type === 'click' || type === 'touchmove') current.isOver = true;
}

/** Whether the latest touch gives no click by its nature: it was a long press, or the page has handled it as a touch. */
export function mayLackClick() {
  return touch.isLong || touch.isTaken;
}

/** @param {() => boolean} test @param {() => number} limit */
async function until(test, limit) {
  const start = performance.now();
  while (hooked && !test() && performance.now() - start < limit()) await new Promise(resolve => { setTimeout(resolve, POLL_MS); });
}

/** @returns {Promise<void>} @entry */
export function awaitTouch() {
  return until(() => touch.began > 0, () => TAP_MS);
}

/** @returns {Promise<void>} @entry */
export function awaitTap() {
  return until(() => touch.isOver, () => (touch.isLong ? LONG_PRESS_MS : TAP_MS));
}
