// The controls that a model may pick among, in words that hold no field's value.
import { captionOf, controlName, fitsUse, hintOf, isDisabled, placeholderOf, popupAround } from '../control/index.js';
import { clip, fold, pageRoot, squeeze } from '../dom/index.js';
import { fingerprintOf, quote, refFor, subjectOf } from '../ref/index.js';
import { isReachable } from './aliases.js';
import { closeness } from './nearest.js';
import { targetMatcher } from './target.js';

/** @import { Control, Use } from '../control/index.js' */

/** A control by its role, words and surroundings. @param {Control} control */
export function valueFreeWords(control) {
  const { el } = control;
  const name = controlName(control, false) || (control.holds ? '' : captionOf(el)[0] ?? `~${hintOf(el)}`);
  const placeholder = squeeze(placeholderOf(el));
  const words = fingerprintOf(control).record?.words.join(' ');
  return [
    control.kind, isDisabled(el) && 'disabled', name && quote(name, 100),
    placeholder && placeholder !== name && `(${clip(placeholder, 60)})`,
    words && `in ${quote(words, 120)}`, popupAround(el) && 'in the open dialog or menu',
  ].filter(Boolean).join(' ');
}

/** @typedef {{ref: Int, control: string, score: number}} Scored */

/**
 * In reading order: the elements with the handles, or without any the controls that fit the use. Of more than `most`, those whose words
 * come closest.
 * @param {{target: string, use: Use, handles?: Int[], most: Int}} query
 * @returns {Scored[]}
 * @entry
 */
export function candidatesToChoose({ target, use, handles, most }) {
  if (!pageRoot()) return [];
  const wanted = fold(target);
  const scored = handles?.map(handle => ({ control: subjectOf({ handle }).control, score: 0 })) ??
    targetMatcher(use).candidates.filter(({ control }) => fitsUse(control, use) && isReachable(control.el))
      .map(({ control, folded }) => ({ control, score: closeness(wanted, folded) }));
  const kept = new Set(scored.toSorted((a, b) => b.score - a.score).slice(0, most));
  return scored.filter(each => kept.has(each))
    .map(({ control, score }) => ({ ref: refFor(control), control: valueFreeWords(control), score }));
}
