// Follows a person who has taken over from afar: finds the secrets that they type, and draws what the desktop would have.
import { asControl, controlName, isSensitive, markSecret, placeholderOf } from '../control/index.js';
import { attr, boxOf, elementAt, focusedElement, frameIdOf, isVisible, pageRoot, Problem, rootOf } from '../dom/index.js';
import { describe, refFor } from '../ref/index.js';
import { pasteParts } from './clipboard.js';
import { isLent, setLent } from './desktop.js';
import { disarmGuard } from './guard.js';
import { pointIntoFrame } from './projection.js';
import { operatedAt } from './recipient.js';
import { nextCodeBox } from './typed.js';

/** @import { Point } from './aim.js' */

/** @type {{tabreinNotice?: (text: string) => void}} */
const world = /** @type {any} */ (globalThis);

const PASSWORD_WORDS = /pass(word|phrase|wd)/i;
const CODE_WORDS = /\b(codes?|t?otp|2fa|mfa|pin|passcode|token|secret|cv[vc]2?|cc (number|csc))\b/i;
const PUBLIC_CODES = /\b(zip|post|postal|area|country|promo|coupon|discount|product|source)\b/i;
/** Whatever its field is called, in whatever language. */
const CODE_SHAPE = /^\d{3,4}[ -]?\d{3,4}$/;
const LEAST_BOXES = 3;
const LINE_TYPES = ['password', 'text', 'tel', 'number', 'email', 'search', 'url'];

/** @typedef {{entry: Int, isPassword: boolean, value: string}} TypedEntry the latest value of an entry; empty if it is no secret */

/** @type {WeakMap<Element, TypedEntry>} An entry lasts until its field is emptied or overwritten. */
const entries = new WeakMap();
let lastEntry = 0;
/** @type {WeakSet<Element>} "Show password" turns one into a text field. */
const seenAsPassword = new WeakSet();

/** The field, or the whole row of boxes that it is one of. @param {HTMLInputElement} field */
function rowOf(field) {
  const inputs = [...rootOf(field).querySelectorAll('input')].filter(isVisible);
  let [first, last] = [inputs.indexOf(field), inputs.indexOf(field)];
  while (first > 0 && nextCodeBox(inputs[first - 1]) === inputs[first]) first--;
  while (last >= 0 && last + 1 < inputs.length && nextCodeBox(inputs[last]) === inputs[last + 1]) last++;
  return last - first + 1 >= LEAST_BOXES && inputs.slice(first, last + 1).every(box => box.value.length <= 1)
    ? inputs.slice(first, last + 1) : [field];
}

/** @param {HTMLInputElement} field */
function wordsOf(field) {
  const markup = ['autocomplete', 'name', 'id'].map(name => attr(field, name) ?? '').join(' ');
  return `${controlName(asControl(field), false)} ${placeholderOf(field)} ${markup.replace(/[-_]|(?<=[a-z])(?=[A-Z])/g, ' ')}`;
}

/** @param {HTMLInputElement} field */
function takesPassword(field) {
  return field.type === 'password' || seenAsPassword.has(field) || PASSWORD_WORDS.test(wordsOf(field));
}

/** @param {HTMLInputElement[]} row */
function takesSecret(row) {
  const words = wordsOf(row[0]);
  return row.length > 1 || isSensitive(row[0]) || takesPassword(row[0]) || CODE_WORDS.test(words) && !PUBLIC_CODES.test(words);
}

function focusedInput() {
  const el = focusedElement();
  return el instanceof HTMLInputElement && LINE_TYPES.includes(el.type) ? el : undefined;
}

/** Tells the worker at once, since the page may be gone before it could ask. @param {HTMLInputElement[]} row @param {string} value */
function tellEntry(row, value) {
  const before = entries.get(row[0]);
  const isMarked = takesSecret(row);
  const secret = isMarked || CODE_SHAPE.test(value) ? value : '';
  if (!value || secret === (before?.value ?? '')) return;
  const now = { entry: before?.entry ?? ++lastEntry, isPassword: takesPassword(row[0]), value: secret };
  if (isMarked) for (const box of row) if (!isSensitive(box)) markSecret(box);
  entries.set(row[0], now);
  world.tabreinNotice?.(`typed ${JSON.stringify(now)}`);
}

/** @param {HTMLInputElement[]} row */
function contentOf(row) {
  return row.map(box => box.value).join('');
}

/** @type {HTMLInputElement[] | undefined} Where the latest key went. The page may have moved the focus on. */
let typedRow;

/** @param {Event} event */
function beforeTyping(event) {
  const field = event.isTrusted && focusedInput();
  if (!field) return;
  const isEdit = !(event instanceof KeyboardEvent) || event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (!isEdit) return;
  typedRow = rowOf(field);
  const isAllSelected = typedRow.length === 1 && field.selectionStart === 0 && field.selectionEnd === field.value.length;
  if (isAllSelected || !contentOf(typedRow)) entries.delete(typedRow[0]);
}

/** A page that cancels a key may enter its character itself, so this also follows the key's release. @param {Event} event */
function afterTyping(event) {
  if (typedRow) tellEntry(typedRow, contentOf(typedRow));
  if (event.type === 'keyup') typedRow = undefined;
}

/** @type {CSSStyleSheet | undefined} The browser's own list of a select is a window, which no picture of the page has. */
let pickerSheet;
/** @type {Set<Document | ShadowRoot>} */
const styledRoots = new Set();

/** @param {Event} event */
function beforePress(event) {
  const el = event instanceof PointerEvent ? elementAt(event.clientX, event.clientY) : focusedElement();
  for (const field of rootOf(el ?? pageRoot()).querySelectorAll('input[type=password]')) seenAsPassword.add(field);
  if (!(el instanceof HTMLSelectElement) || el.multiple || el.size > 1 || styledRoots.has(rootOf(el))) return;
  if (!pickerSheet) {
    pickerSheet = new CSSStyleSheet();
    pickerSheet.replaceSync('select:not([multiple],[size]), ::picker(select) { appearance: base-select !important }');
  }
  styledRoots.add(rootOf(el));
  rootOf(el).adoptedStyleSheets.push(pickerSheet);
  getComputedStyle(el).getPropertyValue('appearance');
}

/** @param {boolean} isOn @entry */
export function followPerson(isOn) {
  if (isOn === isLent()) return;
  setLent(isOn);
  disarmGuard();
  /** @type {[string, (event: Event) => void][]} */
  const listeners = [
    ['pointerdown', beforePress], ['keydown', beforePress], ['keydown', beforeTyping], ['beforeinput', beforeTyping],
    ['input', afterTyping], ['keyup', afterTyping],
  ];
  for (const [type, listener] of listeners) (isOn ? addEventListener : removeEventListener)(type, listener, true);
  for (const root of styledRoots) root.adoptedStyleSheets = root.adoptedStyleSheets.filter(sheet => sheet !== pickerSheet);
  styledRoots.clear();
  typedRow = undefined;
}

/** What has the focus, unless that is nothing or a frame. @returns {{isHere: boolean, isPassword: boolean}} @entry */
export function focusOfPerson() {
  const [el, field] = [focusedElement(), focusedInput()];
  const isHere = el !== null && el !== pageRoot() && !(el instanceof HTMLIFrameElement || el instanceof HTMLFrameElement);
  return { isHere: isHere || el instanceof HTMLElement && el.isContentEditable, isPassword: field !== undefined && takesPassword(field) };
}

/** @param {string} text @entry */
export function pasteForPerson(text) {
  const field = focusedInput();
  const row = field && rowOf(field);
  // The page may spread it over its boxes and send it, with no event that tells.
  if (row) {
    entries.delete(row[0]);
    tellEntry(row, text.trim());
    entries.delete(row[0]);
  }
  typedRow = row;
  pasteParts([{ type: 'text/plain', data: text }]);
}

/**
 * @param {Point} point
 * @returns {{frame?: string, at?: Point, ref?: Int, element?: string, x?: number, y?: number, width?: number, height?: number}}
 * @entry
 */
export function pointedAt(point) {
  const hit = elementAt(point.x, point.y);
  const frame = hit && frameIdOf(hit);
  if (frame && hit instanceof HTMLElement) return { frame, at: pointIntoFrame(hit, point) };
  if (!hit || hit === pageRoot() || hit === document.documentElement) {
    throw new Problem('NOT_FOUND', 'There is only the background of the page.', 'Point at something on it.');
  }
  const control = operatedAt(hit);
  const { x, y, width, height } = boxOf(control.el);
  return { ref: refFor(control), element: describe(control.el), x, y, width, height };
}
