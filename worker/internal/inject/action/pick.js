// Which of a list's options a value means.
import { fold, foldFor, Problem, squeeze, startMeantBy, withoutNumber } from '../dom/index.js';
import { describe, quote } from '../ref/index.js';
import { titleOf } from './options.js';

/** @import { Option } from './options.js' */

export const OPTIONS_NAMED = 15;

/** Those that match by value, else by label, else by a part of it. @template {Option} T @param {T[]} options @param {string} wanted */
export function matching(options, wanted) {
  const folded = foldFor(wanted);
  // A snapshot escapes a label's commas, and cuts a long one.
  const written = squeeze(wanted).replace(/\\(?=[,{}[])/g, '');
  const start = startMeantBy(written) || undefined;
  /** @type {((option: Option) => boolean)[]} */
  const tests = [
    o => o.value === wanted, o => o.label === squeeze(wanted), o => folded(o.label) === folded(wanted),
    o => fold(o.label).startsWith(fold(wanted)) && folded(titleOf(o)) === folded(wanted),
    o => folded(withoutNumber(o.label)) === folded(wanted), o => o.label === written || start !== undefined && o.label.startsWith(start),
    // Only a native list shows all its options at once, so that no closer one can be further down.
    o => o.el instanceof HTMLOptionElement && folded(o.label.split(/ [-–—] /)[0]) === folded(wanted) &&
      !options.some(other => other !== o && fold(other.label).includes(fold(wanted))),
  ];
  return tests.values().map(test => options.filter(test)).find(matches => matches.length) ?? [];
}

/**
 * @template {Option} T @param {T[]} options @param {string} wanted @param {Element} list
 * @param {string[]} [labels] all that the list has shown
 */
export function pick(options, wanted, list, labels = options.map(({ label }) => label)) {
  const found = matching(options, wanted);
  if (found.length > 1 && found.some(({ value }) => value === null || value !== found[0].value)) {
    const values = found.slice(0, OPTIONS_NAMED).map(({ el, value }) => (value === null ? describe(el) : quote(value, 40)));
    throw new Problem('AMBIGUOUS_TARGET', `${found.length} options of ${describe(list)} match ${quote(wanted)}: ${values.join(', ')}.`,
      'Give the value of the one you mean, or click it.');
  }
  if (found.length) return found[0];
  const near = labels.filter(label => fold(label).includes(fold(wanted)));
  const named = (near.length ? near : labels).slice(0, OPTIONS_NAMED).map(label => quote(label, 40));
  const end = labels.length > named.length ? ', …' : '.';
  const hint = named.length ? `It has ${named.join(', ')}${end}` : 'It shows no options; click it and look.';
  throw new Problem('NOT_FOUND', `${describe(list)} has no option ${quote(wanted)}.`, hint, true);
}

/**
 * A snapshot shows labels, and the value that was given may be another option's label.
 * @param {Option} picked @param {string} wanted @param {{label: string}[]} options
 */
export function valueNote({ label }, wanted, options) {
  const isMistakable = label !== squeeze(wanted) && options.some(option => squeeze(option.label) === squeeze(wanted));
  return isMistakable ? `it chose ${quote(label, 60)} by its value; another option has that value as its label` : undefined;
}
