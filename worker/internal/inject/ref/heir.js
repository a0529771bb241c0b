// Finds the control that a new rendering has put in the place of one that is gone. In any doubt there is none.
import { controlName, controlsIn, hintOf, isDialog, nameWithoutChoice, popupAround, roleOf } from '../control/index.js';
import { attr, floats, hasWords, oncePerNode, pageRoot, tagOf } from '../dom/index.js';
import {
  difference, entryOf, fieldsOf, holds, isHandWritten, isListing, isSection, isSureRecord, isValueField, keyOf, leadingHeading, lookOf,
  plainValue, readPieces, scopesOf, stable, twinsIn,
} from '../record/index.js';
import { asShaped, destinationOf, fingerprintOf, labelsFor, leadsAway } from './fingerprint.js';

/** @import { Control } from '../control/index.js' */
/** @import { Entry, Label, List } from '../record/index.js' */
/** @import { Fingerprint } from './fingerprint.js' */

/** @typedef {{words: string[], entries: Entry[]}} Context the loose text and fields near a control, which no scope accounts for */
/**
 * @typedef {object} Trace what is kept of a control, with no hold on its nodes
 * @property {string} kin its role, name and destination
 * @property {string} signature that, and all that its scopes say
 * @property {(Label & {list?: List})[]} records
 * @property {Context} context
 */

const PAGE_ELEMENTS = 30_000;
const PAIRS_COMPARED = 2500;
const NOTICE = /toast|snack|flash|notice|notification/i;
/** What stays in view as a page scrolls. Anything else that floats may have been opened for one record. */
const CHROME = /^(navigation|banner|complementary|toolbar|tablist|main|header|footer)$/;

/** @param {Control} control */
function kinOf(control) {
  return `${control.kind}\n${nameWithoutChoice(control)}\n${destinationOf(control.el)}`;
}

/** @type {(el: Element) => string} */
const markOf = oncePerNode(el => (isHandWritten(attr(el, 'id')) ? `#${attr(el, 'id')}` : isSection(el) ? tagOf(el) : ''));

/** A row's whole text counts, and all but the counts of anything else. @param {Control} control @param {Label[]} labels */
function signatureOf(control, labels) {
  const { el } = control;
  const said = labels.map(({ kind, key, words }) => [key, kind === 'row' ? words : words.map(word => stable(word, 'counts'))]);
  const path = scopesOf(el).map(scope => markOf(scope.el)).filter(Boolean);
  return JSON.stringify([kinOf(control), controlName(control, false) ? '' : hintOf(el), keyOf(el), markOf(el), path, said]);
}

const loosePieces = oncePerNode((/** @type {Element} */ el) => readPieces(el, part => roleOf(part) === 'button' || isListing(part) ||
  ['navigation', 'complementary', 'tablist'].includes(roleOf(part)) || isDialog(part) || NOTICE.test(attr(part, 'class') ?? '')));

/**
 * Of the nearest element that says anything, all; of the next, what comes first. A record is the nearest.
 * @param {Control} control @param {Label[]} records @returns {Context}
 */
function contextOf(control, records) {
  /** @type {Context} */
  const context = { words: [], entries: isValueField(control.el) && !records.length ? [entryOf(control.el)] : [] };
  let found = records.length ? 1 : 0;
  const scopes = leadsAway(control.el, controlName(control, false)) ? [] : scopesOf(control.el).slice((records[0]?.up ?? -1) + 1);
  for (const [level, { el, child, kind }] of scopes.entries()) {
    const pieces = loosePieces(el);
    const count = context.words.length;
    for (let i = 0, isPast = false; i < pieces.length && !(isPast && found);) {
      const { node, word, end } = pieces[i];
      isPast ||= node === child;
      // A question's numbers are what it asks about.
      if (hasWords(word)) context.words.push(stable(word, word.includes('?') ? 'clocks' : 'counts'));
      if (node !== child && !records.length && isValueField(node)) context.words.push(context.entries[context.entries.push(entryOf(node)) - 1].asks);
      const isApart = node instanceof Element && (records.length && !level && lookOf(node) === lookOf(child) ||
        isPast && (roleOf(node) === 'list' || isSection(node) || leadingHeading(node)));
      i = node === child || isApart ? end : i + 1;
    }
    if (context.words.length > count && ++found > 1 || kind === 'dialog' || roleOf(el) === 'main') break;
  }
  return context;
}

/** Text may come or go, as a notice does, but not give way to other text. @param {string[]} before @param {string[]} after */
function isReplaced(before, after) {
  const { lost, gained } = difference(before, after);
  return lost.length > 0 && gained.length > 0;
}

/** @param {Fingerprint} fingerprint @param {Trace} [earlier] of the same ref @returns {Trace} */
export function traceOf({ control, labels, binding }, earlier) {
  const records = binding.filter(isSureRecord);
  const context = contextOf(control, records);
  // A line that came while the control stayed is a message, and the next may take its place.
  const { lost, gained } = difference(earlier?.context.words ?? [], context.words);
  if (earlier && lost.length + gained.length === 1) context.words = earlier.context.words;
  return { kin: kinOf(control), signature: signatureOf(control, labels), records, context };
}

/** Whether the record was the only one of its kind, and `now` is it in the same list. @param {Label} label @param {List} was @param {List} now */
function isSameRow({ key }, was, now) {
  if (twinsIn(was).length || was.rows.length < was.length && was.length !== now.length && !key) return false;
  const [before, after] = [was, now].map(({ own, rows }) => rows.filter(row => row !== own && row.words.length).map(row => row.words[0]));
  const isOtherList = !key && before.length > 1 && after.length > 0 && !after.some(word => before.includes(word));
  const isToldByWords = was.rows.length > 1 && !was.rows.some(row => row !== was.own && isAlike(row.words, was.own.words));
  const fields = now.own.entries.map(({ field }) => field.deref());
  return !isOtherList && (isToldByWords || was.own.entries.every((entry, i) => fields[i] && holds(entry, fields[i])));
}

/** @param {string[]} a @param {string[]} b */
function isAlike(a, b) {
  return a.length === b.length && a.every((word, i) => word === b[i] || stable(word, 'numbers') === stable(b[i], 'numbers'));
}

/** A second menu or question looks just like the first. @param {Element} el @param {boolean} isListed */
function isInPassingPopup(el, isListed) {
  const popup = popupAround(el);
  if (popup) return isDialog(popup) ? !fieldsOf(popup).length : floats(popup);
  return !isListed && floats(el) && !scopesOf(el).some(scope => CHROME.test(roleOf(scope.el) || tagOf(scope.el)));
}

/** @param {Trace} was @param {Fingerprint} now one with the same signature */
function continues(was, now) {
  const records = now.binding.filter(isSureRecord);
  if (!was.records.every((label, i, _, list = records[i]?.list) => label.list && list && isSameRow(label, label.list, list))) return false;
  const { words, entries } = contextOf(now.control, records);
  // A form that has been sent is emptied.
  const isKept = (/** @type {Entry} */ entry, /** @type {number} */ i, /** @type {unknown} */ _, field = entries[i]?.field.deref()) =>
    !field || entries[i].asks !== entry.asks || holds(entry, field) || entry.typed !== undefined && !plainValue(field);
  return !isReplaced(was.context.words, words) && was.context.entries.every(isKept);
}

/** For each trace that fits exactly one control, which fits no other, that control. @param {Trace[]} traces */
export function heirsOf(traces) {
  /** @type {Map<Trace, Fingerprint>} */
  const heirs = new Map();
  if (!pageRoot() || document.getElementsByTagName('*').item(PAGE_ELEMENTS)) return heirs;
  const kin = Map.groupBy(controlsIn(pageRoot()), kinOf);
  const shapeOf = (/** @type {Trace} */ trace) => `${trace.kin}\n${trace.records.map(({ up, kind }) => up + kind)}`;
  /** @type {{trace: Trace, fits: Fingerprint[]}[]} */
  const claims = [];
  for (const alike of Map.groupBy(traces, shapeOf).values()) {
    const kindOf = asShaped(alike[0].records, (label, _, up) => label.up === up);
    const bySignature = Map.groupBy(kin.get(alike[0].kin) ?? [],
      control => signatureOf(control, labelsFor(control, controlName(control, false), kindOf)));
    for (const [signature, same] of Map.groupBy(alike, trace => trace.signature)) {
      const found = bySignature.get(signature) ?? [];
      const fingerprints = found.length * same.length > PAIRS_COMPARED ? [] : found.map(control => fingerprintOf(control, kindOf));
      for (const trace of same) claims.push({ trace, fits: fingerprints.filter(now => continues(trace, now)) });
    }
  }
  const claimed = Map.groupBy(claims.flatMap(({ fits }) => fits), ({ control }) => control.el);
  for (const { trace, fits: [heir, rival] } of claims) {
    const el = heir && !rival && heir.control.el;
    if (el && claimed.get(el)?.length === 1 && !isInPassingPopup(el, trace.records.length > 0)) heirs.set(trace, heir);
  }
  return heirs;
}
