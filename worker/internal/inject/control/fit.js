// Which controls an action can be used on.
import { attr, isEditable } from '../dom/index.js';
import { asControl, controlsIn } from './control.js';
import { editorAround } from './editor.js';
import { boxState } from './hint.js';
import { checkedState } from './role.js';
import { rawValue } from './value.js';

/** @import { Control } from './control.js' */

/** @typedef {'any' | 'text' | 'fill' | 'select' | 'check' | 'upload' | 'value'} Use text: any control, or else any words */

const UNTYPED_INPUTS = new Set(['button', 'submit', 'reset', 'image', 'checkbox', 'radio', 'file', 'hidden']);

export const leadsToPage = (/** @type {Element} */ el) => /^(?!javascript:)[^#]|^#!?\//.test(attr(el, 'href') ?? '');

/** @param {Control} control @param {Use} use */
export function fitsUse({ el, role, kind }, use) {
  switch (use) {
    case 'fill':
      if (el instanceof HTMLInputElement) return !UNTYPED_INPUTS.has(el.type);
      return el instanceof HTMLTextAreaElement || isEditable(el) || role === 'textbox' || editorAround(el) !== null;
    case 'select':
      return role === 'combobox' || role === 'listbox' || !['false', 'dialog', null].includes(attr(el, 'aria-haspopup'));
    case 'check':
      return (kind === 'clickable' ? boxState(el) : checkedState(el)) !== undefined;
    case 'upload':
      // A link to another page opens no chooser.
      return ['button', 'clickable', 'menuitem'].includes(kind) || kind === 'link' && !leadsToPage(el);
    case 'value':
      return rawValue(el, 1) !== undefined || el instanceof HTMLInputElement;
    default:
      return true;
  }
}

/** The control itself, or the only one that fits inside a label, wrapper or web component. @param {Control} control @param {Use} use */
export function fitted(control, use) {
  if (fitsUse(control, use)) return control;
  const { el } = control;
  const inside = el instanceof HTMLLabelElement && el.control
    ? [asControl(el.control)]
    : controlsIn(el).filter(inner => fitsUse(inner, use) && !inner.el.matches('input[readonly][tabindex="-1"]'));
  return inside.length === 1 ? inside[0] : control;
}
