// Says which control an input would operate, and which form and values it would submit.
import { asControl, controlAt, controlName, fitted, hintOf, nameOf, roleOf } from '../control/index.js';
import { attr, clip, elementAt, focusedElement, isEditable, nearest, pageRoot, query, rootOf, tagOf, visibleLine } from '../dom/index.js';
import { stable } from '../record/index.js';
import { elementOf, refFor, remember, subjectOf } from '../ref/index.js';
import { pointOn } from './aim.js';
import { guardKeys } from './guard.js';
import { guardPointer, holdToName } from './press.js';
import { formOf, pinSubmission, submissionOf } from './submission.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { Point } from './aim.js' */
/** @import { InputKind } from './guard.js' */
/** @import { Submission } from './submission.js' */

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
  const root = rootOf(form);
  return [...root.querySelectorAll('button,input')].find(el => isSubmitter(el) && el.form === form) ??
    query(form, '[type=submit]:not(button,input)');
}

/** @param {Control} control */
function spokenName(control) {
  const words = controlName(control, false) || (control.holds ? visibleLine(control.el, 100, isEditable) : '');
  return clip(words || (control.kind === 'text' ? '' : hintOf(control.el)), 200);
}

/** @param {HTMLFormElement} form @param {Element | null} submitter */
function formSummary(form, submitter) {
  const given = (/** @type {string} */ name) => (submitter && attr(submitter, `form${name}`)) ?? attr(form, name) ?? '';
  const button = defaultButtonOf(form);
  const elements = /** @type {HTMLInputElement[]} */ ([...Reflect.get(HTMLFormElement.prototype, 'elements', form)]);
  const fields = elements.filter(el => el.matches('input,select,textarea') && el.type !== 'hidden' && !BUTTON_TYPES.has(el.type))
    .slice(0, FORM_FIELDS_TOLD);
  const action = URL.parse(given('action'), document.baseURI);
  return {
    Role: roleOf(form), Name: nameOf(form, 'form', { withValues: false }), Method: given('method').toUpperCase() || 'GET',
    // A query may hold values.
    Action: action ? action.origin + action.pathname : '',
    Submit: button ? spokenName(asControl(button)) : '',
    Fields: fields.map(el => ({
      Type: tagOf(el) === 'input' ? el.type : tagOf(el), Name: spokenName(asControl(el)), Autocomplete: attr(el, 'autocomplete') ?? '',
    })),
  };
}

/** The control that a pointer on the element operates. @param {Element} hit */
export function operatedAt(hit) {
  const el = nearest(hit, up => up instanceof HTMLLabelElement && up.control || controlAt(up, true)) ??
    nearest(hit, up => controlAt(up, false)) ?? hit;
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
  // A ref changes with its element's fingerprint, so equal refs mean one control in one record.
  const refs = [control, operated].map(each => (each.kind === 'text' ? 0 : refFor(each)));
  const told = { role: operated.kind, name: spokenName(operated), form: form && formSummary(form, submitter) };
  const stakes = withStakes ? submissionOf(operated.el) : undefined;
  holdToName(el);
  pinSubmission(operated.el, effect === 'click' && stakes?.Key || '');
  return { ...told, stakes, identity: stable(JSON.stringify([refs, told])) };
}

/** @typedef {ReturnType<typeof formSummary>} Form @go protocol.Form */
/**
 * @typedef {{identity: string, role: string, name: string, form: Form | null, stakes?: Submission, handle?: Int}} Recipient
 *   the control that an input would operate. identity changes when the rest does, clocks aside
 */

/** @param {{subject: Subject, use: Use, effect: Effect, withStakes: boolean}} input @returns {Recipient} @entry */
export function recipientOf({ subject, use, ...asking }) {
  const { control } = subjectOf(subject);
  if (asking.effect !== 'click') return recipient(fitted(control, use === 'any' ? 'fill' : use), asking);
  if (control.kind !== 'text') return recipient(control, asking);
  // What is no control is clicked through whatever part of it lies at the point.
  const { x, y } = pointOn(control);
  return recipient(operatedAt(elementAt(x, y) ?? control.el), asking);
}

/** @param {Subject} subject @returns {Submission} @entry */
export function submissionOfSubject(subject) {
  return submissionOf(elementOf(subject));
}

/**
 * The same for an input that names no element, with a handle to guard it by.
 * @param {{at: Point | null, effect: Effect, withStakes: boolean}} input
 * @returns {Recipient}
 * @entry
 */
export function untargetedRecipient({ at, ...asking }) {
  const el = (at ? elementAt(at.x, at.y) : focusedElement()) ?? pageRoot();
  const control = at ? operatedAt(el) : asControl(el);
  return { ...recipient(control, asking), handle: remember(control) };
}

/** @param {{subject: Subject, input: InputKind}} untargeted @entry */
export function guardRecipient({ subject, input }) {
  const fingerprint = subjectOf(subject);
  if (input === 'pointer') guardPointer(subject, fingerprint, { clicks: 1 });
  else guardKeys(subject, fingerprint, fingerprint.control.el, 'key');
}

/** @param {Subject} subject @entry */
export function guardGrab(subject) {
  guardPointer(subject, subjectOf(subject), { clicks: 0 });
}
