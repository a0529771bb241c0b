// One session: its picture, its steps, and all that a person can do in it.
import { h, setText } from './dom.js';
import { followPointer, keyboardFor } from './drive.js';
import { dialogBox, toolbar } from './frame.js';
import { noteForm } from './note.js';
import { Picture } from './picture.js';
import { requestList, requests } from './requests.js';
import { controlButton, isDriven, originOf, statusPill, titleOf } from './session.js';
import { stepList } from './steps.js';

/** @import { Part } from './dom.js' */
/** @import { Session } from './session.js' */

/** What the person should know of the session just now. @param {Session} session */
function adviceFor(session) {
  const { history, control } = session.topics;
  if (session.ended && history.state === 'closed') return 'This session was closed.';
  if (session.ended) return history.reason || 'This session’s process has ended.';
  if (session.topics.view?.crashed) return 'The page has crashed. Reloading it, or going elsewhere, brings the tab back.';
  if (!isDriven(session)) return '';
  const asked = control.reason ? `The agent asked: “${control.reason}”\n` : '';
  return asked + (control.no_passwords
    ? 'The agent has run a script in this session, which could read what you type. Password fields take no keys.'
    : 'The agent waits until you hand back. Passwords and codes that you type are hidden from it.');
}

/** @param {Session} session */
function reachOf({ topics: { about: { allowed_origins: origins } } }) {
  return origins ? `may open only ${origins.join(', ') || 'about:blank'}` : 'may open any site';
}

/** @param {Session} session @returns {Part} */
export function detail(session) {
  const [picture, pill, control] = [new Picture(session, true), statusPill(session), controlButton(session, 'primary')];
  const keys = keyboardFor(session, () => control.el.focus());
  const [bar, dialog, note] = [toolbar(session, keys), dialogBox(session, keys), noteForm(session, picture)];
  const [inbox, steps] = [requestList(true), stepList(session)];
  followPointer(session, picture, keys, () => isDriven(session) && !note.isPointing());
  picture.el.append(keys);

  const [title, origin, advice] = [h('h1'), h('p', { class: 'quiet' }), h('p', { class: 'advice words', role: 'status' })];
  const browser = h('section', { class: 'browser', 'aria-label': 'Live picture' },
    bar.el, h('div', { class: 'stage' }, picture.el, dialog.el), advice);
  let wasDriven = false;

  return {
    el: h('div', { class: 'detail' },
      h('header', {}, h('div', {}, title, origin), h('div', { class: 'actions' }, pill.el, control.el)),
      browser, h('div', { class: 'side' }, inbox.el, steps.el, note.el)),
    update() {
      const waiting = requests().filter(request => request.session === session);
      setText(title, titleOf(session));
      setText(origin, `${originOf(session)} · ${reachOf(session)}`);
      origin.title = session.topics.about.folder;
      setText(advice, adviceFor(session));
      browser.dataset.tone = pill.update(waiting.length > 0);
      inbox.update(waiting);
      keys.hidden = !isDriven(session);
      if (isDriven(session) && !wasDriven && matchMedia('(pointer: fine)').matches) keys.focus({ preventScroll: true });
      wasDriven = isDriven(session);
      for (const part of [control, picture, bar, dialog, note, steps]) part.update();
    },
  };
}
