// Whether the plain sibling of a control's card is a part of the same record, or another card.
import { isControlByRole, roleOf } from '../control/index.js';
import { attr, boxOf, parentOf, prop, traverse, visibleText } from '../dom/index.js';
import { siblingsOf } from '../record/index.js';

/** More siblings than this are a list. */
const RECORD_PARTS = 20;
const TITLE_CLASS = /(^|[\s_-])(header|heading|title)(\s|$)/i;
const SUM_OF_MONEY = /^(\p{Sc} ?[\d,.]+|[\d,.]+ ?\p{Sc})$/u;

/** @param {Element} el @param {number} limit */
export function textBesideControls(el, limit) {
  return visibleText(el, { limit, skip: part => part !== el && roleOf(part) !== 'link' && isControlByRole(part) });
}

/** @param {Element} a @param {Element} b */
export function shareAClass(a, b) {
  return [...prop(a, 'classList')].some(name => prop(b, 'classList').contains(name));
}

/** The size and weight of the element's first words. @param {Element} el */
function letteringOf(el) {
  let first = el;
  traverse(el, node => {
    if (!(node instanceof Text) || !/\S/.test(node.data)) return true;
    first = parentOf(node) ?? el;
    return 'stop';
  });
  const { fontSize, fontWeight } = getComputedStyle(first);
  return { size: parseFloat(fontSize), weight: Number(fontWeight) };
}

/** Whether `el` comes first, and is called or drawn as a title over the card. @param {Element} el @param {Element} card */
export function titlesCard(el, card) {
  if (prop(el, 'previousElementSibling')?.textContent?.trim() || el === card || shareAClass(el, card)) return false;
  const [ours, theirs] = [letteringOf(el), letteringOf(card)];
  return ours.size > theirs.size || ours.weight > theirs.weight || TITLE_CLASS.test(attr(el, 'class') ?? '');
}

/**
 * What stands in `like` where `el` stands in `place`.
 * @param {Element} like @param {Element} el @param {Element} place @returns {Element | undefined}
 */
function counterpartIn(like, el, place) {
  if (el === place) return like;
  const parent = prop(el, 'parentElement');
  const theirs = parent && counterpartIn(like, parent, place);
  return theirs ? prop(theirs, 'children')[Array.prototype.indexOf.call(prop(parent, 'children'), el)] : undefined;
}

/** Whether the card is one line beside `el`, and not drawn as a chip or tile. @param {Element} card @param {Element} el */
function isCellBeside(card, el) {
  const [ours, theirs] = [boxOf(card), boxOf(el)];
  const { backgroundColor, borderRadius, borderLeftWidth } = getComputedStyle(card);
  return ours.top < theirs.bottom - 1 && theirs.top < ours.bottom - 1 && !visibleText(card, { limit: 300 }).includes('\n') &&
    backgroundColor === 'rgba(0, 0, 0, 0)' && borderRadius === '0px' && borderLeftWidth === '0px';
}

/**
 * What the card's text and the place's neighbours show `el` to be, if anything.
 * @param {Element} el @param {Element} card its sibling @param {Element} place around both
 * @param {(el: Element) => boolean} holdsControl whether an element has a control like the card's
 * @returns {'part' | 'card' | undefined}
 */
export function kindOfSibling(el, card, place, holdsControl) {
  const list = parentOf(card) ?? place;
  if (prop(list, 'children').length > RECORD_PARTS) return undefined;
  const likes = siblingsOf(place).alike().filter(like => like.look() === siblingsOf(place).look()).map(like => like.el);
  const twinsOf = (/** @type {Element} */ part) => likes.map(like => counterpartIn(like, part, place));
  const isClassedAs = (/** @type {Element | undefined} */ a, /** @type {Element} */ b) =>
    a !== undefined && attr(a, 'class') === attr(b, 'class');
  const [twins, cardTwins] = [twinsOf(el), twinsOf(card)];
  const rival = twins.find(twin => twin && holdsControl(twin));
  if (rival) return shareAClass(el, card) || shareAClass(el, rival) ? 'card' : undefined;
  // A price alone names nothing, unless it is one of several prices.
  if (SUM_OF_MONEY.test(textBesideControls(card, 30)) && !/\p{Sc}/u.test(visibleText(el, { limit: 300 }))) return 'part';
  if (isClassedAs(el, card)) return likes.length && isCellBeside(card, el) ? 'part' : undefined;
  const isRepeated = twins.some((twin, i) => isClassedAs(twin, el) && isClassedAs(cardTwins[i], card));
  const isSetAsRow = getComputedStyle(list).alignItems === 'center' && !shareAClass(el, card) && isCellBeside(card, el);
  return isRepeated || isSetAsRow ? 'part' : undefined;
}
