// Gathers text and controls into lines, one per visual row, and keeps count of what they cost.
import { markupWordOf } from '../control/index.js';
import { asShown, boxOf, cutMark, fold, prop, textBeside } from '../dom/index.js';
import { escapeLineStart, escapeText } from '../ref/index.js';

/** @import { Box } from '../dom/index.js' */
/** @import { Shown } from '../ref/index.js' */

/** @typedef {{bytes: Int, chars: Int, controls: Int}} Cost */
/** @typedef {{node: Node, offset: number}} Place */
/** @typedef {{text: string} | {mark: string} | {shown: Shown}} Item page text, our own, or a control */

/**
 * @typedef {object} Setting what the walk knows about the surroundings of an item
 * @property {Element} block
 * @property {Box} view the part of the viewport that the scrollers around it leave
 * @property {number} indent
 * @property {boolean} urgent in a dialog or alert, or changed since the last look
 * @property {boolean} changed
 */

/**
 * @typedef {object} Line
 * @property {Place} place where it starts
 * @property {Setting} setting
 * @property {Item[]} items
 * @property {Cost} cost
 * @property {Box} box of its first item
 * @property {'text' | 'heading' | 'header' | 'row' | 'code' | 'frame' | 'gap'} kind a header titles the indented lines after it
 * @property {boolean} changed
 * @property {string} [frame]
 * @property {string} [written] its text without the focus, once that is known
 */

const LINE_CHARS = 1000;
const LINE_CONTROLS = 40;
/** Measuring a character costs as much as its whole text node, so in a longer one its place is estimated. */
const MEASURED_CHARS = 50_000;
const RUN_SHOWN = 10;
const RUN_COLOURS = 40;
const encoder = new TextEncoder();
const probe = new Range();

/** With room for the escapes that it may need. @param {string} written */
function bytesOf(written) {
  const text = asShown(written);
  return /^[\0-Z\\-{}~]*$/.test(text) ? text.length : encoder.encode(text).length + (text.match(/[[|]/g)?.length ?? 0);
}

/** @returns {Cost} */
export function noCost() {
  return { bytes: 0, chars: 0, controls: 0 };
}

/** @param {Cost} total @param {Cost} cost */
export function spend(total, cost) {
  total.bytes += cost.bytes;
  total.chars += cost.chars;
  total.controls += cost.controls;
}

/** @param {Cost} cost @param {Cost} budget */
export function exceeds(cost, budget, times = 1) {
  return cost.bytes > budget.bytes * times || cost.chars > budget.chars * times || cost.controls > budget.controls * times;
}

/** How far a box is from the view, in pixels. What lies above has been read, and counts double. @param {Box} box @param {Box} view */
export function distance(box, view) {
  return Math.max(0, box.top - view.bottom, 2 * (view.top - box.bottom), box.left - view.right, view.left - box.right);
}

/** @param {Place} place @returns {Box} */
function boxAt({ node, offset }) {
  if (!(node instanceof Text)) return boxOf(/** @type {Element} */ (node));
  if (node.length > MEASURED_CHARS && node.parentElement) {
    const { left, right, top, height } = boxOf(node.parentElement);
    const at = top + height * offset / node.length;
    return { left, right, top: at, bottom: at + 1 };
  }
  probe.setStart(node, offset);
  probe.setEnd(node, Math.min(node.length, offset + 1));
  return probe.getBoundingClientRect();
}

/** @param {Box} a @param {Box} b */
function sideBySide(a, b) {
  const height = Math.min(a.bottom - a.top, b.bottom - b.top);
  const level = Math.abs(a.top + a.bottom - b.top - b.bottom) / 2 <= Math.max(6, 0.6 * height);
  return level && (b.left >= a.right - 2 || b.right <= a.left + 2);
}

export class LineWriter {
  /** @type {Line[]} */
  lines = [];
  spent = noCost();
  /** @type {Line | undefined} */
  line;
  /** @type {Place | undefined} The end of the last item. */
  last;
  /** A block began or ended since the last item. */
  apart = false;
  /** In a table row or heading, blocks do not start lines. */
  held = 0;
  /** Goes before the next item: a landmark's name, a list number. */
  prefix = '';
  /** The last control's name, which is dropped if the page repeats it as text. */
  lastName = '';
  /** Goes before the next text if that would run into a number, or a number into it. */
  between = '';
  foldsRuns = false;
  run = { key: '', length: 0, tails: new Set(), note: { mark: '' } };

  /** @param {Cost} budget @param {(line: Line) => boolean} [keep] decides about each finished line */
  constructor(budget, keep) {
    this.budget = budget;
    this.keep = keep;
    this.lineChars = Math.max(1, Math.min(LINE_CHARS, budget.chars));
  }

  /** A block's edge: the next item starts a line, unless it stands beside the last. */
  edge() {
    this.apart = true;
  }

  /** Ends the line for certain. */
  newline() {
    if (this.held) this.apart = true;
    else this.flush();
  }

  flush() {
    const { line } = this;
    this.line = undefined;
    if (!line || line.kind !== 'header' && line.kind !== 'frame' && line.items.every(item => 'mark' in item)) return;
    if (this.keep && !this.keep(line)) return;
    this.lines.push(line);
    spend(this.spent, line.cost);
  }

  /** Starts a line with words of our own. @param {Line['kind']} kind @param {Place} place @param {Setting} setting @param {string} mark */
  open(kind, place, setting, mark) {
    this.flush();
    this.apart = false;
    const cost = { bytes: 1 + setting.indent, chars: 0, controls: 0 };
    /** @type {Line} */
    const line = { kind, place, setting, items: [], cost, box: boxAt(place), changed: setting.changed };
    this.line = line;
    this.last = place;
    if (mark) this.mark(mark);
    return line;
  }

  /** @param {string} mark */
  mark(mark) {
    if (!this.line || !mark) return;
    this.line.items.push({ mark });
    this.line.cost.bytes += mark === '|' ? 1 : bytesOf(mark);
  }

  endCell() {
    this.mark('|');
    this.lastName = '';
  }

  /** Notes that `place` and what follows was passed over. @param {Place} place @param {Setting} setting */
  gap(place, setting) {
    if (!this.held) this.flush();
    if (this.lines.at(-1)?.kind === 'gap') return;
    this.lines.push({ kind: 'gap', place, setting, items: [], cost: noCost(), box: setting.view, changed: false });
  }

  /** The line for the next item. @param {Place} place @param {Setting} setting @param {Cost} cost @param {Line['kind']} kind */
  lineFor(place, setting, cost, kind) {
    let { line } = this;
    if (line && this.apart && !this.held && !(this.last && sideBySide(boxAt(this.last), boxAt(place)))) line = undefined;
    const full = line && (line.cost.chars + cost.chars > this.lineChars || line.cost.bytes > 2 * LINE_CHARS ||
      line.cost.controls + cost.controls > Math.min(LINE_CONTROLS, this.budget.controls)) && line.items.some(item => !('mark' in item));
    const wraps = full && (cost.chars > 0 || line?.kind === 'row');
    if (wraps) this.mark(cutMark(textBeside(place, 1)));
    // A cursor may lead into the middle of a line.
    const resumes = !this.last && place.offset > 0 && place.node.nodeValue?.[place.offset - 1] !== '\n';
    if (!line || full) line = this.open(kind, place, setting, wraps || resumes ? cutMark('', textBeside(place, -1)) : '');
    else if (this.apart) this.mark(' ');
    if (this.prefix) this.mark(this.prefix);
    this.prefix = '';
    this.apart = false;
    line.changed ||= setting.changed;
    spend(line.cost, cost);
    return line;
  }

  /** @param {string} text @param {Place} start @param {Place} end @param {Setting} setting @param {Line['kind']} [kind] */
  text(text, start, end, setting, kind = 'text') {
    if (this.budget.chars === 0) return;
    if (this.lastName && text.length < 2 * this.lastName.length + 9 && fold(text) === this.lastName) {
      this.lastName = '';
      return;
    }
    this.lastName = '';
    const { items } = this.lineFor(start, setting, { bytes: bytesOf(text), chars: text.length, controls: 0 }, kind);
    const last = items.at(-1);
    if (this.between && last && 'text' in last && /^(\d[\p{L}\d]|\p{L}\d)$/u.test(last.text.slice(-1) + text[0])) {
      items.push({ text: this.between });
    }
    this.between = '';
    items.push({ text });
    this.last = end;
  }

  /** A heat map or a star field is hundreds of nameless controls, which only count. A new colour still shows. @param {Shown} shown */
  foldsInto({ control, name, tail }) {
    const isNameless = this.foldsRuns && control.role === 'generic' && control.kind !== 'scrollable' && !name && !control.holds;
    const key = isNameless ? `${control.kind} ${markupWordOf(control.el)}` : '';
    if (!key && !this.run.key) return false;
    const last = this.line?.items.findLast(item => !('mark' in item));
    if (!key || key !== this.run.key || !last || !('shown' in last)) this.run = { key, length: 0, tails: new Set(), note: { mark: '' } };
    const { tails } = this.run;
    if (this.run.length >= RUN_SHOWN && !tails.has(tail) && tails.size < RUN_COLOURS) return !tails.add(tail);
    tails.add(tail);
    this.run.length++;
    if (this.run.length <= RUN_SHOWN) return false;
    if (this.run.length === RUN_SHOWN + 1) this.line?.items.push(this.run.note);
    this.run.note.mark = ` … ${this.run.length - RUN_SHOWN} more alike `;
    return true;
  }

  /** @param {Shown} shown @param {Element} at @param {Setting} setting */
  control(shown, at, setting) {
    const isField = !['link', 'button', 'clickable', 'tab', 'menuitem', 'option', 'treeitem'].includes(shown.control.kind);
    const name = isField || shown.control.holds || !prop(at, 'firstChild') ? fold(shown.name) : '';
    const before = this.line?.items.findLast(item => !('mark' in item));
    if (this.foldsInto(shown)) return;
    const repeats = before && 'text' in before && !(shown.control.holds && !isField) &&
      (name && fold(before.text) === name || before.text === ` (image: ${shown.name}) `);
    if (repeats && this.line?.kind === 'text') {
      this.line.items.splice(this.line.items.indexOf(before), 1);
      if (this.line.items.every(item => 'mark' in item)) this.apart = false;
    } else {
      this.lastName = name;
    }
    const place = { node: at, offset: 0 };
    const cost = { bytes: 7 + bytesOf(shown.head + shown.tail), chars: 0, controls: 1 };
    this.lineFor(place, setting, cost, 'text').items.push({ shown });
    this.last = place;
  }
}

/** A line's text. @param {Line} line @param {(shown: Shown) => string} write @param {boolean} [plain] without escapes, for searching */
export function lineText(line, write, plain = false) {
  let out = '';
  let text = '';
  const flush = () => {
    if (!text) return;
    const spaced = line.kind === 'code' ? text : text.replace(/ {2,}/g, ' ');
    const body = line.kind !== 'code' && (out === '' || /[ |]$/.test(out)) ? spaced.trimStart() : spaced;
    const escaped = plain ? body : escapeText(line.kind === 'row' ? body.replaceAll('|', '\\|') : body);
    if (/^[\p{L}\p{N}]/u.test(body) && out.endsWith(']') && line.kind !== 'code') out += ' ';
    out += out === '' && !plain && line.kind !== 'code' ? escapeLineStart(escaped) : escaped;
    text = '';
  };
  for (const item of line.items) {
    if ('text' in item) {
      text += item.text;
    } else if ('mark' in item && item.mark === ' ') {
      text += ' ';
    } else {
      flush();
      if ('mark' in item) out = item.mark === '|' ? `${out.trimEnd()}|` : out + item.mark;
      else out += (!plain && /[\]}\p{L}\p{N}\\]$/u.test(out) ? ' ' : '') + write(item.shown);
    }
  }
  flush();
  return line.kind === 'row' ? out.replace(/(?<!\\)[| ]+$/, '') : out.trimEnd();
}
