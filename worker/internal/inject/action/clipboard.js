// Copies, cuts and pastes with the session's own clipboard, which the worker keeps. The browser's is never touched.
import { isNativeField, isSensitive } from '../control/index.js';
import { answerHook, CUT_CONTEXT, focusedElement, hooked, isEditable, nearest, onHookMessage, pageRoot, textBeside } from '../dom/index.js';
import { failure } from '../ref/index.js';
import { askDesktop, isUnattended } from './desktop.js';

/** @import { ClipboardPart } from './desktop.js' */

const CLIPBOARD_BYTES = 4 << 20;
const INLINE_MARKUP = 'a,b,strong,i,em,u,s,code,sub,sup';
const BUBBLING = { bubbles: true, cancelable: true, composed: true };

/** @param {ClipboardPart[]} parts @returns {boolean} whether they fit */
function store(parts) {
  const fits = parts.reduce((sum, { data }) => sum + data.length, 0) <= CLIPBOARD_BYTES;
  // What was copied before must not pass for this.
  askDesktop({ kind: 'write', parts: fits ? parts : [] });
  return fits;
}

/** @param {string} type @param {string | Blob} content @returns {Promise<ClipboardPart>} */
async function partOf(type, content) {
  if (typeof content === 'string') return { type, data: content };
  const start = content.slice(0, 3 * CLIPBOARD_BYTES + 1);
  if (!type.startsWith('image/')) return { type, data: await start.text() };
  let binary = '';
  for (const byte of new Uint8Array(await start.arrayBuffer())) binary += String.fromCharCode(byte);
  return { type, data: btoa(binary), isFile: true };
}

/** @param {ClipboardPart} part */
function fileOf({ type, data, isFile }) {
  return new File([isFile ? Uint8Array.from(atob(data), char => char.charCodeAt(0)) : data], type.replace('/', '.'), { type });
}

/** A frame needs its embedder's leave, as in any browser. @param {string} feature */
function isPermitted(feature) {
  return /** @type {any} */ (document).featurePolicy?.allowsFeature(feature) ?? true;
}

onHookMessage('clipboard-write', (/** @type {[string, string | Blob][]} */ given) => {
  if (!isPermitted('clipboard-write') || window !== top && !navigator.userActivation.hasBeenActive) return false;
  Promise.all(given.map(([type, content]) => partOf(type, content))).then(store).finally(() => answerHook('clipboard-written'));
  return true;
});

onHookMessage('clipboard-read', () => {
  if (isPermitted('clipboard-read')) askDesktop({ kind: 'read', isActive: navigator.userActivation.isActive });
  else answerHook('clipboard-content');
});

/** Answers a page's read. @param {{parts: ClipboardPart[], isAllowed: boolean}} content @entry */
export function giveClipboard({ parts, isAllowed }) {
  answerHook('clipboard-content', isAllowed ? Object.fromEntries(parts.map(part => [part.type, fileOf(part)])) : undefined);
}

/** The element that clipboard events go to. */
function clipboardTarget() {
  const focus = focusedElement();
  if (focus && focus !== pageRoot() && (isNativeField(focus) || !isEditable(focus) && getSelection()?.isCollapsed)) return focus;
  return nearest(getSelection()?.anchorNode ?? null, () => true) ?? focus ?? pageRoot();
}

/** @param {Element} el */
function takesEdits(el) {
  return isNativeField(el) ? el.matches(':read-write') : isEditable(el) || isEditable(focusedElement() ?? el);
}

/** @param {Element} target @returns {ClipboardPart[]} */
function selectedParts(target) {
  const selection = getSelection();
  const hasOffsets = isNativeField(target) && target.selectionStart !== null;
  const text = hasOffsets ? target.value.slice(target.selectionStart ?? 0, target.selectionEnd ?? 0) : String(selection);
  if (isSensitive(target) || !selection) return [];
  const parts = text ? [{ type: 'text/plain', data: text }] : [];
  if (isNativeField(target) || !selection.rangeCount || selection.getRangeAt(0).collapsed) return parts;
  // In a document without a window, copies load nothing and run nothing.
  const inert = document.implementation.createHTMLDocument();
  const range = selection.getRangeAt(0);
  let content = /** @type {Node} */ (inert.adoptNode(range.cloneContents()));
  // Words inside a link or an emphasis keep it.
  for (let el = nearest(range.commonAncestorContainer, () => true); el?.matches(INLINE_MARKUP); el = el.parentElement) {
    const outer = inert.importNode(el);
    outer.append(content);
    content = outer;
  }
  inert.body.append(content);
  return [...parts, { type: 'text/html', data: inert.body.innerHTML }];
}

/** @param {Element} target @param {string} inputType @param {InputEventInit} [content] @returns {boolean} whether the edit may go on */
function mayEdit(target, inputType, content) {
  return takesEdits(target) && target.dispatchEvent(new InputEvent('beforeinput', { ...BUBBLING, inputType, ...content }));
}

/** @param {string} kind copy or cut @returns {{isCopied: boolean, finish?: () => void}} */
function copy(kind) {
  const target = clipboardTarget();
  const clipboardData = new DataTransfer();
  if (isSensitive(target)) return { isCopied: false };
  const isHandled = !target.dispatchEvent(new ClipboardEvent(kind, { ...BUBBLING, clipboardData }));
  const given = clipboardData.types.filter(type => type !== 'Files').map(type => ({ type, data: clipboardData.getData(type) }));
  // A listener may have selected something else to be copied.
  const source = clipboardTarget();
  const parts = isHandled ? given : kind === 'cut' && !takesEdits(source) ? [] : selectedParts(source);
  const isCopied = parts.length > 0 && store(parts);
  if (!isCopied || isHandled || kind !== 'cut') return { isCopied };
  return { isCopied, finish: () => void (mayEdit(source, 'deleteByCut') && document.execCommand('delete')) };
}

/** A page's execCommand('copy'). The browser writes nothing for an event that is cancelled and empty. @param {Event} event */
function divert(event) {
  if (!event.isTrusted || !isUnattended()) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const { finish } = copy(event.type);
  if (finish) queueMicrotask(finish); // One command cannot run inside another.
}
function listen() {
  for (const type of ['copy', 'cut']) addEventListener(type, divert, true);
}
listen();
onHookMessage('command', listen); // document.open drops every listener.

/** @type {KeyboardEvent | undefined} */
let shortcut;
/** @param {KeyboardEvent} event */
function noteShortcut(event) {
  if (event.isTrusted) shortcut = event;
}

/** Comes before the keys of a shortcut. @entry */
export function expectShortcut() {
  shortcut = undefined;
  addEventListener('keydown', noteShortcut, true);
}

/** Whether the key reached the page, which left it to the browser. */
function takeShortcut() {
  const event = shortcut;
  shortcut = undefined;
  removeEventListener('keydown', noteShortcut, true);
  return !hooked || event !== undefined && !event.defaultPrevented && !['Control', 'Meta', 'Shift'].includes(event.key);
}

/** What is selected, with the text before and after it, for a secret to be found in. @returns {string[]} @entry */
export function selectionInContext() {
  const target = clipboardTarget();
  if (isSensitive(target)) throw failure(target, 'holds a password, which is never copied.', 'Fill the credential by name.');
  if (isNativeField(target)) {
    const [start, end] = [target.selectionStart ?? 0, target.selectionEnd ?? target.value.length];
    const { value } = target;
    return [value.slice(Math.max(0, start - CUT_CONTEXT), start), value.slice(start, end), value.slice(end, end + CUT_CONTEXT)];
  }
  const selection = getSelection();
  if (!selection?.anchorNode || !selection.focusNode) return ['', '', ''];
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  const ends = [{ node: anchorNode, offset: anchorOffset }, { node: focusNode, offset: focusOffset }];
  if (selection.direction === 'backward') ends.reverse();
  return [textBeside(ends[0], -1), String(selection).slice(0, CLIPBOARD_BYTES), textBeside(ends[1], 1)];
}

/** Does what the key would have the browser do. @param {string} kind copy or cut @returns {string} a note @entry */
export function copyByKey(kind) {
  if (!takeShortcut()) return '';
  const { isCopied, finish } = copy(kind);
  finish?.();
  return isCopied ? '' : `nothing was ${kind === 'cut' ? 'cut' : 'copied'}`;
}

/** Markup from another page must bring no script along. @param {string} html @returns {boolean} whether it was inserted */
function insertMarkup(html) {
  try {
    const { body } = document.implementation.createHTMLDocument();
    /** @type {any} */ (body).setHTML(html);
    return body.innerHTML !== '' && document.execCommand('insertHTML', false, body.innerHTML);
  } catch {
    return false; // The browser has no sanitizer, or the page takes only trusted markup.
  }
}

/** Does what the key would have the browser do. @param {ClipboardPart[]} parts @returns {string} a note @entry */
export function pasteByKey(parts) {
  return takeShortcut() ? pasteParts(parts) : '';
}

/** @param {ClipboardPart[]} parts @returns {string} a note */
export function pasteParts(parts) {
  const dataTransfer = new DataTransfer();
  for (const part of parts) {
    if (part.isFile) dataTransfer.items.add(fileOf(part));
    else dataTransfer.setData(part.type, part.data);
  }
  const [text, html] = [dataTransfer.getData('text/plain'), dataTransfer.getData('text/html')];
  if (!clipboardTarget().dispatchEvent(new ClipboardEvent('paste', { ...BUBBLING, clipboardData: dataTransfer }))) return '';
  const target = clipboardTarget();
  if (!takesEdits(target)) return 'no field that takes text had the focus';
  if (!mayEdit(target, 'insertFromPaste', isNativeField(target) ? { data: text } : { dataTransfer })) return '';
  const isRich = !isNativeField(target) && !nearest(target, el => el.matches('[contenteditable=plaintext-only]'));
  if (isRich && html && insertMarkup(html)) return '';
  const fitted = target instanceof HTMLInputElement ? text.replace(/[\r\n]+$/, '').replace(/\r?\n/g, ' ') : text;
  const isInserted = fitted !== '' && document.execCommand('insertText', false, fitted);
  if (!isInserted) return 'nothing was pasted';
  const hasChanged = isNativeField(target) && !target.value.includes(fitted.replaceAll('\r\n', '\n'));
  return hasChanged ? 'the field did not keep all of it as it was copied' : '';
}
