// Resolves selectors: CSS, aria/, text/, xpath/ and pierce/.
import { asControl, controlName, controlsIn, facesOf } from '../control/control.js';
import { roleOf } from '../control/role.js';
import { shadowOf } from '../dom/bridge.js';
import { isVisible } from '../dom/layout.js';
import { Problem } from '../dom/problem.js';
import { fold, foldFor, squeeze, visibleText } from '../dom/text.js';
import { isWithin, pageRoot, parentOf, tagOf, traverse } from '../dom/tree.js';
import { matchesOf, nearestControls } from './target.js';

/** @import { Matches } from './target.js' */

/** Words may be split over this many levels of inline elements. */
const SPLIT_DEPTH = 4;

/** The innermost visible elements that show the words. @param {string} text @param {'whole' | 'start' | 'part'} extent */
export function elementsWithText(text, extent) {
  const folded = foldFor(text);
  const wanted = folded(text);
  const bare = fold(text);
  /** @type {Set<Element>} */
  const found = new Set();
  /** @type {Set<Element>} */
  const tried = new Set();
  traverse(pageRoot(), node => {
    if (node instanceof Element) return !['script', 'style', 'textarea', 'select'].includes(tagOf(node));
    const piece = node instanceof Text && /\S/.test(node.data) ? fold(node.data) : '';
    if (!piece || !(piece.includes(bare) || bare.includes(piece) || extent === 'part' && piece.includes(bare.split(' ')[0]))) return false;
    for (let el = parentOf(node), depth = 0; el && depth < SPLIT_DEPTH && !tried.has(el); el = parentOf(el), depth++) {
      tried.add(el);
      const shown = folded(visibleText(el, { limit: extent === 'part' ? Infinity : piece.length + 4 * wanted.length + 1000 }));
      if (!shown.includes(wanted)) continue;
      if ((extent === 'part' || (extent === 'start' ? shown.startsWith(wanted) : shown === wanted)) && isVisible(el)) found.add(el);
      break;
    }
    return false;
  });
  const all = [...found];
  return all.length > 200 ? all : all.filter(el => !all.some(inner => inner !== el && isWithin(inner, el)));
}

/** @param {string} css @param {Document | ShadowRoot} root @returns {Element[]} */
function pierce(css, root = document) {
  const inside = [...root.querySelectorAll('*')].flatMap(el => shadowOf(el) ?? []).flatMap(shadow => pierce(css, shadow));
  return [...root.querySelectorAll(css), ...inside];
}

/** @param {string} query a name, with an optional [role="…"] */
function byAria(query) {
  const role = query.match(/\[role=["']?([\w-]+)["']?\]/)?.[1];
  const name = squeeze(query.match(/\[name=(["'])(.*?)\1\]/)?.[2] ?? query.replace(/\[role=[^\]]*\]/, ''));
  /** @type {Element[]} */
  const others = [];
  const controls = controlsIn(pageRoot(), el => { if (roleOf(el)) others.push(el); });
  const fits = (/** @type {import('../control/control.js').Control} */ control) => (!role || control.role === role) && (!name || controlName(control) === name);
  const matching = controls.filter(fits);
  return (matching.length ? matching : others.map(asControl).filter(fits)).map(({ el }) => el);
}

/** @param {string} expression */
function byXPath(expression) {
  const result = document.evaluate(expression, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i));
  return [...new Set(nodes.flatMap(node => (node instanceof Element ? node : node?.parentElement ?? [])))];
}

/** @param {string} selector @param {boolean} syntaxOnly @returns {Element[]} */
export function selectAll(selector, syntaxOnly = false) {
  const [, kind = '', query] = selector.match(/^(?:(aria|text|xpath|pierce)\/)?([^]*)$/) ?? [];
  try {
    if (!query.trim()) throw new DOMException('empty');
    if (syntaxOnly) {
      if (kind === 'xpath') document.createExpression(query);
      else if (kind === '' || kind === 'pierce') new DocumentFragment().querySelector(query);
      return [];
    }
    if (!pageRoot()) return [];
    if (kind === 'aria') return byAria(query);
    if (kind === 'xpath') return byXPath(query);
    if (kind === 'text') return [elementsWithText(query, 'whole')].find(els => els.length) ?? elementsWithText(query, 'part');
    const light = kind === 'pierce' ? [] : [...document.querySelectorAll(query)];
    return light.length ? light : pierce(query);
  } catch (error) {
    if (!(error instanceof DOMException) && !(kind === 'xpath' && error instanceof TypeError)) throw error;
    throw new Problem('INVALID_ARGUMENT', `selector ${JSON.stringify(selector)} is not valid.`,
      'Give CSS, or start it with aria/, text/, xpath/ or pierce/. To name a control by its words, use target.');
  }
}

/** @param {string[]} selectors */
export function checkSelectors(selectors) {
  for (const selector of selectors) selectAll(selector, true);
}

/** @param {{selector: string, most: Int}} query @returns {Matches} */
export function matchSelector({ selector, most }) {
  const els = selectAll(selector);
  if (!els.length) return { count: 0, nearest: pageRoot() ? nearestControls(selector.replace(/^\w+\//, '')) : [] };
  // Visible ones lead, for a check that looks at only some of many.
  const shown = els.values().filter(el => facesOf(el).some(isVisible)).take(most);
  const first = [...new Set([...shown, ...els.slice(0, most)])].slice(0, most);
  return { ...matchesOf(first.map(el => ({ ...asControl(el), el })), most), count: els.length, total: els.length };
}
