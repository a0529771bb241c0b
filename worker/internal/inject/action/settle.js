// Waits for what an action started in this document: its timers, requests and animations.
import { afterFrames, hooked, observesFrames, pendingWork, workChanged } from '../dom/index.js';
import { noteFilled } from '../record/index.js';
import { answerTo } from '../ref/index.js';
import { disarmGuard, takePress } from './guard.js';

/** @import { Invocation } from '../ref/index.js' */

/** Timers and animations hold a reply this long after the last request, however they chain. */
const TIMERS_MS = 2000;
const ANIMATION_MS = 1000;
const POLL_MS = 16;
/** A transition of these cannot change what a snapshot shows. */
const COSMETIC = /color|shadow|background|border|outline|filter|fill|stroke|decoration/;

/** Lets queued tasks run, such as a framework's render, without waiting for a frame. @returns {Promise<unknown>} */
function nextTask() {
  return /** @type {any} */ (globalThis).scheduler.postTask(() => {});
}

/** Whether a short animation has begun since `since`, and is still running. @param {number} since */
function isAnimating(since) {
  return document.getAnimations().some(animation => {
    if (animation.playState !== 'running') return false;
    if (animation instanceof CSSTransition && COSMETIC.test(animation.transitionProperty)) return false;
    const lasts = Number(animation.effect?.getComputedTiming().endTime);
    const isNew = animation.startTime === null || Number(animation.startTime) >= since;
    return isNew && lasts <= ANIMATION_MS && animation.timeline === document.timeline;
  });
}

/** @typedef {{requestsMs: Int, sinceMs: Int, frames: Int, animations: boolean}} Limits sinceMs: how long ago the action began */

/**
 * @param {Limits} limits
 * @param {Invocation | null} read a call to make afterwards
 * @returns {Promise<{unfinished: string[], answer?: string}>}
 * @entry
 */
export async function settle(limits, read) {
  disarmGuard();
  const unfinished = hooked ? await unfinishedWork(limits) : [];
  return { unfinished, answer: read ? /** @type {string} */ (answerTo(read.name, ...read.args)) : undefined };
}

/** @param {Limits} limits @returns {Promise<string[]>} the requests that had not ended, or '' for timers and animations */
async function unfinishedWork({ requestsMs, sinceMs, frames, animations }) {
  const start = performance.now();
  let lastRequest = start;
  // Observers of size and visibility, and listeners for scrolling, learn of a change only as it is drawn.
  const drawn = Math.max(frames, Number(takePress() && observesFrames()));
  if (drawn) await afterFrames(drawn);
  for (;;) {
    await nextTask();
    await nextTask();
    const work = pendingWork();
    const requests = work.filter(Boolean);
    const now = performance.now();
    const awaitsRequest = requests.length > 0 && now - start < requestsMs;
    if (awaitsRequest) lastRequest = now;
    const busy = work.length > requests.length || animations && isAnimating(start - sinceMs - POLL_MS);
    if (!awaitsRequest && !(busy && now - lastRequest < TIMERS_MS)) return busy && !requests.length ? [''] : requests;
    await workChanged(POLL_MS);
  }
}

/** @entry */
export function beginBatch() {
  noteFilled(null);
}

/** @returns {boolean} @entry */
export function isBusy() {
  return document.readyState === 'loading' || pendingWork().length > 0 || document.querySelector('[aria-busy=true]') !== null;
}

/** @param {Int} count @entry */
export function waitFrames(count) {
  return hooked ? afterFrames(count) : undefined;
}
