// All sessions at a glance.
import { h, listIn, logo, setText } from './dom.js';
import { link } from './link.js';
import { Picture } from './picture.js';
import { requestList, requests } from './requests.js';
import { addressOf, controlButton, hostOf, hrefOf, originOf, sessions, statusPill, titleOf } from './session.js';
import { outcomeOf, wordsOf } from './steps.js';

/** @import { Part } from './dom.js' */
/** @import { Request } from './requests.js' */
/** @import { Session } from './session.js' */

/** From so many sessions on, the cards are smaller, and can be filtered. */
const MANY = 7;

/** @param {Session} session @param {() => Request[]} waiting */
function card(session, waiting) {
  const [picture, pill, control] = [new Picture(session, false), statusPill(session), controlButton(session, 'small')];
  const title = h('a', { href: hrefOf(session) });
  const [origin, step] = [h('p', { class: 'quiet' }), h('p', { class: 'last-step' })];
  const el = h('li', { class: 'card' }, h('div', { class: 'thumb' }, picture.el),
    h('div', { class: 'text' }, h('h3', {}, title), origin, step, h('footer', {}, pill.el, control.el)));
  picture.el.addEventListener('click', () => title.click());
  return {
    el,
    update() {
      const last = session.topics.history.steps.findLast(({ outcome }) => outcome !== 'waiting' && outcome !== 'skipped');
      setText(title, title.title = titleOf(session));
      setText(origin, origin.title = `${hostOf(addressOf(session))} · ${originOf(session)}`);
      const { verb, rest } = last ? wordsOf(last) : { verb: 'No step yet', rest: '' };
      const outcome = last ? outcomeOf(session, last) : 'done';
      const prefix = outcome === 'done' || outcome === 'running' ? '' : `${outcome}: `;
      setText(step, step.title = `${prefix}${verb} ${rest.replace(/^https?:\/\//, '')}`);
      step.classList.toggle('error', outcome === 'failed');
      el.dataset.tone = pill.update(waiting().some(request => request.session === session));
      picture.update();
      control.update();
    },
  };
}

function emptyState() {
  return h('section', { class: 'empty' },
    logo(48),
    h('h2', {}, 'No session is running'),
    h('p', {}, 'Each one appears here as it opens, whether from an MCP client, the shell, a run or a test. To try it:'),
    h('pre', {}, 'tabrein open localhost:3000'),
    h('p', { class: 'quiet' }, 'For sessions that have ended, run ', h('code', {}, 'tabrein history'), '.'));
}

/** @returns {Part} */
export function overview() {
  /** @type {Request[]} */
  let waiting = [];
  const inbox = requestList(false);
  const filter = h('input', { type: 'search', 'aria-label': 'Filter sessions', placeholder: 'Filter' });
  const [empty, noMatch] = [emptyState(), h('p', { class: 'quiet' }, 'No session matches the filter.')];
  const [running, ended] = ['Running', 'Ended'].map((heading, i) => {
    const [list, count] = [h('ul', { class: 'cards' }), h('span', { class: 'quiet' })];
    const el = h('section', {}, h('header', {}, h('h2', {}, `${heading} `, count), ...i ? [] : [filter]), list);
    return { el, list, count, show: listIn(list, (/** @type {Session} */ session) => session.id, session => card(session, () => waiting)) };
  });
  running.el.append(noMatch);
  filter.addEventListener('input', link.changed);

  return {
    el: h('div', { class: 'overview' }, h('h1', { class: 'unseen' }, 'Sessions'), inbox.el, empty, running.el, ended.el),
    update() {
      const all = sessions();
      const words = filter.value.toLowerCase().split(/\s+/);
      const matches = (/** @type {Session} */ session) =>
        words.every(word => `${titleOf(session)} ${originOf(session)} ${addressOf(session)}`.toLowerCase().includes(word));
      inbox.update(waiting = requests());
      filter.hidden = all.length < MANY && !filter.value;
      for (const group of [running, ended]) {
        const own = all.filter(session => session.ended === (group === ended));
        const shown = group === ended ? own.filter(matches).reverse() : own.filter(matches);
        group.el.hidden = group === ended ? !shown.length : !own.length && !filter.value;
        group.list.classList.toggle('many', all.length >= MANY);
        setText(group.count, String(own.length));
        group.show(shown);
      }
      empty.hidden = !running.el.hidden || link.state !== 'open';
      noMatch.hidden = running.list.childElementCount > 0;
    },
  };
}
