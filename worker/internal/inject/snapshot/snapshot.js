// A snapshot of this document: whole, in part, from a cursor, or as what changed.
import { roleOf } from '../control/index.js';
import {
  clip, documentTitle, firstOf, focusedElement, isSearchDue, isWithin, pageRoot, Problem, prop, surviving, tellHook, weakly, withMemo,
} from '../dom/index.js';
import { findOverlays } from '../record/index.js';
import { ageHandles, elementOf, followRefs, refFor, written } from '../ref/index.js';
import { noteLinesShown } from './alerts.js';
import { choose, inViewport } from './budget.js';
import { changedSinceLastLook, changesOverflowed, wasRestructured, watchChanges, watchPage } from './changes.js';
import { compare, seenAs } from './diff.js';
import { exceeds, lineText, LineWriter, noCost, spend } from './lines.js';
import { takeMotion } from './motion.js';
import { findPanels } from './panels.js';
import { Walk } from './walk.js';

/** @import { Subject } from '../ref/index.js' */
/** @import { Seen } from './diff.js' */
/** @import { Cost, Line } from './lines.js' */
/** @import { Route } from './walk.js' */

/**
 * @typedef {object} View
 * @property {Cost} budget
 * @property {Subject} [scope]
 * @property {Int} [cursor]
 * @property {boolean} [viewportOnly]
 * @property {boolean} [urls]
 * @property {boolean} [includeHidden]
 * @property {boolean} [controlsGoOn]
 * @property {boolean} [diff]
 * @property {boolean} [reveal] in a diff, lines that scrolled into view count as new
 * @property {boolean} [focus] in a diff, the focused line counts as changed
 * @property {boolean} [unsearched] the worker has not asked whether there may be new closed shadow roots
 */

/** @typedef {{route: Route, lines: Line[]}} Section */
/**
 * @typedef {object} KeptRoute
 * @property {WeakRef<Element>} root
 * @property {WeakRef<Element>[]} skip
 * @property {WeakRef<Node>} node where to go on
 * @property {number} offset
 * @property {boolean} [urls]
 * @property {boolean} [includeHidden]
 * @property {boolean} [urgent]
 */
/** @typedef {{routes: KeptRoute[], shown: WeakMap<Node, Set<number>>, controls: number}} Rest what a cursor leads to */
/** @typedef {{ref: string, role: string, name: string}} Listed @go protocol.Control */
/** @typedef {{text: string, indent: Int, mark?: string, frame?: string, controls?: Listed[]}} OutLine */

const CURSORS_KEPT = 50;
const OUTLINE_HEADINGS = 60;
const SEEN_KEPT = 5000;
const DEFAULT_BUDGET = { bytes: 8000, chars: 6000, controls: 200 };

/** @type {Map<number, Rest>} */
const cursors = new Map();
let lastCursor = 0;
/** @type {{seen: Seen[], whole: boolean, focus: WeakRef<Element> | null} | undefined} */
let baseline;

/** @param {Line} line @param {boolean} withFocus @param {Listed[]} [listed] */
export function writeLine(line, withFocus, listed) {
  const focus = withFocus ? focusedElement() : null;
  let hasFocus = false;
  for (const item of line.items) {
    if (!('shown' in item)) continue;
    const { shown } = item;
    shown.ref ??= refFor(shown.control);
    listed?.push({ ref: String(shown.ref), role: shown.control.role, name: shown.name });
    hasFocus ||= shown.control.el === focus;
  }
  return hasFocus ? lineText(line, shown => written(shown, focus)) : line.written ??= lineText(line, shown => written(shown, null));
}

/** @param {View} view @param {Set<Node>} changed @param {Element[]} [opened] is read before the rest of the page @returns {Route[]} */
function routesOf(view, changed, opened = []) {
  const { urls, includeHidden, viewportOnly } = view;
  if (view.scope) return [{ root: elementOf(view.scope), urls, includeHidden, viewportOnly, wanted: () => [] }];
  const root = pageRoot();
  if (!root) return [];
  const { overlays, notices } = findOverlays();
  const wanted = () => [...notices, ...changed, ...firstOf(root.querySelectorAll('h1,h2,h3,[role=heading]'), OUTLINE_HEADINGS)];
  const panels = opened.filter(el => !overlays.some(overlay => isWithin(el, overlay) || isWithin(overlay, el)));
  return [...overlays, ...panels, root].map(el => ({
    root: el, urls, includeHidden, viewportOnly, wanted, urgent: overlays.includes(el),
    changed: panels.includes(el) ? new Set([el]) : changed,
    onShadow: watchChanges, skip: new Set([...overlays, ...panels].filter(other => other !== el)),
  }));
}

/** @param {Route} route @param {Cost} budget @param {Rest} [rest] @returns {Section} */
function read(route, budget, rest) {
  const out = new LineWriter(budget, rest && (line => line.kind === 'header' || !rest.shown.get(line.place.node)?.has(line.place.offset)));
  out.foldsRuns = route.root === pageRoot();
  new Walk(out, route).run();
  const { lines } = out;
  if (route.urgent && lines.length && !roleOf(route.root).endsWith('dialog')) {
    const setting = { ...lines[0].setting, indent: 0 };
    const cost = { bytes: 9, chars: 0, controls: 0 };
    lines.unshift({
      ...lines[0], kind: 'header', frame: undefined, place: { node: route.root, offset: 0 }, setting, items: [{ mark: 'overlay:' }], cost,
    });
  }
  // A title with nothing under it says nothing.
  return { route, lines: lines.filter((line, i) => line.kind !== 'header' || lines[i + 1]?.setting.indent > line.setting.indent) };
}

/**
 * Keeps what a cursor needs to show the lines that were left out.
 * @param {Section[]} sections @param {Set<Line>} chosen @param {View} view @param {Rest} [earlier]
 */
function remainder(sections, chosen, view, earlier) {
  /** @type {Rest} */
  const rest = { routes: [], shown: new WeakMap(), controls: earlier?.controls ?? 0 };
  const left = { cursor: 0, lines: 0, controls: 0, exact: true };
  for (const { route, lines } of sections) {
    const missing = lines.filter(line => !chosen.has(line));
    if (missing.length) {
      const { node, offset } = missing[0].place;
      const skip = Array.from(route.skip ?? [], weakly);
      const { urls, includeHidden } = view;
      rest.routes.push({ root: weakly(route.root), skip, node: weakly(node), offset, urls, includeHidden, urgent: route.urgent });
    }
    for (const line of missing) {
      left.exact &&= line.kind !== 'gap';
      left.lines++;
      left.controls += line.cost.controls;
    }
  }
  if (!rest.routes.length) return undefined;
  for (const { place, cost, kind } of chosen) {
    rest.controls += cost.controls;
    // Reading on in order never comes back to a line; headings are shown again, in their place.
    if (!earlier && kind !== 'heading') rest.shown.set(place.node, (rest.shown.get(place.node) ?? new Set()).add(place.offset));
  }
  if (earlier) rest.shown = earlier.shown;
  const all = left.exact ? [] : sections.at(-1)?.route.root.querySelectorAll('a[href],button,input,select,textarea') ?? [];
  left.controls = Math.max(left.controls, all.length - rest.controls);
  left.cursor = ++lastCursor;
  cursors.set(left.cursor, rest);
  cursors.delete(left.cursor - CURSORS_KEPT);
  return left;
}

/** @param {Line} line @returns {OutLine} */
function outLine(line) {
  /** @type {Listed[]} */
  const controls = [];
  return { text: writeLine(line, true, controls), indent: line.setting.indent, frame: line.frame, controls };
}

/** @param {Line[]} lines @param {Set<Line>} chosen */
function withGaps(lines, chosen) {
  /** @type {OutLine[]} */
  const out = [];
  let skipped = false;
  for (const line of lines) {
    if (chosen.has(line)) {
      if (skipped) out.push({ text: '…', indent: 0 });
      out.push(outLine(line));
    }
    skipped = !chosen.has(line);
  }
  return out;
}

/** @param {Line[]} lines @param {Seen[]} seen @param {boolean} whole @param {View} view */
function changedLines(lines, seen, whole, view) {
  const before = baseline ?? { seen: [], whole: true, focus: null };
  const { marks, earlier, panels, removed, outOfSight } = compare(before.seen, seen, whole);
  const focus = view.focus && focusedElement() !== before.focus?.deref() ? focusedElement() : null;
  // Where most of what was drawn anew is as it was, so are most likely its lines that were never shown.
  const redrawn = marks.filter((_, i) => lines[i].changed);
  const isRebuilt = redrawn.filter(mark => !mark).length > redrawn.length / 2;
  const order = [...panels, ...[...lines.keys()].filter(i => !panels.has(i))];
  const out = order.flatMap(i => {
    const line = lines[i];
    // On a page that was shown in part, a line may be new to the budget without being new.
    const isNews = marks[i] !== '+' || before.whole || line.changed && (!isRebuilt || panels.has(i) || inViewport(line)) ||
      line.setting.urgent || view.reveal && inViewport(line);
    const mark = (isNews ? marks[i] : '') || (line.items.some(item => 'shown' in item && item.shown.control.el === focus) ? '~' : '');
    return mark || line.frame ? [{ ...outLine(line), mark }] : [];
  });
  const isStill = !removed.length && !out.some(({ mark }) => mark);
  const same = isStill ? earlier.flatMap((old, i) => (old ? [/** @type {[Seen, Seen]} */ ([old, seen[i]])] : [])) : undefined;
  return { out, removed: removed.map(({ text }) => clip(text, 100)), outOfSight, same };
}

function staleCursor() {
  return new Problem('STALE_SNAPSHOT', 'The page has changed where the cursor pointed.', 'Take a new snapshot.');
}

/** @param {number} cursor */
function restAt(cursor) {
  const rest = cursors.get(cursor);
  if (!rest) throw staleCursor();
  return rest;
}

/** @param {KeptRoute} kept @returns {Route} */
function resumed(kept) {
  const [root, node] = [kept.root.deref(), kept.node.deref()];
  if (!root || !node || !prop(node, 'isConnected')) throw staleCursor();
  const { urls, includeHidden, urgent } = kept;
  return { root, skip: new Set(surviving(kept.skip)), from: { node, offset: kept.offset }, urls, includeHidden, urgent };
}

/** @typedef {{cursor: Int, lines: Int, controls: Int, exact: boolean}} Remainder what a snapshot left out */
/**
 * @typedef {object} Drawn
 * @property {string} [title]
 * @property {Int} [chars]
 * @property {OutLine[]} [lines]
 * @property {string[]} [removed]
 * @property {string} [selected]
 * @property {string[]} [motion] what has moved or scrolled, if no line has changed
 * @property {Remainder | undefined} [left]
 * @property {boolean} [cut] a diff lacks changes which its budget did not reach
 * @property {boolean} [searchDue] stands alone: the document must be searched for closed shadow roots first
 */

/** @param {View} view @returns {Drawn} @entry */
export function snapshot(view) {
  if (view.unsearched && isSearchDue()) return { searchDue: true };
  tellHook('end');
  return withMemo(() => draw(view));
}

/** @param {Section[]} sections @param {Cost} budget */
function fits(sections, budget) {
  const total = noCost();
  for (const { lines } of sections) for (const line of lines) spend(total, line.cost);
  return !exceeds(total, budget);
}

/** @param {View} view */
function draw(view) {
  followRefs(document);
  const earlier = view.cursor ? restAt(view.cursor) : undefined;
  const isPage = !earlier && !view.scope;
  const overflowed = changesOverflowed();
  const hasMutated = wasRestructured();
  const changed = changedSinceLastLook(isPage);
  const readAll = (/** @type {Route[]} */ routes) => routes.map(route => read(route, view.budget, earlier));
  let sections = readAll(earlier?.routes.map(resumed) ?? routesOf(view, view.diff ? changed : new Set()));
  // What has just opened is never cut in favour of other lines.
  const opened = view.diff && baseline && hasMutated && !fits(sections, view.budget) ? findPanels(baseline.seen, changed) : [];
  if (opened.length) sections = readAll(routesOf(view, changed, opened));
  const leading = new Set(sections.flatMap(({ route, lines }) => (opened.includes(route.root) ? lines : [])));
  const lines = sections.flatMap(section => section.lines);
  const eligible = view.viewportOnly ? lines.filter(line => line.kind === 'header' || inViewport(line)) : lines;
  const chosen = choose(eligible, view.budget, { inOrder: Boolean(earlier), controlsGoOn: view.controlsGoOn, leading });
  const picked = lines.filter(line => chosen.has(line));
  const whole = picked.length === lines.length;
  const chars = picked.reduce((sum, line) => sum + line.cost.chars, 0);
  const page = { title: documentTitle(), chars };

  const seen = !isPage ? [] : sections.flatMap(({ route: { root }, lines }) =>
    lines.filter(line => chosen.has(line)).map(line => seenAs(line, writeLine(line, false), leading.has(line) ? undefined : root)));
  const diff = view.diff ? changedLines(picked, seen, whole, view) : undefined;
  const stirred = isPage ? takeMotion(diff?.same) : undefined;
  if (isPage && view.budget.chars > 0 && !view.urls && !view.includeHidden) {
    const kept = diff?.outOfSight.slice(0, SEEN_KEPT).map(old => ({ ...old, orderedIn: undefined })) ?? [];
    const focus = focusedElement();
    baseline = { seen: [...seen, ...kept], whole, focus: focus && weakly(focus) };
    watchPage();
    ageHandles();
    noteLinesShown(seen);
  } else if (isPage && !baseline) {
    draw({ budget: DEFAULT_BUDGET });
  }
  if (diff) {
    const cut = overflowed && !whole ||
      lines.some(line => !chosen.has(line) && (line.changed || line.setting.changed || changed.has(line.place.node)));
    return { ...page, ...stirred, lines: diff.out, removed: diff.removed, cut };
  }
  return { ...page, lines: withGaps(lines, chosen), left: remainder(sections, chosen, view, earlier) };
}

/**
 * An action may scroll to a part of the page that was never shown. Noting that part before the
 * input lets the diff tell what the input did to it.
 */
export function noteViewport() {
  const root = pageRoot();
  if (!baseline || baseline.whole || !root) return;
  const known = new Set(baseline.seen.map(({ node }) => node));
  const { lines } = read({ root, viewportOnly: true, changed: changedSinceLastLook(false) }, DEFAULT_BUDGET);
  for (const line of lines) {
    if (line.kind !== 'gap' && !line.changed && !known.has(weakly(line.place.node))) {
      baseline.seen.push(seenAs(line, writeLine(line, false)));
    }
  }
}

/**
 * A new renderer spends tens of milliseconds on its first fonts, layout and scripts. This does all of
 * that once in a spare session's blank page, which nobody has seen, and leaves it blank.
 * @entry
 */
export function warmUp() {
  const { body } = document;
  body.innerHTML = `<h1>a</h1><p><a href=#>a</a> <b>a</b></p><ul><li>a</ul><table><tr><td>a<td><button>a</button></table>
    <form><label>a <input></label><label><input type=checkbox>a</label><select><option>a</select></form>`;
  snapshot({ budget: { bytes: 1000, chars: 1000, controls: 10 } });
  body.replaceChildren();
}
