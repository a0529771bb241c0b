// The visible content of a document or an element: as text, as plain HTML, or as its links.
import {
  CELL_ROLES, editorAround, editorInput, hasFace, headingLevel, isSensitive, nameOf, rawValue, roleOf, TABLE_ROLES, wholeEditorText,
} from '../control/index.js';
import {
  areasOf, asShown, attr, boxOf, clip, eachLaidOut, frameIdOf, isButtonInput, isInline, isMasked, isRendered, isSeen, isVisible,
  keepsSpaces, nearest, pageRoot, printable, sightAt, squeeze, tagOf, transformed, visibleLine, visibleText, xmlRootOf, xmlText,
} from '../dom/index.js';
import { elementOf, neverRead, notVisible } from '../ref/index.js';

/** @import { Subject } from '../ref/index.js' */

/** @typedef {{scope?: Subject, limit: Int}} Reading */
/** @template T @typedef {{parts: T[], frames: string[], size: Int}} Content each frame follows the part of its index */

const LINK_TEXT_CHARS = 300;
const ADDRESS_CHARS = 2000;
/** Deeper markup is flattened: the HTML parser refuses much more. */
const MARKUP_DEPTH = 60;
/** HTML's largest, which reaches to the end of any group of rows. */
const LARGEST_ROWSPAN = 65534;
const KEPT_TAGS = /^(p|ul|ol|li|blockquote|pre|code|kbd|samp|b|strong|i|em|s|del|hr|caption)$/;

/** Whether the element is, or draws, a field that is never read. @param {Element} el */
export function isWithheld(el) {
  return isSensitive(editorInput(el) ?? el);
}

/** @param {Element} el */
export function refuseWithheld(el) {
  if (nearest(el, isWithheld)) throw neverRead(el, 'Read something else.');
}

/** Whether what the element holds can be seen. Unlike isVisible, an empty one passes. @param {Element} el */
export function showsContent(el) {
  const sight = sightAt(el);
  return isRendered(el) && (!sight.hidden || hasFace(sight));
}

/** @param {Subject} [scope] */
export function contentRoot(scope) {
  if (!scope) return pageRoot();
  const el = elementOf(scope);
  refuseWithheld(el);
  if (!showsContent(editorAround(el) ?? el)) throw notVisible(el, 'Open what holds it first.');
  return el;
}

/** The frame that the element shows. @param {Element} el */
export function shownFrame(el) {
  const id = frameIdOf(el);
  return id && isVisible(el) && showsContent(el) && boxOf(el).width > 1 && boxOf(el).height > 1 ? id : undefined;
}

/** @param {Reading} reading @returns {Promise<Content<string>>} @entry */
export async function contentText({ scope, limit }) {
  const root = contentRoot(scope);
  /** @type {string[]} */
  const frames = [];
  const skip = (/** @type {Element} */ el) => {
    const frame = shownFrame(el);
    if (frame) frames.push(frame);
    return isWithheld(el);
  };
  const text = root ? (scope && (await wholeEditorText(root, limit) ?? rawValue(root, limit))) ?? visibleText(root, { limit, skip }) : '';
  return { parts: [clip(printable(text), limit + 1)], frames, size: text.length };
}

/** @param {Element} el */
function linkAddress(el) {
  const href = tagOf(el) === 'a' ? attr(el, 'href') ?? attr(el, 'xlink:href') : null;
  return href === null ? '' : clip(URL.parse(href, el.baseURI)?.href ?? '', ADDRESS_CHARS);
}

/** @typedef {{text: string, url: string}} Link @go protocol.Link */

/** @param {Reading} reading @returns {Content<Link[]>} @entry */
export function contentLinks({ scope, limit }) {
  const root = contentRoot(scope);
  /** @type {Content<Link[]>} */
  const out = { parts: [[]], frames: [], size: 0 };
  /** @param {string} text @param {string} url */
  const add = (text, url) => {
    const link = { text: clip(text, LINK_TEXT_CHARS), url };
    out.parts.at(-1)?.push(link);
    out.size += link.text.length + url.length;
  };
  if (root) eachLaidOut(root, isWithheld, (el, { hidden }) => {
    if (out.size > limit) return 'stop';
    if (el instanceof Text || hidden) return undefined;
    const [frame, url] = [shownFrame(el), linkAddress(el)];
    if (frame) {
      out.frames.push(frame);
      out.parts.push([]);
    }
    if (url) add(visibleLine(el, LINK_TEXT_CHARS, isWithheld) || nameOf(el, 'link'), url);
    const areas = el instanceof HTMLImageElement && el.useMap ? areasOf(el) : [];
    for (const area of areas) if (area.href) add(squeeze(area.alt), clip(area.href, ADDRESS_CHARS));
    return undefined;
  });
  return out;
}

/** @param {string} text */
function inMarkup(text) {
  return printable(text).replace(/[&<>"]/g, char => `&#${char.charCodeAt(0)};`);
}

/** @param {Element} pre */
function languageOf(pre) {
  return `${attr(pre, 'class')} ${attr(pre.firstElementChild ?? pre, 'class')}`.match(/\blanguage-[\w+-]+/)?.[0] ?? '';
}

/** @param {Element} el @param {string} name */
export function countOf(el, name) {
  return parseInt(attr(el, name) ?? attr(el, `aria-${name}`) ?? '');
}

/**
 * The tag and attributes that say what the element is.
 * @param {Element} el @param {CSSStyleDeclaration} style @param {string[]} open the tags around it
 */
function plainTag(el, style, open) {
  const inTable = open.includes('table');
  const [tag, role, url] = [tagOf(el), roleOf(el), linkAddress(el)];
  const numbers = (/** @type {string[]} */ ...names) => names.map(name => {
    const n = name === 'rowspan' && countOf(el, name) === 0 ? LARGEST_ROWSPAN : countOf(el, name);
    return n > 1 ? ` ${name}=${n}` : '';
  }).join('');
  // An address that was cut leads nowhere.
  if (url && url === asShown(url) && !/^(javascript|data):/.test(url)) return ['a', ` href="${inMarkup(url)}"`];
  if (role === 'heading') return [`h${Math.min(6, headingLevel(el))}`];
  // A table that holds another lays out a page.
  if (TABLE_ROLES.has(role) && !inTable && !el.querySelector('td table')) return ['table'];
  if (open.at(-1) === 'table' && (role === 'rowgroup' || /^t(head|body|foot)$/.test(tag))) return ['tbody'];
  if (inTable && role === 'row') return ['tr'];
  if (inTable && CELL_ROLES.has(role)) return [role === 'columnheader' ? 'th' : 'td', numbers('colspan', 'rowspan')];
  // In Markdown, a cell, a link and a heading have no blocks.
  if (open.some(outer => /^(table|a|h\d)$/.test(outer)) && !isInline(style.display) && tag !== 'caption') return [' '];
  if (KEPT_TAGS.test(tag)) return [tag, tag === 'ol' ? numbers('start') : tag === 'pre' ? ` class="${languageOf(el)}"` : ''];
  return [isInline(style.display) ? style.display.includes('-') ? ' ' : '' : 'div'];
}

/** @param {Reading} reading @returns {Content<string>} @entry */
export function contentMarkup({ scope, limit }) {
  const root = contentRoot(scope);
  /** @type {Content<string>} */
  const out = { parts: [''], frames: [], size: 0 };
  let endsLine = true;
  const put = (/** @type {string} */ html) => {
    if (html) endsLine = html.endsWith('\n') || html === '<br>';
    out.parts[out.frames.length] += html;
    out.size += html.length;
  };
  /** @type {string[]} */
  const open = [];
  const data = root && xmlRootOf(root);
  const value = data ? xmlText(data, limit) : scope && root && 'form' in root ? rawValue(root, limit) : undefined;
  if (value) put(`<pre>${inMarkup(clip(value, limit + 1))}</pre>`);
  else if (root) eachLaidOut(root, isWithheld, (node, sight) => {
    const [{ style }, shows] = [sight, !sight.hidden];
    if (out.size > limit) return 'stop';
    const inCode = open.includes('pre');
    if (node instanceof Text) {
      if (isMasked(style) || !isSeen(node, sight)) return undefined;
      const text = inMarkup(transformed(clip(node.data, limit + 1), style.textTransform));
      return put(!inCode && keepsSpaces(style) ? text.replaceAll('\n', '<br>') : text);
    }
    const inTable = open.includes('table');
    const frame = shownFrame(node);
    if (frame) {
      out.frames.push(frame);
      out.parts.push('');
    }
    if (tagOf(node) === 'br') return put(inTable ? ' ' : '<br>');
    if (shows && node instanceof HTMLImageElement && node.alt.trim()) {
      const address = node.currentSrc || node.src;
      const source = /^https?:/.test(address) && address.length <= ADDRESS_CHARS && address;
      return put(source ? `<img alt="${inMarkup(squeeze(node.alt))}" src="${inMarkup(source)}">` : ` ${inMarkup(node.alt)} `);
    }
    if (shows && isButtonInput(node)) return put(` ${inMarkup(node.value)} `);
    const [tag, attributes = ''] = inCode || open.length >= MARKUP_DEPTH || !shows && !inTable ? [''] : plainTag(node, style, open);
    if (tag.trim() === '' || tag === 'div') {
      // Blocks are closed at once, so that wrappers add no depth.
      const gap = tag === 'div' ? '<div></div>' : tag || (inCode || isInline(style.display) ? '' : ' ');
      put(gap);
      return () => put(inCode && !isInline(style.display) && !endsLine ? '\n' : gap);
    }
    put(`<${tag}${attributes}>`);
    open.push(tag);
    return () => put(`</${open.pop()}>`);
  });
  return out;
}
