// Names what lies in the areas where two pictures differ.
import { asControl, controlName, controlsIn, facesOf, isSensitive, roleOf } from '../control/index.js';
import { areaOf, attr, childrenOf, clip, firstClassOf, intersect, isWithin, pageRoot, tagOf, visibleLine, withMemo } from '../dom/index.js';
import { quote, refFor } from '../ref/index.js';
import { isOverlaid, outlineOf, unclipped } from './boxes.js';

/** @import { Control } from '../control/index.js' */
/** @import { Box } from '../dom/index.js' */

/** @typedef {{control: Control, box: Box, isContent: boolean}} Drawn isContent: it is a control, a picture or words, and no mere box */

const PICTURE_TAGS = new Set(['img', 'svg', 'canvas', 'video']);
const NAME_CHARS = 60;
/** A box is named beside its content if it shares so much of the area that it and a change cover together. */
const GOOD_FIT = 0.6;

const hasOwnWords = (/** @type {Element} */ el) => Array.from(childrenOf(el)).some(node => node instanceof Text && node.data.trim());

/** A line of words is narrower than its block. @param {Element} el @returns {Box} */
function wordsBox(el) {
  const range = new Range();
  range.selectNodeContents(el);
  return range.getBoundingClientRect();
}

/** @param {Box[]} areas @returns {Drawn[]} */
function drawnIn(areas) {
  /** @type {Element[]} */
  const others = [];
  const controls = controlsIn(pageRoot(), el => { if (!(el instanceof SVGElement && el.ownerSVGElement)) others.push(el); });
  const owners = controls.filter(control => !control.holds && control.kind !== 'scrollable');
  const touches = (/** @type {Box} */ box) => areas.some(area => areaOf(intersect(box, area)));
  /** @type {(control: Control, face: Element, box: Box, isContent: boolean) => Drawn[]} */
  const shown = (control, face, box, isContent) =>
    (touches(box = unclipped(face, box)) && !isOverlaid([face], box) ? [{ control, box, isContent }] : []);
  const touched = (/** @type {Element} */ el) => touches(outlineOf(el));
  return [
    ...controls.flatMap(control => facesOf(control.el).filter(touched)
      .flatMap(face => shown(control, face, outlineOf(face), owners.includes(control)))),
    ...others.filter(el => touched(el) && !owners.some(owner => isWithin(el, owner.el))).flatMap(el => [
      ...hasOwnWords(el) ? shown(asControl(el), el, wordsBox(el), true) : [],
      ...shown(asControl(el), el, outlineOf(el), PICTURE_TAGS.has(tagOf(el))),
    ]),
  ];
}

/** The share of what either covers that both do. @param {Box} a @param {Box} b */
function fitOf(a, b) {
  const both = areaOf(intersect(a, b));
  return both / (areaOf(a) + areaOf(b) - both);
}

/**
 * The content in an area, after the box that fits it well. With no content, the box that fits best.
 * @param {Box} area @param {Drawn[]} all
 */
function explaining(area, all) {
  const inside = all.filter(({ box }) => areaOf(intersect(box, area))).reverse();
  const best = inside.toSorted((a, b) => fitOf(b.box, area) - fitOf(a.box, area))[0];
  const content = inside.filter(({ isContent }) => isContent).reverse();
  return best && (!content.length || fitOf(best.box, area) >= GOOD_FIT) ? [best, ...content] : content;
}

/** @param {Control} control @param {boolean} isControl */
function nameOf(control, isControl) {
  const { el } = control;
  const words = isControl ? controlName(control, false) : hasOwnWords(el) && !isSensitive(el) && visibleLine(el, 2000) || attr(el, 'alt');
  const role = isControl ? control.kind : roleOf(el).replace(/^(generic|paragraph)$/, '');
  if (words) return `${role || 'text'} ${quote(words, NAME_CHARS)}`;
  const mark = attr(el, 'id') ? `#${attr(el, 'id')}` : firstClassOf(el) ? `.${firstClassOf(el)}` : '';
  return tagOf(el) + clip(mark, NAME_CHARS);
}

/** @typedef {{ref: Int, name: string}} Changed */

/** @param {{areas: Box[], most: Int}} query @returns {Changed[]} @entry */
export function changedElements({ areas, most }) {
  return withMemo(() => {
    if (!pageRoot()) return [];
    const all = drawnIn(areas);
    const controls = new Set(controlsIn(pageRoot()).map(({ el }) => el));
    const named = new Map(areas.flatMap(area => explaining(area, all)).map(({ control }) => [control.el, control]));
    // The page itself is what is left where something has gone, and says nothing beside an element.
    if (named.size > 1) named.delete(pageRoot());
    return [...named.values()].slice(0, most).map(control => ({ ref: refFor(control), name: nameOf(control, controls.has(control.el)) }));
  });
}
