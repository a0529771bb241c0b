// The second half of a target "A in B": which controls lie in a row, group or dialog that holds B.
import { CELL_ROLES, DIALOG_ROLES, nameOf, roleOf } from '../control/index.js';
import { foldFor, isEditable, isWithin, nearest, parentOf, precedes, prop, tagOf, visibleText, wordMatch } from '../dom/index.js';
import { headingChain, lookOf, outlineIn } from '../record/index.js';
import { kindOfSibling, shareAClass, textBesideControls, titlesCard } from './parts.js';
import { elementsWithText } from './plaintext.js';

/** @import { Control } from '../control/index.js' */
/** @import { OutlineHeading } from '../record/index.js' */

const RECORD_ROLES = new Set(['row', 'listitem', 'article', 'treeitem', 'option']);
const GROUP_ROLES = new Set([...DIALOG_ROLES, 'group', 'radiogroup', 'region', 'form', 'navigation', 'menu', 'listbox', 'toolbar',
  'tabpanel', 'complementary', 'search', 'alert', 'table', 'grid']);
const GROUP_TAGS = new Set(['section', 'details', 'header', 'footer', 'figure', 'body']);

/** @param {Element} el */
function buildOf(el) {
  const first = prop(el, 'firstElementChild');
  return `${lookOf(el)} ${first ? tagOf(first) : ''}`;
}

/** Whether a plain element is one card of several, which a rule may part. @param {Element} el */
function isCard(el) {
  const hasLike = (/** @type {'previousElementSibling' | 'nextElementSibling'} */ key) => {
    const next = prop(el, key);
    const sibling = next && tagOf(next) === 'hr' ? prop(next, key) : next;
    return sibling !== null && tagOf(sibling) === tagOf(el);
  };
  return !CELL_ROLES.has(roleOf(el)) && (hasLike('previousElementSibling') || hasLike('nextElementSibling')) && hasOwnWords(el);
}

/** @param {Element} el */
function hasOwnWords(el) {
  return textBesideControls(el, 1) !== '';
}

/**
 * The place's own cells and lines. Records inside it speak for themselves, or any row's button
 * would pass for that of the row meant.
 * @param {Element} place @param {(el: Element) => boolean} isOtherCard
 */
function linesOf(place, isOtherCard) {
  const isRow = roleOf(place) === 'row';
  const skip = (/** @type {Element} */ el) =>
    el !== place && (isEditable(el) || !isRow && (RECORD_ROLES.has(roleOf(el)) || isOtherCard(el)));
  const text = visibleText(place, { skip });
  // A row that marks no number as its id is numbered by its first cell.
  return (isRow && !text.includes('#') ? text.replace(/^\d+\s*[\t\n]/, '#$&') : text).split(/[\t\n]/);
}

/** Judges places for one target, remembering what many controls share. */
class Places {
  /** @type {Map<Element, {headings: OutlineHeading[], headed?: number, name: string, scores: Map<Element | null, Map<string, number>>}>} */
  known = new Map();
  /** @type {Map<Element, Element[]>} For each element around the controls, its children that hold one. */
  holders = new Map();

  /** @param {string} words @param {Control[]} controls */
  constructor(words, controls) {
    this.fold = foldFor(words);
    this.words = this.fold(words);
    for (const control of controls) {
      for (let el = control.el, up; (up = parentOf(el)); el = up) {
        const known = this.holders.get(up);
        if (known?.at(-1) !== el) this.holders.set(up, known ?? []).get(up)?.push(el);
        if (known) break;
  }
    }
  }

  /** Whether a sibling of the same tag holds one of the controls too. @param {Element} el */
  isListed(el) {
    return (this.holders.get(parentOf(el) ?? el) ?? []).some(other => other !== el && tagOf(other) === tagOf(el));
  }

  /**
   * The siblings of the control's card may be other cards, however they are built, or other parts
   * of one record. They pass for parts only where the place shows itself to be a single record.
   * @param {Element} place @param {Element} card @returns {(el: Element) => boolean}
   */
  otherCards(place, card) {
    const role = roleOf(place);
    const isListed = this.isListed(card);
    const isRecord = RECORD_ROLES.has(role) || !GROUP_ROLES.has(role) && !GROUP_TAGS.has(tagOf(place)) && this.isListed(place);
    const list = parentOf(card);
    return el => {
      if (tagOf(el) !== tagOf(card) || parentOf(el) !== list) return false;
      if (isListed) return !titlesCard(el, card);
      const kind = RECORD_ROLES.has(role) ? undefined : kindOfSibling(el, card, place, twin => this.holders.has(twin));
      if (kind) return kind === 'card';
      if (precedes(card, el)) return !isRecord || !RECORD_ROLES.has(role) && shareAClass(el, card);
      return !isRecord && !((role === 'form' || DIALOG_ROLES.has(role)) && !shareAClass(el, card)) && !titlesCard(el, card);
    };
  }

  /**
   * @param {Element} place @param {Element} control @param {Set<string>} cards how those around the control are built
   * @param {Element | null} card the outermost of them @param {boolean} byTitle only its name and headings count
   */
  score(place, control, cards, card, byTitle) {
    const about = this.known.get(place) ??
      { headings: outlineIn(place), name: nameOf(place, '', { withValues: false }), scores: new Map(), headed: undefined };
    this.known.set(place, about);
    const chain = headingChain(about.headings, control);
    const titles = chain.filter(({ el }) => !cards.size || !inCard(el, place, cards)).map(({ text }) => text);
    const titled = wordMatch([about.name, ...titles], this.words, this.fold);
    if (titled || byTitle) return titled;
    // The words head another part of this place.
    about.headed ??= about.headings.length > 1 ? wordMatch(about.headings.map(({ text }) => text), this.words, this.fold) : 0;
    if (about.headed && chain.length && !RECORD_ROLES.has(roleOf(place))) return 0;
    const key = [...cards].join('\n');
    // The cards of one list see the same text around them.
    const view = card && this.isListed(card) ? parentOf(card) : card;
    const scores = about.scores.get(view) ?? new Map();
    about.scores.set(view, scores);
    if (!scores.has(key)) {
      const isOther = card && this.otherCards(place, card);
      scores.set(key, wordMatch(linesOf(place, el => cards.has(buildOf(el)) || Boolean(isOther?.(el))), this.words, this.fold));
    }
    return scores.get(key) ?? 0;
  }

  /** The nearest place around the control that holds the words. @param {Control} control */
  around(control) {
    /** @type {Set<string>} */
    const cards = new Set();
    /** @type {Element | null} */
    let lastCard = null;
    let passedOne = false;
    for (let el = parentOf(control.el); el && el !== document.documentElement; el = parentOf(el)) {
      const role = roleOf(el);
      const card = !RECORD_ROLES.has(role) && el !== document.body && isCard(el);
      if (!card && !RECORD_ROLES.has(role) && !GROUP_ROLES.has(role) && !GROUP_TAGS.has(tagOf(el))) continue;
      // Past a record or section with other words, the text of a wrapper says nothing about this control.
      const byTitle = el === document.body || passedOne && !RECORD_ROLES.has(role) && !DIALOG_ROLES.has(role);
      const score = this.score(el, control.el, cards, lastCard, byTitle);
      if (score) return [{ control, place: el, score }];
      if (card) cards.add(buildOf(lastCard = el));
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
  const judge = new Places(placeWords, controls);
  const found = controls.flatMap(control => judge.around(control));
  const places = [...new Set(found.map(({ place }) => place))];
  const nearestOnly = places.length > 50
    ? found
    : found.filter(({ place }) => !places.some(inner => inner !== place && isWithin(inner, place)));
  if (nearestOnly.some(({ score }) => score === 2)) return nearestOnly.filter(({ score }) => score === 2).map(({ control }) => control);
  // "Ann" does not mean Ann Lee's row if there is a row of Ann's, even one without the control.
  const exact = nearestOnly.length ? elementsWithText(placeWords, 'whole').slice(0, 50) : [];
  const isInPeer = (/** @type {Element} */ el, /** @type {Element} */ place) =>
    !isWithin(el, place) && nearest(el, up => tagOf(up) === tagOf(place) && parentOf(up) === parentOf(place));
  return nearestOnly.filter(({ place }) => !exact.some(el => isInPeer(el, place))).map(({ control }) => control);
}
