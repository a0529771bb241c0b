// The second half of a target "A in B": which controls lie in a row, group or dialog that holds B.
import { fold, isEditable, visibleText } from '../../page/js/text.js';
import { attr, isWithin, own, parentOf, tagOf } from '../../page/js/tree.js';
import { nameOf } from './name.js';
import { CELL_ROLES, DIALOG_ROLES, isControlByRole, roleOf } from './role.js';

/** @import { Control } from './control.js' */

const RECORD_ROLES = new Set(['row', 'listitem', 'article', 'treeitem', 'option']);
const GROUP_ROLES = new Set([...DIALOG_ROLES, 'group', 'radiogroup', 'region', 'form', 'navigation', 'menu', 'listbox', 'toolbar',
  'tabpanel', 'complementary', 'search', 'alert', 'table', 'grid']);
const GROUP_TAGS = new Set(['section', 'details', 'header', 'footer', 'figure']);
const PLACE_TEXT = 4000;

/** @param {Element} el */
function buildOf(el) {
  const first = own(el, 'firstElementChild');
  return `${tagOf(el)} ${attr(el, 'class')?.trim().split(/\s+/)[0] ?? ''} ${first ? tagOf(first) : ''}`;
}

/** Whether a plain element is one card of several. @param {Element} el */
function isCard(el) {
  const siblings = [own(el, 'previousElementSibling'), own(el, 'nextElementSibling')];
  if (CELL_ROLES.has(roleOf(el)) || !siblings.some(sibling => sibling && tagOf(sibling) === tagOf(el))) return false;
  return visibleText(el, { limit: 1, skip: part => part !== el && roleOf(part) !== 'link' && isControlByRole(part, roleOf(part)) }) !== '';
}

/**
 * How well the place holds the words: 2 as a whole cell or line, 1 as whole words, 0 not at all.
 * Records inside it speak for themselves, or any row's button would pass for that of the row meant.
 * @param {Element} place @param {string} words @param {Set<string>} cards
 */
function holding(place, words, cards) {
  const isRow = roleOf(place) === 'row';
  const skip = (/** @type {Element} */ el) => el !== place && (isEditable(el) || !isRow && (RECORD_ROLES.has(roleOf(el)) || cards.has(buildOf(el))));
  const parts = [nameOf(place, '', { withValues: false }), ...visibleText(place, { limit: PLACE_TEXT, skip }).split(/[\t\n]/)].map(fold);
  if (parts.includes(words)) return 2;
  const text = parts.join(' ');
  // Scripts that set no spaces have no word edges to respect.
  const joins = (/** @type {string} */ a = '', /** @type {string} */ b = '') => /^[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{N}]{2}$/u.test(a + b);
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (!joins(text[at - 1], words[0]) && !joins(words.at(-1), text[at + words.length])) return 1;
  }
  return 0;
}

/** @param {Control[]} controls @param {string} placeWords */
export function placedIn(controls, placeWords) {
  const words = fold(placeWords);
  /** @type {Map<Element, Map<string, number>>} Many controls share their outer places. */
  const known = new Map();
  const found = controls.flatMap(control => {
    /** @type {Set<string>} */
    const cards = new Set();
    for (let el = parentOf(control.el); el && el !== document.body; el = parentOf(el)) {
      const role = roleOf(el);
      const card = !RECORD_ROLES.has(role) && isCard(el);
      if (!card && !RECORD_ROLES.has(role) && !GROUP_ROLES.has(role) && !GROUP_TAGS.has(tagOf(el))) continue;
      const scores = known.get(el) ?? new Map();
      const key = [...cards].join('\n');
      const score = scores.get(key) ?? holding(el, words, cards);
      known.set(el, scores.set(key, score));
      if (score) return [{ control, place: el, score }];
      if (card) cards.add(buildOf(el));
    }
    return [];
  });
  const places = [...new Set(found.map(({ place }) => place))];
  const nearestOnly = places.length > 50 ? found : found.filter(({ place }) => !places.some(inner => inner !== place && isWithin(inner, place)));
  const best = nearestOnly.some(({ score }) => score === 2) ? 2 : 1;
  return nearestOnly.filter(({ score }) => score === best).map(({ control }) => control);
}
