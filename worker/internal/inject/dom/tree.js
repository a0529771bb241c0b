// The flat tree: the DOM as it is rendered, through shadow roots and slots.
import { shadowOf } from './bridge.js';
import { getterOf, prop, rootOf } from './getter.js';

const getTag = getterOf(Element.prototype, 'localName');
const getParent = getterOf(Node.prototype, 'parentNode');
const getFirst = getterOf(Node.prototype, 'firstChild');
const getNext = getterOf(Node.prototype, 'nextSibling');
const getBefore = getterOf(Element.prototype, 'previousElementSibling');
const getAfter = getterOf(Element.prototype, 'nextElementSibling');
const { getAttribute, hasAttributes } = Element.prototype;
/** Up to this many children are copied, which costs less than making and indexing a NodeList. */
const CHILDREN_COPIED = 32;

/** @param {Element} el @param {string} name */
export function attr(el, name) {
  return getAttribute.call(el, name);
}

/** @param {Element} el */
export function firstClassOf(el) {
  return attr(el, 'class')?.trim().split(/\s/, 1)[0] ?? '';
}

/** Whether the element has no attribute, which answers many questions at once. @param {Element} el */
export function isBare(el) {
  return !hasAttributes.call(el);
}

/** @param {Element} el */
export function tagOf(el) {
  return getTag.call(el);
}

/** @param {Node} node @returns {ArrayLike<Node>} */
export function childrenOf(node) {
  if (!(node instanceof Element)) return node.childNodes;
  if (tagOf(node) === 'slot' && node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length) return assigned;
  }
  const parent = shadowOf(node) ?? node;
  const children = [];
  for (let child = getFirst.call(parent); child; child = getNext.call(child)) {
    if (children.push(child) > CHILDREN_COPIED) return prop(parent, 'childNodes');
  }
  return children;
}

/** @param {Node} node @returns {Element | null} */
export function parentOf(node) {
  const parent = getParent.call(node);
  if (!(parent instanceof Element)) return parent instanceof ShadowRoot ? parent.host : null;
  const root = shadowOf(parent);
  if (!root) return parent;
  // assignedSlot keeps a closed root's slots to itself.
  return prop(node, 'assignedSlot') ?? [...root.querySelectorAll('slot')].find(slot => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The nearest of `node` and its ancestors that passes, trying at most `levels` elements.
 * @param {Node | null} node @param {(el: Element) => unknown} test
 */
export function nearest(node, test, levels = Infinity) {
  for (let el = node instanceof Element ? node : node && parentOf(node); el && levels-- > 0; el = parentOf(el)) {
    if (test(el)) return el;
  }
  return null;
}

/**
 * Up to `reach` siblings before the element, then as many after it, each side's nearest first.
 * @param {Element} el @param {number} reach
 */
export function neighboursOf(el, reach) {
  const found = [];
  for (let at = /** @type {Element | null} */ (el), n = 0; n < reach && at && (at = getBefore.call(at)); n++) found.push(at);
  for (let at = /** @type {Element | null} */ (el), n = 0; n < reach && at && (at = getAfter.call(at)); n++) found.push(at);
  return found;
}

/** @param {Node} first @param {Node} second */
export function precedes(first, second) {
  return (first.compareDocumentPosition(second) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
}

/** @param {Node | null} node @param {Element} ancestor */
export function isWithin(node, ancestor) {
  return nearest(node, el => el === ancestor) !== null;
}

/**
 * Visits `root` and what is under it in reading order. A visitor returns false to skip a node's
 * children, or 'stop'. The stack is our own, because pages nest deeper than calls may.
 * @param {Node} root @param {(node: Node) => boolean | 'stop' | void} enter @param {(node: Node) => void} [leave]
 */
export function traverse(root, enter, leave) {
  /** @type {{parent?: Node, nodes: ArrayLike<Node>, next: number}[]} */
  const stack = [{ nodes: [root], next: 0 }];
  while (stack.length) {
    const level = stack[stack.length - 1];
    if (level.next >= level.nodes.length) {
      stack.pop();
      if (level.parent) leave?.(level.parent);
      continue;
    }
    const node = level.nodes[level.next++];
    const outcome = enter(node);
    if (outcome === 'stop') return;
    if (outcome !== false && node instanceof Element) stack.push({ parent: node, nodes: childrenOf(node), next: 0 });
  }
}

/** The elements that an id list attribute points to. @param {Element} el @param {string} name */
export function referenced(el, name) {
  const ids = attr(el, name);
  const root = ids && rootOf(el);
  if (!ids || !(root instanceof Document || root instanceof ShadowRoot)) return [];
  return ids.trim().split(/\s+/).flatMap(id => root.getElementById(id) ?? []);
}

/** The focused element, through shadow roots. */
export function focusedElement() {
  let el = document.activeElement;
  for (let inner; el && (inner = shadowOf(el)?.activeElement);) el = inner;
  return el;
}

export function pageRoot() {
  return document.body ?? document.documentElement;
}

/** The links of an image's map. @param {HTMLImageElement} image @returns {Iterable<HTMLAreaElement>} */
export function areasOf(image) {
  return [...document.querySelectorAll('map')].find(({ name }) => `#${name}` === image.useMap)?.querySelectorAll('area[href]') ?? [];
}
