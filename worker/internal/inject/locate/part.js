// The last way to name a control: by a part of its name that stands apart, where the rest does not change what the control does.
import { checkedState, isDangerous, labelsOf, purposeOf } from '../control/index.js';
import { anyOf, attr, fold, foldFor, hasWords, prop, squeeze, tagOf, visibleText, withoutNumber } from '../dom/index.js';

/** @import { Control } from '../control/index.js' */

const LABEL_CHARS = 300;
const BADGE_CHARS = 20;
/** What follows these says what a command acts on, or undoes it. */
export const WIDENS = /^(all|every\w*|each|entire|whole|and|also|with|including|not?|never|except|unless|then)\b/i;
const DESTROYS = /\b(delete|remove|erase|purge|wipe|destroy|drop|kill|discard|reset|revoke|trash)\b/i;
const COMMANDS = `accept add approve archive ban block buy cancel clear close confirm copy deactivate decline disable duplicate edit enable
  follow hide leave mark merge move pay publish refund reject restore run save send show sign start stop subscribe suspend
  assign do install link lock pin share update`.split(/\s+/);
const COMMAND = new RegExp(String.raw`^(un)?(${COMMANDS.join('|')})\b`, 'i');
const BREAK = anyOf([/[()[\]{}<>"“”|·•\n\t]/, /[:,] /, / [-–—/›»] /]);
/** Two words or more, and the one by which a name goes on to say what they are for. */
const PURPOSE = /^(\S+(?: \S+)+?) (?=(to|for|when|if) )/;
const LONE_WORD = /^\p{Lu}\p{L}*$/u;
const PROMPT = /^(please )?(enter|type|choose|select) (your |the |an? )?/;
/** What says only how many, or in which file format. */
const NEUTRAL = /^(\P{L}*|[A-Z]{3,4})$/u;
const ADDRESS = /[\w.+-]+@[\w.-]+\w/g;

/** A count, or a few words on a patch of their own. @param {Element} el */
function isBadge(el) {
  const text = squeeze(prop(el, 'textContent'));
  if (!hasWords(text) || text.length > BADGE_CHARS || tagOf(el) === 'mark') return false;
  const { backgroundColor, borderLeftWidth } = getComputedStyle(el);
  return !/\p{L}/u.test(text) || backgroundColor !== 'rgba(0, 0, 0, 0)' || borderLeftWidth !== '0px';
}

/** @param {string} text */
const phrasesIn = text => text.replace(ADDRESS, '($&)').split(BREAK).map(squeeze).filter(hasWords);

/** Each name as its phrases, and so what the control shows, less its badges. @param {Control} control @param {string[]} names */
function readingsOf(control, names) {
  const { el, holds } = control;
  const purpose = purposeOf(control);
  const faces = [...holds || tagOf(el) === 'select' ? [] : [el], ...labelsOf(el)];
  const shown = faces.map(face => visibleText(face, { limit: LABEL_CHARS, skip: part => part !== face && isBadge(part) }));
  // "Username or email" asks for either.
  const either = purpose === 'entry' ? names.filter(name => /^\S+ or /.test(name)).flatMap(name => name.split(' or ', 2)) : [];
  const explained = ['entry', 'page'].includes(purpose) ? names.map(name => name.replace(PURPOSE, '$1\n')) : [];
  return [...names, ...shown, ...either, ...explained].map(phrasesIn);
}

/** @param {Control} control @param {string[]} phrases @param {number} at the phrase that was given */
function saysEnough(control, phrases, at) {
  const { el, kind } = control;
  const [given, rest] = [phrases[at], phrases.toSpliced(at, 1)];
  if (rest.some(phrase => WIDENS.test(phrase) || COMMAND.test(phrase))) return false;
  const purpose = purposeOf(control);
  const opens = attr(el, 'aria-haspopup') !== null || attr(el, 'aria-expanded') !== null;
  // A command's other words say how it acts, and its verb alone does not say on what.
  if (!opens && purpose !== 'entry' && (COMMAND.test(given) || purpose === 'command' && kind !== 'clickable')) {
    return at === 0 && given.includes(' ') && (/\d/.test(given) || rest.every(phrase => NEUTRAL.test(phrase)));
  }
  // What leads may be a verb that is not listed, as in "Refund (ORD-27)", or turn a box's meaning round, as in "Opt out: news".
  const isTitle = purpose === 'page' && given.split(' ').length > 2;
  return at === 0 || isTitle || !LONE_WORD.test(phrases[0]) && (checkedState(el) === undefined || given.includes('@'));
}

/**
 * Whether the words are a phrase of one of the control's names, or for a field what its prompt asks for.
 * @param {Control} control @param {string[]} names @param {string} words
 */
export function isPartOfName(control, names, words) {
  const folded = foldFor(words);
  const wanted = folded(words);
  if (!names.some(name => fold(name).includes(fold(words)))) return false;
  const isEntry = purposeOf(control) === 'entry';
  if (!isEntry && (isDangerous(control.el) || names.some(name => DESTROYS.test(name)))) return false;
  const asked = phrasesIn(words).map(folded);
  const isAt = (/** @type {string[]} */ phrases, /** @type {number} */ at) => asked.length > 1
    ? asked.every((phrase, i) => folded(phrases[at + i] ?? '') === phrase)
    : [phrases[at], withoutNumber(phrases[at]), isEntry ? folded(phrases[at]).replace(PROMPT, '') : ''].map(folded).includes(wanted);
  return asked.length > 0 && readingsOf(control, names).some(phrases => phrases.some((_, at) => isAt(phrases, at) &&
    saysEnough(control, phrases.toSpliced(at, asked.length, phrases.slice(at, at + asked.length).join(' ')), at)));
}
