// Notes which nodes changed since the last look, so that a diff finds them beyond its budget.
import { prop, surviving, weakly } from '../dom/index.js';
import { noteTouch } from './alerts.js';
import { watchMotion } from './motion.js';

const CHANGES_KEPT = 500;
const FEW_CHANGES = 10;
/** An attribute on something bigger, such as a class on the body, marks nothing. */
const SMALL_ELEMENT = 100;

/** @type {Set<WeakRef<Node>>} */
let changedNodes = new Set();

/** Of one batch of mutations, so many of the first and of the last are searched for alerts. */
const RECORDS_SEARCHED = 50;
let isPageWatched = false;
let hasBigChange = false;

/** @param {MutationRecord[]} records */
function noteRecords(records) {
  for (const { type, target, addedNodes } of records.toSpliced(RECORDS_SEARCHED, records.length - 2 * RECORDS_SEARCHED)) {
    if (type !== 'childList' || addedNodes.length) noteTouch(addedNodes.length === 1 ? addedNodes[0] : target, type !== 'attributes');
  }
  for (const { type, target, addedNodes } of records) {
    if (changedNodes.size >= CHANGES_KEPT) return;
    if (type === 'characterData') noteChange(target);
    else if (addedNodes.length) addedNodes.forEach(noteChange);
    else if (target instanceof Element && isSmall(target)) noteChange(target);
    else hasBigChange ||= type === 'attributes';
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
  watchMotion(root);
}

/** A batch may pass through a page that no snapshot shows, and that greets it with an alert. */
export function watchPage() {
  if (!isPageWatched && document.documentElement) noteTouch(document.documentElement, false);
  isPageWatched = true;
  watchChanges(document);
}

/** Whether so much has changed that not all of it was noted. */
export function changesOverflowed() {
  noteRecords(changeObserver.takeRecords());
  return changedNodes.size >= CHANGES_KEPT;
}

/** Whether the noted nodes may be too many for one diff, or may lack something big that has come to show. */
export function wasRestructured() {
  return hasBigChange || changedNodes.size > FEW_CHANGES || surviving(changedNodes).some(node => node instanceof Element && !isSmall(node));
}

/** @param {boolean} forget start afresh after this */
export function changedSinceLastLook(forget) {
  noteRecords(changeObserver.takeRecords());
  const nodes = new Set(surviving(changedNodes).filter(node => prop(node, 'isConnected')));
  if (forget) [changedNodes, hasBigChange] = [new Set(), false];
  return nodes;
}
