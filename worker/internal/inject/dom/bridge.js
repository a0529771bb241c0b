// Our end of the line to hook.js, which runs in the page's own world.
import { getterOf } from './getter.js';

/** No batch lasts longer. */
const ACTION_MS = 60_000;

const channel = document.createElementNS('http://www.w3.org/1999/xhtml', 'template');

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
const getShadow = getterOf(Element.prototype, 'shadowRoot');
/** @typedef {'click' | 'hover' | 'drop' | 'wheel' | 'view'} Interest view: an IntersectionObserver watches the element */
/** @type {Set<string>} */
const interests = new Set();
let hasFrameObservers = false;
let hasWheelListeners = false;
let isIdle = false;
let actionBegan = -Infinity;
let hasClosedRoots = false;
let mayHaveNewRoots = true;
/** @type {string[]} */
let hookStatus = [];

channel.addEventListener('root', () => adoptRoots(/** @type {ShadowRoot} */ (channel.getRootNode())));
channel.addEventListener('listeners', event => { interests.add(/** @type {CustomEvent<string>} */ (event).detail); });
channel.addEventListener('frames', () => { hasFrameObservers = true; });
channel.addEventListener('wheels', () => { hasWheelListeners = true; });
channel.addEventListener('parsed-root', () => { mayHaveNewRoots = true; });
channel.addEventListener('status', event => { hookStatus = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail); });

/** False where the page may run no script, as in a sandboxed frame: timers do not fire there. */
export const hooked = !dispatchEvent(new FocusEvent('tabrein-line', { relatedTarget: channel, cancelable: true }));

/** @param {...ShadowRoot} roots @entry */
export function adoptRoots(...roots) {
  for (const root of roots) closedRoots.set(root.host, root);
  hasClosedRoots = true;
}

/**
 * The document, if markup was parsed since it was searched for closed shadow roots.
 * @param {boolean} searched
 * @returns {Node | undefined}
 * @entry
 */
export function documentToSearch(searched) {
  const due = mayHaveNewRoots || !searched;
  mayHaveNewRoots = document.readyState === 'loading';
  return due ? document : undefined;
}

/** Hears when markup may have brought closed shadow roots. @param {() => void} listener @param {AbortSignal} signal */
export function onNewRoot(listener, signal) {
  channel.addEventListener('parsed-root', listener, { signal });
}

export function isSearchDue() {
  return mayHaveNewRoots;
}

/** @param {Element} el */
export function shadowOf(el) {
  return getShadow.call(el) ?? (hasClosedRoots ? closedRoots.get(el) : undefined);
}

export function hasAnyListener() {
  return interests.has('click');
}

/** Whether the page gave the element a listener for clicks. @param {Element} el */
export function listens(el) {
  return listensFor(el, 'click');
}

/** @param {Element} el @param {Interest} interest */
export function listensFor(el, interest) {
  return interests.has(interest) && !EventTarget.prototype.dispatchEvent.call(el, new Event(`tabrein-${interest}`, { cancelable: true }));
}

/** Whether the page has asked to be called when a frame is drawn with something scrolled, resized or in view. */
export function observesFrames() {
  return hasFrameObservers;
}

/** @param {'begin' | 'hover' | 'end' | 'status'} order */
export function tellHook(order) {
  if (order === 'end' && isIdle) return;
  if (order !== 'status') isIdle = order === 'end';
  if (order === 'begin') actionBegan = performance.now();
  channel.dispatchEvent(new CustomEvent('order', { detail: order }));
}

/** Whether input that arrives now is the worker's, and not a person's. */
export function isActing() {
  return !isIdle && performance.now() - actionBegan < ACTION_MS;
}

/** @param {string} type @param {(detail: any) => unknown} listener returns true to cancel the message, which tells the hook yes */
export function onHookMessage(type, listener) {
  channel.addEventListener(type, event => listener(/** @type {CustomEvent} */ (event).detail) && event.preventDefault());
}

/** @param {string} type @param {unknown} [detail] */
export function answerHook(type, detail) {
  channel.dispatchEvent(new CustomEvent(type, { detail }));
}

export function listensToWheel() {
  return hasWheelListeners || document.querySelector('[onwheel]') !== null;
}

/** Whether the page has set a timer of some seconds that is no poll or clock. */
export function hasDelay() {
  return !channel.dispatchEvent(new CustomEvent('order', { detail: 'delays', cancelable: true }));
}

/** Whether the current action has left work that is due within a few frames. */
function hasImminentWork() {
  return !channel.dispatchEvent(new CustomEvent('order', { detail: 'imminent', cancelable: true }));
}

/** Resolves after the page's own callbacks for that frame, and the tasks that they have queued. @returns {Promise<unknown>} */
function nextFrame() {
  return new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
}

/** Lets the page do what the input has made due at once. @param {number} most frames */
export async function imminentWorkDone(most) {
  for (let frames = 0; frames < most && hasImminentWork(); frames++) await nextFrame();
}

/** What the current action has left running: a request's label, or '' for a timer. */
export function pendingWork() {
  tellHook('status');
  return hookStatus;
}

/** Resolves when some pending work ends, or after `ms`. @param {number} ms @returns {Promise<void>} */
export function workChanged(ms) {
  return new Promise(resolve => {
    const done = () => {
      clearTimeout(timer);
      channel.removeEventListener('change', done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    channel.addEventListener('change', done);
  });
}
