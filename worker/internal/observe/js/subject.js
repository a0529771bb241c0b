// The element that a call is about: one with a ref, or one that a target or selector just found.
import { Problem } from '../../page/js/problem.js';
import { whileStill } from '../../page/js/still.js';
import { changeOf, meaningOf, resolveRef } from './refs.js';

/** @import { Control } from './control.js' */
/** @import { Meaning } from './refs.js' */

/** @typedef {{ref?: number, handle?: number}} Subject */

const HANDLES_KEPT = 2000;

/** @type {Map<number, Meaning>} */
const handles = new Map();
let lastHandle = 0;

/** Keeps a found element, with its meaning now, for the calls that follow. @param {Control} control */
export function hold(control) {
  handles.set(++lastHandle, meaningOf(control));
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
  const held = handles.get(subject.handle ?? 0);
  const found = whileStill(() => (subject.ref ? resolveRef(subject.ref) : held ? changeOf(held) || held : 'is no longer on the page'));
  if (typeof found === 'string') throw staleProblem(subject, found);
  return found;
}

/** @param {Subject} subject */
export function requireSubject(subject) {
  subjectOf(subject);
}
