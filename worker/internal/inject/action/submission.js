// What an input would commit a person to: the values of the fields that go with it, and the amounts shown for it.
import {
  asControl, checkedState, chosenValues, controlName, DIALOG_ROLES, FIELD_TAGS, isDialog, isSensitive, rawValue, roleOf,
} from '../control/index.js';
import {
  attr, isRendered, nearest, pageRoot, parentOf, Problem, squeeze, tagOf, traverse, visibleText, weakly, withMemo,
} from '../dom/index.js';
import { hasTwin, recordOf, scopesOf, stable, wordsOf } from '../record/index.js';
import { amountsIn } from './amounts.js';
import { shownChoice } from './chips.js';

/** Past these, the rest is compared as one checksum. */
const FIELDS_LISTED = 500;
const FIELD_CHARS = 100_000;
const AMOUNTS_LISTED = 200;
const TEXT_CHARS = 5_000_000;
const HEADING_CHARS = 1000;

const SECRET_NAME = /pass(word|wd|code|phrase)|pwd|one-time|cc-(number|csc)|(?<![a-z])(pass|pw|pin|otp|secret|cv[vc]2?)(?![a-z])/i;
const TOKEN_NAME = /[cx]srf|(authenticity|verification|forgery|form).?token|^_token$|nonce|captcha|viewstate|idempoten/i;
/** These also name a currency, a status or a booking, whose values are words and small numbers. */
const MAYBE_TOKEN_NAME = /token|signature|validation|session|stamp|(?<![a-z])(state|sig|hash|ts|_t)$/i;
const NO_WORD = /^(?=.*\d).{8}|^\S{20}/;
/** A record's id looks like a token, but says what is acted on. Those of a form or a request are new each time. */
const SUBJECT_NAME = /(?<![a-z])(u?u?ids?|to|from|account|address|recipient|payee|wallet|plan|product|item|sku|order|invoice)(?![a-z])/i;
const PASSING_NAME = /(?<![a-z])(form|build|request|trace|correlation|flow|visit(or)?)(?![a-z])/i;
/** A long run of letters and digits that is no IBAN, a random fraction, or the time in seconds. */
const TOKEN_SHAPE = /^(?![A-Z]{2}\d\d[A-Z\d]{11,30}$)(?=.*\d)(?=.*[a-zA-Z])[\w+/=.:|-]{16,}$|^0\.\d{8,}$|^[12]\d{9}(\d{3})?(\.\d+)?$/;
const AMOUNT_NAME = /amount|total|price|qty|quantity/i;
const UNCOMPARED_TYPES = ['submit', 'button', 'image', 'reset', 'file'];
const PART_TAGS = new Set(['main', 'section', 'article', 'aside', 'form', 'dialog']);
const BOX_ROLES = new Set([...DIALOG_ROLES, 'article', 'complementary', 'region']);
const SURROUNDING_ROLES = new Set(['banner', 'contentinfo', 'navigation', 'search']);

/** @type {{el: WeakRef<Element>, key: string} | undefined} */
let pinned;

/** A component's inner field or button has no form of its own, and works the one around it. @param {Element} el */
export function formOf(el) {
  if (!(el instanceof HTMLFormElement) && 'form' in el && (el.form || !(el.getRootNode() instanceof ShadowRoot))) {
    return /** @type {HTMLFormElement | null} */ (el.form);
  }
  return /** @type {HTMLFormElement | null} */ (nearest(el, up => up instanceof HTMLFormElement));
}

/** @param {unknown} data */
function checksumOf(data) {
  const text = JSON.stringify(data);
  let sum = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
  return String(sum >>> 0);
}

/** @param {string | {Name: string, Value: string}} part an amount or a field */
function compared(part) {
  return typeof part === 'string' ? part : [part.Name, part.Value];
}

/** The row or card around a control that its neighbours have too. @param {Element} el */
function listedRowOf(el) {
  const scope = scopesOf(el).find(({ el: up, kind }) => kind === 'dialog' || kind === 'row' && hasTwin(up, el) && wordsOf(up, el).length);
  return scope?.kind === 'row' ? scope.el : null;
}

/** What a site puts around every page. @param {Element} el */
function isSurrounding(el) {
  const tag = tagOf(el);
  return SURROUNDING_ROLES.has(roleOf(el)) || tag === 'search' ||
    (tag === 'header' || tag === 'footer') && !nearest(el, up => PART_TAGS.has(tagOf(up)));
}

/**
 * A script can send any field, so only those that plainly belong elsewhere are left out.
 * @param {Element} control @param {Element | null} row
 */
function fieldsWith(control, row) {
  const isOtherRow = (/** @type {Element} */ el) => row !== null && parentOf(el) === parentOf(row) && tagOf(el) === tagOf(row);
  const form = formOf(control);
  const beside = new Set();
  for (let up = /** @type {Element | null} */ (control); up; up = parentOf(up)) beside.add(up);
  /** @type {Set<Element>} */
  const found = new Set(form ? Reflect.get(HTMLFormElement.prototype, 'elements', form) : []);
  traverse(pageRoot(), node => {
    if (!(node instanceof Element) || !beside.has(node) && (isSurrounding(node) || isOtherRow(node))) return false;
    const role = roleOf(node);
    const isField = FIELD_TAGS.has(tagOf(node)) || role !== '' && role !== 'option' || checkedState(node) !== undefined;
    if (isField && (role !== 'searchbox' || node === control) && (!form || (formOf(node) ?? form) === form)) found.add(node);
    return !FIELD_TAGS.has(tagOf(node));
  });
  return [...found].filter(el => FIELD_TAGS.has(tagOf(el)) || isRendered(el));
}

/** '' for what is empty, unticked or no field. @param {Element} el */
function settingOf(el) {
  const checked = checkedState(el) ?? (attr(el, 'aria-selected') === 'true' || undefined);
  if (checked !== undefined) return checked ? `${checked} ${attr(el, 'value') ?? ''}` : '';
  if (el instanceof HTMLSelectElement) return chosenValues(el).join('\n');
  if (roleOf(el) === 'listbox') return [...el.querySelectorAll('[aria-selected=true]')].map(option => option.textContent).join('\n');
  const value = rawValue(el, Infinity) ?? '';
  // Such a field is often empty, with its choice drawn beside it.
  if (value || roleOf(el) !== 'combobox' || !(el instanceof HTMLInputElement)) return value;
  return stable(shownChoice(el).filter(({ isLabel }) => !isLabel).map(({ text }) => text).join(' ').trim());
}

/** Whether a hidden field is one that a site fills anew for each page. @param {string} name @param {string} value */
function holdsToken(name, value) {
  if (TOKEN_NAME.test(name) || MAYBE_TOKEN_NAME.test(name) && NO_WORD.test(value)) return true;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])/g, ' ');
  if (AMOUNT_NAME.test(name) || SUBJECT_NAME.test(words) && !PASSING_NAME.test(words)) return false;
  return TOKEN_SHAPE.test(name) || TOKEN_SHAPE.test(value);
}

/** @param {Element} el */
function readField(el) {
  const isTyped = el instanceof HTMLTextAreaElement || el instanceof HTMLInputElement && rawValue(el) !== undefined;
  const isHidden = el instanceof HTMLInputElement && el.type === 'hidden';
  const id = attr(el, 'name') ?? '';
  const label = isHidden ? '' : stable(controlName(asControl(el), false));
  const role = roleOf(el);
  // One of a group goes by the group, so that another choice is a change of one field.
  const name = role === 'tab' ? 'the open tab' : role === 'radio' && id || label || id || 'a field without a name';
  const words = `${id} ${label} ${attr(el, 'autocomplete') ?? ''}`;
  const isSecret = !isHidden && isSensitive(el) || isTyped && SECRET_NAME.test(words) && !AMOUNT_NAME.test(words);
  const isUnseen = isTyped && !isRendered(el);
  const value = settingOf(el);
  const isToken = isUnseen && holdsToken(id, value);
  return { el, id, name, label, value, isSecret, isUnseen, isToken };
}

/** @typedef {ReturnType<typeof readField>} Field */

/** @param {Element[]} elements @returns {Field[]} */
function readFields(elements) {
  const fields = elements.filter(el => FIELD_TAGS.has(tagOf(el)) || settingOf(el)).map(readField);
  // A page may work a hidden value out of a password.
  const hasSecret = fields.some(({ isSecret, isToken, value }) => isSecret && !isToken && value);
  return fields.filter(({ name, isUnseen, isToken }) => !(hasSecret && isUnseen) || isToken || AMOUNT_NAME.test(name));
}

/** @param {Field} field */
function asShown({ el, label, value, isSecret, isUnseen }) {
  // A menu's button without a name only says what it is for.
  if (isUnseen || !label && !FIELD_TAGS.has(tagOf(el))) return '';
  if (isSecret) return '•••';
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(option => option.label).join(', ');
  if (['radio', 'tab'].includes(roleOf(el))) return label;
  return checkedState(el) === undefined ? value : 'on';
}

/** Of a secret only that it is there, since even a digest of it could be guessed at. @param {Field[]} fields */
function fieldValues(fields) {
  const byName = Map.groupBy(fields, ({ name }) => name);
  return fields.filter(({ value, isToken }) => value && !isToken).map(field => {
    const { el, name, label, isSecret, value } = field;
    // Fields of one name are told apart by their place and record.
    const namesakes = byName.get(name) ?? [];
    const record = namesakes.length === 1 || !isRendered(el) ? '' : stable(recordOf(el)?.words[0] ?? '');
    const setting = isSecret ? 'filled' : attr(el, 'readonly') === null ? value : stable(value);
    const Value = [namesakes.indexOf(field), label, record, setting].join('\n').toWellFormed();
    return { Name: squeeze(name).toWellFormed(), Value, Shown: asShown(field).toWellFormed() };
  });
}

/** A field that sends nothing has an empty entry. @param {Field[]} fields */
function formEntries(fields) {
  return fields.flatMap(({ el, id, value, isSecret, isToken }) => {
    const isInput = el instanceof HTMLInputElement;
    if (!id || !FIELD_TAGS.has(tagOf(el)) || isInput && UNCOMPARED_TYPES.includes(el.type)) return [];
    const IsOpaque = isSecret || isToken;
    const values = el instanceof HTMLSelectElement ? chosenValues(el) : [isInput && value ? el.value : value];
    return (IsOpaque || !values.length ? [''] : values).map(text => ({ Name: id.toWellFormed(), Value: text.toWellFormed(), IsOpaque }));
  }).filter(({ Value }) => Value.length <= FIELD_CHARS).slice(0, FIELDS_LISTED);
}

/** What a page says it is about, where one address shows one record after another. @param {Element} control */
function headingAbove(control) {
  let heading = '';
  traverse(pageRoot(), node => {
    if (node instanceof Element && roleOf(node) === 'heading' && isRendered(node)) {
      heading = stable(visibleText(node, { limit: HEADING_CHARS }));
    }
    return node !== control || 'stop';
  });
  return heading ? [{ Name: 'the heading above it', Value: heading.toWellFormed(), Shown: '' }] : [];
}

/**
 * The amounts of the control's row; else those of its dialog, section or form, and any total on the page.
 * @param {Element} control @param {Element | null} row
 */
function shownAmounts(control, row) {
  const isLeftOut = (/** @type {Element} */ el) => ['timer', 'marquee', 'textbox'].includes(roleOf(el)) || tagOf(el) === 'marquee';
  const read = (/** @type {Element} */ root, /** @type {(el: Element) => boolean} */ skip = () => false) =>
    visibleText(root, { limit: TEXT_CHARS, skip: el => el !== root && (skip(el) || isLeftOut(el)) });
  if (row) return amountsIn(read(row), 'sums');
  const page = pageRoot();
  const box = nearest(control, up => tagOf(up) === 'section' || BOX_ROLES.has(roleOf(up)));
  const form = formOf(control);
  let near = box ? amountsIn(read(box), isDialog(box) ? 'counts' : 'sums') : [];
  if (form && !(box && nearest(form, up => up === box))) near.push(...amountsIn(read(form), 'sums'));
  if (!box && !near.length) {
    const main = nearest(control, up => roleOf(up) === 'main') ?? page;
    near = amountsIn(read(main, el => isSurrounding(el) || roleOf(el) === 'complementary'), 'sums');
  }
  return [...near, ...amountsIn(read(page), 'totals').filter(total => !near.some(({ Text }) => Text === total.Text))];
}

/**
 * @typedef {{Key: string, Fields: {Value: string}[], Entries: {Name: string}[], Amounts: {Text: string}[]}} Submission
 * @go protocol.PageStakes
 */

/** The key is equal while the submission is. @param {Element} [control] @returns {Submission} @entry */
export function submissionOf(control = pageRoot()) {
  return withMemo(() => {
    const row = listedRowOf(control);
    const read = readFields(fieldsWith(control, row));
    const fields = [...headingAbove(control), ...fieldValues(read)];
    const amounts = shownAmounts(control, row);
    const texts = amounts.map(({ Text }) => Text);
    const told = fields.filter(({ Value }) => Value.length <= FIELD_CHARS).slice(0, FIELDS_LISTED);
    const rest = [...fields.filter(field => !told.includes(field)), ...texts.slice(AMOUNTS_LISTED)];
    if (rest.length) told.push({ Name: 'the rest of the page', Value: checksumOf(rest.map(compared)), Shown: '' });
    const Key = checksumOf([fields.map(compared), texts]);
    return { Key, Fields: told, Entries: formEntries(read), Amounts: amounts.slice(0, AMOUNTS_LISTED) };
  });
}

/**
 * Has the next press of the pointer compare the control's submission with this one.
 * @param {Element} control @param {string} key '' for none
 */
export function pinSubmission(control, key) {
  pinned = key ? { el: weakly(control), key } : undefined;
}

export function submissionProblem() {
  const { el, key } = pinned ?? {};
  pinned = undefined;
  const control = el?.deref();
  if (!control?.isConnected || submissionOf(control).Key === key) return undefined;
  return new Problem('ACTION_FAILED', 'A field or an amount changed as the pointer came down.', 'Look at the page, then try again.', true);
}
