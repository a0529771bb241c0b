// Readies a file input, and reads an upload back from it before the page's listeners can clear it or leave.
import { areaOf, boxOf, clip, intersect, parentOf, Problem, tellHook } from '../dom/index.js';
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

/**
 * Refuses what the input would drop without a word.
 * @param {HTMLInputElement} input @param {Upload[]} wanted @param {Int} paths how many were given @param {Int} folders among them
 * @entry
 */
export function watchUpload(input, wanted, paths, folders) {
  requireNotices();
  if (input.webkitdirectory && (paths > 1 || !folders)) throw failure(input, 'takes one folder.', "Give that folder's path in files.");
  if (!input.webkitdirectory && folders) throw failure(input, 'takes files, not a folder.', 'Name each file to upload.');
  if (paths > 1 && !input.multiple) throw failure(input, `takes one file, not ${paths}.`, 'Upload one file.');
  watchedUpload = { input, wanted };
  // The window hears nothing of an input that is not in the document.
  input.addEventListener('input', uploadLanded, { capture: true, once: true });
}

/** Tells the worker, once, what is wrong with the files that the input holds, if anything. @entry */
export function concludeUpload() {
  if (!watchedUpload) return;
  const { input, wanted } = watchedUpload;
  watchedUpload = undefined;
  const list = (/** @type {Upload[]} */ files) =>
    files.map(f => `${JSON.stringify(f.name.normalize())} (${f.size} bytes)`).sort().join(', ');
  const held = list([...input.files ?? []].map(file => ({ name: file.webkitRelativePath || file.name, size: file.size })));
  const wrong = new Problem('ACTION_FAILED', `The input holds ${clip(held, 300) || 'no file'}, not ${clip(list(wanted), 300)}.`,
    'A browser that Tabrein did not start must run in a UTF-8 locale, and see its temporary folder.');
  notify(held === list(wanted) ? null : wrong.problem);
}

/**
 * The file input, if the subject is one, its label, or the button that it lies over unseen.
 * @param {Subject} subject
 * @returns {HTMLInputElement | undefined}
 * @entry
 */
export function fileInput(subject) {
  const el = elementOf(subject);
  const isOver = (/** @type {Element} */ other) => areaOf(intersect(boxOf(other), boxOf(el))) > areaOf(boxOf(el)) / 2;
  const over = el instanceof HTMLInputElement ? undefined : [...parentOf(el)?.querySelectorAll('input[type=file]') ?? []].find(isOver);
  const input = el instanceof HTMLLabelElement && el.control || over || el;
  if (!(input instanceof HTMLInputElement) || input.type !== 'file') return undefined;
  requireEnabled(input);
  noteChange(input);
  tellHook('begin');
  return input;
}

/** The browser ignores an empty list of files. @param {HTMLInputElement} input @entry */
export function clearFiles(input) {
  input.value = '';
  fireChange(input);
}
