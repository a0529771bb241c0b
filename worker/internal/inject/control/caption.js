// The words that a person takes for a field's label, where the markup does not tie them to it.
import {
  attr, hasWords, isEditable, isIconWord, isRendered, isVisible, parentOf, prop, query, queryAll, rootOf, squeeze, tagOf, visibleText,
} from '../dom/index.js';
import { isChip } from './chip.js';
import { labelsOf } from './label.js';
import { nameOf, placeholderOf } from './name.js';
import { isHiddenProxy } from './proxy.js';
import { roleOf } from './role.js';

const FIELDS = 'input:not([type=hidden],[type=submit],[type=button],[aria-hidden=true]),select,textarea,[role=combobox],[role=textbox]';
const CAPTION_CHARS = 100;
const WRAPPER_LEVELS = 6;
/** An editor lies deeper than a plain field. */
const EDITOR_LEVELS = 12;
const STORES = 'input[id]:not([type=file],[type=checkbox],[type=radio]),textarea[id],select[id]';

/** The field, and the elements around it that hold no other. @param {Element} el @param {boolean} isList */
function wrappersOf(el, isList) {
  const isSlider = attr(el, 'role') === 'slider';
  const isButton = !isSlider && !Element.prototype.matches.call(el, FIELDS);
  if (isButton && !isList) return [];
  // A message box keeps a file input out of sight, for its attachments, and a slider a field for its value.
  const isOther = (/** @type {Element} */ field) => field !== el &&
    (isSlider || isList ? !el.contains(field) && isRendered(field) : attr(field, 'type') !== 'file' || isRendered(field));
  const isOtherList = (/** @type {Element} */ other) => isOther(other) && !other.contains(el) && hasWords(prop(other, 'textContent'));
  const wrappers = [el];
  for (let up = parentOf(el); up && up !== document.body && wrappers.length < WRAPPER_LEVELS; up = parentOf(up)) {
    const fields = queryAll(up, isSlider ? `${FIELDS},[role=slider]` : FIELDS);
    if (fields.length > 2 || [...fields].some(isOther) || isButton && queryAll(up, '[aria-expanded]').values().some(isOtherList)) break;
    wrappers.push(up);
  }
  return wrappers;
}

/** The wrapper's text, but for what its controls show. @param {Element} root @param {Element} [field] */
function wrapperText(root, field) {
  const skip = (/** @type {Element} */ part) =>
    part === field || ['button', 'combobox', 'slider'].includes(roleOf(part)) || isEditable(part) || isIconWord(part) ||
    part !== root && isChip(part);
  return visibleText(root, { limit: CAPTION_CHARS, skip });
}

/** @param {Element} root @param {Element} [field] */
function shortText(root, field) {
  const words = squeeze(wrapperText(root, field));
  return words.length <= CAPTION_CHARS ? words : '';
}

/** The label of the unseen field that a widget stands beside and keeps its value in. @param {Element} el */
export function storeLabel(el) {
  const isShown = (/** @type {Element} */ field) => isRendered(field) && !isHiddenProxy(field);
  for (let up = parentOf(el), levels = EDITOR_LEVELS; up && up !== document.body && levels > 0; up = parentOf(up), levels--) {
    if (queryAll(up, FIELDS).values().some(field => field !== el && isShown(field))) break;
    const labels = [...queryAll(up, STORES)].filter(store => store !== el && !isShown(store) && parentOf(store)?.contains(el))
      .flatMap(store => rootOf(store).querySelector(`label[for=${CSS.escape(store.id)}]`) ?? []).filter(isVisible);
    if (labels.length) return labels.length === 1 ? shortText(labels[0]) : '';
  }
  return '';
}

/** The words of a label that names no field, and stands right before this one or alone with it; or its store's. @param {Element} el */
function untiedLabel(el, isList = false) {
  if (labelsOf(el).some(label => isVisible(label) && shortText(label, el))) return '';
  // A box's label follows it, so the one before it is its neighbour's.
  const isBox = ['checkbox', 'radio'].includes(roleOf(el));
  for (const wrapper of wrappersOf(el, isList)) {
    const beside = prop(wrapper, isBox ? 'nextElementSibling' : 'previousElementSibling');
    const next = beside && tagOf(beside) === 'br' ? beside.previousElementSibling : beside;
    const label = [wrapper === el ? null : query(wrapper, 'label'), next]
      .find(each => each instanceof HTMLLabelElement && !each.control && isRendered(each));
    if (label) return shortText(label);
  }
  return !isBox && Element.prototype.matches.call(el, FIELDS) && isRendered(el) ? storeLabel(el) : '';
}

/** Such a label, for a field that has no name but its placeholder. @param {Element} el @param {string} name */
export function looseLabelOf(el, name) {
  return !name || tagOf(el) !== 'a' && attr(el, 'aria-label') === null && name === squeeze(placeholderOf(el)) ? untiedLabel(el) : '';
}

/** The first line in a wrapper, which help text may follow. @param {Element} root @param {Element} field */
function firstLine(root, field) {
  const [line] = wrapperText(root, field).split('\n');
  return line.length <= CAPTION_CHARS ? squeeze(line) : '';
}

/**
 * Such a label, else the few words that share a wrapper with the field alone, and for a nameless field their first line.
 * @param {Element} el @param {boolean} [isList] it is chosen from, and so a field whatever its markup
 */
export function captionOf(el, isList = false) {
  const label = untiedLabel(el, isList);
  if (label) return [label];
  const wrappers = wrappersOf(el, isList).slice(1);
  const readers = wrappers.length && !nameOf(el, roleOf(el)) ? [firstLine, shortText] : [shortText];
  return [...new Set(readers.flatMap(read => wrappers.values().map(wrapper => read(wrapper, el)).find(Boolean) ?? []))];
}
