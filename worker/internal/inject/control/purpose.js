// What a control is for, which says how much harm a press on the wrong one would do.
import { attr } from '../dom/index.js';
import { fitsUse, leadsToPage } from './fit.js';
import { checkedState } from './role.js';

/** @import { Control } from './control.js' */

const CHOICE_ROLES = new Set(['tab', 'option', 'treeitem']);
const WARNS = /danger|destruct|negative|critical|delete|destroy|remove|trash/i;

/** @param {Control} control */
export function purposeOf(control) {
  const { el, role } = control;
  if (checkedState(el) !== undefined || CHOICE_ROLES.has(role)) return 'choice';
  if (role !== 'button' && fitsUse(control, 'value') || ['combobox', 'listbox', 'textbox'].includes(role)) return 'entry';
  const acts = ['onclick', 'data-method', 'data-turbo-method'].some(name => attr(el, name) !== null);
  return role === 'link' && leadsToPage(el) && !acts ? 'page' : 'command';
}

/** @param {Element} el @param {string[]} names */
export const attributes = (el, names) => names.map(name => attr(el, name) ?? '').join(' ');

/** @param {string} color */
function isRed(color) {
  const [red, green, blue, alpha = 1] = color.startsWith('rgb') ? color.match(/[\d.]+/g)?.map(Number) ?? [] : [0, 0, 0];
  return alpha > 0.5 && red > 150 && Math.max(green, blue) < red / 2.2;
}

/** A page's own warning holds in any language. @param {Element} el */
export function isDangerous(el) {
  const { color, backgroundColor } = getComputedStyle(el);
  const marks = ['id', 'name', 'href', 'formaction', 'data-testid', 'data-variant', 'data-method', 'data-turbo-method'];
  // A class with a colon is for some other state, such as aria-invalid:border-destructive.
  const classes = (attr(el, 'class') ?? '').replace(/\S*:\S*/g, '');
  return WARNS.test(classes + attributes(el, marks)) || attr(el, 'type') === 'reset' || attr(el, 'hx-delete') !== null ||
    isRed(color) || isRed(backgroundColor);
}
