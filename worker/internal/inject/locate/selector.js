// Resolves selectors: CSS, aria/, text/, xpath/ and pierce/.
import { asControl, controlName, controlsIn, facesOf, roleOf } from '../control/index.js';
import { isVisible, pageRoot, Problem, shadowOf, squeeze } from '../dom/index.js';
import { elementsWithText } from './plaintext.js';
import { matchesOf, nearestControls } from './target.js';

/** @import { Control } from '../control/index.js' */
/** @import { Matches } from './target.js' */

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
  const fits = (/** @type {Control} */ control) => (!role || control.role === role) && (!name || controlName(control) === name);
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

/** @param {string[]} selectors @entry */
export function checkSelectors(selectors) {
  for (const selector of selectors) selectAll(selector, true);
}

/** @param {{selector: string, most: Int}} query @returns {Matches} @entry */
export function matchSelector({ selector, most }) {
  const els = selectAll(selector);
  if (!els.length) return { count: 0, nearest: pageRoot() ? nearestControls(selector.replace(/^\w+\//, '')) : [] };
  // Visible ones lead, for a check that looks at only some of many.
  const shown = els.values().filter(el => facesOf(el).some(isVisible)).take(most);
  const first = [...new Set([...shown, ...els.slice(0, most)])].slice(0, most);
  return { ...matchesOf(first.map(el => ({ ...asControl(el), el })), most), count: els.length, total: els.length };
}
