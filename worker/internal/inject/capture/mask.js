// Hides secrets and frames while a picture or PDF is made, and notes what the page shows meanwhile.
import { editorAround, isNativeField, isSensitive } from '../control/index.js';
import { attr, frameIdOf, isEditable, isVisible, keepsSpaces, parentOf, Problem, shadowOf, tagOf, traverse } from '../dom/index.js';
import { hideCaret } from './still.js';

/** @typedef {{owner: object, text: string, hide: (masked: string) => void}} Piece text that is drawn, and how to hide it */

const MASK_CHARS = 48_000_000;
/** Between two pieces. A secret may run across it, and a weak one may end at it. */
const NODE_BREAK = '\u200b';
const DRAWN_ATTRIBUTE = /^(placeholder|alt|label|title|aria-label)$/;

/** @typedef {{holds: () => boolean, undo: () => void}} Pin */

/** Gives the element a style that no sheet can overrule. @param {Element} el @param {string} name @param {string} value @returns {Pin} */
export function pinStyle(el, name, value) {
  const { style } = /** @type {HTMLElement} */ (el);
  if (!(style instanceof CSSStyleDeclaration)) return { holds: () => false, undo: () => {} };
  const [written, parsed] = [attr(el, 'style'), style.cssText];
  const [oldValue, oldTransition] = [name, 'transition'].map(key => [style.getPropertyValue(key), style.getPropertyPriority(key)]);
  // A transition would delay the change.
  style.setProperty('transition', 'none', 'important');
  style.setProperty(name, value, 'important');
  const ours = style.cssText;
  const undo = () => {
    const untouched = style.cssText === ours;
    style.setProperty(name, oldValue[0], oldValue[1]);
    getComputedStyle(el).getPropertyValue(name);
    style.setProperty('transition', oldTransition[0], oldTransition[1]);
    if (!untouched) return;
    // A content security policy may refuse the attribute, but not this.
    style.cssText = parsed;
    if (attr(el, 'style') === written) return;
    if (written === null) el.removeAttribute('style');
    else el.setAttribute('style', written);
  };
  return { holds: () => style.getPropertyValue(name) === value && style.getPropertyPriority(name) !== '', undo };
}

export class Mask {
  /** @type {(() => void)[]} */
  undo = [];
  /** @type {(() => boolean)[]} Each tells whether a style of ours still holds. */
  pins = [];
  /** @type {Set<string> | undefined} The frames that may show. */
  cleared;
  /** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
  fields = new Set();
  /** @type {Set<Element>} */
  frames = new Set();
  /** @type {string[]} The frames that are missed where they were blanked. */
  blanked = [];
  /** @type {Set<Element>} */
  dotted = new Set();
  /** @type {Map<string, Piece[][]>} The texts that the worker has yet to judge. */
  asked = new Map();
  /** @type {Set<string>} */
  clean = new Set();
  chars = 0;
  intact = true;
  watching = new AbortController();
  /** @type {Animation | undefined} */
  caret;

  /** @param {boolean} secrets text is searched @param {boolean} print */
  constructor(secrets, print) {
    this.secrets = secrets;
    this.print = print;
    this.observer = new MutationObserver(records => this.notice(records));
    this.watch(document);
  }

  /** @param {Element} el @param {string} name @param {string} value */
  pin(el, name, value) {
    const { holds, undo } = pinStyle(el, name, value);
    this.intact &&= holds();
    this.pins.push(holds);
    this.undo.push(undo);
  }

  /** Draws dots for all of the element's text, which leaves its value and caret alone. @param {Element} el */
  dot(el) {
    if (!this.dotted.has(el)) this.pin(el, '-webkit-text-security', 'disc');
    this.dotted.add(el);
  }

  blank() {
    for (const el of this.cleared ? this.frames : []) {
      const id = frameIdOf(el);
      const holdsFrame = id || tagOf(el) !== 'embed' && /** @type {HTMLIFrameElement} */ (el).contentWindow;
      this.frames.delete(el);
      if (!holdsFrame || this.cleared?.has(id ?? '')) continue;
      if (id && isVisible(el)) this.blanked.push(id);
      // Opacity leaves the focus in the frame, but would leave its text in a PDF.
      this.pin(el, this.print ? 'visibility' : 'opacity', this.print ? 'hidden' : '0');
    }
  }

  /** @param {Piece[]} pieces */
  ask(pieces) {
    const text = pieces.map(piece => piece.text).join(NODE_BREAK);
    if (!text || this.clean.has(text)) return;
    if (!this.asked.has(text)) this.chars += text.length;
    if (this.chars > MASK_CHARS) return;
    const same = this.asked.get(text) ?? [];
    same.push(pieces);
    this.asked.set(text, same);
  }

  /** The node's text as it is drawn. @param {Text} node */
  dataOf(node) {
    return node.data;
  }

  /** @param {Text | Attr} node @param {string} text @returns {Piece} */
  replaceable(node, text) {
    return { owner: node, text, hide: masked => {
      const parent = node instanceof Text && parentOf(node);
      // An editor would take the replacement for typing.
      if (parent && isEditable(parent)) return this.dot(parent);
      const before = node.nodeValue;
      node.nodeValue = masked;
      this.undo.push(() => { if (node.nodeValue === masked) node.nodeValue = before; });
    } };
  }

  /** @param {Element} el @param {string} text */
  askDotted(el, text) {
    if (!this.dotted.has(el)) this.ask([{ owner: el, text, hide: () => this.dot(el) }]);
  }

  /** What the element draws, apart from its children. @param {Element} el @param {boolean} rendered */
  askElement(el, rendered) {
    for (const name of Element.prototype.getAttributeNames.call(el)) {
      const isLink = this.print && tagOf(el) === 'a' && name.endsWith('href');
      const node = (isLink || DRAWN_ATTRIBUTE.test(name) || this.print && name.startsWith('data-')) &&
        Element.prototype.getAttributeNode.call(el, name);
      if (node) this.ask([this.replaceable(node, isLink && URL.parse(node.value, el.baseURI)?.href || node.value)]);
    }
    for (const pseudo of rendered ? ['::before', '::after'] : []) {
      const { content } = getComputedStyle(el, pseudo);
      if (content !== 'none') this.askDotted(el, content);
    }
  }

  askFields() {
    for (const field of this.secrets ? this.fields : []) this.askDotted(field, field.value);
  }

  /** Gathers the text under root twice: all of it as written, and what is rendered as it reads. @param {Node} root */
  survey(root) {
    /** @type {Piece[][]} */
    const [written, seen] = [[], []];
    /** @type {{rendered: boolean, collapses: boolean, dotted: boolean}[]} */
    const levels = [];
    traverse(root, node => {
      const outer = levels.at(-1) ?? { rendered: true, collapses: true, dotted: false };
      if (node instanceof Text && this.secrets && !outer.dotted) {
        const data = this.dataOf(node);
        written.push(this.replaceable(node, data));
        let text = outer.collapses ? data.replace(/[ \t\r\n]+/g, ' ') : data;
        if (outer.collapses && text === ' ' && seen.at(-1)?.text.endsWith(' ')) text = '';
        if (outer.rendered && text) seen.push(this.replaceable(node, text));
      }
      if (!(node instanceof Element)) return false;
      const tag = tagOf(node);
      const shadow = shadowOf(node);
      if (shadow) this.watch(shadow);
      if (/^(i?frame|object|embed)$/.test(tag)) this.frames.add(node);
      const isField = isNativeField(node);
      if (isField && node.type === 'hidden') return false;
      if (isSensitive(node) && (!isField || node.value || editorAround(node))) this.dot(editorAround(node) ?? node);
      if (isField) this.fields.add(node);
      if (!this.secrets) return true;
      const style = outer.rendered ? getComputedStyle(node) : undefined;
      const rendered = style !== undefined && style.display !== 'none';
      this.askElement(node, rendered);
      if (isField || !rendered && (tag === 'script' || tag === 'style')) return false;
      levels.push({ rendered, collapses: rendered && !keepsSpaces(style), dotted: outer.dotted || this.dotted.has(node) });
      return true;
    }, () => levels.pop());
    this.ask(written);
    this.ask(seen);
    this.askFields();
    this.blank();
  }

  /** @param {Node} root */
  watch(root) {
    this.observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  }

  /** Runs before the browser draws the change. @param {MutationRecord[]} records */
  notice(records) {
    this.intact &&= this.pins.every(holds => holds());
    /** @type {Set<Node>} */
    const around = new Set();
    for (const { type, target, addedNodes } of records) {
      for (const node of addedNodes) if (node instanceof Element) this.survey(node);
      if (!this.secrets) continue;
      if (type === 'attributes') this.askElement(/** @type {Element} */ (target), true);
      else around.add((type === 'childList' ? target : target.parentNode) ?? target);
    }
    for (const node of around) this.survey(node instanceof ShadowRoot ? node.host : node);
  }

  /** The texts of the whole document that have not been judged clean. */
  texts() {
    if (document.documentElement) this.survey(document.documentElement);
    if (this.secrets && this.print) this.askTitle();
    this.observer.takeRecords();
    if (this.chars > MASK_CHARS) {
      throw new Problem('CAPTURE_TOO_LARGE', 'The page has too much text to search for secrets.', 'Use tab_snapshot or tab_extract.');
    }
    return [...this.asked.keys()].map(text => text.toWellFormed());
  }

  /** A PDF is named by the title, or else by the address. */
  askTitle() {
    this.ask([{ owner: document, text: document.title || location.href, hide: masked => {
      const title = document.createElement('title');
      title.text = masked;
      document.documentElement.prepend(title);
      this.undo.push(() => title.remove());
    } }]);
  }

  /** @param {[number, number][][]} found the ranges to hide in each of the texts that were last given out */
  hide(found) {
    const asked = [...this.asked];
    const done = new Set();
    found.forEach((ranges, i) => {
      const [text, uses] = asked[i];
      this.asked.delete(text);
      if (!ranges?.length) return this.clean.add(text);
      this.chars -= text.length;
      const rest = ranges.map(([from, to], n) => '•'.repeat(to - from) + text.slice(to, ranges[n + 1]?.[0]));
      const masked = text.slice(0, ranges[0][0]) + rest.join('');
      for (const pieces of uses) {
        let at = 0;
        for (const { owner, text, hide } of pieces) {
          const part = masked.slice(at, at += text.length);
          at += NODE_BREAK.length;
          // A second change to one node would undo the first; the next round makes it.
          if (part === text || done.has(owner)) continue;
          done.add(owner);
          hide(part);
        }
      }
    });
  }

  /** Blanks the frames that are not cleared, and starts to sample fields. @param {string[]} cleared */
  guard(cleared) {
    this.cleared = new Set(cleared);
    this.blank();
    if (!this.secrets) return;
    // A field's value changes without a mutation.
    const { signal } = this.watching;
    const sample = () => {
      if (signal.aborted) return;
      this.askFields();
      requestAnimationFrame(sample);
    };
    sample();
    addEventListener('beforeprint', () => this.askFields(), { signal });
  }

  lift() {
    this.caret?.cancel();
    this.observer.disconnect();
    this.watching.abort();
    for (const undo of this.undo.reverse()) undo();
  }
}

/** @type {Mask | undefined} */
let mask;

export const isMaskedForPicture = () => mask !== undefined;

/** @param {{secrets: boolean, print: boolean}} how @returns {string[]} @entry */
export function applyMask({ secrets, print }) {
  removeMask();
  mask = new Mask(secrets, print);
  mask.caret = hideCaret();
  return mask.texts();
}

/** Gives the texts that hiding has changed. @param {[Int, Int][][]} found @returns {string[]} @entry */
export function hideSecrets(found) {
  mask?.hide(found);
  return found.some(ranges => ranges?.length) && mask ? mask.texts() : [];
}

/** @param {string[]} cleared the frames that are masked themselves @returns {{changed: boolean, blanked?: string[]}} @entry */
export function guardMask(cleared) {
  mask?.guard(cleared);
  return { changed: Boolean(mask?.undo.length), blanked: mask?.blanked };
}

/** The headless shell, known by its lack of a PDF viewer, prints no frame of another process. @returns {boolean} @entry */
export function printsOtherProcesses() {
  return navigator.pdfViewerEnabled;
}

/** Resolves once the browser has drawn the document as it is now; never, if it is out of sight. @entry */
export async function maskDrawn() {
  for (let i = 0; i < 3; i++) await new Promise(requestAnimationFrame);
}

/** Whether our styles held, and the texts that appeared since they were judged. @returns {{texts: string[], intact: boolean}} @entry */
export function inspectMask() {
  mask?.notice(mask.observer.takeRecords());
  return { texts: mask?.secrets ? mask.texts() : [], intact: Boolean(mask?.intact) };
}

/** @entry */
export function removeMask() {
  mask?.lift();
  mask = undefined;
}
