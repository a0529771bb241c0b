// The headings that an element stands under.
import { DIALOG_ROLES, headingLevel, isControlByRole, isEditingHost, roleOf } from '../control/index.js';
import {
  attr, childrenOf, firstOf, isRendered, nearest, oncePerNode, parentOf, prop, query, queryAll, squeeze, tagOf,
} from '../dom/index.js';
import { STATUS } from './stable.js';

/**
 * els: it, and one that was put right after it, as an error's is; top: it, or the wrapper by which it is a sibling of what it titles.
 * @typedef {{els: Element[], top: Element, level: number, isServed?: boolean}} Heading isServed: it is all that a toolbar acts on
 */

export const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading]';
const CHILDREN_READ = 5000;
const WRAPPERS_READ = 5;
const PAGE_TITLES = 5;
/** An h1 titles nothing outside these. */
const TITLE_BOUNDS = new Set([...DIALOG_ROLES, 'main', 'article', 'row', 'listitem', 'complementary', 'navigation', 'alert', 'status']);
const TITLE_CLASS = /(^|[\s_-])(heading|title|name)(\s|$)/i;
/** What only serves as a heading ranks below them all. */
export const TERM_LEVEL = 7;
const UNHEADED_ROLES = new Set(['table', 'rowgroup', 'row', 'list']);

/** An editor, its preview or a comment, whose headings are not the page's. @param {Element} el */
const holdsWriting = el => isEditingHost(el) || /markdown|markup|prose|preview/i.test(attr(el, 'class') ?? '');

/** A title that has given way to the field that edits it is still in force. @param {Element} title */
function isInForce(title) {
  if (isRendered(title)) return true;
  const holdsTitle = (/** @type {string} */ value) => squeeze(value).length > 2 &&
    squeeze(prop(title, 'textContent')).startsWith(squeeze(value));
  return [...queryAll(nearest(title, isRendered) ?? title, 'input')]
    .some(field => field instanceof HTMLInputElement && [field.value, field.defaultValue].some(holdsTitle) && isRendered(field));
}

/** For each element around an h1, that h1. */
export const pageTitles = oncePerNode((/** @type {Document} */ page) => {
  /** @type {Map<Element, Element>} */
  const titles = new Map();
  const all = page.getElementsByTagName('h1');
  for (let i = 0; i < PAGE_TITLES && all[i]; i++) {
    if (!isInForce(all[i])) continue;
    const isBound = (/** @type {Element} */ el) => TITLE_BOUNDS.has(roleOf(el)) || i > 0 && holdsWriting(el);
    for (let up = parentOf(all[i]); up; up = isBound(up) ? null : parentOf(up)) titles.set(up, all[i]);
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
  if (title || index >= WRAPPERS_READ) return title;
  const first = leadingHeading(child, index ? 1 : 2);
  return first && (index === 0 || prop(child, 'childElementCount') === 1) &&
    !leadingHeading(prop(child, 'nextElementSibling')) ? first : null;
}

const isText = (/** @type {Element | undefined} */ el) => el && !prop(el, 'firstElementChild') && !isControlByRole(el);
const columnsOf = oncePerNode((/** @type {Element} */ el) => getComputedStyle(el).gridTemplateColumns.match(/px/g)?.length ?? 1);

/** A term, the first cell of a grid's line, a step's number, or a name on top. @param {Element} parent @param {Element[]} all children */
function servesAsHeading(parent, all, i = 0, el = all[i]) {
  if (tagOf(el) === 'dt' || !isText(el)) return tagOf(el) === 'dt';
  const [columns, text] = [all.length > 3 ? columnsOf(parent) : 1, prop(el, 'textContent')];
  if (columns > 1 && i % columns === 0 && (isText(all[i - columns]) || isText(all[i + columns]))) return true;
  const isName = i === 0 && (['b', 'strong'].includes(tagOf(el)) || TITLE_CLASS.test(attr(el, 'class') ?? '')) && !STATUS.test(text);
  return (isName || i < WRAPPERS_READ && /^\s*(step|question) \d/i.test(text)) && !query(parent, HEADINGS);
}

/** @type {(parent: Element) => {all: Element[], read: number, outline: Map<Element, Heading[]>}} */
const outlineSoFar = oncePerNode(parent => {
  const children = UNHEADED_ROLES.has(roleOf(parent)) ? [] : firstOf(childrenOf(parent), CHILDREN_READ);
  return { all: children.filter(child => child instanceof Element), read: 0, outline: new Map() };
});

/**
 * For each child, the headings in force from there on, the nearest first.
 * @param {Element} parent @param {Element} [last] the children after it need not be read
 */
export function outlineOf(parent, last) {
  const known = outlineSoFar(parent);
  const { all, outline } = known;
  const end = last && all.indexOf(last, known.read) + 1;
  let chain = known.read && outline.get(all[known.read - 1]) || [];
  while (known.read < (end ?? all.length)) {
    const index = known.read++;
    const top = all[index];
    const el = headingAt(top, index) ?? (servesAsHeading(parent, all, index) ? top : null);
    if (chain[0]?.level === TERM_LEVEL && columnsOf(parent) > 1 && index % columnsOf(parent) === 0) chain = chain.slice(1);
    // What a live region says is a state.
    if (el && attr(el, 'aria-live') === null && isInForce(el)) {
      const level = el === top && roleOf(el) !== 'heading' ? TERM_LEVEL : headingLevel(el);
      const follows = chain[0]?.level === level && chain[0].els[0] === all[index - 1];
      chain = [{ els: follows ? [all[index - 1], el] : [el], top, level }, ...chain.filter(over => over.level < level)];
    }
    if (chain.length) outline.set(top, chain);
  }
  return outline;
}

/** Its parent's headings that the child stands under, the nearest first. @param {Element} parent @param {Element} child */
export function headingsOver(parent, child) {
  return outlineOf(parent, child).get(child)?.filter(({ top }) => top !== child) ?? [];
}

/** @param {Element} el */
export const hasTitleClass = el => /(^|[\s_-])(header|heading|title)(\s|$)/i.test(attr(el, 'class') ?? '');
