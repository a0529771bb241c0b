// What a ref stands for: a control's role, name and destination, and the labels of its scopes.
import { checkedState, controlName, leadsToPage, markupWordOf, nameWithoutChoice, roleOf, TEXT_ROLES } from '../control/index.js';
import { attr, clip, prop, weakly, withMemo } from '../dom/index.js';
import {
  bestLabel, entryOf, formSubjectOf, hasLoadedAnother, isSameRecord, isSameTitle, isSureRecord, isValueField, keyOf, labelsAround,
  listAround, scopesOf, stable, wordsOf,
} from '../record/index.js';

/** @import { Control } from '../control/index.js' */
/** @import { Entry, Label, List } from '../record/index.js' */

/**
 * name: without the values of fields; bareName: nor what a list has chosen, and for an icon what it shows.
 * @typedef {{control: Control, role: string, name: string, bareName: string, destination: string, labels: (Label & {list?: List})[],
 *   record?: Label, subject?: Entry}} Fingerprint
 */

const PAGER = /^(next|prev(ious)?) (page|day|week|month|year)$|^[‹›«»<>←→]+$/i;
/** These turn a calendar or a list's pages, but also a wizard's. */
const STEP = /^(next|prev(ious)?|today|continue)$/i;
const PERIOD = /\b((19|20)\d\d|page \d+|january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber)\b/i;
/** As an icon font spells a box's two states. */
const ICON_NAME = /^(check_box|radio_button|toggle)(_[a-z]+)*$/;
const BADGE = /(?<=\p{L}) \(?\d{1,3}\+?\)?$/u;

export const cite = (/** @type {string} */ words) => JSON.stringify(clip(words, 80));

/** @param {Element} el */
export function destinationOf(el) {
  const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : attr(el, 'href');
  return href ?? attr(el, 'formaction') ?? '';
}

/** An icon goes by what it shows, unless that is a state or a value. @param {Control} control */
export function bareNameOf(control, name = controlName(control, false)) {
  const { el, kind, holds } = control;
  const isIcon = !name && !holds && kind !== 'scrollable' && !isValueField(el) && kind !== 'combobox' && checkedState(el) === undefined;
  return isIcon ? `~${markupWordOf(el)}` : nameWithoutChoice(control, name);
}

/** What searches, pages on, or leads to another page or tab, means the same under any title. @param {Element} el @param {string} name */
export function leadsAway(el, name) {
  const role = roleOf(el);
  return role === 'tab' || role === 'searchbox' || PAGER.test(name) || leadsToPage(el) ||
    scopesOf(el).some(scope => scope.role === 'navigation') && !STEP.test(name);
}

/** Those that say what the control acts on. @param {Control} control @param {string} name @param {Label[]} [earlier] @returns {Label[]} */
export function labelsFor({ el, kind, role, holds }, name, earlier, mayJoin = false) {
  if (kind === 'scrollable' || role === 'listbox') return [];
  /** @type {boolean | undefined} */
  let isFree;
  const labels = labelsAround(el, earlier, mayJoin).filter(label => isSureRecord(label) || label.kind === 'dialog' ||
    !(isFree ??= leadsAway(el, name)) && !(STEP.test(name) && label.words.some(word => PERIOD.test(word))));
  // A control that holds a record is known by what it holds.
  return holds && !name ? [{ el: weakly(el), up: -1, kind: 'row', key: keyOf(el), words: wordsOf(el) }, ...labels] : labels;
}

/** The list is a copy, which its holder may bring up to date. @param {Label} label a record's @returns {Label & {list: List}} */
function withList({ el, up, kind, key, words }) {
  const { own, rows, length } = listAround(/** @type {Element} */ (el.deref()));
  return { el, up, kind, key, words, list: { own, rows, length } };
}

/** @param {Control} control @param {Label[]} [earlier] its labels, or those of the control that it replaces @returns {Fingerprint} */
export function fingerprintOf(control, earlier, mayJoin = false) {
  return withMemo(() => {
    const { el } = control;
    const name = controlName(control, false);
    const bareName = bareNameOf(control, name);
    if (isValueField(el)) entryOf(el);
    const labels = labelsFor(control, name, earlier, mayJoin).map(label => (isSureRecord(label) ? withList(label) : label));
    const record = bestLabel(labels.filter(({ words }) => !isCaption(el, name, words)));
    const subject = labels.some(isSureRecord) || leadsToPage(el) ? undefined : formSubjectOf(el);
    return { control, role: roleOf(el), name, bareName, destination: destinationOf(el), labels, record, subject };
  });
}

/** After a field's own label comes only help and error text. @param {Element} el @param {string} name @param {string[]} words */
function isCaption(el, name, words) {
  return words.length > 0 && ('labels' in el && roleOf(el) !== 'button' || TEXT_ROLES.has(roleOf(el))) &&
    name.toLowerCase().startsWith(words[0].toLowerCase());
}

/** A clock, a placeholder, a choice and a link's badge are no part of a name. @param {Fingerprint} was @param {string} name */
function keepsName({ control, name: before, bareName }, name) {
  if (name && name === before) return true;
  return stable(bareNameOf(control, name)) === stable(bareName) || TEXT_ROLES.has(control.role) && (!name || !before) ||
    checkedState(control.el) !== undefined && ICON_NAME.test(name) && ICON_NAME.test(before) ||
    name !== '' && leadsToPage(control.el) && before.replace(BADGE, '') === name.replace(BADGE, '');
}

/**
 * How the element has stopped meaning what it did, or '' if it has not.
 * @param {Fingerprint} was @param {boolean} [mayRelabel] the element has been pressed, and may show that @returns {string}
 */
export function changeOf(was, mayRelabel = false) {
  const { control } = was;
  if (!prop(control.el, 'isConnected')) return 'is no longer on the page';
  return withMemo(() => {
    const name = mayRelabel ? '' : controlName(control, false);
    if (!mayRelabel && roleOf(control.el) !== was.role) return `is now a ${roleOf(control.el) || 'plain element'}`;
    if (!mayRelabel && !keepsName(was, name)) return `now reads ${cite(name || bareNameOf(control, name))}`;
    if (!mayRelabel && destinationOf(control.el) !== was.destination) return 'now leads elsewhere';
    const labels = labelsFor(control, was.name, was.labels);
    let list;
    for (const label of was.labels) {
      const el = label.el.deref();
      const isAround = el && (label.up < 0 || scopesOf(control.el).some(scope => scope.el === el));
      // A row may be carried to another list.
      if (!isAround && list && !label.list) continue;
      if (!isAround) return 'has moved to another record';
      const now = labels.find(each => each.el === label.el) ?? { ...label, words: [], key: keyOf(el) };
      const isOwn = isCaption(control.el, was.name, label.words);
      const isSame = label.list
        ? isSameRecord(label, isOwn ? label : now, label.list, el)
        : isSameTitle(label, now.words, el, control.el, list);
      const words = now.words.join(' ');
      if (label.key !== now.key || !isSame) return `now belongs to ${words === label.words.join(' ') ? 'another record' : cite(words)}`;
      if (label.kind === 'row' && label.words.length && !isOwn) list ??= label.list;
    }
    return was.subject && hasLoadedAnother(was.subject) ? 'now belongs to another record' : '';
  });
}
