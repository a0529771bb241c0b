// A target whose words stand outside the frame that holds its control.
import { storeLabel } from '../control/index.js';
import { attr, fold, frameIdOf, isVisible, visibleLine } from '../dom/index.js';
import { scopesOf } from '../record/index.js';

/** @import { Use } from '../control/index.js' */

/** @typedef {{frame: string, target?: string, selector?: string}} InFrame */

/** What is written in, where an editor has a frame to itself. */
const EDITOR = 'body:read-write';

/** Its own title, and the nearest over it. Other words beside a frame say nothing of what is inside. @param {Element} frame */
function titlesOf(frame) {
  const [heading] = scopesOf(frame).flatMap(({ headings }) => headings);
  return [attr(frame, 'title') ?? '', heading ? visibleLine(heading.els[0], 300) : ''].map(fold).filter(Boolean);
}

/** The one frame that is the editor of that name, or has the title after "in". @param {string} target @param {Use} use */
export function frameFor(target, use) {
  const frames = [...document.querySelectorAll('iframe')].filter(isVisible);
  const editors = use === 'fill' && fold(target) ? frames.filter(el => fold(storeLabel(el)) === fold(target)) : [];
  const cut = target.lastIndexOf(' in ');
  const found = editors.length || cut < 0 ? editors : frames.filter(el => titlesOf(el).includes(fold(target.slice(cut + 4))));
  const frame = found.length === 1 && frameIdOf(found[0]);
  return frame ? { frame, ...editors.length ? { selector: EDITOR } : { target: target.slice(0, cut) } } : undefined;
}
