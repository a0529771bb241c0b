// What a ref stands for: a control's role, name and destination, and the labels of its scopes.
import { controlName, nameWithoutChoice, roleOf, TEXT_ROLES } from '../control/index.js';
import { attr, clip, prop, weakly, withMemo } from '../dom/index.js';
import {
  bestLabel, entryOf, isSameRecord, isSameTitle, isSureRecord, isValueField, keyOf, labelsAround, listAround, RECORD_LEVELS, scopesOf, stable,
  wordsOf,
} from '../record/index.js';

/** @import { Control } from '../control/index.js' */
/** @import { Label, List } from '../record/index.js' */

/**
 * @typedef {object} Fingerprint
 * @property {Control} control
 * @property {string} role as the element has it, which may be none
 * @property {string} name without the values of fields
 * @property {string} bareName nor what a list has chosen
 * @property {string} destination
 * @property {Label[]} labels
 * @property {(Label & {list?: List})[]} binding those that must hold while the node stays
 * @property {Label} [record] the one that says the most
 */

const PAGER = /^(next|prev(ious)?) (page|day|week|month|year)$|^[‹›«»<>←→]+$/i;
/** These turn a calendar or a list's pages, but also a wizard's. */
const STEP = /^(next|prev(ious)?|today|continue)$/i;
const PERIOD = /\b((19|20)\d\d|page \d+|january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber)\b/i;
const BADGE = /(?<=\p{L}) \(?\d{1,3}\+?\)?$/u;

/** @param {string} words */
export function cite(words) {
  return JSON.stringify(clip(words, 80));
}

/** @param {Element} el */
export function destinationOf(el) {
  const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : attr(el, 'href');
  return href ?? attr(el, 'formaction') ?? '';
}

/** @param {Element} el */
function leadsToPage(el) {
  return /^(?!javascript:)[^#]|^#!?\//.test(attr(el, 'href') ?? '');
}

/** What searches, pages on, or leads to another page or tab, means the same under any title. @param {Element} el @param {string} name */
export function leadsAway(el, name) {
  return ['tab', 'searchbox'].includes(roleOf(el)) || PAGER.test(name) || leadsToPage(el) ||
    !STEP.test(name) && scopesOf(el).some(scope => roleOf(scope.el) === 'navigation');
}

/**
 * The labels that say what the control acts on.
 * @param {Control} control @param {string} name @param {Parameters<typeof labelsAround>[1]} [kindOf] @returns {Label[]}
 */
export function labelsFor({ el, kind, role, holds }, name, kindOf) {
  if (kind === 'scrollable' || role === 'listbox') return [];
  const isFree = leadsAway(el, name);
  const labels = labelsAround(el, kindOf).filter(label => isSureRecord(label) || label.kind === 'dialog' ||
    !isFree && !(STEP.test(name) && label.words.some(word => PERIOD.test(word))));
  // A control that holds a record is known by what it holds.
  return holds && !name ? [{ el: weakly(el), up: -1, kind: 'row', key: keyOf(el), words: wordsOf(el) }, ...labels] : labels;
}

/** A list's last card is still a record. @param {Label[]} labels @returns {Parameters<typeof labelsAround>[1]} */
function asBefore(labels) {
  return ({ el, kind }) => labels.find(label => isSureRecord(label) && label.el.deref() === el)?.kind ?? kind;
}

/** @param {Control} control @param {Parameters<typeof labelsAround>[1]} [kindOf] @returns {Fingerprint} */
export function fingerprintOf(control, kindOf) {
  return withMemo(() => {
    const { el } = control;
    const name = controlName(control, false);
    if (isValueField(el)) entryOf(el);
    const labels = labelsFor(control, name, kindOf);
    // A list's heading often says what is selected or searched for, and its rows stay what they were.
    const listed = labels.find(({ kind, words }) => kind === 'row' && words.length && !isOwnLabel(control, name, words))?.up ?? RECORD_LEVELS;
    const binding = labels.filter(label => isSureRecord(label) || label.up < listed || label.kind === 'dialog' && listed === RECORD_LEVELS)
      .map(label => (isSureRecord(label) ? { ...label, list: { ...listAround(/** @type {Element} */ (label.el.deref())) } } : label));
    const record = bestLabel(binding.filter(({ words }) => !isOwnLabel(control, name, words)));
    return { control, role: roleOf(el), name, bareName: nameWithoutChoice(control), destination: destinationOf(el), labels, binding, record };
  });
}

/** The fingerprint of a control that still means what it did, as it reads now. @param {Fingerprint} was */
export function renewed(was) {
  return fingerprintOf(was.control, asBefore(was.labels));
}

/** A field beside its own label is named by that: the rest is help and error text. @param {Control} control @param {string} name @param {string[]} words */
function isOwnLabel({ el }, name, [first]) {
  return first !== undefined && ('labels' in el && roleOf(el) !== 'button' || TEXT_ROLES.has(roleOf(el))) &&
    name.toLowerCase().startsWith(first.toLowerCase());
}

/** A clock, a field's placeholder or choice, and the badge of a link to a page are no part of a name. @param {Fingerprint} was @param {string} name */
function keepsName({ control, name: before, bareName }, name) {
  return name === before || stable(nameWithoutChoice(control)) === stable(bareName) || TEXT_ROLES.has(control.role) && (!name || !before) ||
    leadsToPage(control.el) && before.replace(BADGE, '') === name.replace(BADGE, '');
}

/**
 * How the element has stopped meaning what it did, or '' if it has not.
 * @param {Fingerprint} was @param {boolean} [mayRelabel] the element has been pressed, and may show that @returns {string}
 */
export function changeOf(was, mayRelabel = false) {
  const { control } = was;
  if (!prop(control.el, 'isConnected')) return 'is no longer on the page';
  return withMemo(() => {
    const name = mayRelabel ? was.name : controlName(control, false);
    if (!mayRelabel && roleOf(control.el) !== was.role) return `is now a ${roleOf(control.el) || 'plain element'}`;
    if (!keepsName(was, name)) return `now reads ${cite(name)}`;
    if (!mayRelabel && destinationOf(control.el) !== was.destination) return 'now leads elsewhere';
    const labels = was.binding.length ? labelsFor(control, was.name, asShaped(was.labels, (label, el) => label.el.deref() === el)) : [];
    for (const label of was.binding) {
      const el = label.el.deref();
      if (!el || label.up >= 0 && !scopesOf(control.el).some(scope => scope.el === el)) return 'has moved to another record';
      const now = labels.find(each => each.el === label.el) ?? { ...label, words: [], key: keyOf(el) };
      const isCaption = isOwnLabel(control, was.name, label.words);
      const isSame = label.list ? isSameRecord(label, isCaption ? label : now, label.list, el) : isSameTitle(label, now.words, el, control.el);
      if (label.key === now.key && isSame) continue;
      const isReworded = now.words.join() !== label.words.join();
      return isReworded ? `now belongs to ${cite(now.words.join(' '))}` : 'is in a row that now holds another record';
    }
    return '';
  });
}

/**
 * Takes for records just the scopes that were, so that labels can be compared however the list around them has grown or shrunk.
 * @param {Label[]} labels @param {(label: Label, el: Element, up: number) => boolean} isAt @returns {Parameters<typeof labelsAround>[1]}
 */
export function asShaped(labels, isAt) {
  return (scope, up) => labels.find(label => isAt(label, scope.el, up))?.kind ?? (isSureRecord(scope) ? 'box' : scope.kind);
}
