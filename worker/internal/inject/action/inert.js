// Keeps input from a frame that takes no guard, for as long as one input lasts.
import { frameOwner, Problem } from '../dom/index.js';
import { waitFrames } from './settle.js';

/** @type {Element[]} */
let madeInert = [];

/** @param {string} frame @entry */
export function makeFrameInert(frame) {
  const owner = frameOwner(frame);
  if (!owner) throw new Problem('FRAME_NOT_FOUND', `Frame ${frame} has gone.`, 'Look at the page.');
  if (owner.hasAttribute('inert')) return undefined;
  owner.setAttribute('inert', '');
  madeInert.push(owner);
  // The browser routes input by the last frame drawn.
  return waitFrames(2);
}

/** @entry */
export function releaseInertFrames() {
  for (const owner of madeInert) owner.removeAttribute('inert');
  madeInert = [];
}
