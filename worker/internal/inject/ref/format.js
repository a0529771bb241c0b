// How controls and page text are written, in a snapshot and in errors.
import {
  asControl, checkedState, controlName, drawsPart, hintOf, isDisabled, isEditingHost, isSensitive, labelsOf, markupWordOf, nameOf,
  partialEditorOf, placeholderOf, rawValue, roleOf, styledState, valueOf,
} from '../control/index.js';
import {
  anyOf, attr, clip, CUT_CONTEXT, firstOf, fold, nearest, printable, Problem, showsPicker, squeeze, tagOf, visibleLine,
} from '../dom/index.js';
import { recordOf } from '../record/index.js';
import { refFor } from './refs.js';

/** @import { Control } from '../control/index.js' */

/**
 * @typedef {{control: Control, name: string, head: string, tail: string, ref?: number}} Shown
 *   a control, which gets its ref once its line is chosen
 */

const SHOWN_OPTION = 'option:not([hidden], [style*="display:none"], [style*="display: none"])';
const VALUE_LIMIT = 1000;
const HEADER_LEVELS = 4;
const OPTIONS_SHOWN = 12;
const OPTIONS_IN_SCOPE = 2000;
const TYPED_INPUTS = new Set(['password', 'file', 'date', 'time', 'datetime-local', 'month', 'week', 'color']);
const NOT_PLAIN = /^aria-(?!label)|^role$|placeholder/;
const ARIA_STATES = ['checked', 'pressed', 'selected', 'current', 'expanded'];
const OUR_TITLES = 'nav|alert|status|dialog|alertdialog|overlay|menu|table|grid|treegrid|column|code|frame|group|request failed|' +
  'console error|blocked origin|navigated|popup|tab closed|download|file chooser|pending|transient|warning|replan_required|' +
  'evidence|person';
const OUR_LINE = anyOf([
  /^(#+ |…|\.\.\. |[+~-] |\||\d+ of \d+ (done|passed)|(step|check) \d|no visible change|[A-Z_]{6,}: )/,
  new RegExp(String.raw`^(${OUR_TITLES})\b( "[^"]*"| \([^)]*\)| f\d+[^:]*)?:`),
]);

/** Page text must not pass for a control. @param {string} text */
export function escapeText(text) {
  if (!text.includes('[') && !text.includes('［')) return text;
  return text.replace(/[[［](?=[\s\p{M}\p{Cf}]*\p{Nd}+(?:[\s\p{Cf}]+\p{L}|[\s\p{Cf}]*[:：]\s))|(?<![\w\])])[[［](?=\s*\p{Nd}+\s*:)/gu, '\\$&');
}

/** Nor for one of our own lines. @param {string} text */
export function escapeLineStart(text) {
  return OUR_LINE.test(text) ? `\\${text}` : text;
}

/** @param {string} name */
function escapeName(name) {
  return name.replace(/[[\]]|=(?=")/g, '\\$&');
}

/** @param {string} text */
export function quote(text, max = Infinity) {
  return escapeText(JSON.stringify(printable(clip(text, max))).replace(/[\x85\u2028\u2029]/g, '\\n'));
}

/** Most controls are links and buttons that ARIA says nothing about, and so have no value and hardly a state. @param {Element} el */
function isPlainPress(el) {
  const tag = tagOf(el);
  return (tag === 'a' || tag === 'button') &&
    !Element.prototype.getAttributeNames.call(el).some(name => NOT_PLAIN.test(name)) && !isEditingHost(el);
}

/** @param {Control} control */
function statesOf({ el, role, kind }) {
  const states = [];
  if (kind === 'scrollable') {
    return [`${Math.round(100 * el.scrollTop / Math.max(1, el.scrollHeight - el.clientHeight))}%`, ...drawsPart(el) ? ['partial'] : []];
  }
  const is = (/** @type {string} */ name) => attr(el, `aria-${name}`) === 'true';
  if (el instanceof HTMLInputElement && TYPED_INPUTS.has(el.type)) states.push(el.type);
  if (isSensitive(el) && rawValue(el)) states.push('filled');
  if (el instanceof HTMLMediaElement && !el.paused) states.push('playing');
  const checked = checkedState(el);
  if (checked) states.push(checked === 'mixed' ? checked : role === 'button' ? 'pressed' : 'on');
  if (is('selected') || el instanceof HTMLOptionElement && el.selected) states.push('selected');
  const expanded = el.parentElement instanceof HTMLDetailsElement && el.localName === 'summary'
    ? String(el.parentElement.open)
    : attr(el, 'aria-expanded');
  const isField = role === 'combobox' || role === 'textbox' || tagOf(el) === 'input';
  const styled = isField || ARIA_STATES.some(name => attr(el, `aria-${name}`) !== null) ? '' : styledState(el);
  if (styled) states.push(styled);
  if (expanded === 'true' || showsPicker(el)) states.push('expanded');
  if (expanded === 'false' && role !== 'combobox') states.push('collapsed');
  if (!['false', '', null].includes(attr(el, 'aria-current'))) states.push('current');
  if (isDisabled(el)) states.push('disabled');
  if ('form' in el && el.matches(':required') || is('required')) states.push('required');
  if (role !== 'combobox' && ('readOnly' in el && el.readOnly === true || is('readonly'))) states.push('readonly');
  if (is('invalid') || 'form' in el && el.matches(':user-invalid')) states.push('invalid');
  if (el instanceof HTMLSelectElement && el.multiple || is('multiselectable')) states.push('multiple');
  if (role === 'listbox' ? drawsPart(el) : role === 'textbox' && partialEditorOf(el)) states.push('partial');
  return states;
}

/** A button that has a label shows what was chosen with it. @param {Element} el */
function choiceOf(el) {
  return tagOf(el) === 'button' && labelsOf(el).length ? visibleLine(el, VALUE_LIMIT) : '';
}

/** A list's options, or a field's suggestions. @param {Element} el @param {number} most */
function optionsOf(el, most) {
  const list = el instanceof HTMLSelectElement ? !showsPicker(el) && el : el instanceof HTMLInputElement && el.list;
  if (!list) return '';
  const options = /** @type {NodeListOf<HTMLOptionElement>} */ (list.querySelectorAll(SHOWN_OPTION));
  const labels = firstOf(options, most).map(option => squeeze(el instanceof HTMLSelectElement ? option.label : option.value))
    .filter(Boolean).map(label => escapeText(clip(label, 60)).replace(/[,{}]/g, '\\$&'));
  if (options.length > most) labels.push(`… ${options.length - most} more`);
  return labels.length ? `{${labels.join(', ')}}` : '';
}

/** @param {Element} el */
function addressOf(el) {
  if (!(el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement) || !el.href) return '';
  const address = el.origin === location.origin ? el.pathname + el.search + el.hash : el.href;
  return `(${escapeText(clip(squeeze(address), 300)).replaceAll(')', '%29')})`;
}

/** What a switch is that goes by the words of its row, unless it is a plain one. @param {Control} control @param {string} name */
function iconNote({ el, role }, name) {
  const isCaptioned = name && (role === 'generic' || role === 'button') && !el.textContent?.trim() &&
    !nameOf(el, role, { byContent: true });
  const word = isCaptioned ? markupWordOf(el) : '';
  return word && !/toggle|switch|check/i.test(word) ? ` (icon: ${escapeText(clip(word, 30))})` : '';
}

/**
 * @param {Control} control
 * @param {{urls?: boolean, whole?: boolean, firstWords?: string, note?: string}} [options]
 *   whole: the control is the snapshot's scope; firstWords: stand in for a name; note: follows the name
 * @returns {Shown}
 */
export function show(control, { urls = false, whole = false, firstWords = '', note = '' } = {}) {
  const { el, kind } = control;
  const name = controlName(control) || firstWords;
  if (name && !control.holds && kind === control.role && isPlainPress(el) && !choiceOf(el)) {
    const state = styledState(el);
    const head = `${kind === 'link' ? '' : ` ${kind}`}${state && ` ${state}`}${isDisabled(el) ? ' disabled' : ''}`;
    return { control, name, head, tail: `: ${escapeName(name)}]${urls ? addressOf(el) : ''}${iconNote(control, name)}` };
  }
  const limit = whole ? 40 * VALUE_LIMIT : VALUE_LIMIT;
  const value = kind === 'scrollable' || kind === 'listbox' && control.holds ? '' : valueOf(el, limit + CUT_CONTEXT) ?? choiceOf(el);
  const hint = name || control.holds || kind === 'scrollable' ? '' : hintOf(el);
  let label = control.holds ? escapeName(clip(name, 60)) : name ? escapeName(name) : hint && `~${escapeName(hint)}`;
  if (value && (value !== name || 'value' in el)) label += `=${quote(value, limit)}`;
  const placeholder = value ? '' : squeeze(placeholderOf(el));
  if (placeholder && !fold(name).includes(fold(placeholder))) label += ` (${escapeName(clip(placeholder, 80))})`;
  if (note) label += ` (${note})`;
  const after = optionsOf(el, whole ? OPTIONS_IN_SCOPE : OPTIONS_SHOWN) || (urls ? addressOf(el) : '') || iconNote(control, name);
  const words = [...kind === 'link' ? [] : [kind], ...statesOf(control)];
  return { control, name, head: words.map(word => ` ${word}`).join(''), tail: `${label && `: ${label}`}]${after}` };
}

/** @param {Shown} shown with its ref @param {Element | null} focus */
export function written({ control, ref, head, tail }, focus) {
  return `[${ref}${head}${control.el === focus ? ' focused' : ''}${tail}`;
}

/** Names an element in an error: button "Save" [8]. @param {Element} el */
export function describe(el) {
  const control = asControl(el);
  const name = controlName(control);
  return `${control.kind}${name && ` ${quote(name, 80)}`} [${refFor(control)}]`;
}

/** A control as a candidate in an error, with the record that tells it from its like. @param {Control} control */
export function offered(control) {
  const shown = show(control);
  // The headers of a table are no record, and each is known by its own words.
  const header = nearest(control.el, up => roleOf(up) === 'columnheader', HEADER_LEVELS);
  const place = header && visibleLine(header, 50) || recordOf(control.el)?.words.join(' ');
  const label = shown.name ? `: ${escapeName(clip(shown.name, 80))}]` : `${clip(shown.tail.slice(0, shown.tail.lastIndexOf(']')), 80)}]`;
  return `[${refFor(control)}${shown.head}${label}${place ? ` in ${quote(place, 50)}` : ''}`;
}

/** @param {Element} el @param {string} predicate the rest of a sentence about it @param {string} hint */
export function failure(el, predicate, hint) {
  return new Problem('ACTION_FAILED', `${describe(el)} ${predicate}`, hint);
}

/** @param {Element} el @param {string} hint */
export function notVisible(el, hint, retryable = false) {
  return new Problem('NOT_VISIBLE', `${describe(el)} is not visible.`, hint, retryable);
}

/** @param {Element} el @param {string} hint */
export function neverRead(el, hint) {
  return new Problem('SENSITIVE_VALUE', `${describe(el)} holds a password or a hidden value, which is never read.`, hint);
}
