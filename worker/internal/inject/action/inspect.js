// Reads what checks and read steps ask about.
import {
  checkedState, chosenValues, facesOf, fitted, isControlByRole, isDisabled, isEditingHost, isSensitive, rawValue, wholeEditorText,
} from '../control/index.js';
import {
  areaInView, attr, clip, CUT_CONTEXT, cutOut, frameOwner, framesShown, isVisible, isWithin, nearest, pageRoot, Problem, prop, squeeze,
  visibleText, withMemo,
} from '../dom/index.js';
import { recordsToSay } from '../locate/labels.js';
import { locateForPlaywright } from '../locate/playwright.js';
import { matchSelector } from '../locate/selector.js';
import { matchTarget } from '../locate/target.js';
import { describe, elementOrPage, neverRead, subjectOf } from '../ref/index.js';
import { wasEdited } from './edits.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Located } from '../locate/playwright.js' */
/** @import { Subject } from '../ref/index.js' */

const QUOTED_CHARS = 160;

/** @param {Element} el */
function readable(el) {
  if (isSensitive(el)) throw neverRead(el, 'Check what the page does with it instead.');
  return rawValue(el, Infinity) ?? (el instanceof HTMLInputElement ? el.value : undefined);
}

/** Words stand for the control that they lie in or label. @param {Element} el */
function isEnabled(el) {
  const owner = nearest(el, up => up instanceof HTMLLabelElement || isControlByRole(up)) ?? el;
  return !isDisabled(owner instanceof HTMLLabelElement && owner.control || owner) && !nearest(el, up => attr(up, 'inert') !== null);
}

/** @typedef {{target: string, selector: string, use: Use, index: Int, count: Int}} Rematch how a subject was found */

/** The subject's control, or its successor if the page has drawn it anew. @param {Subject} subject @param {Rematch | null} again */
function current(subject, again) {
  try {
    return subjectOf(subject).control;
  } catch (error) {
    if (!again || subject.ref) throw error;
    const { target, selector, use, index } = again;
    const { count, handles } = selector ? matchSelector({ selector, most: index + 1 }) : matchTarget({ target, use, most: index + 1 });
    if (count !== again.count || !handles?.[index]) throw error;
    return subjectOf({ handle: handles[index] }).control;
  }
}

/** For an export. A ref is named by a call of its own. @param {Control} control @param {Rematch | null} again @returns {Located} */
function locatedBy(control, again) {
  if (!again || again.count !== 1) return {};
  const { target, use } = again;
  return withMemo(() => locateForPlaywright(control, use, !target ? undefined : target.includes(' in ') ? recordsToSay(control) : []));
}

/**
 * @param {{subject: Subject, again: Rematch | null, kind: 'visible' | 'enabled' | 'checked' | 'value'}} query
 * @returns {{holds?: boolean, values?: string[], located: Located}}
 * @entry
 */
export function stateOf({ subject, again, kind }) {
  const control = current(subject, again);
  if (kind === 'enabled') return { holds: isEnabled(control.el), located: locatedBy(control, again) };
  if (kind === 'visible') return { holds: facesOf(control.el).some(isVisible), located: locatedBy(control, again) };
  const field = fitted(control, kind === 'value' ? 'value' : 'check');
  const { el } = field;
  const state = kind === 'value' ? readable(el) : checkedState(el);
  const what = kind === 'value' ? kind : 'checked state';
  if (state === undefined) throw new Problem('CHECK_FAILED', `${describe(el)} has no ${what}.`, 'Name a field, or use a text check.');
  const located = locatedBy(field, again);
  if (kind === 'checked') return { holds: state === true, located };
  const text = String(state);
  // A list answers to its option's value, and to its label.
  return { values: el instanceof HTMLSelectElement ? [chosenValues(el).join(', '), text] : [text], located };
}

/** What is transparent further down the page is mostly waiting to be scrolled to. @param {Element} el */
function isFadedOut(el) {
  return getComputedStyle(el).opacity === '0' && areaInView(el) > 0;
}

/**
 * Whether the visible text holds the words, with the passage that does, or else its beginning.
 * @param {{subject?: Subject, again: Rematch | null, text: string}} query
 * @returns {{holds: boolean, quote: string, hasFrames?: boolean, located: Located}}
 * @entry
 */
export function searchVisibleText({ subject, again, text }) {
  const control = subject && current(subject, again);
  const root = control ? control.el : pageRoot();
  if (!root) return { holds: false, quote: '', located: {} };
  const wanted = squeeze(text);
  // A document that has opened in an editor is shown. What was typed there proves nothing.
  const skip = (/** @type {Element} */ el) => isSensitive(el) || el !== root && isEditingHost(el) && wasEdited(el) || isFadedOut(el);
  const read = (/** @type {boolean} */ asWritten) => squeeze(visibleText(root, { asWritten, skip }));
  let shown = read(false);
  // CSS may have changed the letter case.
  if (!shown.includes(wanted) && shown.toLowerCase().includes(wanted.toLowerCase())) shown = read(true);
  const at = shown.indexOf(wanted);
  const from = Math.max(0, (at < 0 ? shown.toLowerCase().indexOf(wanted.toLowerCase()) : at) - 40);
  const hasFrames = framesShown().some(id => isWithin(frameOwner(id) ?? null, root));
  const spread = at < 0 || !prop(root, 'textContent').includes(wanted);
  const recased = at >= 0 && spread && !squeeze(prop(root, 'textContent')).includes(wanted) && !read(true).includes(wanted);
  const located = { ...control && locatedBy(control, again), spread, recased };
  return { holds: at >= 0, quote: cutOut(shown, from, from + QUOTED_CHARS - 1), hasFrames, located };
}

/** @param {{subject?: Subject, limit: Int}} query @returns {Promise<string>} @entry */
export async function readText({ subject, limit }) {
  const root = elementOrPage(subject);
  if (!root) return '';
  const drawn = readable(root) ?? visibleText(root, { limit: limit + CUT_CONTEXT, skip: isSensitive });
  return clip(await wholeEditorText(root, limit + CUT_CONTEXT) ?? drawn, limit);
}
