// Says, click by click, how to choose a list's options. A native list is set at once.
import {
  asControl, checkedState, fitsUse, isDialog, listReplacedBy, mayOpenList, radiosIn, rawValue, roleOf, widgetInPlaceOf,
} from '../control/index.js';
import {
  afterFrames, attr, boxOf, elementAt, focusedElement, fold, hooked, isWithin, middleOf, nearest, squeeze, tellHook,
} from '../dom/index.js';
import { isInOverlay } from '../record/index.js';
import { failure, quote, remember } from '../ref/index.js';
import { pointOn, requireEnabled } from './aim.js';
import { shownChoice } from './chips.js';
import {
  chipOf, fieldShows, isChosen, isKept, isMultiple, isShownAsChosen, noteOthers, requireChosen, sentenceOnChosen, toggles, unwantedIn,
} from './chosen.js';
import { asOption, listAround, listOf, optionsAfter, optionsOf, scrollerOf, searchBoxOf, titleOf } from './options.js';
import { matching, pick, valueNote } from './pick.js';
import { actOn, fireChange, lastActedOn } from './pointer.js';

/** @import { Control } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { List, Option, ShownOption } from './options.js' */

/** @typedef {Option & {title: string, isCommand?: boolean}} Picked */

/**
 * @typedef {object} Progress
 * @property {Picked[]} picked
 * @property {string[]} path the labels that led to the picked option, in a cascade
 * @property {ShownOption} [last] the option of the value before this one
 * @property {ShownOption} [current] the option of this value
 * @property {Set<string>} seen the labels that the list has shown with nothing typed
 * @property {Option[]} [offered]
 * @property {string[]} [shownBefore]
 * @property {boolean} [takesSeveral]
 * @property {Map<string, boolean>} others the labels that the list has shown and that may be chosen, and whether it said so
 * @property {Set<string>} tried the clicks that were meant to undo a choice, each of which is made once
 * @property {Picked[]} [confirmed] those of picked that were shown as chosen before the list was closed
 * @property {boolean} [hasLooked] the list was opened again since the last click in it
 * @property {{kept: string[], unwanted: {label: string}[]}} [lastLook] what its options said then
 * @property {{box: Element, before: string, typed: string}} [search]
 * @property {number} [scrolledFrom]
 * @property {boolean} [standsForMultiple] it is drawn in place of a native list that takes several values
 * @property {HTMLSelectElement} [replaced] the native list that the control is drawn in place of
 */
/** @typedef {List & Progress} Choosing */
/** @typedef {{handle?: Int, note?: string, opens?: boolean}} ListPart what to act on, if anything. opens: it is the list's field */

const LOOKS_FOR_LIST = 15;

/** @type {Choosing | undefined} */
let choosing;

/** @param {Element} list @param {string[]} values */
function requireOne(list, values) {
  if (values.length !== 1) throw failure(list, `takes one option, not ${values.length}.`, 'Give one value.');
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function chooseNative(select, values) {
  if (!select.multiple) requireOne(select, values);
  const options = [...select.options].map(el => ({ el, value: el.value, label: squeeze(el.label), title: '' }));
  const picked = values.map(value => pick(options, value, select));
  for (const { el } of picked) requireEnabled(el);
  select.focus({ preventScroll: true });
  for (const { el } of options) if (select.multiple || el === picked[0].el) el.selected = picked.some(option => option.el === el);
  fireChange(select);
  return picked;
}

/** @param {Element} group @param {Control[]} radios @param {string[]} values */
function chooseRadio(group, radios, values) {
  requireOne(group, values);
  const options = radios.map(asOption);
  const option = pick(options, values[0], group);
  return { radio: remember(option.control), note: valueNote(option, values[0], options) };
}

/**
 * @param {{subject: Subject, values: string[]}} choice
 * @returns {{native?: boolean, text?: string | undefined, radio?: Int, note?: string, labels?: string[]}}
 *   text: what to fill into a field with a datalist. labels: what to look for in place of the values, or what a native list took
 * @entry
 */
export function beginChoice({ subject, values }) {
  const { control } = actOn(subject, 'select');
  const { el } = control;
  requireEnabled(el);
  const widget = values.length ? widgetInPlaceOf(el) : undefined;
  if (widget && el instanceof HTMLSelectElement) {
    const how = beginChoice({ subject: { handle: remember(asControl(widget)) }, values });
    if (choosing) choosing.replaced = el;
    return how;
  }
  const radios = radiosIn(el);
  if (radios.length) return chooseRadio(el, radios, values);
  /** @type {Progress} */
  const progress = { picked: [], path: [], seen: new Set(), others: new Map(), tried: new Set() };
  if (el instanceof HTMLSelectElement) {
    pointOn(control, { throughOwnCover: true });
    tellHook('begin');
    choosing = { ...progress, control, before: new Set(), picked: chooseNative(el, values) };
    const note = choosing.picked.map((option, i) => valueNote(option, values[i], [...el.options])).find(Boolean);
    return { native: true, note, labels: choosing.picked.map(({ label }) => label) };
  }
  if (!fitsUse(control, 'select') && !mayOpenList(el) || !values.length) {
    throw failure(el, `${values.length ? 'is no list of options' : 'cannot be emptied by select'}.`, 'Click it, then click the option.');
  }
  if (el instanceof HTMLInputElement && el.list) {
    const options = [...el.list.options].map(option => ({ el: option, value: option.value, label: squeeze(option.label) }));
    const option = pick(options, values[0], el);
    return { text: option.value, note: valueNote(option, values[0], options) };
  }
  // A widget shows only the labels of the native list that it stands for.
  const native = listReplacedBy(el);
  choosing = { ...progress, ...listOf(control), shownBefore: shownChoice(el).map(({ text }) => text), standsForMultiple: native?.multiple };
  return { labels: values.map(value => [...native?.options ?? []].find(option => option.value === value)?.label ?? value) };
}

/** A message that appears under the field after a choice is not its list. @param {Choosing} choice */
function isOpen(choice) {
  const isUntouched = !choice.picked.length || attr(choice.control.el, 'aria-expanded') === 'true';
  return optionsOf(choice).some(({ isRow, label }) => !isRow || isUntouched || choice.seen.has(label));
}

/** The list's field, if the list is closed. @returns {ListPart} @entry */
export function listToOpen() {
  return !choosing || isOpen(choosing) ? {} : { handle: remember(choosing.control) };
}

/** The field, if a click has only focused it, and nothing can be typed there. @returns {ListPart} @entry */
export function listToOpenByKey() {
  const el = choosing?.control.el;
  const isShut = el instanceof HTMLInputElement && attr(el, 'aria-expanded') === 'false';
  return isShut && (el.readOnly || attr(el, 'aria-readonly') === 'true') ? listToOpen() : {};
}

/** @param {Element} option */
function opensList(option) {
  return !['false', null].includes(attr(option, 'aria-haspopup'));
}

/** The options to look among: those that the last one opened, if it leads on. @param {Choosing} choice @param {string} value */
function optionsFor(choice, value) {
  const { last } = choice;
  const after = last && !(isMultiple(last.el) && isChosen(last.el)) ? optionsAfter(choice, last) : [];
  const leadsOn = after.length > 0 && !choice.takesSeveral || last !== undefined && opensList(last.el) || matching(after, value).length > 0;
  const options = leadsOn ? after : optionsOf(choice);
  noteOthers(choice, options);
  if (!choice.search) for (const { label } of options) choice.seen.add(label);
  return { options, leadsOn };
}

/** Comes before each value's search. @entry */
export function beginValue() {
  if (choosing) Object.assign(choosing, { last: choosing.current, current: undefined, scrolledFrom: undefined });
}

/**
 * The ways to an option that is not shown.
 * @param {string} value @returns {Promise<{canSearch?: boolean, canScroll?: boolean}>}
 * @entry
 */
export async function lookForOption(value) {
  // A list that says it is open may take some frames to place and show itself.
  const isComing = () => choosing && attr(choosing.control.el, 'aria-expanded') === 'true' && !optionsOf(choosing).length;
  for (let looks = 0; looks < LOOKS_FOR_LIST && hooked && isComing(); looks++) await afterFrames(2);
  if (!choosing) return {};
  const { options, leadsOn } = optionsFor(choosing, value);
  if (matching(options, value).length || chipOf(choosing, value)) return {};
  return { canSearch: !leadsOn && Boolean(searchBoxOf(choosing, options)), canScroll: Boolean(scrollerOf(choosing, options)) };
}

/** The box to type the value in. @param {string} value @returns {ListPart} @entry */
export function beginSearch(value) {
  const box = choosing && searchBoxOf(choosing, optionsOf(choosing));
  if (!choosing || !box) return {};
  choosing.search = { box, before: choosing.search?.before ?? rawValue(box) ?? '', typed: value };
  return { handle: remember(asControl(box)) };
}

/** The box that still holds a search that found nothing, and what it held before. @returns {{handle?: Int, text?: string}} @entry */
export function searchToUndo() {
  const search = choosing?.search;
  if (!choosing || !search) return {};
  choosing.search = undefined;
  const isLeft = search.box.isConnected && rawValue(search.box) === search.typed && search.typed !== search.before;
  return isLeft ? { handle: remember(asControl(search.box)), text: search.before } : {};
}

/**
 * How to turn the wheel to options that are not yet drawn; no handle once the value shows, or the list is at its end.
 * @param {{value: string, isUp: boolean}} search @returns {{handle?: Int, pixels?: Int}}
 * @entry
 */
export function listToScroll({ value, isUp }) {
  const options = choosing ? optionsFor(choosing, value).options : [];
  const scroller = choosing && !matching(options, value).length && scrollerOf(choosing, options);
  if (!choosing || !scroller) return {};
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  choosing.scrolledFrom ??= scrollTop;
  if ((isUp ? scrollTop : scrollHeight - clientHeight - scrollTop) < 1) return {};
  const { top, bottom } = boxOf(scroller);
  const boxes = options.map(({ el }) => boxOf(el));
  // What is drawn has been seen, and so has all below where the search began.
  const past = isUp
    ? Math.max(bottom - Math.min(...boxes.map(box => box.bottom)), scrollTop - choosing.scrolledFrom)
    : Math.max(...boxes.map(box => box.top)) - top;
  return { handle: remember(asControl(scroller)), pixels: Math.round(Math.max(past, clientHeight / 2)) };
}

/** A menu's plain item does something, and need not stay chosen. @param {Choosing} choice @param {ShownOption} option */
function isCommand({ control, replaced }, { el, isRow }) {
  if (control.role === 'combobox' || roleOf(el) === 'option' || checkedState(el) !== undefined) return false;
  const field = control.el instanceof HTMLInputElement ? control.el : undefined;
  // With no roles, the rows under what is no field may do anything.
  if (isRow) return !field && !replaced && control.role !== 'listbox' && attr(control.el, 'aria-haspopup') !== 'listbox';
  return !field?.readOnly && [el, listAround(el)].some(isOfMenu);
}

/** @param {Element} el */
function isOfMenu(el) {
  return roleOf(el) === 'menuitem' || roleOf(el) === 'menu';
}

/**
 * The option to click, or no handle if it is chosen already and a click would undo that.
 * @param {{value: string, announced: boolean}} query announced: consent was given to a choice, which is none to a command
 * @returns {ListPart}
 * @entry
 */
export function findOption({ value, announced }) {
  if (!choosing) return {};
  const { control, last, seen } = choosing;
  const { options, leadsOn } = optionsFor(choosing, value);
  if (!matching(options, value).length && chipOf(choosing, value)) {
    choosing.picked.push({ el: control.el, value: null, label: squeeze(value), title: squeeze(value) });
    return {};
  }
  const option = pick(options, value, leadsOn && last ? last.el : control.el, seen.size && !leadsOn ? [...seen] : undefined);
  if (announced && isCommand(choosing, option)) {
    throw failure(option.el, 'is a command, which select does not run here. Its menu is open.', 'Click it.');
  }
  const passed = leadsOn ? last?.label : undefined;
  if (passed !== undefined && !choosing.current) choosing.path.push(passed);
  // What a submenu has checked shows nowhere once it is closed.
  const showsNowhere = isCommand(choosing, option) || leadsOn && control.role === 'button';
  choosing.picked = [
    ...choosing.picked.filter(({ label }) => label !== option.label && label !== passed),
    { ...option, title: titleOf(option), isCommand: showsNowhere },
  ];
  Object.assign(choosing, { current: option, offered: options, search: undefined });
  choosing.seen.add(option.label);
  const isDone = toggles(choosing, option.el) && isKept(choosing, option) ||
    (choosing.takesSeveral || isChosen(option.el)) && chipOf(choosing, option.label);
  return { note: valueNote(option, value, options), handle: isDone ? undefined : remember(option.control) };
}

/** Whether only the options, which are gone, could say what is chosen, as in a menu of checkboxes. @param {Choosing} choice */
function needsLook(choice) {
  return !choice.path.length && choice.picked.some(option =>
    (checkedState(option.el) !== undefined || attr(option.el, 'aria-selected') !== null) && !option.el.isConnected &&
    !fieldShows(choice, choice.control.el, option));
}

/** What to click next to undo a choice that was not asked for. A closed list is opened if need be. @returns {ListPart} @entry */
export function findUnwanted() {
  const choice = choosing;
  if (!choice?.control.el.isConnected) return {};
  const { control, tried, others } = choice;
  const options = isOpen(choice) ? optionsOf(choice) : [];
  noteOthers(choice, options);
  const unwanted = unwantedIn(choice, control.el);
  const opens = unwanted.filter(({ label }) => choice.takesSeveral && others.has(label) && !options.length);
  const next = [...unwanted, ...opens.map(({ label }) => ({ label, undo: control, by: 'open' }))]
    .find(({ label, undo, by }) => undo && !tried.has(`${by} ${label}`));
  const kept = options.filter(option => isKept(choice, option)).map(({ label }) => label);
  choice.confirmed ??= choice.picked.filter(option => isShownAsChosen(choice, control.el, option) || kept.includes(option.label));
  if (options.length && needsLook(choice)) Object.assign(choice, { hasLooked: true, lastLook: { kept, unwanted } });
  if (next?.undo) {
    tried.add(`${next.by} ${next.label}`);
    Object.assign(choice, { hasLooked: false, lastLook: undefined });
    return { handle: remember(next.undo), opens: next.by === 'open' };
  }
  if (!options.length && !choice.hasLooked && needsLook(choice)) {
    choice.hasLooked = true;
    return { handle: remember(control), opens: true };
  }
  // The key that closes the list may choose again what has been undone.
  choice.tried = new Set([...tried].filter(click => unwanted.some(({ label }) => click.endsWith(` ${label}`))));
  return {};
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

/** Whether a second click on the list's field would reach it, and shut the list. @param {Control} control */
function isToggle({ el }) {
  const isButton = el instanceof HTMLButtonElement || roleOf(el) === 'button';
  return isButton && attr(el, 'aria-expanded') === 'true' && isWithin(elementAt(...middleOf(boxOf(el))), el);
}

/**
 * @returns {{isOpen?: boolean, isInDialog?: boolean, toggle?: Int}} whether the list hangs open over the page, and what shuts it
 * @entry
 */
export function listToClose() {
  if (!choosing || choosing.control.role === 'listbox') return {};
  // A search that found nothing leaves a list with no options.
  if (!isOpen(choosing) && (choosing.current || attr(choosing.control.el, 'aria-expanded') !== 'true')) return {};
  const { control } = choosing;
  const isInDialog = nearest(control.el, up => isDialog(up) || attr(up, 'popover') !== null) !== null || isInOverlay(control.el);
  return { isOpen: true, isInDialog, toggle: isToggle(control) ? remember(control) : 0 };
}

/** @entry */
export function endChoice() {
  choosing = undefined;
}

function chosenList() {
  return choosing?.control.el.isConnected ? choosing.control.el : lastActedOn();
}

/** A sentence on what the list has as chosen, for a step that failed. @returns {string} @entry */
export function describeChosen() {
  const el = chosenList();
  return choosing && el ? sentenceOnChosen(choosing, el) : '';
}

/** Fails unless exactly the picked options are chosen; else gives a note, or ''. @returns {string} @entry */
export function readChoice() {
  const el = chosenList();
  if (!choosing || !el) return '';
  const { current, replaced, picked } = choosing;
  const held = [...replaced?.selectedOptions ?? []].map(({ label }) => fold(label));
  if (replaced?.isConnected && !picked.every(({ label }) => held.some(words => fold(label).includes(words)))) {
    throw failure(el, 'did not pass the choice on to the list that it stands for.', 'Look at the page before you repeat this.');
  }
  if (current && opensList(current.el) && !fieldShows(choosing, el, { ...current, title: current.label })) {
    throw failure(el, `has more options under ${quote(current.label, 60)}, and none was chosen.`, 'Give the whole path as the values.');
  }
  return requireChosen(choosing, el);
}
