// Tells a panel that has just opened from lines that were only drawn again. A panel is built unlike all that was shown before.
import { roleOf } from '../control/index.js';
import { areaInView, attr, childrenOf, firstClassOf, firstOf, isRendered, pageRoot, parentOf, tagOf, visibleText } from '../dom/index.js';

/** @import { Seen } from './diff.js' */

const PANELS_KEPT = 20;
const ELEMENTS_SEARCHED = 3000;
/** An element with more siblings than this is one of a list. */
const PANEL_SIBLINGS = 10;
const SINGLE_ITEMS = new Set(['button', 'link', 'textbox', 'searchbox']);

/** @typedef {{key: string, outer: Shape | undefined, inner: Map<string, Shape>}} Shape the kinds of an element and of its ancestors */

/** @type {WeakMap<Element, Shape>} An element keeps the shape that it first had, whatever classes come and go. */
const shapes = new WeakMap();
/** @type {Shape} */
const rootShape = { key: '', outer: undefined, inner: new Map() };
const KINDS_KEPT = 200;

/** Elements that are built alike have the same shape. @param {Element} el */
export function shapeOf(el) {
  const path = [];
  let shape;
  for (let up = /** @type {Element | null} */ (el); up && !(shape = shapes.get(up)); up = parentOf(up)) path.push(up);
  shape ??= rootShape;
  for (const part of path.reverse()) {
    const key = `${tagOf(part)} ${firstClassOf(part) || (attr(part, 'id') ?? '')}`.replace(/\d+/g, '');
    if (shape.inner.size >= KINDS_KEPT) shape.inner.clear();
    /** @type {Shape} */
    const inner = shape.inner.get(key) ?? { key, outer: shape, inner: new Map() };
    shape.inner.set(key, inner);
    shapes.set(part, shape = inner);
  }
  return shape;
}

/** The shapes of the lines' blocks, and of all around them. @param {Seen[]} lines */
export function shapesIn(lines) {
  /** @type {Set<Shape>} */
  const all = new Set();
  for (const { shape } of lines) {
    for (let up = /** @type {Shape | undefined} */ (shape); up && !all.has(up); up = up.outer) all.add(up);
  }
  return all;
}

/** The lines' blocks that still exist, and all around them. @param {Seen[]} lines */
function holdersOf(lines) {
  /** @type {Set<Element>} */
  const all = new Set();
  for (const { block } of lines) {
    for (let up = block.deref() ?? null; up && !all.has(up); up = parentOf(up)) all.add(up);
  }
  return all;
}

/** The panels in view that had no part in the lines shown before. @param {Seen[]} before @param {Set<Node>} changed */
export function findPanels(before, changed) {
  const [known, holders] = [shapesIn(before), holdersOf(before)];
  const blocks = new Set(before.map(({ shape }) => shape));
  const panels = [];
  /** @type {Set<Element>} What lies in a line that was shown has no shape among them, and yet is not new. */
  const inLines = new Set();
  /** @type {Element[]} */
  const queue = [pageRoot()];
  for (const parent of queue) {
    const children = firstOf(childrenOf(parent), ELEMENTS_SEARCHED - queue.length).filter(node => node instanceof Element);
    const standsOut = children.length <= PANEL_SIBLINGS && children.some(el => holders.has(el));
    for (const el of children) {
      if (!isRendered(el) || SINGLE_ITEMS.has(roleOf(el))) continue;
      if (!known.has(shapeOf(el)) && (inLines.has(parent) || blocks.has(shapeOf(parent)))) inLines.add(el);
      const isNew = !known.has(shapeOf(el)) || standsOut && changed.has(el) && !holders.has(el) && !known.has(shapeOf(firstChildOf(el)));
      if (isNew && (!inLines.has(el) || standsApart(el, changed)) && areaInView(el) > 0) panels.push(el);
      else queue.push(el);
    }
  }
  return panels.slice(0, PANELS_KEPT);
}

/** Whether it has come as more than a piece of its line. @param {Element} el @param {Set<Node>} changed */
function standsApart(el, changed) {
  const { display, position } = getComputedStyle(el);
  return (changed.has(el) || position === 'absolute' || position === 'fixed') && !/^(inline|table-cell)/.test(display) &&
    visibleText(el, { limit: 1 }) !== '';
}

/** @param {Element} el */
function firstChildOf(el) {
  return firstOf(childrenOf(el), PANEL_SIBLINGS).find(node => node instanceof Element) ?? el;
}
