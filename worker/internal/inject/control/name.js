// Accessible names, after the W3C's "Accessible Name and Description Computation" and HTML-AAM.
import {
  attr, clip, hasWords, isButtonInput, isMasked, isSeen, oncePerNode, prop, queryAll, referenced, renderedChildren, sightAt, squeeze, tagOf,
  transformed,
} from '../dom/index.js';
import { generatedText } from './generated.js';
import { labelsOf } from './label.js';
import { CELL_ROLES, isEditingHost, roleOf } from './role.js';
import { valueOf } from './value.js';

export const NAME_LIMIT = 300;
const NAME_NODES = 500;
const DEFAULT_LABELS = { submit: 'Submit', reset: 'Reset', button: '' };

const NAMED_BY_CONTENT = new Set([...CELL_ROLES, 'button', 'checkbox', 'heading', 'link', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'option', 'radio', 'switch', 'tab', 'tooltip', 'treeitem']);
const VALUE_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'slider', 'spinbutton']);
/** What these hold is not part of the name of an element around them. */
const OPAQUE_ROLES = new Set(['menu', 'tree', 'grid', 'dialog', 'tablist', 'toolbar', 'navigation']);

/**
 * @typedef {object} Naming
 * @property {Element} root
 * @property {number} nodes how many more may be read
 * @property {boolean} referenced
 * @property {boolean} hiddenToo
 * @property {boolean} withValues
 * @property {(node: Text, parent: Element) => boolean} [counts] which words count, where ARIA does not say
 */

/** Counts the fields met inside names. Where none was, a name is the same with values and without. */
let valuesMet = 0;
/** @type {(el: Element) => {plain?: string, byContent?: string}} */
const valuelessNames = oncePerNode(() => ({}));

/** @type {WeakMap<Element, string>} */
const titles = new WeakMap();

/** A tooltip library takes the title away while it shows it, so that the browser does not show it too. @param {Element} el */
function titleOf(el) {
  const title = attr(el, 'title');
  if (title) titles.set(el, title);
  const isTaken = !title && titles.has(el) && Element.prototype.matches.call(el, ':hover, :focus-within, [aria-describedby]');
  return (isTaken ? titles.get(el) : title) ?? '';
}

/** @param {Element} el @param {CSSStyleDeclaration} style @param {Naming} naming */
function contentName(el, style, naming) {
  // A control that appears on hover has its name before that.
  const isAwaited = style.visibility !== 'visible' && getComputedStyle(naming.root).visibility !== 'visible';
  let text = generatedText(el, '::before', isAwaited);
  const owned = referenced(el, 'aria-owns').filter(other => !el.contains(other) && !roleOf(other));
  const children = owned.length ? [...Array.from(renderedChildren(el, style)), ...owned] : renderedChildren(el, style);
  for (let i = 0; i < children.length && naming.nodes-- > 0; i++) {
    const child = children[i];
    if (child instanceof Text) {
      const isShown = naming.hiddenToo || style.visibility === 'visible' || isAwaited;
      if (isShown && !isMasked(style) && naming.counts?.(child, el) !== false) {
        text += transformed(child.substringData(0, 4 * NAME_LIMIT), style.textTransform);
      }
    } else if (child instanceof Element) {
      text += child === naming.root ? ' ' : descendantName(child, naming);
    }
  }
  return text + generatedText(el, '::after', isAwaited);
}

/** @param {Element} list @param {Naming} naming @returns {string} */
function chosenOptions(list, naming) {
  return [...queryAll(list, '[role=option][aria-selected=true]')].map(option => descendantName(option, naming)).join(' ');
}

/** @param {Element} el @param {Naming} naming @returns {string} */
function descendantName(el, naming) {
  const style = getComputedStyle(el);
  if (!naming.hiddenToo && (style.display === 'none' || attr(el, 'aria-hidden') === 'true')) return '';
  const role = roleOf(el);
  if (tagOf(el) === 'br') return ' ';
  if (OPAQUE_ROLES.has(role) || role === 'group' && roleOf(naming.root) === 'treeitem') return '';
  if (VALUE_ROLES.has(role)) {
    valuesMet++;
    return naming.withValues ? ` ${valueOf(el) ?? chosenOptions(el, naming)} ` : ' ';
  }
  const given = tagOf(el) === 'slot' ? '' : givenName(el, naming);
  if (given.trim()) return ` ${given} `;
  const text = contentName(el, style, naming);
  if (!text.trim() && (role !== '' || tagOf(el) === 'svg') && titleOf(el)) return ` ${titleOf(el)} `;
  return style.display === 'inline' || style.display === 'contents' ? text : ` ${text} `;
}

/** The name of a label, legend or aria-labelledby target. @param {Element} source @param {Naming} naming */
function sourceName(source, naming) {
  const hiddenToo = !source.checkVisibility({ visibilityProperty: true }) && getComputedStyle(source).display !== 'contents' ||
    attr(source, 'aria-hidden') === 'true';
  const inner = { ...naming, referenced: true, hiddenToo };
  const text = source === naming.root
    ? givenName(source, inner) || contentName(source, getComputedStyle(source), inner)
    : descendantName(source, inner);
  naming.nodes = inner.nodes;
  return text;
}

/** A script may set the elements in place of their ids, and so reach out of a shadow root. @param {Element} el */
function labellersOf(el) {
  return attr(el, 'aria-labelledby') ? referenced(el, 'aria-labelledby') : [...el.ariaLabelledByElements ?? []];
}

/** The name that markup gives the element, content aside. @param {Element} el @param {Naming} naming @returns {string} */
function givenName(el, naming) {
  /** @param {Element[]} sources */
  const from = sources => sources.map(source => sourceName(source, naming)).join(' ').trim();
  const labelled = naming.referenced || attr(el, 'aria-labelledby') === null ? '' : from(labellersOf(el));
  const label = labelled || attr(el, 'aria-label')?.trim() || (el === naming.root && !naming.referenced ? from(labelsOf(el)) : '');
  if (label) return label;
  const tag = tagOf(el);
  if (tag === 'input' && el instanceof HTMLInputElement) {
    if (el.type === 'image') return el.alt || el.value || el.title || 'Submit';
    if (isButtonInput(el)) return transformed(attr(el, 'value') ?? DEFAULT_LABELS[el.type], getComputedStyle(el).textTransform);
  }
  if (tag === 'img' || tag === 'area') return attr(el, 'alt') ?? '';
  if (tag === 'option' && el instanceof HTMLOptionElement) return el.label;
  if (!(el instanceof HTMLElement) && el instanceof SVGElement) return el.querySelector(':scope > title')?.textContent ?? '';
  const caption = tag === 'fieldset'
    ? el.querySelector(':scope > legend')
    : tag === 'table' && el instanceof HTMLTableElement && el.caption;
  return caption && el === naming.root ? from([caption]) : '';
}

/** @param {Element} el */
export function hasAriaLabel(el) {
  return attr(el, 'aria-label') !== null || attr(el, 'aria-labelledby') !== null;
}

/** @param {Element} el */
export function placeholderOf(el) {
  return attr(el, 'placeholder') || attr(el, 'aria-placeholder') || attr(el, 'data-placeholder')?.replace(/^(true|false)$/, '') ||
    (isEditingHost(el) && el.querySelector('[data-placeholder]')?.getAttribute('data-placeholder')) || '';
}

/**
 * @param {Element} el @param {string} role
 * @param {{byContent?: boolean, withValues?: boolean}} [options] withValues: count the values of fields inside a label
 */
export function nameOf(el, role, { byContent = NAMED_BY_CONTENT.has(role), withValues = true } = {}) {
  const known = valuelessNames(el);
  const way = byContent ? 'byContent' : 'plain';
  const metBefore = valuesMet;
  const name = known[way] ?? readName(el, byContent && role === 'generic' ? seenName : byContent ? contentName : undefined, withValues);
  if (valuesMet === metBefore) known[way] = name;
  return name;
}

/**
 * What has no role has no accessible name, so it goes by the words that are seen. An icon has none, and goes by
 * those that are kept for screen readers.
 * @type {typeof contentName}
 */
function seenName(el, style, naming) {
  const isHidden = sightAt(el).hidden !== '';
  const seen = contentName(el, style, { ...naming, counts: (node, parent) => isHidden || isSeen(node, sightAt(parent)) });
  const isSpoken = (/** @type {Text} */ _, /** @type {Element} */ parent) =>
    sightAt(parent).hidden === 'clipped' && getComputedStyle(parent).position === 'absolute';
  return seen.trim() || contentName(el, style, { ...naming, counts: isSpoken });
}

/** A picture's alt often repeats the words beside it. @param {Element} el @param {string} name */
function saidOnce(el, name, half = name.slice(0, name.length / 2)) {
  return name === `${half} ${half}` && squeeze(prop(el, 'textContent')) === half ? half : name;
}

/** A control and what only wraps it, or is only wrapped by it, share a name. @param {Element} el */
function wrappedName(el) {
  const icon = prop(el, 'childElementCount') === 1 && ['button', 'link'].includes(roleOf(el)) && prop(el, 'firstElementChild');
  if (icon && titleOf(icon)) return squeeze(titleOf(icon));
  const root = prop(el, 'parentNode');
  const isOnly = root instanceof ShadowRoot && [...root.children].every(part => part === el || tagOf(part) === 'style');
  return isOnly ? squeeze(attr(root.host, 'aria-label') ?? titleOf(root.host)) : '';
}

/** @param {Element} el @param {typeof contentName | undefined} fromContent @param {boolean} withValues */
function readName(el, fromContent, withValues) {
  /** @type {Naming} */
  const naming = { root: el, nodes: NAME_NODES, referenced: false, hiddenToo: false, withValues };
  const given = squeeze(givenName(el, naming));
  const content = given ? '' : squeeze(fromContent?.(el, getComputedStyle(el), naming) ?? '');
  // A mark that a style draws is an icon, which its title explains.
  const title = given || hasWords(content) || content && prop(el, 'textContent').trim() ? '' : squeeze(titleOf(el));
  return clip(given || title || saidOnce(el, content) || squeeze(placeholderOf(el)) || wrappedName(el), NAME_LIMIT);
}
