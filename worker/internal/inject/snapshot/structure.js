// How the parts of a page that are no controls show: headings, tables, dialogs, landmarks, images.
import { CELL_ROLES, DIALOG_ROLES, generatedText, headingLevel, nameOf, TABLE_ROLES } from '../control/index.js';
import { attr, boxOf, clip, hasWords, isBare, LEAST_CANVAS_HEIGHT, squeeze, tagOf, visibleLine } from '../dom/index.js';
import { quote } from '../ref/index.js';
import { letterColour, wordlessMark } from './marks.js';

/** @import { LineWriter } from './lines.js' */
/** @import { Context } from './walk.js' */

/** A taller row lays out a page; it does not hold a record. */
const DATA_ROW_HEIGHT = 400;
const FIGURE_ROLES = new Set(['image', 'progressbar', 'meter']);
const FIGURE_TAGS = new Set(['svg', 'progress', 'meter', 'canvas']);
const MARKED_TAGS = new Set(['sup', 's', 'del', 'strike']);
const PREFIXES = new Map([['navigation', 'nav: '], ['alert', 'alert: '], ['status', 'status: '], ['menu', 'menu: ']]);

/** Writes a title, and indents what follows. @param {LineWriter} out @param {Element} el @param {Context} context @param {string} title */
function header(out, el, context, title) {
  out.open('header', { node: el, offset: 0 }, { ...context }, `${title}:`);
  out.flush();
  context.indent++;
  return () => out.flush();
}

/** @param {string} word @param {string} name */
function titled(word, name) {
  return name ? `${word} ${quote(name, 80)}` : word;
}

/** @param {Element} el @param {string} role */
function tableTitle(el, role) {
  const title = titled(role, el instanceof HTMLTableElement && el.caption ? '' : nameOf(el, role));
  const total = Number(attr(el, 'aria-rowcount'));
  if (!total) return title;
  const rows = [...el.querySelectorAll('[role=row],tr')];
  const loaded = new Set(rows.map((row, i) => attr(row, 'aria-rowindex') ?? `#${i}`)).size;
  const heads = rows.filter(row => row.querySelector('[role=columnheader],th') || row.closest('thead')).length;
  if (total < 0) return `${title} (${loaded - heads} rows loaded)`;
  return loaded < total ? `${title} (${loaded - heads} of ${(total - heads).toLocaleString('en')} rows loaded)` : title;
}

/** The words of the header right over a cell, as a board has. @param {Element} cell */
function columnOf(cell) {
  const row = cell.parentElement;
  if (!(cell instanceof HTMLTableCellElement && row instanceof HTMLTableRowElement) || row.cells.length < 2) return '';
  const above = cell.closest('table')?.rows[row.rowIndex - 1]?.cells;
  const head = above?.length === row.cells.length ? above[cell.cellIndex] : undefined;
  return head && tagOf(head) === 'th' ? visibleLine(head, 80) : '';
}

/** What stands in the text for an element that draws itself. @param {Element} el @param {string} role */
export function figureText(el, role) {
  const tag = tagOf(el);
  if (!FIGURE_ROLES.has(role) && !FIGURE_TAGS.has(tag)) return wordlessMark(el, tag);
  if (role === 'image' || el instanceof SVGSVGElement) {
    const name = attr(el, 'aria-hidden') === 'true' ? '' : nameOf(el, 'image');
    return name ? `(image: ${clip(name, 150)})` : wordlessMark(el, tag);
  }
  if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) {
    return el instanceof HTMLProgressElement && el.position < 0 ? '(progress)' : `(${tagOf(el)} ${el.value} of ${el.max})`;
  }
  if (role === 'progressbar' || role === 'meter') {
    return `(${squeeze(`${nameOf(el, role) || 'progress'} ${attr(el, 'aria-valuetext') ?? attr(el, 'aria-valuenow') ?? ''}`)})`;
  }
  return el instanceof HTMLCanvasElement && boxOf(el).height > LEAST_CANVAS_HEIGHT ? '(canvas)' : '';
}

/**
 * Writes what opens a structure, and adjusts the context of its content.
 * @param {LineWriter} out @param {Element} el @param {string} role @param {Context} context
 * @returns {(() => void) | undefined} what closes it
 */
export function openStructure(out, el, role, context) {
  const place = { node: el, offset: 0 };
  if (role === 'alert' || role === 'status' || DIALOG_ROLES.has(role)) context.urgent = true;
  if (CELL_ROLES.has(role) && out.held && context.inRow) {
    context.inRow = false;
    out.apart = false;
    return isBare(el) ? () => out.endCell() : () => {
      const sort = attr(el, 'aria-sort');
      if (sort === 'ascending' || sort === 'descending') out.mark(` (${sort})`);
      for (let span = Math.min(20, Number(attr(el, 'colspan') ?? attr(el, 'aria-colspan')) || 1); span > 0; span--) out.endCell();
    };
  }
  if (out.held || context.muted) return undefined;
  if (DIALOG_ROLES.has(role)) return header(out, el, context, titled('dialog', nameOf(el, role)));
  if (out.budget.chars === 0) return undefined;
  if (TABLE_ROLES.has(role)) {
    return role === 'table' && el.querySelector('table') ? undefined : header(out, el, context, tableTitle(el, role));
  }
  const column = role === 'cell' && columnOf(el);
  if (column) return header(out, el, context, titled('column', column));
  if (tagOf(el) === 'pre' && !context.code) {
    context.code = true;
    return header(out, el, context, 'code');
  }
  if (role === 'heading' || role === 'row' && boxOf(el).height <= DATA_ROW_HEIGHT && !el.querySelector('table')) {
    if (role === 'heading') out.open('heading', place, context, `${out.prefix}${'#'.repeat(headingLevel(el))} `);
    else out.open('row', place, context, attr(el, 'aria-selected') === 'true' ? '(selected)|' : '|');
    out.prefix = out.lastName = '';
    context.inRow = role === 'row';
    out.held++;
    return () => {
      out.held--;
      out.flush();
    };
  }
  const label = (role === 'radiogroup' || role === 'group' && el.querySelector('input,button')) && attr(el, 'aria-label');
  const prefix = label ? `${titled('group', squeeze(label))}: ` : PREFIXES.get(role) ?? listNumber(el);
  // A closed menu shows as the control that opens it.
  if (!prefix || tagOf(el) === 'output' || role === 'menu' && attr(el, 'aria-expanded') === 'false') return undefined;
  if (role !== 'status') out.flush();
  else out.edge();
  const outer = out.prefix;
  out.prefix += prefix;
  return () => {
    // Still waiting: the element was empty.
    if (out.prefix) out.prefix = outer;
    else out.flush();
  };
}

/**
 * Writes what only styles say about an element's text: generated words, that it is raised or
 * struck out, and that it stands apart from its neighbours.
 * @param {LineWriter} out @param {Element} el @param {Context} context @param {boolean} isBlock
 * @returns {(() => void) | undefined} what follows its content
 */
export function decorate(out, el, context, isBlock) {
  const tag = tagOf(el);
  const isStyled = !isBare(el);
  if (!isStyled && !MARKED_TAGS.has(tag)) return undefined;
  const { style } = context.sight;
  const place = { node: el, offset: 0 };
  const write = (/** @type {string} */ text) => text && out.text(text, place, place, context);
  const generated = (/** @type {string} */ pseudo) => [isStyled ? generatedText(el, pseudo) : ''].find(text => hasWords(text)) ?? '';
  const strike = style.textDecorationLine.includes('line-through') && /\S/.test(el.textContent ?? '') ? '~~' : '';
  const isSpaced = (/** @type {'Left' | 'Right'} */ side) =>
    !isBlock && parseFloat(style[`margin${side}`]) + parseFloat(style[`padding${side}`]) >= 4;
  if (tag === 'sup' || isSpaced('Left')) out.between = tag === 'sup' ? '^' : ' ';
  write(strike + generated('::before'));
  const colour = tag === 'text' ? letterColour(el) : '';
  const after = generated('::after') + strike + (colour && ` (${colour}) `);
  return after || isSpaced('Right') ? () => {
    write(after);
    out.between = ' ';
  } : undefined;
}

/** @param {Element} el */
function listNumber(el) {
  const list = tagOf(el) === 'li' && el instanceof HTMLLIElement && el.parentElement;
  if (!list || !(list instanceof HTMLOListElement) || list.reversed || list.childNodes.length > 500) return '';
  const style = getComputedStyle(el);
  if (style.display !== 'list-item' || style.listStyleType !== 'decimal') return '';
  return `${el.value || list.start + [...list.children].indexOf(el)}. `;
}
