// Waits for what an action started in this document: its timers, requests and animations.
import { roleOf } from '../control/index.js';
import {
  afterFrames, areaInView, attr, boxOf, firstOf, hasDelay, hooked, isInViewTransition, isVisible, observesFrames, pageRoot, pendingWork,
  prop, tellHook, visibleText, workChanged,
} from '../dom/index.js';
import { noteFilled } from '../record/index.js';
import { answerTo } from '../ref/index.js';
import { watchPage } from '../snapshot/changes.js';
import { disarmGuard, takePress } from './guard.js';
import './writes.js';

/** @import { Invocation } from '../ref/index.js' */

/** Timers and animations hold a reply this long after the last request, however they chain. */
const TIMERS_MS = 2000;
const ANIMATION_MS = 1000;
const POLL_MS = 16;
/** A new page that has drawn nothing yet is given this long after its last request. */
const FIRST_DRAW_MS = 2000;
const SPLASH_CHARS = 40;
const CONTENT = 'a[href],button,input,select,textarea,iframe,frame,embed,object,canvas,video,img';
/** A transition of these cannot change what a snapshot shows. */
const COSMETIC = /color|shadow|background|border|outline|filter|fill|stroke|decoration/;
const WIDENS = /^(margin-(left|right)|padding|width|flex-grow)/;
const DIMMED = 0.3;
const BUTTON_HEIGHT = 60;

/** Lets queued tasks run, such as a framework's render, without waiting for a frame. @returns {Promise<unknown>} */
function nextTask() {
  return /** @type {any} */ (globalThis).scheduler.postTask(() => {});
}

/** Whether it only recolours, dims a button, or widens that or an icon. @param {CSSTransition} transition */
function isCosmetic({ transitionProperty: property, effect }) {
  if (COSMETIC.test(property)) return true;
  if (!(effect instanceof KeyframeEffect) || !effect.target) return false;
  const el = effect.target;
  const dims = property === 'opacity' && effect.getKeyframes().every(({ opacity }) => Number(opacity) >= DIMMED);
  return (dims || WIDENS.test(property)) && boxOf(el).height <= BUTTON_HEIGHT &&
    (roleOf(el) === 'button' || !dims && !prop(el, 'textContent').trim());
}

/** Whether a short animation has begun since `since`, and is still running. @param {number} since */
function isAnimating(since) {
  return document.getAnimations().some(animation => {
    if (animation.playState !== 'running') return false;
    if (animation instanceof CSSTransition && isCosmetic(animation)) return false;
    const lasts = Number(animation.effect?.getComputedTiming().endTime);
    const isNew = animation.startTime === null || Number(animation.startTime) >= since;
    return isNew && lasts <= ANIMATION_MS && animation.timeline === document.timeline;
  });
}

/** Whether this is an app that shows nothing so far, or only a word such as "Loading…". Its work may be in a worker or a database. */
function isUndrawn() {
  const root = pageRoot();
  if (window !== top || !root) return false;
  const text = visibleText(root, { limit: SPLASH_CHARS }).trim();
  if (text && (text.length > SPLASH_CHARS || !/(…|\.\.\.)$/.test(text))) return false;
  const isApp = document.scripts.length > 0 && (text || document.querySelector('script[src],script[type=module],body>[id]:empty'));
  return Boolean(isApp) && !firstOf(root.querySelectorAll(CONTENT), 20).some(isVisible);
}

let staysBlank = false;

/** @param {number} waited */
function awaitsDraw(waited) {
  staysBlank ||= waited >= FIRST_DRAW_MS;
  return !staysBlank && isUndrawn();
}

/** @typedef {{requestsMs: Int, sinceMs: Int, frames: Int, isNew: boolean}} Limits sinceMs: how long ago the action began */

/**
 * @param {Limits} limits
 * @param {Invocation | null} read a call to make afterwards
 * @returns {Promise<{unfinished: string[], answer?: string}>}
 * @entry
 */
export async function settle(limits, read) {
  disarmGuard();
  watchPage();
  const unfinished = hooked ? await unfinishedWork(limits) : [];
  return { unfinished, answer: read ? /** @type {string} */ (answerTo(read.name, ...read.args)) : undefined };
}

/** @param {Limits} limits @returns {Promise<string[]>} the requests that had not ended, or '' for timers and animations */
async function unfinishedWork({ requestsMs, sinceMs, frames, isNew }) {
  const start = performance.now();
  let lastRequest = start;
  // Observers of size and visibility, and listeners for scrolling, learn of a change only as it is drawn.
  const drawn = Math.max(frames, Number(takePress() && observesFrames()));
  if (drawn) await afterFrames(drawn);
  for (let wasAnimating = false; ;) {
    await nextTask();
    await nextTask();
    const work = pendingWork();
    const requests = work.filter(Boolean);
    const now = performance.now();
    const awaitsRequest = requests.length > 0 && now - start < requestsMs;
    if (awaitsRequest) lastRequest = now;
    const animates = !isNew && isAnimating(start - sinceMs - POLL_MS) || isInViewTransition();
    // The page hears that an animation has ended only with the next frame.
    const hasEnded = wasAnimating && !animates;
    wasAnimating = animates;
    if (hasEnded) await afterFrames(1);
    const busy = work.length > requests.length || animates || hasEnded;
    const goesOn = awaitsRequest || busy && now - lastRequest < TIMERS_MS || isNew && awaitsDraw(now - lastRequest);
    if (!goesOn) return busy && !requests.length ? [''] : requests;
    await workChanged(POLL_MS);
  }
}

/** What an app does about a new address within its own document is that navigation's work. @entry */
export function beginNavigation() {
  tellHook('begin');
}

/** @entry */
export function beginBatch() {
  noteFilled(null);
}

/** Whether shapes pulse in place of what is to come: they say so, or the page has next to nothing else. */
function showsSkeleton() {
  const shapes = document.getAnimations().flatMap(({ effect, playState }) =>
    playState === 'running' && effect instanceof KeyframeEffect && effect.getComputedTiming().endTime === Infinity && effect.target || []);
  const shown = shapes.filter(el => areaInView(el) > 0 && isVisible(el) && !visibleText(el, { limit: 1 }));
  const isSkeleton = (/** @type {Element} */ el) => /skeleton|shimmer/i.test(`${attr(el, 'class')} ${attr(el, 'data-testid')}`);
  return shown.some(isSkeleton) || shown.length > 0 && visibleText(pageRoot(), { limit: SPLASH_CHARS }).length <= SPLASH_CHARS;
}

/** @returns {boolean} @entry */
export function isBusy() {
  return document.readyState === 'loading' || pendingWork().length > 0 || document.querySelector('[aria-busy=true]') !== null ||
    showsSkeleton();
}

/** Whether something is under way that may yet uncover, show or enable a control. @returns {boolean} @entry */
export function isChanging() {
  return isBusy() || hasDelay() || document.getAnimations().some(animation => animation.playState === 'running' &&
    animation.timeline === document.timeline && Number.isFinite(Number(animation.effect?.getComputedTiming().endTime)));
}

/** @param {Int} count @entry */
export function waitFrames(count) {
  return hooked ? afterFrames(count) : undefined;
}
