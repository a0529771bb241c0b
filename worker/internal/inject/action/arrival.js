// Which controls the mouse must rest on before it presses.
import {
  attr, firstClassOf, floats, hasWords, imminentWorkDone, listensFor, nearest, neighboursOf, prop, tagOf, tellHook,
} from '../dom/index.js';

/** An item may be wrapped, as a link in an <li> is. */
const ITEM_LEVELS = 2;
const REST_FRAMES = 3;

/** @param {Element} el */
function isItem(el) {
  const isLike = (/** @type {Element} */ other) => tagOf(other) === tagOf(el) &&
    (firstClassOf(other) === firstClassOf(el) || attr(el, 'role') !== null && attr(other, 'role') === attr(el, 'role'));
  return neighboursOf(el, 2).some(isLike);
}

/**
 * A menu may act on the item that it has highlighted, and a framework may draw an icon anew as the pointer arrives.
 * @param {Element} el
 */
export function needsRest(el) {
  const hearsHover = () => nearest(el, up => listensFor(up, 'hover')) !== null;
  if (nearest(el, isItem, ITEM_LEVELS)) return floats(el) || hearsHover();
  return prop(el, 'firstElementChild') !== null && !hasWords(prop(el, 'textContent')) && hearsHover();
}

/** Comes between the pointer's arrival and its press, which begins the action proper. @entry */
export async function awaitArrival() {
  await imminentWorkDone(REST_FRAMES);
  tellHook('begin');
}
