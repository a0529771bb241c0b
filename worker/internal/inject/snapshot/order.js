// The order in which a person reads an element's children, where that is not the order of the markup.
import { attr, boxOf, firstClassOf, isBare, liesIn, prop, tagOf } from '../dom/index.js';

/** @import { Sight } from '../dom/index.js' */

const SORTED_ROWS = 1000;
const PLACED_CHILDREN = 200;

/** A virtual grid keeps its rows in any order. @param {Element} el @param {Element} first */
function byIndex(el, first) {
  const key = isBare(first) ? undefined : ['aria-rowindex', 'aria-colindex'].find(name => attr(first, name) !== null);
  if (!key) return undefined;
  const indexed = [...el.children].map(child => ({ child, index: Number(attr(child, key) ?? NaN) }));
  if (indexed.some(({ index }) => Number.isNaN(index))) return undefined;
  return indexed.sort((a, b) => a.index - b.index).map(({ child }) => child);
}

/** @param {Node} node @returns {node is Element} */
function isPlaced(node) {
  return node instanceof Element && getComputedStyle(node).position === 'absolute';
}

/** @param {Element[]} els */
function areAlike(els) {
  return els.length > 1 && els.every(el => tagOf(el) === tagOf(els[0]) && firstClassOf(el) === firstClassOf(els[0]));
}

/** A block that is placed over one of like rows, as a booking is over its room, follows that row. @param {ArrayLike<Node>} nodes */
function byPlace(nodes) {
  const all = Array.from(nodes).filter(node => node instanceof Element || node instanceof Text && /\S/.test(node.data));
  if (!all.every(node => node instanceof Element) || ![all[0], all.at(-1)].some(node => node && isPlaced(node))) return undefined;
  const way = getComputedStyle(all[0]).direction === 'rtl' ? -1 : 1;
  const placed = all.filter(isPlaced).map(el => ({ el, box: boxOf(el) }))
    .sort((a, b) => Math.round(a.box.top - b.box.top) || way * (a.box.left - b.box.left));
  const rows = all.filter(el => getComputedStyle(el).position !== 'absolute');
  if (!rows.length) return areAlike(all) ? placed.map(({ el }) => el) : undefined;
  if (!areAlike(rows.slice(rows.length > 2 ? 1 : 0))) return undefined;
  const boxes = rows.map(boxOf);
  const over = Map.groupBy(placed, ({ box }) => {
    const [x, y] = [box.left + box.width / 2, box.top + Math.min(box.height / 2, 8)];
    return rows[boxes.findLastIndex(row => liesIn({ left: x, right: x, top: y, bottom: y }, row))];
  });
  const moved = new Set([...over].flatMap(([row, blocks]) => (row ? blocks.map(({ el }) => el) : [])));
  return moved.size ? all.filter(el => !moved.has(el)).flatMap(el => [el, ...over.get(el)?.map(block => block.el) ?? []]) : undefined;
}

/** @param {Sight} sight @param {ArrayLike<Node>} nodes */
export function inReadingOrder({ el, isPositioned }, nodes) {
  const first = nodes.length > 1 && nodes.length <= SORTED_ROWS && prop(el, 'firstElementChild');
  if (!first || !(first instanceof HTMLElement)) return nodes;
  return byIndex(el, first) ?? (isPositioned && nodes.length <= 2 * PLACED_CHILDREN ? byPlace(nodes) : undefined) ?? nodes;
}
