// Says which control an input would operate, and which form it would submit, and what is at stake.
import { asControl, controlAt, controlName } from '../control/control.js';
import { fitted } from '../control/fit.js';
import { hintOf } from '../control/format.js';
import { nameOf } from '../control/name.js';
import { refFor } from '../control/refs.js';
import { roleOf } from '../control/role.js';
import { hold, subjectOf } from '../control/subject.js';
import { clip } from '../dom/cut.js';
import { elementAt } from '../dom/layout.js';
import { isEditable, squeeze, visibleText } from '../dom/text.js';
import { attr, focusedElement, nearest, pageRoot, tagOf } from '../dom/tree.js';
import { withoutClocks } from '../record/record.js';
import { pointOn } from './aim.js';
import { guardKeys, guardPointer } from './guard.js';
import { formOf, pinStakes, submissionOf } from './submission.js';

/** @import { Control } from '../control/control.js' */
/** @import { Use } from '../control/fit.js' */
/** @import { Subject } from '../control/subject.js' */
/** @import { Point } from './aim.js' */
/** @import { InputKind } from './guard.js' */
/** @import { Stakes } from './submission.js' */

/** @typedef {'click' | 'enter' | 'shortcut' | 'space' | 'edit'} Effect shortcut: Enter with Control or Meta */
/** @typedef {{effect: Effect, withStakes: boolean}} Asking */

const FORM_FIELDS_TOLD = 50;
const BUTTON_TYPES = new Set(['submit', 'image', 'button', 'reset']);

/** @param {Element} el @returns {el is HTMLButtonElement | HTMLInputElement} */
function isSubmitter(el) {
  return (el instanceof HTMLButtonElement || el instanceof HTMLInputElement) && ['submit', 'image'].includes(el.type);
}

/** @param {HTMLFormElement} form */
function defaultButtonOf(form) {
  const root = /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(form));
  return [...root.querySelectorAll('button,input')].find(el => isSubmitter(el) && el.form === form) ?? Element.prototype.querySelector.call(form, '[type=submit]:not(button,input)');
}

/** @param {Control} control */
function spokenName(control) {
  const words = controlName(control, false) || (control.holds ? squeeze(visibleText(control.el, { limit: 100, skip: isEditable })) : '');
  return clip(words || (control.kind === 'text' ? '' : hintOf(control.el)), 200);
}

/** @param {HTMLFormElement} form @param {Element | null} submitter */
function formSummary(form, submitter) {
  const given = (/** @type {string} */ name) => (submitter && attr(submitter, `form${name}`)) ?? attr(form, name) ?? '';
  const button = defaultButtonOf(form);
  const elements = /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, 'elements', form)]);
  const fields = elements.filter(el => el.matches('input,select,textarea') && el.type !== 'hidden' && !BUTTON_TYPES.has(el.type)).slice(0, FORM_FIELDS_TOLD);
  const action = URL.parse(given('action'), document.baseURI);
  return {
    Role: roleOf(form), Name: nameOf(form, 'form', { withValues: false }), Method: given('method').toUpperCase() || 'GET',
    // A query may hold values.
    Action: action ? action.origin + action.pathname : '',
    Submit: button ? spokenName(asControl(button)) : '',
    Fields: fields.map(el => ({ Type: tagOf(el) === 'input' ? el.type : tagOf(el), Name: spokenName(asControl(el)), Autocomplete: attr(el, 'autocomplete') ?? '' })),
  };
}

/** The control that a pointer on the element operates. @param {Element} hit */
function operatedAt(hit) {
  const el = nearest(hit, up => up instanceof HTMLLabelElement && up.control || controlAt(up, getComputedStyle(up), roleOf(up), true)) ??
    nearest(hit, up => controlAt(up, getComputedStyle(up), roleOf(up), false)) ?? hit;
  return asControl(el instanceof HTMLLabelElement && el.control || el);
}

/** @param {Control} control what gets the input @param {Asking} asking */
function recipient(control, { effect, withStakes }) {
  const { el } = control;
  let submitter = effect === 'edit' ? null : nearest(el, isSubmitter);
  let form = submitter && formOf(submitter);
  const isLine = el instanceof HTMLInputElement && !BUTTON_TYPES.has(el.type) && el.type !== 'file' || el instanceof HTMLSelectElement;
  const isText = el instanceof HTMLTextAreaElement || isEditable(el);
  if (effect === 'enter' && isLine || effect === 'shortcut' && (isLine || isText)) {
    form = formOf(el);
    submitter = form && defaultButtonOf(form);
  }
  const operated = submitter ? asControl(submitter) : control;
  // A ref changes with its element's meaning, so equal refs mean one control in one record.
  const refs = [control, operated].map(each => (each.kind === 'text' ? 0 : refFor(each)));
  const told = { role: operated.kind, name: spokenName(operated), form: form && formSummary(form, submitter) };
  const stakes = withStakes ? submissionOf(operated.el) : undefined;
  pinStakes(operated.el, effect === 'click' && stakes?.Key || '');
  return { ...told, stakes, identity: withoutClocks(JSON.stringify([refs, told])) };
}

/** @typedef {ReturnType<typeof formSummary>} Form @go protocol.Form */
/**
 * @typedef {{identity: string, role: string, name: string, form: Form | null, stakes?: Stakes, handle?: Int}} Recipient the control that an
 * input would operate. identity changes when the rest does, clocks aside
 */

/** @param {{subject: Subject, use: Use, effect: Effect, withStakes: boolean}} input @returns {Recipient} */
export function recipientOf({ subject, use, ...asking }) {
  const { control } = subjectOf(subject);
  if (asking.effect !== 'click') return recipient(fitted(control, use === 'any' ? 'fill' : use), asking);
  if (control.kind !== 'text') return recipient(control, asking);
  // What is no control is clicked through whatever part of it lies at the point.
  const { x, y } = pointOn(control);
  return recipient(operatedAt(elementAt(x, y) ?? control.el), asking);
}

/** @param {Subject} subject @returns {Stakes} */
export function submissionOfSubject(subject) {
  return submissionOf(subjectOf(subject).control.el);
}

/**
 * The same for an input that names no element, with a handle to guard it by.
 * @param {{at: Point | null, effect: Effect, withStakes: boolean}} input
 * @returns {Recipient}
 */
export function untargetedRecipient({ at, ...asking }) {
  const el = (at ? elementAt(at.x, at.y) : focusedElement()) ?? pageRoot();
  const control = at ? operatedAt(el) : asControl(el);
  return { ...recipient(control, asking), handle: hold(control) };
}

/** @param {{subject: Subject, input: InputKind}} blind */
export function guardRecipient({ subject, input }) {
  const meaning = subjectOf(subject);
  if (input === 'pointer') guardPointer(subject, meaning, { clicks: 1 });
  else guardKeys(subject, meaning, meaning.control.el, 'key');
}
