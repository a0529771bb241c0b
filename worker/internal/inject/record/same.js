// Whether a record that reads differently now is still the one that was shown.
import { isDialog } from '../control/index.js';
import { neighboursOf } from '../dom/index.js';
import { isNewStatus } from './status.js';
import { repeatsTyping } from './typing.js';
import { withoutClocks } from './volatility.js';
import { wordsOf } from './words.js';

/** @import { Scope } from './record.js' */

export const SIBLINGS_COMPARED = 200;
const IDENTIFIER = /\d{4,}|[\p{L}#][-_/#]?\d|\p{L}(?<!\bis) \d+$/u;
const COUNT = /\(\d[\d,.]*\)|^[\d\s,.:/%]+$|(?<=^|[\s(])\d[\d,.]*%? \p{Ll}+|\p{Sc} ?\d[\d,.]*|(?<=(: |\bis ))[\d,.:]+$/gu;

/** A dialog with no fields asks a question, and its numbers are what it asks about. @param {Element} section @param {string} word */
function titleWord(section, word) {
  const asks = isDialog(section) && !section.querySelector('input,textarea,select,[contenteditable]');
  return asks || /^\d{4,}$/.test(word) ? withoutClocks(word) : withoutClocks(word).replace(COUNT, '#');
}

/** Whether one of the words tells the record from every sibling. @param {Element} record @param {string[]} words */
export function isToldApart(record, words) {
  const unique = new Set(words.filter(word => /\p{L}|\d{4}/u.test(word)));
  for (const sibling of neighboursOf(record, SIBLINGS_COMPARED)) {
    if (!unique.size) break;
    for (const word of wordsOf(sibling)) unique.delete(withoutClocks(word));
  }
  return unique.size > 0;
}

/**
 * Whether two readings are of one record. Text may come and go, clocks and small numbers may
 * tick and a status may change, as long as the record starts as before and unchanged words still
 * tell it from its siblings.
 * @param {Scope} was @param {Scope} now @param {Element} control
 */
export function isSameRecord(was, now, control) {
  if (was.key !== now.key) return false;
  if (was.words.join('\n') === now.words.join('\n')) return true;
  if (!was.isRow && repeatsTyping(now.words.filter(word => !was.words.includes(word)).join(' '), control)) return true;
  const [before, after] = [was, now].map(({ words, isRow }) => words.map(word => (isRow ? withoutClocks(word) : titleWord(was.el, word))));
  const lost = before.filter(word => !after.includes(word));
  const gained = after.filter(word => !before.includes(word));
  if (lost.includes(before[0])) return false;
  // A new line in a dialog may push its last compared words out of reach.
  if (!was.isRow) return !gained.length || lost.every(word => wordsOf(now.el).some(other => titleWord(now.el, other) === word));
  if (lost.length && gained.length) {
    const shape = (/** @type {string} */ word) => word.replace(/\d[\d,.]*/g, '0').replace(/s\b/g, '');
    const ticked = (/** @type {string} */ word) => !IDENTIFIER.test(word) && gained.some(next => shape(next) === shape(word));
    const isNewState = lost.length === 1 && gained.length === 1 && !/\d/.test(lost[0] + gained[0]) &&
      isNewStatus(now.el, lost[0], gained[0]) &&
      (now.el.previousElementSibling ?? now.el.nextElementSibling) !== null && isToldApart(now.el, before.slice(0, 1));
    if (was.siblings !== now.siblings || !lost.every(ticked) && !isNewState) return false;
  }
  return isToldApart(now.el, before.filter(word => after.includes(word)));
}
