// The numbers by which callers name controls. A ref stands for a fingerprint, and passes to another node only if its own is gone.
import { oncePerNode, prop, weakly, withMemo } from '../dom/index.js';
import { isClosedQuestion } from '../record/index.js';
import { changeOf, cite, fingerprintOf } from './fingerprint.js';
import { heirsOf, traceOf } from './heir.js';

/** @import { Control } from '../control/index.js' */
/** @import { Fingerprint } from './fingerprint.js' */
/** @import { Trace } from './heir.js' */

const REFS_KEPT = 50_000;
const LOST_REFS_KEPT = 2000;

/** @type {Map<number, {el: WeakRef<Element>, kind: string, name: string, trace: Trace}>} */
const refs = new Map();
/** @type {Map<number, string>} How refs went stale. */
const lostRefs = new Map();
/** @type {WeakMap<Element, {ref: number, fingerprint: Fingerprint}>} Kept only while the page keeps the element. */
const elementRefs = new WeakMap();
/** @type {Map<Element, {ref: number, read: () => Fingerprint}> | undefined} The refs that `bindingAfter` has yet to bind. */
let unbound;
let nextRef = 0;
let lastRef = 0;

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
export const hasBeenCalled = () => nextRef > 0;
export const nextFreeRef = () => nextRef;

/** @param {number} ref @param {Fingerprint} fingerprint */
function bind(ref, fingerprint) {
  const { el, kind } = fingerprint.control;
  refs.set(ref, { el: weakly(el), kind, name: fingerprint.name, trace: traceOf(fingerprint, refs.get(ref)?.trace) });
  elementRefs.set(el, { ref, fingerprint });
  return ref;
}

/** @param {number} ref @param {string} change */
function lose(ref, change) {
  const { kind, name = '' } = refs.get(ref) ?? {};
  lostRefs.set(ref, `was ${kind} ${cite(name)}, which ${change}`);
  refs.delete(ref);
  if (lostRefs.size > LOST_REFS_KEPT) lostRefs.delete(lostRefs.keys().next().value ?? 0);
}

/** The element's ref, unless it has gone stale, which is for good. @param {Element} el */
function heldBy(el) {
  const held = elementRefs.get(el);
  if (!held || refs.get(held.ref)?.el !== weakly(el)) return undefined;
  const change = changeOf(held.fingerprint);
  if (change) lose(held.ref, change);
  return change ? undefined : held;
}

/** Once in a call, each ref whose node is gone passes to its heir or ends, so that what comes back later is not taken for it. */
export const followRefs = oncePerNode((/** @type {Document} */ _) => {
  const orphans = [];
  for (const [ref, { el, trace }] of refs) {
    const node = el.deref();
    if (refs.size > REFS_KEPT) refs.delete(ref);
    else if (!node || !prop(node, 'isConnected') || isClosedQuestion(node, trace.labels)) orphans.push({ ref, trace });
  }
  const heirs = orphans.length ? heirsOf(orphans.map(({ trace }) => trace)) : undefined;
  for (const { ref, trace } of orphans) {
    const heir = heirs?.get(trace);
    if (heir && !heldBy(heir.control.el)) bind(ref, heir);
    else lose(ref, 'is no longer on the page');
  }
  return true;
});

/** The control's ref: the one it has while its fingerprint holds, else a new one. @param {Control} control @returns {number} */
export function refFor(control) {
  return withMemo(() => {
    followRefs(document);
    const given = unbound?.get(control.el);
    if (given) return given.ref;
    const held = heldBy(control.el);
    const ref = held ? held.ref : lastRef = nextRef++;
    const read = () => fingerprintOf(held?.fingerprint.control ?? control, held?.fingerprint.labels, true);
    if (unbound) unbound.set(control.el, { ref, read });
    else bind(ref, read());
    return ref;
  });
}

/**
 * Fingerprints are a good part of a snapshot's work, and no part of its answer. They are taken last, but before the page can change.
 * @template T @param {() => T} look only reads @param {(seen: T) => void} tell is called if there are any to take
 */
export function bindingAfter(look, tell) {
  return withMemo(() => {
    /** @type {NonNullable<typeof unbound>} */
    const due = unbound = new Map();
    try {
      const seen = look();
      if (due.size) tell(seen);
      return seen;
    } finally {
      unbound = undefined;
      for (const { ref, read } of due.values()) bind(ref, read());
    }
  });
}

/** What a ref stands for, or how it went stale. @param {number} ref @returns {Fingerprint | string} */
export function resolveRef(ref) {
  return withMemo(() => {
    followRefs(document);
    const el = refs.get(ref)?.el.deref();
    return (el && heldBy(el)?.fingerprint) ?? lostRefs.get(ref) ?? 'is no longer what was shown';
  });
}
