// A ref stands for one element with the fingerprint that it was shown with: its role, name, destination and record.
import { controlName, roleOf, TEXT_ROLES } from '../control/index.js';
import { attr, clip, isWithin, prop } from '../dom/index.js';
import { fieldRowOf, holdsItsEntries, isSameRecord, recordNow, recordOf, withOthers, withoutClocks } from '../record/index.js';

/** @import { Control } from '../control/index.js' */
/** @import { FieldRow, Scope } from '../record/index.js' */

/**
 * @typedef {object} Fingerprint
 * @property {Control} control
 * @property {string} role as the element has it, which may be none
 * @property {string} name without the values of fields
 * @property {string} destination
 * @property {Scope} [record]
 * @property {FieldRow} [fieldRow]
 */

const REFS_KEPT = 50_000;

/** @type {Map<number, {fingerprint: WeakRef<Fingerprint>, kind: string, name: string}>} */
const refs = new Map();
/** @type {WeakMap<Element, {ref: number, fingerprint: Fingerprint}>} Kept only while the page keeps the element. */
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
  for (; lastRef > known; lastRef--) refs.delete(lastRef);
  nextRef = next;
}

/** Every call of the worker's begins by resuming the refs. */
export function hasBeenCalled() {
  return nextRef > 0;
}

export function nextFreeRef() {
  return nextRef;
}

/** @param {string} words */
function cite(words) {
  return JSON.stringify(clip(words, 80));
}

/** @param {Element} el */
function destinationOf(el) {
  const href = el instanceof HTMLAnchorElement || el instanceof HTMLAreaElement ? el.href : attr(el, 'href');
  return href ?? attr(el, 'formaction') ?? '';
}

/** @param {Control} control @returns {Fingerprint} */
export function fingerprintOf(control) {
  const name = controlName(control, false);
  // A control that holds a record is known by what it holds.
  const isRegion = control.kind === 'scrollable' || control.role === 'listbox';
  const record = isRegion ? undefined : recordOf(control.el, name, Boolean(control.holds) && !name);
  return { control, role: roleOf(control.el), name, destination: destinationOf(control.el), record, fieldRow: fieldRowOf(control.el) };
}

/**
 * How the element has stopped meaning what it did, or '' if it has not.
 * @param {Fingerprint} was @param {boolean} [mayRelabel] the element has been pressed, and may show that
 */
export function changeOf(was, mayRelabel = false) {
  const { el } = was.control;
  if (!prop(el, 'isConnected')) return 'is no longer on the page';
  if (!mayRelabel) {
    const name = controlName(was.control, false);
    if (roleOf(el) !== was.role) return `is now a ${roleOf(el) || 'plain element'}`;
    if (name !== was.name && withoutClocks(name) !== withoutClocks(was.name) && !showsValue(was, name)) return `now reads ${cite(name)}`;
    if (destinationOf(el) !== was.destination) return 'now leads elsewhere';
  }
  for (const record of withOthers(was.record)) {
    if (!isWithin(el, record.el)) return 'has moved to another record';
    const now = recordNow(record, el);
    if (!isSameRecord(record, now, el)) return `now belongs to ${cite(now.words.join(' '))}`;
  }
  return was.fieldRow && !holdsItsEntries(was.fieldRow) ? 'is in a row whose fields now hold other values' : '';
}

/**
 * A field's placeholder is no part of its fingerprint, nor is the badge of a link to a page.
 * @param {Fingerprint} was @param {string} name
 */
function showsValue({ control, name: before }, name) {
  const badge = /(?<=\p{L}) \(?\d{1,3}\+?\)?$/u;
  if (/^[^#]|^#\//.test(attr(control.el, 'href') ?? '') && before.replace(badge, '') === name.replace(badge, '')) {
    return /^https?:/.test(destinationOf(control.el));
  }
  const isField = TEXT_ROLES.has(control.role);
  return isField && (name === '' || before === '');
}

function forgetOldRefs() {
  if (refs.size < sweepAt) return;
  for (const [ref, { fingerprint }] of refs) {
    const el = fingerprint.deref()?.control.el;
    if (!el || !prop(el, 'isConnected') || refs.size > REFS_KEPT) refs.delete(ref);
  }
  sweepAt = refs.size + 1000;
}

/** The control's ref: the one it has while its fingerprint holds, else a new one. @param {Control} control */
export function refFor(control) {
  const was = elementRefs.get(control.el);
  if (was && refs.get(was.ref)?.fingerprint.deref() === was.fingerprint) {
    if (!changeOf(was.fingerprint)) return was.ref;
    refs.delete(was.ref);
  }
  forgetOldRefs();
  lastRef = nextRef++;
  const fingerprint = fingerprintOf(control);
  refs.set(lastRef, { fingerprint: new WeakRef(fingerprint), kind: control.kind, name: fingerprint.name });
  elementRefs.set(control.el, { ref: lastRef, fingerprint });
  return lastRef;
}

/** What a ref stands for, leaving it to the call that uses it to say how it went stale. @param {number} ref */
export function peekRef(ref) {
  const was = refs.get(ref)?.fingerprint.deref();
  return was && !changeOf(was) ? was : undefined;
}

/** What a ref stands for, or how it went stale. Once stale, it stays so. @param {number} ref @returns {Fingerprint | string} */
export function resolveRef(ref) {
  const was = refs.get(ref);
  if (!was) return 'is no longer what was shown';
  const fingerprint = was.fingerprint.deref();
  const change = fingerprint ? changeOf(fingerprint) : 'is no longer on the page';
  if (fingerprint && !change) return fingerprint;
  refs.delete(ref);
  return `was ${was.kind} ${cite(was.name)}, which ${change}`;
}
