// The panes of a split view are built alike, as cards are, and stand for no records.
import { firstClassOf, isWithin, oncePerNode, parentOf, tagOf } from '../dom/index.js';

/** The page's main part, if it has just one. @type {(page: Document) => Element | null} */
const mainOf = oncePerNode(page => {
  const mains = Document.prototype.querySelectorAll.call(page, 'main,[role=main]');
  return mains.length === 1 ? mains[0] : null;
});

/** Whether the element, or a sibling of its tag and class, holds the page's main part. @param {Element} el */
export function isLayoutPane(el) {
  const parent = parentOf(el);
  let holder = mainOf(document);
  if (!parent || !holder || !firstClassOf(el) || !isWithin(holder, parent)) return false;
  while (holder && parentOf(holder) !== parent) holder = parentOf(holder);
  return holder !== null && tagOf(holder) === tagOf(el) && firstClassOf(holder) === firstClassOf(el);
}
