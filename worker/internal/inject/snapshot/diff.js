// Compares the lines of a page with those that were last shown.
import { asShown, isRendered, parentOf, prop, weakly } from '../dom/index.js';
import { shapeOf, shapesIn } from './panels.js';

/** @import { Box } from '../dom/index.js' */
/** @import { Line } from './lines.js' */
/** @import { Shape } from './panels.js' */

/** So few lines that new ones enclose belong to the new view, even if the old one had them too. */
const ENCLOSED_LINES = 2;

/**
 * @typedef {object} Seen a line as it was written
 * @property {string} text without the focus, which moves with every action
 * @property {WeakRef<Node>} node where it started
 * @property {WeakRef<Element>} block
 * @property {Shape} shape of its block
 * @property {Box} box
 * @property {WeakRef<Element>} [control] its first
 * @property {WeakRef<Element>} [orderedIn] the page or overlay, if its position among the lines of that is its position on the screen
 */

/** @param {Line} line @param {string} text @param {Element} [root] @returns {Seen} */
export function seenAs(line, text, root) {
  const first = line.items.find(item => 'shown' in item);
  return { text, node: weakly(line.place.node), block: weakly(line.setting.block), shape: shapeOf(line.setting.block), box: line.box,
    control: first && weakly(first.shown.control.el), orderedIn: root && weakly(root) };
}

/** @param {Seen} seen */
function isGone(seen) {
  const node = seen.node.deref();
  if (!node) return true;
  const el = node instanceof Element ? node : parentOf(node);
  return !prop(node, 'isConnected') || !el || !isRendered(el);
}

/**
 * Pairs each unpaired new line with an unpaired old one of the same key.
 * @param {Seen[]} before @param {Seen[]} after @param {number[]} pairs @param {Set<number>} taken @param {(seen: Seen) => unknown} keyOf
 * @param {(old: Seen, now: Seen) => boolean} [agree]
 */
function pairBy(before, after, pairs, taken, keyOf, agree = () => true) {
  const waiting = Map.groupBy([...before.keys()].filter(i => !taken.has(i)), i => keyOf(before[i]));
  let previous = -1;
  after.forEach((now, i) => {
    const key = keyOf(now);
    if (pairs[i] < 0 && key !== undefined) {
      const free = waiting.get(key)?.filter(old => !taken.has(old) && agree(before[old], now)) ?? [];
      pairs[i] = free.find(old => old > previous) ?? free[0] ?? -1;
      taken.add(pairs[i]);
    }
    if (pairs[i] >= 0) previous = pairs[i];
  });
}

/** The runs of consecutive indexes below `length` that pass. @param {number} length @param {(i: number) => boolean} test */
function runsOf(length, test) {
  /** @type {number[][]} */
  const runs = [];
  for (let i = 0; i < length; i++) {
    if (!test(i)) continue;
    if (runs.at(-1)?.at(-1) === i - 1) runs.at(-1)?.push(i);
    else runs.push([i]);
  }
  return runs;
}

/**
 * The lines of a new view that only happen to repeat the old one's words. A page that draws itself anew has
 * such lines too, but those are built as before and stand among their old neighbours.
 * @param {Seen[]} before @param {Seen[]} after @param {number[]} pairs @param {Mark[]} marks
 */
function repeatedInNewView(before, after, pairs, marks) {
  const isRedrawn = (/** @type {number} */ i) => pairs[i] < 0 || before[pairs[i]].node !== after[i].node;
  const isRepeat = (/** @type {number} */ i) => pairs[i] >= 0 && asShown(before[pairs[i]].text) === asShown(after[i].text);
  return runsOf(after.length, isRedrawn).flatMap(view => {
    const news = view.filter(i => marks[i] === '+').length;
    return runsOf(news && view.length, k => isRepeat(view[k])).filter(run => {
      const isEnclosed = run.length <= ENCLOSED_LINES && [run[0] - 1, run[0] + run.length].every(k => marks[view[k]] === '+');
      const lines = run.map(k => view[k]);
      const standsAsBefore = news <= view.length / 2 && before[pairs[lines[0]] - 1]?.shape === after[lines[0] - 1]?.shape;
      return isEnclosed && !standsAsBefore && lines.every(i => !after[i].control) ||
        run.length <= news && lines.every(i => before[pairs[i]].shape !== after[i].shape);
    }).flat().map(k => view[k]);
  });
}

/** Several new lines in a row that are built unlike any old one. @param {Seen[]} before @param {Seen[]} after @param {Mark[]} marks */
function panelLines(before, after, marks) {
  const known = shapesIn(before);
  const isNovel = (/** @type {number} */ i) => !known.has(after[i].shape);
  return runsOf(after.length, i => marks[i] === '+').filter(run => run.length > 1 && run.some(isNovel)).flat();
}

/** @typedef {'+' | '~' | ''} Mark */
/**
 * @typedef {object} Comparison
 * @property {Mark[]} marks one for each line of `after`
 * @property {(Seen | undefined)[]} earlier what each was before
 * @property {Set<number>} panels the lines of what has opened
 * @property {Seen[]} removed
 * @property {Seen[]} outOfSight
 */

/** @param {Seen[]} before @param {Seen[]} after @param {boolean} whole `after` is all of the page @returns {Comparison} */
export function compare(before, after, whole) {
  const pairs = after.map(() => -1);
  const taken = new Set([-1]);
  pairBy(before, after, pairs, taken, seen => seen.node, (old, now) => asShown(old.text) === asShown(now.text));
  pairBy(before, after, pairs, taken, seen => asShown(seen.text), (old, now) => old.shape === now.shape && (whole || isGone(old)));
  pairBy(before, after, pairs, taken, seen => asShown(seen.text), old => whole || isGone(old));
  const alike = [...pairs];

  pairBy(before, after, pairs, taken, seen => seen.control);
  pairBy(before, after, pairs, taken, seen => seen.node);
  pairBy(before, after, pairs, taken, seen => seen.text.replace(/\[\d+/g, '['), old => whole || isGone(old));
  pairBy(before, after, pairs, taken, seen => seen.block, (old, now) => !old.control && !now.control && (whole || isGone(old)));

  /** @type {Mark[]} */
  const marks = pairs.map((old, i) => (old < 0 ? '+' : alike[i] < 0 && asShown(before[old].text) !== asShown(after[i].text) ? '~' : ''));
  const hasNews = marks.includes('+');
  if (hasNews) for (const i of repeatedInNewView(before, after, pairs, marks)) marks[i] = '+';

  // Lines that only changed places are shown in their new order.
  const kept = [...after.keys()].filter(i => alike[i] >= 0 && !marks[i] && before[alike[i]].orderedIn && after[i].orderedIn);
  // An overlay leads the page while it is on top, which moves none of its lines.
  const layers = Map.groupBy(kept, i => before[alike[i]].orderedIn).values()
    .flatMap(all => Map.groupBy(all, i => after[i].orderedIn).values());
  for (const layer of layers) {
    const sorted = layer.map(i => alike[i]).sort((a, b) => a - b);
    for (const [k, i] of layer.entries()) if (alike[i] !== sorted[k]) marks[i] = '~';
  }

  const unpaired = before.filter((_, i) => !taken.has(i));
  return {
    marks, earlier: pairs.map(old => before[old]), panels: new Set(hasNews ? panelLines(before, after, marks) : []),
    removed: unpaired.filter(old => whole || isGone(old)), outOfSight: whole ? [] : unpaired.filter(old => !isGone(old)),
  };
}
