// Widgets that take a value without being one field or one list: sliders, sectioned dates and codes, radio groups, lists with no roles.
import { attr, boxOf, childrenOf, isRendered, isVisible, nearest, oncePerNode, parentOf, prop, rootOf, tagOf } from '../dom/index.js';
import { asControl, controlsIn } from './control.js';
import { fitsUse } from './fit.js';
import { labelsOf } from './label.js';
import { hasAriaLabel } from './name.js';
import { isHiddenProxy } from './proxy.js';
import { isControlByRole, roleOf } from './role.js';
import { isSensitive } from './value.js';

/** @import { Control } from './control.js' */
/** @import { Use } from './fit.js' */

const MAX_SECTIONS = 16;
const SECTION_CHARS = 8;
const SECTION_WIDTH = 130;
/** How far above its parts a widget's label may sit. */
const WRAPPER_LEVELS = 5;
const LIST_CLASS = /(?<!(btn|button|item|row)[-_])(select|dropdown|combobox)([-_]*(trigger|toggle|control|box))?(\s|$)/i;

/** @param {Control} control */
function takesValue(control) {
  return fitsUse(control, 'fill') || control.role === 'slider' || control.role === 'spinbutton';
}

/** @param {Control} control */
function isSection({ el, role }) {
  if (!(el instanceof HTMLInputElement)) return role === 'spinbutton';
  return ['text', 'tel', 'number', 'password'].includes(el.type) &&
    (el.maxLength > 0 && el.maxLength <= SECTION_CHARS || el.inputMode === 'numeric' || boxOf(el).width <= SECTION_WIDTH);
}

/** The short fields that make up the element, if it has several and no other. @param {Element} el */
export function sectionsIn(el) {
  const fields = controlsIn(el).filter(control => takesValue(control) && isVisible(control.el));
  return fields.length > 1 && fields.length <= MAX_SECTIONS && fields.every(isSection) ? fields.map(field => field.el) : [];
}

/** The sections that begin with this one, as the boxes of a code do. @param {Element} first */
export function sectionsFrom(first) {
  if (!isSection(asControl(first))) return [];
  let sections = /** @type {Element[]} */ ([]);
  // Boxes may stand in groups of three.
  for (let up = parentOf(first), levels = WRAPPER_LEVELS; up && levels > 0; up = parentOf(up), levels--) {
    const wider = sectionsIn(up);
    if (wider[0] === first && wider.every(el => Math.abs(boxOf(el).top - boxOf(first).top) < boxOf(first).height / 2)) sections = wider;
    if (up === document.body || sections.length && (roleOf(up) === 'group' || !wider.length)) break;
  }
  return sections;
}

/** The slider that the element is, or holds as its only field. @param {Element} el */
export function sliderIn(el) {
  if (roleOf(el) === 'slider') return el;
  const fields = controlsIn(el).filter(takesValue);
  return fields.length === 1 && fields[0].role === 'slider' ? fields[0].el : undefined;
}

/** @param {Element} el */
const isGroup = el => ['radiogroup', 'group'].includes(roleOf(el));

/** The radio buttons of one question, if that is what the element holds. @param {Element} el */
export function radiosIn(el) {
  const radios = isGroup(el) ? controlsIn(el).filter(({ role }) => role === 'radio') : [];
  return new Set(radios.map(radio => attr(radio.el, 'name') ?? groupAround(radio.el))).size === 1 ? radios : [];
}

/** @param {Element} radio */
function groupAround(radio) {
  return nearest(radio, isGroup);
}

/** Whether like rows lie ready in or after the element, to drop down from it. @param {Element} el */
function hasRowsToDrop(el) {
  return [...Array.from(childrenOf(el)), prop(el, 'nextElementSibling')].some(part => {
    if (!(part instanceof Element) || tagOf(part) === 'select' || getComputedStyle(part).position !== 'absolute') return false;
    const [first, second] = [...part.children].slice(-2);
    return second !== undefined && tagOf(first) === tagOf(second) && Boolean(first.textContent?.trim());
  });
}

/** Whether its class calls it the part of a list that is always shown. @param {Element} el */
const isListFace = el => /(select|dropdown|combobox)[-_\w]*[-_](trigger|control)(\s|$)/i.test(attr(el, 'class') ?? '');

/** Whether a click may open a list, though no role says so. It must be a click that does nothing else. @param {Element} el */
export function mayOpenList(el) {
  if (el instanceof HTMLInputElement) return ['text', 'search'].includes(el.type) && !isSensitive(el);
  if (attr(el, 'aria-expanded') !== null) return true;
  const isCommand = el instanceof HTMLButtonElement ? el.type === 'submit' && el.form : isControlByRole(el) && roleOf(el) !== 'button';
  // Its rows may be made only as it opens.
  const isCalledList = !isControlByRole(el) && tagOf(el) !== 'th' && LIST_CLASS.test(attr(el, 'class') ?? '');
  const isField = roleOf(el) === 'button' && (isListFace(el) || el.matches(':has(+ [type=hidden] + ul > li + li)'));
  return !isCommand && (hasRowsToDrop(el) || isCalledList || isField);
}

/** The widget that is drawn around or beside a native list which it keeps out of sight. @type {(el: Element) => Element | undefined} */
export const widgetInPlaceOf = oncePerNode(el => {
  if (!(el instanceof HTMLSelectElement) || isVisible(el) && boxOf(el).width > 1 && !isHiddenProxy(el)) return undefined;
  const holder = (/** @type {(up: Element) => boolean} */ opens) =>
    nearest(parentOf(el), up => opens(up) && up.querySelectorAll('select').length === 1, 2);
  // A label between two lists belongs to the second.
  const widgetIn = (/** @type {Element | null} */ side) => (side && !side.matches('select,:has(select,label)')
    ? controlsIn(side).find(control => control.role === 'combobox')?.el : undefined);
  // What stands before it is its own, unless that has a label or follows another list, or an opener comes after it.
  const before = el.matches('select + * + *, :has(+ [aria-haspopup], + * [aria-haspopup])') ? undefined
    : [widgetIn(el.previousElementSibling)].find(widget => widget && !labelsOf(widget).length && isRendered(el));
  return holder(up => roleOf(up) === 'combobox') ?? widgetIn(el.nextElementSibling) ?? before ??
    holder(up => !isControlByRole(up) && hasRowsToDrop(up)) ?? undefined;
});

/** @type {(root: Document | ShadowRoot) => Map<Element | undefined, HTMLSelectElement>} */
const listsByWidget = oncePerNode(root => new Map([...root.querySelectorAll('select')].map(list => [widgetInPlaceOf(list), list])));

/** The native list that a widget stands for, given the widget or its search box. @param {Element} el */
export function listReplacedBy(el) {
  const lists = listsByWidget(rootOf(el));
  const widget = lists.size ? nearest(el, up => lists.has(up), WRAPPER_LEVELS) : null;
  return widget ? lists.get(widget) : undefined;
}

/** What a target may mean when no control that plainly fits the use has its words. @param {Control[]} controls @param {Use} use */
export function compositesAmong(controls, use) {
  if (use === 'select') {
    const replaced = [...document.querySelectorAll('select')].filter(widgetInPlaceOf);
    const widgets = replaced.flatMap(el => widgetInPlaceOf(el) ?? []);
    const isInWidget = (/** @type {Element} */ el) => nearest(el, up => widgets.includes(up) && up !== el);
    const groups = new Set(controls.flatMap(({ el, role }) => role === 'radio' && groupAround(el) || []));
    return [
      ...replaced.map(asControl), ...controls.filter(({ el }) => mayOpenList(el) && !isInWidget(el)),
      ...[...groups].filter(el => radiosIn(el).length).map(el => ({ ...asControl(el), holds: true })),
    ];
  }
  if (use === 'any' || use === 'text') {
    const options = controls.flatMap(({ el, role }) => (role === 'listbox' && el instanceof HTMLSelectElement ? [...el.options] : []));
    return options.map(asControl);
  }
  if (use !== 'fill') return [];
  const parts = controls.filter(control => control.role === 'slider' || isSection(control));
  const isNamed = (/** @type {Element} */ el) => hasAriaLabel(el) || roleOf(el) === 'group';
  const wrappers = new Set(parts.flatMap(({ el }) => nearest(parentOf(el), isNamed, WRAPPER_LEVELS) ?? []));
  return [
    ...parts.filter(({ role }) => role === 'slider'),
    ...[...wrappers].filter(el => sliderIn(el) || sectionsIn(el).length).map(el => ({ ...asControl(el), holds: true })),
  ];
}
