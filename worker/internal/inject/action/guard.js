// Checks each trusted input as it lands, before any listener of the page, and swallows what would
// reach the wrong element.
import { isDisabled } from '../control/index.js';
import { focusedElement, hooked, isWithin, Problem, tellHook } from '../dom/index.js';
import { changeOf, describe, hasBeenCalled, notify, requireNotices, staleProblem } from '../ref/index.js';
import { isLent } from './desktop.js';
import { followTouch } from './touch.js';

/** @import { Fingerprint, Subject } from '../ref/index.js' */

/**
 * @typedef {object} Verdict
 * @property {boolean} landed some of the input reached the element
 * @property {Problem['problem']} [stopped] why the rest was swallowed
 * @property {string} [note]
 * @property {boolean} [toggles] what was pressed can be checked
 * @property {boolean} [mayBeHover] it was stopped for a new name, which the pointer itself may have brought about
 * @property {number} [shifted] a handle to the element, which moved from under the pointer before the release
 */

/**
 * @typedef {object} Watch
 * @property {InputKind} input
 * @property {(event: Event, verdict: Verdict) => Problem | typeof HIDDEN | undefined} check
 * @property {(event: Event) => void} [moved] sees the pointer's moves, which decide nothing
 * @property {(event: Event) => boolean} isLast
 * @property {Verdict} verdict
 * @property {(verdict: Verdict) => void} [conclude] judges the whole of an input that was not stopped
 * @property {boolean} [ours] the input is meant for this document
 */

/** What a check gives for an event that the page is not to see, although nothing is wrong. */
export const HIDDEN = 'hidden';

/** Listeners for these are passive, or every scroll would wait for us. */
const PASSIVE_EVENTS = ['touchstart', 'touchend', 'wheel'];
const POINTER_EVENTS = [
  'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu', 'drop', ...PASSIVE_EVENTS,
];
const MOVE_EVENTS = [
  'pointerover', 'pointerenter', 'pointermove', 'mouseover', 'mouseenter', 'mousemove', 'touchmove', 'dragenter', 'dragover',
];
const KEY_EVENTS = ['keydown', 'keypress', 'beforeinput', 'textInput'];
/** Short, so that a person at a visible browser does not notice. */
const NEW_DOCUMENT_MS = 500;

/** @type {Watch | undefined} */
let watch;
/** @type {Verdict} */
let lastVerdict = { landed: false };
let wasPressed = false;

const createdAt = performance.now();

/**
 * The worker calls a document before it sends input there. Input for a new one that it has never
 * called was aimed at what this document replaced or covers.
 */
function isMisdirected() {
  return !hasBeenCalled() && !isLent() && performance.now() - createdAt < NEW_DOCUMENT_MS;
}

/** @param {Event} event */
function swallow(event) {
  event.stopImmediatePropagation();
  // Cancelling pointerdown would take the release's mouse events away too.
  if (event.type !== 'pointerdown' && !PASSIVE_EVENTS.includes(event.type)) event.preventDefault();
}

/** @param {Event} event */
function inspect(event) {
  if (!event.isTrusted) return;
  wasPressed ||= event.type === 'pointerdown' || event.type === 'keydown';
  followTouch(event);
  if (!watch) {
    if (isMisdirected()) swallow(event);
    return;
  }
  if (watch.input !== (POINTER_EVENTS.includes(event.type) ? 'pointer' : 'keys')) return;
  const { verdict } = watch;
  const objection = verdict.stopped ? undefined : watch.check(event, verdict);
  if (objection instanceof Problem) verdict.stopped = objection.problem;
  if (verdict.stopped || objection) swallow(event);
  if (verdict.stopped) {
    notify(verdict);
    return;
  }
  verdict.landed = true;
  if (watch.isLast(event)) concludeGuard();
}

/** @param {Event} event */
function inspectMove(event) {
  if (!event.isTrusted) return;
  followTouch(event);
  watch?.moved?.(event);
}

function listen() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) {
    addEventListener(type, inspect, { capture: true, passive: PASSIVE_EVENTS.includes(type) });
  }
  for (const type of MOVE_EVENTS) addEventListener(type, inspectMove, { capture: true, passive: true });
}
listen();

/** @param {Omit<Watch, 'verdict'>} rules */
export function arm(rules) {
  requireNotices();
  disarmGuard();
  listen(); // document.open drops every listener.
  lastVerdict = { landed: !hooked && Boolean(rules.ours) };
  watch = { ...rules, verdict: lastVerdict };
}

/** @entry */
export function disarmGuard() {
  watch = undefined;
}

/** Takes the guard down, and tells the worker what it saw. @entry */
export function concludeGuard() {
  if (hooked && watch?.verdict.landed && !watch.verdict.stopped) watch.conclude?.(watch.verdict);
  disarmGuard();
  notify(lastVerdict);
}

/** Whether a button or key has gone down since this was last asked. */
export function takePress() {
  const was = wasPressed;
  wasPressed = false;
  return was;
}

/**
 * @param {Subject} subject @param {Fingerprint} fingerprint @param {Element} el what has the focus
 * @param {'key' | 'text' | 'any'} input one key, one insertion, or any number of either
 */
export function guardKeys(subject, fingerprint, el, input) {
  let first = true;
  arm({
    input: 'keys',
    ours: true,
    check(event) {
      const focus = focusedElement();
      const change = first ? changeOf(fingerprint, true) : '';
      const problem = change ? staleProblem(subject, change) : undefined;
      first = false;
      // Text goes where the selection is, which may differ from the focus.
      const target = event.composedPath()[0];
      const aimedRight = target instanceof Node && (isWithin(target, el) || target instanceof Element && isWithin(el, target));
      return problem ?? (isWithin(focus, el) && aimedRight ? undefined : focusMoved(el));
    },
    isLast: event => (input === 'text' ? event.type === 'textInput'
      : input === 'key' && event instanceof KeyboardEvent && !['Alt', 'Control', 'Meta', 'Shift'].includes(event.key)),
  });
}

/** @param {Element} el */
export function focusMoved(el) {
  if (isDisabled(el)) {
    return new Problem('ACTION_FAILED', `${describe(el)} became disabled as it got the focus; nothing was typed there.`,
      'Look at the page for what enables it again.');
  }
  const focus = focusedElement();
  const elsewhere = focus && focus !== el && focus !== document.body ? `to ${describe(focus)}` : 'away';
  return new Problem('ACTION_FAILED', `The page moved the focus from ${describe(el)} ${elsewhere}; nothing was typed there.`,
    'If that is where the text belongs, act on that field.');
}

/** @typedef {'pointer' | 'keys'} InputKind */

/**
 * Swallows input that is meant for another frame.
 * @param {InputKind} input @param {boolean} isForbidden this one may not be acted in, so it does not even see the pointer pass
 * @entry
 */
export function blockInput(input, isForbidden) {
  const problem = new Problem('ACTION_FAILED', 'The input was not meant for this frame.', '');
  // A browser that calls no listener here, as for a frame without scripts, would call no guard.
  const probe = document.createTextNode('');
  probe.addEventListener('probe', event => event.preventDefault());
  if (probe.dispatchEvent(new Event('probe', { cancelable: true }))) throw problem;
  tellHook('begin');
  const moved = (/** @type {Event} */ event) => {
    if (isForbidden) event.stopImmediatePropagation();
  };
  arm({ input, moved, check: () => problem, isLast: () => false });
}
