// Shortens text that has not been redacted yet. Each cut carries the text around it; package cut says how and why.
import { rootOf } from './getter.js';

/** How much a mark keeps of each side, in bytes. */
export const CUT_CONTEXT = 512;
const CUT_MARK = /…⟦([\da-f]{0,1024}):([\da-f]{0,1024})⟧/gi;
const utf8 = new TextEncoder();

/** @param {string} text */
function hexOf(text) {
  let hex = '';
  for (const byte of utf8.encode(text)) hex += (byte + 256).toString(16).slice(1);
  return hex;
}

/** A "…" between the text that `after` followed and the text that `before` preceded. Both may hold marks. */
export function cutMark(after = '', before = '') {
  const [next, nextCut = ''] = after.slice(0, 6 * CUT_CONTEXT).split(CUT_MARK);
  const [previous, previousCut = ''] = before.slice(-6 * CUT_CONTEXT).split(CUT_MARK).reverse();
  const right = (hexOf(next.slice(0, CUT_CONTEXT)) + nextCut).slice(0, 2 * CUT_CONTEXT);
  const left = (previousCut + hexOf(previous.slice(-CUT_CONTEXT))).slice(-2 * CUT_CONTEXT);
  return `…⟦${right}:${left}⟧`;
}

/** What a reader will see. @param {string} text */
export function asShown(text) {
  return text.includes('⟦') ? text.replace(CUT_MARK, '…') : text;
}

/** Where an offset in what is shown lies in the text, at the start of a character. @param {string} text @param {number} at */
function offsetIn(text, at) {
  for (const mark of text.matchAll(CUT_MARK)) if (mark.index < at) at += mark[0].length - 1;
  return /[\udc00-\udfff]/.test(text[at] ?? '') ? at - 1 : at;
}

/** The part between two offsets in what is shown. @param {string} text @param {number} from @param {number} to */
export function cutOut(text, from, to) {
  const [start, end] = [offsetIn(text, from), offsetIn(text, to)];
  return (start > 0 ? cutMark('', text.slice(0, start)) : '') +
    text.slice(start, end) + (end < text.length ? cutMark(text.slice(end)) : '');
}

/** At most `max` characters, the mark among them. @param {string} text @param {number} max */
export function clip(text, max) {
  return text.length <= max || asShown(text).length <= max ? text : cutOut(text, 0, max - 1);
}

/**
 * The text of the document that follows a place in it, or that precedes it.
 * @param {{node: Node, offset: number}} place @param {1 | -1} way
 */
export function textBeside({ node, offset }, way) {
  const walker = document.createTreeWalker(rootOf(node), NodeFilter.SHOW_TEXT);
  walker.currentNode = node;
  const own = node instanceof Text ? node.data : '';
  let text = way > 0 ? own.slice(offset, offset + CUT_CONTEXT) : own.slice(Math.max(0, offset - CUT_CONTEXT), offset);
  for (let nodes = 0; text.length < CUT_CONTEXT && nodes < CUT_CONTEXT; nodes++) {
    const more = (way > 0 ? walker.nextNode() : walker.previousNode())?.nodeValue;
    if (typeof more !== 'string') break;
    text = way > 0 ? text + more.slice(0, CUT_CONTEXT) : more.slice(-CUT_CONTEXT) + text;
  }
  return text;
}
