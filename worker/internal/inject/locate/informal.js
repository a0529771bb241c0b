// What else a person calls a control: the start of a name that goes on to explain it.
import { checkedState, fitsUse, labelsOf } from '../control/index.js';
import { attr, hasWords, isIconWord, tagOf, visibleLine, visibleText } from '../dom/index.js';
import { WIDENS } from './part.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
const BRACKETS = /(?<=\S)\s*(?:\(([^()]*)\)|\[([^[\]]*)\])[\s:*]*$/;
const LONG_LABEL_WORDS = 15;
const QUALIFIES = /^(all|every\w*|and|also|with(out)?|including|again|except|unless|not|of)$/i;
const KEY_CLASS = /(^|[\s_-])(keys?|kbd|keybinding|shortcut|hotkey|accel(erator)?)(\s|$)/i;

/** A sentence or a piece of advice says more of the same control, where "all" or "for good" makes it another. @param {string} rest */
const explains = rest => !WIDENS.test(rest) && /^\S+ \S+ \S|^(recommended|optional|default|experimental|beta)$/i.test(rest);

/** Nobody repeats a long label whole. Three words or more that begin it will do, unless a condition follows. @param {string} name */
function startsOf(name) {
  const words = name.split(' ', LONG_LABEL_WORDS + 1);
  return words.length < 5 ? [] : words.flatMap((next, i) => (i < 3 || QUALIFIES.test(next) ? [] : words.slice(0, i).join(' ')));
}

/** The first line, where those below describe it. @param {Element} label @param {boolean} isCommand */
export function titleOf(label, isCommand) {
  const [title, next = ''] = visibleText(label, { limit: LABEL_CHARS }).split('\n').map(line => line.trim()).filter(Boolean);
  // A line that starts in lower case, or is one word, goes on with the one before.
  return /^\P{Ll}\S* \S/u.test(next) && (!isCommand || explains(next)) ? [title] : [];
}

const isAsidePart = (/** @type {Element} */ el) => isIconWord(el) || getComputedStyle(el).cssFloat === 'right';

/** @param {Control} control @param {string[]} names its full ones */
export function shortNames(control, names) {
  const { el, role, holds } = control;
  const isBox = checkedState(el) !== undefined;
  const isField = !isBox && role !== 'button' && fitsUse(control, 'value') || attr(el, 'type') === 'file';
  const isAside = (/** @type {string} */ words) =>
    isField || explains(words) || words.toLowerCase() === attr(el, 'accesskey')?.toLowerCase();
  const isNested = !isField && !holds && el.firstElementChild !== null;
  const titles = [...isNested ? [el] : [], ...labelsOf(el)].flatMap(label => titleOf(label, !isBox && !isField));
  const isKeys = (/** @type {Element} */ part) => part !== el && (tagOf(part) === 'kbd' || KEY_CLASS.test(attr(part, 'class') ?? ''));
  return [
    ...titles,
    ...labelsOf(el).map(label => visibleLine(label, LABEL_CHARS, part => part !== label && isAsidePart(part))),
    // A mark such as × also goes by its tooltip.
    names.some(hasWords) ? '' : attr(el, 'title') ?? '',
    isNested ? visibleLine(el, LABEL_CHARS, part => isKeys(part) || isIconWord(part)) : '',
    ...[...names, ...titles].map(name =>
      name.replace(BRACKETS, (all, round, square) => (isAside(round ?? square) || /^\p{L}$/u.test(square ?? '') ? '' : all))),
    ...isField ? names.flatMap(name => [name.split(/: | \(/)[0], ...startsOf(name)]) : [],
    ...isBox ? names.flatMap(startsOf) : [],
  ];
}
