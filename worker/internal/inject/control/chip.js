// The choices that a field draws beside its text box, which are its value and not its label.
import { attr, prop, query } from '../dom/index.js';
import { roleOf } from './role.js';

export const CROSS = /^[x×✕✖✗⨯]$/;
export const REMOVES = /remove|delete|close|cancel|clear|deselect|unselect|dismiss|entfernen|supprimer|eliminar|quitar/i;

/** Whether it ends in a wordless button that removes it. @param {Element} el */
export function isChip(el) {
  const mark = prop(el, 'lastElementChild');
  if (!mark || roleOf(mark) !== 'button' || query(el, 'input,textarea,select')) return false;
  const words = prop(mark, 'textContent').trim();
  return words ? CROSS.test(words) : REMOVES.test(`${attr(mark, 'aria-label')} ${attr(mark, 'title')} ${attr(mark, 'class')}`);
}
