// Finds the point at which a pointer reaches a control, and nothing else.
import {
  answersClicks, asControl, controlAt, controlName, controlsIn, facesOf, isControlByRole, isDialog, isDisabled, ownsContent, roleOf,
  TEXT_ROLES,
} from '../control/index.js';
import {
  areaInView, areaOf, attr, boxesOf, boxOf, clip, elementAt, firstClassOf, fold, frameOwner, hasWords, intersect, isVisible, isWithin,
  nearest, parentOf, Problem, queryAll, squeeze, tagOf, viewportBox, visibleLine, visibleText,
} from '../dom/index.js';
import { describe, notVisible, quote } from '../ref/index.js';
import { noteViewport } from '../snapshot/snapshot.js';
import { removeMarkOf } from './chips.js';
import { isInHTMLDraggable, liesUnderDrag } from './drag.js';
import { pointOutOfFrame } from './projection.js';
import { reveal } from './reveal.js';

/** @import { Control } from '../control/index.js' */
/** @import { Box } from '../dom/index.js' */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Control & {asWhole?: boolean}} Aimed asWhole: any part will do, since the gesture presses none */

/** The last two are opposite corners. */
const SPOTS = [[0.5, 0.5], [0.25, 0.5], [0.75, 0.5], [0.5, 0.2], [0.5, 0.8], [0.04, 0.5], [0.96, 0.5], [0.04, 0.15], [0.96, 0.85]];
const WRAPPER_LEVELS = 3;
const OFF_CENTRE = 2;
const SPECK_AREA = 16;
/** Other alignments get an element out from under a sticky header or footer. */
const ALIGNMENTS = /** @type {const} */ (['center', 'end', 'start']);

/** Points to try in the part of the box that is in view, its centre first. @param {Box} box @returns {Point[]} */
export function spotsIn(box) {
  const { left, top, right, bottom } = intersect(box, viewportBox());
  if (areaOf({ left, top, right, bottom }) < 1) return [];
  return SPOTS.map(([across, down]) => ({ x: left + across * (right - left), y: top + down * (bottom - top) }));
}

/** Whether `el` shows nothing but the control inside it and that one's label. @param {Element} el @param {Control} inner */
function onlyShows(el, inner) {
  const words = fold(visibleText(el, { limit: 400, skip: part => part === inner.el }));
  if (hasWords(words) && !fold(controlName(inner)).includes(words)) return false;
  const pictures = [...queryAll(el, 'img,video,canvas')];
  return !pictures.some(picture => !isWithin(picture, inner.el) && areaOf(boxOf(picture)) > areaOf(boxOf(inner.el))) &&
    controlsIn(el).every(other => isWithin(other.el, inner.el) || isWithin(inner.el, other.el));
}

/** @param {Element} part @param {Element} el */
function fillsMostOf(part, el) {
  return boxOf(part).width >= 0.7 * boxOf(el).width && boxOf(part).height >= 0.5 * boxOf(el).height;
}

/** Whether a link is stretched over the whole card. @param {Control} inner @param {Element} card */
function isStretchedOver(inner, card) {
  const { left, top, width, height } = boxOf(card);
  return inner.role === 'link' &&
    SPOTS.slice(-2).every(([across, down]) => isWithin(elementAt(left + across * width, top + down * height), inner.el));
}

/** Whether pressing a control inside another is pressing that other. @param {Control} inner @param {Control} control */
function standsFor(inner, control) {
  const name = fold(controlName(inner));
  const isSame = name === fold(controlName(control));
  if (name && isSame || control.kind === 'text' && isStretchedOver(inner, control.el)) return true;
  // A shape that listens, and says nothing of its own, is the surface of the group that it fills.
  if (!name && !isControlByRole(inner.el) && fillsMostOf(inner.el, control.el)) return true;
  if (control.role !== 'combobox') return (isSame || control.kind === 'text') && onlyShows(control.el, inner);
  // A list's field and toggle open it. Its chips and its clear button do something else.
  return TEXT_ROLES.has(inner.role) || ['aria-haspopup', 'aria-expanded'].some(state => attr(inner.el, state) !== null) ||
    fillsMostOf(inner.el, control.el);
}

/** The control or figure that gets the pointer for words, or a list's value, which let it through. @param {Control} control */
function takerFor({ el, kind }) {
  const takesPointer = (/** @type {Element} */ up) => getComputedStyle(up).pointerEvents !== 'none';
  const isShownChoice = el instanceof HTMLInputElement && el.readOnly;
  if (kind !== 'text' && !isShownChoice || takesPointer(el)) return undefined;
  if (isShownChoice) {
    const wrapper = nearest(parentOf(el), up => takesPointer(up) && answersClicks(up), WRAPPER_LEVELS);
    return wrapper ? asControl(wrapper) : undefined;
  }
  const owner = nearest(el, up => up instanceof HTMLLabelElement || controlAt(up, false)) ??
    (el instanceof SVGElement ? nearest(el, takesPointer) : null);
  return owner && takesPointer(owner) ? asControl(owner) : undefined;
}

/**
 * Whether a pointer on `hit` operates the control, and no other that lies inside it.
 * @param {Aimed} control @param {Element | null} hit @returns {boolean}
 */
export function reaches(control, hit) {
  const faces = facesOf(control.el);
  const face = nearest(hit, el => faces.includes(el));
  if (!face) {
    const taker = takerFor(control);
    // A label in a drawing lies on the shape that it names.
    return taker !== undefined && (control.el instanceof SVGElement ? isWithin(hit, taker.el) : reaches(taker, hit));
  }
  if (control.asWhole || face !== control.el && !(face instanceof HTMLLabelElement)) return true;
  for (let el = hit; el && el !== face; el = parentOf(el)) {
    const inner = controlAt(el, control.kind !== 'text' && ownsContent(control));
    if (inner && inner.el !== control.el && !standsFor(inner, control)) return false;
  }
  return true;
}

/**
 * A small part of a list's field may be a chip, with no role to say so: it listens for itself, or has a mark that removes it.
 * @param {Control} control @param {Element | null} hit @param {boolean} opensList
 */
function mayBeChip({ el, role }, hit, opensList) {
  const isChip = (/** @type {Element} */ up) => !fillsMostOf(up, el) && (!roleOf(up) && answersClicks(up) || removeMarkOf(up));
  return (role === 'combobox' || opensList) && isWithin(hit, el) && nearest(hit, up => up === el || isChip(up)) !== el;
}

/** Fields are often drawn over by their own placeholder or chosen value. @param {Control} control @param {Element | null} hit */
export function isOwnCover({ el }, hit) {
  if (el instanceof HTMLSelectElement && isWithin(hit, el)) return true;
  if (!hit || isControlByRole(hit)) return false;
  const wrapper = nearest(el, up => isWithin(hit, up), 5);
  if (!wrapper || wrapper === document.body || boxOf(wrapper).height > 1.5 * boxOf(el).height + 40) return false;
  // What answers clicks itself, or is laid opaquely over the field, is a cover.
  return !nearest(hit, up => {
    const { position, backgroundColor } = getComputedStyle(up);
    const hides = position === 'fixed' ||
      position === 'absolute' && backgroundColor !== 'rgba(0, 0, 0, 0)' && getComputedStyle(el).opacity !== '0';
    return !isWithin(el, up) && (hides || isControlByRole(up) || answersClicks(up));
  });
}

/** Names what lies over an element: the dialog or overlay rather than its innermost part. @param {Element} hit @param {Element} el */
function coverName(hit, el) {
  const outside = (/** @type {(up: Element) => boolean} */ test) => nearest(hit, up => !isWithin(el, up) && test(up));
  const dialog = outside(isDialog) ??
    [...document.querySelectorAll('dialog:modal,[aria-modal=true]')].findLast(up => isVisible(up) && !isWithin(el, up));
  if (dialog) return describe(dialog);
  const layer = outside(up => ['fixed', 'sticky'].includes(getComputedStyle(up).position)) ?? hit;
  if (isControlByRole(layer)) return describe(layer);
  const words = visibleLine(layer, 100) || attr(layer, 'aria-label') || attr(layer, 'title');
  const id = attr(layer, 'id') ? `#${attr(layer, 'id')}` : firstClassOf(layer) && `.${firstClassOf(layer)}`;
  return `${clip(squeeze(tagOf(layer) + id), 40)}${words && !isWithin(el, layer) ? ` ${quote(words, 60)}` : ''}`;
}

/** @param {Element} el @param {Element} hit */
export function obscured(el, hit) {
  if (nearest(el, up => attr(up, 'inert') !== null) || getComputedStyle(el).pointerEvents === 'none' && isWithin(el, hit)) {
    return new Problem('DISABLED', `${describe(el)} takes no pointer input.`, 'Close what is open over it, or do what enables it.', true);
  }
  const inner = isWithin(hit, el) && nearest(hit, up => up === el || controlAt(up, false));
  if (inner && inner !== el) {
    return new Problem('OBSCURED', `${describe(el)} is covered by its own ${describe(inner)}.`,
      'Click the control inside it that you mean, by its ref.', true);
  }
  return new Problem('OBSCURED', `${describe(el)} is covered by ${coverName(hit, el)}.`,
    'Close or move what covers it, then try again.', true);
}

/**
 * @param {Control} control @param {Element[]} faces @param {(hit: Element | null, point: Point) => boolean} accepts
 * @param {boolean} opensList
 * @returns {Point | Element | undefined} a point, or what is in the way
 */
function search(control, faces, accepts, opensList) {
  let cover;
  let doubtful;
  // Drag libraries take a press on the very centre for a screen reader's, and begin a drag by keys.
  const aside = isInHTMLDraggable(control.el) ? OFF_CENTRE : 0;
  const outline = control.el instanceof SVGGeometryElement ? control.el : undefined;
  for (const box of faces.flatMap(face => boxesOf(face))) {
    for (const point of spotsIn(box).map(({ x, y }, i) => ({ x, y: i ? y : y - aside }))) {
      const hit = elementAt(point.x, point.y);
      if (accepts(hit, point)) {
        if (!mayBeChip(control, hit, opensList)) return point;
        doubtful ??= point;
      } else if (!cover || isWithin(control.el, cover)) {
        cover = hit ?? cover;
      }
    }
  }
  if (doubtful) return doubtful;
  // A shape that is only drawn as a line takes clicks only on that line.
  const along = (/** @type {number} */ share) =>
    outline?.getPointAtLength(share * outline.getTotalLength()).matrixTransform(outline.getScreenCTM() ?? undefined);
  const onLine = [0.5, 0.25, 0.75].map(along).find(point => point && accepts(elementAt(point.x, point.y), point));
  return onLine ? { x: onLine.x, y: onLine.y } : cover;
}

/** An open menu may be taller than the window, and not scroll. @param {Element} el */
function outOfSight(el) {
  const layer = isVisible(el) && nearest(el, up => ['absolute', 'fixed'].includes(getComputedStyle(up).position));
  if (!layer || !areaInView(layer) || areaInView(el)) return notVisible(el, 'Open the menu, tab or section that holds it.', true);
  return new Problem('NOT_VISIBLE', `${describe(el)} lies outside the window, and no scrolling brings it in.`,
    'Give tab_emulate a larger viewport, or reach it with the arrow keys.', true);
}

/** @type {WeakRef<Element> | undefined} */
let lastEnabled;

/** Words are as disabled as the control that they are in. @param {Element} el */
export function requireEnabled(el) {
  const disabled = [el, nearest(el, isControlByRole)].find(each => each && isDisabled(each));
  if (disabled) {
    throw new Problem('DISABLED', `${describe(disabled)} ${lastEnabled?.deref() === el ? 'became' : 'is'} disabled.`,
      'Do first what enables it, such as filling required fields.', true);
  }
  lastEnabled = new WeakRef(el);
}

/** An image map's area has no box; its image has. @param {HTMLAreaElement} area */
function areaPoint(area) {
  const image = [...document.images].find(({ useMap }) => useMap === `#${area.closest('map')?.name}`);
  image?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { left = 0, top = 0 } = image ? boxOf(image) : {};
  const coords = area.coords.split(/[\s,]+/).map(Number).slice(0, /^circ/i.test(area.shape) ? 2 : undefined);
  const mean = (/** @type {number} */ axis) =>
    coords.filter((_, i) => i % 2 === axis).reduce((sum, value, _, all) => sum + value / all.length, 0);
  const point = { x: left + mean(0), y: top + mean(1) };
  return elementAt(point.x, point.y) === area ? point : undefined;
}

/** Whether the pointer reaches the control at the point. @param {Aimed} control @param {Point} point */
export function isTarget(control, point, hit = elementAt(point.x, point.y)) {
  return reaches(control, hit) || Boolean(control.asWhole) && liesUnderDrag(control.el, point);
}

/**
 * Scrolls the control into view if need be.
 * @param {Aimed} control @param {{throughOwnCover?: boolean, scroll?: boolean}} [options] scroll: even if it is in this frame's view
 * @returns {Point}
 */
export function pointOn(control, { throughOwnCover = false, scroll = false } = {}) {
  const { el } = control;
  const inArea = el instanceof HTMLAreaElement && areaPoint(el);
  if (inArea) return inArea;
  // A speck of an input is no place to press, where it has a label.
  const isSpeck = (/** @type {Element} */ face) => Number(face instanceof HTMLInputElement && areaOf(boxOf(face)) <= SPECK_AREA);
  const faces = facesOf(el).filter(isVisible).sort((a, b) => isSpeck(a) - isSpeck(b));
  const accepts = (/** @type {Element | null} */ hit, /** @type {Point} */ point) =>
    isTarget(control, point, hit) || throughOwnCover && isOwnCover(control, hit);
  let found = scroll ? undefined : search(control, faces, accepts, throughOwnCover);
  // A checkbox is often parked off the screen, beside its label.
  for (const face of faces) {
    for (const block of ALIGNMENTS) {
      if (found && !(found instanceof Element)) break;
      reveal(getComputedStyle(face).display === 'contents' && parentOf(face) || face, block);
      const next = search(control, faces, accepts, throughOwnCover);
      if (!(next instanceof Element) || !found) found = next ?? found;
    }
  }
  if (found instanceof Element) {
    // At an edge, the next try would blame a bar that the control was scrolled under.
    if (faces.length) reveal(faces[0], 'center');
    throw obscured(el, found);
  }
  if (!found) throw outOfSight(el);
  noteViewport();
  return found;
}

/**
 * Maps a point in a child frame into this document, where the frame must be uncovered.
 * @param {{frame: string, x: number, y: number}} at @returns {Point}
 * @entry
 */
export function pointInParent({ frame, x, y }) {
  const owner = frameOwner(frame);
  if (!(owner instanceof HTMLElement) || !isVisible(owner)) {
    throw new Problem('NOT_VISIBLE', `Frame ${frame}, which holds the element, is not visible.`,
      'Open the section that holds the frame.', true);
  }
  const point = pointOutOfFrame(owner, { x, y });
  const hit = elementAt(point.x, point.y);
  if (hit === owner || liesUnderDrag(owner, point)) return point;
  if (hit && !isWithin(owner, hit)) throw obscured(owner, hit);
  throw new Problem('NOT_VISIBLE', `The element lies outside the visible part of frame ${frame}.`,
    'Scroll to the frame, then try again.', true);
}
