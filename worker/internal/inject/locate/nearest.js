// The controls to offer for words that match none.
import { fitsUse } from '../control/index.js';
import { fold } from '../dom/index.js';
import { offered } from '../ref/index.js';
import { isReachable } from './aliases.js';

/** @import { Use } from '../control/index.js' */
/** @import { Candidate } from './aliases.js' */

const CANDIDATES_LISTED = 6;

/** The best Dice coefficient over letter pairs, raised where one holds the other. @param {string} wanted @param {string[]} labels */
export function closeness(wanted, labels) {
  const pairs = (/** @type {string} */ text) => new Set([...text.slice(1, 80)].map((letter, i) => text[i] + letter));
  const ours = pairs(wanted);
  return Math.max(0, ...labels.map(label => 2 * ours.intersection(pairs(label)).size / (ours.size + pairs(label).size || 1) +
    (label.length > 2 && (wanted.includes(label) || label.includes(wanted)) ? 0.5 : 0)));
}

/** The controls whose words come closest. @param {Candidate[]} candidates @param {string} words @param {Use} use */
export function closest(candidates, words, use) {
  const wanted = fold(words);
  const scored = candidates.map(({ control, folded }) =>
    ({ control, score: closeness(wanted, folded) + (use !== 'any' && use !== 'text' && fitsUse(control, use) ? 0.31 : 0) }));
  return scored.filter(({ score }) => score > 0.3).sort((a, b) => b.score - a.score).slice(0, 4 * CANDIDATES_LISTED)
    .filter(({ control }) => isReachable(control.el)).slice(0, CANDIDATES_LISTED)
    .map(({ control, score }) => ({ score, text: offered(control) }));
}
