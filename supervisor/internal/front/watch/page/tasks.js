// The chats and runs: what was said, and starting, steering and stopping tasks.
import { chats, questionsOf, sayBox, sessionOf } from './chats.js';
import { button, counted, h, listIn, setText, toast } from './dom.js';
import { call, isLive, link } from './link.js';
import { requestList } from './requests.js';
import { hrefOf } from './session.js';

/** @import { Chat, Task } from './chats.js' */
/** @import { Part } from './dom.js' */

const NEAR_END_PX = 40;
const NO_TASK = 'No task yet. Say what the model should do; it asks before what is hard to undo.';

/** The id of the chat that is shown. It is kept when the person goes to a session and back. */
let chosen = '';

/** @param {Chat} chat */
function nameOf({ topics: { chat } }) {
  return [chat.is_run ? 'Run' : 'Chat', chat.folder.split('/').at(-1), chat.client].filter(Boolean).join(' · ');
}

/** @param {Chat} chat @param {Task} [task] @returns {[tone: string, words: string]} */
function statusOf(chat, task = chat.topics.chat.tasks.find(each => each.state)) {
  if (chat.ended) return ['quiet', 'Ended'];
  if (!task?.state) return ['quiet', 'Idle'];
  if (link.state !== 'open') return ['quiet', 'Unknown'];
  if (task.state === 'queued') return ['quiet', 'Queued'];
  return task.state === 'question' ? ['waits', 'Needs you'] : ['busy', 'Working'];
}

/** @param {HTMLElement} pill @param {[string, string]} status */
function setStatus(pill, [tone, words]) {
  pill.dataset.tone = tone;
  setText(pill, words);
}

/** Calls in a row are one line. @param {Task} task */
function linesOf({ messages = [], unread = [] }) {
  /** @type {{from: string, text: string}[]} */
  const lines = [];
  for (const { from, text } of messages) {
    const last = lines.at(-1);
    if (from === 'tool' && last?.from === 'tool') last.text += `, ${text}`;
    else lines.push({ from, text });
  }
  return [...lines, ...unread.map(text => ({ from: 'unread', text }))];
}

/** @type {Record<string, string>} */
const SPEAKERS = { person: 'Person', unread: 'Not read yet', model: 'Model', tool: 'Called' };

/** @param {Chat} chat */
function taskCard(chat) {
  /** @type {Task} */
  let shown;
  const [title, pill, said] = [h('h2', { class: 'words' }), h('span', { class: 'pill' }), h('ol', { class: 'said' })];
  const [step, outcome, session] = [h('p', { class: 'quiet' }), h('p', { class: 'words result' }), h('a', {}, 'Watch its session')];
  const stop = button('Stop', () => call(chat, 'stop', { task_id: shown.task_id }).catch(toast));
  const box = sayBox({ label: 'Steer this task', verb: 'Send' }, text => call(chat, 'steer', { task_id: shown.task_id, text }));
  const controls = h('div', { class: 'say' }, box.text, box.button, stop);
  const showLines = listIn(said, (/** @type {[number, {from: string, text: string}]} */ [i]) => i, () => {
    const [speaker, words] = [h('span', { class: 'quiet' }), h('p', { class: 'words' })];
    const el = h('li', {}, speaker, words);
    return { el, update([, { from, text }]) {
      el.dataset.from = from;
      setText(speaker, SPEAKERS[from]);
      setText(words, text);
    } };
  });

  return {
    el: h('li', { class: 'task' }, h('header', {}, title, pill), said, step, outcome, session, controls),
    /** @param {[number, Task]} item */
    update([, task]) {
      shown = task;
      const isOpen = Boolean(task.state) && !chat.ended;
      const own = task.state === 'queued' ? undefined : sessionOf(chat, task);
      setText(title, task.task);
      setStatus(pill, statusOf(chat, task));
      showLines([...linesOf(task).entries()]);
      setText(step, isOpen && task.summary ? `Last call: ${task.summary}` : '');
      setText(outcome, task.state && chat.ended ? 'Its process ended before it did.' : task.outcome);
      [pill.hidden, controls.hidden, session.hidden] = [!isOpen, !isOpen, !own];
      // What is written here is no answer, so it gives way to a question.
      box.text.hidden = box.button.hidden = Boolean(task.question) && !box.text.value;
      if (own && session.getAttribute('href') !== hrefOf(own)) session.href = hrefOf(own);
      stop.disabled = box.button.disabled = !isLive(chat);
    },
  };
}

/** @param {Chat} chat @returns {Part} */
function starter(chat) {
  const url = h('input', { 'aria-label': 'Start at', placeholder: 'Start at (a URL)', spellcheck: 'false', autocapitalize: 'off' });
  const box = sayBox({ label: 'A new task', verb: 'Start task', looks: 'primary', rows: 2 }, async text => {
    await call(chat, 'start', { text, url: url.value.trim() });
    url.value = '';
  });
  const el = h('section', { class: 'note', 'aria-label': 'New task' }, box.text, h('div', { class: 'say' }, url, box.button));
  return {
    el,
    update() {
      el.hidden = chat.ended || chat.topics.chat.is_run;
      box.button.disabled = !isLive(chat);
      setText(box.button, chat.topics.chat.tasks.some(task => task.state) ? 'Queue task' : 'Start task');
    },
  };
}

/** @param {Chat} chat @returns {Part} */
function conversation(chat) {
  const [title, about, notice] = [h('h1'), h('p', { class: 'quiet' }), h('p', { class: 'quiet' })];
  const [list, inbox, start] = [h('ol', { class: 'task-list' }), requestList(true), starter(chat)];
  const scroller = h('div', { class: 'transcript', tabindex: '0', role: 'log', 'aria-label': 'Tasks' }, notice, list);
  // A task that has not ended keeps its card, and what is being typed there, while others come and go.
  const show = listIn(list, (/** @type {[number, Task]} */ [place, task]) => task.task_id ?? place, () => taskCard(chat));
  return {
    el: h('section', { class: 'chat' }, h('header', {}, title, about), scroller, inbox.el, start.el),
    update() {
      const { folder, model, allowed_origins: origins, problem, earlier, tasks } = chat.topics.chat;
      const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_END_PX;
      const reach = origins ? `may open only ${origins.join(', ') || 'about:blank'}` : 'may open any site';
      const missing = earlier ? `For the ${counted(earlier, 'earlier task')}, run tabrein history.` : '';
      setText(title, nameOf(chat));
      setText(about, `${model} · ${folder} · ${reach}${chat.ended ? ' · has ended' : ''}`);
      setText(notice, problem ?? (tasks.length ? missing : NO_TASK));
      show(tasks.map((task, i) => [earlier + i, task]));
      inbox.update(questionsOf(chat));
      start.update();
      if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
    },
  };
}

/** @param {Chat} chat */
function choice(chat) {
  const [name, last, pill] = [h('b'), h('span', { class: 'quiet' }), h('span', { class: 'pill' })];
  const pick = button(h('span', {}, name, last), () => {
    chosen = chat.id;
    link.changed();
  });
  pick.append(pill);
  return {
    el: h('li', {}, pick),
    update() {
      setText(name, nameOf(chat));
      setText(last, chat.topics.chat.tasks.at(-1)?.task ?? 'No task yet');
      setStatus(pill, statusOf(chat));
      pick.ariaPressed = String(chosen === chat.id);
    },
  };
}

/** @returns {Part} */
function make() {
  const [choices, pane] = [h('ul', { class: 'choices', 'aria-label': 'Chats and runs' }), h('div', { class: 'pane' })];
  const empty = h('section', { class: 'empty' },
    h('h1', {}, 'No model is connected'),
    h('p', {}, 'Runs appear here, and the chats of servers that have a provider. To start tasks from this page, give the watch one:'),
    h('pre', {}, 'tabrein watch --provider anthropic --model NAME'),
    h('p', { class: 'quiet' }, 'For earlier chats, run ', h('code', {}, 'tabrein history'), '.'));
  const idOf = (/** @type {Chat} */ chat) => chat.id;
  const [showChoices, showChat] = [listIn(choices, idOf, choice), listIn(pane, idOf, conversation)];
  return {
    el: h('div', { class: 'tasks' }, empty, choices, pane),
    update() {
      const all = chats();
      const chat = all.find(each => each.id === chosen) ?? all.find(each => statusOf(each)[0] !== 'quiet') ?? all.find(isLive) ?? all[0];
      chosen = chat?.id ?? '';
      [empty.hidden, choices.hidden, pane.hidden] = [Boolean(chat) || link.state !== 'open', all.length < 2, !chat];
      showChoices(all);
      showChat(chat ? [chat] : []);
    },
  };
}

export const tasksView = { href: '#tasks', label: () => 'Tasks', make };
