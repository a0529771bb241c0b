// Finds a run of visible words, and selects it.
import { controlAt, editingHostOf, isNativeField, isSensitive, rawValue } from '../control/index.js';
import {
  eachLaidOut, elementAt, isEditable, isInline, isMasked, isSeen, isWithin, nearest, pageRoot, parentOf, printable, Problem, squeeze,
  tagOf, tellHook, typedForm,
} from '../dom/index.js';
import { describe, elementOrPage } from '../ref/index.js';

/** @import { Subject } from '../ref/index.js' */
/** @import { Point } from './aim.js' */

const SEARCHED_CHARS = 2_000_000;

/** @typedef {{node: Text | HTMLInputElement | HTMLTextAreaElement, offset: number}} Place */

/** @type {{node: WeakRef<Place['node']>, offset: number}[]} The start and end of what was found. */
let found = [];

/** The visible text as it is written, and where each of its pieces starts. @param {Element} root */
function flatten(root) {
  let text = '';
  /** @type {Place[]} */
  const pieces = [];
  const add = (/** @type {Place['node']} */ node, /** @type {string} */ data) => {
    pieces.push({ node, offset: text.length });
    text += data;
  };
  eachLaidOut(root, undefined, (node, sight) => {
    const { style } = sight;
    const shows = node instanceof Text ? isSeen(node, sight) : !sight.hidden;
    if (node instanceof Text && !shows) return undefined;
    if (text.length > SEARCHED_CHARS) return 'stop';
    if (node instanceof Text) return isMasked(style) ? undefined : add(node, node.data);
    if (isNativeField(node)) {
      // No run goes into a field, or out of it.
      text += '\ufffc';
      if (shows && !isSensitive(node) && node.selectionStart !== null) add(node, rawValue(node) ?? '');
      text += '\ufffc';
      return false;
    }
    if (tagOf(node) === 'select' || isSensitive(node)) return false;
    if (isInline(style.display) && tagOf(node) !== 'br') return undefined;
    text += ' ';
    return () => { text += ' '; };
  });
  return { text, pieces };
}

/** Spacing, invisible characters and the style of quotes do not count. @param {string} words */
function patternOf(words) {
  const alike = new Map([[' ', '\\s+'], ["'", "['‘’]"], ['"', '["“”]']]);
  const straight = squeeze(words).replace(/[‘’“”]/g, typedForm);
  return [...straight].map(char => alike.get(char) ?? char.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&')).join('[\\xad\\u200b\\u200e\\u200f]*');
}

/** @typedef {{count: Int, rank: Int}} TextMatches those of the best rank: whole words before parts, and the same case before another */

/** @param {{subject?: Subject, words: string}} search @returns {TextMatches} @entry */
export function findWords({ subject, words }) {
  const { text, pieces } = flatten(elementOrPage(subject));
  const part = patternOf(words);
  const whole = `(?<![\\p{L}\\p{N}])${part}(?![\\p{L}\\p{N}])`;
  const placeOf = (/** @type {number} */ at, /** @type {number} */ past) => {
    const { node, offset } = pieces.findLast(piece => piece.offset <= at) ?? pieces[0];
    return { node: new WeakRef(node), offset: at - offset + past };
  };
  for (const [rank, [source, flags]] of [[whole, 'gu'], [whole, 'giu'], [part, 'gu'], [part, 'giu']].entries()) {
    const matches = [...text.matchAll(new RegExp(source, flags))];
    if (!matches.length) continue;
    found = [placeOf(matches[0].index, 0), placeOf(matches[0].index + matches[0][0].length - 1, 1)];
    return { count: matches.length, rank };
  }
  return { count: 0, rank: 0 };
}

function foundPlaces() {
  return found.map(({ node: held, offset }) => {
    const node = held.deref();
    if (node?.isConnected && offset <= (node instanceof Text ? node.data : node.value).length) return { node, offset };
    throw new Problem('STALE_REFERENCE', 'The page changed those words.', 'Look at the page, then try again.', true);
  });
}

/** Just inside the edge of the first or last character. @param {Text} node @param {number} offset @param {boolean} isEnd */
function edgeOf(node, offset, isEnd) {
  const range = new Range();
  range.setStart(node, offset - Number(isEnd));
  range.setEnd(node, offset + Number(!isEnd));
  const { left, width, top, height } = range.getBoundingClientRect();
  const isRight = isEnd !== (getComputedStyle(parentOf(node) ?? pageRoot()).direction === 'rtl');
  return { x: left + width * (isRight ? 0.9 : 0.1), y: top + height / 2 };
}

/**
 * Brings the words into view.
 * @returns {Point[]} where a pointer would press and release to select them; none if it would click a control instead, or cannot reach
 * @entry
 */
export function aimAtWords() {
  const places = foundPlaces();
  const holders = places.map(({ node }) => (node instanceof Text ? parentOf(node) ?? pageRoot() : node));
  const reach = () => places.flatMap(({ node, offset }, i) => {
    const point = node instanceof Text && edgeOf(node, offset, i > 0);
    return point && isWithin(elementAt(point.x, point.y), holders[i]) ? [point] : [];
  });
  if (!isEditable(holders[0]) && places[0].node instanceof Text && holders.every(el => getComputedStyle(el).userSelect === 'none')) {
    throw new Problem('ACTION_FAILED', `The page lets nobody select the text of ${describe(holders[0])}.`, 'Use read to get its words.');
  }
  if (reach().length < 2) holders[0].scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  const isOperable = (/** @type {Element} */ el) => el.matches('label,[draggable=true]') || getComputedStyle(el).cursor === 'pointer' ||
    !isEditable(el) && el !== pageRoot() && controlAt(el, true);
  const points = reach();
  if (points.length < 2 || holders.some(el => nearest(el, isOperable))) return [];
  getSelection()?.removeAllRanges(); // A press on a selection would drag it.
  return points;
}

/** Selects exactly the words. @param {boolean} takesFocus as a press would have @entry */
export function selectWords(takesFocus) {
  const [start, end] = foundPlaces();
  if (takesFocus) tellHook('begin');
  if (!(start.node instanceof Text)) {
    start.node.focus({ preventScroll: true });
    start.node.setSelectionRange(start.offset, end.offset);
    return;
  }
  const holder = parentOf(start.node) ?? pageRoot();
  const focus = isEditable(holder) ? editingHostOf(holder) : document.activeElement;
  if (takesFocus && focus instanceof HTMLElement) focus[isEditable(holder) ? 'focus' : 'blur']();
  getSelection()?.setBaseAndExtent(start.node, start.offset, end.node, end.offset);
}

/** Fails unless the words are selected. @param {string} words @entry */
export function requireSelected(words) {
  const field = found[0]?.node.deref();
  const selected = field instanceof Element
    ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
    : String(getSelection());
  const bare = (/** @type {string} */ text) => typedForm(printable(text).toUpperCase()).replace(/\s/g, '');
  if (bare(selected) !== bare(words)) {
    throw new Problem('ACTION_FAILED', `The page ${selected ? 'changed' : 'cleared'} the selection.`, 'Look at what it did.');
  }
}
