// What else a person calls a control: the start of a name that goes on to explain it, or for a nameless field what stands by it.
import { checkedState, controlName, fitsUse, generatedText, labelsOf, leadsToPage, valueOf } from '../control/index.js';
import {
  attr, boxOf, hasWords, isVisible, nearest, squeeze, tagOf, visibleLine, visibleText, withoutNumber,
} from '../dom/index.js';
import { scopesOf } from '../record/index.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
const BRACKETS = /(?<=\S)\s*(?:\(([^()]*)\)|\[([^[\]]*)\])[\s:*]*$/;
/** What follows these says what a command acts on. */
const WIDENS = /^(all|every\w*|each|entire|whole|and|also|with|including)\b/i;
const LONG_LABEL_WORDS = 15;
const QUALIFIES = /^(all|every\w*|and|also|with(out)?|including|again|except|unless|not|of)$/i;
const LEAD_LEVELS = 7;
const LEAD_NODES = 4;
const FIELDS = 'input:not([type=hidden]),textarea,select';
const KEY_CLASS = /(^|[\s_-])(keys?|kbd|keybinding|shortcut|hotkey|accel(erator)?)(\s|$)/i;

/** A sentence or a piece of advice says more of the same control, where "all" or "for good" makes it another. @param {string} rest */
const explains = rest => !WIDENS.test(rest) && /^\S+ \S+ \S|^(recommended|optional|default|experimental|beta)$/i.test(rest);

/** Nobody repeats a long label whole. Three words or more that begin it will do, unless a condition follows. @param {string} name */
function startsOf(name) {
  const words = name.split(' ', LONG_LABEL_WORDS + 1);
  return words.length < 5 ? [] : words.flatMap((next, i) => (i < 3 || QUALIFIES.test(next) ? [] : words.slice(0, i).join(' ')));
}

/** The first line, where those below describe it. @param {Element} label @param {boolean} isCommand */
function titleOf(label, isCommand) {
  const [title, next = ''] = visibleText(label, { limit: LABEL_CHARS }).split('\n').map(line => line.trim()).filter(Boolean);
  // A line that starts in lower case, or is one word, goes on with the one before.
  return /^\P{Ll}\S* \S/u.test(next) && (!isCommand || explains(next)) ? [title] : [];
}

/** @param {Control} control @param {string[]} names its full ones */
export function shortNames(control, names) {
  const { el, role, holds } = control;
  const isBox = checkedState(el) !== undefined;
  const isField = !isBox && role !== 'button' && fitsUse(control, 'value') || attr(el, 'type') === 'file';
  const isAside = (/** @type {string} */ words) =>
    isField || explains(words) || words.toLowerCase() === attr(el, 'accesskey')?.toLowerCase();
  const isDescription = (/** @type {string} */ rest) => (role === 'radio' ? !WIDENS.test(rest) : explains(rest));
  // A box's label may end in a link, as in "Dark (preview)".
  const endsInLink = (/** @type {string} */ words) =>
    isBox && [el, ...labelsOf(el)].some(label => label.querySelector('a')?.textContent === words);
  // On a command, a count says how much it acts on.
  const opens = role === 'tab' || leadsToPage(el) || attr(el, 'aria-haspopup') !== null || attr(el, 'aria-expanded') !== null;
  const isCount = (words = '') => opens && /^\d+$/.test(words);
  const endsInBadge = (/** @type {string} */ count) => [...el.querySelectorAll('*')].at(-1)?.textContent.trim() === count;
  const isNested = !isField && !holds && el.firstElementChild !== null;
  const titles = [...isNested ? [el] : [], ...labelsOf(el)].flatMap(label => titleOf(label, !isBox && !isField));
  const isKeys = (/** @type {Element} */ part) => part !== el && (tagOf(part) === 'kbd' || KEY_CLASS.test(attr(part, 'class') ?? ''));
  return [
    ...titles,
    ...labelsOf(el).map(label => visibleLine(label, LABEL_CHARS, part => part !== label && getComputedStyle(part).cssFloat === 'right')),
    // A mark such as × also goes by its tooltip.
    names.some(hasWords) ? '' : attr(el, 'title') ?? '',
    isNested ? visibleLine(el, LABEL_CHARS, isKeys) : '',
    ...[...names, ...titles].map(name =>
      name.replace(BRACKETS, (all, round, square) => (isAside(round ?? square) || endsInLink(round) || isCount(round) ||
        /^\p{L}$/u.test(square ?? '') ? '' : all))),
    ...isField ? names.flatMap(name => [name.split(/: | \(/)[0], ...startsOf(name)]) : [],
    ...isBox ? names.flatMap(startsOf) : [],
    ...isBox ? names.map(name => name.replace(/ [-–—] (.+)/, (all, rest) => (isDescription(rest) ? '' : all))) : [],
    ...names.map(name => name.replace(/ (\d+)$/, (all, count) => (isCount(count) && endsInBadge(count) ? '' : all))),
    // An entry of a list goes without its number.
    ...role === 'button' || isField ? [] : names.map(withoutNumber),
    // A tab only shows what it names, and lists its states after a comma.
    ...role === 'tab' ? names.map(name => name.split(', ')[0]) : [],
  ];
}

/** A field in a table goes by its row's first cell and by the header over it. @param {Element} el */
function headersOf(el) {
  const cell = el.closest('td');
  const row = cell?.parentElement;
  if (!cell || !(row instanceof HTMLTableRowElement)) return [];
  const { left, right } = boxOf(cell);
  // Cells may span columns.
  const isOver = (/** @type {Element} */ other) => boxOf(other).left < (left + right) / 2 && boxOf(other).right > (left + right) / 2;
  const above = [row.previousElementSibling, row.closest('table')?.rows[0]].flatMap(each => [...each?.children ?? []]);
  const header = above.find(other => isOver(other) && (tagOf(other) === 'th' || /:\s*$/.test(other.textContent ?? '')));
  // A box that selects its row stands before the row's name.
  const cells = [...row.cells].slice(0, checkedState(el) === undefined ? cell.cellIndex : undefined);
  const first = cells.find(other => visibleLine(other, LABEL_CHARS));
  return [first, header].flatMap(other => (other ? [visibleLine(other, LABEL_CHARS), ...titleOf(other, false)] : []));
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
  if (name) return labelsOf(el).some(isVisible) && /\p{L}/u.test(name) ? leads : [...leads, ...headersOf(el)];
  const legend = el.closest('fieldset')?.querySelector(':scope > legend');
  return [...leads, ...headersOf(el), legend ? visibleLine(legend, LABEL_CHARS) : '',
    ...el instanceof HTMLSelectElement ? listNames(el) : []];
}
