// Marks for the swatches, icons and pictures that carry meaning without a name.
import { CELL_ROLES, iconOf, paintOf, roleOf } from '../control/index.js';
import { attr, boxOf, colourOf, hasWords, isGray, neighboursOf, parentOf, prop, tagOf } from '../dom/index.js';

const MARK_PIXELS = { least: 6, most: 64 };
const PICTURE_PIXELS = 32;
/** A mark is compared with those at its place in this many records on each side, at most this many levels up. */
const RECORDS = { reach: 4, levels: 3 };
/** With more kinds than this, icons decorate their words and tell no state. */
const ICON_KINDS = 3;

/** @param {Element} el */
function markOf(el) {
  const icon = iconOf(el);
  if (icon) return `icon: ${icon}`;
  return tagOf(el) === 'svg' || tagOf(el) === 'img' || getComputedStyle(el).backgroundImage !== 'none' ? 'icon' : paintOf(el);
}

/** @param {Element} el */
function standsInSentence(el) {
  return [el.previousSibling, el.nextSibling].every(node => node instanceof Text && hasWords(node.data));
}

/** @param {Element} el */
function fillsCell(el) {
  for (let up = parentOf(el), level = 0; up && level < RECORDS.levels && !prop(up, 'textContent').trim(); up = parentOf(up), level++) {
    if (CELL_ROLES.has(roleOf(up))) return roleOf(up) !== 'columnheader';
  }
  return false;
}

/** Whether like records have another mark at its place, as a row of status lights has. @param {Element} el @param {string} mark */
function tellsRecordsApart(el, mark) {
  /** @type {number[]} */
  const path = [];
  for (let part = el, record = el.parentElement; record && path.length < RECORDS.levels; part = record, record = record.parentElement) {
    if (prop(record, 'childElementCount') > 20) return false;
    path.unshift(Array.prototype.indexOf.call(prop(record, 'children'), part));
    const tag = tagOf(record);
    const twins = neighboursOf(record, RECORDS.reach).filter(other => tagOf(other) === tag)
      .map(other => path.reduce((/** @type {Element | undefined} */ at, index) => at && prop(at, 'children')[index], other))
      .filter(twin => twin !== undefined).filter(twin => tagOf(twin) === tagOf(el) && !prop(twin, 'textContent').trim());
    const kinds = new Set([mark, ...twins.map(markOf)]).size;
    if (twins.length) return kinds > 1 && (kinds <= ICON_KINDS || !mark.startsWith('icon'));
  }
  return false;
}

/** What stands in the text for a wordless element, if a reader would miss it. @param {Element} el @param {string} tag */
export function wordlessMark(el, tag) {
  if (tag !== 'svg' && (prop(el, 'firstChild') || el instanceof SVGElement || !/^(i|span|div|img|b|em)$|-/.test(tag))) return '';
  const { width, height } = boxOf(el);
  const [least, most] = [Math.min(width, height), Math.max(width, height)];
  if (tag === 'img' && attr(el, 'alt') === null && least >= PICTURE_PIXELS) return '(image)';
  if (least < MARK_PIXELS.least || most > MARK_PIXELS.most || most > 3 * least) return '';
  const mark = markOf(el);
  if (!mark || tag === 'img' && least >= PICTURE_PIXELS) return '';
  return standsInSentence(el) || fillsCell(el) || tellsRecordsApart(el, mark) ? `(${mark})` : '';
}

/** The colour of a single letter in a drawing, unless it is plain ink. @param {Element} el */
export function letterColour(el) {
  const isLetter = el instanceof SVGTextElement && [...el.textContent?.trim() ?? ''].length === 1;
  return isLetter && !isGray(colourOf(getComputedStyle(el).fill)) ? paintOf(el) : '';
}
