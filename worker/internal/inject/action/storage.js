// Reads and changes the document's localStorage and sessionStorage.
import { clip, Problem } from '../dom/index.js';

const ITEMS_READ = 200;
/** Far more is read of a value than is shown, so that a token in it is known by its whole shape. */
const VALUE_CHARS = { listed: 10_000, named: 200_000 };
const NAME_CHARS = 4096;

/**
 * @typedef {{URL: string, Items: {Kind: string, Name: string, Value: string, Chars: Int}[], Omitted: Int, Cleared: Int}} Stored
 *   @go protocol.Stored
 */

/** @param {string} kind */
function areaOf(kind) {
  try {
    const area = kind === 'local' ? localStorage : sessionStorage;
    if (area) return area;
  } catch {
    // Its origin is opaque.
  }
  throw new Problem('ACTION_FAILED', 'This page has no storage: it is blank, sandboxed or an error page.', 'Navigate to the site first.');
}

/**
 * @param {{action: string, kinds: string[], name: string | null, value: string | null}} call
 * @returns {Stored}
 * @entry
 */
export function useStorage({ action, kinds, name, value }) {
  // An entry may be named like a method.
  const { getItem, key, removeItem, setItem } = Storage.prototype;
  /** @type {Stored} */
  const stored = { URL: location.href, Items: [], Omitted: 0, Cleared: 0 };
  for (const kind of kinds) {
    const area = areaOf(kind);
    try {
      if (action === 'set') setItem.call(area, name ?? '', value ?? '');
    } catch {
      throw new Problem('LIMIT_EXCEEDED', `The page's ${kind} storage has no room for that.`, 'Clear some of it, or set a shorter value.');
    }
    const all = Array.from({ length: Reflect.get(Storage.prototype, 'length', area) }, (_, i) => key.call(area, i) ?? '');
    const names = all.filter(each => each === (name ?? each)).sort();
    if (action === 'clear') {
      for (const each of names) removeItem.call(area, each);
      stored.Cleared += names.length;
      continue;
    }
    for (const each of names.slice(0, ITEMS_READ)) {
      const held = getItem.call(area, each) ?? '';
      const start = clip(held, name === null ? VALUE_CHARS.listed : VALUE_CHARS.named);
      stored.Items.push({ Kind: kind, Name: clip(each, NAME_CHARS).toWellFormed(), Value: start.toWellFormed(), Chars: held.length });
    }
    stored.Omitted += Math.max(0, names.length - ITEMS_READ);
  }
  return stored;
}
