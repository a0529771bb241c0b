// While one call only reads, the page cannot change, so what was worked out about a node holds.
import { parentOf } from './tree.js';

/** @type {Map<Node, any>[] | undefined} */
let kept;
let kinds = 0;

/** Runs `read`, which must not wait or change the page. @template T @param {() => T} read */
export function withMemo(read) {
  if (kept) return read();
  kept = [];
  try {
    return read();
  } finally {
    kept = undefined;
  }
}

/**
 * `work`, done once for each node during `withMemo`, and else each time.
 * @template {Node} N @template T @param {(node: N) => T} work @returns {(node: N) => T}
 */
export function oncePerNode(work) {
  const kind = kinds++;
  return node => {
    if (!kept) return work(node);
    const known = kept[kind] ??= new Map();
    let answer = known.get(node);
    if (answer === undefined) known.set(node, answer = work(node));
    return answer;
  };
}

/**
 * What `read` finds on an element or else its nearest ancestor; '' if on none. During `withMemo`
 * no ancestor is read twice.
 * @param {(el: Element) => string | null} read @returns {(el: Element) => string}
 */
export function inherited(read) {
  const kind = kinds++;
  return el => {
    const known = kept && (kept[kind] ??= new Map());
    const path = [];
    let answer;
    for (let up = /** @type {Element | null} */ (el); up && (answer = known?.get(up) ?? read(up)) === null; up = parentOf(up)) {
      path.push(up);
    }
    answer ??= '';
    for (let i = 1; known && i < path.length; i++) known.set(path[i], answer);
    return answer;
  };
}
