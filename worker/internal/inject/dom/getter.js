// A form's fields shadow its properties by name, so an element is read through its prototype.

/**
 * For what every walk reads of every node: a getter that is called directly is several times
 * quicker than one looked up on elements of many classes.
 * @template {Node} N @template {keyof N} K @param {N} prototype @param {K} key @returns {(this: N) => N[K]}
 */
export function getterOf(prototype, key) {
  return /** @type {any} */ (prototype).__lookupGetter__(key);
}

/** @type {Map<string, (this: Element) => any>} */
const elementGetters = new Map();

/** @template {keyof Element} K @param {Node} node @param {K} key @returns {Element[K]} */
export function prop(node, key) {
  if (!(node instanceof Element)) return /** @type {Element} */ (node)[key];
  let get = elementGetters.get(key);
  if (!get) elementGetters.set(key, get = getterOf(Element.prototype, key));
  return get.call(node);
}

/** A detached node's root is an element, which can be searched too. @param {Node} node */
export function rootOf(node) {
  return /** @type {Document | ShadowRoot} */ (Node.prototype.getRootNode.call(node));
}

/** @param {Element} el @param {string} css */
export function query(el, css) {
  return Element.prototype.querySelector.call(el, css);
}

/** @param {Element} el @param {string} css */
export function queryAll(el, css) {
  return Element.prototype.querySelectorAll.call(el, css);
}

/** The start of a list that may be too long to copy. @template T @param {ArrayLike<T>} list @param {number} count @returns {T[]} */
export function firstOf(list, count) {
  return Array.prototype.slice.call(list, 0, count);
}
