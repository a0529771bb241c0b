// What a browser has around its page: the address, the tabs and dialogs.
import { button, h, icon, listIn, setText, toast } from './dom.js';
import { send } from './drive.js';
import { addressOf, hostOf, isDriven } from './session.js';

/** @import { Part } from './dom.js' */
/** @import { Session, Tab } from './session.js' */

/** @param {Session} session @param {HTMLElement} keys gets the focus when the person has chosen where to go @returns {Part} */
export function toolbar(session, keys) {
  const moves = /** @type {const} */ (['back', 'forward', 'reload']).map(move => {
    const name = move[0].toUpperCase() + move.slice(1);
    return button(icon(move), () => send(session, { type: 'go', text: move }), { class: 'icon repeats', 'aria-label': name, title: name });
  });
  const address = h('input', { 'aria-label': 'Address', spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off' });
  address.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || !isDriven(session)) return;
    event.preventDefault();
    send(session, { type: 'goto', text: address.value });
    keys.focus({ preventScroll: true });
  });
  const strip = h('div', { class: 'tabs', role: 'group', 'aria-label': 'Tabs' });
  const showTabs = listIn(strip, (/** @type {Tab} */ tab) => tab.tab_id, ({ tab_id: id }) => {
    const el = button('', () => send(session, { type: 'tab', text: id }));
    return { el, update(tab) {
      setText(el, `${id} · ${hostOf(tab.url)}`);
      el.ariaPressed = String(tab.active);
      el.disabled = !isDriven(session);
    } };
  });
  const keyboard = button('Keyboard', () => keys.focus({ preventScroll: true }), { class: 'for-touch' });
  let blocks = session.topics.view?.blocks ?? 0;

  return {
    el: h('div', { class: 'toolbar' }, h('div', { class: 'address' }, ...moves, address, keyboard), strip),
    update() {
      const { view } = session.topics;
      const tabs = view?.tabs ?? [];
      for (const control of [...moves, keyboard]) control.hidden = !isDriven(session);
      address.readOnly = !isDriven(session);
      const isEdited = !address.readOnly && document.activeElement === address;
      if (!isEdited && address.value !== addressOf(session)) address.value = addressOf(session);
      strip.hidden = tabs.length < 2;
      showTabs(tabs);
      if ((view?.blocks ?? 0) > blocks) toast(`${view?.blocked} was blocked: it is not among this session’s allowed origins.`);
      blocks = view?.blocks ?? 0;
    },
  };
}

/** @param {Session} session @param {HTMLElement} keys @returns {Part} */
export function dialogBox(session, keys) {
  const [from, text] = [h('p', { class: 'quiet' }), h('p', { class: 'words' })];
  const reply = h('input', { 'aria-label': 'Your answer', autocomplete: 'off' });
  const answer = (/** @type {boolean} */ accept) => {
    send(session, { type: 'dialog', accept, text: reply.value });
    keys.focus({ preventScroll: true });
  };
  const [ok, cancel] = [button('OK', () => answer(true), { class: 'primary' }), button('Cancel', () => answer(false))];
  reply.addEventListener('keydown', event => {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    answer(true);
  });
  const actions = h('div', { class: 'actions' }, cancel, ok);
  const el = h('div', { class: 'dialog', role: 'group', 'aria-label': 'The page’s dialog' }, from, text, reply, actions);
  /** @type {unknown} */
  let shown;

  return {
    el,
    update() {
      const dialog = session.ended ? undefined : session.topics.view?.dialog;
      const isAnswerable = dialog && isDriven(session);
      el.hidden = !dialog;
      setText(from, `${hostOf(addressOf(session))} ${dialog?.type === 'alert' ? 'says' : 'asks'}`);
      setText(text, dialog?.type === 'beforeunload' ? 'Leave this page? Changes may be lost.' : dialog?.text ?? '');
      [actions.hidden, reply.hidden, cancel.hidden] = [!isAnswerable, !isAnswerable || dialog.type !== 'prompt', dialog?.type === 'alert'];
      if (isAnswerable && shown !== dialog) {
        reply.value = dialog.default;
        (reply.hidden ? ok : reply).focus();
      }
      shown = isAnswerable && dialog;
    },
  };
}
