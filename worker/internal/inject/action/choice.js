// Chooses options, in native lists and in ARIA ones.
import { asControl, checkedState, chosenValues, controlName, controlsIn, fitsUse, nameOf, roleOf } from '../control/index.js';
import {
  attr, floats, focusedElement, fold, foldFor, hasWords, isVisible, isWithin, nearest, pageRoot, parentOf, precedes, Problem, referenced,
  rootOf, squeeze, tellHook, wordMatch,
} from '../dom/index.js';
import { describe, failure, quote, remember } from '../ref/index.js';
import { pointOn, requireEnabled } from './aim.js';
import { chipsLike, OPTION_ROLES, shownChoice } from './chips.js';
import { actOn, fireChange, lastActedOn } from './pointer.js';

/** @import { Control } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */

/** @typedef {{el: Element, value: string | null, label: string, isCommand?: boolean}} Option */

const OPTIONS_NAMED = 15;
const LIST_ROLES = new Set(['listbox', 'menu', 'tree']);

/**
 * @typedef {object} Choosing
 * @property {Control} control
 * @property {Set<Element>} before the options of other lists
 * @property {Option[]} picked
 * @property {Option[]} [offered]
 * @property {string[]} [shownBefore]
 * @property {boolean} [takesSeveral]
 * @property {Map<string, boolean>} others the labels that the list has shown and that may be chosen, and whether it said so
 * @property {Set<string>} tried the clicks that were meant to undo a choice, each of which is made once
 * @property {Option[]} [confirmed] those of picked that were shown as chosen before the list was closed
 */

/** @type {Choosing | undefined} */
let choosing;

/** @template {Option} T @param {T[]} options @param {string} wanted @param {Element} list */
function pick(options, wanted, list) {
  const folded = foldFor(wanted);
  /** @type {((option: Option) => boolean)[]} */
  const tests = [o => o.value === wanted, o => o.label === squeeze(wanted), o => folded(o.label) === folded(wanted)];
  const found = tests.map(test => options.filter(test)).find(matches => matches.length) ?? [];
  if (found.length > 1 && found.some(({ value }) => value === null || value !== found[0].value)) {
    const values = found.slice(0, OPTIONS_NAMED).map(({ el, value }) => (value === null ? describe(el) : quote(value, 40)));
    throw new Problem('AMBIGUOUS_TARGET', `${found.length} options of ${describe(list)} match ${quote(wanted)}: ${values.join(', ')}.`,
      'Give the value of the one you mean, or click it.');
  }
  if (found.length) return found[0];
  const near = options.filter(({ label }) => fold(label).includes(fold(wanted)));
  const named = (near.length ? near : options).slice(0, OPTIONS_NAMED).map(({ label }) => quote(label, 40));
  const end = options.length > named.length ? ', …' : '.';
  const hint = named.length ? `It has ${named.join(', ')}${end}` : 'It shows no options; click it and look.';
  throw new Problem('NOT_FOUND', `${describe(list)} has no option ${quote(wanted)}.`, hint, true);
}

/**
 * A snapshot shows labels, and the value that was given may be another option's label.
 * @param {Option} picked @param {string} wanted @param {{label: string}[]} options
 */
function valueNote({ label }, wanted, options) {
  const isMistakable = label !== squeeze(wanted) && options.some(option => squeeze(option.label) === squeeze(wanted));
  return isMistakable ? `it chose ${quote(label, 60)} by its value; another option has that value as its label` : undefined;
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function chooseNative(select, values) {
  if (!select.multiple && values.length !== 1) throw failure(select, `takes one option, not ${values.length}.`, 'Give one value.');
  const options = [...select.options].map(el => ({ el, value: el.value, label: squeeze(el.label) }));
  const picked = values.map(value => pick(options, value, select));
  for (const { el } of picked) requireEnabled(el);
  select.focus({ preventScroll: true });
  for (const { el } of options) if (select.multiple || el === picked[0].el) el.selected = picked.some(option => option.el === el);
  fireChange(select);
  return picked;
}

/** @param {Element} root */
function visibleOptions(root) {
  // Some lists hold plain links or clickable rows in place of options.
  const isItem = (/** @type {Control} */ { el, kind }) =>
    (kind === 'link' || kind === 'clickable') && nearest(parentOf(el), up => ['listbox', 'menu'].includes(roleOf(up)));
  const controls = controlsIn(root).filter(control => (OPTION_ROLES.has(control.role) || isItem(control)) && isVisible(control.el));
  return controls.some(({ role }) => role === 'option') ? controls.filter(({ role }) => OPTION_ROLES.has(role)) : controls;
}

/** @param {Element} option */
function listAround(option) {
  return nearest(option, up => LIST_ROLES.has(roleOf(up))) ?? parentOf(option) ?? option;
}

/**
 * Whether the list says that it is another field's.
 * @param {Element} list @param {Element} el @param {boolean} [mayBeToggled] a button that owns it may be the field's own toggle
 */
function isAnothersList(list, el, mayBeToggled = false) {
  const id = CSS.escape(attr(list, 'id') ?? '');
  const claimants = id ? rootOf(list).querySelectorAll(`[aria-controls~=${id}],[aria-owns~=${id}]`) : [];
  const owners = [nearest(list, up => roleOf(up) === 'combobox'), ...claimants]
    .flatMap(owner => (owner && (roleOf(owner) === 'combobox' || !mayBeToggled && attr(owner, 'aria-haspopup') !== null) ? [owner] : []));
  return owners.length > 0 &&
    !owners.some(owner => isWithin(owner, el) || isWithin(el, owner) || roleOf(owner) !== 'combobox' && parentOf(owner) === parentOf(el));
}

/**
 * The list of a control that is open already and does not say which it is.
 * @param {Control} control @param {Element[]} options all on the page
 */
function openListOf(control, options) {
  const { el } = control;
  const name = fold(controlName(control));
  const listName = (/** @type {Element} */ list) => fold(nameOf(list, roleOf(list)));
  const next = [...document.querySelectorAll('[role=listbox],[role=menu],[role=tree]')].find(list => precedes(el, list));
  /** @type {((list: Element) => unknown)[]} The surest come first. */
  const tests = [
    list => referenced(list, 'aria-labelledby').some(by => by === el) || name && listName(list) === name,
    floats, list => list === next, list => !listName(list),
  ];
  const free = [...new Set(options.map(listAround))].filter(list => !isAnothersList(list, el));
  const lists = tests.map(test => free.filter(test)).find(found => found.length) ?? [];
  if (lists.length > 1) {
    throw new Problem('AMBIGUOUS_TARGET', `${describe(el)} is open, and any of ${lists.length} lists may be its own.`, 'Click the option.');
  }
  return lists[0];
}

/**
 * A native list is set at once. For any other, this says what to click to open it.
 * @param {{subject: Subject, values: string[]}} choice
 * @returns {{native?: boolean, text?: string | undefined, note?: string, editable?: boolean}}
 * @entry
 */
export function beginChoice({ subject, values }) {
  const { control } = actOn(subject, 'select');
  const { el } = control;
  requireEnabled(el);
  if (el instanceof HTMLSelectElement) {
    pointOn(control, { throughOwnCover: true });
    tellHook('begin');
    choosing = { control, before: new Set(), picked: chooseNative(el, values), others: new Map(), tried: new Set() };
    return { native: true, note: choosing.picked.map((option, i) => valueNote(option, values[i], [...el.options])).find(Boolean) };
  }
  if (!fitsUse(control, 'select') || !values.length) {
    throw failure(el, `${values.length ? 'is no list of options' : 'cannot be emptied by select'}.`, 'Click it, then click the option.');
  }
  if (el instanceof HTMLInputElement && el.list) {
    const options = [...el.list.options].map(option => ({ el: option, value: option.value, label: squeeze(option.label) }));
    const option = pick(options, values[0], el);
    return { text: option.value, note: valueNote(option, values[0], options) };
  }
  const options = visibleOptions(pageRoot()).map(option => option.el);
  const open = attr(el, 'aria-expanded') === 'true' && !ownedOptions(el) ? openListOf(control, options) : undefined;
  choosing = {
    control, before: new Set(options.filter(option => listAround(option) !== open)), picked: [], others: new Map(), tried: new Set(),
    shownBefore: shownChoice(el).map(({ text }) => text),
  };
  return { editable: el instanceof HTMLInputElement && !el.readOnly && attr(el, 'aria-readonly') !== 'true' };
}

/** The options inside the control or in what it controls, if it has such a list. @param {Element} el */
function ownedOptions(el) {
  const roots = [el, ...referenced(el, 'aria-controls'), ...referenced(el, 'aria-owns')];
  const owned = [...new Map(roots.flatMap(visibleOptions).map(option => [option.el, option])).values()];
  return owned.length || roots.length > 1 && roleOf(roots[1]) === 'listbox' ? owned : undefined;
}

/** The options that belong to the list: those that it owns, or else those that appeared when it opened. */
function currentOptions() {
  if (!choosing) return [];
  const { control: { el, role }, before } = choosing;
  return ownedOptions(el) ??
    visibleOptions(pageRoot()).filter(option => !before.has(option.el) && !isAnothersList(listAround(option.el), el, role === 'combobox'));
}

/** The list's own control, as it is now. @returns {ListPart} @entry */
export function listField() {
  return choosing ? { handle: remember(choosing.control) } : {};
}

/** @returns {ListPart} @entry */
export function listToOpen() {
  return currentOptions().length ? {} : listField();
}

/** The field, if it lies out of the pointer's reach, so that a click on its label has only focused it. @returns {ListPart} @entry */
export function listToOpenByKey() {
  const el = choosing?.control.el;
  return el instanceof HTMLInputElement && attr(el, 'aria-readonly') === 'true' && attr(el, 'aria-expanded') === 'false' ? listField() : {};
}

/** @returns {(Option & {control: Control})[]} */
function ariaOptions() {
  return currentOptions().map(control =>
    ({ control, el: control.el, value: attr(control.el, 'value') ?? attr(control.el, 'data-value'), label: controlName(control) }));
}

/** @param {string} wanted @returns {boolean} @entry */
export function hasOption(wanted) {
  if (!choosing) return false;
  const options = ariaOptions();
  noteOthers(choosing, options);
  return options.some(option => answersTo(option, wanted)) || chipOf(choosing, wanted) !== undefined;
}

/** @param {Option} option @param {string} wanted */
function answersTo({ value, label }, wanted) {
  const folded = foldFor(wanted);
  return value === wanted || folded(label) === folded(wanted);
}

/** @param {Choosing} choice @param {Option[]} options */
function noteOthers(choice, options) {
  choice.takesSeveral ||= options.some(({ el }) => isMultiple(el));
  for (const { el, label } of options) {
    if (choice.takesSeveral || isChosen(el)) choice.others.set(label, choice.others.get(label) || isChosen(el));
  }
}

/** A list may leave out what its field already has as a chip. @param {Choosing} choice @param {string} label */
function chipOf({ control, takesSeveral = false }, label) {
  return chipsLike(control.el, [fold(label)], takesSeveral).find(({ texts }) => texts.includes(fold(label)));
}

/** Some lists say it by a class alone. @param {Element} el */
function isChosen(el) {
  return checkedState(el) === true || attr(el, 'aria-selected') === 'true' || el.classList.contains('checked');
}

/** Under a text field, aria-selected may be only the highlight. @param {Choosing} choice @param {Option} option */
function isKept(choice, { el, label }) {
  const field = choice.control.el;
  if (!isChosen(el)) return false;
  const mayBeHighlight = field instanceof HTMLInputElement && checkedState(el) === undefined && !el.classList.contains('checked') &&
    listAround(el).querySelectorAll('[role=option][aria-selected=true]').length === 1;
  return !mayBeHighlight || showsLabel(field, fold(label)) || shownChoice(field).some(({ text }) => /^1 .*selected/i.test(text));
}

/** Whether a click on the option undoes it. @param {Element} el */
function toggles(el) {
  return isMultiple(el) || checkedState(el) !== undefined || el.classList.contains('checked');
}

/** @param {Element} el */
function isMultiple(el) {
  return nearest(el, up => attr(up, 'aria-multiselectable') === 'true') !== null;
}

/** A menu's plain item does something, and need not stay chosen. @param {Element} option */
function isCommand(option) {
  return choosing?.control.role !== 'combobox' && roleOf(option) !== 'option' && checkedState(option) === undefined &&
    (roleOf(option) === 'menuitem' || roleOf(listAround(option)) === 'menu');
}

/** @typedef {{handle?: Int, note?: string, opens?: boolean}} ListPart what to act on, if anything. opens: it is the list's field */

/**
 * The option to click, or no handle if it is chosen already and a click would undo that.
 * @param {{value: string, announced: boolean}} query announced: consent was given to a choice, which is none to a command
 * @returns {ListPart}
 * @entry
 */
export function findOption({ value, announced }) {
  if (!choosing) return {};
  const options = ariaOptions();
  noteOthers(choosing, options);
  if (!options.some(option => answersTo(option, value)) && chipOf(choosing, value)) {
    choosing.picked.push({ el: choosing.control.el, value: null, label: squeeze(value) });
    return {};
  }
  const option = pick(options, value, choosing.control.el);
  if (announced && isCommand(option.el)) {
    throw failure(option.el, 'is a command, which select does not run here. Its menu is open.', 'Click it.');
  }
  choosing.offered = options;
  choosing.picked = [...choosing.picked.filter(({ label }) => label !== option.label), { ...option, isCommand: isCommand(option.el) }];
  const isDone = toggles(option.el) && isKept(choosing, option) ||
    (choosing.takesSeveral || isChosen(option.el)) && chipOf(choosing, option.label);
  return { note: valueNote(option, value, options), handle: isDone ? undefined : remember(option.control) };
}

/**
 * What is chosen and was not asked for: options of the open list, chips, and other words of the field.
 * @param {Choosing} choice @param {Element} el
 */
function unwantedIn(choice, el) {
  if (choice.picked.some(({ isCommand }) => isCommand)) return [];
  const labels = choice.picked.map(({ label }) => fold(label));
  const options = ariaOptions().filter(option => toggles(option.el) && roleOf(option.el) !== 'menuitemradio' && isKept(choice, option));
  const chips = chipsLike(el, labels, Boolean(choice.takesSeveral)).filter(({ texts }) => !texts.some(text => labels.includes(text)));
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

/** What to click next to undo such a choice. A closed list is opened for one that shows no other way. @returns {ListPart} @entry */
export function findUnwanted() {
  if (!choosing?.control.el.isConnected) return {};
  const { control, tried, others, takesSeveral } = choosing;
  const unwanted = unwantedIn(choosing, control.el);
  const opens = unwanted.filter(({ label }) => takesSeveral && others.has(label) && !currentOptions().length);
  const next = [...unwanted, ...opens.map(({ label }) => ({ label, undo: control, by: 'open' }))]
    .find(({ label, undo, by }) => undo && !tried.has(`${by} ${label}`));
  choosing.confirmed ??= choosing.picked.filter(option => isShownAsChosen(control.el, option));
  if (!next?.undo) {
    // The key that closes the list may choose again what has been undone.
    choosing.tried = new Set([...tried].filter(click => unwanted.some(({ label }) => click.endsWith(` ${label}`))));
    return {};
  }
  tried.add(`${next.by} ${next.label}`);
  return { handle: remember(next.undo), opens: next.by === 'open' };
}

/**
 * Takes the focus from the list's field, or gives it back. @param {boolean} leave @returns {boolean} whether that changed anything
 * @entry
 */
export function leaveList(leave) {
  const el = choosing?.control.el;
  if (!(el instanceof HTMLElement) || focusedElement() !== (leave ? el : document.body)) return false;
  tellHook('begin');
  if (leave) el.blur();
  else el.focus({ preventScroll: true });
  return true;
}

/** Whether the list hangs open over the page. @returns {boolean} @entry */
export function listStaysOpen() {
  return choosing?.control.role !== 'listbox' && currentOptions().length > 0;
}

/**
 * The label must stand as whole words in the field, or in what is new around it. What was around it
 * before, such as help text, counts only if it is just the label.
 * @param {Element} el @param {string} label folded
 */
function showsLabel(el, label) {
  const texts = shownChoice(el);
  const isFresh = (/** @type {(typeof texts)[0]} */ { text, isOwn }) => isOwn || !choosing?.shownBefore?.includes(text);
  const old = texts.filter(each => !isFresh(each) && !each.isLabel).map(({ text }) => text);
  if ([...old, ...old.flatMap(text => text.split(',')), old.join(' ')].some(text => fold(text) === label)) return true;
  // "Pear tart" does not show that "Pear" was chosen.
  const longer = (choosing?.offered ?? []).map(option => fold(option.label)).filter(other => other !== label && other.includes(label));
  // Two texts may be two chips, or one word with its first letters marked. A new one may go on from an old one.
  const fresh = texts.filter(isFresh).map(({ text }) => text);
  const all = texts.map(({ text }) => text);
  // A unit may follow a number with no space.
  const holds = (/** @type {string[]} */ parts) => [' ', ''].map(gap => fold(parts.join(gap)))
    .map(shown => longer.reduce((text, other) => text.replaceAll(other, ' '), shown))
    .some(shown => wordMatch([shown], label) || wordMatch([shown.replace(/(?<=\d)(?=\p{L})/gu, ' ')], label));
  return holds(all) && (holds(fresh) || !holds(choosing?.shownBefore ?? []));
}

/** @entry */
export function endChoice() {
  choosing = undefined;
}

/** @param {Element} el the list @param {Option} option */
function isShownAsChosen(el, option) {
  if (el instanceof HTMLSelectElement) return chosenValues(el).some(value => value === option.value);
  return option.el.isConnected && isChosen(option.el) || showsLabel(el, fold(option.label));
}

function chosenList() {
  return choosing?.control.el.isConnected ? choosing.control.el : lastActedOn();
}

/** A sentence on what the list has as chosen, for a step that failed. @returns {string} @entry */
export function describeChosen() {
  const el = chosenList();
  const choice = choosing;
  if (!choice || !el) return '';
  const labels = el instanceof HTMLSelectElement ? [...el.selectedOptions].map(({ label }) => label) : [
    ...ariaOptions().filter(option => isKept(choice, option)).map(({ label }) => label),
    ...shownChoice(el).filter(({ parent, isLabel }) => !isLabel && (parent || el instanceof HTMLInputElement)).map(({ text }) => text),
  ];
  const shown = [...new Set(labels.map(squeeze))].filter(text => hasWords(text));
  const named = shown.slice(0, OPTIONS_NAMED).map(text => quote(text, 60));
  if (shown.length > named.length) named.push(`and ${shown.length - named.length} more`);
  return named.length ? `It shows ${named.join(', ')}.` : '';
}

/**
 * Fails unless the list shows exactly the picked options as chosen. Gives a note if one was a command, which shows nowhere.
 * @returns {string}
 * @entry
 */
export function readChoice() {
  const el = chosenList();
  if (!choosing || !el) return '';
  const { picked, confirmed } = choosing;
  // Once it is left, a field may fold its chips into "+2".
  const isFolded = !(el instanceof HTMLSelectElement) && shownChoice(el).some(({ text }) => /^\+ ?\d*$/.test(text.trim()));
  const missing = picked.filter(option => !isShownAsChosen(el, option) && !(isFolded && confirmed?.includes(option)));
  const failed = missing.find(option => !option.isCommand);
  const hint = 'Look at the page before you repeat this.';
  if (failed) throw failure(el, `does not show ${quote(failed.label, 60)} as chosen.`, hint);
  const [extra] = el instanceof HTMLSelectElement
    ? [...el.selectedOptions].filter(({ value }) => !picked.some(option => option.value === value))
    : unwantedIn(choosing, el);
  if (extra) throw failure(el, `also has ${quote(extra.label, 60)} chosen, unasked.`, hint);
  return missing.length ? `it clicked the menu command ${quote(missing[0].label, 60)}; the menu shows no choice` : '';
}
