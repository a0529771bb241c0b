// Remembers what was typed, and where. A title that only repeats it names no other record.
import { formAround, formOrDialogOf, valueOf } from '../control/index.js';
import { isWithin, queryAll, weakly } from '../dom/index.js';

const FIELDS_REMEMBERED = 20;
const TYPED_CHARS = 400;

/** @type {Map<WeakRef<Element>, string | undefined>} What input left in each field. A page that loads another record sets other values. */
const typedValues = new Map();

/** @param {Event} event */
function noteTyped({ isTrusted, currentTarget: field }) {
  if (!isTrusted || !(field instanceof Element)) return;
  typedValues.delete(weakly(field));
  typedValues.set(weakly(field), valueOf(field, TYPED_CHARS));
  if (typedValues.size > FIELDS_REMEMBERED) typedValues.delete([...typedValues.keys()][0]);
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
export function repeatsTyping(title, control) {
  const form = formOrDialogOf(control);
  const whole = spacedWords(title);
  let rest = whole;
  let isOwn = false;
  for (const [ref, value] of typedValues) {
    const field = ref.deref();
    // A number may stand in a title by chance.
    if (!field || !value || !/\p{L}/u.test(value) || !isWithin(field, form ?? control)) continue;
    if (valueOf(field, TYPED_CHARS) !== value || !whole.includes(spacedWords(value))) continue;
    rest = rest.replace(spacedWords(value), ' ');
    isOwn ||= isWithin(field, control);
  }
  if (rest === whole) return false;
  if (isOwn || !rest.trim()) return true;
  const buttons = form ? queryAll(form, 'button,[role=button],[type=submit],[type=button]') : [];
  return buttons.length === 1 && buttons[0] === control && 'type' in control && control.type === 'submit';
}

/** @type {WeakRef<Element> | null} */
let filledForm = null;

/** @param {Element | null} field null when a batch begins */
export function noteFilled(field) {
  if (field) EventTarget.prototype.addEventListener.call(field, 'input', noteTyped, true);
  const form = field && formAround(field);
  filledForm = form && new WeakRef(form);
}

export function lastFilledForm() {
  return filledForm?.deref();
}
