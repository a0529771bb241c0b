// Where the markup does not say which control some words are about, their place on the screen may.
import { headingLevel, isControlByRole, roleOf } from '../control/index.js';
import { boxOf, isVisible, isWithin, middleOf, nearest, parentOf, precedes, visibleLine } from '../dom/index.js';
import { HEADINGS } from '../record/index.js';
import { elementsWithText, wrapperOf } from './plaintext.js';

/** @import { Control } from '../control/index.js' */

const PLACES_READ = 20;
const CELL_CHARS = 100;

/** @param {Element} cell @param {Element} other */
function sharesLine(cell, other) {
  const [, middle] = middleOf(boxOf(other));
  return boxOf(cell).top < middle && middle < boxOf(cell).bottom;
}

/**
 * In a grid that has no rows, the words begin a line, and the element is in a later cell of it.
 * @param {Element} first the cell with the words @param {Element} el
 */
function beginsLineOf(first, el) {
  const cell = nearest(el, up => up !== first && parentOf(up) === parentOf(first));
  const before = first.previousElementSibling;
  if (!cell || !precedes(first, cell) || !sharesLine(cell, first) || before && sharesLine(before, first)) return false;
  const isInColumn = (/** @type {Element} */ other) => other !== first && boxOf(other).left === boxOf(first).left;
  // A cell with words of its own is a card, and a single line may be one of chips.
  return !/\p{L}/u.test(visibleLine(cell, CELL_CHARS, isControlByRole)) && [...first.parentElement?.children ?? []].some(isInColumn);
}

/** @param {Element} words @param {Element} el */
function headsColumnOf(words, el) {
  const header = nearest(words, up => roleOf(up) === 'columnheader' && !up.matches(':only-child'));
  const [middle] = middleOf(boxOf(el));
  return header !== null && isWithin(el, nearest(header, up => /^(table|grid)$/.test(roleOf(up))) ?? header) &&
    boxOf(header).left < middle && middle < boxOf(header).right;
}

/** No other heading of its rank comes between the words and the element. @param {Element} words @param {Element} el */
function headsSectionOf(words, el) {
  const heading = words.closest(HEADINGS);
  return heading !== null && precedes(heading, el) && ![...document.querySelectorAll(HEADINGS)].some(other =>
    headingLevel(other) <= headingLevel(heading) && other !== heading && precedes(heading, other) && precedes(other, el) &&
    isVisible(other));
}

/** Those on the line that the words begin, or in the column that they head. @param {Control[]} controls @param {string} words */
export function arrangedBy(controls, words) {
  const places = elementsWithText(words, 'whole').slice(0, PLACES_READ);
  const cells = places.map(place => wrapperOf(place));
  return controls.filter(({ el }) => cells.some(cell => beginsLineOf(cell, el)) || places.some(place => headsColumnOf(place, el)));
}

/**
 * Of several that have the words around them, those that the layout points to, else all.
 * @param {Control[]} controls @param {string} words
 */
export function narrowedByLayout(controls, words) {
  const [place, another] = elementsWithText(words, 'whole');
  if (!place || another) return controls;
  const cell = wrapperOf(place);
  const inLine = controls.filter(({ el }) => beginsLineOf(cell, el));
  const some = inLine.length ? inLine : controls.filter(({ el }) => headsSectionOf(place, el));
  return some.length ? some : controls;
}
