// ARIA roles, explicit and implicit.
import { attr, getterOf, inherited, isEditable, nearest, oncePerNode, parentOf, tagOf } from '../dom/index.js';

/** Roles that a person operates. */
export const CONTROL_ROLES = new Set(['button', 'checkbox', 'combobox', 'link', 'listbox', 'menuitem', 'menuitemcheckbox',
  'menuitemradio', 'option', 'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem']);

export const FIELD_TAGS = new Set(['input', 'select', 'textarea']);
export const TEXT_ROLES = new Set(['textbox', 'searchbox', 'combobox']);
export const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
export const TABLE_ROLES = new Set(['table', 'grid', 'treegrid']);
export const DIALOG_ROLES = new Set(['dialog', 'alertdialog']);
/** Editors give these to the text that a person writes in. */
const TEXT_BLOCK_ROLES = new Set(['document', 'application', 'group', 'region', 'article']);
const CHECKABLE_ROLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);

const KNOWN_ROLES = new Set([...CONTROL_ROLES, ...CELL_ROLES, ...TABLE_ROLES, ...DIALOG_ROLES,
  ...('alert application article banner complementary contentinfo document feed figure form generic group heading image img list ' +
    'listitem log main marquee menu menubar meter navigation none note presentation progressbar radiogroup region row rowgroup ' +
    'scrollbar search separator status tablist tabpanel term timer toolbar tooltip tree').split(' ')]);

const TAG_ROLES = new Map(Object.entries({
  article: 'article', aside: 'complementary', button: 'button', dialog: 'dialog', fieldset: 'group', form: 'form',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', img: 'image', li: 'listitem',
  main: 'main', menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', option: 'option', output: 'status',
  progress: 'progressbar', table: 'table', tbody: 'rowgroup', td: 'cell', textarea: 'textbox', tfoot: 'rowgroup',
  th: 'columnheader', thead: 'rowgroup', tr: 'row', ul: 'list',
}));

const INPUT_ROLES = new Map(Object.entries({
  button: 'button', checkbox: 'checkbox', color: 'button', file: 'button', hidden: '', image: 'button', number: 'spinbutton',
  radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
}));

/** @param {Element} el */
function implicitRole(el) {
  const tag = tagOf(el);
  if (tag === 'a' || tag === 'area') return attr(el, 'href') !== null || attr(el, 'xlink:href') !== null ? 'link' : '';
  if (tag === 'input' && el instanceof HTMLInputElement) {
    const role = INPUT_ROLES.get(el.type) ?? 'textbox';
    return el.list && role !== 'slider' && role !== 'button' ? 'combobox' : role;
  }
  if (tag === 'select' && el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  if (tag === 'summary') return el.parentElement instanceof HTMLDetailsElement ? 'button' : '';
  return TAG_ROLES.get(tag) ?? (isEditingHost(el) ? 'textbox' : '');
}

const getEditContext = getterOf(/** @type {any} */ (HTMLElement.prototype), 'editContext');

/** The outermost element of an editable area. @param {Element} el */
export function isEditingHost(el) {
  const tag = tagOf(el);
  if (tag === 'form' || !(el instanceof HTMLElement)) return false;
  if (getEditContext?.call(el)) return true;
  const isBody = tag === 'body' && el === document.body;
  if (attr(el, 'contenteditable') === null && !isBody) return false;
  return el.isContentEditable && (isBody || !el.parentElement?.isContentEditable);
}

/** The whole editable area that the element is a part of, or else itself. @param {Element} el */
export function editingHostOf(el) {
  return isEditable(el) ? nearest(el, isEditingHost) ?? el : el;
}

/** The element's role; '' for one that has none. */
export const roleOf = oncePerNode(readRole);

/** @param {Element} el */
function readRole(el) {
  const explicit = attr(el, 'role')?.toLowerCase().split(/\s+/).find(role => KNOWN_ROLES.has(role) || role.startsWith('doc-'));
  if (!explicit) return implicitRole(el);
  if (explicit === 'none' || explicit === 'presentation' || explicit === 'generic') {
    // What can take the focus keeps its role.
    const role = implicitRole(el);
    return CONTROL_ROLES.has(role) ? role : '';
  }
  if (explicit.startsWith('doc-')) return implicitRole(el);
  if (TEXT_BLOCK_ROLES.has(explicit) && isEditingHost(el)) return 'textbox';
  return explicit === 'img' ? 'image' : explicit;
}

/** Whether the element is operated by its nature, whatever role the page gave it. @param {Element} el */
export function isControlByRole(el, role = roleOf(el)) {
  return CONTROL_ROLES.has(role) || role !== '' && attr(el, 'role') !== null && CONTROL_ROLES.has(implicitRole(el));
}

/** @param {Element} el */
export function headingLevel(el) {
  return Math.min(6, Math.max(1, Number(attr(el, 'aria-level') ?? tagOf(el).match(/^h(\d)$/)?.[1]) || 2));
}

/** @param {Element} el */
export function isDisabled(el) {
  return Element.prototype.matches.call(el, ':disabled') || ariaDisabled(el) === 'true';
}

/** The nearest word on it, which rows and their controls share. */
const ariaDisabled = inherited(el => attr(el, 'aria-disabled'));

/** @param {Element} el @returns {boolean | 'mixed' | undefined} undefined for what cannot be checked */
export function checkedState(el) {
  if (el instanceof HTMLInputElement && (el.type === 'checkbox' || el.type === 'radio')) {
    return el.indeterminate && el.type === 'checkbox' ? 'mixed' : el.checked;
  }
  const state = attr(el, 'aria-checked') ?? attr(el, 'aria-pressed');
  if (state === null) return CHECKABLE_ROLES.has(roleOf(el)) ? false : undefined;
  return state === 'mixed' ? 'mixed' : state === 'true';
}

/** @param {Element} el */
export function isDialog(el) {
  return DIALOG_ROLES.has(roleOf(el));
}

/** The form that a field belongs to, or else lies in. @param {Element} el */
export function formAround(el) {
  return 'form' in el && el.form instanceof HTMLFormElement ? el.form : nearest(el, up => up instanceof HTMLFormElement);
}

/** @param {Element} el */
export function formOrDialogOf(el) {
  return nearest(el, up => tagOf(up) === 'form' || isDialog(up));
}

/** The dialog, menu or list of options that the element is in. @param {Element} el */
export function popupAround(el) {
  return nearest(parentOf(el), up => isDialog(up) || roleOf(up) === 'menu' || attr(up, 'popover') !== null);
}
