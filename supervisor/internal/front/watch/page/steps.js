// A session's steps, as they happen.
import { counted, h, listIn, setText } from './dom.js';

/** @import { Part } from './dom.js' */
/** @import { Session, Step } from './session.js' */

/** @type {Record<string, string>} The steps that are a person's own. */
const YOURS = {
  take_over: 'You took over', hand_back: 'You handed back', note: 'You wrote',
  approve: 'You approved', allow_endpoint: 'You allowed every', refuse: 'You refused',
};
/** @type {Record<string, string>} The agent is told of these as failures, but they only wait for the person. */
const PAUSES = { WRITE_HELD: 'held', HUMAN_IN_CONTROL: 'stopped' };
const NEAR_END_PX = 40;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** @param {Step} step */
export function wordsOf({ action, target, detail }) {
  return { verb: YOURS[action] ?? action.replaceAll('_', ' '), rest: [target, detail].filter(Boolean).join(' ') };
}

/** @param {Session} session @param {Step} step */
export function outcomeOf({ ended }, { action, outcome, error }) {
  if (error && PAUSES[error.code]) return PAUSES[error.code];
  // The end of a session may be heard before that of its last step.
  if (!ended || outcome !== 'running' && outcome !== 'waiting') return outcome;
  return action === 'close' ? 'done' : 'unknown';
}

/** @param {Session} session @param {Step} step */
function row(session, step) {
  const { verb, rest } = wordsOf(step);
  const outcome = outcomeOf(session, step);
  const isPause = Boolean(PAUSES[step.error?.code ?? '']);
  const events = (step.events ?? []).map(({ kind, url, text }) => `${kind.replaceAll('_', ' ')}: ${[text, url].filter(Boolean).join(' ')}`);
  const mark = YOURS[step.action] ? 'yours' : isPause ? 'paused' : outcome;
  return [
    h('span', { class: 'outcome', role: 'img', 'aria-label': outcome, title: outcome, 'data-outcome': mark }),
    h('div', {},
      h('p', {}, h('b', {}, verb), ` ${rest}${isPause ? ` (${outcome})` : ''}`),
      ...step.error && !isPause ? [h('p', { class: 'error' }, `${step.error.code}: ${step.error.message}`)] : [],
      ...events.map(event => h('p', { class: 'quiet' }, event))),
    h('time', { datetime: step.time }, clock.format(new Date(step.time))),
  ];
}

/** @param {Session} session @returns {Part} */
export function stepList(session) {
  const [count, earlier] = [h('span', { class: 'quiet' }), h('p', { class: 'quiet' })];
  const list = h('ol');
  const scroller = h('div', { class: 'scroller', tabindex: '0', role: 'log', 'aria-label': 'Steps' }, earlier, list);
  const show = listIn(list, (/** @type {Step} */ step) => step.n, () => {
    const el = h('li');
    /** @type {[Step, boolean] | undefined} */
    let shown;
    return { el, update(step) {
      if (shown?.[0] !== step || shown[1] !== session.ended) el.replaceChildren(...row(session, step));
      shown = [step, session.ended];
    } };
  });
  let leftAt = 0;

  return {
    el: h('section', { class: 'steps' }, h('h2', {}, 'Steps ', count), scroller),
    update() {
      const { steps, step_count: all } = session.topics.history;
      // A request that takes room above the list moves its end out of sight, though the person has not scrolled.
      const isAtEnd = scroller.scrollTop === leftAt || scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
      const missing = (steps[0]?.n ?? 1) - 1;
      setText(count, String(all));
      setText(earlier, missing ? `For the ${counted(missing, 'earlier step')}, run tabrein history.` : '');
      show(steps);
      if (!isAtEnd) return;
      scroller.scrollTop = scroller.scrollHeight;
      leftAt = scroller.scrollTop;
    },
  };
}
