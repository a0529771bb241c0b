// Finds what makes a page scroll sideways, and text that is cut off, spills out of its box or lies on other text.
import { areaOf, boxOf, colourOf, eachLaidOut, intersect, isInline, isSeen, pageRoot, withMemo } from '../dom/index.js';
import { sourceName, worstOf } from './finding.js';

/** @import { Box, Sight } from '../dom/index.js' */
/** @import { Fault, Faults, Noted } from './finding.js' */

/** @typedef {{el: Element, box: Box}} Run a line of one text */

const NODES_READ = 30_000;
const RUNS_COMPARED = 200;
/** Rounding and a font's own margins reach this far. */
const SLACK = 2;
/** Lines that are set tightly share a part of their height, and no ink. */
const LINE_SHARE = 0.4;
const WEIGHTS = { overflow: 3e6, 'overlapping-text': 2e6, 'clipped-text': 1e6, 'spilling-text': 0 };

/** @param {keyof WEIGHTS} rule @param {number} pixels @param {Element} el @param {string} says @returns {Noted} */
function note(rule, pixels, el, says) {
  return { rule, weight: WEIGHTS[rule] + Math.min(pixels, 1e5), el, says };
}

/** How far a line of text reaches out of a box. @param {Box} line @param {Box} box */
function excess(line, box) {
  const across = Math.max(box.left - line.left, line.right - box.right);
  const down = Math.max(box.top - line.top, line.bottom - box.bottom);
  return Math.round(Math.max(across > SLACK ? across : 0, down > LINE_SHARE * (line.bottom - line.top) ? down : 0));
}

/** @param {Sight} sight @param {(at: Sight) => unknown} test */
function around(sight, test) {
  let at = sight;
  while (at.outer && !test(at)) at = at.outer;
  return at;
}

/** @param {CSSStyleDeclaration} style */
function hasGround(style) {
  return colourOf(style.backgroundColor)[3] > 0 || style.backgroundImage !== 'none';
}

/** Whether its content lies on a plane of its own, which may well cover another. @param {Sight} sight */
function isLayer({ style, isPositioned }) {
  return /fixed|sticky/.test(style.position) || isPositioned && hasGround(style) || /auto|scroll/.test(style.overflowY);
}

/** @param {Sight} sight @param {DOMRect[]} lines */
function faultOfText(sight, lines) {
  const cut = Math.max(...lines.map(line => excess(line, sight.room)));
  if (cut > 0) {
    const clipper = around(sight, at => at.room !== at.outer?.room);
    const isMeant = around(sight, at => at.style.textOverflow === 'ellipsis' || at.style.webkitLineClamp !== 'none').outer;
    const by = clipper.el === sight.el ? 'its own box' : clipper.outer ? sourceName(clipper.el) : 'the edge of the page';
    return isMeant ? undefined : note('clipped-text', cut, sight.el, `is cut off by ${cut} px by ${by}`);
  }
  const { el, style, room } = around(sight, at => !isInline(at.style.display) || at.style.display.includes('-'));
  const isDrawn = room === sight.room && style.overflowX === 'visible' && (hasGround(style) || parseFloat(style.borderBottomWidth) > 0);
  const spill = isDrawn && el !== document.body ? Math.max(...lines.map(line => excess(line, boxOf(el)))) : 0;
  return spill > 0 ? note('spilling-text', spill, el, `has text that spills ${spill} px out of its box`) : undefined;
}

/** @param {Run[]} runs of one layer */
function* overlapsIn(runs) {
  const told = new Set();
  runs.sort((a, b) => a.box.top - b.box.top);
  for (const [i, { el, box }] of runs.entries()) {
    for (let j = i + 1; j < Math.min(runs.length, i + RUNS_COMPARED) && runs[j].box.top < box.bottom && !told.has(el); j++) {
      const other = runs[j];
      const shared = intersect(box, other.box);
      const height = Math.min(box.bottom - box.top, other.box.bottom - other.box.top);
      if (other.el === el || shared.right - shared.left <= 2 * SLACK || shared.bottom - shared.top <= LINE_SHARE * height) continue;
      // A copy of the words on top of them is an effect.
      if (other.el.textContent === el.textContent) continue;
      told.add(el);
      yield note('overlapping-text', areaOf(shared), el, `overlaps ${sourceName(other.el)}`);
    }
  }
}

/** @returns {Faults & {cut: boolean}} */
function inspect() {
  const root = pageRoot();
  const page = document.scrollingElement ?? document.documentElement;
  const width = page.clientWidth;
  const isTooWide = page.scrollWidth > width + 1;
  const isRightToLeft = getComputedStyle(root).direction === 'rtl';
  const beyond = (/** @type {Box} */ box) => Math.round(isRightToLeft ? -(box.left + scrollX) : box.right + scrollX - width);
  /** @type {Map<Element, Noted>} */
  const noted = new Map();
  /** @type {Map<Element, Run[]>} */
  const layers = new Map();
  /** @type {Set<Element>} Those that overflow, and all that they hold. */
  const carried = new Set();
  /** @param {Sight} sight @param {Box} box */
  const noteOverflow = (sight, box, outer = sight.outer ?? sight) => {
    if (carried.has(outer.el)) return void carried.add(sight.el);
    const isHeld = around(outer, at => at.el !== root && at.el !== page && at.style.overflowX !== 'visible' ||
      at.style.position === 'fixed').outer || sight.style.position === 'fixed';
    if (isHeld || beyond(box) <= 1) return;
    carried.add(sight.el);
    const says = `is ${Math.round(box.right - box.left)} px wide and ends ${beyond(box)} px beyond the viewport of ${width} px`;
    noted.set(sight.el, note('overflow', beyond(box), sight.el, says));
  };
  const range = new Range();
  let nodes = 0;
  eachLaidOut(root, undefined, (node, sight) => {
    if (++nodes > NODES_READ) return 'stop';
    if (node instanceof Element) return isTooWide ? noteOverflow(sight, boxOf(node)) : undefined;
    if (!/\S/.test(node.data) || !isSeen(node, sight)) return undefined;
    range.selectNodeContents(node);
    if (isTooWide) noteOverflow(sight, range.getBoundingClientRect(), sight);
    const lines = [...range.getClientRects()].slice(0, RUNS_COMPARED);
    const fault = lines.length ? faultOfText(sight, lines) : undefined;
    if (fault?.el && !noted.has(fault.el)) noted.set(fault.el, fault);
    const { el } = around(sight, isLayer);
    if (!layers.has(el)) layers.set(el, []);
    layers.get(el)?.push(...lines.map(line => ({ el: sight.el, box: intersect(line, sight.room) })));
    return undefined;
  });
  if (isTooWide && !carried.size) noted.set(page, note('overflow', 0, page, `is ${page.scrollWidth} px wide in a viewport of ${width} px`));
  return { ...worstOf([...noted.values(), ...[...layers.values()].flatMap(runs => [...overlapsIn(runs)])]), cut: nodes > NODES_READ };
}

/** @returns {{faults: Fault[], total: Int, cut: boolean}} @entry */
export function auditLayout() {
  return pageRoot() ? withMemo(inspect) : { faults: [], total: 0, cut: false };
}
