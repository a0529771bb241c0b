// Finds what lies over the page and must be dealt with first: modal dialogs and consent overlays.
import { isDialog, roleOf } from '../control/index.js';
import {
  areaInView, attr, boxOf, eachLaidOut, elementAt, firstOf, hasWords, isSeen, isVisible, isWithin, nearest, oncePerNode, parentOf, prop,
  tagOf, viewportBox,
} from '../dom/index.js';

const COVERING_SHARE = 0.6;
const PROBES = [[0.5, 0.5], [0.5, 0.96], [0.06, 0.94], [0.94, 0.94]];
const NOTICES = 'dialog[open],[role=dialog],[role=alertdialog],[aria-modal=true],[role=alert],[role=status]';
const NOTICES_READ = 50;
const WORDLESS_CONTENT = new Set(['img', 'svg', 'canvas', 'video', 'iframe', 'input', 'select', 'textarea', 'button']);

/** @param {Element} el */
function isFixed(el) {
  return getComputedStyle(el).position === 'fixed';
}

/** @param {Element} el */
function isModal(el) {
  return el instanceof HTMLDialogElement ? el.matches(':modal') : attr(el, 'aria-modal') === 'true' || roleOf(el) === 'alertdialog';
}

/** Whether it shows anything but fixed layers. A spacer or a region for screen readers does not. @param {Element} el */
function showsContent(el) {
  let shows = false;
  eachLaidOut(el, isFixed, (node, sight) => {
    shows = node instanceof Text ? hasWords(node.data) && isSeen(node, sight) : !sight.hidden && WORDLESS_CONTENT.has(tagOf(node));
    return shows ? 'stop' : undefined;
  });
  return shows;
}

/** An app's own fixed shell covers the viewport too, but has no page under it. @param {Element} layer */
function coversPage(layer) {
  if (areaInView(layer) < COVERING_SHARE * innerWidth * innerHeight) return false;
  return nearest(layer, el => el !== document.body && firstOf(prop(parentOf(el) ?? el, 'children'), 20)
    .some(sibling => sibling !== el && boxOf(sibling).height > 0 && showsContent(sibling))) !== null;
}

/** @param {Element} layer */
function asksConsent(layer) {
  const text = boxOf(layer).height < innerHeight / 2 ? layer.textContent?.slice(0, 1000) : '';
  return /cookie|consent|gdpr/i.test(`${attr(layer, 'id')} ${attr(layer, 'class')} ${attr(layer, 'title')} ${text}`);
}

/** What lies on top at a few points of the viewport. */
const probe = oncePerNode((/** @type {Document} */ _) => {
  const { right, bottom } = viewportBox();
  const hits = [...new Set(PROBES.flatMap(([x, y]) => elementAt(x * right, y * bottom) ?? []))];
  const layers = hits.flatMap(hit => nearest(hit, isFixed) ?? []);
  return { hits, layers, covered: layers.some(coversPage) };
});

/** Whether it is in a layer that covers the page, as a dialog without the role does. @param {Element} el */
export function isInOverlay(el) {
  const { layers, covered } = probe(document);
  return covered && layers.some(layer => isWithin(el, layer));
}

/** The dialog that keeps a person from the rest of the page. */
export function topModal() {
  return firstOf(document.querySelectorAll(NOTICES), NOTICES_READ).findLast(el => isModal(el) && isVisible(el) && areaInView(el) > 0);
}

/**
 * @returns {{overlays: Element[], notices: Element[]}} overlays are shown first, the topmost
 *   leading; notices are shown in place, whatever the budget
 */
export function findOverlays() {
  const notices = firstOf(document.querySelectorAll(NOTICES), NOTICES_READ).filter(isVisible);
  const { hits, layers, covered } = probe(document);
  const onTop = hits.flatMap(hit => nearest(hit, el => isModal(el) || covered && isDialog(el)) ?? []);
  const dialogs = [...onTop, ...notices.filter(el => isModal(el) && areaInView(el) > 0).reverse()];
  const others = layers.filter(layer => (covered || asksConsent(layer)) && !dialogs.some(dialog => isWithin(dialog, layer)));
  const all = [...new Set([...dialogs, ...others])].filter(el => el !== document.body && el !== document.documentElement);
  return { overlays: all, notices: [...notices, ...hits, ...layers] };
}
