// What an audit reports, and how it names an element.
import { asControl, isSensitive } from '../control/index.js';
import { attr, clip, firstClassOf, squeeze, tagOf, visibleLine } from '../dom/index.js';
import { quote, refFor } from '../ref/index.js';

/** @typedef {{rule: string, message: string, ref?: string, weight: number}} Fault a heavier one is worse */
/** @typedef {{rule: string, weight: number, el?: Element, says: string}} Noted `says` follows the element's name */
/** @typedef {{faults: Fault[], total: Int}} Faults */

const FAULTS_LISTED = 40;
/** So that one rule does not crowd out the others. */
const FAULTS_PER_RULE = 8;

/** As a developer would look for it in the source: button.save "Save". @param {Element} el */
export function sourceName(el) {
  const mark = attr(el, 'id') ? `#${attr(el, 'id')}` : firstClassOf(el) && `.${firstClassOf(el)}`;
  const words = ['html', 'body'].includes(tagOf(el)) ? '' : visibleLine(el, 1000, isSensitive);
  return `${clip(squeeze(tagOf(el) + mark), 60)}${words && ` ${quote(words, 40)}`}`;
}

/** The worst, with refs. @param {Noted[]} noted @returns {Faults} */
export function worstOf(noted) {
  const byWeight = (/** @type {Noted} */ a, /** @type {Noted} */ b) => b.weight - a.weight;
  const listed = [...Map.groupBy(noted.toSorted(byWeight), ({ rule }) => rule).values()].flatMap(list => list.slice(0, FAULTS_PER_RULE));
  const faults = listed.sort(byWeight).slice(0, FAULTS_LISTED).map(({ rule, weight, el, says }) => {
    if (!el) return { rule, weight, message: says };
    const ref = el === document.documentElement || !el.isConnected ? undefined : String(refFor({ ...asControl(el), el }));
    return { rule, weight, ref, message: `${sourceName(el)} ${says}` };
  });
  return { faults, total: noted.length };
}
