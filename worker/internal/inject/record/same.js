// Whether a scope that reads differently now is still the one that was shown. Every tolerance for a node that stayed is here.
import { formOrDialogOf, roleOf } from '../control/index.js';
import { attr, isRendered, parentOf, prop, query } from '../dom/index.js';
import { entryOf, holds, isDerived, plainValue, repeatsTyping } from './entries.js';
import { listAround } from './label.js';
import { stable, STATUS } from './stable.js';
import { fieldsOf, piecesOf, wordsOf } from './words.js';

/** @import { Entry } from './entries.js' */
/** @import { Label, List, Row } from './label.js' */

const STATUS_MARK = /(?<![a-z])(status|state|badge)(?![a-z=])|Status/;
/** A number that counts nothing by name: money, a measure, or one that stands alone. Such a one that moves by 1 is a badge. */
const AMOUNT = /\p{Sc}|\d[.,]\d\d(?![\d%])|\b[A-Z]{3} ?\d|\d ?([A-Z]{3}|\p{L}{1,2}|euros?|dollars?)\b|^[^\p{L}%(]*$/u;
const LIST_STATE = /select|result|search|filter|match/i;

/** A key that could be a position tells nothing. */
const hasKey = (/** @type {List} */ { own, length }) => own.key !== '' && !(Number(own.key) <= length);
const hasId = (/** @type {List} */ list) => hasKey(list) || /(\p{L}-|#)\d\d/u.test(list.own.words[0] ?? '');
/** @param {string[]} before @param {string[]} after */
export const difference = (before, after) =>
  ({ lost: before.filter(word => !after.includes(word)), gained: after.filter(word => !before.includes(word)) });

/** The other rows that read just like this one, fields and all. @param {List} list */
export function twinsIn(list, { own, rows } = list) {
  if (hasKey(list)) return [];
  const textOf = (/** @type {Row} */ row) => [...row.words, ...row.entries.map(({ asks, value }) => asks + value)].join('\n');
  return rows.filter(row => row !== own && row.words[0] === own.words[0] && textOf(row) === textOf(own));
}

/** Whether no other row has all of the words. @param {List} list @param {string[]} words @param {(word: string) => string} form */
function tellApart({ own, rows }, words, form) {
  const telling = words.map(form).filter(word => /\p{L}|\d{4}/u.test(word));
  return telling.length > 0 && !rows.some(row => row !== own && telling.every(word => row.words.some(other => form(other) === word)));
}

/** "Guest 2" names a place in the list, not a record. @param {List} list */
export const isToldByWords = list => tellApart(list, list.own.words, word => word.replace(/(?<![\p{L}\d]-?)\d{1,3}(?!\d)/gu, ''));

/** Both are words for a state, or the page calls their place one. @param {Element} row @param {string} before @param {string} after */
function isNewStatus(row, before, after) {
  if (STATUS.test(before) && STATUS.test(after)) return true;
  const node = /\d/.test(before + after) ? undefined : piecesOf(row).find(({ word }) => word === after)?.node;
  for (let el = node && parentOf(node); el && el !== row && prop(el, 'textContent').trim() === after; el = parentOf(el)) {
    const column = el instanceof HTMLTableCellElement && el.closest('table')?.rows[0]?.cells[el.cellIndex]?.textContent?.trim();
    if (STATUS_MARK.test(`${attr(el, 'class')} ${attr(el, 'data-testid')}`) || /^(status|state)$/i.test(column || '')) return true;
  }
  return false;
}

/**
 * Text may come and go, clocks and counts may tick and a status may change, as long as the record starts as before, and the words that
 * stayed told it from every other row then and still do.
 * @param {string[]} was @param {string[]} now @param {List} list as it was @param {Element} el
 */
function keepsItsWords(was, now, list, el) {
  if (was.join('\n') === now.join('\n')) return true;
  const [before, after] = [was, now].map(words => words.map(word => stable(word)));
  const { lost, gained } = difference(before, after);
  // A row of fields is known by their values, and shows what each choice needs.
  const othersIn = (/** @type {List} */ { own, rows }) => rows.map(row => (row === own ? '' : row.words)).join('\n');
  const isReplaced = gained.length && lost.some(word => !piecesOf(el).some(piece => piece.word === word));
  if (list.own.entries.length && !isReplaced && othersIn(list) === othersIn(listAround(el))) return true;
  if (lost.includes(before[0])) return false;
  if (lost.length && gained.length) {
    // Two payments of one customer may differ in nothing but their amounts. A total follows what was entered.
    const mayBeAmount = hasId(list) || list.own.entries.some(({ typed }) => typed !== undefined);
    const ticked = lost.every(word => gained.some(next => stable(next, 'counts') === stable(word, 'counts') &&
      (mayBeAmount || !AMOUNT.test(word) || Math.abs(Number(next) - Number(word)) === 1 && !word.includes('.'))));
    const isNewState = lost.length === 1 && gained.length === 1 && list.length > 1 && isNewStatus(el, lost[0], gained[0]);
    if (list.length !== listAround(el).length || !ticked && !isNewState) return false;
  }
  return [list, listAround(el)].every(each => tellApart(each, before.filter(word => after.includes(word)), word => stable(word)));
}

/** A list that is drawn by position drops its last node, whichever record went. @param {List} was @param {Element} el */
function keepsItsPlaceAmongTwins(was, el) {
  const growth = prop(prop(el, 'parentNode') ?? el, 'children').length - was.length;
  if (!growth) return true;
  // Twins must not have left from behind it, or, in a list that grew, from before it.
  const count = (/** @type {List} */ list) =>
    twinsIn(list).filter(twin => growth * (list.rows.indexOf(twin) - list.rows.indexOf(list.own)) < 0).length;
  return count(listAround(el)) >= count(was);
}

/** Where words do not tell a row from those that ask for the same, its fields do. @param {List} was @param {Element} el */
function keepsItsEntries(was, el) {
  const { entries } = was.own;
  const fields = fieldsOf(el);
  const fieldOf = (/** @type {number} */ i) => fields.find(field => field === entries[i].field.deref()) ?? fields[i];
  const changed = [...entries.keys()].filter(i => fieldOf(i) && !holds(entries[i], fieldOf(i)));
  if (!changed.length) return true;
  const now = listAround(el);
  const rivalsIn = (/** @type {List} */ list) => ({ ...list, rows: list.rows.filter(row => row.entries[0]?.asks === entries[0].asks) });
  const rivals = [rivalsIn(was), rivalsIn(now)];
  if (was.length > 1 && rivals[0].rows.length < 2 || rivals.every(isToldByWords)) return true;
  if (now.length < was.length || !changed.every(i => isDerived(entries[i], fieldOf(i)))) return false;
  // Records that move leave a trace in another row.
  const stayed = entries[0].value && !changed.includes(0)
    ? now.rows.every(row => row === now.own || row.entries[0]?.value !== now.own.entries[0].value)
    : now.length === was.length && was.rows.every(row => row === was.own || row.entries.every(entry => holds(entry)));
  // Or a blank that was filled once would stand for any value.
  if (stayed) Object.assign(was, now);
  return stayed;
}

/** Another page or folder may have one row like this one, but hardly its other rows. @param {List} was @param {List} now */
export function isOtherList(was, now) {
  const [before, after] = [was, now].map(({ own, rows }) => rows.filter(row => row !== own && row.words.length));
  const isIn = (/** @type {Row[]} */ rows, /** @type {Row} */ row) =>
    rows.some(({ words }) => stable(words[0], 'counts') === stable(row.words[0], 'counts'));
  // The first row may be a header.
  return !hasId(was) && before.length > 1 && !before.some(row => (row !== was.rows[0] || before.length < 3) && isIn(after, row)) &&
    after.some(row => !isIn(before, row));
}

/** A drawing has no pages. @param {Label} was @param {Label} now @param {List} list as it was @param {Element} el */
export function isSameRecord(was, now, list, el) {
  return keepsItsWords(was.words, now.words, list, el) && keepsItsEntries(list, el) && keepsItsPlaceAmongTwins(list, el) &&
    (list.rows.length < list.length || el instanceof SVGElement || !isOtherList(list, listAround(el)));
}

/**
 * A title may change its counts, gain or lose a line, or repeat what was typed. Over a list it may say what is selected or found, and a
 * row with an id is the same under any.
 * @param {Label} was @param {string[]} now @param {Element} el @param {Element} control @param {List} [list] the one that it stands over
 */
export function isSameTitle(was, now, el, control, list) {
  if (was.words.join('\n') === now.join('\n')) return true;
  const [old, added] = Object.values(difference(was.words, now)).map(words => [...new Set(words)].join(' '));
  if (list && (hasId(list) || LIST_STATE.test(old + added))) return true;
  if (repeatsTyping(added, control) || added.startsWith(`${old} `) && repeatsTyping(added.slice(old.length), control)) return true;
  // A dialog with no fields asks a question, and its numbers are what it asks about.
  const ticking = was.kind === 'dialog' && !list && !query(el, 'input,textarea,select,[contenteditable]') ? 'clocks' : 'counts';
  const [before, after, all] = [was.words, now, was.isPane ? wordsOf(el) : []].map(words => words.map(word => stable(word, ticking)));
  const { lost, gained } = difference(before, after);
  // A new line may push a pane's last compared words out of reach.
  return !lost.includes(before[0]) && (!gained.length || lost.every(word => all.includes(word)));
}

/** A form's first field names the record that it edits. @param {Element} control */
export function formSubjectOf(control, form = formOrDialogOf(control)) {
  const field = form && fieldsOf(form)[0];
  return field && field !== control && roleOf(field) === 'textbox' && field instanceof HTMLInputElement ? entryOf(field) : undefined;
}

/** Whether the page has put another name there. @param {Entry} entry */
export const hasLoadedAnother = (entry, field = entry.field.deref()) =>
  field && !holds(entry) && !isDerived(entry, field) && [entry.value, plainValue(field)].every(value => /\p{L}/u.test(value ?? ''));

/** A question that has closed may be about another record when it opens again. @param {Element} control @param {Label[]} labels */
export const isClosedQuestion = (control, labels, dialog = labels.find(({ kind }) => kind === 'dialog')?.el.deref()) =>
  dialog && !isRendered(control) && !isRendered(dialog) && !fieldsOf(dialog).length;
