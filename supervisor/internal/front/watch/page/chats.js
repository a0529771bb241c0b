// What the page knows of chats and runs, and their questions.
import { button, h, toast } from './dom.js';
import { call, isLive, subjectsOf, supervisorOf } from './link.js';
import { requestKinds } from './requests.js';
import { sessions } from './session.js';

/** @import { Part } from './dom.js' */
/** @import { Subject } from './link.js' */
/** @import { Request } from './requests.js' */

/** @typedef {{number: number, text: string, approves: boolean}} Question */
/**
 * @typedef {object} Task it has an id and a state until it has ended
 * @property {string} task
 * @property {{from: 'person' | 'model' | 'tool', text: string}[]} [messages]
 * @property {string} outcome
 * @property {string} [task_id]
 * @property {string} [session_id]
 * @property {'queued' | 'running' | 'question'} [state]
 * @property {string} [summary] of its last step
 * @property {string[]} [unread]
 * @property {Question} [question]
 */
/**
 * @typedef {{folder: string, model: string, allowed_origins: string[] | null, client?: string, is_run: boolean, unused: boolean,
 *   problem?: string, earlier: number, tasks: Task[]}} ChatState
 */
/** @typedef {Omit<Subject, 'topics'> & {topics: {chat: ChatState}}} Chat */

/** Servers that have not begun on a project's chat would each show the same, so one stands for them. */
export function chats() {
  const seen = new Set();
  return /** @type {Chat[]} */ (subjectsOf('chat')).filter(({ ended, topics: { chat } }) => {
    if (!chat?.unused) return Boolean(chat) && (!ended || chat.tasks.length > 0);
    const key = JSON.stringify([chat.folder, chat.client, chat.model, chat.allowed_origins]);
    return !ended && !seen.has(key) && seen.add(key);
  });
}

/** @param {Chat} chat @param {Task} task */
export function sessionOf(chat, task) {
  const own = sessions().filter(session => supervisorOf(session) === supervisorOf(chat));
  return own.findLast(session => session.topics.history.session_id === task.session_id);
}

/**
 * A box whose text is sent by Enter or by its button, and stays if that fails.
 * @param {{label: string, verb: string, looks?: string, rows?: number}} words @param {(text: string) => Promise<unknown>} send
 */
export function sayBox({ label, verb, looks = '', rows = 1 }, send) {
  const text = h('textarea', { rows: String(rows), 'aria-label': label, placeholder: label });
  let isSending = false;
  const submit = async () => {
    const sent = text.value;
    if (isSending || !sent.trim()) return text.focus();
    isSending = true;
    await send(sent).then(() => { if (text.value === sent) text.value = ''; }, toast);
    isSending = false;
  };
  text.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  });
  return { text, button: button(verb, submit, { class: looks }) };
}

/** @param {Chat} chat @param {Task} task @param {Question} question @returns {Part} */
function questionBody(chat, task, { number, text, approves }) {
  const answer = (/** @type {string} */ words) => call(chat, 'answer', { task_id: task.task_id, question: number, text: words });
  const label = approves ? 'Or say what to do instead' : 'Your answer';
  const box = sayBox({ label, verb: 'Answer', looks: approves ? '' : 'primary' }, answer);
  const verdicts = approves
    ? [button('Approve', () => answer('yes').catch(toast), { class: 'primary' }), button('Refuse', () => answer('no').catch(toast))]
    : [];
  return {
    el: h('div', {}, h('p', { class: 'words' }, text), ...approves ? [h('div', { class: 'actions' }, ...verdicts)] : [],
      h('div', { class: 'say' }, box.text, box.button)),
    update() {
      for (const control of [...verdicts, box.button]) control.disabled = !isLive(chat);
    },
  };
}

/** @param {Chat} chat @returns {Request[]} */
export function questionsOf(chat) {
  return chat.topics.chat.tasks.flatMap(task => {
    const { question } = task;
    return chat.ended || !question ? [] : [{
      key: `${chat.id} ${task.task_id} ${question.number}`, session: sessionOf(chat, task),
      heading: question.approves ? 'The model asks for your approval' : 'The model has a question',
      body: () => questionBody(chat, task, question),
    }];
  });
}

requestKinds.push(() => chats().flatMap(questionsOf));
