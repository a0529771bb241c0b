// Finds the control that a new rendering has put in the place of one that is gone. In any doubt there is none.
import { controlName, controlsIn, hintOf, isDialog, popupAround, roleOf } from '../control/index.js';
import { attr, floats, fold, hasWords, isWithin, oncePerNode, pageRoot, tagOf, wordMatch } from '../dom/index.js';
import {
  difference, entryOf, fieldsOf, holds, isHandWritten, isListing, isOtherList, isSection, isSureRecord, isToldByWords, isValueField,
  keyOf, leadingHeading, lookOf, plainValue, readPieces, scopesOf, stable, twinsIn, wordsOf,
} from '../record/index.js';
import { bareNameOf, destinationOf, fingerprintOf, labelsFor, leadsAway } from './fingerprint.js';

/** @import { Control } from '../control/index.js' */
/** @import { Entry, Label, List } from '../record/index.js' */
/** @import { Fingerprint } from './fingerprint.js' */

/** @typedef {{words: string[], entries: Entry[]}} Context the loose text and fields near a control, which no scope accounts for */
/**
 * What is kept of a control, with no hold on its nodes. kin: its role, name and destination; marks: what its markup says.
 * @typedef {{kin: string, marks: string[], labels: Label[], records: Fingerprint['labels'], context: Context}} Trace
 */

const PAGE_ELEMENTS = 30_000;
const PAIRS_COMPARED = 2500;
const NOTICE = /toast|snack|flash|notice|notification/i;
const APART_ROLES = new Set(['button', 'navigation', 'complementary', 'tablist']);
/** What stays in view as a page scrolls. Anything else that floats may have been opened for one record. */
const CHROME = /^(navigation|banner|complementary|toolbar|tablist|main|header|footer)$/;

/** @param {Control} control */
function kinOf(control, name = bareNameOf(control), destination = destinationOf(control.el)) {
  return `${control.kind}\n${name}\n${destination}`;
}

/** @type {(el: Element) => string} */
const markOf = oncePerNode(el => (isHandWritten(attr(el, 'id')) ? `#${attr(el, 'id')}` : isSection(el) ? tagOf(el) : ''));

/** @param {Element} el @param {string} name */
function marksOf(el, name) {
  return [name ? '' : hintOf(el), keyOf(el), markOf(el), ...scopesOf(el).map(scope => markOf(scope.el)).filter(Boolean)];
}

/**
 * What tells a control from its kin. A record's whole text counts, and all but the counts of anything else.
 * @param {string[]} marks @param {Label[]} labels
 */
function signatureOf(marks, labels) {
  const said = labels.map(label => [label.key, isSureRecord(label) ? label.words : label.words.map(word => stable(word, 'counts'))]);
  return JSON.stringify([marks, said]);
}

/** @param {Element} part */
function speaksForItself(part) {
  return APART_ROLES.has(roleOf(part)) || isDialog(part) || isListing(part) || NOTICE.test(attr(part, 'class') ?? '');
}

/** With the last words among them, and whether any is a field. */
const loosePieces = oncePerNode((/** @type {Element} */ el) => {
  const pieces = readPieces(el, speaksForItself);
  return { pieces, last: pieces.findLast(({ word }) => word), hasField: pieces.some(({ isField }) => isField) };
});

/** All that the nearest element with words says, and what comes first in the next. A record is the nearest. @param {Fingerprint} of */
function contextOf({ control: { el: control }, name, record }) {
  const row = record && isSureRecord(record) ? record : undefined;
  /** @type {Context} */
  const context = { words: [], entries: isValueField(control) && !row ? [entryOf(control)] : [] };
  let found = row ? 1 : 0;
  if (leadsAway(control, name)) return context;
  const scopes = scopesOf(control);
  const first = (row?.up ?? -1) + 1;
  for (let up = first; up < scopes.length; up++) {
    const { el, child, role, kind, headings } = scopes[up];
    const { pieces, last, hasField } = loosePieces(el);
    // Under a heading, the last words are a message more often than a name.
    const foot = headings.length ? last : undefined;
    const count = context.words.length + context.entries.length;
    for (let i = 0, isPast = false; (last || hasField && !row) && i < pieces.length && !(isPast && found);) {
      const { node, word, isField, end } = pieces[i];
      isPast ||= node === child;
      const isSaid = word && hasWords(word) && !(isPast && pieces[i] === foot);
      if (isSaid) context.words.push(stable(word, word.includes('?') ? 'clocks' : 'counts'));
      if (isField && node !== child && !row) context.entries.push(entryOf(/** @type {Element} */ (node)));
      const isApart = end > i + 1 && node instanceof Element && (row && up === first && lookOf(node) === lookOf(child) ||
        isPast && (roleOf(node) === 'list' || isSection(node) || leadingHeading(node)));
      i = node === child || isApart ? end : i + 1;
    }
    if (context.words.length + context.entries.length > count && ++found > 1 || kind === 'dialog' || role === 'main') break;
  }
  return context;
}

/** @param {Fingerprint} fingerprint @param {Trace} [earlier] of the same ref @returns {Trace} */
export function traceOf(fingerprint, earlier) {
  const { control, name, bareName, destination, labels } = fingerprint;
  const context = contextOf(fingerprint);
  if (earlier) {
    // A line that came while the control stayed is a message, and the next may take its place.
    const { lost, gained } = difference(earlier.context.words, context.words);
    if (lost.length + gained.length === 1) context.words = earlier.context.words;
  }
  const kin = kinOf(control, bareName, destination);
  return { kin, marks: marksOf(control.el, name), labels, records: labels.filter(isSureRecord), context };
}

/** Whether the record had no twin, and `now` is it in the same list. @param {Label} label @param {List} was @param {List} now */
function isSameRow({ key }, was, now) {
  if (twinsIn(was).length || was.rows.length < was.length && was.length !== now.length && !key) return false;
  const keepsEntries = was.own.entries.every((entry, i) => now.own.entries[i] && holds(entry, now.own.entries[i].field.deref()));
  return !isOtherList(was, now) && (keepsEntries || was.length > 1 && isToldByWords(was));
}

/** @param {Element} dialog @param {Control[]} controls */
function namesOneRecord(dialog, controls) {
  const records = new Set(controls.flatMap(({ el }) => (isWithin(el, dialog) ? [] : scopesOf(el).find(isSureRecord)?.el ?? [])));
  return [...records].filter(el => wordsOf(el)[0]?.length > 2 && wordMatch(wordsOf(dialog), fold(wordsOf(el)[0]))).length === 1;
}

/** A second menu or question looks like the first, unless it names its record. @param {Fingerprint} of @param {Control[]} all */
function isInPassingPopup({ control: { el }, name, labels }, all) {
  const popup = popupAround(el);
  if (popup) return isDialog(popup) ? !fieldsOf(popup).length && !namesOneRecord(popup, all) : floats(popup);
  return !labels.some(isSureRecord) && !leadsAway(el, name) && floats(el) &&
    !scopesOf(el).some(scope => CHROME.test(roleOf(scope.el) || tagOf(scope.el)));
}

/** @param {Trace} was @param {Fingerprint} now one with the same signature */
function continues(was, now) {
  const records = now.labels.filter(isSureRecord);
  if (!was.records.every((label, i, _, list = records[i]?.list) => label.list && list && isSameRow(label, label.list, list))) return false;
  const { words, entries } = contextOf(now);
  const said = (/** @type {Context} */ context) => [...context.words, ...context.entries.map(({ asks }) => asks)];
  const { lost, gained } = difference(said(was.context), said({ words, entries }));
  // Text may come or go, but not give way to other text. A form that has been sent is emptied.
  return !(lost.length && gained.length) && was.context.entries.every((entry, i) => {
    const field = entries[i]?.asks === entry.asks && entries[i].field.deref();
    return !field || holds(entry, field) || entry.typed !== undefined && !plainValue(field);
  });
}

/** For each trace that fits exactly one control, which fits no other, that control. @param {Trace[]} traces */
export function heirsOf(traces) {
  if (!pageRoot() || document.getElementsByTagName('*').item(PAGE_ELEMENTS)) return undefined;
  const controls = controlsIn(pageRoot(), undefined, true);
  const kin = Map.groupBy(controls, control => kinOf(control));
  const shapeOf = (/** @type {Trace} */ trace) => `${trace.kin}\n${trace.records.map(({ up, kind }) => up + kind)}`;
  /** @type {{trace: Trace, fits: Fingerprint[]}[]} */
  const claims = [];
  for (const alike of Map.groupBy(traces, shapeOf).values()) {
    const bySignature = Map.groupBy(kin.get(alike[0].kin) ?? [], control => {
      const name = controlName(control, false);
      return signatureOf(marksOf(control.el, name), labelsFor(control, name, alike[0].records));
    });
    for (const [signature, same] of Map.groupBy(alike, ({ marks, labels }) => signatureOf(marks, labels))) {
      const found = bySignature.get(signature) ?? [];
      const fingerprints = found.length * same.length > PAIRS_COMPARED ? [] : found.map(each => fingerprintOf(each, alike[0].records));
      for (const trace of same) claims.push({ trace, fits: fingerprints.filter(now => continues(trace, now)) });
    }
  }
  const claimed = Map.groupBy(claims.flatMap(({ fits }) => fits), ({ control }) => control.el);
  return new Map(claims.filter(({ fits: [heir, rival] }) => heir && !rival && claimed.get(heir.control.el)?.length === 1)
    .filter(({ fits }) => !isInPassingPopup(fits[0], controls)).map(({ trace, fits }) => [trace, fits[0]]));
}
