// Chooses options, in native lists and in ARIA ones.
import { orderHook } from '../../page/js/bridge.js';
import { boxOf, isVisible } from '../../page/js/layout.js';
import { Problem } from '../../page/js/problem.js';
import { clip, fold, squeeze, visibleText } from '../../page/js/text.js';
import { attr, isWithin, nearest, pageRoot, parentOf, referenced } from '../../page/js/tree.js';
import { controlName, controlsIn } from '../../observe/js/control.js';
import { fitsUse } from '../../observe/js/fit.js';
import { describe, quote } from '../../observe/js/format.js';
import { checkedState, roleOf } from '../../observe/js/role.js';
import { hold } from '../../observe/js/subject.js';
import { rawValue } from '../../observe/js/value.js';
import { pointOn, requireEnabled } from './aim.js';
import { announce, lastActedOn, takeUp } from './pointer.js';

/** @import { Control } from '../../observe/js/control.js' */
/** @import { Subject } from '../../observe/js/subject.js' */

/** @typedef {{el: Element, value: string | null, label: string}} Option */

const OPTION_ROLES = new Set(['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox', 'treeitem']);
const OPTIONS_NAMED = 15;
const FIELD_HEIGHT = 120;

/**
 * The choice in progress.
 * @type {{control: Control, before: Set<Element>, picked: Option[], offered?: Option[]} | undefined}
 */
let choosing;

/** @template {Option} T @param {T[]} options @param {string} wanted @param {Element} list */
function pick(options, wanted, list) {
  const tests = [(/** @type {Option} */ o) => o.value === wanted, (/** @type {Option} */ o) => o.label === squeeze(wanted), (/** @type {Option} */ o) => fold(o.label) === fold(wanted)];
  const found = tests.map(test => options.filter(test)).find(matches => matches.length) ?? [];
  if (found.length > 1 && found.some(({ value }) => value === null || value !== found[0].value)) {
    const values = found.slice(0, OPTIONS_NAMED).map(({ el, value }) => (value === null ? describe(el) : quote(clip(value, 40))));
    throw new Problem('AMBIGUOUS_TARGET', `${found.length} options of ${describe(list)} match ${quote(wanted)}: ${values.join(', ')}.`, 'Give the value of the one you mean, or click it.');
  }
  if (found.length) return found[0];
  const near = options.filter(({ label }) => fold(label).includes(fold(wanted)));
  const named = (near.length ? near : options).slice(0, OPTIONS_NAMED).map(({ label }) => quote(clip(label, 40)));
  throw new Problem('NOT_FOUND', `${describe(list)} has no option ${quote(wanted)}.`,
    named.length ? `It has ${named.join(', ')}${options.length > named.length ? ', …' : '.'}` : 'It shows no options; click it and look.', true);
}

/** @param {HTMLSelectElement} select @param {string[]} values */
function chooseNative(select, values) {
  if (!select.multiple && values.length !== 1) throw new Problem('ACTION_FAILED', `${describe(select)} takes one option, not ${values.length}.`, 'Give one value.');
  const options = [...select.options].map(el => ({ el, value: el.value, label: squeeze(el.label) }));
  const picked = values.map(value => pick(options, value, select));
  for (const { el } of picked) requireEnabled(el);
  select.focus({ preventScroll: true });
  for (const { el } of options) if (select.multiple || el === picked[0].el) el.selected = picked.some(option => option.el === el);
  announce(select);
  return picked;
}

/** @param {Element} root */
function visibleOptions(root) {
  // Some lists hold plain links or clickable rows in place of options.
  const isItem = (/** @type {Control} */ { el, kind }) => (kind === 'link' || kind === 'clickable') && nearest(parentOf(el), up => ['listbox', 'menu'].includes(roleOf(up)));
  const controls = controlsIn(root).filter(control => (OPTION_ROLES.has(control.role) || isItem(control)) && isVisible(control.el));
  return controls.some(({ role }) => role === 'option') ? controls.filter(({ role }) => OPTION_ROLES.has(role)) : controls;
}

/**
 * A native list is set at once. For any other, this says what to click to open it.
 * @param {{subject: Subject, values: string[]}} choice
 */
export function beginChoice({ subject, values }) {
  const { control } = takeUp(subject, 'select');
  const { el } = control;
  requireEnabled(el);
  if (el instanceof HTMLSelectElement) {
    pointOn(control, { throughSkin: true });
    orderHook('begin');
    choosing = { control, before: new Set(), picked: chooseNative(el, values) };
    // A snapshot shows labels, and the value that was given may be another option's label.
    const twisted = choosing.picked.find(({ label }, i) => label !== values[i] && [...el.options].some(option => squeeze(option.label) === values[i]));
    return { native: true, note: twisted && `it chose ${quote(clip(twisted.label, 60))} by its value; another option has that value as its label` };
  }
  if (!fitsUse(control, 'select') || !values.length) {
    throw new Problem('ACTION_FAILED', `${describe(el)} ${values.length ? 'is no list of options' : 'cannot be emptied by select'}.`, 'Click it, then click the option.');
  }
  if (el instanceof HTMLInputElement && el.list) {
    return { text: pick([...el.list.options].map(option => ({ el: option, value: option.value, label: squeeze(option.label) })), values[0], el).value };
  }
  const isOpen = attr(el, 'aria-expanded') === 'true';
  choosing = { control, before: new Set(isOpen ? [] : visibleOptions(pageRoot()).map(option => option.el)), picked: [] };
  return { editable: el instanceof HTMLInputElement && !el.readOnly };
}

/** The options that belong to the list: inside it, in what it controls, or else those that appeared when it opened. */
function currentOptions() {
  if (!choosing) return [];
  const { control: { el }, before } = choosing;
  const roots = [el, ...referenced(el, 'aria-controls'), ...referenced(el, 'aria-owns')];
  const owned = [...new Map(roots.flatMap(visibleOptions).map(option => [option.el, option])).values()];
  if (owned.length || roots.length > 1 && roleOf(roots[1]) === 'listbox') return owned;
  return visibleOptions(pageRoot()).filter(option => !before.has(option.el));
}

/** The list's own control, as it is now. */
export function listField() {
  return choosing ? { handle: hold(choosing.control) } : {};
}

export function listToOpen() {
  return currentOptions().length ? {} : listField();
}

/** @returns {(Option & {control: Control})[]} */
function ariaOptions() {
  return currentOptions().map(control => ({ control, el: control.el, value: attr(control.el, 'value') ?? attr(control.el, 'data-value'), label: controlName(control) }));
}

/** @param {string} wanted */
export function hasOption(wanted) {
  return ariaOptions().some(({ value, label }) => value === wanted || fold(label) === fold(wanted));
}

/** Some lists say it by a class alone. @param {Element} el */
function isChosen(el) {
  return checkedState(el) === true || attr(el, 'aria-selected') === 'true' || el.classList.contains('checked');
}

/** The text of the list's field, with the chips or value drawn around it. @param {Element} el */
function shownChoice(el) {
  const isWrapper = (/** @type {Element} */ up) => up !== document.body && boxOf(up).height <= FIELD_HEIGHT &&
    !controlsIn(up).some(other => fitsUse(other, 'value') && !isWithin(other.el, el));
  let box = el;
  for (let up = parentOf(el), levels = 0; up && levels < 4 && isWrapper(up); up = parentOf(up), levels++) box = up;
  const skip = (/** @type {Element} */ part) => part !== el && ['listbox', 'menu'].includes(roleOf(part)) || OPTION_ROLES.has(roleOf(part));
  return fold(`${rawValue(el) ?? ''} ${visibleText(box, { limit: 1000, skip })}`);
}

/** @param {Element} el */
function isMultiple(el) {
  return nearest(el, up => attr(up, 'aria-multiselectable') === 'true') !== null;
}

/** The option to click, or no handle if it is chosen already and a click would undo that. @param {string} value */
export function findOption(value) {
  if (!choosing) return {};
  const options = ariaOptions();
  const option = pick(options, value, choosing.control.el);
  choosing.offered = options;
  choosing.picked.push(option);
  const toggles = isMultiple(option.el) || checkedState(option.el) !== undefined || option.el.classList.contains('checked');
  return toggles && isChosen(option.el) ? {} : { handle: hold(option.control) };
}

/** In a list that takes several, an option that is chosen but was not asked for. */
export function findUnwantedOption() {
  const unwanted = ariaOptions().find(({ el, label }) => isMultiple(el) && isChosen(el) && !choosing?.picked.some(option => option.label === label));
  return unwanted ? { handle: hold(unwanted.control) } : {};
}

/** Whether the list hangs open over the page. */
export function listStaysOpen() {
  return choosing?.control.role !== 'listbox' && currentOptions().length > 0;
}

/** "Pear tart" does not show that "Pear" was chosen. @param {string} shown @param {string} label @param {Option[]} offered */
function showsLabel(shown, label, offered) {
  const longer = offered.map(option => fold(option.label)).filter(other => other !== label && other.includes(label));
  return longer.reduce((text, other) => text.replaceAll(other, ' '), shown).includes(label);
}

/** Fails unless the list shows each option as chosen. */
export function readChoice() {
  const el = choosing?.control.el.isConnected ? choosing.control.el : lastActedOn();
  if (!choosing || !el) return;
  for (const option of choosing.picked) {
    const taken = el instanceof HTMLSelectElement
      ? [...el.selectedOptions].some(({ value }) => value === option.value)
      : option.el.isConnected && isChosen(option.el) || showsLabel(shownChoice(el), fold(option.label), choosing.offered ?? []);
    if (!taken) {
      throw new Problem('ACTION_FAILED', `${describe(el)} does not show ${quote(clip(option.label, 60))} as chosen.`, 'Look at the page before you repeat this.');
    }
  }
}
