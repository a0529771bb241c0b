// Passes a person's mouse, touch, keyboard and paste on to the session that they have taken over.
import { h, toast } from './dom.js';
import { call } from './link.js';
import { isDriven, sending } from './session.js';

/** @import { Picture } from './picture.js' */
/** @import { Session } from './session.js' */

/** @typedef {{type: string, x?: number, y?: number, delta_x?: number, delta_y?: number, text?: string} & Record<string, unknown>} Input */

const MAX_TEXT_BYTES = 256 << 10;
const DOUBLE_MS = 400;
/** A finger that rests so long drags. One that moves so far before then scrolls. */
const HOLD_MS = 350;
const SLOP_PX = 8;
const LINE_PX = 40;
/** A phone's keyboard reports no Backspace in an empty field. */
const FILLER = '\u200b';
const NAMED_KEYS = /^(Enter|Tab|Backspace|Delete|Escape|Home|End|Page(Up|Down)|Arrow\w+)$/;

/** @type {WeakMap<Session, Input[]>} What waits for the answer to the batch before. */
const queues = new WeakMap();

/** @param {Session} session @param {Input} input */
export function send(session, input) {
  if (!isDriven(session)) return;
  if (new Blob([input.text ?? '']).size > MAX_TEXT_BYTES) return toast('The text is over 256 KiB. Nothing was entered. Paste it in parts.');
  const waiting = queues.get(session);
  const last = waiting?.at(-1);
  if (last?.type === 'wheel' && input.type === 'wheel') {
    last.delta_x = (last.delta_x ?? 0) + (input.delta_x ?? 0);
    last.delta_y = (last.delta_y ?? 0) + (input.delta_y ?? 0);
  } else if (last?.type === 'move' && input.type === 'move' && !input.buttons) {
    Object.assign(last, input);
  } else if (waiting) {
    waiting.push(input);
  } else {
    sending.set(session, drain(session, [input]));
  }
}

/** @param {Session} session @param {Input[]} queue */
async function drain(session, queue) {
  queues.set(session, queue);
  try {
    while (queue.length) await call(session, 'input', queue.splice(0));
  } catch (problem) {
    toast(problem); // What follows was meant for a page that has had this.
  }
  queues.delete(session);
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return { shortcut: event.ctrlKey || event.metaKey, alt: event.altKey, shift: event.shiftKey };
}

/**
 * A field that nobody sees takes the keys, so that dead keys, input methods and a phone's keyboard work.
 * @param {Session} session @param {() => void} leave takes the focus elsewhere
 */
export function keyboardFor(session, leave) {
  const el = h('textarea', {
    class: 'keys', 'aria-label': 'Keys for the session’s page. Press Escape twice to leave.',
    autocomplete: 'off', autocapitalize: 'off', autocorrect: 'off', spellcheck: 'false',
  });
  const reset = () => { el.value = FILLER; };
  const flush = () => {
    const text = el.value.replaceAll(FILLER, '');
    if (text || !el.value) send(session, text ? { type: 'text', text } : { type: 'key', text: 'Backspace' });
    reset();
  };
  let escaped = -Infinity;
  el.addEventListener('focus', reset);
  el.addEventListener('input', event => { if (!(event instanceof InputEvent && event.isComposing)) flush(); });
  el.addEventListener('compositionend', flush);
  el.addEventListener('paste', event => {
    event.preventDefault();
    send(session, { type: 'paste', text: event.clipboardData?.getData('text/plain') ?? '' });
  });
  el.addEventListener('keydown', event => {
    // AltGr comes as Control and Alt.
    const isShortcut = event.key.length === 1 && (event.metaKey || event.ctrlKey && !event.altKey) && event.key.toLowerCase() !== 'v';
    if (event.isComposing || !isShortcut && !NAMED_KEYS.test(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape' && event.timeStamp - escaped < 2 * DOUBLE_MS) return leave();
    escaped = event.key === 'Escape' ? event.timeStamp : -Infinity;
    send(session, { type: 'key', text: event.key, ...modifiersOf(event) });
  });
  return el;
}

/** @param {Session} session @param {Picture} picture @param {HTMLElement} keys @param {() => boolean} isOn */
export function followPointer(session, picture, keys, isOn) {
  const { canvas } = picture;
  /** @type {{event: PointerEvent, clicks: number} | undefined} */
  let press;
  /** @type {'' | 'left' | 'right'} */
  let held = '';
  /** @type {{last: PointerEvent, hold: number, scrolls: boolean} | undefined} */
  let finger;

  /** @param {string} type @param {MouseEvent} event @param {Record<string, unknown>} [more] */
  const mouse = (type, event, more) => {
    const buttons = type === 'up' ? 0 : { '': 0, left: 1, right: 2 }[held];
    send(session, { type, ...picture.spotOf(event), button: held, buttons, ...modifiersOf(event), ...more });
  };
  /** @param {PointerEvent} a @param {PointerEvent} b */
  const isNear = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) < SLOP_PX;
  /** @param {PointerEvent} event */
  const down = event => {
    const follows = press && event.timeStamp - press.event.timeStamp < DOUBLE_MS && isNear(event, press.event);
    press = { event, clicks: follows && press ? press.clicks % 3 + 1 : 1 };
    if (event.pointerType === 'touch') mouse('move', event);
    held = event.button === 2 ? 'right' : 'left';
    mouse('down', event, { clicks: press.clicks });
  };
  /** @param {PointerEvent} event */
  const up = event => {
    if (finger && !finger.scrolls && !held && event.type === 'pointerup') down(event);
    if (held) mouse('up', event, { clicks: press?.clicks });
    clearTimeout(finger?.hold);
    [held, finger] = ['', undefined];
  };

  canvas.addEventListener('pointerdown', event => {
    if (!isOn() || !event.isPrimary || event.button !== 0 && event.button !== 2) return;
    canvas.setPointerCapture(event.pointerId);
    if (event.pointerType === 'touch') finger = { last: event, hold: setTimeout(down, HOLD_MS, event), scrolls: false };
    else down(event);
    // A phone would open its keyboard at every tap.
    if (!finger) keys.focus({ preventScroll: true });
  });
  canvas.addEventListener('pointermove', event => {
    if (!isOn() || !event.isPrimary) return;
    if (!finger || held) return mouse('move', event);
    if (!finger.scrolls && isNear(event, finger.last)) return;
    const [from, to] = [picture.spotOf(finger.last), picture.spotOf(event)];
    clearTimeout(finger.hold);
    Object.assign(finger, { last: event, scrolls: true });
    mouse('wheel', event, { delta_x: from.x - to.x, delta_y: from.y - to.y });
  });
  canvas.addEventListener('pointerup', up);
  canvas.addEventListener('pointercancel', up);
  canvas.addEventListener('wheel', event => {
    if (!isOn() || event.ctrlKey) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    mouse('wheel', event, { delta_x: unit * event.deltaX, delta_y: unit * event.deltaY });
  }, { passive: false });
  // The first would take the focus from the keys.
  for (const type of ['mousedown', 'contextmenu']) canvas.addEventListener(type, event => { if (isOn()) event.preventDefault(); });
}
