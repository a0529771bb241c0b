// Readies a file input, and reads an upload back from it before the page's listeners can clear it or leave.
import { Problem, tellHook } from '../dom/index.js';
import { elementOf, failure, notify, requireNotices } from '../ref/index.js';
import { noteChange } from '../snapshot/changes.js';
import { requireEnabled } from './aim.js';
import { fireChange } from './pointer.js';

/** @import { Subject } from '../ref/index.js' */

/** @typedef {{name: string, size: Int}} Upload */

/** @type {{input: HTMLInputElement, wanted: Upload[]} | undefined} */
let watchedUpload;

/** @param {Event} event */
function uploadLanded(event) {
  if (event.isTrusted && !(event instanceof InputEvent)) concludeUpload();
}
addEventListener('input', uploadLanded, true);

/** @param {HTMLInputElement} input @param {Upload[]} wanted @entry */
export function watchUpload(input, wanted) {
  requireNotices();
  watchedUpload = { input, wanted };
  // The window hears nothing of an input that is not in the document.
  input.addEventListener('input', uploadLanded, { capture: true, once: true });
}

/** Tells the worker, once, what is wrong with the files that the input holds, if anything. @entry */
export function concludeUpload() {
  if (!watchedUpload) return;
  const { input, wanted } = watchedUpload;
  watchedUpload = undefined;
  const list = (/** @type {Upload[]} */ files) => files.map(f => `${JSON.stringify(f.name.normalize())} (${f.size} bytes)`).join(', ');
  const held = list([...input.files ?? []]);
  const hint = input.webkitdirectory ? 'This input takes a folder. Use one that takes files.'
    : 'A browser that Tabrein did not start must run in a UTF-8 locale, and see its temporary folder.';
  const wrong = new Problem('ACTION_FAILED', `The input holds ${held || 'no file'}, not ${list(wanted)}.`, hint);
  notify(held === list(wanted) ? null : wrong.problem);
}

/**
 * The file input, if the subject is one or its label.
 * @param {{subject: Subject, count: Int}} upload
 * @returns {HTMLInputElement | undefined}
 * @entry
 */
export function fileInput({ subject, count }) {
  const el = elementOf(subject);
  const input = el instanceof HTMLLabelElement ? el.control : el;
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  requireEnabled(input);
  if (count > 1 && !input.multiple) throw failure(input, `takes one file, not ${count}.`, 'Upload one file.');
  noteChange(input);
  tellHook('begin');
  return input;
}

/** The browser ignores an empty list of files. @param {HTMLInputElement} input @entry */
export function clearFiles(input) {
  input.value = '';
  fireChange(input);
}
