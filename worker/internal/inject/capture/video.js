// Keeps a document fit to be filmed. Unlike a picture's mask it stays on while steps run, so it changes nothing that they read.
// It cannot know a secret before the worker has judged the text, so it gathers all that any frame has drawn.
import { editorAround, isSensitive } from '../control/index.js';
import { frameIdOf, isEditable, isMasked, nearest, onNewRoot, OUR_MASK, parentOf, tagOf } from '../dom/index.js';
import { isMaskedForPicture, Mask, pinStyle } from './mask.js';

const HIGHLIGHT = 'tabrein-secret';
const INK = 'rgb(64, 64, 64)';
const RULE = `::highlight(${HIGHLIGHT}) { color: ${INK} !important; background-color: ${INK} !important }`;
/** After so many frames, the screen has a change. */
const FRAMES_TO_SCREEN = 3;
/** The browser goes on showing the page before for 500 ms, unless this one draws something. */
const PAINT_HOLD_MS = 600;
/** How often styles are put back between two inspections. */
const MAX_RESTORED = 200;
/** A mask that nobody asks about for so long lifts itself. */
const ABANDONED_MS = 30_000;

/** @typedef {{restore: () => void, undo: () => void}} Kept */
/** @typedef {{data: string, masked: string, ranges: StaticRange[]}} Cover what lies over a text node while it has that data */

class VideoMask extends Mask {
  /** @type {Map<Text, Cover>} */
  covers = new Map();
  /** @type {Map<Element, Kept[]>} The frames that are drawn grey. */
  greyed = new Map();
  /** @type {Set<Node>} What has changed since the last frame. */
  changed = new Set();
  /** @type {Set<Kept>} */
  kept = new Set();
  restored = 0;
  /** @type {WeakSet<Node>} */
  roots = new WeakSet();
  hasNewRoots = false;
  highlight = new Highlight();
  sheet = new CSSStyleSheet();
  /** The frames drawn since something that was on the screen was hidden. */
  drawn = 0;
  firstFrame = Infinity;
  lastAsked = performance.now();
  isDrawing = false;

  /** @param {boolean} secrets */
  constructor(secrets) {
    super(secrets, false);
    this.sheet.replaceSync(RULE);
    this.highlight.priority = 2 ** 31 - 1;
    this.undo.push(() => this.covers.size && CSS.highlights.delete(HIGHLIGHT));
    const { signal } = this.watching;
    onNewRoot(() => { this.intact = false; }, signal);
    // The page's own animation callbacks may run after ours. A resize observer runs after all of them.
    const last = new ResizeObserver(() => this.beforePaint());
    signal.addEventListener('abort', () => last.disconnect());
    const eachFrame = () => {
      if (performance.now() - this.lastAsked > ABANDONED_MS) this.lift();
      if (signal.aborted) return;
      requestAnimationFrame(eachFrame);
      this.firstFrame = Math.min(this.firstFrame, performance.now());
      this.drawn++;
      this.isDrawing = true;
      setTimeout(() => { this.isDrawing = false; });
      this.beforePaint();
      last.disconnect();
      if (document.documentElement) last.observe(document.documentElement);
    };
    requestAnimationFrame(eachFrame);
  }

  /** @param {Node} root */
  watch(root) {
    super.watch(root);
    if (root instanceof ShadowRoot && !this.roots.has(root)) {
      this.roots.add(root);
      this.hasNewRoots = true;
    }
  }

  /** @param {MutationRecord[]} records */
  notice(records) {
    for (const { type, target, attributeName } of records) {
      if (attributeName === 'style') continue;
      const around = type === 'characterData' ? target.parentNode : target;
      if (around) this.changed.add(around instanceof ShadowRoot ? around.host : around);
    }
    if (this.isDrawing) this.beforePaint();
  }

  /** Gathers what is about to be drawn, and hides what needs no judging. */
  beforePaint() {
    const changed = this.changed;
    this.changed = new Set();
    for (const node of changed) {
      const root = node instanceof Document ? node.documentElement : node;
      if (root instanceof Element && root.isConnected && !nearest(parentOf(root), above => changed.has(above))) this.survey(root);
    }
    for (const field of this.fields) if (field.value && isSensitive(field)) this.dot(editorAround(field) ?? field);
    if (this.secrets) {
      this.askFields();
      // A style may show an attribute under the pointer, or at the focus.
      for (const el of document.querySelectorAll(':hover, :focus-within')) this.askElement(el, true);
    }
    // A picture's mask hides no less, and gives ours back.
    if (!isMaskedForPicture()) for (const pin of this.kept) pin.restore();
    for (const node of this.covers.keys()) if (node.isConnected && !this.coverHolds(node)) this.square(parentOf(node));
  }

  /**
   * A style that is put back before the next paint if the page takes it off.
   * @param {Element} el @param {string} name @param {string} value
   */
  keep(el, name, value) {
    let pin = pinStyle(el, name, value);
    const kept = {
      restore: () => {
        // A page that takes it off again at once would else never get to draw.
        if (!pin.holds() && this.restored++ < MAX_RESTORED) pin = pinStyle(el, name, value);
        this.intact &&= pin.holds();
      },
      undo: () => {
        if (this.kept.delete(kept)) pin.undo();
      },
    };
    this.kept.add(kept);
    return kept;
  }

  /** @param {Element} el @param {string} name @param {string} value */
  pin(el, name, value) {
    this.undo.push(this.keep(el, name, value).undo);
  }

  /** Like dot, but the text can still be read by a step. @param {Element | null} el */
  square(el) {
    if (!el || this.dotted.has(el)) return;
    if (isMasked(getComputedStyle(el))) return this.dot(el);
    this.dotted.add(el);
    this.pin(el, OUR_MASK, '1');
    this.pin(el, '-webkit-text-security', 'square');
  }

  /** @param {Element} el @param {string} text */
  askDotted(el, text) {
    if (!this.dotted.has(el)) this.ask([{ owner: el, text, hide: () => this.square(el) }]);
  }

  /** @param {Text} node */
  dataOf(node) {
    const cover = this.covers.get(node);
    return cover?.data === node.data ? cover.masked : node.data;
  }

  /** @param {Text | Attr} node @param {string} text @returns {import('./mask.js').Piece} */
  replaceable(node, text) {
    if (node instanceof Text) {
      const { data } = node;
      return { owner: node, text, hide: masked => node.data === data && this.cover(node, masked) };
    }
    const el = /** @type {Element} */ (node.ownerElement);
    // No style hides a placeholder's letters, so one with a secret keeps the page out of the video.
    if (node.name === 'placeholder') return { owner: node, text, hide: () => {} };
    const isDrawn = /^(img|input|option|optgroup)$/.test(tagOf(el)) && node.name !== 'aria-label' && !this.dotted.has(el);
    return { owner: node, text: isDrawn ? text : '', hide: () => this.squareAround(el) };
  }

  /** A list draws its chosen option itself. @param {Element} el */
  squareAround(el) {
    this.square(el);
    this.square(nearest(el, above => tagOf(above) === 'select') ?? null);
  }

  /** Lays a bar over the dots of masked, which leaves the node as it is. @param {Text} node @param {string} masked */
  cover(node, masked) {
    const parent = parentOf(node);
    if (parent && (isEditable(parent) || !(parent instanceof HTMLElement) || nearest(parent, above => tagOf(above) === 'select'))) {
      return this.squareAround(parent);
    }
    // Its spaces were collapsed, so the places do not match.
    if (masked.length !== node.length) masked = '•'.repeat(node.length);
    const ranges = [...masked.matchAll(/•+/g)].map(({ index, 0: dots }) =>
      new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + dots.length }));
    this.uncover(node);
    for (const range of ranges) this.highlight.add(range);
    this.covers.set(node, { data: node.data, masked, ranges });
    CSS.highlights.set(HIGHLIGHT, this.highlight);
    for (const root of [document, parent?.getRootNode()]) {
      if (!(root instanceof Document || root instanceof ShadowRoot) || root.adoptedStyleSheets.includes(this.sheet)) continue;
      root.adoptedStyleSheets.push(this.sheet);
      this.undo.push(() => { root.adoptedStyleSheets = root.adoptedStyleSheets.filter(sheet => sheet !== this.sheet); });
    }
  }

  /** @param {Text} node */
  uncover(node) {
    for (const range of this.covers.get(node)?.ranges ?? []) this.highlight.delete(range);
    this.covers.delete(node);
  }

  /** A shadow or an outline of the letters reaches beyond the bar, and a selection is drawn over it. @param {Text} node */
  coverHolds(node) {
    const parent = parentOf(node);
    if (!parent) return true;
    const [own, bar, selection] = [getComputedStyle(parent), getComputedStyle(parent, `::highlight(${HIGHLIGHT})`), getSelection()];
    const inShadow = node.getRootNode() !== document;
    const isSelected = selection?.type === 'Range' && (inShadow || selection.containsNode(node, true));
    return CSS.highlights.get(HIGHLIGHT) === this.highlight && bar.backgroundColor === INK && bar.color === INK && !isSelected &&
      own.textShadow === 'none' && !parseFloat(own.webkitTextStrokeWidth) && own.webkitTextFillColor === own.color;
  }

  /** A grey frame can still be seen and used by a step, as a transparent one could not. */
  blank() {
    for (const el of this.cleared ? this.frames : []) {
      if (this.cleared?.has(frameIdOf(el) ?? '') || this.greyed.has(el)) continue;
      this.greyed.set(el, [this.keep(el, 'background', 'gray'), this.keep(el, 'filter', 'contrast(0)')]);
    }
  }

  /** @param {Element} el */
  ungrey(el) {
    for (const pin of this.greyed.get(el)?.reverse() ?? []) pin.undo();
    this.greyed.delete(el);
  }

  /** @param {string[] | undefined} cleared */
  inspect(cleared) {
    this.lastAsked = performance.now();
    this.restored = 0;
    this.notice(this.observer.takeRecords());
    this.beforePaint();
    for (const node of this.covers.keys()) if (!node.isConnected || this.dataOf(node) === node.data) this.uncover(node);
    for (const set of [this.fields, this.frames]) for (const el of set) if (!el.isConnected) set.delete(/** @type {any} */ (el));
    this.cleared = cleared && new Set(cleared);
    for (const el of this.greyed.keys()) if (!el.isConnected || this.cleared?.has(frameIdOf(el) ?? '')) this.ungrey(el);
    const [greyed, dotted] = [this.greyed.size, this.dotted.size];
    this.hasNewRoots = false;
    const texts = this.texts();
    if (this.greyed.size > greyed || this.dotted.size > dotted) this.drawn = 0;
    // No mutation tells of a shadow root that an element gets later, so what that has drawn is not known.
    return { texts, missed: this.hasNewRoots || this.dotted.size > dotted };
  }

  /** @param {[number, number][][]} found */
  hide(found) {
    super.hide(found);
    if (found.some(ranges => ranges?.length)) this.drawn = 0;
    // There may be a new secret next time.
    this.clean.clear();
    this.chars = [...this.asked.keys()].reduce((sum, text) => sum + text.length, 0);
  }

  isOnScreen() {
    const hasPainted = performance.getEntriesByName('first-contentful-paint').length > 0;
    return this.drawn >= FRAMES_TO_SCREEN && (hasPainted || performance.now() - this.firstFrame > PAINT_HOLD_MS);
  }

  lift() {
    if (this.watching.signal.aborted) return;
    this.intact = false;
    for (const el of this.greyed.keys()) this.ungrey(el);
    super.lift();
  }
}

/** @type {VideoMask | undefined} */
let mask;
/** How often something may have been drawn that was not gathered. It is a count, since an answer can be lost. */
let gaps = 0;

/**
 * Gives the texts that were drawn since the last were judged. A mask that is stale must be made anew, once the closed
 * shadow roots have been looked for.
 * @param {{anew: boolean, secrets: boolean, cleared?: string[], showsAll: boolean}} how cleared are the frames that may show
 * @returns {{texts: string[], gaps: Int, stale: boolean, onScreen: boolean, busy: boolean}} @entry
 */
export function inspectVideoMask({ anew, secrets, cleared, showsAll }) {
  if (isMaskedForPicture()) return { texts: [], gaps, stale: false, onScreen: false, busy: true };
  if (anew || !mask) {
    mask?.lift();
    mask = new VideoMask(secrets);
    gaps++;
  }
  if (!mask.intact) return { texts: [], gaps: ++gaps, stale: true, onScreen: false, busy: false };
  const { texts, missed } = mask.inspect(showsAll ? undefined : cleared ?? []);
  // The parser makes closed shadow roots unseen.
  mask.intact &&= showsAll || document.readyState !== 'loading';
  if (missed || !mask.intact) gaps++;
  return { texts, gaps, stale: !mask.intact, onScreen: mask.isOnScreen(), busy: false };
}

/** @param {[Int, Int][][]} found the ranges to hide in each of the texts that were last given out @entry */
export function hideFromVideo(found) {
  mask?.hide(found);
}

/** @returns {Node} @entry */
export function ownDocument() {
  return document;
}

/** @entry */
export function removeVideoMask() {
  mask?.lift();
  mask = undefined;
}
