// What outlives a call holds nodes weakly: a single node keeps all of a removed view alive.

/** @type {WeakMap<Node, WeakRef<any>>} */
const weakNodes = new WeakMap();

/** The node's one weak reference, which can be compared in its place. @template {Node} N @param {N} node @returns {WeakRef<N>} */
export function weakly(node) {
  let ref = weakNodes.get(node);
  if (!ref) weakNodes.set(node, ref = new WeakRef(node));
  return ref;
}

/** Those of the nodes that still exist. @template {Node} N @param {Iterable<WeakRef<N>>} refs @returns {N[]} */
export function surviving(refs) {
  return Array.from(refs, ref => ref.deref()).filter(node => node !== undefined);
}
