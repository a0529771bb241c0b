// Fields that a component keeps out of everyone's sight, to carry its value.
import { attr, boxOf, tagOf } from '../dom/index.js';
import { FIELD_TAGS } from './role.js';

/** @param {Element} el */
export function isHiddenProxy(el) {
  if (tagOf(el) === 'option') el = el.closest('select') ?? el;
  if (!FIELD_TAGS.has(tagOf(el)) || !(el instanceof HTMLElement) || el.tabIndex >= 0) return false;
  if (el instanceof HTMLInputElement && ['file', 'checkbox', 'radio'].includes(el.type)) return false;
  const isClear = getComputedStyle(el).opacity === '0';
  const { width, right } = boxOf(el);
  return isClear && right + scrollX < 0 || tagOf(el) !== 'textarea' && attr(el, 'aria-hidden') === 'true' && (isClear || width <= 1);
}
