// The record that a control belongs to: the row, card or section that says what it acts on.
import { oncePerNode } from '../../page/js/still.js';
import { squeeze } from '../../page/js/text.js';
import { attr, own, parentOf, tagOf, traverse } from '../../page/js/tree.js';
import { DIALOG_ROLES, isEditingHost, roleOf } from './role.js';

/**
 * @typedef {object} Belonging
 * @property {Element} el the record
 * @property {boolean} isRow false for a section, of which only the title counts
 * @property {string[]} words its pieces of text, in order
 * @property {string} key the id that the page gave it
 * @property {number} siblings
 */

const ROW_ROLES = new Set(['row', 'listitem', 'article']);
const SECTION_TAGS = new Set(['section', 'form', 'fieldset', 'aside', 'details', 'main', 'body']);
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],legend,summary';
const RECORD_DEPTH = 12;
const PANE_WORDS = 4;
const RECORD_WORDS = 40;
const RECORD_NODES = 400;
const SIBLINGS_COMPARED = 200;

const CLOCK = new RegExp([
  String.raw`\b\d{1,2}:\d\d:\d\d(\.\d+)?( ?[ap]m)?`,
  String.raw`\b(\d+|an?|a few) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?) ago\b`,
  String.raw`(?<=\bin |\()(\d+ ?(s|secs?|seconds?)\b|\d{1,2}:\d\d)`,
  String.raw`\bjust now\b|^now$`,
].join('|'), 'gi');
const IDENTIFIER = /\d{4,}|[\p{L}#][-_/#]?\d|\p{L}(?<!\bis) \d+$/u;
const COUNT = /\(\d[\d,.]*\)|^[\d\s,.:/%]+$|(?<=^|\s)\d[\d,.]*%? \p{Ll}+|\p{Sc} ?\d[\d,.]*|(?<=(: |\bis ))[\d,.:]+$/gu;

/** @param {string} text */
export function withoutClocks(text) {
  return text.replace(CLOCK, '⏱');
}

/** Under a heading, numbers are taken for clocks and counts, unless they are part of an id. @param {string} word */
function paneWord(word) {
  const steady = withoutClocks(word).replace(/(?<![\p{L}#][-_/#]?\d*)\d[\d,.:]*|⏱/gu, '#');
  return /\p{L}|\d/u.test(steady) ? [steady] : [];
}

/** A dialog with no fields asks a question, and its numbers are what it asks about. @param {Element} section @param {string} word */
function titleWord(section, word) {
  const asks = DIALOG_ROLES.has(roleOf(section)) && !section.querySelector('input,textarea,select,[contenteditable]');
  return asks ? withoutClocks(word) : withoutClocks(word).replace(COUNT, '#');
}

const WORDLESS_TAGS = new Set(['select', 'textarea', 'style', 'script', 'svg', 'output']);
const WORDLESS_ROLES = new Set(['alert', 'status', 'log', 'timer', 'combobox', 'listbox', 'menu', 'tooltip', 'progressbar']);

/**
 * What a node adds to a record's words, and whether what is inside it is left out.
 * @type {(node: Node) => {word?: string, closed: boolean, isButton: boolean}}
 */
const partOfRecord = oncePerNode(node => {
  if (!(node instanceof Element)) {
    // A template splits one phrase over adjacent nodes.
    const starts = node instanceof Text && !(node.previousSibling instanceof Text);
    const word = starts && squeeze((node.length > 400 ? node.substringData(0, 400) : node.wholeText).slice(0, 400));
    return { word: word || undefined, closed: true, isButton: false };
  }
  const tag = tagOf(node);
  const role = roleOf(node);
  const alt = tag === 'img' && attr(node, 'alt');
  const closed = WORDLESS_TAGS.has(tag) || WORDLESS_ROLES.has(role) || attr(node, 'aria-live') !== null || isEditingHost(node);
  return { word: alt ? squeeze(alt).slice(0, 400) : undefined, closed, isButton: role === 'button' };
});

/** The record's text, but for `control`'s own, field values and the labels of its buttons. @param {Element} record @param {Element} [control] @param {boolean} [onlyBefore] it */
function wordsOf(record, control, onlyBefore = false) {
  /** @type {string[]} */
  const words = [];
  let nodes = 0;
  traverse(record, node => {
    if (words.length >= RECORD_WORDS || ++nodes > RECORD_NODES || onlyBefore && node === control) return 'stop';
    if (node === record) return true;
    const { word, closed, isButton } = partOfRecord(node);
    if (word !== undefined) words.push(word);
    // A button's label is a state, such as Follow, unless the record has no other words yet.
    return node !== control && !closed && (!isButton || !words.some(each => /\p{L}/u.test(each)));
  });
  return words;
}

/** @param {Element} el */
function lookOf(el) {
  return `${tagOf(el)} ${attr(el, 'class')?.trim().split(/\s+/)[0] ?? ''}`;
}

/** Whether `el` is one of several alike, each with a control like this one. @param {Element} el @param {Element} control */
function isRepeated(el, control) {
  const label = (/** @type {Element} */ part) => squeeze(attr(part, 'aria-label') ?? (part.textContent ?? '').slice(0, 200)) + (attr(part, 'type') ?? '');
  const isField = ['input', 'select', 'textarea'].includes(tagOf(control));
  for (const key of /** @type {const} */ (['previousElementSibling', 'nextElementSibling'])) {
    let sibling = own(el, key);
    for (let tried = 0; sibling && tried < 2; sibling = own(sibling, key), tried++) {
      if (tagOf(sibling) !== tagOf(el)) continue;
      const twins = Array.prototype.slice.call(Element.prototype.getElementsByTagName.call(sibling, tagOf(control)), 0, 20);
      // Fields with labels of their own are told apart by those.
      const alike = !isField && lookOf(sibling) === lookOf(el) && attr(el, 'class') !== null && twins.some(twin => lookOf(twin) === lookOf(control));
      if (alike || twins.some(twin => label(twin) === label(control))) return true;
    }
  }
  return false;
}

/** The words that head a section, if `el` is one. @param {Element} el @param {Element} control @param {string} role */
function titleOf(el, control, role) {
  // A dialog is often reused, with the record's name in its first sentences.
  if (DIALOG_ROLES.has(role)) return wordsOf(el, control).slice(0, PANE_WORDS);
  const first = own(el, 'firstElementChild');
  const heading = first && (Element.prototype.matches.call(first, HEADINGS) ? first : first.firstElementChild?.matches(HEADINGS) && first.firstElementChild);
  if (heading && !heading.contains(control)) {
    // A short pane shows one record under a general heading.
    const isPane = !['body', 'main'].includes(tagOf(el)) && !Element.prototype.querySelector.call(el, 'input,textarea,select,table,ul,ol');
    const title = wordsOf(heading);
    return isPane ? [...title, ...wordsOf(el, control, true).slice(title.length).flatMap(paneWord).slice(0, PANE_WORDS - 1)] : title;
  }
  const label = role === 'group' || role === 'radiogroup' || role === 'region' ? attr(el, 'aria-label') : null;
  return label ? [squeeze(label)] : [];
}

/** @param {Element} el @param {boolean} isRow @param {string[]} words @returns {Belonging} */
function belonging(el, isRow, words) {
  const key = attr(el, 'row-id') ?? attr(el, 'data-id') ?? attr(el, 'data-key') ?? attr(el, 'data-row-key') ?? '';
  return { el, isRow, words, key, siblings: own(own(el, 'parentNode') ?? el, 'childNodes').length };
}

/**
 * @param {Element} control @param {string} name @param {boolean} isRecord the control is a whole row or card
 * @returns {Belonging | undefined}
 */
export function recordOf(control, name, isRecord) {
  if (isRecord) return belonging(control, true, wordsOf(control));
  // A control inside a component is compared with its like by the component's tag.
  let outer = control;
  for (let el = /** @type {Element | null} */ (control), depth = 0; el && depth < RECORD_DEPTH; el = parentOf(el), depth++) {
    const role = roleOf(el);
    const root = Node.prototype.getRootNode.call(outer);
    if (root instanceof ShadowRoot && root.host === el) outer = el;
    if (el === control) continue;
    if (ROW_ROLES.has(role) || isRepeated(el, outer)) {
      const words = wordsOf(el, control);
      // A field beside its own label is named by that label: the rest is help and error text.
      const isLabel = words.length > 0 && name.toLowerCase().startsWith(words[0].toLowerCase()) && 'labels' in control && tagOf(control) !== 'button';
      if (words.length && !isLabel) return belonging(el, true, words);
    }
    const title = titleOf(el, control, role);
    if (title.length) return belonging(el, false, title);
    if (SECTION_TAGS.has(tagOf(el)) && tagOf(el) !== 'form') break;
  }
  return undefined;
}

/** The record as it reads now, even if it no longer looks like one. @param {Belonging} was @param {Element} control */
export function recordNow(was, control) {
  return belonging(was.el, was.isRow, was.isRow ? wordsOf(was.el, control) : titleOf(was.el, control, roleOf(was.el)));
}

/** Whether one of the words tells the record from every sibling. @param {Element} record @param {string[]} words */
function isToldApart(record, words) {
  const unique = new Set(words.filter(word => /\p{L}|\d{4}/u.test(word)));
  for (const key of /** @type {const} */ (['previousElementSibling', 'nextElementSibling'])) {
    let sibling = own(record, key);
    for (let n = 0; sibling && unique.size && n < SIBLINGS_COMPARED; sibling = own(sibling, key), n++) {
      for (const word of wordsOf(sibling)) unique.delete(withoutClocks(word));
    }
  }
  return unique.size > 0;
}

/**
 * Whether two readings are of one record. Text may come and go, clocks and small numbers may
 * tick and a status may change, as long as the record starts as before and unchanged words still
 * tell it from its siblings.
 * @param {Belonging} was @param {Belonging} now
 */
export function isSameRecord(was, now) {
  if (was.key !== now.key) return false;
  if (was.words.join('\n') === now.words.join('\n')) return true;
  const [before, after] = [was, now].map(({ words, isRow }) => words.map(word => (isRow ? withoutClocks(word) : titleWord(was.el, word))));
  const lost = before.filter(word => !after.includes(word));
  const gained = after.filter(word => !before.includes(word));
  if (lost.includes(before[0])) return false;
  // A new line in a dialog may push its last compared words out of reach.
  if (!was.isRow) return !gained.length || lost.every(word => wordsOf(now.el).some(other => titleWord(now.el, other) === word));
  if (lost.length && gained.length) {
    const shape = (/** @type {string} */ word) => word.replace(/\d[\d,.]*/g, '0').replace(/s\b/g, '');
    const ticked = (/** @type {string} */ word) => !IDENTIFIER.test(word) && gained.some(next => shape(next) === shape(word));
    const isNewState = lost.length === 1 && gained.length === 1 && !/\d/.test(lost[0] + gained[0]) &&
      (now.el.previousElementSibling ?? now.el.nextElementSibling) !== null && isToldApart(now.el, before.slice(0, 1));
    if (was.siblings !== now.siblings || !lost.every(ticked) && !isNewState) return false;
  }
  return isToldApart(now.el, before.filter(word => after.includes(word)));
}
