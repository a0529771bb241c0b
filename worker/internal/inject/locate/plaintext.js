// Finds the elements that show some words, whether or not they are controls.
import {
  fold, foldFor, isIconWord, isVisible, isWithin, nearest, pageRoot, parentOf, tagOf, traverse, visibleLine, visibleText, wordMatch,
} from '../dom/index.js';

/** Words may be split over this many levels of inline elements. */
const SPLIT_DEPTH = 4;
const WRAPPED_CHARS = 300;

/** The innermost visible elements that show the words. @param {string} text @param {'whole' | 'start' | 'part'} extent */
export function elementsWithText(text, extent) {
  const folded = foldFor(text);
  const wanted = folded(text);
  const bare = fold(text);
  /** @type {Set<Element>} */
  const found = new Set();
  /** @type {Set<Element>} */
  const tried = new Set();
  const isUnaskedIcon = (/** @type {Element} */ el) => isIconWord(el) && !wordMatch([text], fold(el.textContent));
  traverse(pageRoot(), node => {
    if (node instanceof Element) return !['script', 'style', 'textarea', 'select'].includes(tagOf(node));
    const piece = node instanceof Text && /\S/.test(node.data) ? fold(node.data) : '';
    if (!piece || !(piece.includes(bare) || bare.includes(piece) || extent === 'part' && piece.includes(bare.split(' ')[0]))) return false;
    for (let el = parentOf(node), depth = 0; el && depth < SPLIT_DEPTH && !tried.has(el); el = parentOf(el), depth++) {
      tried.add(el);
      const limit = extent === 'part' ? Infinity : piece.length + 4 * wanted.length + 1000;
      const shown = folded(visibleText(el, { limit, skip: isUnaskedIcon }));
      if (!shown.includes(wanted)) continue;
      if ((extent === 'part' || (extent === 'start' ? shown.startsWith(wanted) : shown === wanted)) && isVisible(el)) found.add(el);
      break;
    }
    return false;
  });
  const all = [...found];
  return all.length > 200 ? all : all.filter(el => !all.some(inner => inner !== el && isWithin(inner, el)));
}

/** The outermost element that shows nothing but its words. @param {Element} el */
export function wrapperOf(el, words = visibleLine(el, WRAPPED_CHARS)) {
  return nearest(el, up => parentOf(up) === document.body || visibleLine(parentOf(up) ?? up, WRAPPED_CHARS) !== words) ?? el;
}
