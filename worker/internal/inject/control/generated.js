// The words of ::before and ::after. The browser works out a whole style to say that there are none, so a long reading asks the rules.
import { oncePerNode, prop, rootOf, shadowOf } from '../dom/index.js';

/** The rules are read once this many styles have been asked for in one call. */
const ASKED_FIRST = 30;
/** With more rules, or more selectors to match, asking for styles is the quicker way. */
const RULES_READ = 1500;
const SELECTORS_MATCHED = 40;
const PSEUDO = /(?<!\\)::(before|after)/g;
/** These mean something else outside their rule. */
const RELATIVE = /&|:scope/;

let areRulesOfUse = true;

/** Selectors for all that the document's own rules may give content, unless that cannot be told quickly. */
function generatingSelectors() {
  const lists = [...document.styleSheets, ...document.adoptedStyleSheets].map(sheet => sheet.cssRules);
  let count = lists.reduce((sum, list) => sum + list.length, 0);
  const selectors = [];
  for (const list of lists) {
    for (let i = 0, { length } = list; i < length; i++) {
      if (count > RULES_READ || selectors.length > SELECTORS_MATCHED) return undefined;
      const rule = /** @type {Partial<CSSStyleRule & CSSImportRule>} */ (list[i]);
      const inner = rule.cssRules ?? rule.styleSheet?.cssRules;
      if (inner?.length) {
        lists.push(inner);
        count += inner.length;
      }
      const selector = rule.selectorText ?? '';
      const owner = selector.replace(PSEUDO, ':is(*)');
      if (owner === selector || !rule.style?.content && !inner?.length) continue;
      if (RELATIVE.test(selector)) return undefined;
      selectors.push(owner);
    }
  }
  return selectors;
}

/** @returns {string | undefined} '' if nothing has such content */
function readRules() {
  try {
    const selector = generatingSelectors()?.join();
    if (selector) document.documentElement.matches(selector);
    return selector;
  } catch {
    return undefined; // A sheet is of another origin, or a selector has no meaning by itself.
  }
}

/** @type {(page: Document) => {asked: number, selector?: string}} */
const readingOf = oncePerNode(() => ({ asked: 0, selector: undefined }));

/** @param {Element} el */
function mayGenerate(el) {
  if (!areRulesOfUse) return true;
  const reading = readingOf(document);
  if (++reading.asked === ASKED_FIRST) areRulesOfUse = (reading.selector = readRules()) !== undefined;
  if (reading.selector === undefined) return true;
  // A shadow tree's rules reach its host and what it slots.
  const parent = prop(el, 'parentElement');
  if (shadowOf(el) || parent && shadowOf(parent) || rootOf(el) !== document) return true;
  return reading.selector !== '' && Element.prototype.matches.call(el, reading.selector);
}

/** @param {Element} el @param {string} pseudo */
export function generatedText(el, pseudo, hiddenToo = false) {
  if (!mayGenerate(el)) return '';
  const style = getComputedStyle(el, pseudo);
  if (!style.getPropertyValue('content').includes('"') || style.display === 'none') return '';
  if (style.visibility !== 'visible' && !hiddenToo) return '';
  /** @type {string[]} */
  const strings = style.content.replace(/url\("[^"]*"\)/g, '').match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  // What follows a slash is the alternative text. Private-use characters are an icon font's.
  const text = strings.slice(strings.indexOf('/') + 1).map(string => string.slice(1, -1)).join('')
    .replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => (hex ? ' ' : plain)).replace(/\p{Co}/gu, '');
  return style.display === 'inline' ? text : ` ${text} `;
}
