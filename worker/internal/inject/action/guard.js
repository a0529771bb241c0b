// Checks each trusted input as it lands, before any listener of the page, and swallows what would
// reach the wrong element.
import { attr, elementAt, focusedElement, hooked, isRendered, isWithin, Problem, prop, shadowOf, tellHook } from '../dom/index.js';
import { changeOf, describe, failure, hasBeenCalled, notify, requireNotices, staleProblem } from '../ref/index.js';
import { isOwnCover, obscured, reaches } from './aim.js';
import { submissionProblem } from './submission.js';

/** @import { Fingerprint, Subject } from '../ref/index.js' */

/**
 * @typedef {object} Verdict
 * @property {boolean} landed some of the input reached the element
 * @property {Problem['problem']} [stopped] why the rest was swallowed
 * @property {string} [note]
 */

/**
 * @typedef {object} Watch
 * @property {InputKind} input
 * @property {(event: Event) => Problem | undefined} check
 * @property {(event: Event) => boolean} isLast
 * @property {Verdict} verdict
 * @property {(verdict: Verdict) => void} [unfinished] judges an input whose last event never came
 * @property {() => void} [release] takes away the listeners that it added
 * @property {boolean} [ours] the input is meant for this document
 */

const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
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
  return !hasBeenCalled() && performance.now() - createdAt < NEW_DOCUMENT_MS;
}

/** @param {Event} event */
function inspect(event) {
  if (!event.isTrusted) return;
  wasPressed ||= event.type === 'pointerdown' || event.type === 'keydown';
  if (watch) {
    if (watch.input !== (POINTER_EVENTS.includes(event.type) ? 'pointer' : 'keys')) return;
    const { verdict } = watch;
    verdict.stopped ??= watch.check(event)?.problem;
    if (!verdict.stopped) {
      verdict.landed = true;
      if (!watch.isLast(event)) return;
      watch.unfinished = undefined;
      concludeGuard();
      return;
    }
    notify(verdict);
  } else if (!isMisdirected()) {
    return;
  }
  event.preventDefault();
  event.stopImmediatePropagation();
}

function listen() {
  for (const type of [...POINTER_EVENTS, ...KEY_EVENTS]) addEventListener(type, inspect, true);
}
listen();

/** @param {Omit<Watch, 'verdict'>} rules */
function arm(rules) {
  requireNotices();
  disarmGuard();
  listen(); // document.open drops every listener.
  lastVerdict = { landed: !hooked && Boolean(rules.ours) };
  watch = { ...rules, verdict: lastVerdict };
}

/** @entry */
export function disarmGuard() {
  watch?.release?.();
  watch = undefined;
}

/** Takes the guard down, and tells the worker what it saw. @entry */
export function concludeGuard() {
  if (hooked && watch?.verdict.landed && !watch.verdict.stopped) watch.unfinished?.(watch.verdict);
  disarmGuard();
  notify(lastVerdict);
}

/** Whether a button or key has gone down since this was last asked. */
export function takePress() {
  const was = wasPressed;
  wasPressed = false;
  return was;
}

/** @param {Event} event */
function targetOf(event) {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return document.documentElement;
  return shadowOf(target) && event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) ?? target : target;
}

/** @param {Subject} subject @param {Fingerprint} fingerprint @param {boolean} mayRelabel */
function staleness(subject, fingerprint, mayRelabel) {
  const change = changeOf(fingerprint, mayRelabel);
  return change ? staleProblem(subject, change) : undefined;
}

/**
 * @param {Subject} subject @param {Fingerprint} fingerprint
 * @param {{clicks: number, throughOwnCover?: boolean}} gesture no clicks: a press that starts a drag
 */
export function guardPointer(subject, fingerprint, { clicks, throughOwnCover }) {
  const { control } = fingerprint;
  let presses = 0;
  let isPrimary = true;
  /** Whether the page removed the element in answer to the press, as a list does that chooses on mousedown. */
  let answered = false;
  /** @type {Element} */
  let pressed = control.el;
  const isOn = (/** @type {Element | null} */ hit) => reaches(control, hit) || Boolean(throughOwnCover) && isOwnCover(control, hit);
  const afterPress = () => { answered = !prop(control.el, 'isConnected'); };
  const state = () => ['expanded', 'pressed', 'checked', 'selected'].map(name => attr(control.el, `aria-${name}`)).join();
  const stateBefore = state();

  arm({
    input: 'pointer',
    ours: true,
    check(event) {
      if (event instanceof PointerEvent && event.type === 'pointerdown') {
        pressed = targetOf(event);
        isPrimary = event.button === 0;
        const problem = staleness(subject, fingerprint, presses++ > 0) ?? (isOn(pressed) ? undefined : obscured(control.el, pressed)) ??
          submissionProblem();
        if (problem || !clicks) return problem;
        // Should the layout shift before the release, the click still goes where the press went.
        if (!shadowOf(/** @type {Element} */ (event.composedPath()[0]))) pressed.setPointerCapture(event.pointerId);
        // If the page stops the press from bubbling, it has answered it.
        answered = true;
        for (const type of ['pointerdown', 'mousedown']) addEventListener(type, afterPress, { once: true });
        return undefined;
      }
      if (event.type !== 'pointerup' && event.type !== 'click') return undefined;
      if (answered && !prop(control.el, 'isConnected')) return undefined;
      // A toggle that acts on the press may show its new state in its name.
      return staleness(subject, fingerprint, presses > 1 || state() !== stateBefore);
    },
    release() {
      for (const type of ['pointerdown', 'mousedown']) removeEventListener(type, afterPress);
    },
    isLast: event => (clicks ? presses === clicks && ['click', 'auxclick'].includes(event.type) : true),
    unfinished(verdict) {
      // The browser's own menus take the release for themselves.
      if (!isPrimary || control.el instanceof HTMLSelectElement || control.el instanceof HTMLMediaElement) return;
      if (!prop(pressed, 'isConnected') || !isRendered(control.el)) {
        verdict.note = 'the page removed the element as it was pressed, so no click event followed';
        return;
      }
      verdict.stopped = failure(control.el, 'was pressed, but the page moved or disabled it before the release, so there was no click.',
        'Look at the page, then click again.').problem;
    },
  });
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
      const problem = first ? staleness(subject, fingerprint, true) : undefined;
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
  const focus = focusedElement();
  const elsewhere = focus && focus !== el && focus !== document.body ? `to ${describe(focus)}` : 'away';
  return new Problem('ACTION_FAILED', `The page moved the focus from ${describe(el)} ${elsewhere}; nothing was typed there.`,
    'If that is where the text belongs, act on that field.');
}

/** @typedef {'pointer' | 'keys'} InputKind */

/** Swallows input that is meant for another frame. @param {InputKind} input @entry */
export function blockInput(input) {
  const problem = new Problem('ACTION_FAILED', 'The input was not meant for this frame.', '');
  // A browser that calls no listener here, as for a frame without scripts, would call no guard.
  const probe = document.createTextNode('');
  probe.addEventListener('probe', event => event.preventDefault());
  if (probe.dispatchEvent(new Event('probe', { cancelable: true }))) throw problem;
  tellHook('begin');
  arm({ input, check: () => problem, isLast: () => false });
}
