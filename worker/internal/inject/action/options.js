// Finds the options that a list shows: those with the role, or else the rows of text that dropped down beside its field.
import { asControl, controlAt, controlName, controlsIn, isNativeField, nameOf, roleOf, TEXT_ROLES } from '../control/index.js';
import {
  areaOf, attr, boxesOf, boxOf, childrenOf, eachLaidOut, floats, focusedElement, fold, hasWords, isVisible, isWithin, nearest, pageRoot,
  parentOf, precedes, Problem, referenced, rootOf, visibleLine,
} from '../dom/index.js';
import { describe } from '../ref/index.js';
import { fieldBox, isChoiceShown, OPTION_ROLES } from './chips.js';

/** @import { Control } from '../control/index.js' */

/** @typedef {{el: Element, value: string | null, label: string}} Option */
/** @typedef {Option & {control: Control, isRow?: boolean}} ShownOption isRow: no role says that it is an option */
/** @typedef {{control: Control, before: Set<Node>}} List before: what other lists and layers showed when it was still closed */

const LIST_ROLES = new Set(['listbox', 'menu', 'tree']);
const MESSAGE_ROLES = new Set(['alert', 'status', 'tooltip']);
/** A list drops down at most this many pixels from its field. */
const POPUP_GAP = 40;
const LABEL_CHARS = 300;

/** @param {Element} root */
function optionsByRole(root) {
  // Some lists hold plain links or clickable rows in place of options.
  const isItem = (/** @type {Control} */ { el, kind }) =>
    (kind === 'link' || kind === 'clickable') && nearest(parentOf(el), up => ['listbox', 'menu'].includes(roleOf(up)));
  const controls = controlsIn(root).filter(control => (OPTION_ROLES.has(control.role) || isItem(control)) && isVisible(control.el))
    .filter(({ el }) => !isChoiceShown(el));
  return controls.some(({ role }) => role === 'option') ? controls.filter(({ role }) => OPTION_ROLES.has(role)) : controls;
}

/** The element with the wrappers that add no words to it, the outermost last. @param {Element} el */
export function withWrappers(el) {
  const all = [el];
  const hasOthers = (/** @type {Element} */ up) => [...up.childNodes].some(node => node !== all.at(-1) && hasWords(node.textContent ?? ''));
  for (let up = parentOf(el); up && all.length < 3 && !hasOthers(up); up = parentOf(up)) all.push(up);
  return all;
}

/** @param {Element} option */
export function listAround(option) {
  const row = OPTION_ROLES.has(roleOf(option)) ? option : withWrappers(option).at(-1) ?? option;
  return nearest(option, up => LIST_ROLES.has(roleOf(up))) ?? parentOf(row) ?? option;
}

/**
 * Whether the list says that it is another field's.
 * @param {Element} list @param {Element} el @param {boolean} [mayBeToggled] a button that owns it may be the field's own toggle
 */
function isAnothersList(list, el, mayBeToggled = false) {
  const id = CSS.escape(attr(list, 'id') ?? '');
  const claimants = id ? rootOf(list).querySelectorAll(`[aria-controls~=${id}],[aria-owns~=${id}]`) : [];
  // An option that claims a list is the way to it.
  const owners = [nearest(list, up => roleOf(up) === 'combobox'), ...[...claimants].filter(by => !OPTION_ROLES.has(roleOf(by)))]
    .flatMap(owner => (owner && (roleOf(owner) === 'combobox' || !mayBeToggled && attr(owner, 'aria-haspopup') !== null) ? [owner] : []));
  return owners.length > 0 &&
    !owners.some(owner => isWithin(owner, el) || isWithin(el, owner) || roleOf(owner) !== 'combobox' && parentOf(owner) === parentOf(el));
}

/**
 * The list of a control that is open already and does not say which it is.
 * @param {Control} control @param {Element[]} options all on the page
 */
function openListOf(control, options) {
  const { el } = control;
  const name = fold(controlName(control));
  const listName = (/** @type {Element} */ list) => fold(nameOf(list, roleOf(list)));
  const next = [...document.querySelectorAll('[role=listbox],[role=menu],[role=tree]')].find(list => precedes(el, list));
  /** @type {((list: Element) => unknown)[]} The surest come first. */
  const tests = [
    list => referenced(list, 'aria-labelledby').some(by => by === el) || name && listName(list) === name,
    floats, list => list === next, list => !listName(list),
  ];
  const free = [...new Set(options.map(listAround))].filter(list => !isAnothersList(list, el));
  const lists = tests.map(test => free.filter(test)).find(found => found.length) ?? [];
  if (lists.length > 1) {
    throw new Problem('AMBIGUOUS_TARGET', `${describe(el)} is open, and any of ${lists.length} lists may be its own.`, 'Click the option.');
  }
  return lists[0];
}

/** The visible texts that float over the page apart from the field, each with its layer. @param {Element} field */
function floatingTexts(field) {
  /** @type {Map<Text, Element>} */
  const texts = new Map();
  /** @type {Element | undefined} */
  let layer;
  eachLaidOut(pageRoot(), el => MESSAGE_ROLES.has(roleOf(el)) && !isWithin(field, el), (node, { style, hidden }) => {
    if (node instanceof Text) {
      if (layer && !hidden && hasWords(node.data) && boxesOf(node).length) texts.set(node, layer);
    } else if (!layer && ['absolute', 'fixed'].includes(style.position) && areaOf(boxOf(node)) > 1 && !isWithin(field, node)) {
      layer = node;
      return () => { layer = undefined; };
    }
    return undefined;
  });
  return texts;
}

/** Whether the layer hangs from the field, and is not its value or label. @param {Element} layer @param {Element} field */
function dropsFrom(layer, field) {
  const [box, own, around] = [layer, field, fieldBox(field)].map(boxOf);
  const middle = (box.top + box.bottom) / 2;
  const gap = Math.max(box.top - around.bottom, around.top - box.bottom, box.left - around.right, around.left - box.right);
  return gap <= POPUP_GAP && (middle < own.top - 8 || middle > own.bottom + 4 || box.height > 2 * own.height + 20);
}

/** The element that holds a text and the words on the same line with it, within one control. @param {Text} text */
function lineOf(text) {
  let line = /** @type {Element} */ (parentOf(text));
  for (let at = line, up; (up = parentOf(at)) && up !== pageRoot() && !controlAt(at, false); at = up) {
    const own = boxOf(at);
    const isInline = getComputedStyle(at).display === 'inline';
    let hasOthers = false;
    for (const node of Array.from(childrenOf(up))) {
      const [box] = node !== at && hasWords(node.textContent ?? '') ? boxesOf(node) : [];
      if (!box) continue;
      const isOnLine = box.top < own.bottom - 2 && box.bottom > own.top + 2 && box.height < 2 * own.height + 10;
      if (!isOnLine && !(isInline && node instanceof Text)) return line;
      hasOthers = true;
    }
    if (hasOthers) line = up;
  }
  return line;
}

/** The first line of an option, which may go on to describe it. @param {Option} option */
export function titleOf({ el, label }) {
  const [text] = textsIn(el);
  const line = text && lineOf(text);
  return line ? visibleLine(isWithin(line, el) ? line : el, LABEL_CHARS) : label;
}

/** @param {Element} root */
function textsIn(root) {
  /** @type {Text[]} */
  const texts = [];
  eachLaidOut(root, undefined, (node, { hidden }) => { if (node instanceof Text && !hidden && hasWords(node.data)) texts.push(node); });
  return texts;
}

/** @param {Element} el */
function controlledBy(el) {
  return [...referenced(el, 'aria-controls'), ...referenced(el, 'aria-owns')];
}

/** @param {List} list @returns {ShownOption[]} */
function rowsOf({ control: { el: field }, before }) {
  const fresh = Map.groupBy([...floatingTexts(field)].filter(([text]) => !before.has(text)), ([, layer]) => layer);
  // The next list of a cascade hangs from the one before.
  const layers = [...fresh.keys()].some(layer => dropsFrom(layer, field))
    ? [...fresh].filter(([layer], _, all) => dropsFrom(layer, field) || all.some(([other]) => other !== layer && touches(other, layer)))
    : [];
  const dropped = layers.flatMap(([, inside]) => inside.map(([text]) => text));
  const texts = [...controlledBy(field).filter(isVisible).flatMap(textsIn), ...dropped];
  return [...new Set(texts.map(lineOf))].filter(isVisible).map(el => {
    const control = asControl(withWrappers(el).find(part => controlAt(part, false)) ?? el);
    return { control, el, value: attr(control.el, 'data-value'), label: visibleLine(el, LABEL_CHARS), isRow: true };
  });
}

/** Whether two boxes stand side by side. @param {Element} one @param {Element} other */
function touches(one, other) {
  const [a, b] = [boxOf(one), boxOf(other)];
  return a.top < b.bottom && b.top < a.bottom && Math.min(Math.abs(a.right - b.left), Math.abs(b.right - a.left)) <= POPUP_GAP;
}

/** @param {Control} control @returns {ShownOption} */
export function asOption(control) {
  return { control, el: control.el, value: attr(control.el, 'value') ?? attr(control.el, 'data-value'), label: controlName(control) };
}

/** @param {Control[]} controls */
function distinct(controls) {
  return [...new Map(controls.map(control => [control.el, control])).values()];
}

/** The options inside the control or in what it controls, if it has such a list. @param {Element} el */
function ownedOptions(el) {
  const lists = controlledBy(el);
  const owned = distinct([el, ...lists].flatMap(optionsByRole));
  return owned.length || lists.length > 0 && roleOf(lists[0]) === 'listbox' ? owned : undefined;
}

/** @param {List} list */
function freshOptions({ control: { el, role }, before }) {
  return optionsByRole(pageRoot())
    .filter(option => !before.has(option.el) && !isAnothersList(listAround(option.el), el, role === 'combobox'));
}

/** Notes what the page shows before the control is opened. @param {Control} control @returns {List} */
export function listOf(control) {
  const { el } = control;
  const isOpen = attr(el, 'aria-expanded') === 'true';
  const options = optionsByRole(pageRoot()).map(option => option.el);
  const open = isOpen && !ownedOptions(el) ? openListOf(control, options) : undefined;
  const texts = [...floatingTexts(el)].filter(([, layer]) => !isWithin(layer, el) && !(isOpen && dropsFrom(layer, el)));
  return { control, before: new Set([...options.filter(option => listAround(option) !== open), ...texts.map(([text]) => text)]) };
}

/** The options that the list owns, or else those that appeared when it opened. @param {List} list */
export function optionsOf(list) {
  const byRole = ownedOptions(list.control.el) ?? freshOptions(list);
  return byRole.length ? byRole.map(asOption) : rowsOf(list);
}

/** The options of the list that has opened beside an option's own, as in a cascade. @param {List} list @param {ShownOption} option */
export function optionsAfter(list, { el, isRow }) {
  if (!el.isConnected) return [];
  const byRole = isRow ? [] : [...controlledBy(el).flatMap(optionsByRole), ...freshOptions(list), ...ownedOptions(list.control.el) ?? []];
  const all = isRow ? rowsOf(list) : distinct(byRole).map(asOption);
  const own = listAround(el);
  const lists = Map.groupBy(all, option => listAround(option.el));
  const follows = (/** @type {Element} */ other) => other !== own && (precedes(el, other) || rootOf(other) !== rootOf(el)) &&
    (controlledBy(el).some(opened => isWithin(other, opened)) || touches(own, other));
  return [...lists].find(([other]) => follows(other))?.[1] ?? [];
}

/** The box that scrolls the options, which may draw only those in view. @param {List} list @param {ShownOption[]} options */
export function scrollerOf({ control }, options) {
  const canScroll = (/** @type {Element} */ up) => getComputedStyle(up).overflowY !== 'visible' && up.scrollHeight > up.clientHeight + 8;
  const scroller = nearest(options.at(-1)?.el ?? null, canScroll);
  return scroller && (scroller === control.el || !isWithin(control.el, scroller)) ? scroller : undefined;
}

/** Where typing narrows the list: its field, or a box that opened with it. @param {List} list @param {Option[]} options */
export function searchBoxOf({ control: { el } }, options) {
  const takesText = (/** @type {Element} */ box) => isNativeField(box) && TEXT_ROLES.has(roleOf(box)) && !box.readOnly && !box.disabled &&
    attr(box, 'aria-readonly') !== 'true' && box.inputMode !== 'none';
  if (takesText(el)) return el;
  const popups = [...options.slice(0, 1).map(option => option.el), ...controlledBy(el)].flatMap(part => {
    const around = [];
    for (let up = parentOf(part); up && !isWithin(el, up); up = parentOf(up)) around.push(up);
    return around.filter(floats).slice(-1);
  });
  const boxes = [el, ...popups].flatMap(root => controlsIn(root)).map(box => box.el).filter(box => takesText(box) && isVisible(box));
  return boxes.find(box => box === focusedElement()) ?? boxes[0];
}
