// Chooses among controls that a target fits equally well.
import { facesOf, isDialog, popupAround, widgetInPlaceOf } from '../control/index.js';
import {
  areaOf, attr, boxOf, elementAt, floats, intersect, isVisible, isWithin, middleOf, nearest, parentOf, rootOf, sightAt, viewportBox,
} from '../dom/index.js';
import { isInOverlay, isSureRecord, lastFilledForm, likesOf, recordOf, scopesOf } from '../record/index.js';

/** @import { Control } from '../control/index.js' */

export const EQUALS_RANKED = 200;
const TWINS_PROBED = 6;
const MENU_LEVELS = 4;
/** A menu hangs at most this many pixels from what opened it. */
const MENU_GAP = 4;

/** @param {Element} layer */
function isOnTop(layer) {
  return isWithin(elementAt(...middleOf(intersect(boxOf(layer), viewportBox()))), layer);
}

/** An app's fixed pane covers none of the page around it. @type {(control: Control) => boolean} */
const isBesideOverlay = ({ el }) => !isInOverlay(el) && isOnTop(el);

/** A menu with no role is known by its items, and by having dropped over a twin. @param {Element} el @param {Control[]} twins */
function menuOver(el, twins) {
  const menu = nearest(el, up => ['absolute', 'fixed'].includes(getComputedStyle(up).position), MENU_LEVELS);
  if (!menu || !nearest(el, up => up !== menu && isWithin(up, menu) && likesOf(up).length, MENU_LEVELS)) return null;
  const { x, y, width, height } = boxOf(menu);
  const reach = new DOMRect(x, y - MENU_GAP, width, height + 2 * MENU_GAP);
  // The rows of a virtual list float and touch too.
  const rows = [menu, ...likesOf(menu).filter(like => boxOf(like).width === width)];
  return twins.some(twin => areaOf(intersect(reach, boxOf(twin.el))) > 0 && !rows.some(row => isWithin(twin.el, row))) ? menu : null;
}

/** How strongly the surroundings speak for a control among equals. @param {Control} control @param {Control[]} [twins] */
export function preferenceOf({ el }, twins = []) {
  if (facesOf(el).every(face => sightAt(face).hidden === 'outside')) return -4;
  const form = lastFilledForm();
  const inForm = form && (isWithin(el, form) || 'form' in el && el.form === form) ? 1 : 0;
  const popup = twins.length > 1 && menuOver(el, twins) || popupAround(el);
  // A menu that is part of the layout is not open in any sense.
  if (!popup || !isDialog(popup) && !floats(popup)) {
    return inForm + (twins.length > 1 && isInOverlay(el) && !twins.some(isBesideOverlay) ? 2 : 0);
  }
  if (isOnTop(popup)) return inForm + (popup === popupAround(el) ? 2 : 4);
  return nearest(popup, up => attr(up, 'aria-hidden') === 'true' || attr(up, 'inert') !== null) ? inForm - 2 : inForm;
}

/** The only one of the twins that nothing covers, else all. A cover does not choose between records. @param {Control[]} twins */
function uncovered(twins) {
  if (twins.length < 2 || twins.length > TWINS_PROBED) return twins;
  const depths = twins.map(({ el }) => {
    const face = facesOf(el).find(isVisible) ?? el;
    const stack = rootOf(face).elementsFromPoint(...middleOf(boxOf(face)));
    return nearest(face, up => attr(up, 'inert') !== null) ? 1 : stack.findIndex(hit => isWithin(hit, face));
  });
  const records = twins.flatMap(({ el }) => recordOf(el)?.el.deref() ?? []).filter(el => !floats(el));
  const areListed = new Set(records.map(parentOf)).size < new Set(records).size;
  const onTop = twins.filter((_, i) => depths[i] === 0);
  return onTop.length === 1 && !depths.includes(-1) && !areListed ? onTop : twins;
}

/** What a link asks for. One to "#0" is a button in disguise, and one in a row may tell a script which. @param {Control} control */
function requestOf({ el }) {
  const href = attr(el, 'href')?.trim();
  if (!href || !(el instanceof HTMLAnchorElement) || !/^https?:/.test(el.href) || attr(el, 'onclick') !== null) return el;
  if (href.startsWith('#') && !/^#!?\/./.test(href) && !document.getElementById(href.slice(1))) return el;
  const { method, turboMethod } = el.dataset;
  return JSON.stringify([el.href, method, turboMethod, scopesOf(el).some(isSureRecord) ? el.dataset : {}]);
}

/**
 * Counts a control nested in another once, and so a label with its field, a list with its widget, and links that ask for the same.
 * @param {Control[]} controls
 */
export function distinct(controls) {
  const els = new Set(controls.map(({ el }) => el));
  const outer = new Set(controls.flatMap(({ el }) => nearest(el, up => up !== el && els.has(up)) ?? []));
  const isOwn = (/** @type {Control} */ { el }) => {
    const twin = el instanceof HTMLLabelElement ? el.control : widgetInPlaceOf(el);
    return !outer.has(el) && !(twin && els.has(twin) && !outer.has(twin));
  };
  return [...Map.groupBy(controls.filter(isOwn), requestOf).values()].map(links => {
    const standings = links.length > 1 ? links.slice(0, EQUALS_RANKED).map(link => standingOf(link, links.length)) : [0];
    return links[standings.indexOf(Math.max(...standings))];
  });
}

/** Its preference among so many equals, less what depends on where a batch begins. @param {Control} control @param {number} equals */
export const standingOf = (control, equals) => (equals > EQUALS_RANKED ? 0 : preferenceOf(control) & ~1);

/** Those that their surroundings speak for the most, and how strongly. @param {Control[]} controls */
export function preferredAmong(controls) {
  const preferences = controls.map(control => (controls.length > EQUALS_RANKED ? 0 : preferenceOf(control, controls)));
  const preference = Math.max(...new Set(preferences));
  return { preference, best: uncovered(controls.filter((_, i) => preferences[i] === preference)) };
}
