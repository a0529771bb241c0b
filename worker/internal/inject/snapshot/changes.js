// Notes which nodes changed since the last look, so that a diff finds them beyond its budget.
import { prop, surviving, weakly } from '../dom/index.js';

const CHANGES_KEPT = 500;
/** An attribute on something bigger, such as a class on the body, marks nothing. */
const SMALL_ELEMENT = 100;

/** @type {Set<WeakRef<Node>>} */
let changedNodes = new Set();

/** @param {MutationRecord[]} records */
function noteRecords(records) {
  for (const { type, target, addedNodes } of records) {
    if (changedNodes.size >= CHANGES_KEPT) return;
    if (type === 'characterData') noteChange(target);
    else if (addedNodes.length) addedNodes.forEach(noteChange);
    else if (target instanceof Element && isSmall(target)) noteChange(target);
  }
}

/** @param {Element} el */
function isSmall(el) {
  return !Element.prototype.getElementsByTagName.call(el, '*').item(SMALL_ELEMENT);
}

const changeObserver = new MutationObserver(noteRecords);

/** @param {Node} node */
export function noteChange(node) {
  if (changedNodes.size < CHANGES_KEPT) changedNodes.add(weakly(node));
}

/** @param {Node} root */
export function watchChanges(root) {
  changeObserver.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

/** Whether so much has changed that not all of it was noted. */
export function changesOverflowed() {
  noteRecords(changeObserver.takeRecords());
  return changedNodes.size >= CHANGES_KEPT;
}

/** @param {boolean} forget start afresh after this */
export function changedSinceLastLook(forget) {
  noteRecords(changeObserver.takeRecords());
  const nodes = new Set(surviving(changedNodes).filter(node => prop(node, 'isConnected')));
  if (forget) changedNodes = new Set();
  return nodes;
}
