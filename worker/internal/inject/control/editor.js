// Code editors, which take keys in a hidden field and draw only the lines that are in view.
import { afterFrames, attr, boxOf, nearest, parentOf, scrolls, tagOf } from '../dom/index.js';
import { isEditingHost } from './role.js';

/** @typedef {{el: Element, text: string, top: number}} DrawnLine */

/** The class of the whole editor, and the selector of its lines. */
const CODE_EDITORS = new Map([['monaco-editor', '.view-line'], ['CodeMirror', '.CodeMirror-line'], ['ace_editor', '.ace_line']]);
const EDITOR_INPUT = 'textarea:not([aria-hidden=true]), [role=textbox], [contenteditable=true]';
const READING_MS = 8000;
/** A step scrolls less than a view, so that what is drawn before and after it overlaps. */
const STEP_SHARE = 0.6;
const FAR = 1e7;
/** The older measure of a wheel counts upward, and 120 of it are a notch of 50 pixels. */
const WHEEL_DELTA_PER_PIXEL = -120 / 50;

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

/** The lines of an editable area that is a code editor. @param {Element} el */
export function codeLinesOf(el) {
  return [...el.querySelectorAll(':scope > .cm-line')];
}

/** They are positioned, and so in any order. @param {Element} editor @returns {DrawnLine[]} */
function drawnLines(editor) {
  const textOf = (/** @type {Element} */ el) => (el.textContent ?? '').replaceAll('\xa0', ' ').replaceAll('\u200b', '');
  // An editable area keeps the line of its caret, however far away that is.
  const isStray = (/** @type {Element} */ el) => !editorLines(editor) &&
    [el.previousElementSibling, el.nextElementSibling].every(other => !other || other.matches('.cm-gap'));
  return [...editor.querySelectorAll(editorLines(editor) ?? '.cm-line')].filter(el => !isStray(el))
    .map(el => ({ el, text: textOf(el), top: boxOf(el).top })).sort((a, b) => a.top - b.top);
}

/** @param {Element} editor */
export function drawnText(editor) {
  return drawnLines(editor).map(({ text }) => text).join('\n');
}

/** The field's editor, if that may hold more lines than it has drawn. @param {Element} el */
export function partialEditorOf(el) {
  const editor = editorAround(el);
  if (!editor) return attr(el, 'contenteditable') !== null && el.querySelector(':scope > .cm-gap') ? el : null;
  const lines = drawnLines(editor);
  if (!lines.length) return null;
  const [view, last] = [boxOf(editor), boxOf(lines[lines.length - 1].el)];
  const sheet = boxOf(lines[0].el.parentElement ?? editor);
  const goesOn = lines.length > 1 && last.bottom + last.height / 2 > view.bottom;
  return goesOn || sheet.top < view.top - last.height / 2 ? editor : null;
}

/** Scrolls by the editor's scroll bar, or else as a wheel does. @param {Element} editor @param {number} pixels */
async function scrollEditor(editor, pixels) {
  const line = drawnLines(editor)[0]?.el ?? editor;
  const scroller = nearest(line, scrolls) ?? document.scrollingElement;
  if (editorLines(editor) && !editor.contains(scroller)) {
    // Left out, wheelDeltaY is given the sign of deltaY, and an editor that prefers it scrolls the wrong way.
    const turn = { deltaY: pixels, wheelDeltaY: Math.round(pixels * WHEEL_DELTA_PER_PIXEL), bubbles: true, cancelable: true };
    line.dispatchEvent(new WheelEvent('wheel', turn));
  } else {
    scroller?.scrollBy({ top: pixels, behavior: 'instant' });
  }
  await afterFrames(2);
}

/**
 * How many lines went out at the top between two views: told by an element that stayed, or else by the text that did.
 * @param {DrawnLine[]} before @param {DrawnLine[]} now @param {number} likely
 */
function shiftBetween(before, now, likely) {
  const shifts = before.map((_, shift) => shift)
    .filter(shift => before.slice(shift, shift + now.length).every((line, i) => line.text === now[i].text));
  const kept = shifts.find(shift => before[shift].el === now[0]?.el);
  return kept ?? shifts.sort((a, b) => Math.abs(a - likely) - Math.abs(b - likely)).at(0);
}

/**
 * Reads an editor from its top by scrolling through it, and scrolls back unless `isFound` ended that.
 * @param {Element} editor @param {number} limit in characters @param {(drawn: string) => boolean} [isFound]
 * @returns {Promise<{text: string, isWhole: boolean}>}
 */
export async function readThrough(editor, limit, isFound) {
  const deadline = performance.now() + READING_MS;
  const start = drawnText(editor);
  const step = STEP_SHARE * Math.min(innerHeight, boxOf(editorLines(editor) ? editor : nearest(editor, scrolls) ?? editor).height);
  await scrollEditor(editor, -FAR);
  let view = drawnLines(editor);
  const lines = view.map(({ text }) => text);
  let [first, shift, steps, stepsToStart, isWhole] = [0, 0, 0, 0, false];
  while (!isWhole && performance.now() < deadline && lines.join('\n').length <= limit) {
    if (isFound?.(drawnText(editor))) return { text: lines.join('\n'), isWhole };
    if (!stepsToStart && view.some(({ text }) => text && start.startsWith(`${text}\n`))) stepsToStart = steps + 1;
    await scrollEditor(editor, step);
    steps++;
    const now = drawnLines(editor);
    const moved = shiftBetween(view, now, shift);
    if (moved === undefined) break;
    isWhole = now.length === view.length && now.every((line, i) => line.top === view[i].top && line.text === view[i].text);
    if (isWhole) break;
    [first, shift, view] = [first + moved, moved, now];
    lines.splice(first, now.length, ...now.map(({ text }) => text));
  }
  await scrollEditor(editor, -FAR);
  if (stepsToStart > 1) await scrollEditor(editor, step * (stepsToStart - 1));
  return { text: lines.join('\n'), isWhole };
}

/** All the text of an editor that has drawn a part of it; undefined for anything else. @param {Element} el @param {number} limit */
export async function wholeEditorText(el, limit) {
  const editor = partialEditorOf(editorInput(el) ?? el);
  if (!editor) return undefined;
  const { text, isWhole } = await readThrough(editor, limit);
  return isWhole || text.length > limit ? text : `${text}\n… (more lines were not read)`;
}
