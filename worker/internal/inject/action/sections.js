// Shares a value out among the sections of a date or the boxes of a code, and reads it back from them.
import { asControl, controlName, isSensitive, placeholderOf, rawValue, roleOf, sectionsFrom } from '../control/index.js';
import { attr, focusedElement, fold, Problem, visibleLine } from '../dom/index.js';
import { describe, failure, quote, remember } from '../ref/index.js';
import { requireEnabled } from './aim.js';

/** @typedef {{el: Element, text: string}} Entry no text: the section is emptied */

/** How a section names its part of a date, and the greatest values by which it shows it in any language. The surest come first. */
const DATE_PARTS = /** @type {const} */ ([
  ['meridiem', /meridiem|dayperiod|am.?pm|^aa$/, []], ['year', /year|^[yja]{4}$/, [9999]], ['month', /month/, [12]],
  ['day', /day|^dd$/, [28, 29, 30, 31]], ['hour', /hour|^hh$/, [23]], ['minute', /minute/, [59]], ['second', /second|^ss$/, []],
]);
const ISO = /(?:(?<year>\d{4})-(?<month>\d\d)(?:-(?<day>\d\d))?)?(?:[T ]?(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d))?)?/g;
/** The Delete key may take a year's digits one by one. */
const DELETES = 4;

/** @type {{field: Element, wanted: Entry[], left: Entry[]} | undefined} */
let entering;

/** @param {Element} el */
function datePartOf(el) {
  const names = [attr(el, 'data-type'), controlName(asControl(el), false).split(',')[0], placeholderOf(el), attr(el, 'autocomplete')];
  const named = names.map(name => DATE_PARTS.find(([, words]) => words.test(fold(name ?? '')))).find(Boolean);
  const most = Number(attr(el, 'aria-valuemax') ?? attr(el, 'max'));
  return (named ?? DATE_PARTS.find(([, , greatest]) => greatest.some(value => value === most)))?.[0];
}

/** Each section's part of the dates and times that are in ISO form. @param {Element[]} sections @param {string} value */
function splitISO(sections, value) {
  const dates = [...value.matchAll(ISO)].filter(([whole]) => whole).map(({ groups = {} }) => groups);
  if (!dates.length || /[\p{L}\p{N}]/u.test(value.replace(ISO, ''))) return undefined;
  const parts = sections.map(datePartOf);
  const texts = parts.map((part, i) => {
    // A range has each part twice.
    const date = dates[parts.slice(0, i).filter(earlier => earlier === part).length];
    if (!date || !part) return undefined;
    if (part === 'meridiem') return date.hour && (Number(date.hour) < 12 ? 'AM' : 'PM');
    if (part === 'hour' && date.hour && parts.includes('meridiem')) return String(Number(date.hour) % 12 || 12).padStart(2, '0');
    return date[part] ?? (part === 'second' ? '00' : undefined);
  });
  const isAllUsed = dates.every(date => Object.keys(date).every(part => !Number(date[part]) || parts.some(each => each === part)));
  return isAllUsed && texts.every(text => text !== undefined) ? texts : undefined;
}

/** @param {Element} el @returns {number} how many characters it takes; 0 if it does not say */
function roomOf(el) {
  if (el instanceof HTMLInputElement && el.maxLength > 0) return el.maxLength;
  const part = datePartOf(el);
  return part ? part === 'year' ? 4 : 2 : Number(attr(el, 'size') === '1');
}

/** @param {string} text */
function wordsOf(text) {
  return text.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** The value's characters, if they fill the sections exactly. @param {Element[]} sections @param {string} value */
function splitByRoom(sections, value) {
  const chars = [...value.replace(/[\s()./:-]/g, '')];
  const rooms = chars.length === sections.length ? sections.map(() => 1) : sections.map(roomOf);
  if (rooms.includes(0) || rooms.reduce((sum, room) => sum + room) !== chars.length) return undefined;
  return rooms.map(room => chars.splice(0, room).join(''));
}

/** The boxes that a value goes on into, if it is too long for the first and fills them all. @param {Element} first @param {string} value */
export function boxesFor(first, value) {
  const room = first instanceof HTMLInputElement && (first.maxLength > 0 ? first.maxLength : Number(attr(first, 'size') === '1'));
  const boxes = room && value.length > room ? sectionsFrom(first) : [];
  const fits = boxes.length > 0 && boxes.every(roomOf) && splitByRoom(boxes, value)?.every((text, i) => text.length === roomOf(boxes[i]));
  return fits ? boxes : [];
}

/** Whether the page has itself shared the value out among the boxes after this one. @param {Element} first @param {string} value */
export function isSpreadFrom(first, value) {
  const texts = sectionsFrom(first).map(el => rawValue(el));
  return texts.length > 0 && texts.join('') === value.replace(/[\s-]/g, '');
}

/** Refuses at once a value that does not fit. @param {Element} field @param {Element[]} sections @param {string} value */
export function beginSections(field, sections, value) {
  for (const el of sections) {
    requireEnabled(el);
    if (attr(el, 'readonly') !== null || attr(el, 'aria-readonly') === 'true') {
      throw new Problem('DISABLED', `${describe(field)} is read-only.`, 'Click it if it opens a picker, or unlock it first.', true);
    }
  }
  // A value in ISO form is never taken for the digits as shown, unless those begin with the year too.
  const mayBeAsShown = !/^\d{4}-\d\d(-\d\d|$)/.test(value) || roomOf(sections[0]) === 4;
  const words = wordsOf(value);
  const texts = value === '' ? sections.map(() => '') : splitISO(sections, value) ??
    (mayBeAsShown ? words.length === sections.length ? words : splitByRoom(sections, value) : undefined);
  const isTooMuch = (/** @type {string} */ text, /** @type {number} */ i) => {
    const el = sections[i];
    const most = datePartOf(el) === 'day' ? 31 : datePartOf(el) === 'month' ? 12 : Number(attr(el, 'aria-valuemax') ?? NaN);
    return Number(text) > Math.max(most, 12) || el instanceof HTMLInputElement && el.maxLength > 0 && text.length > el.maxLength;
  };
  if (!texts || texts.some(isTooMuch)) {
    if (sections.length === 1) throw failure(field, 'does not take that value.', 'Give one in its range.');
    const names = sections.map(el => quote(controlName(asControl(el), false) || placeholderOf(el), 20)).join(', ');
    throw failure(field, `has ${sections.length} sections, which that value does not fit: ${names}.`,
      'Give a part for each, in that order, or a date as 2030-12-31.');
  }
  const wanted = sections.map((el, i) => ({ el, text: texts[i] }));
  const emptied = wanted.toReversed().map(({ el }) => ({ el, text: '' }));
  // A code is sent as soon as its boxes are full, so no old digit may be left in them.
  const isCode = texts.every(text => text.length === 1) && sections.every(el => el instanceof HTMLInputElement);
  // The old month or year may cut the new day short.
  const days = wanted.filter(({ el }) => datePartOf(el) === 'day');
  const left = value === '' ? emptied.flatMap(entry => Array(DELETES).fill(entry)) : [...isCode ? emptied : [], ...wanted, ...days];
  entering = { field, wanted, left };
}

/** @param {Entry} entry */
function isEntered({ el, text }) {
  const isInput = el instanceof HTMLInputElement;
  const shown = isInput ? el.value : visibleLine(el, 40);
  const now = attr(el, 'aria-valuenow');
  if (text === '') return isInput ? shown === '' : !/\d/.test(shown) && (now === null || attr(el, 'data-placeholder') !== null);
  if (!/^\d+$/.test(text)) return fold(shown) === fold(text);
  // A month may be shown by its name, and a number with or without its zero.
  const digits = shown.match(/\d+/)?.[0] ?? (attr(el, 'data-placeholder') === null ? now : null);
  return digits === text || digits !== null && (!isInput || datePartOf(el) !== undefined) && Number(digits) === Number(text);
}

/** Whether a section that was filled alone has the value, which it may word as "03 – March". @param {Element} el @param {string} text */
export function standsAt(el, text) {
  if (el instanceof HTMLInputElement || roleOf(el) !== 'spinbutton' || !isEntered({ el, text })) return false;
  const stated = [attr(el, 'aria-valuenow'), attr(el, 'aria-valuetext')?.match(/-?\d[\d.,]*/)?.[0]];
  return !/^\d+$/.test(text) ? text === '' : stated.some(number => number && Number(number) === Number(text));
}

/**
 * The next section that needs keys, or no handle.
 * @returns {{handle?: Int, text?: string, hasFocus?: boolean, selectsAll?: boolean}} selectsAll: what it holds must be selected first
 * @entry
 */
export function nextSection() {
  for (let entry; (entry = entering?.left.shift());) {
    const { el, text } = entry;
    if (isEntered(entry)) continue;
    if (!el.isConnected) throw new Problem('ACTION_FAILED', 'The page replaced the field with sections left to fill.', 'Look at the page.');
    const selectsAll = el instanceof HTMLInputElement && el.value !== '';
    return { handle: remember(asControl(el)), text, hasFocus: focusedElement() === el, selectsAll };
  }
  return {};
}

/** Fails unless each section that is still there shows its part. @entry */
export function readSections() {
  if (!entering || entering.wanted.every(entry => !entry.el.isConnected || isEntered(entry))) return;
  const { field, wanted } = entering;
  const texts = wanted.map(({ el }) => (el instanceof HTMLInputElement ? el.value : visibleLine(el, 40)));
  const shown = wanted.some(({ el }) => isSensitive(el)) ? 'something else' : quote(texts.join(' '), 120);
  throw failure(field, `did not take the value; it holds ${shown}.`, 'Check the form that it expects.');
}

/** @entry */
export function endSections() {
  entering = undefined;
}
