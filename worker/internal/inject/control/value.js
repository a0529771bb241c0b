// What a field holds. Passwords and credentials never leave this module.
import { attr, colourOf, isMasked, squeeze, visibleLine, visibleText } from '../dom/index.js';
import { codeLinesOf, drawnText, editorAround } from './editor.js';
import { isEditingHost, roleOf } from './role.js';
import { codeBoxesOf } from './code.js';

/** @type {WeakMap<Element, number>} How many secrets a field took. It stays hidden if the page reveals it. */
const secretFields = new WeakMap();
/** @type {WeakSet<Element>} A password stays hidden after "Show password", too. */
const passwordFields = new WeakSet();

/** @param {Element} el @returns {boolean} whether it is a password input @entry */
export function markSecret(el) {
  secretFields.set(el, (secretFields.get(el) ?? 0) + 1);
  maskBoxes(el);
  return el instanceof HTMLInputElement && el.type === 'password';
}

/** The secret was refused after all. @param {Element} el @entry */
export function unmarkSecret(el) {
  secretFields.set(el, (secretFields.get(el) ?? 1) - 1);
  maskBoxes(el);
}

/** A short code that is spread over boxes would not be known for the secret, so they show dots as a password does. @param {Element} el */
function maskBoxes(el) {
  const row = codeBoxesOf(el);
  if (row instanceof HTMLElement) row.style.setProperty('-webkit-text-security', secretFields.get(el) ? 'disc' : '', 'important');
}

/** @param {Element} el @returns {el is HTMLInputElement | HTMLTextAreaElement} */
export function isNativeField(el) {
  return el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement;
}

/** @param {Element} el */
export function isSensitive(el) {
  if (secretFields.get(el)) return true;
  if (el instanceof HTMLInputElement && el.type === 'password') passwordFields.add(el);
  if (passwordFields.has(el) || el instanceof HTMLInputElement && el.type === 'hidden') return true;
  return isNativeField(el) && isMasked(getComputedStyle(el));
}

/** How keys would change a password in the element, if it is a field for one. @param {Element} el */
export function passwordChange(el) {
  if (!isSensitive(el)) return '';
  const isAllSelected = el instanceof HTMLInputElement && el.selectionStart === 0 && el.selectionEnd === el.value.length;
  return rawValue(el, 1) && !isAllSelected ? 'appended' : 'replaced';
}

/** The field's content, sensitive or not; undefined for what is no field. @param {Element} el @returns {string | undefined} */
export function rawValue(el, limit = 200_000) {
  const editor = editorAround(el);
  if (editor) return drawnText(editor);
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => squeeze(option.label)).join(', ');
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLInputElement) {
    if (el.type === 'file') return [...el.files ?? []].map(file => file.name).join(', ');
    return ['button', 'submit', 'reset', 'image', 'checkbox', 'radio'].includes(el.type) ? undefined : el.value;
  }
  const role = roleOf(el);
  if (role === 'slider' || role === 'spinbutton') {
    return attr(el, 'aria-valuetext') ?? attr(el, 'aria-valuenow') ?? (isEditingHost(el) ? visibleLine(el, 300) : '');
  }
  if (isEditingHost(el) || role === 'textbox' || role === 'searchbox') {
    // Editors draw their placeholder as content that is hidden from assistive technology.
    const skip = (/** @type {Element} */ part) => part !== el && attr(part, 'aria-hidden') === 'true';
    // Others are transparent, and lie over a coloured copy of their text.
    const { opacity, webkitTextFillColor } = getComputedStyle(el);
    const unseenToo = opacity === '0' || colourOf(webkitTextFillColor)[3] === 0;
    const read = (/** @type {Element} */ part) =>
      visibleText(part, { limit, asWritten: true, unseenToo, skip }).replaceAll('\xa0', ' ').replace(/\n+$/, '');
    // In code, empty lines at either end are content: text that is filled back without them changes the file.
    const lines = codeLinesOf(el);
    return lines.length ? lines.map(read).join('\n') : read(el);
  }
  if (role !== 'combobox') return undefined;
  return visibleLine(el, 300, part => ['listbox', 'menu', 'option', 'menuitem'].includes(roleOf(part)));
}

/** The value that may be shown. @param {Element} el @param {number} [limit] */
export function valueOf(el, limit) {
  return isSensitive(el) ? undefined : rawValue(el, limit);
}

/** @param {HTMLSelectElement} select */
export function chosenValues(select) {
  return [...select.selectedOptions].map(option => option.value);
}
