// A target whose words stand outside the frame that holds its control.
import { asControl, storeLabel } from '../control/index.js';
import { fold, frameIdOf, isVisible } from '../dom/index.js';
import { placedIn } from './within.js';

/** @import { Use } from '../control/index.js' */

/** @typedef {{frame: string, target?: string, selector?: string}} InFrame */

/** What is written in, where an editor has a frame to itself. */
const EDITOR = 'body:read-write';

/** The one frame that is the editor of that name, or lies in the place after "in". @param {string} target @param {Use} use */
export function frameFor(target, use) {
  const frames = [...document.querySelectorAll('iframe')].filter(isVisible);
  const editors = use === 'fill' && fold(target) ? frames.filter(el => fold(storeLabel(el)) === fold(target)) : [];
  const cut = target.lastIndexOf(' in ');
  const found = editors.length || cut < 0 ? editors : placedIn(frames.map(asControl), target.slice(cut + 4)).map(({ el }) => el);
  const frame = found.length === 1 && frameIdOf(found[0]);
  return frame ? { frame, ...editors.length ? { selector: EDITOR } : { target: target.slice(0, cut) } } : undefined;
}
