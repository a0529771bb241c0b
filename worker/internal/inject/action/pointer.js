// Readies a control for the pointer.
import { asControl, controlName, controlsIn } from '../control/control.js';
import { fitted } from '../control/fit.js';
import { describe } from '../control/format.js';
import { meaningOf } from '../control/refs.js';
import { checkedState } from '../control/role.js';
import { hold, subjectOf } from '../control/subject.js';
import { passwordChange } from '../control/value.js';
import { orderHook } from '../dom/bridge.js';
import { frameIdOf } from '../dom/frames.js';
import { boxOf, elementAt } from '../dom/layout.js';
import { Problem } from '../dom/problem.js';
import { focusedElement, pageRoot } from '../dom/tree.js';
import { requireWholeName } from '../locate/target.js';
import { noteChange } from '../snapshot/changes.js';
import { noteViewport } from '../snapshot/snapshot.js';
import { pointOn, requireEnabled } from './aim.js';
import { endDrag, pickUp } from './drag.js';
import { guardPointer } from './guard.js';

/** @import { Use } from '../control/fit.js' */
/** @import { Subject } from '../control/subject.js' */
/** @import { Point } from './aim.js' */

/**
 * The control last acted on, to read back even after it has changed.
 * @type {{el: WeakRef<Element>, role: string, name: string, firstWord?: string} | undefined}
 */
let actedOn;

/** The meaning of the control in the subject that fits the use. @param {Subject} subject @param {Use} use */
export function takeUp(subject, use) {
  const meaning = subjectOf(subject);
  const control = fitted(meaning.control, use);
  noteChange(control.el);
  const taken = control === meaning.control ? meaning : meaningOf(control);
  actedOn = { el: new WeakRef(control.el), role: control.role, name: taken.name, firstWord: taken.record?.words[0] };
  return taken;
}

/** That control, or the one that a new rendering has put in its place. */
export function lastActedOn() {
  const el = actedOn?.el.deref();
  if (!actedOn || el?.isConnected) return el;
  const { role, name, firstWord } = actedOn;
  const twins = controlsIn(pageRoot()).filter(control => control.role === role && controlName(control, false) === name)
    .filter(control => meaningOf(control).record?.words[0] === firstWord);
  return twins.length === 1 ? twins[0].el : undefined;
}

/** @typedef {'click' | 'double_click' | 'hover' | 'grab' | 'drop' | 'open' | 'look'} Gesture */

/**
 * The point to send the gesture to, with the guard set for it.
 * @param {{subject: Subject, gesture: Gesture, scroll?: boolean}} aim
 * @returns {Point}
 */
export function aim({ subject, gesture, scroll }) {
  const meaning = subjectOf(subject);
  const { control } = meaning;
  const presses = gesture !== 'hover' && gesture !== 'drop' && gesture !== 'look';
  const clicks = gesture === 'double_click' ? 2 : Number(presses && gesture !== 'grab');
  if (clicks) requireWholeName(control);
  if (gesture !== 'drop') endDrag();
  if (presses) requireEnabled(control.el);
  if (control.el instanceof HTMLOptionElement && control.el.closest('select')) {
    throw new Problem('ACTION_FAILED', `${describe(control.el)} is an option of a native list.`, 'Use select on the list.');
  }
  const throughSkin = gesture === 'open' || gesture === 'look' || control.role === 'combobox';
  // Anything inside a drop zone is part of it, and so it is for a plain element that is not clicked.
  const aimed = gesture === 'drop' || control.kind === 'text' && !clicks ? { ...control, asWhole: true } : control;
  const point = pointOn(aimed, { throughSkin, scroll });
  if (gesture === 'grab') pickUp(control.el, point);
  if (presses || gesture === 'hover') orderHook(gesture === 'hover' ? 'hover' : 'begin');
  if (presses) guardPointer(subject, { ...meaning, control: aimed }, { clicks, throughSkin });
  return point;
}

/**
 * @typedef {{state: string, handle?: Int, name?: string, at?: Point | undefined}} Checkbox state: true, false or mixed. at: where to click,
 * if that is known and guarded already
 */

/** In a top frame it also aims the click, if one is due. @param {{subject: Subject, want: string}} check @returns {Checkbox} */
export function prepareCheck({ subject, want }) {
  const { control } = takeUp(subject, 'check');
  const checked = checkedState(control.el);
  if (checked === undefined) throw new Problem('ACTION_FAILED', `${describe(control.el)} cannot be checked.`, 'Use click, or name a checkbox, radio or switch.');
  const box = { handle: hold(control), state: String(checked) };
  if (box.state === want) return box;
  if (want === 'false' && control.role.endsWith('radio')) throw new Problem('ACTION_FAILED', 'A radio button cannot be unchecked. Nothing was done.', 'Check another of its group.');
  return window === top ? { ...box, at: aim({ subject: box, gesture: 'click' }) } : box;
}

/** The checked state after the click, or '' if the page has removed the control. @returns {Checkbox} */
export function readChecked() {
  const el = lastActedOn();
  return el ? { state: String(checkedState(el)), name: describe(el) } : { state: '' };
}

/**
 * The file input, if the subject is one or its label.
 * @param {{subject: Subject, count: Int}} upload
 * @returns {HTMLInputElement | undefined}
 */
export function fileInput({ subject, count }) {
  const { el } = subjectOf(subject).control;
  const input = el instanceof HTMLLabelElement ? el.control : el;
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  requireEnabled(input);
  if (count > 1 && !input.multiple) throw new Problem('ACTION_FAILED', `${describe(input)} takes one file, not ${count}.`, 'Upload one file.');
  noteChange(input);
  orderHook('begin');
  return input;
}

/** The browser ignores an empty list of files. @param {HTMLInputElement} input */
export function clearFiles(input) {
  input.value = '';
  announce(input);
}

/** The events that follow a change which no key or click can make. @param {Element} el */
export function announce(el) {
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

/**
 * Marks the start of an input that goes to a point, or to the focus, and names the frame that it goes on into.
 * @param {Point | null} point
 * @returns {{frame?: string, at?: Point | null, password?: string, handle?: Int}}
 */
export function beginUntargetedInput(point) {
  const el = point ? elementAt(point.x, point.y) : focusedElement();
  if (point && !el) {
    throw new Problem('INVALID_ARGUMENT', `${point.x},${point.y} lies outside the viewport of ${innerWidth}×${innerHeight}.`, "Give CSS pixels: a picture's pixels divided by its scale.");
  }
  orderHook('begin');
  noteViewport();
  const frame = el && frameIdOf(el);
  if (el && !frame && !point) {
    const password = passwordChange(el);
    return password ? { password, handle: hold(asControl(el)) } : { password: document.querySelector('input[type=password]') ? 'possibly' : '' };
  }
  if (!el || !frame) return {};
  const { left, top } = boxOf(el);
  return { frame, at: point && { x: Math.max(0, point.x - left - el.clientLeft), y: Math.max(0, point.y - top - el.clientTop) } };
}
