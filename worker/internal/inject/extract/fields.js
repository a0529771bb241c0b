// Reads the fields of a structured extraction, as text. The supervisor gives them their types.
import { checkedState, chosenValues, rawValue } from '../control/index.js';
import { attr, printable, visibleText, withMemo } from '../dom/index.js';
import { selectAll } from '../locate/selector.js';
import { isWithheld, refuseWithheld, showsContent } from './content.js';

/** @typedef {{selector: string, mode: string, attribute: string, type: string}} Field @go protocol.Field */

/** @param {Element} el @returns {boolean} */
function showsText(el) {
  const list = el instanceof HTMLOptionElement && el.closest('select');
  return el instanceof HTMLTitleElement || isWithheld(el) || (list ? showsText(list) : showsContent(el));
}

/** What the element has for the field, or null. @param {Element} el @param {Field} field @param {number} limit */
function fieldText(el, { mode, attribute, type }, limit) {
  if (mode === 'attribute') {
    const text = attr(el, attribute);
    // Frameworks copy a value into attributes of other names.
    if (/value/i.test(attribute) || text && isWithheld(el) && text === rawValue(el)) refuseWithheld(el);
    return text;
  }
  refuseWithheld(el);
  if (mode === 'value') {
    if (type === 'boolean' && checkedState(el) !== undefined) return String(checkedState(el));
    if (el instanceof HTMLSelectElement) return chosenValues(el).join(', ');
    const hasValue = 'value' in el && !(el instanceof HTMLLIElement) && !(el instanceof HTMLFormElement);
    return rawValue(el, limit) ?? (hasValue ? String(el.value) : null);
  }
  if (el instanceof HTMLTitleElement || el instanceof HTMLOptionElement) return printable(el.text).trim();
  return ('form' in el ? rawValue(el, limit) : undefined) ?? visibleText(el, { limit, skip: isWithheld }).trim();
}

/**
 * @typedef {{matches: {index: Int, text?: string | null, too_long?: boolean}[], count: Int, hidden: Int}} FieldMatches
 * @go protocol.FieldMatches
 */

/**
 * All fields are read at one moment, and at most `most` matches in all.
 * @param {{fields: Field[], most: Int, limit: Int}} query
 * @returns {FieldMatches[]}
 * @entry
 */
export function readFields({ fields, most, limit }) {
  return withMemo(() => fields.map(field => {
    const all = selectAll(field.selector);
    const matches = [];
    let count = 0;
    for (const [index, el] of all.entries()) {
      if (field.mode === 'text' && !showsText(el)) continue;
      count++;
      if (most-- <= 0) continue;
      const text = fieldText(el, field, limit);
      matches.push(text && text.length > limit ? { index, too_long: true } : { index, text });
    }
    return { matches, count, hidden: all.length - count };
  }));
}
