// Works out why an element cannot be seen whole, or clicked, and which element's which properties are to blame.
import {
  areaOf, attr, boxOf, childrenOf, clip, elementAt, intersect, isRendered, isWithin, nearest, parentOf, prop, shadowOf, sightAt, tagOf,
  traverse, viewportBox,
} from '../dom/index.js';

/** @import { Box } from '../dom/index.js' */

/** @typedef {{kind: string, message: string, blame: [Element, string[]][]}} Finding */

const NAME_CHARS = 80;
const CLASSES_NAMED = 3;
const ELEMENTS_SEARCHED = 5000;
const WIDTHS = ['width', 'min-width', 'max-width', 'flex-basis', 'flex-shrink', 'flex-wrap', 'grid-template-columns', 'white-space',
  'margin-left', 'margin-right', 'padding-left', 'padding-right', 'box-sizing'];
const HEIGHTS = ['height', 'max-height', '-webkit-line-clamp'];
const PLACES = ['position', 'top', 'right', 'bottom', 'left', 'transform', 'translate'];
const LAYERS = ['position', 'z-index'];
const PROBES = [[0.5, 0.5], [0.15, 0.2], [0.85, 0.2], [0.15, 0.8], [0.85, 0.8]];

/** As a selector would name it. @param {Element} el */
export function markupName(el) {
  const [id, classes] = [attr(el, 'id'), attr(el, 'class')?.trim() ?? ''];
  // The classes are cut as one text, whose spaces stay, so that a secret among them is still known.
  const kept = clip(classes, Math.min(NAME_CHARS, classes.split(/(?<=\s)(?=\S)/, CLASSES_NAMED).join('').length + 1));
  return `${tagOf(el)}${id ? ` id="${clip(id, NAME_CHARS)}"` : ''}${kept && ` class="${kept}"`}`;
}

/** @param {Element} other @param {Element} el */
function called(other, el) {
  return other === el ? 'it' : `<${markupName(other)}>`;
}

/** @param {Element} el @param {(style: CSSStyleDeclaration, up: Element) => unknown} test */
function outermost(el, test) {
  let found = null;
  for (let up = /** @type {Element | null} */ (el); up; up = parentOf(up)) if (test(getComputedStyle(up), up)) found = up;
  return found;
}

/** @param {Element} el @param {string} property @param {string} value @returns {Element} the ancestor from which it inherits the value */
function origin(el, property, value) {
  return nearest(el, up => !parentOf(up) || getComputedStyle(parentOf(up) ?? up).getPropertyValue(property) !== value) ?? el;
}

/** @param {Element} el @returns {Finding | undefined} */
function whyHidden(el) {
  /** @param {Element} by @param {string} says @param {string[]} properties @returns {Finding} */
  const hidden = (by, says, properties) => ({ kind: 'hidden', message: `${called(by, el)} ${says}`, blame: [[by, properties]] });
  const none = outermost(el, style => style.display === 'none');
  if (none) return hidden(none, attr(none, 'hidden') === null ? 'has display: none' : 'has the attribute hidden', ['display']);
  const unslotted = nearest(el, up => {
    const host = parentOf(up);
    return host && shadowOf(host) && !Array.prototype.includes.call(childrenOf(host), up);
  });
  if (unslotted) return hidden(unslotted, "is in no slot of its parent's shadow root", []);
  const { visibility } = getComputedStyle(el);
  if (visibility !== 'visible') return hidden(origin(el, 'visibility', visibility), `has visibility: ${visibility}`, ['visibility']);
  if (!isRendered(el)) {
    const details = nearest(parentOf(el), up => up instanceof HTMLDetailsElement && !up.open);
    const skipped = outermost(el, (style, up) => up !== el && style.contentVisibility === 'hidden');
    if (details) return hidden(details, 'is closed', []);
    return hidden(skipped ?? parentOf(el) ?? el, 'does not draw its content', ['content-visibility']);
  }
  const faded = outermost(el, style => Number(style.opacity) <= 0.05);
  if (faded) return hidden(faded, `has opacity: ${getComputedStyle(faded).opacity}`, ['opacity']);
  const { width, height } = boxOf(el);
  const isSpilling = getComputedStyle(el).overflowX === 'visible' && prop(el, 'firstChild');
  if ((width < 1 || height < 1) && !isSpilling) {
    return hidden(el, `is ${Math.round(width)}×${Math.round(height)}`, [...width < 1 ? WIDTHS : HEIGHTS, 'transform', 'scale']);
  }
  const how = sightAt(el).hidesAll;
  const by = how && outermost(el, (_, up) => sightAt(up).hidesAll);
  return by ? hidden(by, `is ${how}`, ['clip', 'clip-path', 'filter', 'transform', 'scale', 'backface-visibility']) : undefined;
}

/** Its overflow is the viewport's. @param {Element} el */
function isPage(el) {
  return el === document.body || el === document.documentElement;
}

/** The ancestors whose overflow applies to the element. @param {Element} el */
function* containersOf(el) {
  let { position } = getComputedStyle(el);
  for (let up = parentOf(el); up; up = parentOf(up)) {
    const style = getComputedStyle(up);
    const holds = style.transform !== 'none' || (position === 'absolute' ? style.position !== 'static' : position !== 'fixed');
    if (!holds || style.display === 'contents') continue;
    position = style.position;
    yield { up, style };
  }
}

/** @param {Box} box @param {Box} room @param {(axis: string) => boolean} cuts */
function beyond(box, room, cuts) {
  /** @type {[string, string, number][]} */
  const sides = [['X', 'right', box.right - room.right], ['X', 'left', room.left - box.left],
    ['Y', 'bottom', box.bottom - room.bottom], ['Y', 'top', room.top - box.top]];
  const over = sides.filter(([axis, , by]) => cuts(axis) && by >= 1);
  const says = over.map(([, side, by]) => `${Math.round(by)} px at the ${side}`).join(' and ');
  return { across: over.some(([axis]) => axis === 'X'), says };
}

/** @param {string} overflow */
function hides(overflow) {
  return overflow === 'hidden' || overflow === 'clip';
}

/** @param {Element} el @returns {Finding | undefined} */
function whyCutOff(el) {
  const box = boxOf(el);
  const scrolled = new Set();
  for (const { up, style } of containersOf(el)) {
    if (isPage(up)) break;
    const overflow = (/** @type {string} */ axis) => (axis === 'X' ? style.overflowX : style.overflowY);
    const { across, says } = beyond(box, boxOf(up), axis => hides(overflow(axis)) && !scrolled.has(axis));
    if (says) {
      const sizes = across ? WIDTHS : HEIGHTS;
      const lost = areaOf(intersect(box, boxOf(up))) ? says : 'all of it';
      const blame = /** @type {Finding['blame']} */ ([[up, ['overflow-x', 'overflow-y', ...sizes]], [el, [...sizes, ...PLACES]]]);
      return { kind: 'cut_off', message: `${called(up, el)} cuts off ${lost}`, blame };
    }
    for (const axis of ['X', 'Y']) if (/auto|scroll/.test(overflow(axis))) scrolled.add(axis);
  }
  return undefined;
}

/** @param {Element} el @returns {Finding | undefined} */
function whyContentCutOff(el) {
  const style = getComputedStyle(el);
  const across = hides(style.overflowX) && el.scrollWidth > el.clientWidth + 1;
  if (!across && !(hides(style.overflowY) && el.scrollHeight > el.clientHeight + 1)) return undefined;
  const message = across ? `its content is ${el.scrollWidth} px wide, and ${el.clientWidth} px show`
    : `its content is ${el.scrollHeight} px high, and ${el.clientHeight} px show`;
  return { kind: 'cut_off', message, blame: [[el, ['overflow-x', 'overflow-y', 'text-overflow', ...across ? WIDTHS : HEIGHTS]]] };
}

/** How far an element reaches out of its parent's sides. @param {Element} el @param {Element} parent */
function protrusion(el, parent) {
  const [box, room] = [boxOf(el), boxOf(parent)];
  return box.width > 0 && room.width > 0 ? Math.max(box.right - room.right, room.left - box.left) : 0;
}

/** The element in, or else around, this one that reaches furthest out of its parent. @param {Element} el */
function widest(el) {
  let [found, most, seen] = [/** @type {Element | null} */ (null), 1, 0];
  traverse(el, node => {
    if (!(node instanceof Element)) return false;
    const [style, parent] = [getComputedStyle(node), parentOf(node)];
    if (style.display === 'none' || style.position === 'fixed' && node !== el) return false;
    const by = parent && (node === el || sticksOut(node) || style.position !== 'absolute') ? protrusion(node, parent) : 0;
    if (by > most && (node !== el || sticksOut(el))) [found, most] = [node, by];
    return ++seen > ELEMENTS_SEARCHED ? 'stop' : style.overflowX === 'visible' || isPage(node);
  });
  return found ?? (sticksOut(el) ? nearest(el, up => parentOf(up) && protrusion(up, parentOf(up) ?? up) > 1) ?? el : null);
}

/** Whether it reaches past the side of the page to which that can be scrolled. @param {Element} el */
function sticksOut(el) {
  const isHeld = containersOf(el).some(({ up, style }) => style.overflowX !== 'visible' && !isPage(up));
  const { left, right } = boxOf(el);
  const isRTL = getComputedStyle(document.body ?? el).direction === 'rtl';
  return !isHeld && (isRTL ? left + scrollX < -1 : right + scrollX > document.documentElement.clientWidth + 1);
}

/** @param {Element} el @returns {Finding | undefined} */
function whyOverflowing(el) {
  const by = widest(el);
  const spills = getComputedStyle(el).overflowX === 'visible' && el.clientWidth > 0 && el.scrollWidth > el.clientWidth + 1;
  if (!by) {
    const message = `its content is ${el.scrollWidth} px wide, in ${el.clientWidth} px`;
    return spills ? { kind: 'overflows', message, blame: [[el, [...WIDTHS, 'overflow-wrap', 'word-break']]] } : undefined;
  }
  const parent = parentOf(by) ?? by;
  const room = sticksOut(by) ? `the viewport of ${document.documentElement.clientWidth} px`
    : `${called(parent, el)}, which is ${Math.round(boxOf(parent).width)} px wide`;
  const message = `${called(by, el)} is ${Math.round(boxOf(by).width)} px wide, and reaches out of ${room}`;
  /** @type {Finding['blame']} */
  const blame = [[by, [...WIDTHS, ...PLACES]], [parent, ['flex-wrap', 'grid-template-columns', 'white-space']]];
  // A table or a row is often as wide as what it holds.
  const [inner] = [...prop(by, 'children')].sort((a, b) => boxOf(b).width - boxOf(a).width);
  if (inner) blame.push([inner, ['width', 'min-width']]);
  return { kind: 'overflows', message, blame };
}

/** The part of the element that its containers and the viewport leave. @param {Element} el */
function partInView(el) {
  let part = intersect(el.getClientRects()[0] ?? boxOf(el), viewportBox());
  for (const { up, style } of containersOf(el)) {
    if (style.overflowX !== 'visible' && !isPage(up)) part = intersect(part, boxOf(up));
  }
  return part;
}

/** @param {Element} el @param {boolean} isCut @returns {Finding | undefined} */
function whyUnreachable(el, isCut) {
  const part = partInView(el);
  if (!areaOf(part)) {
    if (isCut || !areaOf(boxOf(el))) return undefined;
    const by = outermost(el, (_, up) => sightAt(up).hidden) ?? el;
    return sightAt(el).hidden === 'outside'
      ? { kind: 'hidden', message: 'it lies where no scrolling leads', blame: [[by, PLACES]] }
      : { kind: 'out_of_view', message: 'scroll to it to learn whether it is covered', blame: [] };
  }
  if (getComputedStyle(el).pointerEvents === 'none') {
    const by = origin(el, 'pointer-events', 'none');
    return { kind: 'inert', message: `${called(by, el)} has pointer-events: none`, blame: [[by, ['pointer-events']]] };
  }
  const inert = nearest(el, up => attr(up, 'inert') !== null);
  if (inert) return { kind: 'inert', message: `${called(inert, el)} has the attribute inert`, blame: [] };
  const hits = PROBES.map(([x, y]) => elementAt(part.left + x * (part.right - part.left), part.top + y * (part.bottom - part.top)));
  // A round corner lets an ancestor show, and so does a place behind it.
  const covers = hits.filter((hit, i) => hit && !isWithin(hit, el) && (i === 0 || !isWithin(el, hit)));
  if (!covers[0]) return undefined;
  const isLayer = (/** @type {CSSStyleDeclaration} */ style, /** @type {Element} */ up) => style.position !== 'static' && !isWithin(el, up);
  const cover = outermost(covers[0], isLayer) ?? covers[0];
  const own = outermost(el, (style, up) => !isWithin(cover, up) && (style.zIndex !== 'auto' || style.transform !== 'none'));
  const message = `${covers.length < hits.length ? 'a part of it ' : 'it '}lies under ${called(cover, el)}`;
  return { kind: 'covered', message, blame: [[cover, LAYERS], [own ?? el, [...LAYERS, 'transform']]] };
}

/** @param {Element} el @returns {Finding[]} */
export function findProblems(el) {
  const hidden = whyHidden(el);
  if (hidden) return [hidden];
  const cut = whyCutOff(el);
  return [cut, whyContentCutOff(el), whyOverflowing(el), whyUnreachable(el, Boolean(cut))].filter(found => found !== undefined);
}
