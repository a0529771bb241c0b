// Readies a field for text, and reads back what it took.
import {
  asControl, controlsIn, editingHostOf, editorAround, fitsUse, formOrDialogOf, isControlByRole, isDisabled, isEditingHost, isNativeField,
  isSensitive, passwordChange, rawValue, roleOf, sectionsIn, sliderIn,
} from '../control/index.js';
import {
  attr, clip, focusedElement, isEditable, isVisible, isWithin, nearest, parentOf, Problem, tellHook, visibleText,
} from '../dom/index.js';
import { valueFreeWords } from '../locate/candidates.js';
import { noteFilled } from '../record/index.js';
import { describe, failure, quote, remember } from '../ref/index.js';
import { pointOn, requireEnabled } from './aim.js';
import { noteEdit } from './edits.js';
import { focusMoved, guardKeys } from './guard.js';
import { actOn, fireChange, lastActedOn } from './pointer.js';
import { beginSections, boxesFor, isSpreadFrom, standsAt } from './sections.js';
import { beginSlide } from './slider.js';

/** @import { Subject } from '../ref/index.js' */

const SURROUNDING_CHARS = 2000;

/** Inputs that take no typed text, with the form of their value. */
const VALUE_FORMS = new Map(Object.entries({
  date: '2030-12-31', time: '23:59', 'datetime-local': '2030-12-31T23:59', month: '2030-12', week: '2030-W52',
  color: '#rrggbb', range: 'a number in its range and steps',
}));

/** @type {WeakRef<Element> | undefined} The click has left its caret anywhere. */
let clickedForKeys;

/** The field, once a person could type in it. @param {Subject} subject @param {boolean} [wasClicked] */
function writable(subject, wasClicked = false) {
  const fingerprint = actOn(subject, 'fill');
  const { el } = fingerprint.control;
  if (!fitsUse(fingerprint.control, 'fill')) {
    const instead = fitsUse(fingerprint.control, 'select') ? 'select' : fitsUse(fingerprint.control, 'check') ? 'check' : 'click or press';
    throw failure(el, 'takes no text.', `Use ${instead}, or name a text field.`);
  }
  if (wasClicked && isDisabled(el)) throw focusMoved(el);
  requireEnabled(el);
  const native = isNativeField(el);
  const readOnly = () => (native ? el.readOnly : attr(el, 'aria-readonly') === 'true' || !isEditable(el));
  // What the click has opened may lie over the field.
  const hasOpened = wasClicked || attr(el, 'aria-expanded') === 'true';
  if (!hasOpened || focusedElement() !== el) pointOn(fingerprint.control, { throughOwnCover: true });
  tellHook('begin');
  // Some fields are read-only until they have the focus, to keep autofill out.
  takeFocus(el);
  if (readOnly()) {
    throw new Problem('DISABLED', `${describe(el)} is read-only.`, 'Click it if it opens a picker, or do first what unlocks it.', true);
  }
  noteFilled(el);
  noteEdit(el);
  return fingerprint;
}

/** @param {Element} el */
function requireComposable(el) {
  if (isSensitive(el) || /-password\b/.test(attr(el, 'autocomplete') ?? '')) {
    throw new Problem('POLICY_DENIED', `${describe(el)} takes a password, which no model may write.`, 'Fill it with a credential.');
  }
}

/** @typedef {{Field: string, MaxLength: Int, Multiline: boolean, PageText: string}} ComposeField @go protocol.ComposeField */

/** What a model must know of a field to write its value. @param {Subject} subject @returns {ComposeField} @entry */
export function fieldToCompose(subject) {
  const { control } = writable(subject);
  const { el } = control;
  requireComposable(el);
  const type = el instanceof HTMLInputElement ? el.type : 'text';
  const form = type === 'text' ? '' : `, which takes ${VALUE_FORMS.get(type) ?? `a value of type ${type}`}`;
  // On a long page, what surrounds the field would be cut off.
  const around = formOrDialogOf(el);
  return {
    Field: valueFreeWords(control) + form, MaxLength: Math.max(0, 'maxLength' in el ? Number(el.maxLength) : 0),
    Multiline: !(el instanceof HTMLInputElement),
    PageText: around ? clip(visibleText(around, { limit: SURROUNDING_CHARS, skip: isSensitive }), SURROUNDING_CHARS) : '',
  };
}

/** @param {Element} el */
function takeFocus(el) {
  const host = editingHostOf(el);
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus({ preventScroll: true });
  if (!isWithin(focusedElement(), host)) {
    const focusable = host instanceof HTMLElement && (host.tabIndex >= 0 || attr(host, 'tabindex') !== null || isEditable(host));
    throw focusable ? focusMoved(el) : failure(el, 'cannot take the focus.', 'Click it, then press the key with no element.');
  }
  return host;
}

/** The value in the browser's own spelling. @param {HTMLInputElement} input @param {string} value */
function asHeldBy(input, value) {
  return Object.assign(/** @type {HTMLInputElement} */ (input.cloneNode()), { value }).value;
}

/** @param {HTMLInputElement} input @param {string} value */
function assign(input, value) {
  // A copy shows what the input would make of the value, without the page noticing.
  const taken = input.type === 'color' ? /^#[\da-f]{6}$/i.test(value) : asHeldBy(input, value) !== '' || value === '';
  if (!taken) throw failure(input, 'does not take that value.', `Give it as ${VALUE_FORMS.get(input.type)}.`);
  input.value = value;
  fireChange(input);
}

/**
 * Refuses, before the old content is lost, what the field is sure to drop.
 * @param {HTMLInputElement | HTMLTextAreaElement} el @param {string} value
 */
function requireRoom(el, value) {
  if (el.maxLength >= 0 && value.length > el.maxLength && el.type !== 'number') {
    throw failure(el, `takes at most ${el.maxLength} characters, not ${value.length}.`, 'Give a shorter value.');
  }
  // The browser takes a line end alone for the Enter key.
  if (el instanceof HTMLInputElement && /^[\r\n]+$/.test(value)) {
    throw failure(el, 'takes no line end.', 'Fill it with "" to empty it, or press Enter.');
  }
  if (el.type === 'number' && !Number.isFinite(Number(value))) {
    throw failure(el, 'takes only a number.', 'Give digits, with a point for decimals.');
  }
}

/** Whether a person would click the field first, which many pages wait for to offer suggestions. @param {Element} el */
function wantsClick(el) {
  const isPlain = isNativeField(el) && !el.readOnly && !VALUE_FORMS.has(el.type) && !editorAround(el);
  // A click would also operate a link, a button or an option that holds the field.
  const isOperated = (/** @type {Element} */ up) => isControlByRole(up) && !['combobox', 'listbox'].includes(roleOf(up)) ||
    up instanceof HTMLLabelElement && up.control !== el;
  return isPlain && focusedElement() !== el && !nearest(parentOf(el), isOperated);
}

/**
 * @param {{subject: Subject, text: string, wasClicked: boolean}} typing
 * @returns {{toClick?: Int, hasSections?: boolean}} the field to click first, or that the text is to be shared out among boxes
 * @entry
 */
export function prepareTyping({ subject, text, wasClicked }) {
  const { control } = actOn(subject, 'fill');
  if (!fitsUse(control, 'fill')) return {};
  const boxes = boxesFor(control.el, text);
  if (boxes.length) {
    beginSections(control.el, boxes, text);
    return { hasSections: true };
  }
  if (wasClicked || !wantsClick(control.el)) return {};
  clickedForKeys = new WeakRef(control.el);
  return { toClick: remember(control) };
}

/**
 * Focuses the field and sets the guard, unless it says that something else comes first.
 * @param {{subject: Subject, value: string, isComposed: boolean, wasClicked: boolean}} fill
 * @returns {{state: 'unclicked' | 'slider' | 'sections' | 'assigned' | 'selected' | 'editor', handle?: Int, password?: string}}
 *   what is left to do: click the handle and ask again, move a slider, type into sections, nothing, insert the text,
 *   or select all by key and then insert
 * @entry
 */
export function prepareFill({ subject, value, isComposed, wasClicked }) {
  const { control } = actOn(subject, 'fill');
  const { el } = control;
  if (isComposed) requireComposable(el);
  const isField = fitsUse(control, 'fill');
  const slider = !isField || control.role === 'slider' ? sliderIn(el) : undefined;
  if (slider) {
    beginSlide(slider, value);
    return { state: 'slider' };
  }
  const isSection = control.role === 'spinbutton' && !isNativeField(el) && !controlsIn(el).some(inner => inner.el !== el);
  const sections = isSection ? [el] : isField ? boxesFor(el, value) : sectionsIn(el);
  if (sections.length) {
    beginSections(el, sections, value);
    return { state: 'sections' };
  }
  if (!wasClicked && isField && isNativeField(el) && wantsClick(el)) {
    requireEnabled(el);
    requireRoom(el, value);
    return { state: 'unclicked', handle: remember(control) };
  }
  const fingerprint = writable(subject, wasClicked);
  if (el instanceof HTMLInputElement && VALUE_FORMS.has(el.type)) {
    assign(el, value);
    return { state: 'assigned' };
  }
  const plain = isNativeField(el) && !editorAround(el);
  if (plain) {
    requireRoom(el, value);
    el.select();
  }
  // A part of an editor is replaced alone.
  const part = isEditable(el) && !isEditingHost(el);
  if (part) getSelection()?.selectAllChildren(el);
  guardKeys(subject, fingerprint, takeFocus(el), plain ? 'text' : 'any');
  return { state: plain || part ? 'selected' : 'editor', password: isSensitive(el) ? 'replaced' : '' };
}

/**
 * A code editor treats typed text as keystrokes, which it indents and closes brackets for. Pasted
 * text it takes as it is.
 * @param {string} value @returns {boolean} whether the editor took it
 * @entry
 */
export function pasteIntoEditor(value) {
  const el = lastActedOn();
  if (!el || !editorAround(el) || focusedElement() !== el || !(el instanceof HTMLElement)) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', value);
  const before = rawValue(el);
  const handled = !el.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  return handled || rawValue(el) !== before;
}

/** The field for the supervisor to put a credential in. @param {Subject} subject @returns {Element} @entry */
export function credentialField(subject) {
  return writable(subject).control.el;
}

/** Focuses the element for keys, and sets the guard. @param {{subject: Subject, onePress: boolean}} keys @returns {string} @entry */
export function prepareKeys({ subject, onePress }) {
  const fingerprint = actOn(subject, 'fill');
  const { el } = fingerprint.control;
  const wasClicked = clickedForKeys?.deref() === el;
  const hadFocus = !wasClicked && isWithin(focusedElement(), el);
  clickedForKeys = undefined;
  if (!onePress && fitsUse(fingerprint.control, 'fill')) {
    writable(subject, wasClicked);
  } else {
    requireEnabled(el);
    if (!hadFocus || !isVisible(el)) pointOn(fingerprint.control, { throughOwnCover: true });
    tellHook('begin');
  }
  const host = takeFocus(el);
  if (!hadFocus) moveCaretToEnd(el);
  guardKeys(subject, fingerprint, host, onePress ? 'key' : 'any');
  return passwordChange(el);
}

/** @param {Element} el */
function moveCaretToEnd(el) {
  // What has no caret leaves the selection in the last editable text, and moving that would take the focus back there.
  const hasCaret = isNativeField(el) ? fitsUse(asControl(el), 'fill') && !VALUE_FORMS.has(el.type) : isEditable(el);
  if (editorAround(el) || !hasCaret) return;
  getSelection()?.modify('move', 'forward', 'documentboundary');
}

/** @param {string} text */
function alphanumerics(text) {
  return text.normalize('NFKC').toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** @param {string} text */
function amount(text) {
  return /^[^\d-]{0,4}-?\d+([, ]\d{3})*(\.\d*)?\D{0,4}$/.test(text) ? Number(text.replace(/[^\d.-]/g, '')) : NaN;
}

/** Whether a mask only dressed the value, as with a phone number or an amount. @param {string} actual @param {string} value */
function isReformatted(actual, value) {
  if (Number.isFinite(amount(actual)) && Number.isFinite(amount(value)) && /[.,-]/.test(actual + value)) {
    return amount(actual) === amount(value);
  }
  // Marks that only group digits may go; a decimal comma or an @ may not.
  const lostMark = [...value.matchAll(/[^\p{L}\p{N}\s()/+-]/gu)].some(([mark]) => !actual.includes(mark));
  if (lostMark && !/^\d+(\.\d+){2,}$/.test(value)) return false;
  const [got, wanted] = [alphanumerics(actual), alphanumerics(value)];
  return got === wanted && (wanted !== '' || value.trim() === '') ||
    wanted.length >= 6 && got.endsWith(wanted) && got.length - wanted.length <= 3 && /^\W*\+/.test(actual);
}

/** Fails if the field did not take the value; else gives a note, or ''. @param {string} value @returns {string} @entry */
export function readBack(value) {
  const el = lastActedOn();
  if (!el) return '';
  // The browser leaves the caret short of the end after inserting several lines.
  if (isEditingHost(el) && focusedElement() === el) moveCaretToEnd(el);
  const actual = rawValue(el) ?? '';
  if (actual === value || standsAt(el, value) || actual.length < value.length && isSpreadFrom(el, value)) return '';
  if (el instanceof HTMLInputElement && el.type === 'datetime-local' && actual && actual === asHeldBy(el, value)) return '';
  if (!(el instanceof HTMLInputElement)) {
    const [got, wanted] = [actual, value].map(text => text.replace(/\s+/g, ''));
    // Editors draw only the lines in view.
    const drawsPart = editorAround(el) !== null || el.querySelector('.cm-gap') !== null;
    if (got === wanted || drawsPart && got !== '' && actual.split('\n').every(line => wanted.includes(line.replace(/\s+/g, '')))) return '';
  }
  const shown = isSensitive(el) ? 'something else' : quote(actual, 120);
  if (isReformatted(actual, value)) return `the field reformatted it to ${shown}`;
  if (el.matches(':disabled')) throw failure(el, `became disabled, and holds ${shown}.`, 'Look at the page for what enables it again.');
  throw failure(el, `did not take the value; it holds ${shown}.`, 'Check the form that it expects, or use type, which sends real keys.');
}
