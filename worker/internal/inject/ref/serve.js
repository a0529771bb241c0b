// Where the worker's calls come in, and answers and notices go out. Each says which refs are taken.
import { Problem } from '../dom/index.js';
import { bindingAfter, nextFreeRef, resumeRefs } from './refs.js';

/** @type {{tabrein: Record<string, (...args: unknown[]) => unknown>, tabreinNotice?: (text: string) => void}} */
const world = /** @type {any} */ (globalThis);

/** @param {unknown} value */
function asAnswer(value) {
  return JSON.stringify({ value, next: nextFreeRef() });
}

/** @param {unknown} error */
function asRefusal(error) {
  if (!(error instanceof Problem)) throw error;
  return JSON.stringify({ problem: error.problem, next: nextFreeRef() });
}

/** @typedef {{name: string, args: unknown[]}} Invocation */

/** Runs an exported function. @param {string} name @param {Int} next @param {Int} known @param {...unknown} args @entry */
export function serve(name, next, known, ...args) {
  resumeRefs(next, known);
  return answerTo(name, ...args);
}

/** Runs one beside the running call, whose refs it leaves alone. @param {string} name @param {...unknown} args @entry */
export function serveAside(name, ...args) {
  const value = world.tabrein[name](...args);
  return value instanceof Node ? value : JSON.stringify({ value });
}

/** @param {string} name @param {...unknown} args */
export function answerTo(name, ...args) {
  const answer = (/** @type {unknown} */ value) => (value instanceof Node ? value : asAnswer(value));
  try {
    const value = world.tabrein[name](...args);
    return value instanceof Promise ? value.then(answer, asRefusal) : answer(value);
  } catch (error) {
    return asRefusal(error);
  }
}

/**
 * Runs a function that only reads, and sends its answer ahead as a notice, before its refs get their fingerprints.
 * @param {Int} number @param {Invocation} call @entry
 */
export function answerEarly(number, call) {
  return bindingAfter(() => world.tabrein[call.name](...call.args), value => world.tabreinNotice?.(`answer ${number} ${asAnswer(value)}`));
}

/** Input whose verdict could not be told is not sent. */
export function requireNotices() {
  if (!world.tabreinNotice) throw new Problem('ACTION_FAILED', 'The page cannot be guarded. Nothing was done.', 'Open it in a new tab.');
}

/** @param {unknown} value */
export function notify(value) {
  world.tabreinNotice?.(asAnswer(value));
}
