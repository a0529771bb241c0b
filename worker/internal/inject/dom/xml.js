// An XML document that nothing styles is data, and is read as its markup.
import { traverse } from './tree.js';

const DRAWN_SPACES = ['http://www.w3.org/1999/xhtml', 'http://www.w3.org/2000/svg', 'http://www.w3.org/1998/Math/MathML'];
/** Deeper elements are indented no further. */
export const XML_INDENTS = 20;

/** The root of the data, if `el` is the whole page of such a document. @param {Element} el */
export function xmlRootOf(el) {
  if (document.contentType === 'text/html' || el !== (document.body ?? document.documentElement)) return null;
  // The full browser moves the document into a viewer of its own.
  const viewed = document.getElementById('webkit-xml-viewer-source-xml')?.firstElementChild;
  return viewed ?? (DRAWN_SPACES.includes(el.namespaceURI ?? '') || document.styleSheets.length ? null : el);
}

/** @param {Element} el */
export function startTagOf(el) {
  const attributes = Array.from(el.attributes, ({ name, value }) => ` ${name}="${value}"`).join('');
  return `<${el.tagName}${attributes}${el.firstChild ? '' : '/'}>`;
}

/** @param {Element} el */
export function endTagOf(el) {
  return el.firstChild ? `</${el.tagName}>` : '';
}

/** An element a line. @param {Element} root @param {number} limit stop once there are more characters than this */
export function xmlText(root, limit) {
  let text = '';
  let depth = 0;
  traverse(root, node => {
    if (node instanceof Text && /\S/.test(node.data)) text += node.data;
    if (node instanceof Element) text += `${text && '\n'}${' '.repeat(Math.min(XML_INDENTS, depth++))}${startTagOf(node)}`;
    return text.length > limit ? 'stop' : true;
  }, node => {
    depth--;
    text += endTagOf(/** @type {Element} */ (node));
  });
  return text;
}
