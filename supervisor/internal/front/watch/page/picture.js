// A session's live picture. The page asks for one frame at a time, and only of what is in sight.
import { h } from './dom.js';
import { call, isLive, link } from './link.js';
import { isDriven } from './session.js';

/** @import { Session } from './session.js' */

/** The least time from one frame to the next, unless the person drives. */
const PACE_MS = { large: 80, small: 1000 };

/** @type {WeakMap<Session, Feed>} */
const feeds = new WeakMap();

class Feed {
  /** @type {Set<Picture>} */
  inSight = new Set();
  /** @type {{bitmap: ImageBitmap, number: number, width: number, height: number} | undefined} Its size is in the session's CSS pixels. */
  frame;
  /** @type {{size: 'large' | 'small'} | undefined} */
  running;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
  }

  /** Starts, stops or resizes it. */
  review() {
    const isWanted = isLive(this.session) && !document.hidden && this.inSight.size > 0;
    const size = [...this.inSight].some(picture => picture.isLarge) ? 'large' : 'small';
    if (isWanted && this.running?.size === size) return;
    this.running = isWanted ? { size } : undefined;
    if (this.running) this.run(this.running);
  }

  /** @param {NonNullable<Feed['running']>} own */
  async run(own) {
    while (this.running === own) {
      try {
        const { jpeg, ...frame } = await call(this.session, 'frame', { seen: this.frame?.number ?? 0, large: own.size === 'large' });
        const bitmap = await decode(jpeg);
        if (this.running !== own) return bitmap.close();
        const isFirst = !this.frame;
        this.frame?.bitmap.close();
        this.frame = { bitmap, ...frame };
        for (const picture of this.inSight) picture.draw();
        if (isFirst) link.changed();
        if (own.size === 'small' || !isDriven(this.session)) await pause(PACE_MS[own.size]);
      } catch {
        await pause(PACE_MS.small);
      }
    }
  }
}

/** @param {number} ms */
function pause(ms) {
  return new Promise(resolve => setTimeout(resolve, ms));
}

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: 'image/jpeg' }));
}

export class Picture {
  /** @param {Session} session @param {boolean} isLarge */
  constructor(session, isLarge) {
    this.isLarge = isLarge;
    this.feed = feeds.get(session) ?? new Feed(session);
    feeds.set(session, this.feed);
    this.canvas = h('canvas', { role: 'img', 'aria-label': 'The session’s page', width: '1280', height: '720' });
    this.caption = h('p', { class: 'caption' });
    this.el = h('div', { class: 'picture' }, this.canvas, this.caption);
    new IntersectionObserver(entries => {
      this.feed.inSight[entries.at(-1)?.isIntersecting ? 'add' : 'delete'](this);
      this.feed.review();
      this.draw();
    }).observe(this.el);
    this.draw();
  }

  draw() {
    if (!this.feed.frame) return;
    const { bitmap, width, height } = this.feed.frame;
    const { canvas } = this;
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) [canvas.width, canvas.height] = [bitmap.width, bitmap.height];
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
    this.el.style.setProperty('--ratio', String(width / height));
    this.el.style.setProperty('--width', `${width}px`);
  }

  update() {
    const { session, frame } = this.feed;
    this.feed.review();
    this.el.classList.toggle('stale', !isLive(session) || Boolean(session.topics.view?.crashed));
    this.caption.hidden = frame !== undefined;
    this.caption.textContent = isLive(session) ? 'Waiting for a picture…' : 'No picture';
  }

  /** A place on the canvas, each way from 0 to 1, in the session's CSS pixels. @param {number} across @param {number} down */
  spot(across, down) {
    const { width = 0, height = 0 } = this.feed.frame ?? {};
    const within = (/** @type {number} */ share, /** @type {number} */ size) => Math.max(0, Math.min(size - 1, share * size));
    return { x: within(across, width), y: within(down, height) };
  }

  /** @param {MouseEvent} event */
  spotOf({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    return this.spot((clientX - box.left) / box.width, (clientY - box.top) / box.height);
  }

  /** Lays an element over a part of the session's viewport. @param {HTMLElement} el @param {DOMRectInit} box */
  place(el, { x = 0, y = 0, width = 0, height = 0 }) {
    const whole = this.feed.frame ?? { width: 1, height: 1 };
    const [across, down] = [whole.width, whole.height].map(size => (/** @type {number} */ length) => `${100 * length / size}%`);
    Object.assign(el.style, { left: across(x), top: down(y), width: across(width), height: down(height) });
  }
}
