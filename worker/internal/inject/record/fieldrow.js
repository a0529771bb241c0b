// What a row's fields hold, which tells it from its siblings where its words do not.
import { valueOf } from '../control/index.js';
import { attr, oncePerNode, parentOf, prop, tagOf, withMemo } from '../dom/index.js';
import { RECORD_DEPTH } from './record.js';
import { isToldApart, SIBLINGS_COMPARED } from './same.js';
import { siblingsOf } from './siblings.js';
import { fieldsOf, wordsOf } from './words.js';

/** @typedef {{field: WeakRef<Element>, value: string, isTyped: boolean}} Entry It follows input, not what the page sets. */

/**
 * @typedef {object} FieldRow
 * @property {Element} el
 * @property {Entry[]} entries
 * @property {string[]} names its words that its neighbours lack
 * @property {number} rows in its list
 * @property {Entry[]} [listed] the entries of the whole list, unless that is too long
 */

const ENTRY_CHARS = 400;
const NUMBER = /^-?[\d.]+$/;

/** @type {WeakMap<Element, Entry>} */
const fieldEntries = new WeakMap();

/** Without an amount's formatting, which comes and goes with the focus. @param {Element | undefined} field */
function plainValue(field) {
  return field && valueOf(field, ENTRY_CHARS)?.replace(/[\s,%\p{Sc}]/gu, '').replace(/(?<=\d)\.00?$/, '');
}

/** Pages tidy the case and punctuation of what is typed. @param {string} value */
function tidied(value) {
  return value.toLowerCase().replace(/[^\p{L}\p{N}.]/gu, '');
}

/** A secret says nothing, nor does a field that is gone. @param {Entry} entry */
function holds({ field, value, isTyped }, now = plainValue(field.deref())) {
  return now === undefined || now === value || isTyped && tidied(now) === tidied(value);
}

/** @param {Event} event */
function noteInput({ type, currentTarget: field }) {
  if (!(field instanceof Element)) return;
  if (type === 'beforeinput') entryOf(field);
  else Object.assign(fieldEntries.get(field) ?? {}, { value: plainValue(field) ?? '', isTyped: true });
}

/** @param {Element} field */
function entryOf(field) {
  const known = fieldEntries.get(field);
  if (known && holds(known)) return known;
  for (const type of ['beforeinput', 'input']) EventTarget.prototype.addEventListener.call(field, type, noteInput, true);
  const entry = { field: new WeakRef(field), value: plainValue(field) ?? '', isTyped: false };
  fieldEntries.set(field, entry);
  return entry;
}

/** What its first field asks for. @type {(row: Element) => string} */
const firstFieldKey = oncePerNode(row => {
  const [field] = fieldsOf(row);
  if (!field) return '';
  return `${tagOf(field)} ${attr(field, 'aria-label') ?? attr(field, 'placeholder') ?? attr(field, 'type')}`.replace(/\d+/g, '');
});

/** @type {(list: Element) => Entry[]} */
const entriesIn = oncePerNode(list => [...prop(list, 'children')].flatMap(row => fieldsOf(row).map(entryOf)));

/** @type {(el: Element) => FieldRow | null} null unless it is one of several that ask for the same */
const asFieldRow = oncePerNode(el => {
  const siblings = siblingsOf(el);
  if (siblings.tag === 'td' || !siblings.alike().length || !firstFieldKey(el)) return null;
  const twins = siblings.alike().filter(twin => firstFieldKey(twin.el) === firstFieldKey(el));
  if (!twins.length) return null;
  // "Guest 2" names a place in the list, not a record.
  const unnumbered = (/** @type {string} */ word) => word.replace(/(?<![\p{L}\d]-?)\d{1,3}(?!\d)/gu, '');
  const common = new Set(twins.flatMap(twin => wordsOf(twin.el)).map(unnumbered));
  const list = /** @type {Element} */ (prop(el, 'parentNode'));
  const rows = prop(list, 'childElementCount');
  const names = wordsOf(el).filter(word => !common.has(unnumbered(word)));
  return { el, entries: fieldsOf(el).map(entryOf), names, rows, listed: rows <= SIBLINGS_COMPARED ? entriesIn(list) : undefined };
});

/** The nearest repeated row with fields. What holds only the control's own field may be a cell of one. @param {Element} control */
export function fieldRowOf(control) {
  return withMemo(() => {
    let cell;
    for (let el = parentOf(control), depth = 1; el && depth < RECORD_DEPTH; el = parentOf(el), depth++) {
      const row = asFieldRow(el);
      if (row && fieldsOf(el).some(field => field !== control)) return row;
      cell = row ?? cell;
    }
    return cell;
  });
}

/** The page filled a blank, worked out a number or completed what was typed. @param {Entry} entry @param {string} now */
function isDerived({ value, isTyped }, now) {
  return !value || NUMBER.test(value) && NUMBER.test(now) || isTyped && tidied(now).includes(tidied(value));
}

/** Whether the row still holds the record that was shown, with whatever has been entered since. @param {FieldRow} was */
export function holdsItsEntries(was) {
  const { el, entries, names, rows, listed } = was;
  const fields = fieldsOf(el);
  const values = entries.map(({ field }, i) => plainValue(fields.find(each => each === field.deref()) ?? fields[i]));
  const changed = entries.filter((entry, i) => !holds(entry, values[i]));
  if (!changed.length || isToldApart(el, names)) return true;
  const siblings = [.../** @type {Element} */ (prop(el, 'parentNode')).children];
  if (siblings.length < rows || !changed.every(entry => isDerived(entry, values[entries.indexOf(entry)] ?? ''))) return false;
  // Records that move leave a trace in another row.
  const stayed = entries[0].value && !changed.includes(entries[0])
    ? siblings.every(row => row === el || plainValue(fieldsOf(row)[0]) !== values[0])
    : siblings.length === rows && listed?.every(entry => holds(entry) || fields.some(field => field === entry.field.deref()));
  // Or a blank that was filled once would stand for any value.
  if (stayed) was.entries = fields.map(entryOf);
  return Boolean(stayed);
}
