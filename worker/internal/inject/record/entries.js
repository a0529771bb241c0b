// What fields hold, as input left it. A page that loads another record sets other values.
import { formAround, formOrDialogOf, valueOf } from '../control/index.js';
import { attr, isWithin, oncePerNode, queryAll, tagOf, weakly } from '../dom/index.js';

/** @typedef {{field: WeakRef<Element>, asks: string, value: string, typed?: string}} Entry typed: the value as it was entered */

const ENTRY_CHARS = 400;
const TYPED_REMEMBERED = 20;
const NUMBER = /^-?[\d.]+$/;

/** @type {WeakMap<Element, Entry>} */
const entries = new WeakMap();
/** @type {Entry[]} */
let lastTyped = [];
/** @type {WeakRef<Element> | null} */
let filledForm = null;

/** Without an amount's formatting, which comes and goes with the focus. @type {(field: Element) => string | undefined} */
export const plainValue = oncePerNode(field => valueOf(field, ENTRY_CHARS)?.replace(/[\s,%\p{Sc}]/gu, '').replace(/(?<=\d)\.00?$/, ''));

/** Pages tidy the case and punctuation of what is typed. @param {string} value */
const tidied = value => value.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, '');

/** A secret says nothing, nor does a field that is gone. @param {Entry} entry @param {Element} [field] */
export function holds(entry, field = entry.field.deref()) {
  const now = field && plainValue(field);
  return now === undefined || now === entry.value || entry.typed !== undefined && tidied(now) === tidied(entry.value);
}

/** The page may fill a blank, work out a number or complete what was typed. @param {Entry} entry @param {Element} field */
export function isDerived({ value, typed }, field, next = plainValue(field) ?? '') {
  return !value || NUMBER.test(value) && NUMBER.test(next) || typed !== undefined && tidied(next).includes(tidied(value));
}

/** @param {Event} event */
function noteInput({ type, isTrusted, currentTarget: field }) {
  if (!(field instanceof Element)) return;
  const entry = type === 'input' ? entries.get(field) : entryOf(field);
  if (!entry || type !== 'input') return;
  Object.assign(entry, { value: plainValue(field) ?? '', typed: valueOf(field, ENTRY_CHARS) ?? '' });
  // No key chooses from a native list.
  if (isTrusted || tagOf(field) === 'select') lastTyped = [entry, ...lastTyped.filter(other => other !== entry)].slice(0, TYPED_REMEMBERED);
}

/** @param {Element} field */
export function entryOf(field) {
  const known = entries.get(field);
  if (known && holds(known)) return known;
  for (const type of ['beforeinput', 'input']) EventTarget.prototype.addEventListener.call(field, type, noteInput, true);
  const asks = `${tagOf(field)} ${attr(field, 'aria-label') ?? attr(field, 'placeholder') ?? attr(field, 'type')}`.replace(/\d+/g, '');
  const entry = /** @type {Entry} */ ({ field: weakly(field), asks, value: plainValue(field) ?? '' });
  entries.set(field, entry);
  return entry;
}

/**
 * Whether a title only repeats what was entered. With more words than those it may name a record that they looked up, and then it is
 * harmless only to the field itself, and to the one button that sends it.
 * @param {string} title its new words @param {Element} control
 */
export function repeatsTyping(title, control) {
  const spaced = (/** @type {string} */ text) => ` ${text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu)?.join(' ') ?? ''} `;
  const form = formOrDialogOf(control);
  // A number may stand in a title by chance.
  const echoed = lastTyped.filter(({ field, typed = '' }) => /\p{L}/u.test(typed) && spaced(title).includes(spaced(typed)) &&
    isWithin(field.deref() ?? null, form ?? control)).filter(entry => holds(entry));
  if (!echoed.length) return false;
  const rest = echoed.reduce((words, { typed = '' }) => words.replace(spaced(typed), ' '), spaced(title));
  if (!rest.trim() || echoed.some(({ field }) => isWithin(field.deref() ?? null, control))) return true;
  const buttons = form ? queryAll(form, 'button,[role=button],[type=submit],[type=button]') : [];
  return buttons.length === 1 && buttons[0] === control && 'type' in control && control.type === 'submit';
}

/** @param {Element | null} field null when a batch begins */
export function noteFilled(field) {
  if (field) entryOf(field);
  const form = field && formAround(field);
  filledForm = form && weakly(form);
}

export const lastFilledForm = () => filledForm?.deref();
