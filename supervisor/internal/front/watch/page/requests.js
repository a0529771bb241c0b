// All that waits for the person's answer.
import { ago, button, h, listIn, setText } from './dom.js';
import { isLive } from './link.js';
import { controlButton, handBack, hrefOf, sessions, titleOf } from './session.js';
import { heldWrites } from './writes.js';

/** @import { Part } from './dom.js' */
/** @import { Session } from './session.js' */

/**
 * @typedef {object} Request
 * @property {string} key is the same for as long as it waits
 * @property {Session} [session]
 * @property {string} heading
 * @property {() => Part} body what it asks, and the buttons that answer
 */

/** @type {(() => Request[])[]} Each kind adds what lists its own. */
export const requestKinds = [handoffs, heldWrites];

/** @type {Map<string, number>} */
let arrivals = new Map();
let lastArrival = 0;

/** Oldest first, so that a new one moves no button. */
export function requests() {
  const all = requestKinds.flatMap(list => list());
  arrivals = new Map(all.map(({ key }) => [key, arrivals.get(key) ?? ++lastArrival]));
  return all.sort((a, b) => (arrivals.get(a.key) ?? 0) - (arrivals.get(b.key) ?? 0));
}

/** @param {boolean} isInSession they are shown in their session's own view, and need not name it */
export function requestList(isInSession) {
  const el = h('section', { class: 'requests', 'aria-label': 'Waiting for you' });
  const show = listIn(el, (/** @type {Request} */ request) => request.key, ({ heading, session, body }) => {
    const part = body();
    const from = session && !isInSession ? [h('a', { href: hrefOf(session) }, titleOf(session))] : [];
    return { el: h('article', { class: 'request' }, h('header', {}, h('h2', {}, heading), ...from), part.el), update: part.update };
  });
  return {
    el,
    /** @param {Request[]} waiting */
    update(waiting) {
      el.hidden = waiting.length === 0;
      show(waiting);
    },
  };
}

/** @returns {Request[]} */
function handoffs() {
  return sessions().filter(({ ended, topics: { control } }) => !ended && control.asked && !control.person).map(session => ({
    key: `${session.id} handoff`, session, heading: 'The agent asks for your help',
    body() {
      const [reason, since] = [h('p', { class: 'words' }), h('span', { class: 'quiet' })];
      const control = controlButton(session, 'primary', true);
      const done = button('Mark as done', () => handBack(session), { title: 'If you did it elsewhere, as on your phone' });
      return {
        el: h('div', {}, reason, h('div', { class: 'actions' }, control.el, done, since)),
        update() {
          const { reason: words, asked = '' } = session.topics.control;
          setText(reason, words || 'It gave no reason.');
          setText(since, `for ${ago(asked)}`);
          done.disabled = !isLive(session);
          control.update();
        },
      };
    },
  }));
}
