// Finds tables and grids, and reads one as rows of cells.
import { asControl, CELL_ROLES, nameOf, roleOf, TABLE_ROLES, valueOf } from '../control/index.js';
import { clip, eachLaidOut, isVisible, nearest, parentOf, squeeze, tagOf, visibleLine, withMemo } from '../dom/index.js';
import { elementOf, quote, refFor, remember, subjectOf } from '../ref/index.js';
import { contentRoot, countOf, isWithheld, shownFrame } from './content.js';

/** @import { Subject } from '../ref/index.js' */
/** @import { Content, Reading } from './content.js' */

const CELL_CHARS = 2000;
const TABLE_COLUMNS = 500;
const TABLES_FOUND = 100;

/** @param {Element} el */
function isTable(el) {
  return TABLE_ROLES.has(roleOf(el));
}

/** @param {Element} el */
function isCell(el) {
  return /^t[dh]$/.test(tagOf(el)) || CELL_ROLES.has(roleOf(el));
}

/**
 * The handles of the tables in the scope; if it has none, of the one that it is in. @param {Reading} reading @returns {Content<Int[]>}
 * @entry
 */
export function contentTables({ scope }) {
  const root = contentRoot(scope);
  /** @type {Element[]} */
  const tables = [];
  /** @type {string[]} */
  const frames = [];
  if (root && scope && (tagOf(root) === 'table' || isTable(root))) tables.push(root);
  else if (root) eachLaidOut(root, isWithheld, (el, { hidden, isPainted }) => {
    if (el instanceof Text) return undefined;
    const frame = shownFrame(el);
    if (frame) frames.push(frame);
    if (hidden || !isTable(el) || !isPainted && !isVisible(el)) return undefined;
    // A grid may be made of tables: one for its head, one for its body.
    const around = nearest(parentOf(el), up => isCell(up) || tables.includes(up));
    if (!around || isCell(around)) tables.push(el);
    return tables.length >= TABLES_FOUND ? 'stop' : undefined;
  });
  const around = scope && !tables.length && !frames.length && nearest(root, isTable);
  return { parts: [(around ? [around] : tables).map(el => remember({ ...asControl(el), el }))], frames, size: 0 };
}

/** Names a table so that a caller can choose it. @param {Subject} subject @returns {string} @entry */
export function describeTable(subject) {
  const { control } = subjectOf(subject);
  const words = nameOf(control.el, 'table') || visibleLine(control.el, 80, isWithheld);
  return `[${refFor(control)} ${control.role}] ${quote(words, 60)}`;
}

/** A cell's words; without any, what its fields and pictures show. @param {Element} cell */
function cellText(cell) {
  let text = visibleLine(cell, 2 * CELL_CHARS, isWithheld);
  if (!text) eachLaidOut(cell, isWithheld, (el, { hidden }) => {
    if (el instanceof Element && !hidden) text += ` ${el instanceof HTMLImageElement ? el.alt : valueOf(el, CELL_CHARS) ?? ''}`;
  });
  return squeeze(text);
}

/** The rows in the order they are shown in. A grid may have one row in several parts. @param {Element} table @param {number} limit */
function tableRows(table, limit) {
  /** @type {Map<number, {group: Element | null, first: number, cells: {el: Element, text: string}[]}>} */
  const rows = new Map();
  let [index, size] = [0, 0];
  /** @type {{el: Element, text: string}[] | undefined} */
  let cells;
  eachLaidOut(table, isWithheld, (el, { style, hidden }) => {
    if (el instanceof Text) return undefined;
    if (cells && isCell(el)) {
      cells.push({ el, text: hidden ? '' : cellText(el) });
      size += 4 + Math.min(CELL_CHARS, cells[cells.length - 1].text.length);
      return false;
    }
    if (tagOf(el) !== 'tr' && roleOf(el) !== 'row') return undefined;
    if (size > limit) return 'stop';
    if (hidden) return false;
    const group = parentOf(el);
    const stated = countOf(el, 'rowindex');
    index = stated || index + 1;
    const section = stated || style.display !== 'table-row' ? 0 : { thead: -1e9, tfoot: 1e9 }[tagOf(group ?? el)] ?? 0;
    const row = rows.get(index + section) ?? { group, first: countOf(el, 'colindex') || 1, cells: [] };
    rows.set(index + section, row);
    ({ cells } = row);
    return undefined;
  });
  return { rows: [...rows].sort(([a], [b]) => a - b).map(([, row]) => row), cut: size > limit };
}

/**
 * The table with its spans filled in.
 * @param {{scope: Subject, limit: Int}} reading
 * @returns {{rows: string[][], cut: boolean, shortened: boolean, loaded?: Int, total?: Int}}
 * @entry
 */
export function contentTable({ scope, limit }) {
  const table = elementOf(scope);
  let { rows, cut } = withMemo(() => tableRows(table, limit));
  /** @type {Map<number, string>[]} */
  const grid = rows.map(() => new Map());
  /** @type {Set<number>} A virtual grid has only some of its columns. */
  const columns = new Set();
  let [size, done, shortened] = [0, 0, false];
  for (; done < rows.length && size <= limit; done++) {
    const { group, first, cells } = rows[done];
    let x = first;
    for (const { el, text } of cells) {
      if (countOf(el, 'colindex')) x = countOf(el, 'colindex');
      else while (grid[done].has(x)) x++;
      const down = countOf(el, 'rowspan') === 0 ? Infinity : Math.max(1, countOf(el, 'rowspan') || 1);
      const shown = clip(text, CELL_CHARS);
      shortened ||= shown !== text;
      for (const end = x + Math.min(TABLE_COLUMNS, Math.max(1, countOf(el, 'colspan') || 1)); x < end; x++) {
        if (columns.size < TABLE_COLUMNS) columns.add(x);
        shortened ||= !columns.has(x);
        for (let y = done; columns.has(x) && y < done + down && rows[y]?.group === group && (y === done || size <= limit); y++) {
          grid[y].set(x, shown);
          size += 4 + shown.length;
        }
      }
    }
  }
  const order = [...columns].sort((a, b) => a - b);
  const filled = grid.slice(0, done).filter(row => row.size);
  const kept = filled.slice(0, limit / 4 / Math.max(1, order.length));
  cut ||= done < rows.length || kept.length < filled.length;
  const titles = rows.filter(({ cells }) => cells.some(({ el }) => roleOf(el) === 'columnheader'));
  // A row of filters belongs to the head too.
  const heads = rows.filter(row => titles.includes(row) || row.group === titles[0]?.group && row.group !== rows.at(-1)?.group).length;
  const stated = countOf(table, 'rowcount');
  return {
    rows: kept.map(row => order.map(x => row.get(x) ?? '')), cut, shortened,
    ...stated < 0 || stated > filled.length ? { loaded: filled.length - heads, total: stated < 0 ? -1 : stated - heads } : {},
  };
}
