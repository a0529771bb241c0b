// Reads what the browser has recorded of this document's speed. Nothing is observed until it is asked for.
import { afterFrames, clip } from '../dom/index.js';
import { worstOf } from './finding.js';

/** @import { Fault, Noted } from './finding.js' */

/** @typedef {{lcp_ms: number | null, cls: number, inp_ms: number | null, ttfb_ms: number | null}} Metrics @go protocol.Metrics */
/**
 * @typedef {object} Blocking a script that kept the page from answering
 * @property {number} ms
 * @property {string} invoker
 * @property {string} name
 * @property {string} url
 * @property {Int} offset in characters; -1 if unknown
 * @property {number} eventTime when the input that it served began; 0 if it served none
 */

/** Up to these, the Web Vitals count as good. */
const GOOD = { lcp: 2500, cls: 0.1, inp: 200, ttfb: 800 };
const BLOCKING_MS = 100;
const SLOW_REQUEST_MS = 1000;
const SCRIPTS_BLAMED = 5;
const SCRIPTS_SEARCHED = 100;
const SEARCH_MS = 3000;
/** Shifts add up while they are at most a second apart, for at most five. */
const SHIFT_WINDOW = { gap: 1000, length: 5000 };

/** @param {string} type @returns {any[]} */
function recorded(type) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = observer.takeRecords();
  observer.disconnect();
  return entries;
}

/** @param {Node | null | undefined} node */
function elementFor(node) {
  return node instanceof Element ? node : node?.parentElement ?? undefined;
}

/** The worst burst of layout shifts, and what moved in the biggest of them. */
function worstShifts() {
  /** @type {{total: number, shifts: any[]}[]} */
  const bursts = [];
  for (const shift of recorded('layout-shift').filter(({ hadRecentInput }) => !hadRecentInput)) {
    const last = bursts.at(-1);
    const goesOn = last && shift.startTime - last.shifts.at(-1).startTime < SHIFT_WINDOW.gap &&
      shift.startTime - last.shifts[0].startTime < SHIFT_WINDOW.length;
    const burst = goesOn ? last : bursts[bursts.push({ total: 0, shifts: [] }) - 1];
    burst.total += shift.value;
    burst.shifts.push(shift);
  }
  const [worst = { total: 0, shifts: [] }] = bursts.sort((a, b) => b.total - a.total);
  return { cls: Math.round(1000 * worst.total) / 1000, source: worst.shifts.sort((a, b) => b.value - a.value)[0]?.sources[0] };
}

/** The longest run of each script. @param {any[]} events @returns {Blocking[]} */
function blockingScripts(events) {
  const runs = recorded('long-animation-frame').flatMap(frame => frame.scripts).filter(({ duration }) => duration >= BLOCKING_MS);
  const scripts = runs.sort((a, b) => b.duration - a.duration).map(run => {
    const middle = run.startTime + run.duration / 2;
    const event = events.find(({ processingStart, processingEnd }) => processingStart <= middle && middle <= processingEnd);
    const script = {
      ms: Math.round(run.duration), invoker: clip(run.invoker, 200), name: clip(run.sourceFunctionName, 100),
      url: clip(run.sourceURL, 2000), offset: run.sourceCharPosition, eventTime: event?.processingStart ?? 0,
    };
    return { script, target: event?.target };
  });
  const first = scripts.filter(({ script, target }, i) => i === scripts.findIndex(other =>
    other.script.url === script.url && other.script.offset === script.offset && other.target === target));
  return first.slice(0, SCRIPTS_BLAMED).map(({ script }) => script);
}

/**
 * A finding weighs as many times as it is worse than good.
 * @returns {Promise<{metrics: Metrics, faults: Fault[], total: Int, scripts: Blocking[]}>}
 * @entry
 */
export async function auditPerformance() {
  // An input is recorded once the frame that shows its effect has been drawn.
  await afterFrames(3);
  const paint = recorded('largest-contentful-paint').at(-1);
  const events = [...recorded('event'), ...recorded('first-input')];
  const inputs = events.filter(({ interactionId, entryType }) => interactionId || entryType === 'first-input');
  const work = (/** @type {any} */ event) => event.processingEnd - event.processingStart;
  const [input] = inputs.sort((a, b) => b.duration - a.duration || work(b) - work(a));
  const { cls, source } = worstShifts();
  const rounded = (/** @type {number | undefined} */ ms) => (ms === undefined ? null : Math.round(ms));
  const [lcp, inp, ttfb] = [paint?.startTime, input?.duration, recorded('navigation')[0]?.responseStart].map(rounded);

  /** @type {Noted[]} */
  const noted = [];
  /** @param {keyof GOOD} rule @param {number | null} value @param {Node | undefined} node @param {string} says */
  const judge = (rule, value, node, says) => {
    const el = elementFor(node);
    if (value !== null && value > GOOD[rule]) noted.push({ rule, weight: value / GOOD[rule], el, says: el ? says : `the page ${says}` });
  };
  const { currentRect: to, previousRect: from } = source ?? {};
  const moved = source ? Math.round(Math.hypot(to.x - from.x, to.y - from.y)) : 0;
  judge('lcp', lcp, paint?.element, `was drawn after ${lcp} ms${paint?.url.startsWith('http') ? `, from ${clip(paint.url, 200)}` : ''}`);
  judge('cls', cls, source?.node, `moved by ${moved} px with no input, in shifts that score ${cls}`);
  judge('inp', inp, input?.target, `took ${inp} ms to answer a ${input?.name}`);
  judge('ttfb', ttfb, undefined, `had its first byte after ${ttfb} ms`);
  for (const { name, duration } of recorded('resource').filter(request => request.duration > SLOW_REQUEST_MS)) {
    noted.push({ rule: 'slow-request', weight: duration / GOOD.lcp, says: `${clip(name, 200)} took ${Math.round(duration)} ms` });
  }
  return { metrics: { lcp_ms: lcp, cls, inp_ms: inp, ttfb_ms: ttfb }, ...worstOf(noted), scripts: blockingScripts(events) };
}

/**
 * Where a function's text stands, if only once, in the scripts that the page has loaded from its own origin.
 * @param {string} source @returns {Promise<{url: string, offset: Int}>}
 * @entry
 */
export async function placeOfSource(source) {
  const loaded = recorded('resource').filter(({ initiatorType, name }) => initiatorType === 'script' || /\.m?js(\?|$)/.test(name));
  const urls = [...new Set([...Array.from(document.scripts, ({ src }) => src), ...loaded.map(({ name }) => name)])]
    .filter(url => URL.parse(url)?.origin === location.origin && !url.includes('/node_modules/')).slice(0, SCRIPTS_SEARCHED);
  const signal = AbortSignal.timeout(SEARCH_MS);
  const places = await Promise.all(urls.map(async url => {
    const text = await fetch(url, { cache: 'force-cache', signal }).then(response => response.text()).catch(() => '');
    return [...new Set([text.indexOf(source), text.lastIndexOf(source)])].filter(at => at >= 0).map(offset => ({ url, offset }));
  }));
  return places.flat().length === 1 ? places.flat()[0] : { url: '', offset: -1 };
}
