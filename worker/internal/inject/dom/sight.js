// Whether a person can see an element, at once or by scrolling. It is worked out from the top down, a level at a time.
import { listensFor, observesFrames } from './bridge.js';
import { prop, query } from './getter.js';
import { areaOf, boxOf, clipsOverflow, intersect, isDismissed, renderedChildren, viewportBox } from './layout.js';
import { oncePerNode } from './memo.js';
import { isBare, nearest, parentOf, tagOf } from './tree.js';

/** @import { Colour } from './colour.js' */
/** @import { Box } from './layout.js' */

/**
 * @typedef {'' | 'absent' | 'transparent' | 'clipped' | 'invisible' | 'outside'} Concealment
 *   absent: not laid out, or dismissed; clipped: cut or scaled down to nothing; outside: where no scrolling leads
 */

/**
 * @typedef {object} Sight
 * @property {Element} el
 * @property {CSSStyleDeclaration} style
 * @property {Sight | undefined} outer
 * @property {Concealment} hidden why the element's own content does not show
 * @property {Concealment} hidesAll what hides all that is under it too
 * @property {boolean} isPositioned
 * @property {boolean} isPainted it has no box, and stands for what the canvas around it shows
 * @property {Box} room where its content can be seen, or brought into view
 * @property {Box} placedRoom the same for content that is positioned absolutely
 * @property {Colour | null | undefined} ground what its text is drawn on, once that is known; null if it cannot be told
 * @property {boolean | undefined} legible whether its text can be made out, once that is known
 */

const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
const NOWHERE = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
const LEAST_OPACITY = 0.05;
/** Nothing can be read through a narrower opening. */
const LEAST_OPENING = 3;
/** What is revealed by scrolling may wait until it has come this far up the viewport. */
const REVEAL_LINE = 0.7;
/** How far above an element to look for the one that a script moves or watches. */
const SCRIPTED_LEVELS = 4;
/** Grids, tabs and lists of options move their content in step with a scroll bar that is elsewhere. */
const SCROLLED_PARTS = 'th,[role=columnheader],[role=row],[role=tab],[role=option],[role=treeitem]';
const UNCLIPPED_DISPLAYS = /^(inline|contents|ruby.*|table-(row|.*group))$/;

/** @param {Box} box @param {Box} room */
export function liesIn(box, room) {
  const across = box.right > box.left ? box.right > room.left && box.left < room.right : box.left >= room.left && box.left <= room.right;
  return across && (box.bottom > box.top ? box.bottom > room.top && box.top < room.bottom : box.top >= room.top && box.top <= room.bottom);
}

/** Scrolling leads away from where content starts, and never to before it. @param {Element} el @param {Box} box @returns {Box} */
function scrolledRoom(el, box, style = getComputedStyle(el)) {
  const [x, y] = [prop(el, 'scrollLeft'), prop(el, 'scrollTop')];
  const isReversed = style.flexDirection.endsWith('reverse') || style.flexWrap === 'wrap-reverse' || style.writingMode !== 'horizontal-tb';
  if (isReversed) return EVERYWHERE;
  const across = style.direction === 'rtl' ? { left: -Infinity, right: box.right - x } : { left: box.left - x, right: Infinity };
  return { ...across, top: box.top - y, bottom: Infinity };
}

/** What is around the root element. @returns {Sight} */
function pageSight() {
  const el = document.documentElement;
  const styles = [el, document.body ?? el].map(each => getComputedStyle(each));
  const scroller = document.scrollingElement ?? el;
  let room = scrolledRoom(scroller, viewportBox(), styles[1]);
  // A dialog locks the page in both directions, and only for a while.
  const { overflowX, overflowY } = styles.find(style => style.overflowX !== 'visible') ?? styles[0];
  if (/hidden|clip/.test(overflowX) && overflowY !== overflowX) room = { ...room, left: 0, right: scroller.clientWidth };
  return openSight(el, innerWidth > 0 && innerHeight > 0 ? room : EVERYWHERE);
}

/** @param {Element} el @param {Box} room @param {Sight} [outer] @returns {Sight} */
export function openSight(el, room = EVERYWHERE, outer = undefined, style = getComputedStyle(el)) {
  return {
    el, style, outer, hidden: '', hidesAll: '', isPositioned: false, isPainted: false, room, placedRoom: room, ground: undefined,
    legible: undefined,
  };
}

/** Whether fixed and absolute elements are placed in it, though it is not positioned. @param {Element} el */
function holdsPlaced(el) {
  const { transform, translate, scale, filter, backdropFilter, perspective, contain, willChange, contentVisibility } = getComputedStyle(el);
  return [transform, translate, scale, filter, backdropFilter, perspective, contain].some(value => value !== 'none') ||
    willChange !== 'auto' || contentVisibility === 'auto';
}

/** @param {Element} el @param {string} position @param {Box} box @param {Sight} outer */
function roomFor(el, position, box, outer) {
  if (position !== 'fixed' && position !== 'absolute') return outer.room;
  const room = position === 'fixed' ? viewportBox() : outer.placedRoom;
  return room !== outer.room && !liesIn(box, room) && nearest(parentOf(el), holdsPlaced) ? outer.room : room;
}

/** Whether a person can move what overflows the element, though it has no scroll bar. @param {Element} el @param {Box} box */
function isScrolledByScript(el, box) {
  return prop(el, 'scrollTop') !== 0 || prop(el, 'scrollLeft') !== 0 || query(el, SCROLLED_PARTS) !== null ||
    nearest(el, up => listensFor(up, 'wheel') || getComputedStyle(up).cursor === 'grab', SCRIPTED_LEVELS) !== null ||
    Array.prototype.some.call(prop(el, 'children'), child => listensFor(child, 'wheel')) ||
    // The shell of a page is locked by a dialog, or moved by a script that listens on the window.
    box.bottom - box.top >= 0.9 * innerHeight && prop(el, 'scrollHeight') > prop(el, 'clientHeight');
}

/** Far from the viewport, the browser may not have laid out what the element holds. @param {Element} el @param {DOMRect} box */
function hasGuessedSize(el, box) {
  return (box.top > innerHeight || box.bottom < 0) && box.width >= LEAST_OPENING &&
    [el, prop(el, 'firstElementChild'), prop(el, 'lastElementChild')].some(at => at && getComputedStyle(at).contentVisibility === 'auto');
}

/** The room that an element's overflow leaves to its content. @param {Sight} sight @param {DOMRect} box @param {string} display */
function roomInside({ el, style, room }, box, display) {
  if (UNCLIPPED_DISPLAYS.test(display)) return room;
  const { overflowX, overflowY } = style;
  if (overflowX === 'visible' && overflowY === 'visible') return room;
  // The root's overflow, or else the body's, is the viewport's.
  if (el === document.documentElement || el === document.body && !clipsOverflow(getComputedStyle(document.documentElement))) return room;
  const isShut = overflowX !== 'visible' && box.width < LEAST_OPENING || overflowY !== 'visible' && box.height < LEAST_OPENING;
  if (!liesIn(box, room)) return NOWHERE;
  if (hasGuessedSize(el, box)) return { ...room, bottom: Infinity };
  if (isShut) return NOWHERE;
  const tag = tagOf(el);
  if (tag === 'input' || tag === 'img') return room;
  // The picker of a select opens outside it.
  if (tag === 'select') return EVERYWHERE;
  const isTaller = prop(el, 'scrollHeight') > box.height + 1;
  const isWider = prop(el, 'scrollWidth') > box.width + 1;
  const [scrollsX, scrollsY] = [overflowX, overflowY].map(overflow => overflow === 'auto' || overflow === 'scroll');
  if ((isWider && !scrollsX || isTaller && !scrollsY) && isScrolledByScript(el, box)) return EVERYWHERE;
  const scrolled = scrollsX || scrollsY ? scrolledRoom(el, box, style) : room;
  const cut = intersect(room, box);
  const { left, right } = scrollsX ? scrolled : overflowX === 'visible' ? room : cut;
  const { top, bottom } = scrollsY ? scrolled : overflowY === 'visible' ? room : cut;
  return { left, top, right, bottom };
}

/** @param {string} length @param {number} whole */
function pixels(length, whole) {
  return parseFloat(length) * (length.endsWith('%') ? whole / 100 : 1);
}

/** Whether a `clip` or a `clip-path` leaves no opening. @param {string} shape @param {DOMRect} box */
function isShutBy(shape, { width, height }) {
  const [, kind, inside = ''] = shape.match(/^(\w+)\(([^()]*)\)/) ?? [];
  const values = inside.split(/ (?:round|at) /)[0].split(/[\s,]+/).filter(value => !/^(evenodd|nonzero)$/.test(value));
  const [top, right = top, bottom = top, left = right] = values;
  const spread = (/** @type {number} */ axis) => {
    const points = values.filter((_, i) => i % 2 === axis).map(value => pixels(value, axis ? height : width));
    return Math.max(...points) - Math.min(...points);
  };
  /** @type {Record<string, () => number[]>} */
  const openings = {
    rect: () => [parseFloat(right) - parseFloat(left), parseFloat(bottom) - parseFloat(top)],
    inset: () => [width - pixels(left, width) - pixels(right, width), height - pixels(top, height) - pixels(bottom, height)],
    circle: () => [pixels(top, width)],
    ellipse: () => [pixels(top, width), pixels(right, height)],
    polygon: () => [spread(0), spread(1)],
  };
  return openings[kind]?.().some(size => size < LEAST_OPENING) ?? false;
}

/** The back of a card that can be turned over. @param {Sight} sight */
function facesAway(sight) {
  let away = false;
  for (let at = sight; ; at = at.outer) {
    away = away !== new DOMMatrix(at.style.transform).m33 < 0;
    if (at.outer?.style.transformStyle !== 'preserve-3d') return away;
  }
}

/** @param {Element} el @param {DOMRect} box */
function isScaledAway(el, { width, height }) {
  if (width >= LEAST_OPENING && height >= LEAST_OPENING || !(el instanceof HTMLElement)) return false;
  return width < LEAST_OPENING && el.offsetWidth > 3 * LEAST_OPENING || height < LEAST_OPENING && el.offsetHeight > 3 * LEAST_OPENING;
}

/** What hides all of an element. @param {Sight} sight @param {string} position @param {DOMRect} box @returns {Concealment} */
function effectOn(sight, position, box) {
  const { el, style } = sight;
  const { clipPath } = style;
  if (clipPath !== 'none' && isShutBy(clipPath, box) || isScaledAway(el, box)) return 'clipped';
  if (position === 'absolute' || position === 'fixed') {
    if (isShutBy(style.getPropertyValue('clip'), box)) return 'clipped';
    if (style.backfaceVisibility === 'hidden' && facesAway(sight)) return 'transparent';
  }
  const { filter } = style;
  return filter !== 'none' && /opacity\(0(\.0[0-5]\d*)?\)/.test(filter) ? 'transparent' : '';
}

/** @param {Element} el */
function isAnimated(el) {
  return Element.prototype.getAnimations.call(el).some(({ playState }) => playState === 'running');
}

/** Whether it is on its way in, or waits to be scrolled to. @param {Sight} sight @param {string} position @param {DOMRect} box */
function isComing({ el, style }, position, box) {
  if (isAnimated(el)) return true;
  if (position === 'fixed' || position === 'absolute' || box.top < REVEAL_LINE * innerHeight && box.bottom > 0) return false;
  return observesFrames() && (parseFloat(style.transitionDuration) > 0 || style.transform !== 'none' || style.translate !== 'none' ||
    nearest(el, up => listensFor(up, 'view'), SCRIPTED_LEVELS) !== null);
}

/** @param {Element} el @param {Sight} outer its parent's @returns {Sight} */
export function sightOf(el, outer, style = getComputedStyle(el), display = style.display) {
  const sight = openSight(el, outer.room, outer, style);
  sight.placedRoom = outer.placedRoom;
  if (display === 'none' || outer.hidesAll === 'absent') return conceal(sight, 'absent');
  const opacity = Number(style.opacity);
  if (opacity === 0 && isDismissed(el, style)) return conceal(sight, 'absent');
  const isInvisible = style.visibility !== 'visible';
  if (outer.isPainted || outer.el instanceof HTMLCanvasElement) {
    return Object.assign(sight, { isPainted: true, legible: true, hidden: isInvisible ? 'invisible' : outer.hidden });
  }
  if (display === 'contents') return Object.assign(sight, { hidesAll: outer.hidesAll, hidden: isInvisible ? 'invisible' : outer.hidden });
  const { position } = style;
  const isOnTop = (position === 'fixed' || position === 'absolute') && Element.prototype.matches.call(el, ':modal,:popover-open');
  if (outer.hidesAll && !isOnTop) return conceal(sight, outer.hidesAll);

  // Most elements have no attribute, and flow where nothing cuts them off. Measuring them would double the cost of a walk.
  const flows = position === 'static' && opacity === 1 && !outer.hidden && outer.room.bottom === Infinity && outer.room.right === Infinity;
  if (flows && !isInvisible && isBare(el) && (display === 'inline' || !clipsOverflow(style))) return sight;

  const box = boxOf(el);
  const effect = opacity <= LEAST_OPACITY ? 'transparent' : effectOn(sight, position, box);
  sight.room = isOnTop && position === 'absolute' ? EVERYWHERE : roomFor(el, position, box, outer);
  const isOutside = !liesIn(box, sight.room);
  if (effect || isOutside) {
    const mayCome = effect || style.transform !== 'none' || style.translate !== 'none' ? isComing(sight, position, box) : isAnimated(el);
    if (mayCome) return Object.assign(sight, { room: EVERYWHERE, placedRoom: EVERYWHERE, hidden: isInvisible ? 'invisible' : '' });
    if (effect) return conceal(sight, effect);
  }
  sight.room = roomInside(sight, box, display);
  sight.isPositioned = position !== 'static';
  if (sight.isPositioned) sight.placedRoom = sight.room;
  // What lies outside may still have content that overflows into view, as a carousel's track does.
  sight.hidden = isInvisible ? 'invisible' : isOutside ? 'outside' : sight.room === NOWHERE ? 'clipped' : '';
  return sight;
}

/** @param {Sight} sight @param {Concealment} how */
function conceal(sight, how) {
  sight.hidden = sight.hidesAll = how;
  return sight;
}

/** Whether a transparent element is laid over what a person means to press. @param {Sight} sight */
export function isGlass({ el, style, outer, hidden }) {
  if (hidden !== 'transparent' || !outer || outer.hidden || outer.el === document.body || style.position !== 'absolute') return false;
  if (style.pointerEvents === 'none' || parseInt(style.zIndex) < 0) return false;
  // A field leaves room for the arrow or label of its face.
  return areaOf(boxOf(el)) > ('form' in el && tagOf(el) !== 'button' ? 0.3 : 0.8) * areaOf(boxOf(outer.el));
}

/** @type {(el: Element) => {sight?: Sight}} */
const known = oncePerNode(() => ({}));

/** @param {Element | null} el */
export function sightAt(el) {
  const path = [];
  let sight;
  for (let up = el; up && !(sight = known(up).sight); up = parentOf(up)) path.push(up);
  sight ??= pageSight();
  for (const each of path.reverse()) sight = known(each).sight = sightOf(each, sight);
  return sight;
}

/** Where a reading of the element starts. It was asked for, so what hides its ancestors does not count. @param {Element} el */
export function sightAround(el) {
  const outer = sightAt(parentOf(el));
  return outer.hidden ? openSight(outer.el, EVERYWHERE, outer.outer) : outer;
}

/**
 * Visits what is laid out under root. For a text, the sight is its parent's. A visitor returns false
 * to pass over an element's content, 'stop', or what to run after that content.
 * @param {Element} root @param {((el: Element) => boolean) | undefined} skip
 * @param {(node: Element | Text, sight: Sight) => void | false | 'stop' | (() => void)} visit
 */
export function eachLaidOut(root, skip, visit) {
  /** @type {{nodes: ArrayLike<Node>, next: number, sight: Sight, leave?: void | (() => void)}[]} */
  const stack = [{ nodes: [root], next: 0, sight: sightAround(root) }];
  while (stack.length) {
    const level = stack[stack.length - 1];
    const node = level.nodes[level.next++];
    if (!node) stack.pop()?.leave?.();
    if (node instanceof Text && visit(node, level.sight) === 'stop') return;
    if (!(node instanceof Element)) continue;
    const sight = sightOf(node, level.sight);
    if (sight.hidden === 'absent' || skip?.(node)) continue;
    const leave = visit(node, sight);
    if (leave === 'stop') return;
    if (leave !== false) stack.push({ nodes: renderedChildren(node, sight.style), next: 0, sight, leave });
  }
}
