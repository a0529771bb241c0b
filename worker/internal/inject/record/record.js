// The record that a control belongs to: the row, card or section that says what it acts on.
import { DIALOG_ROLES, roleOf } from '../control/index.js';
import { areaOf, attr, boxOf, hasWords, parentOf, prop, rootOf, shadowOf, squeeze, tagOf, withMemo } from '../dom/index.js';
import { ownHeadings } from './heading.js';
import { siblingsOf, SIMILARITY } from './siblings.js';
import { withoutClocks } from './volatility.js';
import { wordsOf } from './words.js';

/** @import { Siblings } from './siblings.js' */

/** @typedef {(el: Element, control: Element) => string[]} WordReader */

/**
 * @typedef {object} Scope
 * @property {Element} el the record
 * @property {boolean} isRow false for a section, of which only the title counts
 * @property {string[]} words its pieces of text, in order
 * @property {WordReader} read what gave the words
 * @property {string} key the id that the page gave it
 * @property {number} siblings
 * @property {Scope[]} [others] the control's other records, which must hold too
 */

const ROW_ROLES = new Set(['row', 'listitem', 'article']);
const SECTION_TAGS = new Set(['section', 'form', 'fieldset', 'aside', 'details', 'main', 'body']);
const WRAPPER_TAGS = new Set(['div', 'span', 'td', 'p', 'h2', 'h3', 'h4']);
const PAGER = /^(next|prev(ious)?)( (page|day|week|month|year))?$|^[‹›«»<>←→]+$/i;
export const RECORD_DEPTH = 12;
const PANE_WORDS = 4;

/** Under a heading, numbers are taken for clocks and counts, unless they are part of an id. @param {string} word */
function paneWord(word) {
  const stable = withoutClocks(word).replace(/(?<![\p{L}#][-_/#]?\d*)\d[\d,.:]*|⏱/gu, '#');
  return /\p{L}|\d/u.test(stable) ? [stable] : [];
}

/** The words that head a section, if `el` is one. @type {WordReader} */
function titleOf(el, control) {
  const siblings = siblingsOf(el);
  const { role } = siblings;
  // A dialog is often reused, with the record's name in its first sentences.
  if (DIALOG_ROLES.has(role)) return wordsOf(el, control).slice(0, PANE_WORDS);
  const title = siblings.titleFor(control);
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

/**
 * A record around another has the words that are left without that one and its like.
 * @param {Element | undefined} inner @returns {WordReader}
 */
function readerAround(inner) {
  const list = inner && prop(inner, 'parentNode');
  const isInner = (/** @type {Node} */ node) =>
    inner !== undefined && node instanceof Element && tagOf(node) === tagOf(inner) && prop(node, 'parentNode') === list;
  return (el, control) => wordsOf(el, control, false, inner && isInner);
}

/** @param {Element} el */
function hostOf(el) {
  const root = rootOf(el);
  return root !== document && root instanceof ShadowRoot ? root.host : null;
}

/** @param {Node | null} node @param {'previousSibling' | 'nextSibling'} onward */
function isEdge(node, onward) {
  return !node || node instanceof Text && !node[onward] && node.length < 100 && !node.data.trim();
}

/** The control, or the outermost of the plain wrappers that hold nothing else. @param {Element} control */
function wrapped(control) {
  for (let el = control; ;) {
    if (!isEdge(prop(el, 'nextSibling'), 'nextSibling') || !isEdge(prop(el, 'previousSibling'), 'previousSibling')) return el;
    const parent = prop(el, 'parentElement');
    if (!parent || !WRAPPER_TAGS.has(tagOf(parent)) || attr(parent, 'role') !== null || shadowOf(parent)) return el;
    el = parent;
  }
}

/**
 * What searches, pages on, or leads to another page or tab, means the same under any heading.
 * @param {Element} control @param {string} name
 */
function leadsAway(control, name) {
  const role = roleOf(control);
  return role === 'tab' || role === 'searchbox' || PAGER.test(name) ||
    role === 'link' && /^(?!javascript:)[^#]|^#!?\//.test(attr(control, 'href') ?? '');
}

/** A row that shows nothing but the control, and perhaps a separator or a tooltip. @param {Scope} row @param {Element} control */
function onlyWraps({ el, words }, control) {
  if (!words.some(word => hasWords(word))) return true;
  return words.length === 1 && prop(el, 'firstElementChild') === control &&
    !ROW_ROLES.has(roleOf(el)) && areaOf(boxOf(el)) < 1.2 * areaOf(boxOf(control));
}

/**
 * Gathers a control's records, going outwards. The nearest row or section is the record. It may be
 * the same for every record that the page shows in turn, as a group named "Actions" is, so rows
 * and headings further out count as well.
 */
class ScopeFinder {
  /** @type {Scope[]} The one that says the most comes first. */
  records = [];
  /** @type {Siblings | undefined} The last row or section that was passed. */
  inner;
  /** @type {Scope | undefined} A row or group that says too little to be the nearest record. */
  wrapper;
  /** A row of a list was passed. */
  isListed = false;

  /** @param {Element} control @param {string} name */
  constructor(control, name) {
    this.control = control;
    this.name = name;
    this.leadsAway = leadsAway(control, name);
    /** Only headings of a lower level than this still count. */
    this.under = this.leadsAway ? 0 : 7;
  }

  run() {
    // A control inside a component is compared with its like by the component's tag.
    let outer = this.control;
    let host = hostOf(outer);
    const first = wrapped(outer);
    const parent = parentOf(first);
    /** @type {Siblings | undefined} */
    let child;
    for (let at = parent && siblingsOf(parent), depth = 1; at && depth < RECORD_DEPTH; child = at, at = at.parent(), depth++) {
      const { el, role, tag } = at;
      if (el === host) host = hostOf(outer = el);
      if (at.isIrrelevant) continue;
      if ((this.isListed || this.inner && this.leadsAway) && !at.mayBeInRow(RECORD_DEPTH)) break;
      let title;
      if (this.inner) this.takeOuter(at, this.inner, outer);
      else if (!this.takeRow(at, outer)) title = this.takeSection(at);
      if (DIALOG_ROLES.has(role)) break;
      // A list's heading often says what is selected or searched for, and its rows stay what they were.
      if (!this.isListed && this.under > 1 && (at.headings ??= ownHeadings(el)).length) {
        this.takeHeadings(at, child ?? siblingsOf(first), title);
      }
      if (role === 'navigation') this.under = 0;
      at.isIrrelevant = !role && at.likes?.length === 0 && at.title === null && at.headings?.length === 0 && !SECTION_TAGS.has(tag);
      if (tag === 'main' || tag === 'aside' || tag === 'body') break;
    }
    return this.records.filter(({ words, key }) => words.length || key);
  }

  /** Takes `at` as the nearest row, and tells whether it is one. @param {Siblings} at @param {Element} outer */
  takeRow(at, outer) {
    const { control } = this;
    const similarity = ROW_ROLES.has(at.role) ? SIMILARITY.named : at.similarity(outer);
    const words = similarity > (this.wrapper ? SIMILARITY.alike : SIMILARITY.none) ? wordsOf(at.el, control) : [];
    // A field beside its own label is named by that label: the rest is help and error text.
    const isField = 'labels' in control && tagOf(control) !== 'button';
    if (!words.length || isField && this.name.toLowerCase().startsWith(words[0].toLowerCase())) return false;
    const row = at.asScope(true, wordsOf, control, words);
    if (onlyWraps(row, control)) {
      this.records.push(this.wrapper = row);
    } else {
      this.records.unshift(row);
      this.inner = at;
      this.isListed = similarity > SIMILARITY.alike;
    }
    return true;
  }

  /** Takes `at` as the nearest section, if it is one. @param {Siblings} at @returns {Element | undefined} its title */
  takeSection(at) {
    const { control, records } = this;
    const title = at.titleFor(control)?.el;
    const words = title || at.role ? titleOf(at.el, control) : [];
    const section = words.length ? at.asScope(false, titleOf, control, words) : undefined;
    if (section) records.splice(this.wrapper?.isRow === false ? records.length : 0, 0, section);
    if (section && !title && at.role.endsWith('group')) this.wrapper = section;
    else if (section || SECTION_TAGS.has(at.tag) && at.tag !== 'form') this.inner = at;
    return title;
  }

  /** Takes `at` if it is a row or dialog around the nearest record. @param {Siblings} at @param {Siblings} inner @param {Element} outer */
  takeOuter(at, inner, outer) {
    const { control, records } = this;
    const { role } = at;
    const isRow = (role === 'row' || role === 'listitem') && inner.role !== 'row' && inner.role !== 'article';
    if (isRow || at.similarity(outer, true) === SIMILARITY.named) {
      const row = at.asScope(true, readerAround(records.length ? inner.el : undefined), control);
      if (row.words.length || row.key) records.push(row);
      this.isListed ||= row.words.length > 0;
      this.inner = at;
    } else if (DIALOG_ROLES.has(role) && !this.isListed) {
      records.push(at.asScope(false, titleOf, control));
    }
  }

  /**
   * Takes the headings of `at` that its child stands under.
   * @param {Siblings} at @param {Siblings} child @param {Element} [title] one that is taken already
   */
  takeHeadings(at, child, title) {
    const { level, record } = child.headedIn(at, this.control, this.under, title);
    if (record) this.records.push(record);
    this.under = level;
  }
}

/**
 * @param {Element} control @param {string} name @param {boolean} [isRecord] the control is a whole row or card
 * @returns {Scope | undefined}
 */
export function recordOf(control, name, isRecord = false) {
  return withMemo(() => {
    if (isRecord) return siblingsOf(control).asScope(true, wordsOf, control);
    const records = new ScopeFinder(control, name).run();
    return records.length > 1 ? { ...records[0], others: records.slice(1) } : records[0];
  });
}

/** The record as it reads now, even if it no longer looks like one. @param {Scope} was @param {Element} control */
export function recordNow(was, control) {
  return siblingsOf(was.el).asScope(was.isRow, was.read, control);
}

/** A record and those that must hold with it. @param {Scope | undefined} record */
export function withOthers(record) {
  return record ? [record, ...record.others ?? []] : [];
}
