// Keeps what moves by itself out of pictures that are compared. It changes no node, so a page's observers see nothing.
import { focusedElement, pageRoot, shadowOf, traverse } from '../dom/index.js';

/** @type {Map<Animation | SVGSVGElement, () => void>} What is held, and how to let it go on. */
const held = new Map();

/** Until the animation that it returns is cancelled. */
export function hideCaret() {
  const el = focusedElement();
  if (!el || !Element.prototype.matches.call(el, ':read-write')) return undefined;
  return el.animate({ caretColor: ['transparent', 'transparent'] }, { fill: 'forwards' });
}

/** @param {Animation} animation */
function holdAnimation(animation) {
  const { playbackRate, currentTime, playState, timeline, effect } = animation;
  // One that follows the scroll position is at rest already.
  if (playState !== 'running' || !playbackRate || !(timeline instanceof DocumentTimeline)) return;
  if (effect?.getComputedTiming().endTime !== Infinity) return animation.finish();
  // After pause(), an animation would no longer obey its style sheet.
  Object.assign(animation, { playbackRate: 0, currentTime: 0 });
  held.set(animation, () => Object.assign(animation, { playbackRate }, animation.playState === 'idle' ? {} : { currentTime }));
}

/** @param {SVGSVGElement} svg */
function holdDrawing(svg) {
  if (svg.animationsPaused() || !svg.querySelector('[repeatCount=indefinite],[repeatDur=indefinite]')) return;
  const time = svg.getCurrentTime();
  svg.pauseAnimations();
  svg.setCurrentTime(0);
  held.set(svg, () => {
    svg.setCurrentTime(time);
    svg.unpauseAnimations();
  });
}

/**
 * Ends the animations that have an end, and holds the others at their start.
 * @returns {boolean} whether a font or a picture is still on its way
 * @entry
 */
export function holdStill() {
  const animations = document.getAnimations();
  let isLoading = document.fonts.status === 'loading';
  if (!pageRoot()) return isLoading;
  traverse(pageRoot(), node => {
    if (!(node instanceof Element)) return false;
    animations.push(...shadowOf(node)?.getAnimations() ?? []);
    if (node instanceof SVGSVGElement) holdDrawing(node);
    isLoading ||= node instanceof HTMLImageElement && !node.complete && node.loading !== 'lazy';
    return true;
  });
  animations.forEach(holdAnimation);
  return isLoading;
}

/** @entry */
export function releaseStill() {
  for (const release of held.values()) release();
  held.clear();
}
