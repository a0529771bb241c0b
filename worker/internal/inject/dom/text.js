// Text as a person sees it.
import { asShown } from './cut.js';
import { prop } from './getter.js';
import { isSeen } from './ink.js';
import { isInline } from './layout.js';
import { eachLaidOut } from './sight.js';
import { tagOf } from './tree.js';
import { xmlRootOf, xmlText } from './xml.js';

/** Control characters, and those that reorder or hide text. Joiners stay: scripts and emoji need them. */
const UNPRINTABLE = /[\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
/** An id runs on over its dashes and dots. Scripts that set no spaces have no word edges to respect. */
const WORD_START = /^[-_.]?[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{N}]/u;
const WORD_END = /[\p{sc=Latn}\p{sc=Cyrl}\p{sc=Grek}\p{N}][-_.]?$/u;

/** @param {string} text */
export function printable(text) {
  return text.replace(UNPRINTABLE, '');
}

/** One line, with single spaces. @param {string} text */
export function squeeze(text) {
  return /[^ -~]|  /.test(text) ? printable(text).replace(/[\s\x85]+/g, ' ').trim() : text.trim();
}

/** @param {RegExp[]} patterns */
export function anyOf(patterns, flags = '') {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** Whether it has a letter or a digit. @param {string} text */
export function hasWords(text) {
  return text !== '' && /[\p{L}\p{N}]/u.test(text);
}

/** In lower case and with straight quotes, as words are typed. @param {string} text */
export function typedForm(text) {
  return text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** For comparing words: without case, spacing and marks at either end. @param {string} text */
export function fold(text) {
  const plain = typedForm(squeeze(asShown(text)).normalize('NFKC'));
  // A number keeps its sign, and a name such as C++ or A- its last marks.
  const start = plain.search(/[-+−±<>≤≥=~.\p{Sc}]+ ?\p{N}|[\p{L}\p{N}]/u);
  if (start < 0) return plain;
  const last = plain.search(/[\p{L}\p{N}\p{M}][^\p{L}\p{N}\p{M}]*$/u);
  const end = plain.slice(last);
  const hasMinus = end.length > 1 && /^.[-−–](?![-−–>])/u.test(end) && !/^[-−–]/.test(plain);
  return plain.slice(start, last) + end.match(/^\p{N} ?[%\p{Sc}]|^.[+#]{0,2}/u)?.[0] + (hasMinus ? '-' : '');
}

const NUMBERED = /^[^\p{L}\p{N}]*# ?\p{N}/u;

/**
 * The fold for comparing with these words: "12" may mean #12, but "#12" means no other 12.
 * @param {string} words @returns {(text: string) => string}
 */
export function foldFor(words) {
  return NUMBERED.test(words) ? text => (NUMBERED.test(text) ? '#' : '') + fold(text).replace(/# (?=\p{N})/gu, '#') : fold;
}

/**
 * 2 if the words are one of the parts, 1 if they stand in them as whole words, else 0.
 * @param {string[]} texts @param {string} words folded
 */
export function wordMatch(texts, words, folded = fold) {
  const parts = texts.map(folded);
  if (parts.includes(words)) return 2;
  const text = parts.join(' ');
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    const runsOn = WORD_END.test(text.slice(Math.max(0, at - 2), at)) && WORD_START.test(words) ||
      WORD_END.test(words) && WORD_START.test(text.slice(end, end + 2));
    if (!runsOn) return 1;
  }
  return 0;
}

/** @param {string} text @param {string} transform a CSS text-transform */
export function transformed(text, transform) {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize' ? text.replace(/(?<![\p{L}\p{N}'’])\p{L}/gu, letter => letter.toUpperCase()) : text;
}

/** @param {CSSStyleDeclaration} style */
export function keepsSpaces(style) {
  return style.getPropertyValue('white-space-collapse') !== 'collapse';
}

/** The property that marks squares as those of a video's mask. */
export const OUR_MASK = '--tabrein-mask';

/** Whether the page draws text as dots. @param {CSSStyleDeclaration} style */
export function isMasked(style) {
  const shape = style.getPropertyValue('-webkit-text-security');
  return shape !== '' && shape !== 'none' && !(shape === 'square' && style.getPropertyValue(OUR_MASK));
}

/** @param {Element} el */
export function isEditable(el) {
  return el instanceof HTMLElement && (el.isContentEditable === true || Boolean(/** @type {any} */ (el).editContext));
}

/** @param {Element} el @returns {el is HTMLInputElement & {type: 'button' | 'submit' | 'reset'}} */
export function isButtonInput(el) {
  return el instanceof HTMLInputElement && ['button', 'submit', 'reset'].includes(el.type);
}

/**
 * The visible text under `root`, a line per block and a tab between cells, without field values.
 * @param {Element} root
 * @param {{limit?: number, asWritten?: boolean, unseenToo?: boolean, buttonsApart?: boolean,
 *   skip?: (el: Element) => boolean}} [options]
 *   limit: stop once there are more characters than this; asWritten: ignore text-transform; unseenToo: all that is laid out.
 */
export function visibleText(root, { limit = Infinity, asWritten = false, unseenToo = false, buttonsApart = false, skip } = {}) {
  const data = xmlRootOf(root);
  if (data) return printable(xmlText(data, limit));
  let out = '';
  let separator = '';
  /** @param {string} next */
  const separate = next => { if (next === '\n' || !separator || separator === ' ') separator = next; };
  /** @param {string} text @param {boolean} preformatted */
  const write = (text, preformatted) => {
    const spaced = preformatted ? printable(text) : printable(text).replace(/\s+/g, ' ');
    const body = preformatted ? spaced : spaced.trim();
    if (!preformatted && spaced.startsWith(' ')) separate(' ');
    if (!body) return;
    out += out ? separator + body : body;
    separator = !preformatted && spaced.endsWith(' ') ? ' ' : '';
  };
  eachLaidOut(root, skip, (node, sight) => {
    const { style } = sight;
    let after = '';
    if (node instanceof Text) {
      if (!isSeen(node, sight) && !(unseenToo && sight.hidden !== 'invisible')) return undefined;
      const start = node.length > limit ? node.substringData(0, 2 * limit + 1000) : undefined;
      // A start that is mostly white space does not reach the limit, and its cut would not show.
      const text = start && squeeze(start).length > limit ? start : node.data;
      if (!isMasked(style)) write(asWritten ? text : transformed(text, style.textTransform), keepsSpaces(style));
    } else if (tagOf(node) === 'br') {
      out += out && separator === '\n' ? '\n' : '';
      separate('\n');
    } else {
      after = style.display === 'table-cell' ? '\t' : isInline(style.display) ? '' : '\n';
      after ||= buttonsApart && tagOf(node) === 'button' ? ' ' : '';
      if (after) separate(after);
      if (!sight.hidden && isButtonInput(node)) write(` ${node.value} `, false);
    }
    return out.length > limit ? 'stop' : after ? () => separate(after) : undefined;
  });
  return out;
}

/** The visible text as one line. @param {Element} root @param {number} limit @param {(el: Element) => boolean} [skip] */
export function visibleLine(root, limit, skip) {
  return squeeze(visibleText(root, { limit, skip }));
}

/** "Write copy", for "#3 - Write copy". @param {string} label */
export const withoutNumber = label => label.replace(/^#\d+ ([-–:] )?/, '');

/**
 * The start that words stand for if they end in *, or are long and end in …, as a reply cuts them. "Delete…" is whole.
 * @param {string} words
 */
export const startMeantBy = words => /^(.*)\*$|^(.{28,})…$/s.exec(words)?.slice(1).find(start => start !== undefined);

/** Whether its one word is drawn as a picture, by an icon font. @param {Element} el */
export function isIconWord(el) {
  const only = prop(el, 'firstChild');
  return only instanceof Text && !only.nextSibling && /^\s*[a-z\d_]+\s*$/.test(only.data) &&
    /^[^,]*(icon|symbol)/i.test(getComputedStyle(el).fontFamily);
}
