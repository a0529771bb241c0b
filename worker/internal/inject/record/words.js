// The words by which a record is known.
import { FIELD_TAGS, isEditingHost, roleOf } from '../control/index.js';
import { attr, boxOf, childrenOf, oncePerNode, parentOf, squeeze, tagOf } from '../dom/index.js';

const RECORD_WORDS = 40;
const RECORD_NODES = 400;
const WORD_CHARS = 400;
const WORDLESS_TAGS = new Set(['select', 'textarea', 'style', 'script', 'svg', 'canvas', 'output']);
const WORDLESS_ROLES = new Set(['alert', 'status', 'log', 'timer', 'combobox', 'listbox', 'menu', 'tooltip', 'progressbar']);
const VALUELESS_TYPE = /^(hidden|checkbox|radio|button|submit|reset|image)$/i;

/** @typedef {{node: Node, word: string, isButton: boolean, isField: boolean, end: number}} Piece end: the index past those inside it */

/** Elements and texts in reading order. @param {Element} root @param {(el: Element) => boolean} [isClosed] its inside is not read */
export function readPieces(root, isClosed) {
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
        const word = tag === 'img' ? squeeze(attr(node, 'alt') ?? '').slice(0, WORD_CHARS) : '';
        const isEditor = isEditingHost(node);
        const piece = { node, word, isButton: role === 'button', isField: FIELD_TAGS.has(tag) ? isValueField(node) : isEditor, end: 0 };
        pieces.push(piece);
        const isWordless = isEditor || WORDLESS_TAGS.has(tag) || WORDLESS_ROLES.has(role) || attr(node, 'aria-live') !== null;
        if (!isWordless && !isClosed?.(node)) add(node, inButton || piece.isButton);
        piece.end = pieces.length;
      } else if (node instanceof Text && !(i > 0 && children[i - 1] instanceof Text)) {
        // A template splits one phrase over adjacent nodes.
        const isSplit = i + 1 < children.length && children[i + 1] instanceof Text && node.length < WORD_CHARS;
        const word = squeeze(isSplit ? node.wholeText.slice(0, WORD_CHARS) : node.substringData(0, WORD_CHARS));
        if (word) pieces.push({ node, word, isButton: false, isField: false, end: pieces.length + 1 });
        if (word && !inButton) wordsLeft--;
      }
    }
  };
  add(root, false);
  const field = pieces.findIndex(({ isField }) => isField);
  if (field >= 0) dropFieldsOwnWords(pieces, field);
  return pieces;
}

/**
 * A page measures its fields with unseen copies of their values, and hangs suggestions under them.
 * @param {Piece[]} pieces @param {number} field the index of the first
 */
function dropFieldsOwnWords(pieces, field) {
  let listEnd = 0;
  for (const [i, piece] of pieces.entries()) {
    const { node, word, end } = piece;
    if (i > field && i >= listEnd && end > i + 1 && hangsUnder(node, pieces[field].node)) listEnd = end;
    if (word && (i < listEnd || getComputedStyle(parentOf(node) ?? document.body).visibility === 'hidden')) piece.word = '';
  }
}

/** @param {Node} el @param {Node} field */
function hangsUnder(el, field) {
  if (!(el instanceof Element && field instanceof Element)) return false;
  const { position, display } = getComputedStyle(el);
  return position === 'absolute' && (display === 'none' || boxOf(el).top >= boxOf(field).bottom - 1);
}

/** Read once for all of a record's controls. @type {(record: Element) => Piece[]} */
export const piecesOf = oncePerNode(readPieces);

/**
 * The record's text, but for `control`'s own, field values and the labels of its buttons.
 * @param {Element} record @param {Element} [control] @param {boolean} [onlyBefore] it @param {(el: Element) => boolean} [skip]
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
    i = node === control || isButton && hasLetters || skip && node instanceof Element && skip(node) ? end : i + 1;
  }
  return words;
}

/** Whether it is a field that shows a value. @param {Node} node @returns {node is Element} */
export function isValueField(node) {
  return node instanceof Element && (FIELD_TAGS.has(tagOf(node)) ? !VALUELESS_TYPE.test(attr(node, 'type') ?? '') : isEditingHost(node));
}

/** @type {(record: Element) => Element[]} */
export const fieldsOf = oncePerNode(record =>
  piecesOf(record).filter(({ isField }) => isField).map(({ node }) => /** @type {Element} */ (node)));
