// Chooses the lines that fit a budget: dialogs, alerts and changes, then the viewport, then
// headings and what is near.
import { areaOf, intersect, viewportBox } from '../dom/index.js';
import { distance, exceeds, noCost, spend } from './lines.js';

/** @import { Cost, Line } from './lines.js' */

const HEADINGS_SHARE = 0.15;
const GAP_BYTES = 4;
/** The worker gives every frame that is shown about this much. */
const FRAME_BYTES = 260;
/** What a frame may claim of the budget that is left, by its share of the viewport. */
const FRAME_SHARE = { least: 0.08, most: 0.8 };

/** @param {Line} line @param {Cost} budget @param {Cost} spent @returns {Cost} */
function frameReserve(line, budget, spent) {
  const inView = areaOf(intersect(line.box, viewportBox())) / (innerWidth * innerHeight || 1);
  const share = Math.min(FRAME_SHARE.most, Math.max(FRAME_SHARE.least, inView));
  const part = (/** @type {keyof Cost} */ key) => Math.floor((budget[key] - spent[key]) * share);
  return { bytes: Math.max(FRAME_BYTES, part('bytes')), chars: part('chars'), controls: part('controls') };
}

/** @param {Line} line */
export function inViewport(line) {
  return distance(line.box, line.setting.view) === 0;
}

/** @param {Line[]} lines @param {Cost} budget @param {Set<Line>} [leading] */
function byPriority(lines, budget, leading) {
  let headingBytes = 0;
  const rank = (/** @type {Line} */ line) => {
    if (line.setting.urgent || leading?.has(line)) return -4;
    const away = distance(line.box, line.setting.view);
    if (line.changed) return -2 - 1 / (1 + away);
    if (away === 0) return line.frame ? -1.5 : -1;
    const isOutline = line.kind === 'heading' &&
      (headingBytes += line.cost.bytes + GAP_BYTES) <= HEADINGS_SHARE * Math.min(budget.bytes, budget.chars);
    return isOutline && line.cost.controls < budget.controls / 20 ? 0 : away;
  };
  return lines.map(line => ({ line, rank: rank(line) })).sort((a, b) => a.rank - b.rank).map(({ line }) => line);
}

/**
 * @param {Line[]} lines in reading order @param {Cost} budget
 * @param {{inOrder?: boolean, controlsGoOn?: boolean, leading?: Set<Line>}} options
 *   controlsGoOn: when the text is spent, take lines that have none
 */
export function choose(lines, budget, { inOrder, controlsGoOn, leading }) {
  const candidates = lines.filter(line => line.kind !== 'gap');
  const total = noCost();
  for (const line of candidates) spend(total, line.cost);
  if (!exceeds(total, budget)) return new Set(candidates);

  /** @type {Set<Line>} */
  const chosen = new Set();
  let spent = noCost();
  let any = false;
  for (const line of inOrder ? candidates : byPriority(candidates, budget, leading)) {
    const next = { ...spent };
    spend(next, line.cost);
    if (line.kind === 'heading') next.bytes += GAP_BYTES;
    if (line.frame) spend(next, frameReserve(line, budget, next));
    if (any && exceeds(next, budget)) {
      if (controlsGoOn && !exceeds({ ...next, chars: 0 }, budget)) continue;
      break;
    }
    any ||= line.kind !== 'header';
    chosen.add(line);
    spent = next;
  }
  return chosen;
}
