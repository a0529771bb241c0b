// A session's steps, as they happen.
import { counted, h, listIn, setText } from './dom.js';

/** @import { Part } from './dom.js' */
/** @import { Session, Step } from './session.js' */

/** @type {Record<string, string>} The steps that are a person's own. */
const YOURS = {
  take_over: 'You took over', hand_back: 'You handed back', note: 'You wrote',
  approve: 'You approved', allow_endpoint: 'You allowed every', refuse: 'You refused',
};
const NEAR_END_PX = 40;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** @param {Step} step */
export function wordsOf({ action, target, detail }) {
  return { verb: YOURS[action] ?? action.replaceAll('_', ' '), rest: [target, detail].filter(Boolean).join(' ') };
}

/** The end of a session may be heard before that of its last step. @param {Session} session @param {Step} step */
function outcomeOf({ ended }, { action, outcome }) {
  if (!ended || outcome !== 'running' && outcome !== 'waiting') return outcome;
  return action === 'close' ? 'done' : 'unknown';
}

/** @param {Session} session @param {Step} step */
function row(session, step) {
  const { verb, rest } = wordsOf(step);
  const outcome = outcomeOf(session, step);
  const events = (step.events ?? []).map(({ kind, url, text }) => `${kind.replaceAll('_', ' ')}: ${[url, text].filter(Boolean).join(' ')}`);
  return [
    h('span', { class: 'outcome', role: 'img', 'aria-label': outcome, title: outcome, 'data-outcome': YOURS[step.action] ? 'yours' : outcome }),
    h('div', {},
      h('p', {}, h('b', {}, verb), ` ${rest}`),
      ...step.error ? [h('p', { class: 'error' }, `${step.error.code}: ${step.error.message}`)] : [],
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

  return {
    el: h('section', { class: 'steps' }, h('h2', {}, 'Steps ', count), scroller),
    update() {
      const { steps, step_count: all, failed_count: failed } = session.topics.history;
      const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
      const missing = (steps[0]?.n ?? 1) - 1;
      setText(count, failed ? `${all}, of which ${failed} failed` : String(all));
      setText(earlier, missing ? `For the ${counted(missing, 'earlier step')}, run tabrein history.` : '');
      show(steps);
      if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
    },
  };
}
