// The words by which a record is known.
import { FIELD_TAGS, isEditingHost, roleOf } from '../control/index.js';
import { attr, childrenOf, oncePerNode, squeeze, tagOf } from '../dom/index.js';

const RECORD_WORDS = 40;
const RECORD_NODES = 400;
const WORDLESS_TAGS = new Set(['select', 'textarea', 'style', 'script', 'svg', 'output']);
const WORDLESS_ROLES = new Set(['alert', 'status', 'log', 'timer', 'combobox', 'listbox', 'menu', 'tooltip', 'progressbar']);
const VALUELESS_TYPE = /^(hidden|checkbox|radio|button|submit|reset|image)$/i;

/** @typedef {{node: Node, word: string, isButton: boolean, end: number}} Piece end: the index after the pieces inside it */

/** A record's elements and texts in reading order, read once for all its controls. @type {(record: Element) => Piece[]} */
const piecesOf = oncePerNode(record => {
  /** @type {Piece[]} */
  const pieces = [];
  let nodesLeft = RECORD_NODES;
  // Some of the words will be the control's own.
  let wordsLeft = 1.5 * RECORD_WORDS;
  /** @param {Element} parent @param {boolean} inButton */
  const add = (parent, inButton) => {
    const children = childrenOf(parent);
    for (let i = 0; i < children.length && wordsLeft > 0 && nodesLeft-- > 0; i++) {
      const node = children[i];
      if (node instanceof Element) {
        const tag = tagOf(node);
        const role = roleOf(node);
        const piece = {
          node, word: tag === 'img' ? squeeze(attr(node, 'alt') ?? '').slice(0, 400) : '', isButton: role === 'button', end: 0,
        };
        pieces.push(piece);
        if (!WORDLESS_TAGS.has(tag) && !WORDLESS_ROLES.has(role) && attr(node, 'aria-live') === null && !isEditingHost(node)) {
          add(node, inButton || piece.isButton);
        }
        piece.end = pieces.length;
      } else if (node instanceof Text && !(children[i - 1] instanceof Text)) {
        // A template splits one phrase over adjacent nodes.
        const text = node.length > 400
          ? node.substringData(0, 400)
          : children[i + 1] instanceof Text ? node.wholeText.slice(0, 400) : node.data;
        const word = squeeze(text);
        if (word) pieces.push({ node, word, isButton: false, end: pieces.length + 1 });
        if (word && !inButton) wordsLeft--;
      }
    }
  };
  add(record, false);
  return pieces;
});

/**
 * The record's text, but for `control`'s own, field values and the labels of its buttons.
 * @param {Element} record @param {Element} [control] @param {boolean} [onlyBefore] it @param {(node: Node) => boolean} [skip]
 */
export function wordsOf(record, control, onlyBefore = false, skip) {
  const pieces = piecesOf(record);
  /** @type {string[]} */
  const words = [];
  let hasLetters = false;
  for (let i = 0; i < pieces.length && words.length < RECORD_WORDS;) {
    const { node, word, isButton, end } = pieces[i];
    if (onlyBefore && node === control) break;
    if (word) words.push(word);
    hasLetters ||= word !== '' && /\p{L}/u.test(word);
    // A button's label is a state, such as Follow, unless the record has no other words yet.
    i = node === control || isButton && hasLetters || skip?.(node) ? end : i + 1;
  }
  return words;
}

/** @param {Element} record @param {string} word */
export function nodeOfWord(record, word) {
  return piecesOf(record).find(piece => piece.word === word)?.node;
}

/** The record's fields that show a value. @type {(record: Element) => Element[]} */
export const fieldsOf = oncePerNode(record => piecesOf(record).map(({ node }) => node).filter(node => node instanceof Element)
  .filter(el => (FIELD_TAGS.has(tagOf(el)) ? !VALUELESS_TYPE.test(attr(el, 'type') ?? '') : isEditingHost(el))));
