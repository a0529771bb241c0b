// The labels of a field. Its own `labels` searches the whole page each time, so one index serves every field until the task ends.
import { nearest, query, rootOf, tagOf } from '../dom/index.js';

/** How far above a label its field is looked for. */
const FORM_LEVELS = 5;

/** @param {(label: HTMLLabelElement) => Element | null} fieldOf @returns {(el: Element) => HTMLLabelElement[]} */
function labelsBy(fieldOf) {
  /** @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>} */
  const indexes = new Map();
  return el => {
    if (tagOf(el) === 'a' || !('labels' in el) || el instanceof HTMLFormElement) return [];
    const root = rootOf(el);
    if (!indexes.size) queueMicrotask(() => indexes.clear());
    if (!indexes.has(root)) indexes.set(root, Map.groupBy(root.querySelectorAll('label'), fieldOf));
    return indexes.get(root)?.get(el) ?? [];
  };
}

/** As the browser has them. */
export const tiedLabelsOf = labelsBy(label => label.control);

/** As a person reads them: where a page repeats a form, ids and all, a label is for the nearest field with that id. */
export const labelsOf = labelsBy(label => {
  const selector = `#${CSS.escape(label.htmlFor)}`;
  const holder = label.htmlFor ? nearest(label, up => query(up, selector), FORM_LEVELS) : null;
  const field = holder && query(holder, selector);
  return field && 'labels' in field ? field : label.control;
});
