// Says where a slider stands, and how keys and the pointer move it.
import { asControl, rawValue, roleOf } from '../control/index.js';
import { attr, boxOf, fold, nearest, parentOf, Problem } from '../dom/index.js';
import { describe, failure, quote, remember } from '../ref/index.js';
import { requireEnabled } from './aim.js';
import { actOn, lastActedOn } from './pointer.js';

/** A track is at least this long, in pixels, and a thumb is shorter. */
const TRACK_LENGTH = 50;

/** @type {AbortController | undefined} */
let longStep;

/** @param {string | null} text @returns {number} NaN unless it has exactly one number */
function numberIn(text) {
  const numbers = text?.replace('−', '-').replace(/(?<=\d),(?=\d{3}\b)/g, '').match(/-?\d*\.?\d+/g);
  return numbers?.length === 1 ? Number(numbers[0]) : NaN;
}

/** @param {string | null} text */
function plainNumber(text) {
  return text?.trim() ? Number(text) : NaN;
}

/** @param {Element} el */
function scaleOf(el) {
  const [now, min, max] = el instanceof HTMLInputElement
    ? [el.value, el.min || '0', el.max || '100']
    : ['now', 'min', 'max'].map(name => attr(el, `aria-value${name}`));
  return { now: plainNumber(now), min: plainNumber(min), max: plainNumber(max), text: attr(el, 'aria-valuetext') };
}

/**
 * How far the slider is from the value; NaN if that is words. Its number may be only an index or a share, so a number
 * that it shows comes first.
 * @param {Element} el @param {string} value @returns {{gap: number, isOwnScale: boolean}}
 */
function gapTo(el, value) {
  const { now, min, max, text } = scaleOf(el);
  if (text !== null && fold(text) === fold(value)) return { gap: 0, isOwnScale: false };
  const shown = numberIn(text);
  const isInRange = !(plainNumber(value) < min || plainNumber(value) > max);
  const isOwnScale = Number.isNaN(shown) ? text === null || !Number.isNaN(plainNumber(value))
    : shown === now || !Number.isNaN(plainNumber(value)) && isInRange && Number.isNaN(plainNumber(text));
  return { gap: numberIn(value) - (isOwnScale ? now : shown), isOwnScale };
}

/** Makes the slider the control that is read back, and refuses what it cannot reach. @param {Element} el @param {string} value */
export function beginSlide(el, value) {
  actOn({ handle: remember(asControl(el)) }, 'any');
  requireEnabled(el);
  if (attr(el, 'aria-readonly') === 'true') {
    throw new Problem('DISABLED', `${describe(el)} is read-only.`, 'Do first what unlocks it.', true);
  }
  const { now, min, max, text } = scaleOf(el);
  const { gap, isOwnScale } = gapTo(el, value);
  if (Number.isNaN(now) && text === null) throw failure(el, 'does not say where it stands.', 'Press arrow keys on it, or drag it.');
  if (!value.trim() || isOwnScale && (Number.isNaN(gap) || numberIn(value) < min || numberIn(value) > max)) {
    throw failure(el, 'does not take that value.', `Give a number${min <= max ? ` from ${min} to ${max}` : ''}.`);
  }
}

/** What the pointer takes hold of, and the direction in which the value grows. @param {Element} el */
function geometryOf(el) {
  const lengthOf = (/** @type {Element} */ part) => Math.max(boxOf(part).width, boxOf(part).height);
  // Kits keep a native input out of sight, inside the thumb that they draw.
  const { clip, clipPath, direction, writingMode } = getComputedStyle(el);
  const isOutOfSight = el instanceof HTMLInputElement && (clip !== 'auto' || clipPath !== 'none' || lengthOf(parentOf(el) ?? el) <= 1);
  const thumb = isOutOfSight && nearest(parentOf(el), up => lengthOf(up) > 1, 2) || el;
  const track = nearest(thumb, up => lengthOf(up) >= TRACK_LENGTH) ?? thumb;
  const isTurned = writingMode.startsWith('vertical');
  const isVertical = isTurned || attr(el, 'aria-orientation') === 'vertical';
  const isBackward = isVertical ? !isTurned || direction === 'rtl' : direction === 'rtl';
  return { thumb, isVertical, isBackward, length: boxOf(track)[isVertical ? 'height' : 'width'] };
}

/**
 * @typedef {object} Slider
 * @property {Int} handle
 * @property {Int} thumb a handle
 * @property {string} name
 * @property {string} value as fill takes it
 * @property {string} shown
 * @property {boolean} isThere
 * @property {number} gap 0 if the value is words
 * @property {string[]} keys the one that likely lowers it and the one that raises it; none if it takes no focus
 * @property {boolean} isVertical
 * @property {number} length of its track
 * @property {number} pixels how far the pointer likely goes for a gap of 1
 */

/** @param {string} value @returns {Slider} @entry */
export function readSlider(value) {
  longStep?.abort();
  const el = lastActedOn();
  if (!el || roleOf(el) !== 'slider') {
    throw new Problem('ACTION_FAILED', 'The page removed the slider as it moved.', 'Look at the page before you repeat this.');
  }
  const { min, max, text } = scaleOf(el);
  const { gap, isOwnScale } = gapTo(el, value);
  const { thumb, isVertical, isBackward, length } = geometryOf(el);
  const keys = isVertical ? ['ArrowUp', 'ArrowDown'] : ['ArrowLeft', 'ArrowRight'];
  const takesFocus = el instanceof HTMLInputElement || el instanceof HTMLButtonElement || attr(el, 'tabindex') !== null;
  const shown = text ?? rawValue(el) ?? '';
  return {
    handle: remember(asControl(el)), thumb: remember(asControl(thumb)), name: describe(el), value: shown, shown: quote(shown, 60),
    isThere: Math.abs(gap) < 1e-9, gap: gap || 0, keys: takesFocus ? isBackward ? keys.reverse() : keys : [], isVertical, length,
    pixels: (isBackward ? -1 : 1) * length / (isOwnScale && max - min || 100),
  };
}

/**
 * Makes the next arrow key take a native slider all the way, so that the page gets one change and not each value between.
 * A page that handles the key itself is left to it.
 * @param {string} value
 * @entry
 */
export function lengthenNextStep(value) {
  const el = lastActedOn();
  if (!(el instanceof HTMLInputElement)) return;
  const { gap, isOwnScale } = gapTo(el, value);
  const { min, max } = scaleOf(el);
  const step = el.step === 'any' ? (max - min) / 100 : Number(el.step) || 1;
  if (!isOwnScale || !(Math.abs(gap) > step)) return;
  longStep = new AbortController();
  addEventListener('keydown', ({ isTrusted, defaultPrevented }) => {
    if (isTrusted && !defaultPrevented) el.value = String(Number((numberIn(value) - Math.sign(gap) * step).toPrecision(12)));
  }, { once: true, signal: longStep.signal });
}
