// Words that title what follows them, up to the next of their kind, though they are no heading.
import { isControlByRole } from '../control/index.js';
import { foldFor, hasWords, nearest, parentOf, prop, tagOf, visibleLine } from '../dom/index.js';
import { hasTitleClass, HEADINGS } from '../record/index.js';
import { elementsWithText, wrapperOf } from './plaintext.js';

const TITLES_READ = 50;
const TITLE_CHARS = 300;
const STANDS_ALONE = 'main, :has(main, > :is(b, strong):first-child)';

/** A row that is one cell across. A plain one may be a title too, or the details of the row before it. @param {Element} el */
const isAcross = el => el.matches('tr:has(> th:only-child, > td[colspan]:only-child)');

const isTitle = (/** @type {Element} */ el) => el.matches('header, :has(> * > hr, > hr)') || hasTitleClass(el);
const hasOwnTitle = (/** @type {Element} */ el) => el.matches(`${HEADINGS}, :has(${HEADINGS})`);

/** The siblings after the element, up to one that ends them. @param {Element} el @param {(el: Element) => boolean} ends */
function siblingsAfter(el, ends) {
  const siblings = [];
  for (let next = prop(el, 'nextElementSibling'); next && !ends(next); next = prop(next, 'nextElementSibling')) siblings.push(next);
  return siblings;
}

/** @typedef {{place: Element, parts: Set<Element>, end?: Element}} Section end: nothing after it in the place has to do with the title */

/** @param {Element} top @param {Element[]} parts @returns {Section} */
const sectionOf = (top, parts) => ({ place: parentOf(top) ?? top, parts: new Set(parts) });

/** What stands under the words, if the page marks them as a title. @param {Element} el @returns {Section[]} */
function sectionUnder(el, top = wrapperOf(el)) {
  if (hasOwnTitle(top)) return [];
  if (isTitle(top)) {
    // A card's body may have a heading under the card's header.
    const isBody = (/** @type {Element} */ next) => next === top.nextElementSibling && !next.matches(`${HEADINGS}, main, :has(main, h1)`);
    const ends = (/** @type {Element} */ next) => isTitle(next) || (hasOwnTitle(next) || next.matches(STANDS_ALONE)) && !isBody(next);
    return [sectionOf(top, siblingsAfter(top, ends))];
  }
  const label = nearest(el, up => up === top || tagOf(up) === 'label');
  const next = top.nextElementSibling;
  // In a form's grid, a label that names no field is for the cell after it.
  const isInGrid = label instanceof HTMLLabelElement && !label.control && getComputedStyle(parentOf(top) ?? top).display === 'grid';
  return isInGrid && next ? [{ ...sectionOf(top, [next]), end: next }] : [];
}

/** The rows under each header across a table that begins with the words. @param {string} words */
function rowsUnder(words) {
  const folded = foldFor(words);
  return [...document.querySelectorAll('tr:has(> th:only-child)')]
    .filter(row => `${folded(visibleLine(row, TITLE_CHARS))} `.startsWith(`${folded(words)} `))
    .map(row => {
      const table = row.closest('table');
      // A table's only title is also that of its footer.
      const isOnly = table?.rows[0] === row && [...table.rows].filter(isAcross).length === 1;
      const next = isOnly && table.nextElementSibling;
      const isFooter = next && !hasWords(visibleLine(next, TITLE_CHARS, isControlByRole));
      return isFooter ? sectionOf(table, [table, next]) : sectionOf(row, siblingsAfter(row, isAcross));
    });
}

/** What stands under each title with these words. @param {string} words */
export function sectionsTitled(words) {
  return [...rowsUnder(words), ...elementsWithText(words, 'whole').slice(0, TITLES_READ).flatMap(el => sectionUnder(el))];
}
