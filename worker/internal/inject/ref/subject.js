// The element that a call is about: one with a ref, or one that a target or selector just found.
import { pageRoot, Problem } from '../dom/index.js';
import { changeOf, fingerprintOf } from './fingerprint.js';
import { resolveRef } from './refs.js';

/** @import { Control } from '../control/index.js' */
/** @import { Fingerprint } from './fingerprint.js' */

/** @typedef {{ref?: Int, handle?: Int}} Subject */

const HANDLES_KEPT = 2000;

/** @type {Map<number, WeakRef<Fingerprint>>} */
const handles = new Map();
/** @type {WeakMap<Element, Map<number, Fingerprint>>} Kept only while the page keeps the element. */
const elementHandles = new WeakMap();
let lastHandle = 0;
let lastAtLook = 0;

/** Keeps a found element, with its fingerprint now, for the calls that follow. @param {Control} control */
export function remember(control) {
  const fingerprint = fingerprintOf(control);
  const held = elementHandles.get(control.el) ?? new Map();
  for (const handle of held.keys()) if (!handles.has(handle)) held.delete(handle);
  elementHandles.set(control.el, held.set(++lastHandle, fingerprint));
  handles.set(lastHandle, new WeakRef(fingerprint));
  handles.delete(lastHandle - HANDLES_KEPT);
  return lastHandle;
}

/** A handle serves one call, and a look at the page ends one. Those from before the previous look are let go. */
export function ageHandles() {
  for (const handle of handles.keys()) if (handle <= lastAtLook) handles.delete(handle);
  lastAtLook = lastHandle;
}

/** @param {Subject} subject @param {string} change */
export function staleProblem({ ref }, change) {
  const hint = 'Use a ref from the latest reply, or name the control by target.';
  // A page that is drawn again under the pointer may have passed the ref on.
  return ref
    ? new Problem('STALE_REFERENCE', `Ref ${ref} ${change}.`, hint, typeof resolveRef(ref) !== 'string')
    : new Problem('STALE_REFERENCE', `The element ${change}.`, 'Look at the page, then try again.', true);
}

/** The subject, if it still means what it did. @param {Subject} subject @returns {Fingerprint} */
export function subjectOf(subject) {
  const held = handles.get(subject.handle ?? 0)?.deref();
  const found = subject.ref ? resolveRef(subject.ref) : held ? changeOf(held) || held : 'is no longer on the page';
  if (typeof found === 'string') throw staleProblem(subject, found);
  return found;
}

/** @param {Subject} subject @entry */
export function requireSubject(subject) {
  subjectOf(subject);
}

/** The element of a ref, for a script to be called with; without a ref, the document. @param {Int} ref @returns {Node} @entry */
export function nodeForScript(ref) {
  return ref ? elementOf({ ref }) : document;
}

/** @param {Subject} subject */
export function elementOf(subject) {
  return subjectOf(subject).control.el;
}

/** @param {Subject} [subject] */
export function elementOrPage(subject) {
  return subject ? elementOf(subject) : pageRoot();
}
