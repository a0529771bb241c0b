// A ref stands for what was shown: one element, with its role, name, destination and record.
import { clip } from '../dom/cut.js';
import { attr, isWithin, own } from '../dom/tree.js';
import { fieldRowOf, holdsItsEntries } from '../record/fieldrow.js';
import { recordNow, recordOf, withoutClocks } from '../record/record.js';
import { isSameRecord } from '../record/same.js';
import { controlName } from './control.js';
import { roleOf } from './role.js';

/** @import { Belonging } from '../record/record.js' */
/** @import { Control } from './control.js' */

/**
 * @typedef {object} Meaning
 * @property {Control} control
 * @property {string} role as the element has it, which may be none
 * @property {string} name without the values of fields
 * @property {string} destination
 * @property {Belonging} [record]
 * @property {import('../record/fieldrow.js').FieldRow} [fieldRow]
 */

const REFS_KEPT = 50_000;

/** @type {Map<number, {meaning: WeakRef<Meaning>, kind: string, name: string}>} */
const refMeanings = new Map();
/** @type {WeakMap<Element, {ref: number, meaning: Meaning}>} A meaning lasts only as long as the page keeps its element. */
const elementRefs = new WeakMap();
let nextRef = 0;
let lastRef = 0;
let sweepAt = 1000;

/**
 * Numbers come from the worker, which keeps them unique across documents. Refs above `known` were
 * given in a call whose answer it never got, so it may have given those numbers out again.
 * @param {number} next @param {number} known
 */
export function resumeRefs(next, known) {
  for (; lastRef > known; lastRef--) refMeanings.delete(lastRef);
  nextRef = next;
}

/** Every call of the worker's begins by resuming the refs. */
export function hasBeenCalled() {
  return nextRef > 0;
}

export function nextFreeRef() {
  return nextRef;
}

/** @param {Element} el */
function destinationOf(el) {
  const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : attr(el, 'href');
  return href ?? attr(el, 'formaction') ?? '';
}

/** @param {Control} control @returns {Meaning} */
export function meaningOf(control) {
  const name = controlName(control, false);
  // A control that holds a record is known by what it holds.
  const record = control.kind === 'scrollable' || control.role === 'listbox' ? undefined : recordOf(control.el, name, Boolean(control.holds) && !name);
  return { control, role: roleOf(control.el), name, destination: destinationOf(control.el), record, fieldRow: fieldRowOf(control.el) };
}

/**
 * How the element has stopped meaning what it did, or '' if it has not.
 * @param {Meaning} was @param {boolean} [mayRelabel] the element has been pressed, and may show that
 */
export function changeOf(was, mayRelabel = false) {
  const { el } = was.control;
  if (!own(el, 'isConnected')) return 'is no longer on the page';
  if (!mayRelabel) {
    const name = controlName(was.control, false);
    if (roleOf(el) !== was.role) return `is now a ${roleOf(el) || 'plain element'}`;
    if (name !== was.name && withoutClocks(name) !== withoutClocks(was.name) && !showsValue(was, name)) return `now reads ${JSON.stringify(clip(name, 80))}`;
    if (destinationOf(el) !== was.destination) return 'now leads elsewhere';
  }
  for (const record of was.record ? [was.record, ...was.record.others ?? []] : []) {
    if (!isWithin(el, record.el)) return 'has moved to another record';
    const now = recordNow(record, el);
    if (!isSameRecord(record, now, el)) return `now belongs to ${JSON.stringify(clip(now.words.join(' '), 80))}`;
  }
  return was.fieldRow && !holdsItsEntries(was.fieldRow) ? 'is in a row whose fields now hold other values' : '';
}

/** A field's placeholder is no part of its meaning, nor is the badge of a link to a page. @param {Meaning} was @param {string} name */
function showsValue({ control, name: before }, name) {
  const badge = /(?<=\p{L}) \(?\d{1,3}\+?\)?$/u;
  if (/^[^#]|^#\//.test(attr(control.el, 'href') ?? '') && before.replace(badge, '') === name.replace(badge, '')) return /^https?:/.test(destinationOf(control.el));
  const isField = ['textbox', 'searchbox', 'combobox'].includes(control.role);
  return isField && (name === '' || before === '');
}

function forgetOldRefs() {
  if (refMeanings.size < sweepAt) return;
  for (const [ref, { meaning }] of refMeanings) {
    const el = meaning.deref()?.control.el;
    if (!el || !own(el, 'isConnected') || refMeanings.size > REFS_KEPT) refMeanings.delete(ref);
  }
  sweepAt = refMeanings.size + 1000;
}

/** The control's ref: the one it has while its meaning holds, else a new one. @param {Control} control */
export function refFor(control) {
  const was = elementRefs.get(control.el);
  if (was && refMeanings.get(was.ref)?.meaning.deref() === was.meaning) {
    if (!changeOf(was.meaning)) return was.ref;
    refMeanings.delete(was.ref);
  }
  forgetOldRefs();
  lastRef = nextRef++;
  const meaning = meaningOf(control);
  refMeanings.set(lastRef, { meaning: new WeakRef(meaning), kind: control.kind, name: meaning.name });
  elementRefs.set(control.el, { ref: lastRef, meaning });
  return lastRef;
}

/** What a ref stands for, leaving it to the call that uses it to say how it went stale. @param {number} ref */
export function peekRef(ref) {
  const was = refMeanings.get(ref)?.meaning.deref();
  return was && !changeOf(was) ? was : undefined;
}

/** What a ref stands for, or how it went stale. Once stale, it stays so. @param {number} ref @returns {Meaning | string} */
export function resolveRef(ref) {
  const was = refMeanings.get(ref);
  if (!was) return 'is no longer what was shown';
  const meaning = was.meaning.deref();
  const change = meaning ? changeOf(meaning) : 'is no longer on the page';
  if (meaning && !change) return meaning;
  refMeanings.delete(ref);
  return `was ${was.kind} ${JSON.stringify(clip(was.name, 80))}, which ${change}`;
}
