// Searches this document's lines.
import { isControlByRole, isSensitive, labelsOf, valueOf } from '../control/index.js';
import { asShown, cutOut, foldFor, frameOwner, framesShown, hasWords, isWithin, typedForm, visibleText } from '../dom/index.js';
import { elementOf, elementOrPage } from '../ref/index.js';
import { lineText, LineWriter } from './lines.js';
import { writeLine } from './snapshot.js';
import { Walk } from './walk.js';

/** @import { Shown, Subject } from '../ref/index.js' */
/** @import { Line } from './lines.js' */
/** @import { Listed } from './snapshot.js' */

/** @typedef {{line: Line, score: number, order: number, title?: Line, next?: Line}} Hit a higher score is a better hit */

const HITS_KEPT = 40;
const EXCERPT = 160;
const SHORT_LINE = 120;
const UNLIMITED = { bytes: Infinity, chars: Infinity, controls: Infinity };

/** What a control's line says of it, and the whole of a name, value or list that is cut there. @param {Shown} shown */
function controlText({ control: { el, holds, nests }, tail }) {
  const said = ` ${tail.slice(2).replace(/\]$|\\/g, '')} `;
  if (holds || !tail.includes('…')) return said;
  if (el instanceof HTMLSelectElement) {
    return `${said}${[...el.options].filter(option => !option.hidden).map(({ label }) => label).join(', ')} `;
  }
  const skip = (/** @type {Element} */ part) => isSensitive(part) || Boolean(nests) && part !== el && isControlByRole(part);
  return `${said}${[...labelsOf(el), el].map(part => valueOf(part, Infinity) ?? visibleText(part, { skip })).join(' ')} `;
}

/** @param {Line} line */
function searchText(line) {
  return typedForm(asShown(lineText(line, controlText, true)).replace(/^#+ /, '')
    .replaceAll('|', ' ').replace(/\s+/g, ' ').trim().normalize('NFKC'));
}

/**
 * A line that begins with the words, or is a title, most likely is about them.
 * @param {Line} line @param {string} text @param {string} words @param {number} at
 */
function scoreOf(line, text, words, at) {
  const isWord = !hasWords(`${text[at - 1] ?? ''}${text[at + words.length] ?? ''}`);
  const isTitle = line.kind === 'heading' || line.setting.block.localName === 'dt';
  return (isWord ? 4 : 1) + (at === 0 ? 2 : 0) + (isTitle && isWord ? 3 : 0) + (line.kind === 'row' ? 1 : 0);
}

/** @param {Hit} a @param {Hit} b */
function bestFirst(a, b) {
  return b.score - a.score || a.order - b.order;
}

/** Cuts a line down to the part around the words, never inside a control. @param {string} line @param {string} words */
function excerpt(line, words) {
  const text = asShown(line);
  if (text.length <= 1.5 * EXCERPT) return line;
  const at = Math.max(0, typedForm(text).indexOf(words.split(' ')[0]));
  const tokens = [...text.matchAll(/\[\d+[ :\]](?:\\.|"(?:\\.|[^"\\])*"|[^\]\\])*\]?|[^\s[]{1,80}|\[/g)];
  const kept = tokens.filter(({ 0: token, index }) =>
    index + token.length >= at - EXCERPT / 3 && index <= at + words.length + 2 * EXCERPT / 3);
  const [first, last] = [kept[0], kept[kept.length - 1]];
  return cutOut(line, first.index, last.index + last[0].length);
}

/**
 * @param {{text: string, container?: Subject, bytes: Int}} query
 * @returns {{matches: Int, shown: Int, lines: string[], controls: Listed[]}}
 * @entry
 */
export function findLines({ text, container, bytes }) {
  const root = elementOrPage(container);
  if (!root) return { matches: 0, shown: 0, lines: [], controls: [] };
  const words = foldFor(text)(text).replace(/(?<=.)-$/, '');
  /** @type {Hit[]} */
  let hits = [];
  let matches = 0;
  /** @type {{line: Line, text: string, hit?: Hit} | undefined} */
  let before;
  /** @type {Line | undefined} The first row of the table, which names its columns. */
  let firstRow;
  const note = (/** @type {Line} */ line, /** @type {number} */ score) => {
    /** @type {Hit} */
    const hit = { line, score, order: matches++, title: line.kind === 'row' && firstRow !== line ? firstRow : undefined };
    hits.push(hit);
    if (hits.length > 4 * HITS_KEPT) hits = hits.sort(bestFirst).slice(0, HITS_KEPT);
    return hit;
  };
  const out = new LineWriter(UNLIMITED, line => {
    if (line.kind === 'header') firstRow = undefined;
    if (line.kind === 'row' && !firstRow && /** @type {Element} */ (line.place.node).querySelector?.('th,[role=columnheader]')) {
      firstRow = line;
    }
    const now = searchText(line);
    const at = now.indexOf(words);
    const straddles = before && !before.hit && at < 0 &&
      `${before.text.slice(-words.length - 1).replace(/ ?…$/, '')} ${now.replace(/^…/, '').slice(0, words.length)}`.includes(words);
    const isBrief = before && before.line.kind !== 'row' && before.text.length < SHORT_LINE;
    if (before && straddles) note(before.line, 1).next = line;
    else if (before?.hit && isBrief && before.line.cost.chars + line.cost.chars > 0) before.hit.next = line;
    before = { line, text: now, hit: at >= 0 ? note(line, scoreOf(line, now, words, at)) : undefined };
    return false;
  });
  new Walk(out, { root }).run();
  return { matches, ...report(hits, words, bytes) };
}

/** A column's title may be a control that sorts by it. @param {Shown} shown */
function columnName({ control, name }) {
  return ['clickable', 'button', 'link'].includes(control.kind) ? name : '';
}

/** The best hits that fit, in reading order. @param {Hit[]} hits @param {string} words @param {number} bytes */
function report(hits, words, bytes) {
  /** @type {Map<Line, {text: string, order: number, controls: Listed[]}>} */
  const written = new Map();
  let shown = 0;
  for (const hit of hits.sort(bestFirst)) {
    const group = [hit.title, hit.line, shown < 3 ? hit.next : undefined].flatMap((line, i) => {
      if (!line || written.has(line)) return [];
      /** @type {Listed[]} */
      const controls = [];
      const text = i === 0 ? lineText(line, columnName) : excerpt(writeLine(line, false, controls), words);
      return [{ line, text, order: 3 * hit.order + i, controls: controls.filter(({ ref }) => new RegExp(`\\[${ref}\\b`).test(text)) }];
    });
    bytes -= group.reduce((sum, { text }) => sum + asShown(text).length + 1, 0);
    if (shown > 0 && bytes < 0) break;
    shown++;
    for (const { line, ...rest } of group) written.set(line, rest);
  }
  const lines = [...written.values()].sort((a, b) => a.order - b.order);
  return { shown, lines: lines.map(({ text }) => text), controls: lines.flatMap(({ controls }) => controls) };
}

/** @param {Subject} scope @returns {string[]} @entry */
export function framesShownIn(scope) {
  const el = elementOf(scope);
  return framesShown().filter(id => isWithin(frameOwner(id) ?? null, el));
}
