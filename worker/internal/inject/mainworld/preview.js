// Looks inside a logged object, of which the browser shows one level. It runs in the page's own world, where the
// object lives, so it is a bundle of its own. It calls no getter, and no method or iterator of the object's.

/**
 * The browser's form of a preview.
 * @typedef {{type: string, subtype?: string, description: string, overflow?: boolean, properties: Property[], entries: Entry[]}} Preview
 * @typedef {{name: string, type: string, valuePreview?: Preview}} Property
 * @typedef {{key?: Preview, value: Preview}} Entry
 */

/** @param {number} textLength the most to give of a text @param {...unknown} logged */
export function preview(textLength, ...logged) {
  const MAX_VALUES = 100;
  const MAX_MEMBERS = 20;
  /** @type {{value: any, into: Preview, path: unknown[]}[]} Level by level, so that no branch takes all the room. */
  const unopened = [];
  let room = MAX_VALUES;

  /** @param {object} object @param {string} key */
  const own = (object, key) => Object.getOwnPropertyDescriptor(object ?? {}, key)?.value;

  /** @param {any} value @param {unknown[]} path @returns {Preview} */
  const outline = (value, path) => {
    /** @param {string} type @param {string} description @param {string} [subtype] @returns {Preview} */
    const as = (type, description, subtype) => ({
      type, subtype, description: description.slice(0, textLength).toWellFormed(), properties: [], entries: [],
    });
    if (typeof value === 'function') return as('function', 'function');
    if (typeof value !== 'object' || !value) return as(value === null ? 'null' : typeof value, String(value));
    if (path.includes(value)) return as('circular', '(circular)');
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    const name = String(own(own(Object.getPrototypeOf(value), 'constructor'), 'name') || tag);
    if (tag === 'Error') return as('error', `${name}: ${own(value, 'message') ?? ''}`);
    if (tag === 'Date') return as('date', new Date(value).toJSON() ?? 'Invalid Date');
    if (!['Object', 'Array', 'Map', 'Set'].includes(tag)) return as('other', name);
    const size = tag === 'Object' ? '' : `(${tag === 'Array' ? value.length : value.size})`;
    const into = { ...as('object', name + size, tag.toLowerCase()), overflow: true };
    unopened.push({ value, into, path: [...path, value] });
    return into;
  };

  /** @param {(typeof unopened)[0]} object */
  const open = ({ value, into, path }) => {
    const isCollection = into.subtype === 'map' || into.subtype === 'set';
    const members = isCollection ? (into.subtype === 'map' ? Map : Set).prototype.entries.call(value)
      : into.subtype === 'array' ? Array.prototype.keys.call(value) : Object.keys(value);
    let count = 0;
    for (const member of /** @type {Iterable<any>} */ (members)) {
      if (count++ === MAX_MEMBERS || room-- <= 0) return;
      if (isCollection) {
        into.entries.push({ key: into.subtype === 'map' ? outline(member[0], path) : undefined, value: outline(member[1], path) });
        continue;
      }
      const property = Object.getOwnPropertyDescriptor(value, member);
      const valuePreview = property?.get ? undefined : outline(property?.value, path);
      into.properties.push({ name: String(member).slice(0, textLength).toWellFormed(), type: 'accessor', valuePreview });
    }
    into.overflow = false;
  };

  const previews = logged.map(value => outline(value, []));
  for (const object of unopened) {
    try {
      open(object);
    } catch {
      // A proxy may refuse, and then it stays closed.
    }
  }
  return previews;
}
