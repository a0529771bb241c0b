// What the page knows of a session, and what both its card and its own view do with it.
import { ago, button, h, setText, toast } from './dom.js';
import { call, isLive, link, merges, subjectsOf } from './link.js';

/** @import { Subject } from './link.js' */

/**
 * @typedef {object} Step
 * @property {number} n
 * @property {string} time
 * @property {string} action
 * @property {string} [target]
 * @property {string} [detail]
 * @property {string} outcome
 * @property {{code: string, message: string}} [error]
 * @property {string} [url]
 * @property {{kind: string, text?: string, url?: string}[]} [events]
 */
/**
 * @typedef {{session_id: string, via?: string, goal?: string, url?: string, started: string, updated: string, state: string,
 *   reason?: string, step_count: number, steps: Step[]}} History
 */
/** @typedef {{person: boolean, no_passwords: boolean, reason: string, asked?: string, notes: number}} Control */
/** @typedef {{tab_id: string, url: string, active: boolean}} Tab */
/** @typedef {{type: string, text: string, default: string}} Dialog */
/** @typedef {{tabs: Tab[] | null, dialog?: Dialog, crashed?: boolean, blocked?: string, blocks?: number}} View */
/** @typedef {{folder: string, allowed_origins: string[] | null}} About */
/** @typedef {{id: string, method: string, url: string, lines?: string[], background?: boolean}} Write one that is held */
/** @typedef {{history: History, control: Control, about: About, view?: View, writes?: Write[]}} Topics */
/** @typedef {Omit<Subject, 'topics'> & {topics: Topics}} Session */

const STEPS_KEPT = 500;
/** An agent thinks between its calls. */
const WORKING_MS = 10_000;
/** @type {Record<string, string>} */
const WAYS_IN = { mcp: 'MCP', shell: 'Shell', run: 'Run', test: 'Test', api: 'Go API', watch: 'This page' };

merges.history = (/** @type {History | undefined} */ before, /** @type {History} */ news) => {
  const steps = new Map([...before?.steps ?? [], ...news.steps ?? []].map(step => [step.n, step]));
  return { ...news, steps: [...steps.values()].sort((a, b) => a.n - b.n).slice(-STEPS_KEPT) };
};

/** Oldest first, so that none moves when another comes. */
export function sessions() {
  const known = subjectsOf('session').filter(({ topics }) => topics.history && topics.control && topics.about);
  return /** @type {Session[]} */ (known).sort((a, b) => Date.parse(a.topics.history.started) - Date.parse(b.topics.history.started));
}

/** @param {Session} session */
export function titleOf({ topics: { history } }) {
  return history.goal || `Session ${history.session_id}`;
}

/** @param {Session} session */
export function addressOf({ topics: { view, history } }) {
  return view?.tabs?.find(tab => tab.active)?.url ?? history.url ?? '';
}

/** @param {string} url */
export function hostOf(url) {
  return URL.canParse(url) && new URL(url).host || url;
}

/** Whose it is: MCP · shop · main. @param {Session} session */
export function originOf({ topics: { history, about } }) {
  const way = WAYS_IN[history.via ?? ''] ?? history.via;
  return [way, about.folder.split('/').at(-1), history.goal && history.session_id].filter(Boolean).join(' · ');
}

/** @param {Session} session */
export function hrefOf(session) {
  return `#${session.id}`;
}

/** @param {Session} session */
export function isDriven(session) {
  return isLive(session) && session.topics.control.person;
}

/** @param {Session} session @param {boolean} waits whether a request of its is open @returns {[tone: string, words: string]} */
function statusOf(session, waits) {
  const { history, control } = session.topics;
  if (session.ended) return history.state === 'lost' ? ['bad', 'Lost'] : ['quiet', 'Ended'];
  if (link.state !== 'open') return ['quiet', 'Unknown'];
  if (control.person) return ['yours', 'You have control'];
  if (waits) return ['waits', 'Needs you'];
  if (session.topics.view?.crashed) return ['bad', 'Page crashed'];
  const isBusy = history.steps.some(step => step.outcome === 'running') || Date.now() - Date.parse(history.updated) < WORKING_MS;
  return isBusy ? ['busy', 'Working'] : ['quiet', `Idle for ${ago(history.updated)}`];
}

/** @param {Session} session */
export function statusPill(session) {
  const el = h('span', { class: 'pill' });
  return {
    el,
    /** @param {boolean} waits */
    update(waits) {
      const [tone, words] = statusOf(session, waits);
      setText(el, words);
      return el.dataset.tone = tone;
    },
  };
}

/** @type {WeakMap<Session, Promise<unknown>>} The input that is on its way, which a hand-back must follow. */
export const sending = new WeakMap();

/** @param {Session} session */
export async function handBack(session) {
  await sending.get(session);
  await call(session, 'hand_back').catch(toast);
}

/**
 * Takes over, or hands back. While the agent asks for a person, only its request has the button.
 * @param {Session} session @param {string} looks
 */
export function controlButton(session, looks, isInRequest = false) {
  const el = button('', () => {
    if (session.topics.control.person) return handBack(session);
    location.hash = hrefOf(session);
    return call(session, 'take_over').catch(toast);
  }, { class: looks });
  return {
    el,
    update() {
      const { person, asked } = session.topics.control;
      setText(el, person ? 'Hand back' : 'Take over');
      el.hidden = session.ended || Boolean(asked) && !person && !isInRequest;
      el.disabled = !isLive(session);
    },
  };
}
