// The connection to `tabrein watch`, and the latest of all that it has said.

/**
 * @typedef {object} Subject something that a supervisor shows, such as a session
 * @property {string} id its supervisor's name, a slash and a number
 * @property {string} kind
 * @property {Record<string, any>} topics the latest value of each
 * @property {boolean} ended
 */
/** @typedef {{message: string, hint: string}} Failure */
/** @typedef {{subject?: string, kind?: string, topic?: string, call?: number, value?: any, error?: Failure}} Message */

const RETRY_MS = 1000;
/** After a reconnection, what has not been heard of for so long has ended meanwhile. */
const ROLL_CALL_MS = 3000;
const ENDED_KEPT = 30;

/** @type {Map<string, Subject>} In the order in which they came. */
const subjects = new Map();
/** @type {Map<number, {subject: Subject, resolve: (value: any) => void, reject: (error: Error) => void}>} */
const calls = new Map();
/** @type {Record<string, (before: any, news: any) => any>} For the topics that come in pieces. */
export const merges = {};

export const link = {
  /** @type {'connecting' | 'open' | 'lost' | 'replaced' | 'full'} replaced: another watch, with another token, has the port */
  state: 'connecting',
  /** Called after each change. */
  changed: () => {},
};

/** @type {WebSocket} */
let socket;
let lastCall = 0;
/** @type {Set<Subject>} */
let unheard = new Set();

/** @param {string} kind */
export function subjectsOf(kind) {
  return [...subjects.values()].filter(subject => subject.kind === kind);
}

/** @param {{id: string}} subject */
export function supervisorOf(subject) {
  return subject.id.split('/')[0];
}

/** Whether a call could succeed. @param {Subject} subject */
export function isLive(subject) {
  return link.state === 'open' && !subject.ended;
}

/** Its error is a sentence for the person. @param {Subject} subject @param {string} name @param {unknown} [args] @returns {Promise<any>} */
export function call(subject, name, args) {
  return new Promise((resolve, reject) => {
    if (link.state !== 'open') return reject(new Error('The page is disconnected. Nothing was sent.'));
    calls.set(++lastCall, { subject, resolve, reject });
    socket.send(`${JSON.stringify({ call: lastCall, subject: subject.id, do: name, args })}\n`);
  });
}

/** @param {(subject: Subject) => boolean} matches @param {string} why */
function failCalls(matches, why) {
  for (const [id, { subject, reject }] of calls) if (matches(subject) && calls.delete(id)) reject(new Error(why));
}

/** @param {Subject} subject */
function end(subject) {
  subject.ended = true;
  failCalls(other => other === subject, 'That has ended.');
  for (const old of subjectsOf(subject.kind).filter(other => other.ended && other !== subject).reverse().slice(ENDED_KEPT - 1)) {
    subjects.delete(old.id);
  }
}

/** @param {Message} message */
function receive({ subject: id = '', kind, topic = '', call: answered, value, error }) {
  if (answered) {
    const waiting = calls.get(answered);
    calls.delete(answered);
    return error ? waiting?.reject(new Error(`${error.message} ${error.hint}`.trim())) : waiting?.resolve(value);
  }
  if (!id) {
    link.state = topic === 'full' ? 'full' : 'open';
  } else if (topic === 'ended') {
    for (const subject of [...subjects.values()]) if (!subject.ended && [subject.id, supervisorOf(subject)].includes(id)) end(subject);
  } else if (kind) {
    const subject = subjects.get(id) ?? { id, kind, topics: {}, ended: false };
    subjects.set(id, subject);
    unheard.delete(subject);
    subject.ended = false;
    subject.topics[topic] = merges[topic] ? merges[topic](subject.topics[topic], value) : value;
  }
  link.changed();
}

export function connect() {
  const own = socket = new WebSocket(new URL('socket', import.meta.url).href.replace(/^http/, 'ws'));
  own.onmessage = event => receive(JSON.parse(event.data));
  own.onopen = () => {
    unheard = new Set(subjects.values());
    setTimeout(() => {
      if (own.readyState === WebSocket.OPEN) unheard.forEach(end);
      link.changed();
    }, ROLL_CALL_MS);
  };
  own.onclose = async () => {
    if (link.state !== 'full') link.state = 'lost';
    failCalls(() => true, 'The connection was lost. That may or may not have been done.');
    link.changed();
    await new Promise(resolve => setTimeout(resolve, RETRY_MS));
    const answer = await fetch(import.meta.url, { method: 'HEAD' }).catch(() => undefined);
    if (answer?.status !== 403) return connect();
    link.state = 'replaced';
    link.changed();
  };
}
