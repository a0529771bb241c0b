// What else a control with no caption may be called: its row's and its column's header, its legend, or the words before or after it.
import { checkedState, controlName, controlsIn, generatedText, labelsOf, valueOf } from '../control/index.js';
import {
  attr, boxOf, fold, hasWords, isEditable, isIconWord, isVisible, middleOf, nearest, referenced, squeeze, tagOf, visibleLine,
} from '../dom/index.js';
import { scopesOf } from '../record/index.js';
import { titleOf } from './informal.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
const LEAD_LEVELS = 7;
const LEAD_NODES = 4;
const HELP = '[class*=help],[class*=hint],.form-text';
const FIELDS = 'input:not([type=hidden]),textarea,select';

/** @param {HTMLTableCellElement} cell @param {Element} row */
function headerOver(cell, row) {
  const [middle] = middleOf(boxOf(cell));
  // Cells may span columns.
  const isOver = (/** @type {Element} */ other) => boxOf(other).left < middle && boxOf(other).right > middle;
  const above = [row.previousElementSibling, row.closest('table')?.rows[0]].flatMap(each => [...each?.children ?? []]);
  return above.find(other => isOver(other) && (tagOf(other) === 'th' || /:\s*$/.test(other.textContent ?? '')));
}

/** An icon that has a cell to itself goes by the header over it, unless its name says otherwise. @param {Control} control */
export function iconNames(control) {
  const { el } = control;
  const cell = el.closest('td');
  const isAlone = cell && !hasWords(visibleLine(cell, LABEL_CHARS, isIconWord)) && controlsIn(cell).length === 1;
  const header = isAlone && cell.parentElement && headerOver(cell, cell.parentElement);
  const words = header && visibleLine(header, LABEL_CHARS);
  if (!words) return [];
  const name = controlName(control);
  return !hasWords(name) || `${fold(name)} `.startsWith(`${fold(words)} `) ? [words] : [];
}

/** A field in a table goes by its row's first cell and by the header over it. @param {Element} el */
function headersOf(el) {
  const cell = el.closest('td');
  const row = cell?.parentElement;
  if (!cell || !(row instanceof HTMLTableRowElement)) return [];
  // A box that selects its row stands before the row's name.
  const cells = [...row.cells].slice(0, checkedState(el) === undefined ? cell.cellIndex : undefined);
  const first = cells.find(other => visibleLine(other, LABEL_CHARS, isIconWord));
  return [first, headerOver(cell, row)]
    .flatMap(other => (other ? [visibleLine(other, LABEL_CHARS, isIconWord), ...titleOf(other, false)] : []));
}

/** The nearest words that lead up to a field or its wrapper, as in "Time: [ ]". @param {Element} el */
function leadOf(el) {
  const isOthers = (/** @type {Node} */ node) => node instanceof Element &&
    (node instanceof HTMLLabelElement && node.control ? node.control !== el : node.matches(`${FIELDS}, :has(${FIELDS})`));
  let words = '';
  nearest(el, up => {
    for (let before = up.previousSibling, i = 0; before && !words && i < LEAD_NODES; before = before.previousSibling, i++) {
      if (before instanceof HTMLSelectElement) continue;
      words = before instanceof Text ? squeeze(before.data) : before instanceof Element ? visibleLine(before, LABEL_CHARS) : '';
      // Those before another field, and its label, are that field's.
      if (isOthers(before)) return !(words = '');
    }
    return words;
  }, LEAD_LEVELS);
  return words;
}

/** A list may show its own prompt, or be all that a heading is over. @param {HTMLSelectElement} list */
function listNames(list) {
  const [heading] = scopesOf(list).slice(0, 2).flatMap(({ headings }) => headings);
  const isOnly = heading?.top.parentElement?.querySelectorAll('select').length === 1;
  return [valueOf(list, LABEL_CHARS) ?? '', isOnly ? visibleLine(heading.els[0], LABEL_CHARS) : ''];
}

/** What an action that takes only fields may call one, above all if it has no name. @param {Control} control */
export function fieldNames(control) {
  const { el } = control;
  const [name, lead] = [controlName(control), leadOf(el)];
  // Without a colon the words may be another's, unless they stand over a nameless list that has its line to itself.
  const isAlone = !name && el instanceof HTMLSelectElement && el.parentElement?.textContent.trim() === el.textContent.trim();
  const leads = lead.endsWith(':') || isAlone ? [lead] : [];
  // A file input's button is the browser's, or one that a style draws on a label beside it.
  if (attr(el, 'type') === 'file') leads.push('Choose File', 'Choose Files', generatedText(el.nextElementSibling ?? el, '::after'));
  const help = el.nextElementSibling?.matches(HELP) ? [el.nextElementSibling] : referenced(el, 'aria-describedby');
  leads.push(...help.map(words => visibleLine(words, LABEL_CHARS)));
  // An editor may write its prompt as its text.
  if (isEditable(el)) leads.push(visibleLine(el, LABEL_CHARS));
  if (name) return labelsOf(el).some(isVisible) && /\p{L}/u.test(name) ? leads : [...leads, ...headersOf(el)];
  const legend = el.closest('fieldset')?.querySelector(':scope > legend');
  return [...leads, ...headersOf(el), legend ? visibleLine(legend, LABEL_CHARS) : '',
    ...el instanceof HTMLSelectElement ? listNames(el) : []];
}
