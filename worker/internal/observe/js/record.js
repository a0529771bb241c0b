// The record that a control belongs to: the row, card or section that says what it acts on.
import { shadowOf } from '../../page/js/bridge.js';
import { areaOf, boxOf } from '../../page/js/layout.js';
import { whileStill } from '../../page/js/still.js';
import { squeeze } from '../../page/js/text.js';
import { attr, own, parentOf, tagOf } from '../../page/js/tree.js';
import { echoesTyping } from './echo.js';
import { ownHeadings } from './heading.js';
import { DIALOG_ROLES, roleOf } from './role.js';
import { KIN, surroundOf } from './surround.js';
import { wordsOf } from './words.js';

/** @import { Surround } from './surround.js' */

/** @typedef {(el: Element, control: Element) => string[]} Reading */

/**
 * @typedef {object} Belonging
 * @property {Element} el the record
 * @property {boolean} isRow false for a section, of which only the title counts
 * @property {string[]} words its pieces of text, in order
 * @property {Reading} read what gave the words
 * @property {string} key the id that the page gave it
 * @property {number} siblings
 * @property {Belonging[]} [others] the control's other records, which must hold too
 */

const ROW_ROLES = new Set(['row', 'listitem', 'article']);
const SECTION_TAGS = new Set(['section', 'form', 'fieldset', 'aside', 'details', 'main', 'body']);
const WRAPPER_TAGS = new Set(['div', 'span', 'td', 'p', 'h2', 'h3', 'h4']);
const PAGER = /^(next|prev(ious)?)( (page|day|week|month|year))?$|^[‹›«»<>←→]+$/i;
const RECORD_DEPTH = 12;
const PANE_WORDS = 4;
const SIBLINGS_COMPARED = 200;

const CLOCK = new RegExp([
  String.raw`\b\d{1,2}:\d\d:\d\d(\.\d+)?( ?[ap]m)?`,
  String.raw`\b(\d+|an?|a few) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?) ago\b`,
  String.raw`(?<=\bin |\()(\d+ ?(s|secs?|seconds?)\b|\d{1,2}:\d\d)`,
  String.raw`\bjust now\b|^now$`,
].join('|'), 'gi');
const IDENTIFIER = /\d{4,}|[\p{L}#][-_/#]?\d|\p{L}(?<!\bis) \d+$/u;
const COUNT = /\(\d[\d,.]*\)|^[\d\s,.:/%]+$|(?<=^|[\s(])\d[\d,.]*%? \p{Ll}+|\p{Sc} ?\d[\d,.]*|(?<=(: |\bis ))[\d,.:]+$/gu;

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
  return asks || /^\d{4,}$/.test(word) ? withoutClocks(word) : withoutClocks(word).replace(COUNT, '#');
}

/** The words that head a section, if `el` is one. @type {Reading} */
function titleOf(el, control) {
  const surround = surroundOf(el);
  const { role } = surround;
  // A dialog is often reused, with the record's name in its first sentences.
  if (DIALOG_ROLES.has(role)) return wordsOf(el, control).slice(0, PANE_WORDS);
  const title = surround.titleFor(control);
  if (title) {
    const words = [...title.words];
    for (const word of title.isPane ? wordsOf(el, control, true).slice(words.length) : []) {
      if (words.push(...paneWord(word)) >= title.words.length + PANE_WORDS - 1) break;
    }
    return words;
  }
  const label = role === 'group' || role === 'radiogroup' || role === 'region' ? attr(el, 'aria-label') : null;
  return label ? [squeeze(label)] : [];
}

/** A record around another has the words that are left without that one and its like. @param {Element | undefined} inner @returns {Reading} */
function readingAround(inner) {
  const list = inner && own(inner, 'parentNode');
  return (el, control) => wordsOf(el, control, false, inner && (node => node instanceof Element && tagOf(node) === tagOf(inner) && own(node, 'parentNode') === list));
}

/** @param {Element} el */
function hostOf(el) {
  const root = Node.prototype.getRootNode.call(el);
  return root !== document && root instanceof ShadowRoot ? root.host : null;
}

/** @param {Node | null} node @param {'previousSibling' | 'nextSibling'} onward */
function isEdge(node, onward) {
  return !node || node instanceof Text && !node[onward] && node.length < 100 && !node.data.trim();
}

/** The control, or the outermost of the plain wrappers that hold nothing else. @param {Element} control */
function wrapped(control) {
  for (let el = control; ;) {
    if (!isEdge(own(el, 'nextSibling'), 'nextSibling') || !isEdge(own(el, 'previousSibling'), 'previousSibling')) return el;
    const parent = own(el, 'parentElement');
    if (!parent || !WRAPPER_TAGS.has(tagOf(parent)) || attr(parent, 'role') !== null || shadowOf(parent)) return el;
    el = parent;
  }
}

/** What searches, pages on, or leads to another page or tab, means the same under any heading. @param {Element} control @param {string} name */
function leadsAway(control, name) {
  const role = roleOf(control);
  return role === 'tab' || role === 'searchbox' || PAGER.test(name) || role === 'link' && /^(?!javascript:)[^#]|^#!?\//.test(attr(control, 'href') ?? '');
}

/** A row that shows nothing but the control, and perhaps a separator or a tooltip. @param {Belonging} row @param {Element} control */
function onlyWraps({ el, words }, control) {
  if (!words.some(word => /[\p{L}\p{N}]/u.test(word))) return true;
  return words.length === 1 && own(el, 'firstElementChild') === control && !ROW_ROLES.has(roleOf(el)) && areaOf(boxOf(el)) < 1.2 * areaOf(boxOf(control));
}

/**
 * The nearest row or section is the record. It may be the same for every record that the page
 * shows in turn, as a group named "Actions" is, so rows and headings further out count as well.
 * @param {Element} control @param {string} name
 */
function recordsAround(control, name) {
  /** @type {Belonging[]} The one that says the most comes first. */
  const records = [];
  /** @type {Surround | undefined} The last row or section that was passed. */
  let inner;
  /** @type {Belonging | undefined} */
  let wrapper;
  let isListed = false;
  const isLink = leadsAway(control, name);
  let under = isLink ? 0 : 7;
  // A control inside a component is compared with its like by the component's tag.
  let outer = control;
  let host = hostOf(outer);
  const first = wrapped(control);
  const parent = parentOf(first);
  /** @type {Surround | undefined} */
  let child;
  for (let at = parent && surroundOf(parent), depth = 1; at && depth < RECORD_DEPTH; child = at, at = at.parent(), depth++) {
    const { el, role, tag } = at;
    if (el === host) host = hostOf(outer = el);
    if (at.isMute) continue;
    if ((isListed || inner && isLink) && !at.mayBeInRow(RECORD_DEPTH)) break;
    /** @type {Element | undefined} */
    let titled;
    if (!inner) {
      const kin = ROW_ROLES.has(role) ? KIN.named : at.kinship(outer);
      const words = kin > (wrapper ? KIN.alike : KIN.none) ? wordsOf(el, control) : [];
      // A field beside its own label is named by that label: the rest is help and error text.
      if (words.length && !('labels' in control && tagOf(control) !== 'button' && name.toLowerCase().startsWith(words[0].toLowerCase()))) {
        const row = at.belonging(true, wordsOf, control, words);
        if (onlyWraps(row, control)) {
          records.push(wrapper = row);
        } else {
          records.unshift(row);
          inner = at;
          isListed = kin > KIN.alike;
        }
      } else {
        titled = at.titleFor(control)?.el;
        const title = titled || role ? titleOf(el, control) : [];
        const section = title.length ? at.belonging(false, titleOf, control, title) : undefined;
        if (section) records.splice(wrapper?.isRow === false ? records.length : 0, 0, section);
        if (section && !titled && role.endsWith('group')) wrapper = section;
        else if (section || SECTION_TAGS.has(tag) && tag !== 'form') inner = at;
      }
    } else if ((role === 'row' || role === 'listitem') && inner.role !== 'row' && inner.role !== 'article' || at.kinship(outer, true) === KIN.named) {
      const row = at.belonging(true, readingAround(records.length ? inner.el : undefined), control);
      if (row.words.length || row.key) records.push(row);
      isListed ||= row.words.length > 0;
      inner = at;
    } else if (DIALOG_ROLES.has(role) && !isListed) {
      records.push(at.belonging(false, titleOf, control));
    }
    if (DIALOG_ROLES.has(role)) break;
    // A list's heading often says what is selected or searched for, and its rows stay what they were.
    if (!isListed && under > 1 && (at.headings ??= ownHeadings(el)).length) {
      const { level, record } = (child ?? surroundOf(first)).headedIn(at, control, under, titled);
      if (record) records.push(record);
      under = level;
    }
    if (role === 'navigation') under = 0;
    at.isMute = !role && at.likes?.length === 0 && at.title === null && at.headings?.length === 0 && !SECTION_TAGS.has(tag);
    if (tag === 'main' || tag === 'aside' || tag === 'body') break;
  }
  return records.filter(({ words, key }) => words.length || key);
}

/**
 * @param {Element} control @param {string} name @param {boolean} isRecord the control is a whole row or card
 * @returns {Belonging | undefined}
 */
export function recordOf(control, name, isRecord) {
  return whileStill(() => {
    if (isRecord) return surroundOf(control).belonging(true, wordsOf, control);
    const records = recordsAround(control, name);
    return records.length > 1 ? { ...records[0], others: records.slice(1) } : records[0];
  });
}

/** The record as it reads now, even if it no longer looks like one. @param {Belonging} was @param {Element} control */
export function recordNow(was, control) {
  return surroundOf(was.el).belonging(was.isRow, was.read, control);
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
 * @param {Belonging} was @param {Belonging} now @param {Element} control
 */
export function isSameRecord(was, now, control) {
  if (was.key !== now.key) return false;
  if (was.words.join('\n') === now.words.join('\n')) return true;
  if (!was.isRow && echoesTyping(now.words.filter(word => !was.words.includes(word)).join(' '), control)) return true;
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
