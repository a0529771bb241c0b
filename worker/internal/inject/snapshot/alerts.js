// Notices alerts and toasts as they appear. The worker is told at once, since they and their page may be gone by the next look.
import { isSensitive } from '../control/index.js';
import { asShown, boxOf, clip, CUT_CONTEXT, firstOf, isVisible, isWithin, nearest, prop, squeeze, visibleText } from '../dom/index.js';

const URGENT = '[role=alert],[aria-live=assertive]';
const ALERTS = `${URGENT},[role=status],[aria-live=polite],output,[class*=toast i],[id*=toast i],[class*=snackbar i],[id*=snackbar i]`;
/** Some libraries make these live regions, but to open and close is their job. */
const LISTS = '[role=listbox],[role=menu]';
/** An alert is read this long after it changed. By then most replies have their snapshot, and it is not read at all. */
const READ_AFTER_MS = 50;
const TOUCHES_KEPT = 200;
const SIGHTINGS_KEPT = 20;
/** A live region with more text is a part of the page, such as a list of results. */
const ALERT_CHARS = 500;
const ALERT_LEVELS = 12;

/** @type {Map<Node, boolean>} What has changed since alerts were read, and whether its content has, or only an attribute. */
const touched = new Map();
/** @type {{id: number, el: Element, text: string}[]} */
let sightings = [];
let lastSighting = 0;
let timer = 0;
/** @type {{text: string}[]} */
let linesShown = [];

/** @param {Node} node @param {boolean} isNewContent */
export function noteTouch(node, isNewContent) {
  if (touched.size < TOUCHES_KEPT) touched.set(node, isNewContent || touched.get(node) === true);
  timer ||= setTimeout(readAlerts, READ_AFTER_MS);
}

/** A snapshot has shown these lines, and with them the alerts that are there now. @param {{text: string}[]} lines */
export function noteLinesShown(lines) {
  linesShown = lines;
  forgetTouches();
}

function forgetTouches() {
  clearTimeout(timer);
  timer = 0;
  touched.clear();
}

/** @param {Element} el @param {string} selector */
function matches(el, selector) {
  return el !== document.body && el !== document.documentElement && Element.prototype.matches.call(el, selector);
}

/** A toast that joins others in their region is an alert by itself. @param {Node} node @param {boolean} isNewContent */
function alertsAt(node, isNewContent) {
  const region = nearest(node, el => matches(el, ALERTS), ALERT_LEVELS);
  if (!(node instanceof Element)) return region ? [region] : [];
  if (region) return [isNewContent && !getComputedStyle(node).display.startsWith('inline') ? node : region];
  return firstOf(Element.prototype.querySelectorAll.call(node, ALERTS), SIGHTINGS_KEPT);
}

/** What is only announced to screen readers has a box of one pixel. @param {Element} el */
function wordsOf(el) {
  if (!prop(el, 'isConnected') || nearest(el, up => isSpeck(boxOf(up)), ALERT_LEVELS) || !isVisible(el)) return '';
  return squeeze(visibleText(el, { limit: ALERT_CHARS + CUT_CONTEXT, skip: isSensitive }));
}

/** @param {Element} el */
function isList(el) {
  return nearest(el, up => matches(up, LISTS), ALERT_LEVELS) !== null || Element.prototype.querySelector.call(el, LISTS) !== null;
}

/** @param {DOMRect} box */
function isSpeck({ width, height }) {
  return width === 1 && height === 1;
}

function readAlerts() {
  const found = [...touched].filter(([node]) => prop(node, 'isConnected'))
    .flatMap(([node, isNew]) => alertsAt(node, isNew).map(el => ({ el, isNew })));
  forgetTouches();
  /** @type {Element[]} */
  const read = [];
  for (const { el, isNew } of found.slice(0, SIGHTINGS_KEPT).sort((a, b) => Number(b.isNew) - Number(a.isNew))) {
    const text = read.some(other => isWithin(el, other) || isWithin(other, el)) || isList(el) ? '' : wordsOf(el);
    const isUrgent = nearest(el, up => matches(up, URGENT), ALERT_LEVELS) !== null;
    if (!text || text.length > ALERT_CHARS && !isUrgent || !isNew && isKnown(text)) continue;
    read.push(el);
    sight(el, clip(text, ALERT_CHARS), isUrgent);
  }
}

/** @param {string} text */
function isKnown(text) {
  const start = text.split(' ', 3).join(' ');
  return sightings.some(old => old.text.includes(text) || text.includes(old.text)) || linesShown.some(line => line.text.includes(start));
}

/** @param {Element} el @param {string} text @param {boolean} isUrgent */
function sight(el, text, isUrgent) {
  // A status that moves on has not come and gone, and "Saving…" is no outcome.
  const supersedes = isUrgent ? 0 : sightings.findLast(old => old.el === el)?.id;
  const isProgress = !isUrgent && /(…|\.\.\.)$/.test(text);
  sightings = [...sightings.slice(1 - SIGHTINGS_KEPT), { id: ++lastSighting, el, text }];
  /** @type {any} */ (globalThis).tabreinNotice?.(`alert ${JSON.stringify({ id: lastSighting, text, supersedes, isProgress })}`);
}

/** @param {boolean} forget @returns {Int[]} the ids of the sightings that still show @entry */
export function alertsOnShow(forget) {
  const shown = sightings.filter(({ el, text }) => wordsOf(el).includes(asShown(text).slice(0, ALERT_CHARS - 1)));
  sightings = forget ? [] : shown;
  return shown.map(({ id }) => id);
}

/** @param {string} selector @returns {Int[]} the ids of the sightings that are in or around a match of the CSS @entry */
export function alertsMatching(selector) {
  if (!CSS.supports(`selector(:is(${selector}))`)) return [];
  return sightings.filter(({ el }) => el.closest(`:is(${selector})`) ?? el.querySelector(`:is(${selector})`)).map(({ id }) => id);
}
