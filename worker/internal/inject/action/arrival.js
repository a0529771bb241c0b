// Which controls the mouse must rest on before it presses.
import { attr, firstClassOf, floats, listensFor, nearest, neighboursOf, tagOf } from '../dom/index.js';

/** An item may be wrapped, as a link in an <li> is. */
const ITEM_LEVELS = 2;

/** @param {Element} el */
function isItem(el) {
  const isLike = (/** @type {Element} */ other) => tagOf(other) === tagOf(el) &&
    (firstClassOf(other) === firstClassOf(el) || attr(el, 'role') !== null && attr(other, 'role') === attr(el, 'role'));
  return neighboursOf(el, 2).some(isLike);
}

/**
 * A menu may act on the item that it has highlighted, and a framework may draw anew what the pointer has arrived on.
 * @param {Element} el
 */
export function needsRest(el) {
  return nearest(el, up => listensFor(up, 'hover')) !== null || nearest(el, isItem, ITEM_LEVELS) !== null && floats(el);
}
