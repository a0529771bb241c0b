// What each control of a page may be called, and whether a person could get at it.
import {
  captionOf, controlAt, controlName, facesOf, FIELD_TAGS, hasAriaLabel, hintOf, hoverPlaceOf, labelsOf, listReplacedBy, looseLabelOf,
  nameWithoutChoice, placeholderOf, rawValue,
} from '../control/index.js';
import { attr, fold, isVisible, nearest, oncePerNode, parentOf, sightAt, squeeze, tagOf, visibleText } from '../dom/index.js';
import { wordsOf } from '../record/index.js';
import { shortNames } from './informal.js';

/** @import { Control, Use } from '../control/index.js' */

/** @typedef {{control: Control, use: Use, labels: string[], folded: string[]}} Candidate */

const ROW_LEVELS = 4;
const KEYS = String.raw`((ctrl|control|cmd|command|alt|opt(ion)?|shift|meta|win|mod) ?[-+] ?|[⌘⌃⌥⇧] ?\+? ?)+\S+?|F([1-9]|1[0-2])|` +
  String.raw`(ctrl|cmd)( shift| alt)* \S`;
/** One chord or two, perhaps in brackets. */
const SHORTCUT = new RegExp(String.raw`(\s+|(?=[⌘⌃⌥⇧(]))[(\[]?(${KEYS})(,? (${KEYS}))?[)\]]?$`, 'i');

/** A widget answers to the label of the native list that it stands for. @param {Control} control */
function inheritedLabels({ el, role }) {
  const list = role === 'combobox' || tagOf(el) === 'input' ? listReplacedBy(el) : undefined;
  return list ? [...labelsOf(list).map(label => visibleText(label, { limit: 300 })), looseLabelOf(list, '')] : [];
}

/** A click on the words of a clickable row goes to the row, and not to a box in it. @param {Control} control @param {Use} use */
function mayBorrow({ el, role }, use) {
  return use !== 'any' || role !== 'checkbox' || !nearest(parentOf(el), up => controlAt(up, false)?.holds, ROW_LEVELS);
}

/** Everything that the control may be called. @param {Control} control @param {Use} use */
function aliasesOf(control, use) {
  const { el } = control;
  const name = controlName(control);
  const isField = rawValue(el, 1) !== undefined && (control.role !== 'combobox' || FIELD_TAGS.has(tagOf(el)));
  const shown = isField || control.holds || !el.firstElementChild && el.textContent?.trim() === name ? '' : visibleText(el, { limit: 300 });
  const labelTexts = [...labelsOf(el).map(label => visibleText(label, { limit: 300 })), ...inheritedLabels(control)];
  const labels = [...new Set([name, ...labelTexts, placeholderOf(el), shown].map(squeeze))].filter(Boolean);
  if (!name && !control.holds) labels.push(`~${hintOf(el)}`, ...mayBorrow(control, use) ? captionOf(el) : []);
  return labels;
}

/** What a person would also call it: a field by the words beside it, a command without its keys. @param {Candidate} candidate */
export function informalNames({ control, labels, use }) {
  // F6 alone may be a seat or a room, unless it is set apart.
  const isApart = (/** @type {string} */ end) => !/^\s*F\d+$/i.test(end) || wordsOf(control.el).at(-1) === end.trim();
  const bare = labels.map(label => label.replace(SHORTCUT, end => (isApart(end) ? '' : end)));
  const beside = mayBorrow(control, use) ? captionOf(control.el, use === 'select') : [];
  // A snapshot shows a chip's label and then its words.
  const both = labels.length === 2 && hasAriaLabel(control.el) ? [labels.join(' ')] : [];
  return [...bare, ...both, ...shortNames(control, labels), nameWithoutChoice(control), ...beside].filter(Boolean);
}

/** A control with its words, which are read when a match first asks for them. @param {Control} control @param {Use} use */
export function candidateOf(control, use) {
  let /** @type {string[] | undefined} */ labels, /** @type {string[] | undefined} */ folded;
  return {
    control, use, get labels() { return labels ??= aliasesOf(control, use); },
    get folded() { return folded ??= this.labels.map(fold); },
  };
}

/** Hidden from eyes and screen readers alike, as the copy by which a toolbar measures itself is. @param {Element} el */
function isDecoy(el) {
  return !('value' in el && tagOf(el) !== 'button') && nearest(el, up => attr(up, 'aria-hidden') === 'true') && sightAt(el).hidden;
}

/** @type {(el: Element) => boolean} */
export const isReachable = oncePerNode(el =>
  el instanceof HTMLInputElement && el.type === 'file' || facesOf(el).some(isVisible) && !isDecoy(el) || Boolean(hoverPlaceOf(el)));
