// What a field holds. Passwords and credentials never leave this module.
import { attr, boxOf, isMasked, nearest, parentOf, squeeze, tagOf, visibleLine, visibleText } from '../dom/index.js';
import { isEditingHost, roleOf } from './role.js';

/**
 * Code editors that take keys in a hidden field and draw their text elsewhere: the class of the
 * whole editor, and the selector of its lines.
 */
const CODE_EDITORS = new Map([['monaco-editor', '.view-line'], ['CodeMirror', '.CodeMirror-line'], ['ace_editor', '.ace_line']]);
const EDITOR_INPUT = 'textarea:not([aria-hidden=true]), [role=textbox], [contenteditable=true]';

/** @type {WeakMap<Element, number>} How many secrets a field took. It stays hidden if the page reveals it. */
const secretFields = new WeakMap();
/** @type {WeakSet<Element>} A password stays hidden after "Show password", too. */
const passwordFields = new WeakSet();

/** @param {Element} el @returns {boolean} whether it is a password input @entry */
export function markSecret(el) {
  secretFields.set(el, (secretFields.get(el) ?? 0) + 1);
  return el instanceof HTMLInputElement && el.type === 'password';
}

/** The secret was refused after all. @param {Element} el @entry */
export function unmarkSecret(el) {
  secretFields.set(el, (secretFields.get(el) ?? 1) - 1);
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

/** The selector of the lines, if the element is a whole code editor. @param {Element} el */
function editorLines(el) {
  const classes = tagOf(el) === 'div' || tagOf(el) === 'pre' ? attr(el, 'class') : null;
  if (!classes || !/editor|CodeMirror/.test(classes)) return undefined;
  return classes.split(/\s+/).map(name => CODE_EDITORS.get(name)).find(Boolean);
}

/** The field that takes the keys, if the element is a whole code editor. @param {Element} el */
export function editorInput(el) {
  return editorLines(el) ? el.querySelector(EDITOR_INPUT) : null;
}

/** The code editor whose hidden field this is. @param {Element} el */
export function editorAround(el) {
  if (!(el instanceof HTMLTextAreaElement) && !isEditingHost(el)) return null;
  const editor = nearest(parentOf(el), editorLines);
  return editor && editorInput(editor) === el ? editor : null;
}

/** The lines that an editor has drawn; they are positioned, and so in any order. @param {Element} editor */
function editorText(editor) {
  return [...editor.querySelectorAll(editorLines(editor) ?? '')]
    .map(line => ({ top: boxOf(line).top, text: line.textContent ?? '' }))
    .sort((a, b) => a.top - b.top).map(line => line.text.replaceAll('\xa0', ' ').replaceAll('\u200b', '')).join('\n');
}

/** The field's content, sensitive or not; undefined for what is no field. @param {Element} el @returns {string | undefined} */
export function rawValue(el, limit = 200_000) {
  const editor = editorAround(el);
  if (editor) return editorText(editor);
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => squeeze(option.label)).join(', ');
  if (el instanceof HTMLTextAreaElement) return el.value;
  if (el instanceof HTMLInputElement) {
    if (el.type === 'file') return [...el.files ?? []].map(file => file.name).join(', ');
    return ['button', 'submit', 'reset', 'image', 'checkbox', 'radio'].includes(el.type) ? undefined : el.value;
  }
  const role = roleOf(el);
  if (role === 'slider' || role === 'spinbutton') return attr(el, 'aria-valuetext') ?? attr(el, 'aria-valuenow') ?? '';
  if (isEditingHost(el) || role === 'textbox' || role === 'searchbox') {
    // Editors draw their placeholder as content that is hidden from assistive technology.
    const skip = (/** @type {Element} */ part) => part !== el && attr(part, 'aria-hidden') === 'true';
    return visibleText(el, { limit, asWritten: true, skip }).replaceAll('\xa0', ' ').replace(/\n+$/, '');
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
