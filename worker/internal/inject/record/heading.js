// The headings that title an element, and those of them that a control stands under.
import { DIALOG_ROLES, headingLevel, roleOf } from '../control/index.js';
import { attr, oncePerNode, parentOf, precedes, prop, queryAll, tagOf, visibleText } from '../dom/index.js';

/** @typedef {{el: Element, level: number}} Heading */

export const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';
const TITLE_TAGS = new Set(['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'legend', 'summary']);
const HEADED_CHILDREN = 30;
const PAGE_TITLES = 5;
/** An h1 titles nothing outside these. */
const TITLE_BOUNDS = new Set([...DIALOG_ROLES, 'main', 'article', 'row', 'listitem', 'complementary', 'navigation', 'alert', 'status']);
const UNHEADED_ROLES = new Set(['table', 'rowgroup', 'row', 'cell', 'gridcell', 'list']);

/** @param {Element} el */
function isTitle(el) {
  return TITLE_TAGS.has(tagOf(el)) || roleOf(el) === 'heading';
}

/** The title that the element begins with. @param {Element} el */
export function leadingTitle(el) {
  const first = prop(el, 'firstElementChild');
  if (!first || isTitle(first)) return first;
  const inner = prop(first, 'firstElementChild');
  return inner && isTitle(inner) ? inner : null;
}

/** For each element around an h1, that h1. */
const pageTitles = oncePerNode((/** @type {Document} */ page) => {
  /** @type {Map<Element, Element>} */
  const titles = new Map();
  const all = page.getElementsByTagName('h1');
  for (let i = 0; i < PAGE_TITLES && all[i]; i++) {
    if (!all[i].checkVisibility()) continue;
    for (let up = parentOf(all[i]); up; up = TITLE_BOUNDS.has(roleOf(up)) ? null : parentOf(up)) titles.set(up, all[i]);
  }
  return titles;
});

/** The element's own headings, the last first. What a live region says is a state. @param {Element} el @returns {Heading[]} */
export function ownHeadings(el) {
  if (UNHEADED_ROLES.has(roleOf(el))) return [];
  /** @type {Element[]} */
  const found = [];
  for (let child = prop(el, 'firstElementChild'), n = 0; child && n < HEADED_CHILDREN; child = prop(child, 'nextElementSibling'), n++) {
    const tag = tagOf(child);
    const heading = tag === 'header' || tag === 'hgroup'
      ? child.querySelector(HEADINGS)
      : n === 0 && tag === 'div' ? child.firstElementChild : child;
    if (heading && roleOf(heading) === 'heading') found.unshift(heading);
  }
  const title = pageTitles(document).get(el);
  if (title && !found.includes(title)) found.push(title);
  if (!found.length) return [];
  return found.filter(heading => attr(heading, 'aria-live') === null).map(heading => ({ el: heading, level: headingLevel(heading) }));
}

/**
 * Those of an element's headings that one of its children stands under, the nearest first.
 * @param {Heading[]} headings @param {Element} child @param {number} under only lower levels than this count
 * @param {boolean} isToolbar the child may stand above the h1 too
 */
export function headingsOver(headings, child, under, isToolbar) {
  return headings.filter(({ el, level }) => {
    const isOver = level < under && (isToolbar && level === 1 || el.compareDocumentPosition(child) === Node.DOCUMENT_POSITION_FOLLOWING);
    if (isOver) under = level;
    return isOver;
  });
}

/** @typedef {{el: Element, level: number, text: string, over?: OutlineHeading}} OutlineHeading over: the heading that it stands under */

/** @param {Element} place */
export function outlineIn(place) {
  /** @type {OutlineHeading[]} */
  const headings = [];
  for (const el of queryAll(place, HEADINGS)) {
    const level = headingLevel(el);
    let over = headings.at(-1);
    while (over && over.level >= level) over = over.over;
    headings.push({ el, level, text: visibleText(el), over });
  }
  return headings;
}

/**
 * As headingsOver, for an outline that may have thousands of headings, and as many controls that ask.
 * @param {OutlineHeading[]} headings @param {Element} control
 */
export function headingChain(headings, control) {
  let before = 0;
  for (let end = headings.length; before < end;) {
    const middle = (before + end) >> 1;
    if (precedes(headings[middle].el, control)) before = middle + 1;
    else end = middle;
  }
  const chain = [];
  for (let heading = before ? headings[before - 1] : undefined; heading; heading = heading.over) chain.push(heading);
  return chain;
}
