// A title that only repeats what was typed into a field, and so names no other record.
import { formOrDialogOf } from '../control/role.js';
import { valueOf } from '../control/value.js';
import { isWithin } from '../dom/tree.js';
import { weakly } from '../dom/weak.js';

const FIELDS_REMEMBERED = 20;
const ECHO_CHARS = 400;

/** @type {Map<WeakRef<Element>, string | undefined>} What input left in each field. A page that loads another record sets other values. */
const typedValues = new Map();

/** @param {Event} event */
function noteTyped({ isTrusted, currentTarget: field }) {
  if (!isTrusted || !(field instanceof Element)) return;
  typedValues.delete(weakly(field));
  typedValues.set(weakly(field), valueOf(field, ECHO_CHARS));
  if (typedValues.size > FIELDS_REMEMBERED) typedValues.delete([...typedValues.keys()][0]);
}

/** @param {Element} field */
export function watchTyping(field) {
  EventTarget.prototype.addEventListener.call(field, 'input', noteTyped, true);
}

/** Its words in lower case, each between spaces. @param {string} text */
function spacedWords(text) {
  return ` ${text.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu)?.join(' ') ?? ''} `;
}

/**
 * A title with more than the typed words may name a record that they looked up. Then it is
 * harmless only to the field itself, and to the one button that sends it.
 * @param {string} title its new words @param {Element} control
 */
export function echoesTyping(title, control) {
  const form = formOrDialogOf(control);
  const whole = spacedWords(title);
  let rest = whole;
  let isOwn = false;
  for (const [ref, value] of typedValues) {
    const field = ref.deref();
    // A number may stand in a title by chance.
    if (!field || !value || !/\p{L}/u.test(value) || !isWithin(field, form ?? control)) continue;
    if (valueOf(field, ECHO_CHARS) !== value || !whole.includes(spacedWords(value))) continue;
    rest = rest.replace(spacedWords(value), ' ');
    isOwn ||= isWithin(field, control);
  }
  if (rest === whole) return false;
  if (isOwn || !rest.trim()) return true;
  const buttons = form ? Element.prototype.querySelectorAll.call(form, 'button,[role=button],[type=submit],[type=button]') : [];
  return buttons.length === 1 && buttons[0] === control && 'type' in control && control.type === 'submit';
}
