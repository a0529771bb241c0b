// Whether words are only the part of a control's name that has an element of its own.
import { CELL_ROLES, roleOf } from '../control/index.js';
import { attr, boxesOf, hasWords, isIconWord, isInline, isVisible, isWithin, nearest, parentOf, tagOf, traverse } from '../dom/index.js';
import { likesOf } from '../record/index.js';

const PHRASE_TEXTS = 100;
const BADGE_COUNT = /^\s*\(?\d{1,3}\+?\)?\s*$/;
const PLAIN_WORD = /^\s*\p{Ll}+(\s|$)/u;
/** The widest gaps within a phrase, as shares of the line's height. */
const PHRASE_GAP = { inRow: 0.4, elsewhere: 1 };

/** Each text with words, and the number of line breaks before it. @param {Element} root */
function wordedTexts(root) {
  /** @type {Map<Text, number>} */
  const texts = new Map();
  let breaks = 0;
  traverse(root, node => {
    if (node instanceof Element && tagOf(node) === 'br') breaks++;
    if (node instanceof Text && hasWords(node.data)) texts.set(node, breaks);
    return texts.size >= PHRASE_TEXTS ? 'stop' : true;
  });
  return texts;
}

/** @param {Text} a @param {Text} b @param {number} gap */
function standsBeside(a, b, gap) {
  return boxesOf(a).some(x => boxesOf(b).some(y => x.top + x.height / 2 > y.top && x.top + x.height / 2 < y.bottom &&
    Math.max(x.left - y.right, y.left - x.right) < gap * x.height));
}

/** A button that only opens its panel, as an accordion's does. @param {Element} el */
export function isDisclosure(el) {
  return roleOf(el) === 'button' && attr(el, 'aria-expanded') !== null && [null, 'false'].includes(attr(el, 'aria-haspopup'));
}

/**
 * "Delete" runs on in "Delete all". A card's title or a row's cell does not, but a command's words are one phrase however they are set.
 * @param {Element} el @param {Element} owner the control that is named by what it holds
 */
export function runsOnIn(el, owner) {
  const lines = wordedTexts(owner);
  const texts = [...lines.keys()];
  const ours = texts.filter(text => isWithin(text, el));
  const { fontSize } = getComputedStyle(el);
  const isCommand = ['button', 'menuitem'].includes(roleOf(owner)) && !isDisclosure(owner);
  const isRow = !isCommand && likesOf(owner).some(like => wordedTexts(like).size === lines.size);
  const blockOf = (/** @type {Text} */ text) => nearest(text, up => up === owner || !isInline(getComputedStyle(up).display));
  const cellOf = (/** @type {Text} */ text) => nearest(text, up => CELL_ROLES.has(roleOf(up)));
  return texts.some(other => {
    const parent = parentOf(other) ?? owner;
    if (ours.includes(other) || !isVisible(parent) || isIconWord(parent)) return false;
    if (isCommand && /^\P{N}*\p{L}/u.test(other.data)) return true;
    if (!isCommand && BADGE_COUNT.test(other.data) && !isWithin(el, parent)) return false;
    const goesOn = PLAIN_WORD.test(other.data) && getComputedStyle(parent).fontSize === fontSize;
    return ours.some(text => blockOf(text) === blockOf(other) && (goesOn || lines.get(text) === lines.get(other)) ||
      cellOf(text) === cellOf(other) && standsBeside(text, other, isRow && !goesOn ? PHRASE_GAP.inRow : PHRASE_GAP.elsewhere));
  });
}
