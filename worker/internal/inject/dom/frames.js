// Ties the elements that hold frames to the ids by which the worker knows those frames.
import { clip } from './cut.js';
import { isVisible } from './layout.js';
import { isGlass, sightAt } from './sight.js';

/** @type {WeakMap<Element, string>} */
const frameIds = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const frameOwners = new Map();

/** @param {Element} owner @param {string} id @entry */
export function adoptFrame(owner, id) {
  frameIds.set(owner, id);
  frameOwners.set(id, new WeakRef(owner));
}

/** @param {Element} el */
export function frameIdOf(el) {
  return frameIds.get(el);
}

/** @param {string} id */
export function frameOwner(id) {
  const owner = frameOwners.get(id)?.deref();
  return owner?.isConnected ? owner : undefined;
}

/** @param {string} id @returns {boolean} @entry */
export function showsFrame(id) {
  const owner = frameOwner(id);
  return owner !== undefined && isVisible(owner) && (!sightAt(owner).hidden || isGlass(sightAt(owner)));
}

/** @returns {string[]} @entry */
export function framesShown() {
  for (const [id, owner] of frameOwners) if (!owner.deref()) frameOwners.delete(id);
  return [...frameOwners.keys()].filter(showsFrame);
}

/** @param {Int} [most] @returns {string} @entry */
export function documentTitle(most = 2000) {
  return clip(document.title, most);
}
