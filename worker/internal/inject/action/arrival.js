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
 * A menu or a rating may act on the item that it has highlighted, and frameworks take their time over the pointer's arrival.
 * @param {Element} el
 */
export function needsRest(el) {
  return nearest(el, isItem, ITEM_LEVELS) !== null && (floats(el) || nearest(el, up => listensFor(up, 'hover')) !== null);
}
