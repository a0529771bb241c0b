// The second half of a target "A in B": which controls lie in a row, group or dialog that holds B.
import { fold, isEditable, visibleText } from '../../page/js/text.js';
import { attr, isWithin, nearest, own, parentOf, tagOf } from '../../page/js/tree.js';
import { nameOf } from './name.js';
import { CELL_ROLES, DIALOG_ROLES, headingLevel, isControlByRole, roleOf } from './role.js';
import { elementsWithText } from './selector.js';

/** @import { Control } from './control.js' */

const RECORD_ROLES = new Set(['row', 'listitem', 'article', 'treeitem', 'option']);
const GROUP_ROLES = new Set([...DIALOG_ROLES, 'group', 'radiogroup', 'region', 'form', 'navigation', 'menu', 'listbox', 'toolbar',
  'tabpanel', 'complementary', 'search', 'alert', 'table', 'grid']);
const GROUP_TAGS = new Set(['section', 'details', 'header', 'footer', 'figure', 'body']);
const PLACE_TEXT = 4000;
const PLACE_HEADINGS = 200;
/** An id runs on over its dashes and dots. Scripts that set no spaces have no word edges to respect. */
const WORD_START = /^[-_.]?[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{N}]/u;
const WORD_END = /[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{N}][-_.]?$/u;

/** @param {Element} el */
function buildOf(el) {
  const first = own(el, 'firstElementChild');
  return `${tagOf(el)} ${attr(el, 'class')?.trim().split(/\s+/)[0] ?? ''} ${first ? tagOf(first) : ''}`;
}

/** Whether a plain element is one card of several. @param {Element} el */
function isCard(el) {
  const siblings = [own(el, 'previousElementSibling'), own(el, 'nextElementSibling')];
  if (CELL_ROLES.has(roleOf(el)) || !siblings.some(sibling => sibling && tagOf(sibling) === tagOf(el))) return false;
  return hasOwnWords(el);
}

/** @param {Element} el */
function hasOwnWords(el) {
  return visibleText(el, { limit: 1, skip: part => part !== el && roleOf(part) !== 'link' && isControlByRole(part, roleOf(part)) }) !== '';
}

/** 2 if the words are one of the parts, 1 if they stand in them as whole words, else 0. @param {string[]} texts @param {string} words */
function holding(texts, words) {
  const parts = texts.map(fold);
  if (parts.includes(words)) return 2;
  const text = parts.join(' ');
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    const runsOn = WORD_END.test(text.slice(Math.max(0, at - 2), at)) && WORD_START.test(words) || WORD_END.test(words) && WORD_START.test(text.slice(end, end + 2));
    if (!runsOn) return 1;
  }
  return 0;
}

/**
 * The place's own cells and lines. Records inside it speak for themselves, or any row's button
 * would pass for that of the row meant.
 * @param {Element} place @param {Set<string>} cards
 */
function linesOf(place, cards) {
  const isRow = roleOf(place) === 'row';
  const skip = (/** @type {Element} */ el) => el !== place && (isEditable(el) || !isRow && (RECORD_ROLES.has(roleOf(el)) || cards.has(buildOf(el))));
  return visibleText(place, { limit: PLACE_TEXT, skip }).split(/[\t\n]/);
}

/** @param {Element} place */
function headingsIn(place) {
  const headings = Array.prototype.slice.call(Element.prototype.querySelectorAll.call(place, 'h1,h2,h3,h4,h5,h6,[role=heading]'), 0, PLACE_HEADINGS);
  return headings.map(el => ({ el, level: headingLevel(el), text: visibleText(el, { limit: 300 }) }));
}

/** The headings that the control stands under. @param {ReturnType<typeof headingsIn>} headings @param {Element} control */
function above(headings, control) {
  let level = 7;
  const before = headings.filter(({ el }) => el.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING).reverse();
  return before.filter(heading => heading.level < level && (level = heading.level));
}

/** Judges places for one target, remembering what many controls share. */
class Places {
  /** @param {string} words */
  constructor(words) {
    this.words = words;
    /** @type {Map<Element, {headings: ReturnType<typeof headingsIn>, name: string, scores: Map<string, number>}>} */
    this.known = new Map();
  }

  /** @param {Element} place @param {Element} control @param {Set<string>} cards @param {boolean} byTitle only its name and headings count */
  score(place, control, cards, byTitle) {
    const about = this.known.get(place) ?? { headings: headingsIn(place), name: nameOf(place, '', { withValues: false }), scores: new Map() };
    this.known.set(place, about);
    const titled = holding([about.name, ...above(about.headings, control).filter(({ el }) => !cards.size || !inCard(el, place, cards)).map(({ text }) => text)], this.words);
    if (titled || byTitle) return titled;
    // The words head another part of this place.
    if (about.headings.length > 1 && holding(about.headings.map(({ text }) => text), this.words) && above(about.headings, control).length && !RECORD_ROLES.has(roleOf(place))) return 0;
    const key = [...cards].join('\n');
    about.scores.set(key, about.scores.get(key) ?? holding(linesOf(place, cards), this.words));
    return about.scores.get(key) ?? 0;
  }

  /** The nearest place around the control that holds the words. @param {Control} control */
  around(control) {
    /** @type {Set<string>} */
    const cards = new Set();
    let passedOne = false;
    for (let el = parentOf(control.el); el && el !== document.documentElement; el = parentOf(el)) {
      const role = roleOf(el);
      const card = !RECORD_ROLES.has(role) && el !== document.body && isCard(el);
      if (!card && !RECORD_ROLES.has(role) && !GROUP_ROLES.has(role) && !GROUP_TAGS.has(tagOf(el))) continue;
      // Past a record or section with other words, the text of a wrapper says nothing about this control.
      const score = this.score(el, control.el, cards, el === document.body || passedOne && !RECORD_ROLES.has(role) && !DIALOG_ROLES.has(role));
      if (score) return [{ control, place: el, score }];
      if (card) cards.add(buildOf(el));
      passedOne ||= RECORD_ROLES.has(role) || !card && hasOwnWords(el);
    }
    return [];
  }
}

/** @param {Element} el @param {Element} place @param {Set<string>} cards */
function inCard(el, place, cards) {
  return nearest(el, up => up === place || cards.has(buildOf(up))) !== place;
}

/** @param {Control[]} controls @param {string} placeWords */
export function placedIn(controls, placeWords) {
  const judge = new Places(fold(placeWords));
  const found = controls.flatMap(control => judge.around(control));
  const places = [...new Set(found.map(({ place }) => place))];
  const nearestOnly = places.length > 50 ? found : found.filter(({ place }) => !places.some(inner => inner !== place && isWithin(inner, place)));
  if (nearestOnly.some(({ score }) => score === 2)) return nearestOnly.filter(({ score }) => score === 2).map(({ control }) => control);
  // "Ann" does not mean Ann Lee's row if there is a row of Ann's, even one without the control.
  const exact = nearestOnly.length ? elementsWithText(placeWords, 'whole').slice(0, 50) : [];
  return nearestOnly.filter(({ place }) => !exact.some(el => !isWithin(el, place) && nearest(el, up => tagOf(up) === tagOf(place) && parentOf(up) === parentOf(place))))
    .map(({ control }) => control);
}
