// Decides what is a control: anything that a person can operate.
import {
  areaOf, attr, boxesOf, boxOf, childrenOf, clipsOverflow, firstOf, hasAnyListener, hasWords, isBare, isDismissed, isRendered, listens,
  listensFor, nearest, neighboursOf, parentOf, prop, showsPicker, squeeze, tagOf, traverse, visibleLine,
} from '../dom/index.js';
import { looseLabelOf } from './caption.js';
import { codeBoxesOf } from './code.js';
import { isDecoration } from './decoration.js';
import { editorAround, editorInput } from './editor.js';
import { labelsOf, tiedLabelsOf } from './label.js';
import { NAME_LIMIT, nameOf } from './name.js';
import { isHiddenProxy } from './proxy.js';
import { DIALOG_ROLES, FIELD_TAGS, isControlByRole, isEditingHost, roleOf } from './role.js';
import { switchCaptionOf } from './switch.js';
import { hoverPlaceOf } from './unseen.js';

/**
 * @typedef {object} Control
 * @property {Element} el what takes the input
 * @property {string} role its ARIA role; 'generic' if it has none
 * @property {string} kind the word that a snapshot shows for it
 * @property {boolean} [holds] its content is shown after it, not as its name
 * @property {boolean} [nests] it has other controls inside
 */

const LOOKAHEAD_ELEMENTS = 80;
const LISTENER_HEIGHT = 160;
/** A listener on one of these serves what is inside it. */
const DELEGATES = new Set(['html', 'body', 'main', 'form', 'nav', 'table', 'thead', 'tbody', 'ul', 'ol', 'dialog', 'slot']);
/** What these show cannot be told in a name. */
const STRUCTURES = new Set(['iframe', 'frame', 'pre', 'table', 'tr', 'td']);
const ITEM_STATES = ['aria-haspopup', 'aria-expanded', 'aria-selected', 'aria-checked', 'aria-pressed'];
const ITEM_LISTS = new Set(['menu', 'menubar', 'listbox', 'tree', 'tablist']);
const EXPANDER = /^\[?[-+−–▸▾▶▼►]\]?$|^(expand|collapse)\b/i;
const SHAPES_COMPARED = 10;

/** @param {Element} el @param {CSSStyleDeclaration} style @returns {'pointer' | 'listener' | 'draggable' | undefined} */
function signOfUse(el, style) {
  const tag = tagOf(el);
  if (DELEGATES.has(tag)) return undefined;
  const hasAttributes = !isBare(el);
  if (hasAttributes && attr(el, 'draggable') === 'true') return 'draggable';
  const { cursor } = style;
  if (cursor === 'pointer' || cursor === 'grab' || cursor === 'move') {
    // A cursor is inherited, so only where it starts does it mark a control.
    const parent = parentOf(el);
    const starts = !parent || (tag === 'li' || tag === 'tr') && (cursor === 'pointer' || boxOf(el).width > 0) ||
      getComputedStyle(parent).cursor !== cursor;
    if (starts) return cursor === 'pointer' ? 'pointer' : 'draggable';
  }
  if (hasAttributes && (attr(el, 'onclick') ?? attr(el, 'ondblclick') ?? attr(el, 'onmousedown')) !== null) return 'pointer';
  if (listens(el)) {
    // Every column of a grid has a grip, and nobody asks for it.
    if (cursor.endsWith('resize')) return nearest(el, up => roleOf(up) === 'columnheader', 4) ? undefined : 'draggable';
    return cursor === 'pointer' ? 'pointer' : listensForUser(el) ? 'listener' : undefined;
  }
  if (hasAttributes && attr(el, 'tabindex') !== null && takesFocusForUser(el, style)) return 'listener';
  if (isExpander(el)) return 'pointer';
  const parent = hasAnyListener() && parentOf(el);
  const isServed = parent &&
    (tag === 'li' ? listens(parent) : tag !== 'tr' && tag !== 'td' && isOneOfAKind(el) && listens(parent) && servesItems(parent));
  return isServed && listensForUser(el) ? 'listener' : undefined;
}

/** @param {Element} el */
export function answersClicks(el) {
  return attr(el, 'onclick') !== null || listens(el);
}

/** Scripts also focus headings, panes and separators. @param {Element} el @param {CSSStyleDeclaration} style */
function takesFocusForUser(el, style) {
  const [role, parent] = [roleOf(el), parentOf(el)];
  const hasText = hasWords(prop(el, 'textContent').slice(0, NAME_LIMIT));
  const isItem = ITEM_STATES.some(name => attr(el, name) !== null) || parent !== null && ITEM_LISTS.has(roleOf(parent));
  if (isItem && (role === '' || role === 'listitem')) return hasText;
  // A cell of a palette shows only its picture.
  if (role === 'gridcell') return !hasText && el.matches(':has(> img[alt]:only-child, > * > img[alt]:only-child)');
  if (attr(el, 'tabindex') !== '0') {
    // In a list that the arrow keys move through, all items but one are out of the Tab order.
    return hasText && (role === 'listitem' || role === '' && parent !== null && (tagOf(parent) === 'li' || isOneOfAKind(el))) &&
      !prop(el, 'firstElementChild');
  }
  const isPresentation = !hasText && /^(presentation|none)$/.test(attr(el, 'role') ?? '');
  return ['', 'cell', 'separator', 'listitem'].includes(role) && !isPresentation && !clipsOverflow(style) && !isFocusGuard(el);
}

/** The kind of a wordless thing that is not pressed, but pointed at or dropped on. @param {Element} el */
function placeKind(el) {
  const isShape = el instanceof SVGGeometryElement;
  if (!isShape && isBare(el)) return undefined;
  const isWordless = isShape || !prop(el, 'firstElementChild') && !prop(el, 'firstChild')?.nodeValue?.trim() || tagOf(el) === 'svg';
  if (!isWordless || DELEGATES.has(tagOf(el))) return undefined;
  if (listensFor(el, 'drop') || attr(el, 'ondrop') !== null) return 'dropzone';
  if (listensFor(el, 'hover') || (attr(el, 'onmouseover') ?? attr(el, 'onmouseenter')) !== null) return 'hoverable';
  // A drawing's script finds the place of a drop by its coordinates, and that place by its id.
  return isShape && el.id && neighboursOf(el, SHAPES_COMPARED).some(answersClicks) ? 'shape' : undefined;
}

/** Grids and dialogs keep an empty stop at each end, to catch the Tab key. @param {Element} el */
function isFocusGuard(el) {
  return !childrenOf(el).length && areaOf(boxOf(el)) === 0;
}

/** @param {Element} el */
function isOneOfAKind(el) {
  const isLike = (/** @type {Element | null} */ other) =>
    other !== null && tagOf(other) === tagOf(el) && attr(other, 'class') === attr(el, 'class');
  return isLike(prop(el, 'nextElementSibling')) || isLike(prop(el, 'previousElementSibling'));
}

/** Whether the element holds nothing but three or more like items, for which it listens. @param {Element} el */
function servesItems(el) {
  const nodes = firstOf(prop(el, 'childNodes'), 12).filter(node => !(node instanceof Text) || node.data.trim());
  return nodes.length > 2 && nodes.every(node => node instanceof Element && isOneOfAKind(node));
}

/** A tab may leave its close mark to a listener far above. @param {Element} el */
function isMarkOfTab(el) {
  if (isBare(el) || prop(el, 'textContent').length > 1) return false;
  // A picture before the words is the tab's icon.
  const leads = () => hasWords(prop(el, 'nextElementSibling')?.textContent ?? '');
  const isMarked = attr(el, 'title') !== null && !roleOf(el) && !leads() ||
    /close/i.test(`${attr(el, 'class')} ${attr(el, 'aria-label')}`);
  const tab = isMarked && nearest(parentOf(el), isControlByRole);
  return tab ? roleOf(tab) === 'tab' && hasWords(prop(tab, 'textContent')) && areaOf(boxOf(el)) > 0 : false;
}

/** A tree may leave the picture that opens a branch to a listener far above. @param {Element} el */
function isExpander(el) {
  if (tagOf(el) !== 'img' || !EXPANDER.test(attr(el, 'alt') ?? '')) return false;
  const item = nearest(el, up => isControlByRole(up) || roleOf(up) === 'listitem' || roleOf(up) === 'row');
  return item !== null && (roleOf(item) === 'treeitem' || !isControlByRole(item)) && nearest(item, answersClicks) !== null;
}

/** A part of a control that does something else, such as a tab's close mark. @param {Element} el */
function isOwnPart(el) {
  if (isMarkOfTab(el) || isExpander(el)) return true;
  const owner = answersClicks(el) && nearest(parentOf(el), isControlByRole);
  if (!owner || roleOf(owner) === 'combobox') return false;
  return squeeze(owner.textContent ?? '') !== squeeze(el.textContent ?? '') && areaOf(boxOf(el)) < 0.9 * areaOf(boxOf(owner));
}

/** Widgets listen on their labels, cells and decorations for their own ends. @param {Element} el */
function listensForUser(el) {
  return tagOf(el) !== 'label' && attr(el, 'role') !== 'gridcell' && attr(el, 'aria-hidden') !== 'true';
}

/** It takes no room, so what is around it takes the click. @param {Element} el */
const isEmptyLink = el => tagOf(el) === 'a' && !prop(el, 'firstChild') && !boxesOf(el).length;

/** A bounded look at what is inside an element. @param {Element} el @param {boolean} byRoleOnly */
function lookInside(el, byRoleOnly) {
  const inside = { controls: false, text: 0, big: false, structured: STRUCTURES.has(tagOf(el)) && tagOf(el) !== 'td' };
  let elements = 0;
  traverse(el, node => {
    if (node instanceof Text) inside.text += node.length > NAME_LIMIT * 4 ? node.length : node.data.trim().length;
    if (!(node instanceof Element) || node === el) return true;
    if (++elements > LOOKAHEAD_ELEMENTS) {
      inside.big = true;
      return 'stop';
    }
    const style = getComputedStyle(node);
    if (style.display === 'none' || tagOf(node) === 'style') return false;
    inside.structured ||= STRUCTURES.has(tagOf(node));
    const isControl = isControlByRole(node) && !isEmptyLink(node) || node instanceof HTMLLabelElement && node.control !== null ||
      (byRoleOnly ? isOwnPart(node) : signOfUse(node, style) !== undefined);
    inside.controls ||= isControl && style.visibility === 'visible';
    return !isControl && !(node instanceof SVGSVGElement && byRoleOnly);
  });
  inside.big ||= inside.text > NAME_LIMIT;
  return inside;
}

/** @param {Element} el @param {string} role @returns {Control} */
function byRole(el, role) {
  const control = { el, role, kind: role };
  if (showsPicker(el)) return { ...control, nests: true };
  if (FIELD_TAGS.has(tagOf(el)) || isEditingHost(el)) return control;
  if (role === 'listbox') return { ...control, holds: true, nests: true };
  if (!prop(el, 'firstElementChild') && !prop(el, 'shadowRoot') && prop(el, 'textContent').length <= NAME_LIMIT) return control;
  const { controls, big, structured } = lookInside(el, true);
  return { ...control, nests: controls || big || structured, holds: (big || structured) && role !== 'combobox' && role !== 'treeitem' };
}

/**
 * The control that a rendered element is, or stands for.
 * @param {Element} el @param {boolean} inControl inside another control, a pointer or a listener is that control's own
 * @returns {Control | undefined}
 */
export function controlAt(el, inControl, style = getComputedStyle(el), role = roleOf(el)) {
  if (isControlByRole(el, role)) return isHiddenProxy(el) ? undefined : byRole(el, role);
  const tag = tagOf(el);
  if (tag === 'label' && el instanceof HTMLLabelElement && el.control) {
    // A label stands for a checkbox, radio or file input that the page has hidden.
    const input = el.control;
    const replaced = input instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(input.type) && !isRendered(input);
    return replaced && labelsOf(input).find(isRendered) === el ? { ...byRole(input, roleOf(input)), nests: true } : undefined;
  }
  const input = editorInput(el);
  if (input) return { el: input, role: 'textbox', kind: 'textbox' };
  if ((tag === 'video' || tag === 'audio') && el instanceof HTMLMediaElement && el.controls) return { el, role: 'generic', kind: tag };
  if (inControl && !isOwnPart(el) || DIALOG_ROLES.has(role)) return undefined;
  const sign = signOfUse(el, style) ?? (inControl ? 'pointer' : undefined);
  if (!sign) {
    const kind = placeKind(el);
    return kind && { el, role: role || 'generic', kind };
  }
  const inside = lookInside(el, false);
  if (!inside.text && (ITEM_LISTS.has(role) || isDecoration(el, style, sign === 'listener'))) return undefined;
  const holds = inside.controls || inside.big || inside.structured || role === 'row' || role === 'heading';
  if (inside.controls && !inside.text && sign !== 'draggable') return undefined;
  if (sign === 'listener' && (inside.controls && role !== 'row' || inside.big || inside.text > 0 && boxOf(el).height > LISTENER_HEIGHT)) {
    return undefined;
  }
  if (sign !== 'draggable' && nearest(el, up => up instanceof HTMLLabelElement && up.control)) return undefined;
  // Browsers count an anchor with no address as a link once it listens for clicks.
  if (tag === 'a' && !role && answersClicks(el)) return byRole(el, 'link');
  return { el, role: role || 'generic', kind: sign === 'draggable' ? sign : 'clickable', holds, nests: holds };
}

/** Whether what is under the control belongs to it alone. @param {Control} control */
export function ownsContent(control) {
  return !control.holds || control.kind === control.role && control.role !== 'listbox';
}

/** Any element as a control, for those that have a ref without being one. @param {Element} el @returns {Control} */
export function asControl(el) {
  const role = roleOf(el);
  return controlAt(el, false) ?? { el, role: role || 'generic', kind: role || 'text' };
}

/** @param {Control} control @param {boolean} [withValues] */
export function controlName({ el, role, kind, holds }, withValues = true) {
  if (kind === 'scrollable') return nameOf(el, role, { byContent: false });
  const name = nameOf(el, role, { withValues, byContent: kind === role ? undefined : !holds });
  return looseLabelOf(el, name) || name || (holds ? '' : switchCaptionOf(el, role));
}

/** The name less what a list has chosen, which many lists add to their label. @param {Control} control */
export function nameWithoutChoice(control, name = controlName(control, false)) {
  const { el, role } = control;
  const choice = (role === 'combobox' || attr(el, 'aria-haspopup') === 'listbox') && !FIELD_TAGS.has(tagOf(el)) && visibleLine(el, 300);
  if (!choice) return name;
  return (name.endsWith(choice) ? name.slice(0, -choice.length) : name.startsWith(choice) ? name.slice(choice.length) : name).trim();
}

/** What a person sees and points at in place of the control: itself, its editor, its boxes or its labels. @param {Element} el */
export function facesOf(el) {
  const editor = editorAround(el);
  return editor ? [editor] : [codeBoxesOf(el) ?? el, ...tiedLabelsOf(el)];
}

/**
 * Every rendered control under `root`, in reading order.
 * @param {Element} root @param {(el: Element) => void} [other] gets each rendered element that is none
 * @param {boolean} [onHover] also those that are rendered only under the pointer
 */
export function controlsIn(root, other, onHover = false) {
  /** @type {Control[]} */
  const controls = [];
  /** @type {Node[]} */
  const owners = [];
  traverse(root, node => {
    if (!(node instanceof Element)) return false;
    const style = getComputedStyle(node);
    const awaitsHover = () => onHover && hoverPlaceOf(node) !== undefined;
    if ((style.display === 'none' || isDismissed(node, style)) && !awaitsHover()) return false;
    if (style.visibility !== 'visible' && !awaitsHover()) return true;
    const control = controlAt(node, owners.length > 0, style);
    if (!control) {
      other?.(node);
      return true;
    }
    if (isRendered(node) || awaitsHover()) controls.push(control);
    if (control.nests && ownsContent(control)) owners.push(node);
    return Boolean(control.nests);
  }, node => { if (owners.at(-1) === node) owners.pop(); });
  return controls;
}
