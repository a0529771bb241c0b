// What a list has as chosen, by its options and by its field.
import { asControl, checkedState, chosenValues, controlName, controlsIn, roleOf } from '../control/index.js';
import { attr, fold, hasWords, isWithin, nearest, squeeze, wordMatch } from '../dom/index.js';
import { failure, quote } from '../ref/index.js';
import { changedSinceLastLook } from '../snapshot/changes.js';
import { chipsLike, OPTION_ROLES, shownChoice } from './chips.js';
import { listAround, optionsOf, withWrappers } from './options.js';
import { OPTIONS_NAMED } from './pick.js';

/** @import { Control } from '../control/index.js' */
/** @import { Choosing, Picked } from './choice.js' */
/** @import { Option } from './options.js' */

const CHOSEN_CLASS = /(^|[ _-])(?<!(un|not)-)(selected|checked)( |$)/;
/** What a field shows for the chips that it has no room for. */
const FOLDED = /^\+ ?(\d*)( ?(\.{3}|…|more))?$/;

/** Some lists say it by a class alone. @param {Element} el */
export function isChosen(el) {
  const says = (/** @type {Element} */ part) =>
    checkedState(part) === true || attr(part, 'aria-selected') === 'true' || part.classList.contains('checked');
  if (OPTION_ROLES.has(roleOf(el))) return says(el) || Boolean(boxIn(el)?.checked);
  return withWrappers(el).some(part => says(part) || CHOSEN_CLASS.test(attr(part, 'class') ?? '') || boxIn(part)?.checked);
}

/** @param {Element} row @returns {HTMLInputElement | null} */
function boxIn(row) {
  return row.querySelector('input[type=checkbox]');
}

/** Under a text field, aria-selected may be only the highlight. @param {Choosing} choice @param {Option} option */
export function isKept(choice, { el, label }) {
  const field = choice.control.el;
  if (!isChosen(el)) return false;
  const takesKeys = field instanceof HTMLInputElement || field.querySelector('input:not([type=hidden],[type=checkbox]),textarea') !== null;
  const mayBeHighlight = takesKeys && checkedState(el) === undefined && !el.classList.contains('checked') &&
    listAround(el).querySelectorAll('[role=option][aria-selected=true]').length === 1 && roleOf(el) === 'option';
  return !mayBeHighlight || showsLabel(choice, field, fold(label)) || shownChoice(field).some(({ text }) => /^1 .*selected/i.test(text));
}

/** Whether a click on the option undoes it. @param {Choosing} choice @param {Element} el */
export function toggles(choice, el) {
  return isMultiple(el) || checkedState(el) !== undefined || el.classList.contains('checked') || boxIn(el) !== null ||
    !OPTION_ROLES.has(roleOf(el)) && Boolean(choice.takesSeveral);
}

/** @param {Element} el */
export function isMultiple(el) {
  return nearest(el, up => attr(up, 'aria-multiselectable') === 'true') !== null;
}

/** @param {Choosing} choice @param {import('./options.js').ShownOption[]} options */
export function noteOthers(choice, options) {
  const rows = options.filter(({ isRow }) => isRow);
  const lists = rows.filter(({ el }) => isChosen(el)).map(({ el }) => listAround(el));
  choice.takesSeveral ||= options.some(({ el }) => isMultiple(el)) || new Set(lists).size < lists.length ||
    options.length > 1 && options.slice(-2).every(({ el }) => withWrappers(el).some(boxIn));
  for (const { el, label } of options) {
    if (choice.takesSeveral || isChosen(el)) choice.others.set(label, choice.others.get(label) || isChosen(el));
  }
}

/** A list may leave out what its field already has as a chip. @param {Choosing} choice @param {string} label */
export function chipOf(choice, label) {
  return chipsLike(choice.control.el, [fold(label)], showsSeveral(choice)).find(({ texts }) => texts.includes(fold(label)));
}

/** @param {Choosing} choice */
function showsSeveral({ takesSeveral, standsForMultiple }) {
  return Boolean(takesSeveral || standsForMultiple);
}

/**
 * What is chosen and was not asked for: options of the open list, chips, and other words of the field.
 * @param {Choosing} choice @param {Element} el
 */
export function unwantedIn(choice, el) {
  // A row that has become a chip inside the field was no command.
  const isOwnChip = (/** @type {string} */ label) => isWithin(chipOf(choice, label)?.mark ?? null, el);
  if (choice.picked.some(({ isCommand, label }) => isCommand && !isOwnChip(label))) return [];
  const labels = [...choice.picked.flatMap(({ label, title }) => [label, title]), ...choice.path].map(fold);
  const options = optionsOf(choice)
    .filter(option => toggles(choice, option.el) && roleOf(option.el) !== 'menuitemradio' && isKept(choice, option));
  const chips = chipsLike(el, labels, showsSeveral(choice))
    .filter(chip => !FOLDED.test(chip.text) && !chip.texts.some(text => labels.includes(text)));
  const partsOf = (/** @type {{text: string}} */ { text }) =>
    choice.picked.reduce((rest, { label }) => (label.includes(',') ? rest.replace(label, '') : rest), squeeze(text)).split(',').map(fold);
  const texts = shownChoice(el).filter(({ isLabel }) => !isLabel);
  // What was there before may be help text.
  const [shown, fresh] = [texts, texts.filter(({ text }) => !choice.shownBefore?.includes(text))].map(some => some.flatMap(partsOf));
  const worded = [...choice.others].filter(([label, wasChosen]) => fold(label) && (wasChosen ? shown : fresh).includes(fold(label)));
  /** @type {{label: string, undo?: Control, by: string}[]} */
  const all = [
    ...options.map(({ label, control }) => ({ label, undo: control, by: 'option' })),
    ...chips.map(({ text, mark }) => ({ label: text, undo: mark && asControl(mark), by: 'mark' })),
    ...worded.map(([label]) => ({ label, by: '' })),
  ];
  return all.filter(({ label }) => !labels.includes(fold(label)));
}

/**
 * The label must stand as whole words in the field, or in what is new around it. What was around it
 * before, such as help text, counts only if it is just the label.
 * @param {Choosing} choice @param {Element} el @param {string} label folded
 */
export function showsLabel(choice, el, label) {
  const texts = shownChoice(el);
  const isFresh = (/** @type {(typeof texts)[0]} */ { text, isOwn }) => isOwn || !choice.shownBefore?.includes(text);
  const old = texts.filter(each => !isFresh(each) && !each.isLabel).map(({ text }) => text);
  if ([...old, ...old.flatMap(text => text.split(',')), old.join(' ')].some(text => fold(text) === label)) return true;
  // "Pear tart" does not show that "Pear" was chosen.
  const longer = (choice.offered ?? []).map(option => fold(option.label)).filter(other => other !== label && other.includes(label));
  // Two texts may be two chips, or one word with its first letters marked. A new one may go on from an old one.
  const fresh = texts.filter(isFresh).map(({ text }) => text);
  const all = texts.map(({ text }) => text);
  // A unit may follow a number with no space.
  const holds = (/** @type {string[]} */ parts) => [' ', ''].map(gap => fold(parts.join(gap)))
    .map(shown => longer.reduce((text, other) => text.replaceAll(other, ' '), shown))
    .some(shown => wordMatch([shown], label) || wordMatch([shown.replace(/(?<=\d)(?=\p{L})/gu, ' ')], label));
  return holds(all) && (holds(fresh) || !holds(choice.shownBefore ?? []));
}

/** @param {Choosing} choice @param {Element} el the list @param {Picked} option */
export function fieldShows(choice, el, { label, title }) {
  const texts = choice.path.length ? shownChoice(el).filter(({ isLabel }) => !isLabel).map(({ text }) => text) : [];
  return [label, title].some(words => showsLabel(choice, el, fold(words))) ||
    texts.length > 0 && [...choice.path, label].every(words => wordMatch(texts, fold(words)));
}

/** @param {Choosing} choice @param {Element} el the list @param {Picked} option */
export function isShownAsChosen(choice, el, option) {
  if (el instanceof HTMLSelectElement) return chosenValues(el).some(value => value === option.value);
  // In a list of one value, a row's class may be only the highlight.
  const isSure = OPTION_ROLES.has(roleOf(option.el)) || choice.takesSeveral || attr(option.el, 'aria-selected') !== null;
  return isSure && option.el.isConnected && isChosen(option.el) || fieldShows(choice, el, option);
}

/** A sentence on what the list has as chosen. @param {Choosing} choice @param {Element} el */
export function sentenceOnChosen(choice, el) {
  const labels = el instanceof HTMLSelectElement ? [...el.selectedOptions].map(({ label }) => label) : [
    ...optionsOf(choice).filter(option => isKept(choice, option)).map(({ label }) => label),
    ...shownChoice(el).filter(({ parent, isLabel }) => !isLabel && (parent || el instanceof HTMLInputElement)).map(({ text }) => text),
  ];
  const shown = [...new Set(labels.map(squeeze))].filter(text => hasWords(text));
  const named = shown.slice(0, OPTIONS_NAMED).map(text => quote(text, 60));
  if (shown.length > named.length) named.push(`and ${shown.length - named.length} more`);
  return named.length ? `It shows ${named.join(', ')}.` : '';
}

/**
 * Whether a list such as "Add filter" has put the option on the page, or struck it off, and is ready for the next.
 * @param {HTMLSelectElement} list @param {Picked} option
 */
function hasAdded(list, { el, label, value }) {
  if (list.multiple || list.value || !value) return false;
  const fieldNames = (/** @type {Node} */ node) => (node instanceof Element ? controlsIn(node).map(field => controlName(field)) : []);
  const names = (/** @type {Node} */ node) => !node.contains(list) && wordMatch([node.textContent ?? '', ...fieldNames(node)], fold(label));
  return el.matches(':disabled') && !list.disabled || [...changedSinceLastLook(false)].some(names) ||
    ![...list.options].some(other => other.value === value);
}

/**
 * Fails unless the list shows exactly the picked options as chosen. Gives a note if one was a command, which shows nowhere.
 * @param {Choosing} choice @param {Element} el
 */
export function requireChosen(choice, el) {
  const { picked, confirmed, lastLook } = choice;
  const hint = 'Look at the page before you repeat this.';
  if (el instanceof HTMLSelectElement && picked.length === 1 && hasAdded(el, picked[0])) {
    return `the page took ${quote(picked[0].label, 60)}, and the list is back at its prompt`;
  }
  // Once it is left, a field may fold its chips into "+2".
  const folds = el instanceof HTMLSelectElement ? [] : shownChoice(el).flatMap(({ text }) => FOLDED.exec(text.trim())?.[1] ?? []);
  const missing = picked.filter(option => !isShownAsChosen(choice, el, option) &&
    !(folds.length && confirmed?.includes(option)) && !lastLook?.kept.includes(option.label));
  // A command need show nowhere, but one whose button has just taken another's words was a choice, and a wrong one.
  const isOffered = (/** @type {string} */ text) => choice.offered?.some(({ label }) => fold(label) === fold(text));
  const showsOther = () => shownChoice(el).some(({ text, isOwn }) => isOwn && !choice.shownBefore?.includes(text) && isOffered(text));
  const failed = missing.find(option => !option.isCommand || showsOther());
  if (failed) throw failure(el, `does not show ${quote(failed.label, 60)} as chosen.`, hint);
  const [extra] = el instanceof HTMLSelectElement
    ? [...el.selectedOptions].filter(({ value }) => !picked.some(option => option.value === value))
    : [...unwantedIn(choice, el), ...lastLook?.unwanted ?? []];
  if (extra) throw failure(el, `also has ${quote(extra.label, 60)} chosen, unasked.`, hint);
  const folded = choice.takesSeveral && folds.length === 1 ? Number(folds[0]) : 0;
  const unseen = folded && folded - picked.filter(option => !fieldShows(choice, el, option)).length;
  if (unseen > 0) throw failure(el, `also has ${unseen} more chosen, unasked.`, 'Clear the list, then select again.');
  return missing.length ? `it clicked the menu command ${quote(missing[0].label, 60)}; the menu shows no choice` : '';
}
