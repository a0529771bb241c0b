// The shorter names by which a person calls a field whose label also explains it.
import { checkedState, fitsUse, labelsOf } from '../control/index.js';
import { visibleText } from '../dom/index.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
/** A unit, a format or "(optional)". */
const ASIDE = /(?<=\S)\s*(\([^()]*\)|\[[^[\]]*\])[\s:*]*$/;
/** A line that starts in lower case, or is one word, goes on with the one before. */
const SENTENCE = /^\P{Ll}\S* \S/u;

/** The first line, where those below describe it. @param {Element} label */
function titleOf(label) {
  const [title, next = ''] = visibleText(label, { limit: LABEL_CHARS }).split('\n').map(line => line.trim()).filter(Boolean);
  return SENTENCE.test(next) ? [title] : [];
}

/** A command has none: "Delete (all)" is not "Delete". @param {Control} control @param {string[]} names its full ones */
export function shortNames(control, names) {
  const { el } = control;
  if (checkedState(el) !== undefined) return [el, ...labelsOf(el)].flatMap(titleOf);
  if (!fitsUse(control, 'value') || control.role === 'button') return [];
  const titles = labelsOf(el).flatMap(titleOf);
  return [...titles, ...[...names, ...titles].map(name => name.replace(ASIDE, ''))];
}
