// Follows typed keys into their fields, and judges what each field made of them.
import { asControl, editorAround, fitsUse, isNativeField, isSensitive, rawValue, roleOf } from '../control/index.js';
import { boxOf, focusedElement, isEditable, isVisible, nearest, pageRoot, Problem, prop, visibleText } from '../dom/index.js';
import { describe, failure, quote, remember } from '../ref/index.js';

const TEXT_TYPES = ['text', 'search', 'url', 'tel', 'email', 'password', 'number'];
/** A field that turns text into chips shows them within this many levels. */
const CHIP_LEVELS = 4;

/** @typedef {{el: Element, before: string, replaces: boolean, typed: string}} Run the characters that went to one element in a row */

/** @type {Run[]} */
let runs = [];

/** @param {KeyboardEvent} event */
function noteKey(event) {
  const el = focusedElement();
  if (!event.isTrusted || !el || [...event.key].length > 1) return;
  if (runs.at(-1)?.el !== el) runs.push({ el, before: rawValue(el) ?? '', replaces: String(getSelection()) !== '', typed: '' });
  runs[runs.length - 1].typed += event.key;
}

/** @entry */
export function watchTyping() {
  runs = [];
  addEventListener('keydown', noteKey, true);
}

/** @entry */
export function stopWatchingTyping() {
  runs = [];
  removeEventListener('keydown', noteKey, true);
}

/** A text's letters and digits, and the marks before each and at the end. @param {string} text */
function shapeOf(text) {
  const chars = [...text.normalize('NFKC').toLowerCase()];
  let letters = '';
  /** @type {Map<number, string>} */
  const marks = new Map();
  for (const char of chars) {
    if (/[\p{L}\p{N}]/u.test(char)) letters += char;
    else marks.set(letters.length, (marks.get(letters.length) ?? '') + char);
  }
  return { letters, marks };
}

/** Whether a mask only dressed the text. Marks that group digits may go; a decimal comma, a sign or an @ may not. */
function isDressed(/** @type {string} */ actual, /** @type {string} */ typed) {
  const [got, wanted] = [shapeOf(actual), shapeOf(typed)];
  const start = got.letters.lastIndexOf(wanted.letters);
  return start >= 0 && [...wanted.marks].every(([at, marks]) => {
    const onlyGroups = at === 0 ? /^[\s(+\p{Sc}]+$/u : /^[\s()/+-]+$/;
    const standing = got.marks.get(start + at) ?? '';
    return onlyGroups.test(marks) || (at === 0 ? standing.includes(marks.trim()[0]) : standing.trim() !== '');
  });
}

/** Whether the field's surroundings show the text that has left it, as chips. @param {Run} run @param {string} actual */
function becameChips({ el, typed }, actual) {
  const words = typed.split(/[,;\s]+/).filter(Boolean);
  const shows = (/** @type {Element} */ up) => {
    const text = `${visibleText(up, { limit: 5000, asWritten: true })} ${actual}`.toLowerCase().split(/[,;\s×]+/);
    return words.every(word => text.includes(word.toLowerCase()));
  };
  return /[,;\s]/.test(typed) && nearest(el, shows, CHIP_LEVELS) !== null;
}

/** @param {Run} run @param {string} rest what a failure adds @returns {string} a note */
function judge(run, rest) {
  const { el, before, replaces, typed } = run;
  if (el === pageRoot() && !isEditable(el)) return 'no field had the focus, so the keys went to the page';
  if (['button', 'link'].includes(roleOf(el))) return `no field had the focus, so the keys went to ${describe(el)}`;
  const { width, height } = boxOf(el);
  // Terminals and code editors take keys in a field that shows nothing.
  const isProxy = editorAround(el) !== null || !isVisible(el) || Math.min(width, height) < 2 ||
    el instanceof HTMLTextAreaElement && getComputedStyle(el).opacity === '0';
  const actual = prop(el, 'isConnected') && !isProxy ? rawValue(el) : undefined;
  if (actual === undefined || !isNativeField(el) && !isEditable(el)) return '';
  const hasChanged = actual !== before || replaces;
  const spaced = (/** @type {string} */ text) => (isNativeField(el) && el.type !== 'email' ? text : text.replace(/\s+/g, ''));
  if (spaced(actual).includes(spaced(typed)) && (hasChanged || !typed.trim())) return '';
  const shown = isSensitive(el) ? 'something else' : quote(actual, 120);
  if (hasChanged && isDressed(actual, typed)) return `the field reformatted it to ${shown}`;
  // Editors turn marks into formatting, and a date has a value only once it is whole.
  const isPlain = el instanceof HTMLTextAreaElement || el instanceof HTMLInputElement && TEXT_TYPES.includes(el.type);
  if (!isPlain || becameChips(run, actual)) return `${describe(el)} now holds ${shown}`;
  throw failure(el, `did not take what was typed; it holds ${shown}.${rest}`,
    'Check the form that it expects; fill replaces what it holds.');
}

/** @param {string} rest */
function judgeAll(rest) {
  return runs.map(run => judge(run, rest)).findLast(Boolean) ?? '';
}

/** Fails if a field has not taken its keys so far, before a Tab or Enter; else gives a note, or ''. @returns {string} @entry */
export function checkTyping() {
  const note = judgeAll(' The keys after that were not sent.');
  runs = [];
  return note;
}

/** The same at the end. It may be asked again. @returns {string} @entry */
export function concludeTyping() {
  return judgeAll('');
}

/** @returns {Int} the handle of the field that has the focus @entry */
export function focusedField() {
  const el = focusedElement();
  if (!el || !fitsUse(asControl(el), 'fill')) {
    throw new Problem('ACTION_FAILED', 'No text field has the focus. Nothing was typed.', 'Name the field.');
  }
  return remember(asControl(el));
}

/** The next in a row of small fields that take a character of a code each. @param {Element} el @returns {Element | undefined} @entry */
export function nextCodeBox(el) {
  const isBox = (/** @type {Element} */ box) => box instanceof HTMLInputElement && TEXT_TYPES.includes(box.type) && isVisible(box) &&
    (box.maxLength === 1 || box.maxLength <= 2 && boxOf(box).width <= 2 * boxOf(box).height);
  if (!isBox(el)) return undefined;
  /** @type {Element | undefined} */
  let next;
  nearest(el, up => {
    const inputs = [...up.querySelectorAll('input')].filter(isVisible);
    return next = inputs[inputs.findIndex(input => input === el) + 1];
  }, CHIP_LEVELS + 1);
  return next && next !== el && isBox(next) ? next : undefined;
}
