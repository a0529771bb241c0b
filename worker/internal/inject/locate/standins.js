// Lists the controls that have the role and the place of a missing target. Whether one is the same control is for the caller to judge.
import { attributes, captionOf, controlName, CONTROL_ROLES, fitsUse, isDangerous, isDisabled, purposeOf } from '../control/index.js';
import { pageRoot, squeeze, withMemo } from '../dom/index.js';
import { fingerprintOf } from '../ref/index.js';
import { isReachable } from './aliases.js';
import { preferenceOf } from './equals.js';
import { labelledRecordsOf } from './labels.js';
import { ROLE_WORDS, targetMatcher } from './target.js';
import { placedIn } from './within.js';

/** @import { Use } from '../control/index.js' */
/** @typedef {ReturnType<typeof targetMatcher>} Matcher */
/** @typedef {{roleWord: string, was: string, place: string}} Reading roleWord and place are as written, with their spaces and " in " */

const NAME_CHARS = 100;

/** Each way to part a target into a role, a name and a place. @param {string} target @param {Matcher} matcher @returns {Reading[]} */
function readingsOf(target, matcher) {
  const cuts = [...target.matchAll(/(?= in )/g)].map(({ index }) => index);
  return [...cuts, target.length].flatMap(cut => {
    const [words, place] = [target.slice(0, cut), target.slice(cut)];
    const [, first = '', rest] = words.match(/^(\S+ )(.+)$/) ?? [];
    const role = roleNamed(first);
    // With a capital it may begin a name, as in "Select all".
    const isRole = (CONTROL_ROLES.has(role) || role === 'clickable') && (first === first.toLowerCase() || rest.startsWith('"'));
    return { roleWord: isRole ? first : '', was: isRole ? rest.replace(/^"(.*)"$/, '$1') : words, place };
  // Where the words before a place still name something, the place is one: it is no part of the name.
  }).filter(({ place }, _, all) => place || !all.some(other => other.place && matcher.find(other.roleWord + other.was)));
}

const roleNamed = (/** @type {string} */ word) => ROLE_WORDS.get(word.trim().toLowerCase()) ?? word.trim().toLowerCase();

/**
 * @typedef {{was: string, name: string, target: string, for: string, markup: string, record: string, language: string, preference: Int,
 *   isData: boolean, isDangerous: boolean, isTaken: boolean, isCommon: boolean, isElsewhere: boolean}} StandIn
 * @go protocol.StandIn
 */

/**
 * @param {{target: string, use: Use, others: string[], most: Int}} query
 * @returns {StandIn[]} more than `most` only to say that there are too many
 * @entry
 */
export function standIns({ target, use, others, most }) {
  return withMemo(() => {
    if (!pageRoot()) return [];
    const matcher = targetMatcher(use);
    const usable = matcher.candidates.map(({ control }) => control)
      .filter(control => fitsUse(control, use) && isReachable(control.el) && !isDisabled(control.el));
    const taken = new Set(others.flatMap(other => matcher.find(other)?.controls ?? []).map(({ el }) => el));
    return readingsOf(squeeze(target), matcher).flatMap(({ roleWord, was, place }) => {
      const role = roleNamed(roleWord);
      const ofRole = usable.filter(({ kind }) => !role || kind === role || role === 'textbox' && kind === 'searchbox');
      const isElsewhere = Boolean(place && matcher.find(roleWord + was));
      return (place ? placedIn(ofRole, place.slice(' in '.length)) : ofRole).slice(0, most + 1).flatMap(control => {
        const { el } = control;
        // A required field's star would make a target match any start.
        const name = (controlName(control, false) || captionOf(el)[0] || '').replace(/[\s*:]+$/, '');
        if (!name || name.length > NAME_CHARS) return [];
        const mended = roleWord + (target.startsWith(`${roleWord}"`) ? `"${name}"` : name) + place;
        const found = matcher.find(mended)?.controls ?? [];
        const isSole = found.some(each => each.el === el) &&
          found.every(each => each.el === el || preferenceOf(each) < preferenceOf(control));
        const { records, isOwn } = labelledRecordsOf(control);
        return {
          was, name, target: isSole ? mended : '', for: purposeOf(control), preference: preferenceOf(control),
          markup: `${attributes(el, ['id', 'name', 'data-testid'])} ${el instanceof HTMLAnchorElement ? el.pathname : ''}`.slice(0, 300),
          record: !place && records.length ? fingerprintOf(control).record?.words.join(' ').slice(0, 300) || name : '',
          language: el.closest('[lang]')?.getAttribute('lang') ?? '',
          isData: isOwn, isDangerous: isDangerous(el), isTaken: taken.has(el),
          isElsewhere, isCommon: isElsewhere && (matcher.find(name)?.all.length ?? 0) > 1,
        };
      });
    });
  });
}
