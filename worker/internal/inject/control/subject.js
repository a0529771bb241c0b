// The element that a call is about: one with a ref, or one that a target or selector just found.
import { whileStill } from '../dom/memo.js';
import { Problem } from '../dom/problem.js';
import { own } from '../dom/tree.js';
import { changeOf, meaningOf, resolveRef } from './refs.js';

/** @import { Control } from './control.js' */
/** @import { Meaning } from './refs.js' */

/** @typedef {{ref?: Int, handle?: Int}} Subject */

const HANDLES_KEPT = 2000;

/** @type {Map<number, WeakRef<Meaning>>} */
const handles = new Map();
/** @type {WeakMap<Element, Map<number, Meaning>>} A meaning lasts only as long as the page keeps its element. */
const elementHandles = new WeakMap();
let lastHandle = 0;

/** Keeps a found element, with its meaning now, for the calls that follow. @param {Control} control */
export function hold(control) {
  const meaning = meaningOf(control);
  const held = elementHandles.get(control.el) ?? new Map();
  // An element that moves from view to view must not keep the records that it has left.
  for (const [handle, { record }] of held) {
    if (!handles.has(handle) || record && [record, ...record.others ?? []].some(({ el }) => !own(el, 'isConnected'))) held.delete(handle);
  }
  elementHandles.set(control.el, held.set(++lastHandle, meaning));
  handles.set(lastHandle, new WeakRef(meaning));
  handles.delete(lastHandle - HANDLES_KEPT);
  return lastHandle;
}

/** @param {Subject} subject @param {string} change */
export function staleProblem({ ref }, change) {
  return ref
    ? new Problem('STALE_REFERENCE', `Ref ${ref} ${change}.`, 'Use a ref from the latest reply, or name the control by target.')
    : new Problem('STALE_REFERENCE', `The element ${change}.`, 'Look at the page, then try again.', true);
}

/** The subject, if it still means what it did. @param {Subject} subject @returns {Meaning} */
export function subjectOf(subject) {
  const held = handles.get(subject.handle ?? 0)?.deref();
  const found = whileStill(() => (subject.ref ? resolveRef(subject.ref) : held ? changeOf(held) || held : 'is no longer on the page'));
  if (typeof found === 'string') throw staleProblem(subject, found);
  return found;
}

/** @param {Subject} subject */
export function requireSubject(subject) {
  subjectOf(subject);
}
