// Selectors that may single out an element. None of them has been checked.
import { attr, isWithin, nearest, prop, squeeze, tagOf } from '../dom/index.js';
import { isHandWritten, VOLATILITY, volatilityOf } from '../record/index.js';

const NAMING_ATTRIBUTES = ['data-testid', 'data-test', 'data-cy', 'name', 'href', 'aria-label', 'placeholder', 'title'];
const ATTRIBUTE_CHARS = 150;
const PATH_LEVELS = 40;

/** @param {Element} el @param {string} name */
function attributeTest(el, name) {
  const value = attr(el, name);
  const fits = value && value.length <= ATTRIBUTE_CHARS && !/[\p{Cc}\\"]/u.test(value) && volatilityOf(value) <= VOLATILITY.numbered;
  // An address's query is where tokens travel.
  return fits && !(name === 'href' && /\?.*[\w%-]{16}/.test(value)) ? `[${name}="${value}"]` : '';
}

/** @param {Element} el */
function idTest(el) {
  return isHandWritten(attr(el, 'id')) ? `#${attr(el, 'id')}` : attributeTest(el, 'data-testid');
}

/** By what the page's author wrote on the element, then the same under a marked ancestor. @param {Element} el */
export function markedSelectors(el) {
  const tag = CSS.escape(tagOf(el));
  const tests = NAMING_ATTRIBUTES.map(name => attributeTest(el, name));
  // A text field's value attribute may follow what is typed.
  if (el instanceof HTMLButtonElement || el instanceof HTMLInputElement && ['radio', 'checkbox', 'submit'].includes(el.type)) {
    tests.push(attributeTest(el, 'name') + attributeTest(el, 'value'));
  }
  const marks = [...new Set(tests.filter(Boolean))].map(test => tag + test);
  const anchor = nearest(el, up => up !== el && idTest(up));
  return [idTest(el), ...marks, ...anchor ? marks.map(selector => `${idTest(anchor)} ${selector}`) : []].filter(Boolean);
}

/** @param {string} text */
function xpathLiteral(text) {
  return !text.includes('"') ? `"${text}"` : !text.includes("'") ? `'${text}'` : `concat("${text.replaceAll('"', `", '"', "`)}")`;
}

/** A test for the node's text, or for its start if that is long. @param {Node} node */
function textTest(node) {
  const text = (prop(node, 'textContent') ?? '').replace(/[ \t\r\n]+/g, ' ').replace(/^ | $/g, '');
  if (text.length <= ATTRIBUTE_CHARS) return `[normalize-space()=${xpathLiteral(text)}]`;
  return `[starts-with(normalize-space(),${xpathLiteral(text.slice(0, ATTRIBUTE_CHARS).replace(/ \S*$|[\ud800-\udbff]$/, ''))})]`;
}

/** @param {Element} el */
function xpathName(el) {
  return el instanceof HTMLElement && /^[a-z][\w-]*$/.test(tagOf(el)) ? tagOf(el) : `*[local-name()="${tagOf(el)}"]`;
}

/** The test for an element's words, unless they change. @param {Element} el */
function stableTextTest(el) {
  const text = ['select', 'textarea'].includes(tagOf(el)) ? '' : squeeze(prop(el, 'textContent')?.slice(0, 4 * ATTRIBUTE_CHARS) ?? '');
  return text && text.length <= ATTRIBUTE_CHARS && volatilityOf(text) <= VOLATILITY.numbered ? textTest(el) : '';
}

/** By the element's text, which the browser searches without our walk. @param {Element} el */
export function textSelectors(el) {
  const test = stableTextTest(el);
  return test ? [`xpath///${xpathName(el)}${test}`] : [];
}

/**
 * XPaths that lead by a text of each record, the outermost first, to the element: by its words, then by its place in the record.
 * @param {Element} el @param {{record: Element, node: Text | Element}[]} records
 */
export function recordPaths(el, records) {
  const path = records.map(({ record, node }) => {
    let nth = 0;
    for (let up = prop(node, 'parentElement'); up && isWithin(up, record); up = prop(up, 'parentElement')) {
      nth += Number(tagOf(up) === tagOf(record));
    }
    return `//${node instanceof Text ? 'text()' : xpathName(node)}${textTest(node)}${nth ? `/ancestor::${xpathName(record)}[${nth}]` : ''}`;
  }).join('');
  const { record } = records[records.length - 1];
  if (record === el) return [path];
  const steps = [];
  for (let at = /** @type {Element | null} */ (el); at && at !== record; at = prop(at, 'parentElement')) {
    steps.unshift(`/${xpathName(at)}[${nthOfType(at)}]`);
  }
  return [`${path}//${xpathName(el)}${stableTextTest(el)}`, path + steps.join('') + stableTextTest(el)];
}

/** @param {Element} el */
function nthOfType(el) {
  let nth = 1;
  for (let at = prop(el, 'previousElementSibling'); at; at = prop(at, 'previousElementSibling')) nth += Number(tagOf(at) === tagOf(el));
  return nth;
}

/** By its classes, and failing that by its place under the nearest marked ancestor. @param {Element} el */
export function positionalSelectors(el) {
  const path = [];
  for (let at = /** @type {Element | null} */ (el); at && path.length < PATH_LEVELS; at = prop(at, 'parentElement')) {
    const mark = at === el ? '' : at === document.body ? 'body' : idTest(at);
    path.unshift(mark || `${CSS.escape(tagOf(at))}:nth-of-type(${nthOfType(at)})`);
    if (mark) break;
  }
  const classes = [...prop(el, 'classList')].filter(isHandWritten).slice(0, 3);
  return [...classes.length ? [[CSS.escape(tagOf(el)), ...classes].join('.')] : [], path.join(' > ')];
}
