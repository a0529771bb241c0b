// Words that title what follows them, up to the next of their kind, though they are no heading.
import { roleOf } from '../control/index.js';
import { nearest, parentOf, prop, tagOf, visibleLine } from '../dom/index.js';
import { hasTitleClass } from '../record/index.js';
import { elementsWithText } from './plaintext.js';

const TITLES_READ = 50;
const TITLE_CHARS = 300;

/** The outermost element that shows nothing but its words. @param {Element} el */
function wrapperOf(el, words = visibleLine(el, TITLE_CHARS)) {
  return nearest(el, up => parentOf(up) === document.body || visibleLine(parentOf(up) ?? up, TITLE_CHARS) !== words) ?? el;
}

/** A row that is one cell across. A plain one may be a title too, or the details of the row before it. @param {Element} el */
const isAcross = el => el instanceof HTMLTableRowElement && el.cells.length === 1 && (el.cells[0].colSpan > 1 || hasHeader(el));
const hasHeader = (/** @type {Element} */ row) => tagOf(row.children[0]) === 'th';

/** The siblings after the element, up to one that ends them. @param {Element} el @param {(el: Element) => boolean} ends */
function siblingsAfter(el, ends) {
  const siblings = [];
  for (let next = prop(el, 'nextElementSibling'); next && !ends(next); next = prop(next, 'nextElementSibling')) siblings.push(next);
  return siblings;
}

/** What stands under the words, if the page marks them as a title. @param {Element} el @param {Element} top its wrapper */
function sectionUnder(el, top) {
  if (isAcross(top)) return hasHeader(top) ? siblingsAfter(top, isAcross) : [];
  if (hasTitleClass(top)) return siblingsAfter(top, next => hasTitleClass(next) || roleOf(next) === 'heading');
  const label = nearest(el, up => up === top || tagOf(up) === 'label');
  // A label that names no field is for the one thing after it.
  return label instanceof HTMLLabelElement && !label.control && top.nextElementSibling ? [top.nextElementSibling] : [];
}

/** What stands under each title with these words. @param {string} words */
export function sectionsTitled(words) {
  return elementsWithText(words, 'whole').slice(0, TITLES_READ).flatMap(el => {
    const top = wrapperOf(el);
    const parts = sectionUnder(el, top);
    return parts.length ? { place: parentOf(top) ?? top, parts: new Set(parts), last: parts[parts.length - 1] } : [];
  });
}
