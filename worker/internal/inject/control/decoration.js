// What has the signs of a control, and still is nothing that a person presses.
import { boxesOf, isRendered, neighboursOf, tagOf } from '../dom/index.js';
import { FIELD_TAGS } from './role.js';

/**
 * An empty container that a library listens on, or the mark that is drawn over a field and lets the pointer through.
 * @param {Element} el it has no words @param {CSSStyleDeclaration} style @param {boolean} onlyListens its cursor says nothing
 */
export function isDecoration(el, style, onlyListens) {
  if (onlyListens && isRendered(el) && !boxesOf(el).length) return true;
  return style.pointerEvents === 'none' && style.position === 'absolute' && style.opacity === '1' &&
    neighboursOf(el, 1).some(other => FIELD_TAGS.has(tagOf(other)) && getComputedStyle(other).pointerEvents !== 'none');
}
