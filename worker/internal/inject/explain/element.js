// Describes one element for tab_inspect. It changes nothing, and reads no field's value.
import { asControl } from '../control/index.js';
import {
  anyOf, attr, boxOf, clip, firstOf, fold, isRendered, isVisible, pageRoot, Problem, prop, sightAt, tagOf, traverse, weakly, withMemo,
} from '../dom/index.js';
import { describe, elementOf, remember } from '../ref/index.js';
import { findProblems, markupName } from './problems.js';

/** @import { Subject } from '../ref/index.js' */

const INHERITED = anyOf([
  /^(--|color$|font|line-height|letter-|word-|white-space|visibility|cursor|direction|list-style|pointer-events|writing-mode)/,
  /^(text-(align|indent|transform|shadow|wrap)|overflow-wrap|hyphens|tab-size|fill|stroke|caret-color|accent-color)/,
]);
const VALUE_CHARS = 300;
const HIDDEN_NAME_CHARS = 300;

/** @type {WeakRef<Element>[]} The inspected element, and then those that its problems blame. */
let involved = [];

/** @param {CSSStyleDeclaration} style */
function layoutOf(style) {
  const usual = ['', '0px', 'static', 'auto', 'content-box'];
  return ['display', 'position', 'z-index', 'box-sizing', 'margin', 'border-width', 'padding']
    .flatMap(name => (usual.includes(style.getPropertyValue(name)) ? [] : [`${name}: ${style.getPropertyValue(name)}`])).join('; ');
}

/** The properties that a shorthand sets. @param {string} name */
function longhandsOf(name) {
  const { style } = /** @type {HTMLElement} */ (document.createElementNS('http://www.w3.org/1999/xhtml', 'p'));
  style.setProperty(name, 'initial');
  return [...style];
}

/** @typedef {{name: string, value: string, longhands: string[], isInherited: boolean}} Computed */

/** @param {Element} el @param {string} given @returns {Computed} */
function computed(el, given) {
  const name = given.startsWith('--') ? given : given.replace(/(?<=[a-z])[A-Z]/g, '-$&').toLowerCase();
  if (!CSS.supports(name, 'initial')) throw new Problem('INVALID_ARGUMENT', `${name} is no CSS property.`, 'Check its spelling.');
  const isInherited = INHERITED.test(name);
  return { name, value: clip(getComputedStyle(el).getPropertyValue(name), VALUE_CHARS), longhands: longhandsOf(name), isInherited };
}

/** @typedef {{x: number, y: number, width: number, height: number, layout: string}} Placed @go protocol.ElementBox */
/** @typedef {{element: Int, longhands: string[]}} Blame element: for involvedElement */
/** @typedef {{kind: string, message: string, blame: Blame[]}} Trouble */
/**
 * @typedef {object} Explained
 * @property {string} element
 * @property {string} shown
 * @property {Placed | undefined} [box]
 * @property {boolean} isRTL
 * @property {Trouble[]} problems
 * @property {Computed[]} values
 */

/** @param {{subject: Subject, properties: string[]}} query @returns {Explained} @entry */
export function explainElement({ subject, properties }) {
  const el = elementOf(subject);
  return withMemo(() => {
    const style = getComputedStyle(el);
    const [x, y, width, height] = /** @type {const} */ (['x', 'y', 'width', 'height']).map(key => Math.round(10 * boxOf(el)[key]) / 10);
    involved = [weakly(el)];
    const problems = findProblems(el).map(({ kind, message, blame }) => ({
      kind, message, blame: blame.map(([by, names]) => ({ element: involved.push(weakly(by)) - 1, longhands: names.flatMap(longhandsOf) })),
    }));
    return {
      element: markupName(el), shown: isVisible(el) && !sightAt(el).hidden ? describe(el) : '', isRTL: style.direction === 'rtl', problems,
      box: isRendered(el) || width || height ? { x, y, width, height, layout: layoutOf(style) } : undefined,
      values: (properties ?? []).map(name => computed(el, name)),
    };
  });
}

/** @param {Int} index @returns {Node | undefined} @entry */
export function involvedElement(index) {
  return involved[index]?.deref();
}

/**
 * The innermost elements that have just these words, or this label, and do not show. A target finds only what does.
 * @param {string} words @returns {Int[]} handles
 * @entry
 */
export function matchHidden(words) {
  const wanted = fold(words);
  const says = (/** @type {string | null} */ text) => text && text.length < HIDDEN_NAME_CHARS && fold(text) === wanted;
  /** @type {Set<Element>} */
  const found = new Set();
  traverse(pageRoot(), node => {
    if (!(node instanceof Element) || ['script', 'style'].includes(tagOf(node))) return false;
    const isLeaf = prop(node, 'childElementCount') < 5 && !firstOf(prop(node, 'children'), 5).some(child => says(child.textContent));
    if (says(attr(node, 'aria-label')) || isLeaf && firstOf(prop(node, 'childNodes'), 9).some(child => child instanceof Text) &&
      says(prop(node, 'textContent'))) found.add(node);
    return found.size > 1 ? 'stop' : true;
  });
  return [...found].map(el => remember({ ...asControl(el), el }));
}
