// Keeps track of the fields that input has changed, to commit the last and to name those that were never sent.
import { asControl, controlName, editingHostOf, formAround, isSensitive, placeholderOf, rawValue, roleOf } from '../control/index.js';
import {
  afterFrames, attr, focusedElement, hooked, imminentWorkDone, isEditable, isWithin, squeeze, tagOf, tellHook,
} from '../dom/index.js';
import { lastActedOn } from './pointer.js';

const EDITS_KEPT = 500;
/** This many of a value's words are looked for in the page's requests. */
const EDIT_WORDS = 50;
/** A person's button is down for about this many frames. */
const PRESS_FRAMES = 4;

/** @typedef {{field: WeakRef<Element>, before?: string, at: number}} Edit before: what it held, if that is known */
/** @typedef {{name: string, at: Int, words: string[]}} EditedField */

/** @type {Edit[]} Oldest first. */
let fieldEdits = [];
/** @type {WeakSet<Element>} */
const everEdited = new WeakSet();
/** @type {WeakRef<Element> | undefined} The field that has been changed, and has not lost the focus since. */
let uncommittedField;
/** @type {(() => void) | undefined} */
let undoCommitBlur;

/** @param {Element} el @returns {el is HTMLInputElement} */
function isToggleInput(el) {
  return el instanceof HTMLInputElement && (el.type === 'checkbox' || el.type === 'radio');
}

/** @param {Element} el */
function editedContent(el) {
  return isToggleInput(el) ? String(el.checked) : rawValue(el);
}

/** @param {Element} target @param {boolean} [hasChanged] false if the change is still to come */
export function noteEdit(target, hasChanged = false) {
  const el = editingHostOf(target);
  everEdited.add(el);
  let edit = fieldEdits.find(each => each.field.deref() === el);
  if (!edit) {
    const toggled = isToggleInput(el) ? String(editedContent(el) !== 'true') : undefined;
    edit = { field: new WeakRef(el), before: hasChanged ? toggled : editedContent(el), at: 0 };
    fieldEdits = [...fieldEdits.filter(each => each.field.deref()?.isConnected).slice(1 - EDITS_KEPT), edit];
    listenForEdits(); // document.open drops every listener.
    // A submit event does not leave its shadow root.
    const form = formAround(el);
    if (form) EventTarget.prototype.addEventListener.call(form, 'submit', editsSubmitted, true);
    el.addEventListener('blur', editCommitted);
  }
  edit.at = Date.now();
  uncommittedField = edit.field;
}

/** Whether input has ever changed the field. @param {Element} el */
export function wasEdited(el) {
  return everEdited.has(el);
}

/** @param {Event} event */
function editsSubmitted({ currentTarget: form }) {
  fieldEdits = fieldEdits.filter(({ field }) => {
    const el = field.deref();
    return el && formAround(el) !== form;
  });
}

/** @param {Event} event */
function editCommitted({ isTrusted, currentTarget }) {
  if (isTrusted && uncommittedField?.deref() === currentTarget) uncommittedField = undefined;
}

/** @param {Event} event */
function editHappened(event) {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return;
  // A closed shadow root shows only its host. An event that is not trusted counts if it may be ours.
  const inner = (event.isTrusted ? focusedElement() : lastActedOn()) ?? null;
  const el = isWithin(inner, target) ? inner : event.isTrusted && target;
  if (el) noteEdit(el, event.type === 'input');
}

/** An editor that handles a paste itself gets no input event. @param {Event} event */
function textBrought(event) {
  const target = event.composedPath()[0];
  if (target instanceof Element) everEdited.add(editingHostOf(target));
}

function listenForEdits() {
  addEventListener('paste', textBrought, true);
  for (const type of ['beforeinput', 'input']) addEventListener(type, editHappened, true);
}
listenForEdits();

/**
 * Comes between a press and its release. If the press has ended an edit, this waits for what the page is about to make of that.
 * @param {boolean} isElsewhere the press went to another frame, of which this one may learn late
 * @returns {Promise<boolean>} whether the edit goes on
 * @entry
 */
export async function awaitBlur(isElsewhere) {
  const isEditing = () => Boolean(uncommittedField?.deref()?.isConnected);
  if (hooked && isElsewhere && isEditing()) await afterFrames(2);
  if (isEditing()) return true;
  await imminentWorkDone(PRESS_FRAMES);
  return false;
}

/**
 * Takes the focus from the changed field, on which the browser fires change if that is due. @returns {boolean} whether there was one
 * @entry
 */
export function commitEdit() {
  const field = uncommittedField?.deref();
  const el = focusedElement();
  uncommittedField = undoCommitBlur = undefined;
  if (!field || !(el instanceof HTMLElement) || !isWithin(el, field)) return false;
  const selection = getSelection();
  const range = isEditable(el) && selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
  const resting = new WeakRef(el);
  undoCommitBlur = () => {
    resting.deref()?.focus({ preventScroll: true });
    if (range) getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  };
  tellHook('begin');
  el.blur();
  return true;
}

/** Gives the focus back, unless the page has put it somewhere. @entry */
export function resumeEdit() {
  if (focusedElement() === document.body) undoCommitBlur?.();
  undoCommitBlur = undefined;
}

/**
 * The changed fields that are still there, outside any form that was submitted since. A secret has no words.
 * @returns {EditedField[]}
 * @entry
 */
export function editedFields() {
  return fieldEdits.flatMap(({ field, before, at }) => {
    const el = field.deref();
    if (!el?.isConnected || roleOf(el) === 'searchbox') return [];
    const content = editedContent(el);
    if (!content?.trim() || content === before) return [];
    const isText = !isToggleInput(el) && !isSensitive(el) && tagOf(el) !== 'select' && attr(el, 'type') !== 'file';
    const name = controlName(asControl(el), false) || squeeze(placeholderOf(el)) || attr(el, 'name') || el.id || 'a field with no name';
    return [{ name, at, words: (isText && content.match(/[\p{L}\p{N}]+/gu) || []).slice(0, EDIT_WORDS) }];
  });
}
