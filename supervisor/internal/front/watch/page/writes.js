// The writes that a session holds until the person has seen them.
import { button, h, listIn, setText, toast } from './dom.js';
import { call, isLive } from './link.js';
import { sessions } from './session.js';

/** @import { Request } from './requests.js' */
/** @import { Session, Write } from './session.js' */

/** The person must see what is sent, so nothing in it may be invisible or turn the text round. @param {string} text */
function literal(text) {
  return text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Cf}]/gu, char => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** @param {Write} write */
function endpointOf({ method, url }) {
  return `${method} ${url.replace(/[?#].*/s, '')}`;
}

/** One of the background stands for the later ones to its endpoint, such as heartbeats. @param {Session} session @param {Write} write */
function groupOf({ topics: { writes = [] } }, write) {
  const now = writes.find(({ id }) => id === write.id) ?? write;
  return now.background ? writes.filter(other => other.background && endpointOf(other) === endpointOf(now)) : [now];
}

/** @param {Session} session @param {Write} write */
function card(session, write) {
  const answer = (/** @type {string} */ verdict, /** @type {Write[]} */ ...all) =>
    Promise.all(all.map(({ id }) => call(session, 'answer_write', { id, verdict }))).catch(toast);
  const buttons = [
    button('Approve', () => answer('once', write), { class: 'primary' }),
    button('Refuse', () => answer('refuse', ...groupOf(session, write))),
    button('Allow this endpoint', () => answer('endpoint', write), { title: `Send every ${endpointOf(write)} of this session` }),
  ];
  const [address, body, remark] = [h('span'), h('pre', { tabindex: '0', role: 'group', 'aria-label': 'Body' }), h('p', { class: 'quiet' })];
  const showLines = listIn(body, (/** @type {[number, string]} */ line) => line.join(),
    ([, text]) => ({ el: h('span', {}, literal(text)) }));
  return {
    el: h('div', {}, h('p', { class: 'endpoint' }, h('b', {}, literal(write.method)), ' ', address), body, remark,
      h('div', { class: 'actions' }, ...buttons)),
    update() {
      const [now = write, ...others] = groupOf(session, write);
      const more = others.length ? ` ${others.length} more like it wait, and are refused with it.` : '';
      setText(address, literal(now.url));
      showLines([...now.lines?.entries() ?? []]);
      body.hidden = !now.lines;
      setText(remark, now.background ? `The page sent it by itself, not as part of a step.${more}` : '');
      for (const each of buttons) each.disabled = !isLive(session);
    },
  };
}

/** @returns {Request[]} */
export function heldWrites() {
  return sessions().filter(session => !session.ended).flatMap(session =>
    (session.topics.writes ?? []).filter(write => groupOf(session, write)[0] === write).map(write => ({
      key: `${session.id} ${write.id}`, session, body: () => card(session, write),
      heading: write.method === 'WS' ? 'Send this message?' : 'Send this request?',
    })));
}
