// What markup and styles say of an element that has no words: what it is, its colour and its state.
import {
  anyOf, attr, clip, colourName, firstClassOf, isBare, neighboursOf, parentOf, prop, query, rootOf, squeeze, tagOf, traverse, visibleLine,
} from '../dom/index.js';
import { checkedState, FIELD_TAGS } from './role.js';

const HINT_ELEMENTS = 8;
const HINT_CHARS = 40;
const SWATCHES_COMPARED = 3;
const ICON_SETS = 'icons?|octicon|fa|bi|mdi|glyphicon|codicon|lucide|ion|ri|ti|ql';
const ICON_STYLES = 'solid|regular|fw|lg|sm|button|only|wrapper';
const ICON_CLASS = new RegExp(String.raw`(?:^|[\s#])(?:[a-z]+-)?(?:${ICON_SETS})[-_]+(?!${ICON_STYLES})([a-z][\w-]*)`, 'i');
const STATES = 'active|checked|selected|current|pressed|starred|bookmarked|liked|pinned';
/** Negations, colours and the phases of a transition. */
const NO_STATE = String.raw`\b(?:not?|non|un|in|text|bg|fill|stroke|border|enter|leave|appear|exit)`;
/** As in "active", "is-active", "isActive", "tab--active" and a CSS module's "Tab_active__x1". Not "not-active" or "added_on". */
const STATE_CLASS = new RegExp(String.raw`(?:^|\s)(?:(?:is-?|(?![\w-]*(?:${NO_STATE})[-_])[\w-]*[-_])?(${STATES})|` +
  String.raw`(?:is-?|[\w-]*(?:--|(?<!ed)_|switch-|toggle-))?(on|off))(?:_+[\w-]+)?(?=\s|$)`, 'i');
/** What a framework adds to scope its styles or to track a field. */
const FRAMEWORK_CLASS = /^(ng|svelte|astro|jsx|css|sc|emotion)-|^style-scope$/;
/** What only sets a size, a space or a variant, as Tailwind's classes do. */
const UTILITY_CLASS = /[[:/]|^-?([mp][trblxyse]?|(min-|max-)?[wh]|size|gap)-\d/;
/** What comes and goes with the pointer, the focus or a panel. */
const PASSING_CLASS = anyOf([
  /(^|[-_])(hover(ed)?|focus(ed|-visible)?|disabled|dragging|open(ed)?|show|expanded|collapsed|highlighted)$/,
  /[a-z](hover(ed)?|focused|(?<!in|inter)active)$/,
], 'i');
const STATE_FLAGS = ['data-checked', 'data-selected'];
const STATE_VALUES = new RegExp(`^(${STATES}|on)$`);

/** @param {Element} el */
function ownState(el) {
  if (isBare(el)) return '';
  const [, state, onOrOff] = attr(el, 'class')?.match(STATE_CLASS) ?? [];
  const flagged = STATE_FLAGS.find(name => attr(el, name) === '' || attr(el, name) === 'true')?.slice('data-'.length);
  return (state ?? onOrOff ?? flagged ?? attr(el, 'data-state')?.match(STATE_VALUES)?.[0] ?? '').toLowerCase();
}

/** A state that only a class or a data attribute tells, on the control or on the item that holds it alone. @param {Element} el */
export function styledState(el) {
  const item = parentOf(el);
  const state = ownState(el) || (item && tagOf(item) === 'li' && prop(item, 'childElementCount') === 1 ? ownState(item) : '');
  return state === 'off' ? '' : state === 'checked' ? 'on' : state;
}

/** @type {Set<string>} The classes of the boxes of which one has been seen with a state. */
const markedBoxes = new Set();

/** Whether it is checked, also if only its class makes it a checkbox. @param {Element} el @returns {ReturnType<typeof checkedState>} */
export function boxState(el) {
  const state = checkedState(el);
  const classes = state === undefined ? attr(el, 'class') ?? '' : '';
  if (!/check-?box(\s|$)/i.test(classes) || prop(el, 'textContent').trim() || query(el, 'input,[role]')) return state;
  // Only a box that is marked shows that the page keeps the state on the box.
  const kind = firstClassOf(el);
  if (!markedBoxes.has(kind) && !rootOf(el).querySelectorAll(`.${CSS.escape(kind)}`).values().some(ownState)) return undefined;
  markedBoxes.add(kind);
  return /indeterminate/i.test(classes) ? 'mixed' : ownState(el) !== '' && ownState(el) !== 'off';
}

/** The name of the icon that the element shows. @param {Element} el */
export function iconOf(el) {
  /** @type {Element[]} */
  const parts = [];
  traverse(el, node => (node instanceof Element && parts.push(node) > HINT_ELEMENTS ? 'stop' : true));
  /** @type {((part: Element) => string | null | undefined)[]} The surest come first. */
  const sources = [
    part => attr(part, 'data-icon') ?? attr(part, 'data-tooltip-content') ?? attr(part, 'data-tooltip') ?? attr(part, 'data-title'),
    part => attr(part, 'class')?.match(ICON_CLASS)?.[1],
    part => (part instanceof SVGUseElement ? part.href.baseVal : attr(part, 'src'))?.slice(0, 500)
      .match(/^(?!data:)[^?]*?([\w-]+)(\.\w+)?(\?.*)?$/)?.[1],
    part => attr(part, 'class')?.match(/(?<![\w-])(?!(?:mini?|small|large|svg)[- ]icon)([a-z][\w-]{2,}?)[- ]icon\b/i)?.[1],
    part => attr(part, 'data-testid')?.match(/^(\w+)Icon$/)?.[1],
  ];
  return clip(squeeze(sources.flatMap(source => parts.map(source)).find(Boolean) ?? ''), HINT_CHARS);
}

/** The colour of a shape, or of a box that shows nothing else. @param {Element} el @returns {string} */
export function paintOf(el) {
  const style = getComputedStyle(el);
  if (el instanceof SVGElement) {
    const written = attr(el, 'fill')?.match(/^(?!none|currentcolor|transparent|inherit)[a-z]+$/i)?.[0];
    return el instanceof SVGSVGElement ? '' : colourName(style.fill) && (written ?? colourName(style.fill));
  }
  if (FIELD_TAGS.has(tagOf(el)) || query(el, 'svg,img') || prop(el, 'firstChild') && visibleLine(el, 1)) return '';
  const only = prop(el, 'childElementCount') === 1 && prop(el, 'firstElementChild');
  return only && paintOf(only) || colourName(style.backgroundColor);
}

/** A word for what the element is, which stays when its state changes. @param {Element} el */
export function markupWordOf(el) {
  const isLasting = (/** @type {string} */ name, /** @type {number} */ i) =>
    !STATE_CLASS.test(name) && !FRAMEWORK_CLASS.test(name) && !UTILITY_CLASS.test(name) && !(i > 0 && PASSING_CLASS.test(name));
  const word = iconOf(el) || (el instanceof SVGGeometryElement ? el.localName : '');
  return word || attr(el, 'name') || attr(el, 'data-testid') || attr(el, 'id')?.match(/^[a-z][a-z_-]+$/i)?.[0] ||
    (attr(el, 'download') === null ? attr(el, 'href')?.split(/[/?#]/).findLast(Boolean) : 'download') ||
    attr(el, 'class')?.trim().split(/\s+/).findLast(isLasting) || '';
}

/** The colour, where nothing else tells the element from its like. @param {Element} el @param {string} word */
function tellingColour(el, word) {
  const colour = paintOf(el);
  if (!colour || !word || el instanceof SVGElement || /background/.test(attr(el, 'style') ?? '')) return colour;
  const isPlain = (/** @type {Element} */ each) => !ownState(each) && markupWordOf(each) === word;
  const colours = [el, ...neighboursOf(el, SWATCHES_COMPARED)].filter(isPlain).map(paintOf);
  return new Set(colours).size > 1 ? colour : '';
}

/** What a control without a name is shown as. @param {Element} el */
export function hintOf(el) {
  const word = markupWordOf(el);
  return clip(squeeze(`${clip(word, 30)} ${el instanceof HTMLButtonElement ? el.value : ''} ${tellingColour(el, word)}`), HINT_CHARS + 10);
}
