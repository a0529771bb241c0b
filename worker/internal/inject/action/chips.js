// What a list's field shows as chosen: its text, and the chips drawn in it.
import { controlsIn, CROSS, fitsUse, labelsOf, rawValue, REMOVES, roleOf } from '../control/index.js';
import {
  attr, boxOf, childrenOf, floats, fold, isMasked, isVisible, isWithin, nearest, parentOf, query, referenced, squeeze, tagOf,
  traverse, visibleLine,
} from '../dom/index.js';

/** @typedef {{text: string, texts: string[], mark?: Element}} Chip texts: folded, whole and in pieces; mark removes it */

const FIELD_HEIGHT = 120;
const SHOWN_LEVELS = 6;
const TEXT_INPUT = 'input:is(:not([type]), [type=text], [type=search]):not([aria-hidden=true], [tabindex="-1"])';
const FIELD_TEXTS = 600;
export const OPTION_ROLES = new Set(['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox', 'treeitem']);

/** @param {Element} el */
function elementsUnder(el) {
  return Array.from(childrenOf(el)).filter(node => node instanceof Element);
}

/** A part that is named for removing, or a cross, or else a nameless button or icon after the words. @param {Element} chip */
export function removeMarkOf(chip) {
  /** @type {Element | undefined} */
  let named, nameless;
  let hasWords = false;
  traverse(chip, node => {
    if (node instanceof Text && /\S/.test(node.data)) [hasWords, nameless] = [true, undefined];
    if (!(node instanceof Element) || node === chip) return true;
    const words = visibleLine(node, 40);
    const name = attr(node, 'aria-label') ?? attr(node, 'title') ?? '';
    const isButton = roleOf(node) === 'button';
    if (words && !CROSS.test(words) && !(isButton && hasWords && REMOVES.test(words))) return true;
    if (!isVisible(node)) return getComputedStyle(node).display === 'contents';
    const signs = `${name} ${attr(node, 'class')} ${attr(node, 'part')} ${node.textContent}`;
    if (words && hasWords || REMOVES.test(signs)) named ??= node;
    else if (hasWords && !name && (isButton || tagOf(node) === 'svg')) nameless = node;
    else return true;
    return false;
  });
  return named ?? nameless;
}

/** @param {Element} one @param {Element} other */
function looksLike(one, other) {
  const look = (/** @type {Element} */ el) => `${tagOf(el)} ${roleOf(el)}`;
  const classes = (/** @type {Element} */ el) => attr(el, 'class')?.trim().split(/\s+/) ?? [''];
  return look(one) === look(other) && classes(one).some(name => classes(other).includes(name));
}

/** The field with what is drawn around it. @param {Element} el */
export function fieldBox(el) {
  // Many chips make a field tall.
  const holdsChips = (/** @type {Element} */ up) => {
    const [first, ...rest] = elementsUnder(up).filter(part => !isWithin(el, part) && boxOf(part).height > 0).slice(0, 3);
    const isChip = (/** @type {Element} */ part) => looksLike(part, first) && boxOf(part).height <= FIELD_HEIGHT / 2 && removeMarkOf(part);
    return rest.length === 2 && [first, ...rest].every(isChip);
  };
  // A list's own toggle has no words.
  const isField = (/** @type {import('../control/index.js').Control} */ other) =>
    fitsUse(other, 'value') || fitsUse(other, 'select') && !isWithin(el, other.el) && /\p{L}{2}/u.test(visibleLine(other.el, 40));
  const isWrapper = (/** @type {Element} */ up) => up !== document.body &&
    (boxOf(up).height <= FIELD_HEIGHT || [up, ...elementsUnder(up).slice(0, 1)].some(holdsChips)) &&
    !controlsIn(up).some(other => isField(other) && !isWithin(other.el, el));
  let box = el;
  for (let up = parentOf(el), levels = 0; up && levels < 4 && isWrapper(up); up = parentOf(up), levels++) {
    if (getComputedStyle(up).display !== 'contents') box = up;
  }
  return box;
}

/** What is kept for screen readers also names options that are not chosen. @param {Element} el */
function isOnlySpoken(el) {
  const { position, overflowX } = getComputedStyle(el);
  return position === 'absolute' && overflowX !== 'visible' && boxOf(el).width <= 1;
}

/** Whether the element is in a first list by which a combobox shows its choice, before the one that drops down. @param {Element} el */
export function isChoiceShown(el) {
  const list = nearest(el, up => roleOf(up) === 'listbox', SHOWN_LEVELS);
  // Or the list itself is a field, from which another drops.
  if (list?.matches('[aria-haspopup][aria-expanded]') && list.querySelectorAll('[role=option]').length === 1) return true;
  const [first, second] = nearest(list, up => roleOf(up) === 'combobox', 3)?.querySelectorAll('[role=listbox]') ?? [];
  return first === list && second !== undefined && floats(second);
}

/** A list with no role may lie inside its field's markup. @param {Element} part @param {Element} box */
function hangsOutOf(part, box) {
  if (!['absolute', 'fixed'].includes(getComputedStyle(part).position)) return false;
  const middle = (boxOf(part).top + boxOf(part).bottom) / 2;
  return middle < boxOf(box).top || middle > boxOf(box).bottom;
}

/** An older combobox is a wrapper around its text field. @param {Element} el */
const inputOf = el => (roleOf(el) === 'combobox' && query(el, TEXT_INPUT)) || el;

/** The texts of the list's field, with the chips or value drawn around it. @param {Element} el */
export function shownChoice(el) {
  const box = fieldBox(el);
  const skip = (/** @type {Element} */ part) =>
    (part !== el && ['listbox', 'menu'].includes(roleOf(part)) || OPTION_ROLES.has(roleOf(part))) && !isChoiceShown(part) ||
    !isWithin(el, part) && hangsOutOf(part, isWithin(part, el) ? el : box);
  const labels = [...labelsOf(el), ...referenced(el, 'aria-labelledby')].filter(label => !isWithin(el, label));
  /** @type {{text: string, isOwn: boolean, isLabel: boolean, parent?: Element}[]} */
  const texts = [{ text: rawValue(inputOf(el)) ?? '', isOwn: true, isLabel: false }];
  traverse(box, node => {
    if (node instanceof Element) return !skip(node) && getComputedStyle(node).display !== 'none' && !isOnlySpoken(node);
    const parent = node instanceof Text && /\S/.test(node.data) && parentOf(node);
    if (!parent || !isVisible(parent) || isMasked(getComputedStyle(parent))) return false;
    const text = /** @type {Text} */ (node).substringData(0, 1000);
    const isLabel = labels.some(label => isWithin(node, label));
    return texts.push({ text, parent, isOwn: isWithin(node, el), isLabel }) > FIELD_TEXTS ? 'stop' : false;
  });
  return texts;
}

/**
 * The chips that show these labels, and those like them. Only a remove mark tells a chip from a part of a
 * single value, unless the list is known to take several.
 * @param {Element} el the list's field @param {string[]} labels folded @param {boolean} takesSeveral
 */
export function chipsLike(el, labels, takesSeveral) {
  const shown = shownChoice(el).filter(({ parent, isLabel }) => parent && !isLabel);
  /** @param {Element} part @returns {Chip} */
  const read = part => {
    const mark = removeMarkOf(part);
    const inside = shown.filter(({ parent = null }) => isWithin(parent, part) && !(mark && isWithin(parent, mark)))
      .map(({ text }) => text);
    return { text: squeeze(inside.join(' ')), texts: [inside.join(''), inside.join(' '), ...inside].map(fold), mark };
  };
  const parts = new Set(shown.flatMap(({ parent }) => {
    const around = [];
    for (let up = parent ?? null; up && !isWithin(el, up); up = parentOf(up)) around.push(up);
    return around;
  }));
  const chips = new Map([...parts].map(part => [part, read(part)]));
  for (const [part, chip] of chips) {
    // A chip with a mark may show more than its label, such as initials.
    if (!chip.texts.slice(0, chip.mark ? undefined : 2).some(text => labels.includes(text))) continue;
    const like = [...chips].filter(([other, { text, mark }]) =>
      text && parentOf(other) === parentOf(part) && looksLike(other, part) && (mark || takesSeveral));
    if (like.length > 1 && (chip.mark || takesSeveral)) return like.map(([, each]) => each);
  }
  return [...chips.values()].filter(({ texts, mark }) => labels.includes(texts[0]) && (mark || takesSeveral)).slice(0, 1);
}
