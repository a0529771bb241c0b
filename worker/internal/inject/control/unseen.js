// Controls that count although they cannot be seen: those that stand behind a styled face, and those that appear on hover.
import { boxOf, focusedElement, isGlass, listens, listensFor, nearest, prop, query, rootOf, sightAt, tagOf } from '../dom/index.js';
import { codeBoxesOf } from './code.js';
import { labelsOf } from './label.js';
import { FIELD_TAGS, roleOf } from './role.js';

/** @import { Concealment, Sight } from '../dom/index.js' */

/** @typedef {{selector: string, style: CSSStyleDeclaration}} HoverRule the selector matches whether or not the pointer is there */

const STYLED_TYPES = new Set(['checkbox', 'radio', 'file', 'range']);
const PRESSABLE = 'a,button,input,select,[role],[onclick],[tabindex],svg,i';
/** What has more elements or controls is a menu, which its own control opens. A row's actions keep their place in it, and may be more. */
const HOVER_PART = { elements: 40, controls: 5, controlsInPlace: 12 };
const HOVER_LEVELS = 4;
const RULES_READ = 50_000;
const MOVES = ['position', 'left', 'right', 'top', 'bottom', 'transform', 'translate', 'scale', 'clip', 'clip-path', 'width', 'height',
  'max-width', 'max-height'];
/** @type {Record<Concealment, string[]>} The properties that undo each way of hiding. */
const REVEALING = {
  '': [], absent: ['display'], transparent: ['opacity'], invisible: ['visibility'], clipped: MOVES, outside: MOVES,
};

/** @type {WeakMap<CSSStyleSheet, {read: number, rules: HoverRule[]}>} */
const sheets = new WeakMap();

/** Whether a control that cannot be seen is operated through something that can. @param {Sight} sight */
export function hasFace(sight) {
  const { el, outer, hidden } = sight;
  if (hidden === 'absent' || hidden === 'invisible' || !outer) return false;
  if (isGlass(sight)) return true;
  if (!FIELD_TAGS.has(tagOf(el))) return false;
  if (!outer.hidden && codeBoxesOf(el)) return true;
  const isInPlace = !outer.hidden || prop(outer.el, 'childElementCount') === 1 && !outer.el.textContent?.trim() && !outer.outer?.hidden;
  if (el instanceof HTMLInputElement && STYLED_TYPES.has(el.type)) return isInPlace || labelsOf(el).some(label => !sightAt(label).hidden);
  // A widget draws the value itself, or lets its field grow with what is typed.
  const grows = hidden === 'clipped' && !outer.hidden && boxOf(el).height > 8 && !sight.hidesAll;
  return grows || isInPlace && (el === focusedElement() || tagOf(el) === 'input' && roleOf(el) === 'combobox');
}

/** @param {CSSRule} rule @param {string} outer the selector that it is nested in @param {HoverRule[]} found */
function collect(rule, outer, found) {
  const { selectorText, style, cssRules } = /** @type {Partial<CSSStyleRule>} */ (rule);
  const selector = outer && selectorText ? selectorText.replaceAll('&', `:is(${outer})`) : selectorText ?? outer;
  if (selector.includes(':hover') && style) {
    found.push({ selector: selector.replace(/(?<!\\):not\(:hover\)|(?<!\\):hover/g, ':is(*)'), style });
  }
  for (let i = 0; cssRules && i < cssRules.length; i++) collect(cssRules[i], selector, found);
}

/** Undefined for a sheet of another origin, which cannot be read. @param {CSSStyleSheet} sheet */
function hoverRulesOf(sheet) {
  try {
    const { cssRules } = sheet;
    const known = sheets.get(sheet) ?? { read: 0, rules: [] };
    sheets.set(sheet, known);
    // Libraries append their rules as components appear.
    for (; known.read < Math.min(cssRules.length, RULES_READ); known.read++) collect(cssRules[known.read], '', known.rules);
    return known.rules;
  } catch {
    return undefined;
  }
}

/** @param {Element} el @param {string} selector */
function matches(el, selector) {
  try {
    return Element.prototype.matches.call(el, selector);
  } catch {
    return false;
  }
}

/** @param {Sight} sight */
function isFewControls({ el, style }) {
  if (Element.prototype.getElementsByTagName.call(el, '*').item(HOVER_PART.elements)) return false;
  const isInPlace = style.display !== 'none' && style.position !== 'absolute' && style.position !== 'fixed';
  if (Element.prototype.querySelectorAll.call(el, 'a,button').length > HOVER_PART[isInPlace ? 'controlsInPlace' : 'controls']) return false;
  return matches(el, PRESSABLE) || query(el, PRESSABLE) !== null || style.cursor === 'pointer' || listens(el);
}

/** Whether the pointer brings out an element that is hidden inside one that is not. @param {Sight} sight */
export function appearsOnHover(sight) {
  const { el, style, hidden } = sight;
  if (!isFewControls(sight) || matches(el, '[inert],[hidden],input') ||
    tagOf(el) === 'select' && boxOf(el).width <= 1) return false;
  const root = rootOf(el);
  const rules = [...root.styleSheets, ...root.adoptedStyleSheets].map(hoverRulesOf);
  const properties = REVEALING[hidden === 'absent' && style.display !== 'none' ? 'transparent' : hidden];
  const reveals = (/** @type {HoverRule} */ rule) =>
    properties.some(name => rule.style.getPropertyValue(name)) && matches(el, rule.selector);
  if (rules.some(list => list?.some(reveals))) return true;
  // A script or an unread sheet may do it. Then the element is ready for the pointer, and only its opacity changes.
  return hidden === 'transparent' && style.pointerEvents !== 'none' &&
    (rules.includes(undefined) || parseFloat(style.transitionDuration) > 0 ||
      nearest(el, up => listensFor(up, 'hover'), HOVER_LEVELS) !== null);
}

/** Where to rest the pointer so that the element appears, if that is how it does. @param {Element} el */
export function hoverPlaceOf(el) {
  let sight = sightAt(el);
  while (sight.outer?.hidden) sight = sight.outer;
  return sight.hidden && appearsOnHover(sight) ? sight.outer?.el : undefined;
}
