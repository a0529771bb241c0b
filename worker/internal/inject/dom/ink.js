// Whether words can be made out where they are drawn: by their size, their place, and their colour against the ground.
import { blend, colourGap, colourOf } from './colour.js';
import { boxOf } from './layout.js';
import { liesIn } from './sight.js';
import { neighboursOf, tagOf, traverse } from './tree.js';

/** @import { Colour } from './colour.js' */
/** @import { Sight } from './sight.js' */

const LEAST_FONT_PIXELS = 4;
/** Of 255, in any one channel. */
const LEAST_CONTRAST = 12;
/** The search for a picture behind words tries this many siblings on each side, and this many elements in all. */
const BACKDROP = { siblings: 12, elements: 400 };
const PICTURES = new Set(['img', 'video', 'canvas', 'svg', 'iframe', 'object', 'embed']);
/** @type {Colour} */
const WHITE = [255, 255, 255, 1];
/** @type {Colour} */
const DARK_CANVAS = [18, 18, 18, 1];

/** What lies under the root element. A frame lets its page shine through. @returns {Colour | null} */
function canvasColour() {
  const scheme = `${getComputedStyle(document.documentElement).colorScheme} ${
    document.querySelector('meta[name=color-scheme]')?.getAttribute('content')}`;
  const isDark = scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  if (isDark) return window === top ? DARK_CANVAS : null;
  for (let up = frameElement; up; up = up.parentElement) {
    const { backgroundColor, backgroundImage, colorScheme } = getComputedStyle(up);
    if (backgroundImage !== 'none' || colorScheme !== 'normal') return null;
    if (colourOf(backgroundColor)[3] > 0) return blend(colourOf(backgroundColor), WHITE);
  }
  return window === top || frameElement && parent === top ? WHITE : null;
}

/** The colour that the element and its ancestors put behind it. @param {Sight} sight */
function groundOf(sight) {
  /** @type {[Sight, Colour][]} */
  const layers = [];
  let at = sight;
  for (; at.ground === undefined && at.outer; at = at.outer) {
    const colour = colourOf(at.style.backgroundColor);
    if (colour[3] === 1) {
      at.ground = colour;
      break;
    }
    layers.push([at, colour]);
  }
  let ground = at.ground === undefined ? at.ground = canvasColour() : at.ground;
  for (let i = layers.length; i-- > 0;) ground = layers[i][0].ground = ground && blend(layers[i][1], ground);
  return ground;
}

/** Whether the style draws anything but the ground's own colour. @param {CSSStyleDeclaration} style @param {Colour} ground */
function paints(style, ground) {
  return style.backgroundImage !== 'none' || style.backdropFilter !== 'none' || style.boxShadow.includes('inset') ||
    colourGap(blend(colourOf(style.backgroundColor), ground), ground) > LEAST_CONTRAST;
}

/** @param {Element} el @param {Colour} ground */
function hasBackdrop(el, ground) {
  return ['::before', '::after'].map(pseudo => getComputedStyle(el, pseudo))
    .some(style => style.content !== 'none' && style.position !== 'static' && paints(style, ground));
}

/** Whether something else may be drawn behind the words, as a photo is behind a title. @param {Sight} sight @param {DOMRect} words */
function standsOnPicture(sight, words, ground = groundOf(sight) ?? WHITE) {
  let elements = 0;
  let found = false;
  /** @param {Node} node */
  const probe = node => {
    if (!(node instanceof Element)) return false;
    const box = boxOf(node);
    const overlaps = liesIn(words, box) && box.height > 0;
    found ||= ++elements > BACKDROP.elements ||
      overlaps && (PICTURES.has(tagOf(node)) || paints(getComputedStyle(node), ground) || hasBackdrop(node, ground));
    return found ? 'stop' : overlaps || box.height === 0;
  };
  for (let at = sight; at.outer && !found; at = at.outer) {
    const { el, style } = at;
    if (style.backgroundImage !== 'none' || style.boxShadow.includes('inset') || style.mixBlendMode !== 'normal') return true;
    if (hasBackdrop(el, ground)) return true;
    if (at === sight && el.firstElementChild) for (const child of el.children) traverse(child, probe);
    const isGround = colourOf(style.backgroundColor)[3] === 1;
    // Words that have left their ground's box stand on something else.
    if (isGround) return found || at.outer.outer?.outer !== undefined && !liesIn(words, boxOf(el));
    if (style.filter !== 'none') return true;
    for (const other of neighboursOf(el, BACKDROP.siblings)) if (!found) traverse(other, probe);
  }
  return found;
}

/** @param {Text} node */
function boxOfText(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/** Words without a colour of their own may show by a shadow, an outline or a ground that is cut to them. @param {Sight} sight */
function isOutlined(sight) {
  if (sight.style.textShadow !== 'none' || parseFloat(sight.style.webkitTextStrokeWidth) > 0) return true;
  for (let at = /** @type {Sight | undefined} */ (sight); at; at = at.outer) if (at.style.backgroundClip.includes('text')) return true;
  return false;
}

/** @param {Text} node @param {Sight} sight */
function isLegible(node, sight) {
  const { el, style, room, outer } = sight;
  // A drawing may scale a small font up.
  if (parseFloat(style.fontSize) < LEAST_FONT_PIXELS && boxOfText(node).height <= LEAST_FONT_PIXELS) return false;
  if (el instanceof SVGElement) return style.stroke !== 'none' || !/^(none|rgba\(.*, 0\))$/.test(style.fill) && style.fillOpacity !== '0';
  if ((room !== outer?.room || style.textIndent !== '0px') && !liesIn(boxOfText(node), room)) return false;
  const ink = colourOf(style.webkitTextFillColor);
  const ground = groundOf(sight);
  if (ink[3] * 255 <= LEAST_CONTRAST) return isOutlined(sight);
  if (!ground || colourGap(blend(ink, ground), ground) > LEAST_CONTRAST) return true;
  return isOutlined(sight) || standsOnPicture(sight, boxOfText(node));
}

/** Whether a person can read the text. @param {Text} node @param {Sight} sight its parent's */
export function isSeen(node, sight) {
  if (sight.hidden) return false;
  // Spaces part the words around them, and have no box to judge by.
  return sight.legible ?? (!/\S/.test(node.data) || (sight.legible = isLegible(node, sight)));
}
