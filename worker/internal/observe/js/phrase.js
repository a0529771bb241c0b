// Whether words are only the part of a control's name that has an element of its own.
import { boxesOf, isInline, isVisible } from '../../page/js/layout.js';
import { isWithin, nearest, parentOf, traverse } from '../../page/js/tree.js';
import { CELL_ROLES, roleOf } from './role.js';

const PHRASE_TEXTS = 100;

/** @param {Element} root */
function wordedTexts(root) {
  /** @type {Text[]} */
  const texts = [];
  traverse(root, node => (node instanceof Text && /[\p{L}\p{N}]/u.test(node.data) && texts.push(node) >= PHRASE_TEXTS ? 'stop' : true));
  return texts;
}

/** Whether no more than a wide space parts the two on one line. @param {Text} a @param {Text} b */
function standsBeside(a, b) {
  return boxesOf(a).some(x => boxesOf(b).some(y => x.top + x.height / 2 > y.top && x.top + x.height / 2 < y.bottom &&
    Math.max(x.left - y.right, y.left - x.right) < x.height));
}

/**
 * "Delete" runs on in "Delete all". A card's title or a row's cell does not, but a command's name is one phrase however it is set.
 * @param {Element} el @param {Element} owner the control that is named by what it holds
 */
export function runsOnIn(el, owner) {
  const texts = wordedTexts(owner);
  const ours = texts.filter(text => isWithin(text, el));
  const { fontFamily } = getComputedStyle(el);
  const blockOf = (/** @type {Text} */ text) => nearest(text, up => up === owner || !isInline(getComputedStyle(up).display));
  const cellOf = (/** @type {Text} */ text) => nearest(text, up => CELL_ROLES.has(roleOf(up)));
  return texts.some(other => {
    const parent = parentOf(other) ?? owner;
    // An icon font draws a word as a picture.
    const family = getComputedStyle(parent).fontFamily;
    if (ours.includes(other) || !isVisible(parent) || family !== fontFamily && /icon|symbol/i.test(family)) return false;
    return ['button', 'menuitem'].includes(roleOf(owner)) || ours.some(text => blockOf(text) === blockOf(other) || cellOf(text) === cellOf(other) && standsBeside(text, other));
  });
}
