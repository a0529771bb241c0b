// Selectors that may single out an element. None of them has been checked.
import { squeeze } from '../../page/js/text.js';
import { attr, nearest, own, tagOf } from '../../page/js/tree.js';
import { GRADE, gradeOf, isHandWritten } from './steady.js';

const TELLING_ATTRIBUTES = ['data-testid', 'data-test', 'data-cy', 'name', 'href', 'aria-label', 'placeholder', 'title'];
const ATTRIBUTE_CHARS = 150;
const PATH_LEVELS = 40;

/** @param {Element} el @param {string} name */
function attributeTest(el, name) {
  const value = attr(el, name);
  const fits = value && value.length <= ATTRIBUTE_CHARS && !/[\p{Cc}\\"]/u.test(value) && gradeOf(value) <= GRADE.numbered;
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
  const tests = TELLING_ATTRIBUTES.map(name => attributeTest(el, name));
  // A text field's value attribute may follow what is typed.
  if (el instanceof HTMLButtonElement || el instanceof HTMLInputElement && ['radio', 'checkbox', 'submit'].includes(el.type)) tests.push(attributeTest(el, 'name') + attributeTest(el, 'value'));
  const marks = [...new Set(tests.filter(Boolean))].map(test => tag + test);
  const anchor = nearest(el, up => up !== el && idTest(up));
  return [idTest(el), ...marks, ...anchor ? marks.map(selector => `${idTest(anchor)} ${selector}`) : []].filter(Boolean);
}

/** By the element's text, alone or with its row's, which the browser searches without our walk. @param {Element} el @param {import('./record.js').Belonging} [record] */
export function textSelectors(el, record) {
  const isQuotable = (/** @type {string} */ words) => words !== '' && words.length <= ATTRIBUTE_CHARS && !words.includes('"') && gradeOf(words) <= GRADE.counted;
  const text = squeeze(own(el, 'textContent')?.slice(0, 4 * ATTRIBUTE_CHARS) ?? '');
  if (!/^[a-z][\w-]*$/.test(tagOf(el)) || text && !isQuotable(text)) return [];
  const step = tagOf(el) + (text && `[normalize-space()="${text}"]`);
  const rows = record?.isRow && /^[a-z][\w-]*$/.test(tagOf(record.el)) ? record.words.filter(isQuotable).slice(0, 2) : [];
  const inRows = rows.map(words => `xpath///text()[normalize-space()="${words}"]/ancestor::${tagOf(record?.el ?? el)}[1]//${step}`);
  return [...inRows, ...text && gradeOf(text) <= GRADE.numbered ? [`xpath///${step}`] : []];
}

/** By its classes, and failing that by its place under the nearest marked ancestor. @param {Element} el */
export function positionalSelectors(el) {
  const path = [];
  for (let at = /** @type {Element | null} */ (el); at && path.length < PATH_LEVELS; at = own(at, 'parentElement')) {
    const mark = at === el ? '' : at === document.body ? 'body' : idTest(at);
    let nth = 1;
    for (let before = own(at, 'previousElementSibling'); before && !mark; before = own(before, 'previousElementSibling')) nth += Number(tagOf(before) === tagOf(at));
    path.unshift(mark || `${CSS.escape(tagOf(at))}:nth-of-type(${nth})`);
    if (mark) break;
  }
  const classes = [...own(el, 'classList')].filter(isHandWritten).slice(0, 3);
  return [...classes.length ? [[CSS.escape(tagOf(el)), ...classes].join('.')] : [], path.join(' > ')];
}
