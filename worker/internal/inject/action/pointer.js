// Readies a control for the pointer.
import {
  asControl, boxState, controlName, controlsIn, fitted, hoverPlaceOf, isDialog, isDisabled, passwordChange, roleOf,
} from '../control/index.js';
import {
  boxOf, elementAt, focusedElement, frameIdOf, isInViewTransition, isWithin, nearest, pageRoot, parentOf, Problem, showsPicker, tellHook,
} from '../dom/index.js';
import { requireWholeName } from '../locate/target.js';
import { describe, elementOf, failure, fingerprintOf, remember, subjectOf } from '../ref/index.js';
import { noteChange } from '../snapshot/changes.js';
import { noteViewport } from '../snapshot/snapshot.js';
import { pointOn, requireEnabled, spotsIn } from './aim.js';
import { needsRest } from './arrival.js';
import { beginDrag, endDrag } from './drag.js';
import { followDragged } from './dragged.js';
import { destinationFor, dropPoint } from './drop.js';
import { guardPointer } from './press.js';
import { pointIntoFrame } from './projection.js';
import { forgetTouch } from './touch.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { Point } from './aim.js' */

/** How many levels above a control the row may be that shows it under the pointer. */
const REVEALER_LEVELS = 6;

/**
 * The control last acted on, to read back even after it has changed.
 * @type {{el: WeakRef<Element>, role: string, name: string, firstWord?: string} | undefined}
 */
let actedOn;

/** The fingerprint of the control in the subject that fits the use. @param {Subject} subject @param {Use} use */
export function actOn(subject, use) {
  const fingerprint = subjectOf(subject);
  const control = fitted(fingerprint.control, use);
  noteChange(control.el);
  const taken = control === fingerprint.control ? fingerprint : fingerprintOf(control);
  actedOn = { el: new WeakRef(control.el), role: control.role, name: taken.name, firstWord: taken.record?.words[0] };
  return taken;
}

/** That control, or the one that a new rendering has put in its place. */
export function lastActedOn() {
  const el = actedOn?.el.deref();
  if (!actedOn || el?.isConnected) return el;
  const { role, name, firstWord } = actedOn;
  const twins = controlsIn(pageRoot()).filter(control => control.role === role && controlName(control, false) === name)
    .filter(control => fingerprintOf(control).record?.words[0] === firstWord);
  return twins.length === 1 ? twins[0].el : undefined;
}

/**
 * @typedef {'click' | 'double_click' | 'release' | 'hover' | 'grab' | 'drop' | 'open' | 'look'} Gesture
 *   release: the rest of a click whose element moved from under the press
 */

/** @typedef {{at: Point, rests: boolean}} Aimed rests: the mouse must arrive some frames before it presses */

/**
 * The point to send the gesture to, with the guard set for it.
 * @param {{subject: Subject, gesture: Gesture, scroll?: boolean}} aim
 * @returns {Aimed}
 * @entry
 */
export function aim({ subject, gesture, scroll = false }) {
  const fingerprint = gesture === 'drop' ? destinationFor(subject) : subjectOf(subject);
  const { control } = fingerprint;
  const presses = gesture !== 'hover' && gesture !== 'drop' && gesture !== 'look';
  const clicks = gesture === 'double_click' ? 2 : Number(presses && gesture !== 'grab');
  if (clicks) requireWholeName(control);
  if (gesture !== 'drop') endDrag();
  if (presses) requireEnabled(control.el);
  const list = control.el instanceof HTMLOptionElement && control.el.closest('select');
  if (list && !list.multiple && list.size <= 1 && !showsPicker(list)) {
    throw failure(control.el, 'is an option of a native list.', 'Use select on the list.');
  }
  // The browser keeps a player's input to itself, and the middle of it is the timeline.
  if (clicks && control.el instanceof HTMLAudioElement) {
    throw failure(control.el, 'is a player with several parts.', 'Press Space on it to play or pause, and the arrow keys to seek.');
  }
  const throughOwnCover = gesture === 'open' || gesture === 'look' || control.role === 'combobox';
  // Anything inside a drop zone is part of it, and so it is for a plain element that is not clicked.
  const asWhole = gesture === 'drop' || gesture === 'grab' && isFilledByLink(control) || control.kind === 'text' && !clicks;
  const handle = gesture === 'grab' ? handleOf(control) : undefined;
  const aimed = handle ?? { ...control, asWhole };
  const point = gesture === 'drop' ? dropPoint(aimed, scroll) : pointOn(aimed, { throughOwnCover, scroll });
  if (gesture === 'grab') {
    beginDrag(control.el, point);
    followDragged(control.el, true);
  }
  if (gesture !== 'look' && gesture !== 'release') tellHook(presses ? 'begin' : 'hover');
  if (!presses) return { at: point, rests: false };
  forgetTouch();
  const guarded = handle ? fingerprintOf(handle) : { ...fingerprint, control: aimed };
  guardPointer(subject, guarded, { clicks, throughOwnCover, resumes: gesture === 'release' });
  const rests = needsRest(control.el);
  if (rests) tellHook('hover');
  return { at: point, rests };
}

/** @entry */
export function beginHover() {
  tellHook('hover');
}

/**
 * A point on the row around a control that cannot be reached, which may show it only under the pointer.
 * @param {Subject} subject @returns {Point | null}
 * @entry
 */
export function revealingPoint(subject) {
  const el = elementOf(subject);
  if (isDisabled(el)) return null;
  const pointIn = (/** @type {Element} */ up) => spotsIn(boxOf(up)).find(({ x, y }) => isWithin(elementAt(x, y), up));
  const isInReach = (/** @type {Element} */ up) => {
    const { top, right, height } = boxOf(up);
    if (!height || right < 0) return false;
    if (top < 0 || top > innerHeight) up.scrollIntoView({ block: 'center', behavior: 'instant' });
    return pointIn(up) !== undefined;
  };
  // Where no style rule says so, a script may show it.
  const isRow = (/** @type {Element} */ up) => !isWithin(pageRoot(), up) && boxOf(up).height <= innerHeight / 2 && isInReach(up);
  const place = hoverPlaceOf(el);
  const row = place && isInReach(place) ? place : nearest(parentOf(el), isRow, REVEALER_LEVELS);
  tellHook('hover');
  return row && pointIn(row) || null;
}

/**
 * @typedef {{state: string, handle?: Int, name?: string, at?: Point | undefined}} Checkbox state: true, false or mixed. at: where to click,
 * if that is known and guarded already
 */

/** In a top frame it also aims the click, if one is due. @param {{subject: Subject, want: string}} check @returns {Checkbox} @entry */
export function prepareCheck({ subject, want }) {
  const { control } = actOn(subject, 'check');
  const checked = boxState(control.el);
  if (checked === undefined) throw failure(control.el, 'cannot be checked.', 'Use click, or name a checkbox, radio or switch.');
  // A list's option may take the clicks for the box that it shows.
  const item = getComputedStyle(control.el).pointerEvents === 'none' && !isDisabled(control.el) &&
    nearest(parentOf(control.el), up => /^(option|menuitem)/.test(roleOf(up)));
  const box = { handle: remember(item ? asControl(item) : control), state: String(checked) };
  if (box.state === want) return box;
  if (want === 'false' && control.role.endsWith('radio')) {
    throw new Problem('ACTION_FAILED', 'A radio button cannot be unchecked. Nothing was done.', 'Check another of its group.');
  }
  return window === top ? { ...box, at: aim({ subject: box, gesture: 'click' }).at } : box;
}

/** The checked state after the click, or '' if the page has removed the control. @returns {Checkbox} @entry */
export function readChecked() {
  const el = lastActedOn();
  return el ? { state: String(boxState(el)), name: describe(el) } : { state: '' };
}

/** The events that follow a change which no key or click can make. @param {Element} el */
export function fireChange(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Marks the start of an input that goes to a point, or to the focus, and names the frame that it goes on into.
 * @param {Point | null} point
 * @returns {{frame?: string, at?: Point | null, password?: string, handle?: Int}}
 * @entry
 */
export function beginUntargetedInput(point) {
  if (point && isInViewTransition()) throw new Problem('OBSCURED', 'The page is fading into another view.', 'Try again.', true);
  const el = point ? elementAt(point.x, point.y) : focusedElement();
  if (point && !el) {
    throw new Problem('INVALID_ARGUMENT', `${point.x},${point.y} lies outside the viewport of ${innerWidth}×${innerHeight}.`,
      "Give CSS pixels: a picture's pixels divided by its scale.");
  }
  tellHook('begin');
  forgetTouch();
  noteViewport();
  const frame = el && frameIdOf(el);
  if (el && !frame && !point) {
    const password = passwordChange(el);
    return password
      ? { password, handle: remember(asControl(el)) }
      : { password: document.querySelector('input[type=password]') ? 'possibly' : '' };
  }
  if (!el || !frame) return {};
  const inside = point && el instanceof HTMLElement ? pointIntoFrame(el, point) : point;
  return { frame, at: inside && { x: Math.max(0, inside.x), y: Math.max(0, inside.y) } };
}

/** A window is moved by its title bar. @param {Control} control */
function handleOf({ el }) {
  return isDialog(el) ? controlsIn(el).find(inner => inner.kind === 'draggable' && inner.el !== el) : undefined;
}

/** A row that shows nothing but a link or a button is taken by that. @param {Control} control */
function isFilledByLink({ el, kind }) {
  const inside = kind === 'draggable' ? controlsIn(el).filter(inner => inner.el !== el) : [];
  return inside.length === 1 && ['link', 'button', 'clickable'].includes(inside[0].kind);
}
