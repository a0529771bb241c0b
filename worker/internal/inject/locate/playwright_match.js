// Predicts what Playwright's locators match, which is stricter than a target. Where it cannot tell, it takes an element for a match.
import { hasAriaLabel, roleOf, tiedLabelsOf } from '../control/index.js';
import { attr, boxOf, childrenOf, nearest, oncePerNode, prop, referenced, tagOf } from '../dom/index.js';

/**
 * One link of a locator. `has` keeps the matches that hold those words.
 * @typedef {{by: string, role?: string, text?: string, match?: string, has?: string, hasMatch?: string, visible?: boolean,
 *   nth?: Int}} Query
 */

/** On a larger page, only the shadow trees around the element are searched for its twins. */
const SHADOW_SEARCH_ELEMENTS = 5000;
const NAMES_READ = 300;
const NAME_NODES = 500;

/** The tags to which Playwright gives a role by themselves. */
const ROLE_TAGS = new Map(Object.entries({
  article: 'article', button: 'button,input:not([type=color])', checkbox: 'input', combobox: 'select,input', dialog: 'dialog',
  group: 'fieldset', heading: 'h1,h2,h3,h4,h5,h6', link: 'a,area', listbox: 'select', listitem: 'li', main: 'main', navigation: 'nav',
  option: 'option', radio: 'input', row: 'tr', searchbox: 'input', slider: 'input', spinbutton: 'input', status: 'output',
  textbox: 'input,textarea',
}));
const NAMED_BY_CONTENT = new Set(['button', 'cell', 'checkbox', 'columnheader', 'gridcell', 'heading', 'link', 'menuitem',
  'menuitemcheckbox', 'menuitemradio', 'option', 'radio', 'row', 'rowheader', 'switch', 'tab', 'tooltip', 'treeitem']);

const { matches, querySelectorAll, checkVisibility } = Element.prototype;

/** @param {string} text */
export const normalised = text => text.replace(/[\u200b\u00ad]/g, '').trim().replace(/\s+/g, ' ');

/** Playwright nests by the DOM, not by slots. @param {Element} el @returns {Element | null} */
export function outerOf(el) {
  const parent = prop(el, 'parentNode');
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** @param {Element} el @param {Element | Document} outer */
export function liesIn(el, outer) {
  for (let up = outerOf(el); up; up = outerOf(up)) if (up === outer) return true;
  return outer === document;
}

/** @param {Element} el */
export function isShown(el) {
  const { width, height } = boxOf(el);
  return width > 0 && height > 0 && checkVisibility.call(el, { visibilityProperty: true });
}

/** @param {Element} el */
const isRendered = el => checkVisibility.call(el, { visibilityProperty: true }) || getComputedStyle(el).display === 'contents';
/** @param {Element} el */
const isSpoken = el => isRendered(el) && !nearest(el, up => attr(up, 'aria-hidden') === 'true');

/** The role by which getByRole finds the element, or ''. @param {Element} el */
export function ariaRoleOf(el) {
  const [role, given] = [roleOf(el), attr(el, 'role')];
  if (given !== null) return given.trim().toLowerCase() === role && role !== 'image' ? role : '';
  const isLayout = ['row', 'listitem'].includes(role) && nearest(el, up => ['none', 'presentation'].includes(attr(up, 'role') ?? ''), 3);
  return ROLE_TAGS.has(role) && !isLayout && matches.call(el, ROLE_TAGS.get(role) ?? '') ? role : '';
}

/** All the text under a node, shown or not, with its shadow tree's last. @type {(node: Node) => string} */
export const textOf = oncePerNode(node => {
  if (node instanceof Text) return node.data;
  if (node instanceof HTMLInputElement) return ['submit', 'button', 'reset'].includes(node.type) ? node.value : '';
  if (node instanceof Element && ['script', 'style', 'noscript', 'head'].includes(tagOf(node))) return '';
  const shadow = node instanceof Element && prop(node, 'shadowRoot');
  return [...prop(node, 'childNodes'), ...shadow ? [shadow] : []].map(textOf).join('');
});

/** An icon font's glyph is part of a name. @param {Element} el @param {string} pseudo */
function generated(el, pseudo) {
  const { content, display } = getComputedStyle(el, pseudo);
  if (display === 'none' || !content.includes('"')) return '';
  /** @type {string[]} */
  const strings = content.replace(/url\("[^"]*"\)/g, '').match(/"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const text = strings.slice(strings.indexOf('/') + 1).map(string => string.slice(1, -1)).join('')
    .replace(/\\([\da-f]{1,6}) ?|\\(.)/gi, (_, hex, plain) => (hex ? String.fromCodePoint(parseInt(hex, 16)) : plain));
  return display === 'inline' ? text : ` ${text} `;
}

/** The accessible name as the page wrote it: CSS changes no letter of it, and nothing is left out. @type {(el: Element) => string} */
export const ariaNameOf = oncePerNode(root => {
  const seen = new Set();
  /** @param {Element} el @param {boolean} isLabel @param {boolean} hiddenToo @returns {string} */
  const read = (el, isLabel, hiddenToo) => {
    if (seen.has(el) || seen.size > NAME_NODES || ['script', 'style'].includes(tagOf(el))) return '';
    if (el !== root && !hiddenToo && (attr(el, 'aria-hidden') === 'true' || !isRendered(el))) return '';
    const from = (/** @type {Element[]} */ labels) => labels.map(label => read(label, true, !isSpoken(label))).join(' ');
    const labelled = isLabel ? '' : from(referenced(el, 'aria-labelledby'));
    if (labelled) return labelled;
    seen.add(el);
    const isField = el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement;
    if (isField && el !== root && ['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider'].includes(roleOf(el))) {
      return el instanceof HTMLSelectElement ? el.selectedOptions[0]?.label ?? '' : el.value;
    }
    const given = attr(el, 'aria-label')?.trim() || textOfButton(el) || from(tiedLabelsOf(el)) ||
      (['img', 'area', 'input'].includes(tagOf(el)) ? attr(el, 'alt') : '');
    if (given) return given;
    const caption = matches.call(el, 'svg,fieldset') && querySelectorAll.call(el, ':scope > :is(title, legend)')[0];
    if (caption) return textOf(caption);
    const parts = isField || el === root && !isLabel && !NAMED_BY_CONTENT.has(roleOf(el)) ? [] : [
      generated(el, '::before'),
      ...Array.from(childrenOf(el), child => {
        if (!(child instanceof Element)) return child instanceof Text ? child.data : '';
        const text = read(child, isLabel, hiddenToo);
        return getComputedStyle(child).display === 'inline' && tagOf(child) !== 'br' ? text : ` ${text} `;
      }),
      generated(el, '::after'),
    ];
    const content = parts.join('');
    return (el === root ? content.trim() : content) || attr(el, 'title') || (isField && attr(el, 'placeholder')) || '';
  };
  return normalised(read(root, false, false));
});

/** @param {Element} el */
const textOfButton = el => (el instanceof HTMLInputElement ? textOf(el) || { submit: 'Submit', reset: 'Reset' }[el.type] : '');

/** What getByLabel goes by. @param {Element} el */
export function labelTextsOf(el) {
  const [sources, label] = [referenced(el, 'aria-labelledby'), attr(el, 'aria-label')?.trim()];
  return (sources.length ? sources.map(textOf) : label ? [label] : tiedLabelsOf(el).map(textOf)).map(normalised);
}

/** The test of a text, as the exported code makes it. @param {string} words @param {string} [match] @returns {(text: string) => boolean} */
export function testFor(words, match) {
  if (!match) return text => normalised(text) === words;
  const source = words.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll(' ', '\\s+');
  const bounded = `${/^\w/.test(words) ? '\\b' : ''}${source}${/\w$/.test(words) ? '\\b' : ''}`;
  const pattern = new RegExp({ start: `^\\W*${bounded}`, bare: `^\\W*${source}\\W*$`, words: bounded }[match] ?? source);
  return text => pattern.test(text);
}

/** Matches locators while the page stays as it is. */
export class Finder {
  namesLeft = NAMES_READ;
  /** @type {ShadowRoot[]} */
  shadows = [];

  /** @param {Element} el the one that is looked for */
  constructor(el) {
    const all = document.getElementsByTagName('*');
    if (all.length <= SHADOW_SEARCH_ELEMENTS) {
      this.noteShadows(all);
      return;
    }
    for (let up = outerOf(el); up; up = outerOf(up)) if (up.shadowRoot instanceof ShadowRoot) this.shadows.push(up.shadowRoot);
  }

  /** @param {ArrayLike<Element>} els */
  noteShadows(els) {
    for (let i = 0, { length } = els; i < length; i++) {
      const shadow = els[i].shadowRoot;
      if (!(shadow instanceof ShadowRoot)) continue;
      this.shadows.push(shadow);
      this.noteShadows(shadow.querySelectorAll('*'));
    }
  }

  /** @param {Element | Document} scope @param {string} css @returns {Element[]} */
  select(scope, css) {
    const inside = this.shadows.filter(({ host }) => host === scope || liesIn(host, scope));
    const light = scope instanceof Element ? querySelectorAll.call(scope, css) : scope.querySelectorAll(css);
    return [...light, ...inside.flatMap(shadow => [...shadow.querySelectorAll(css)])];
  }

  /** Whether it is worth reading an element's text. @param {Element} el @param {string} words */
  mayHold(el, words) {
    return (this.shadows.length ? textOf(el) : prop(el, 'textContent')).includes(words.split(' ', 1)[0]);
  }

  /** The innermost elements with such a text. @param {Element} el @param {string} words @param {string} [match] @returns {Element[]} */
  withText(el, words, match, test = testFor(words, match)) {
    if (!this.mayHold(el, words)) return [];
    const inner = [...prop(el, 'children'), ...prop(el, 'shadowRoot')?.children ?? []]
      .flatMap(child => this.withText(child, words, match, test));
    return inner.length || !test(textOf(el)) ? inner : [el];
  }

  /** @param {Element} el @param {string} words @param {(text: string) => boolean} test */
  isNamed(el, words, test) {
    // Text that has nothing in common with the name rules an element out, and costs no style.
    const text = hasAriaLabel(el) || tagOf(el) !== 'a' && tiedLabelsOf(el).length ? '' : normalised(prop(el, 'textContent'));
    const letters = (/** @type {string} */ any) => any.match(/[\p{L}\p{N}]+/u)?.[0] ?? '';
    if (NAMED_BY_CONTENT.has(roleOf(el)) && !words.includes(letters(text).slice(0, 3)) && !text.includes(letters(words))) return false;
    return this.namesLeft-- <= 0 || test(ariaNameOf(el));
  }

  /** @param {Query} query @param {Element | Document} scope @returns {Element[]} */
  candidates({ by, role = '', text = '', match }, scope) {
    const test = testFor(text, match);
    switch (by) {
      case 'role':
        return this.select(scope, [`[role~="${role}"]`, ROLE_TAGS.get(role) ?? []].flat().join())
          .filter(el => roleOf(el) === role && (!text || this.isNamed(el, text, test)));
      case 'label':
        return this.select(scope, 'input,select,textarea,button,[aria-label],[aria-labelledby]').filter(el => labelTextsOf(el).some(test));
      case 'text':
        return this.withText(scope instanceof Element ? scope : scope.documentElement, text, match);
      case 'css':
        return this.select(scope, text);
      default:
        return this.select(scope, `[${by}]`).filter(el => attr(el, by) === text);
    }
  }

  /** @param {Query} query @param {(Element | Document)[]} scopes @returns {Element[]} */
  find(query, scopes) {
    const { has, hasMatch, by, visible } = query;
    const holds = (/** @type {Element} */ el) => !has ||
      (hasMatch ? this.mayHold(el, has) && testFor(has, hasMatch)(textOf(el)) : this.withText(el, has).length > 0);
    return [...new Set(scopes.flatMap(scope => this.candidates(query, scope)))]
      .filter(el => holds(el) && (by !== 'role' || isSpoken(el)) && (!visible || isShown(el)));
  }
}
