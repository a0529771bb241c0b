// Compares the lines of a page with those that were last shown.
import { asShown, isRendered, parentOf, prop, weakly } from '../dom/index.js';

/** @import { Line } from './lines.js' */

/**
 * @typedef {object} Seen a line as it was written
 * @property {string} text without the focus, which moves with every action
 * @property {WeakRef<Node>} node where it started
 * @property {WeakRef<Element>} block
 * @property {WeakRef<Element>} [control] its first
 * @property {boolean} ordered its position in the list is its position on the page
 */

/** @param {Line} line @param {string} text @returns {Seen} */
export function seenAs(line, text) {
  const first = line.items.find(item => 'shown' in item);
  return { text, node: weakly(line.place.node), block: weakly(line.setting.block),
    control: first && weakly(first.shown.control.el), ordered: true };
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

/**
 * @param {Seen[]} before @param {Seen[]} after @param {boolean} whole `after` is all of the page
 * @returns {{marks: ('+' | '~' | '')[], removed: Seen[], outOfSight: Seen[]}} a mark for each line of `after`
 */
export function compare(before, after, whole) {
  const pairs = after.map(() => -1);
  const taken = new Set([-1]);
  pairBy(before, after, pairs, taken, seen => seen.node, (old, now) => asShown(old.text) === asShown(now.text));
  pairBy(before, after, pairs, taken, seen => asShown(seen.text), old => whole || isGone(old));

  // Lines that only changed places are shown in their new order.
  const order = pairs.filter(old => old >= 0 && before[old].ordered);
  const sorted = order.toSorted((a, b) => a - b);
  const moved = new Set(order.filter((old, i) => old !== sorted[i]));

  pairBy(before, after, pairs, taken, seen => seen.control);
  pairBy(before, after, pairs, taken, seen => seen.node);
  pairBy(before, after, pairs, taken, seen => seen.text.replace(/\[\d+/g, '['), old => whole || isGone(old));
  pairBy(before, after, pairs, taken, seen => seen.block, (old, now) => !old.control && !now.control && (whole || isGone(old)));

  const marks = pairs.map((old, i) => (old < 0 ? '+' : moved.has(old) || asShown(before[old].text) !== asShown(after[i].text) ? '~' : ''));
  const unpaired = before.filter((_, i) => !taken.has(i));
  return { marks, removed: unpaired.filter(old => whole || isGone(old)), outOfSight: whole ? [] : unpaired.filter(old => !isGone(old)) };
}
