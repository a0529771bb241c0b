// The headings that an element stands under.
import { DIALOG_ROLES, headingLevel, roleOf } from '../control/index.js';
import { attr, childrenOf, firstOf, isRendered, oncePerNode, parentOf, prop, query, tagOf } from '../dom/index.js';

/**
 * els: it, and one that was put right after it, as an error's is; top: it, or the wrapper by which it is a sibling of what it titles.
 * @typedef {{els: Element[], top: Element, level: number}} Heading
 */

const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';
const CHILDREN_READ = 5000;
const WRAPPERS_READ = 5;
const PAGE_TITLES = 5;
/** An h1 titles nothing outside these. */
const TITLE_BOUNDS = new Set([...DIALOG_ROLES, 'main', 'article', 'row', 'listitem', 'complementary', 'navigation', 'alert', 'status']);
const UNHEADED_ROLES = new Set(['table', 'rowgroup', 'row', 'list']);

/** For each element around an h1, that h1. */
export const pageTitles = oncePerNode((/** @type {Document} */ page) => {
  /** @type {Map<Element, Element>} */
  const titles = new Map();
  const all = page.getElementsByTagName('h1');
  for (let i = 0; i < PAGE_TITLES && all[i]; i++) {
    if (!isRendered(all[i])) continue;
    for (let up = parentOf(all[i]); up; up = TITLE_BOUNDS.has(roleOf(up)) ? null : parentOf(up)) titles.set(up, all[i]);
  }
  return titles;
});

/** The heading that a plain wrapper begins with. @param {Element | null} el @returns {Element | null} */
export function leadingHeading(el, levels = 2) {
  const first = el && tagOf(el) === 'div' && !roleOf(el) && levels ? prop(el, 'firstElementChild') : null;
  return first && (roleOf(first) === 'heading' ? first : leadingHeading(first, levels - 1));
}

/** The heading by which a child titles those after it. @param {Element} child @param {number} index */
function headingAt(child, index) {
  if (roleOf(child) === 'heading') return child;
  if (tagOf(child) === 'header' || tagOf(child) === 'hgroup') return query(child, HEADINGS);
  const title = TITLE_BOUNDS.has(roleOf(child)) ? undefined : pageTitles(document).get(child);
  if (title || index >= WRAPPERS_READ || leadingHeading(prop(child, 'nextElementSibling'))) return title;
  return index === 0 || prop(child, 'childElementCount') === 1 ? leadingHeading(child, index ? 1 : 2) : null;
}

/** For each child, the headings in force from there on, the nearest first. @type {(parent: Element) => Map<Element, Heading[]>} */
export const outlineOf = oncePerNode(parent => {
  const outline = new Map();
  if (UNHEADED_ROLES.has(roleOf(parent))) return outline;
  /** @type {Heading[]} */
  let chain = [];
  firstOf(childrenOf(parent), CHILDREN_READ).filter(child => child instanceof Element).forEach((top, index, all) => {
    const el = headingAt(top, index);
    // What a live region says is a state.
    if (el && attr(el, 'aria-live') === null && isRendered(el)) {
      const level = headingLevel(el);
      const follows = chain[0]?.level === level && chain[0].els[0] === all[index - 1];
      chain = [{ els: follows ? [all[index - 1], el] : [el], top, level }, ...chain.filter(over => over.level < level)];
    }
    if (chain.length) outline.set(top, chain);
  });
  return outline;
});

/** Its parent's headings that the child stands under, the nearest first. @param {Element} parent @param {Element} child */
export function headingsOver(parent, child) {
  return outlineOf(parent).get(child)?.filter(({ top }) => top !== child) ?? [];
}
