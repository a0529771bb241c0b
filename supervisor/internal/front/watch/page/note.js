// A note for the agent, about an element if the person points at one.
import { button, counted, h, icon, setText, toast } from './dom.js';
import { call, isLive } from './link.js';
import { hrefOf } from './session.js';

/** @import { Picture } from './picture.js' */
/** @import { Session } from './session.js' */

/** @typedef {{ref: number, element: string} & DOMRectInit} Pointed */

const MAX_NOTE = 1000;
/** How far an arrow key moves the aim, as a share of the picture. */
const STRIDE = { plain: 0.02, shift: 0.1 };
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Session} session @param {Picture} picture */
export function noteForm(session, picture) {
  /** @type {Pointed | undefined} */
  let pointed;
  let isPointing = false;
  let [across, down] = [0.5, 0.5];

  const mark = h('div', { class: 'mark' });
  const aim = h('div', { class: 'aim', tabindex: '0', role: 'application', 'aria-label': 'Aim with the arrow keys, and press Enter' });
  picture.el.append(mark, aim);
  const point = button('Point at an element', () => setPointing(!isPointing));
  const name = h('span');
  const about = h('p', { class: 'chip' }, name,
    button(icon('close'), () => choose(undefined), { class: 'icon', 'aria-label': 'Leave the element out' }));
  const text = h('textarea', { rows: '2', maxlength: String(MAX_NOTE), 'aria-label': 'Note', placeholder: 'A note for the agent' });
  const submit = button('Send', tell);
  const status = h('p', { class: 'quiet', role: 'status' });
  const el = h('section', { class: 'note', 'aria-label': 'Tell the agent' },
    about, text, h('div', { class: 'actions' }, point, submit), status);

  /** @param {boolean} isOn */
  function setPointing(isOn) {
    isPointing = isOn;
    location.hash = hrefOf(session);
    update();
    (isOn ? aim : point).focus();
  }

  /** @param {Pointed | undefined} element */
  function choose(element) {
    [pointed, isPointing] = [element, false];
    update();
    text.focus();
  }

  /** @param {{x: number, y: number}} spot */
  function pointAt(spot) {
    call(session, 'point', spot).then(choose, toast);
  }

  async function tell() {
    try {
      await call(session, 'note', { text: text.value, ref: pointed?.ref });
      text.value = '';
      choose(undefined);
    } catch (problem) {
      toast(problem);
    }
  }

  function update() {
    const { notes, person } = session.topics.control;
    isPointing &&= isLive(session);
    el.hidden = session.ended;
    point.disabled = submit.disabled = !isLive(session);
    point.ariaPressed = String(isPointing);
    picture.el.classList.toggle('pointing', isPointing);
    [aim.hidden, mark.hidden, about.hidden] = [!isPointing, !pointed, !pointed];
    picture.place(aim, picture.spot(across, down));
    picture.place(mark, pointed ?? {});
    setText(name, pointed?.element ?? '');
    const waiting = notes ? `${counted(notes, 'note')} for the agent’s next ${person ? 'reply' : 'call'}.` : '';
    setText(status, isPointing ? 'Click the element in the picture.' : waiting);
  }

  picture.canvas.addEventListener('click', event => { if (isPointing) pointAt(picture.spotOf(event)); });
  aim.addEventListener('keydown', event => {
    const [x, y] = ARROWS[event.key] ?? [0, 0];
    const move = (/** @type {number} */ from, /** @type {number} */ way) =>
      Math.max(0, Math.min(1, from + way * STRIDE[event.shiftKey ? 'shift' : 'plain']));
    if (event.key === 'Enter') pointAt(picture.spot(across, down));
    else if (event.key === 'Escape') setPointing(false);
    else if (x || y) [across, down] = [move(across, x), move(down, y)];
    else return;
    event.preventDefault();
    update();
  });
  text.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    tell();
  });
  text.addEventListener('input', () => { location.hash = hrefOf(session); });
  return { el, update, isPointing: () => isPointing };
}
