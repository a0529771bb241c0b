// The shorter names by which a person calls a control whose name goes on to explain it, or to say which keys work it.
import { checkedState, fitsUse, labelsOf } from '../control/index.js';
import { attr, tagOf, visibleLine, visibleText } from '../dom/index.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
const BRACKETS = /(?<=\S)\s*(?:\(([^()]*)\)|\[([^[\]]*)\])[\s:*]*$/;
/** What follows these says what a command acts on. */
const WIDENS = /^(all|every\w*|each|entire|whole|and|also|with|including)\b/i;
const KEY_CLASS = /(^|[\s_-])(keys?|kbd|keybinding|shortcut|hotkey|accel(erator)?)(\s|$)/i;

/** A sentence or a piece of advice says more of the same control, where "all" or "for good" makes it another. @param {string} rest */
const explains = rest => !WIDENS.test(rest) && /^\S+ \S+ \S|^(recommended|optional|default)$/i.test(rest);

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
  const isField = !isBox && role !== 'button' && fitsUse(control, 'value');
  const isAside = (/** @type {string} */ words) =>
    isField || explains(words) || words.toLowerCase() === attr(el, 'accesskey')?.toLowerCase();
  const isNested = !isField && !holds && el.firstElementChild !== null;
  const titles = [...isNested ? [el] : [], ...labelsOf(el)].flatMap(label => titleOf(label, !isBox && !isField));
  const isKeys = (/** @type {Element} */ part) => part !== el && (tagOf(part) === 'kbd' || KEY_CLASS.test(attr(part, 'class') ?? ''));
  return [
    ...titles,
    isNested ? visibleLine(el, LABEL_CHARS, isKeys) : '',
    ...[...names, ...titles].map(name =>
      name.replace(BRACKETS, (all, round, square) => (isAside(round ?? square) || /^\p{L}$/u.test(square ?? '') ? '' : all))),
    // A tab only shows what it names, and lists its states after a comma.
    ...role === 'tab' ? names.map(name => name.split(', ')[0]) : [],
  ];
}
