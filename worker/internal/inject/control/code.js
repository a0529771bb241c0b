// A code that is typed into one unseen field, and drawn in a row of boxes.
import { boxOf, isVisible, parentOf, queryAll, tagOf } from '../dom/index.js';
import { isControlByRole, roleOf } from './role.js';

const CODE_TYPES = new Set(['text', 'tel', 'number', 'password']);
const CODE_BOXES = { least: 3, height: 120 };

/** The row of boxes in which the page draws a code, for the one unseen field that takes it. @param {Element} el */
export function codeBoxesOf(el) {
  if (tagOf(el) !== 'input' || !(el instanceof HTMLInputElement) || !CODE_TYPES.has(el.type) || el.tabIndex < 0) return undefined;
  const row = (getComputedStyle(el).opacity === '0' || boxOf(el).width <= 1) && roleOf(el) !== 'combobox' && parentOf(el);
  if (!row || boxOf(row).height > CODE_BOXES.height) return undefined;
  const parts = [...queryAll(row, '*')].filter(part => part !== el && isVisible(part));
  // The row stands for the field under the pointer, so nothing else may be operated there.
  if (parts.some(part => isControlByRole(part) && !part.matches(':disabled,[aria-hidden=true]'))) return undefined;
  const sizes = parts.map(boxOf).filter(({ width, height }) => width > height / 2 && width < 2 * height);
  const alike = Map.groupBy(sizes, ({ top, width, height }) => [top, width, height].map(Math.round).join());
  return alike.values().some(boxes => new Set(boxes.map(({ left }) => left)).size >= CODE_BOXES.least) ? row : undefined;
}
