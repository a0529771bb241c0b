// Tells what has happened that no line shows: what was selected, scrolled or moved.
import { isSensitive } from '../control/index.js';
import {
  boxOf, cutOut, elementAt, focusedElement, isInline, nearest, prop, squeeze, surviving, tagOf, visibleText, weakly,
} from '../dom/index.js';
import { describe, quote } from '../ref/index.js';

/** @import { Seen } from './diff.js' */

/** A smaller shift is an effect of hovering or pressing. */
const LEAST_MOVE = 4;
const SCROLLERS_KEPT = 3;
const SELECTION_CHARS = 200;
const PASSAGE_CHARS = 20_000;

/** @type {Set<WeakRef<Element>>} */
const scrolled = new Set();
/** @type {WeakMap<Element, string>} */
const positions = new WeakMap();
let pagePosition = '0,0';
let selection = '';
/** @type {{el: WeakRef<Element>, box: DOMRect} | undefined} */
let pressed;

/** @param {Event} event */
function noteScroll({ target }) {
  if (target instanceof Element && scrolled.size < SCROLLERS_KEPT) scrolled.add(weakly(target));
}

/** @param {Event} event */
function notePress(event) {
  const el = event.isTrusted && event.composedPath()[0];
  if (el instanceof Element) pressed = { el: weakly(el), box: boxOf(el) };
}

/** @param {Node} root */
export function watchMotion(root) {
  root.addEventListener('scroll', noteScroll, true);
  root.addEventListener('pointerdown', notePress, true);
}

/** @param {Element | null} el */
function positionOf(el) {
  return `${Math.round(el?.scrollLeft ?? 0)},${Math.round(el?.scrollTop ?? 0)}`;
}

/** The selected words, cut from the visible text around them. */
function selectedWords() {
  const field = focusedElement();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const [start, end] = [field.selectionStart ?? 0, field.selectionEnd ?? 0];
    if (start < end) return isSensitive(field) ? '' : cutOut(field.value, start, Math.min(end, start + SELECTION_CHARS));
  }
  const chosen = getSelection();
  if (chosen?.type !== 'Range') return '';
  const words = squeeze(chosen.toString());
  const block = nearest(chosen.getRangeAt(0).commonAncestorContainer, el => !isInline(getComputedStyle(el).display));
  const passage = words && block ? squeeze(visibleText(block, { limit: PASSAGE_CHARS, skip: isSensitive })) : '';
  const at = passage.indexOf(words.slice(0, SELECTION_CHARS));
  return !words ? '' : at < 0 ? '…' : cutOut(passage, at, at + Math.min(words.length, SELECTION_CHARS));
}

/** @param {Element} el @param {string} name */
function scrollNote(el, name) {
  const share = (/** @type {number} */ at, /** @type {number} */ room) => `${Math.round(100 * Math.abs(at) / Math.max(1, room))}%`;
  const across = el.scrollLeft ? `, ${share(el.scrollLeft, el.scrollWidth - el.clientWidth)} across` : '';
  return `${name} scrolled to ${share(el.scrollTop, el.scrollHeight - el.clientHeight)}${across}`;
}

/** @param {number} a @param {number} b */
function differ(a, b) {
  return Math.abs(a - b) >= LEAST_MOVE;
}

function pressNote() {
  const el = pressed?.el.deref();
  if (!pressed || !el || !prop(el, 'isConnected')) return '';
  const [was, { left, top, width, height }] = [pressed.box, boxOf(el)];
  if (!width && !height) return '';
  const middle = `${Math.round(left + width / 2)},${Math.round(top + height / 2)}`;
  if (differ(left + width / 2, was.left + was.width / 2) || differ(top + height / 2, was.top + was.height / 2)) {
    const size = differ(width, was.width) || differ(height, was.height) ? `, and is ${Math.round(width)}×${Math.round(height)}` : '';
    return `${describe(el)} moved to ${middle}${size}`;
  }
  return tagOf(elementAt(left + width / 2, top + height / 2) ?? el) === 'canvas' ? 'the canvas may show something new' : '';
}

/** A ticker or a spinner moves by itself. @param {[Seen, Seen][]} same */
function shiftNote(same) {
  const shifted = same.filter(([old, now]) => old.orderedIn && (differ(old.box.left, now.box.left) || differ(old.box.top, now.box.top)));
  const first = shifted[0]?.[1];
  if (!first || nearest(first.node.deref() ?? null, el => el.getAnimations().length)) return '';
  const others = shifted.length > 1 ? ` and ${shifted.length - 1} more lines` : '';
  return `${quote(first.text, 60)}${others} moved to ${Math.round(first.box.left)},${Math.round(first.box.top)}`;
}

/**
 * What has happened since the last look, which this one becomes.
 * @param {[Seen, Seen][]} [same] the lines, then and now, of a page on which none has changed
 * @returns {{selected: string, motion: string[]}}
 */
export function takeMotion(same) {
  const page = document.scrollingElement;
  const regions = surviving(scrolled).filter(el => prop(el, 'isConnected') && positionOf(el) !== positions.get(el));
  const scrolls = !same ? [] : regions.map(el => scrollNote(el, describe(el)));
  if (same && page && positionOf(page) !== pagePosition) scrolls.unshift(scrollNote(page, window === top ? 'the page' : 'a frame'));
  const motion = [...scrolls, same ? pressNote() || (scrolls.length ? '' : shiftNote(same)) : ''].filter(Boolean);
  const words = selectedWords();
  const selected = words && words !== selection ? `selected ${quote(words)}` : '';

  for (const el of regions) positions.set(el, positionOf(el));
  scrolled.clear();
  [pagePosition, selection, pressed] = [positionOf(page), words, undefined];
  return { selected, motion };
}
