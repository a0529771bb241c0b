/**
 * Reads this origin's localStorage and IndexedDB, and changes neither.
 *
 * @param {string} input JSON of {origin, room, maxDepth}
 * @returns {Promise<string>} JSON of a Collected
 */
async function collect(input) {
  /** @type {{origin: string, room: number, maxDepth: number}} */
  let { origin, room, maxDepth } = JSON.parse(input);
  if (self.origin !== origin) throw new DOMException('the tab shows another origin', 'SecurityError');
  const batchSize = 500;
  const typedArrays = Object.entries({
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  });
  class Unwritable extends Error {}

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = request => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  /** @param {unknown} value */
  const sizeOf = value => new TextEncoder().encode(JSON.stringify(value)).length + 1;

  /** @param {Uint8Array} bytes */
  const base64 = bytes => {
    let text = '';
    for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return btoa(text);
  };

  /**
   * The form of a value that holds no others, if JSON has none.
   * @param {any} value
   */
  const encodeLeaf = value => {
    if (Object.is(value, -0)) return { v: '-0' };
    if (value === undefined || typeof value === 'number' && !Number.isFinite(value)) return { v: String(value) };
    if (typeof value === 'bigint') return { bi: String(value) };
    if (value instanceof Date) return { d: value.toJSON() ?? 'Invalid Date' };
    if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
    if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack ?? '' } };
    if (value instanceof ArrayBuffer) return { ab: { b: base64(new Uint8Array(value)) } };
    const kind = typedArrays.find(([, type]) => value instanceof type);
    return kind && { ta: { b: base64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k: kind[0] } };
  };

  /**
   * Returns {[field]: root} if JSON can hold it, and else its encoded form.
   * @param {'key' | 'value'} field
   * @param {unknown} root
   */
  const written = (field, root) => {
    const ids = new Map();
    let plain = true;
    /** @type {(value: any, depth: number) => unknown} */
    const encode = (value, depth) => {
      const special = ids.has(value) ? { ref: ids.get(value) } : encodeLeaf(value);
      if (special) plain = false;
      if (special || typeof value !== 'object' || value === null) return special ?? value ?? { v: 'null' };
      if (depth > maxDepth) throw new Unwritable();
      ids.set(value, ids.size + 1);
      /** @type {(tag: string, parts: unknown[]) => unknown[]} */
      const tagged = (tag, parts) => [tag, ...parts.map(part => encode(part, depth + 1))];
      if (Array.isArray(value)) return tagged('a', [...value]);
      if (Object.getPrototypeOf(value) === Object.prototype) return tagged('o', Object.entries(value).flat());
      plain = false;
      if (value instanceof Map) return tagged('m', [...value].flat());
      if (value instanceof Set) return tagged('s', [...value]);
      throw new Unwritable();
    };
    const encoded = encode(root, 0);
    return plain ? { [field]: root } : { [`${field}Encoded`]: encoded };
  };

  /** @param {IDBObjectStore | IDBIndex} source */
  const pathOf = ({ keyPath }) => Array.isArray(keyPath) ? { keyPathArray: keyPath } : { keyPath: keyPath ?? undefined };

  /**
   * Reads in batches, so that a store far over the limit is never read whole.
   * @param {IDBObjectStore} store
   * @param {{left: number, unwritable: number}} tally
   */
  const readStore = async (store, tally) => {
    const indexes = [...store.indexNames].map(name => store.index(name))
      .map(index => ({ name: index.name, ...pathOf(index), multiEntry: index.multiEntry, unique: index.unique }));
    const read = { name: store.name, autoIncrement: store.autoIncrement, ...pathOf(store), indexes, records: /** @type {object[]} */ ([]) };
    tally.left -= sizeOf(read);
    /** @type {IDBKeyRange | null} */
    let rest = null;
    while (tally.left >= 0) {
      /** @type {[IDBValidKey[], unknown[]]} */
      const [keys, values] = await Promise.all([result(store.getAllKeys(rest, batchSize)), result(store.getAll(rest, batchSize))]);
      for (let i = 0; i < keys.length && tally.left >= 0; i++) {
        try {
          const record = { ...store.keyPath === null && written('key', keys[i]), ...written('value', values[i]) };
          tally.left -= sizeOf(record);
          read.records.push(record);
        } catch (error) {
          if (!(error instanceof Unwritable)) throw error;
          tally.unwritable++;
        }
      }
      if (keys.length < batchSize) break;
      rest = IDBKeyRange.lowerBound(keys.at(-1), true);
    }
    return read;
  };

  /**
   * Returns null for a database that was deleted since it was listed.
   * @param {string} name
   * @returns {Promise<IDBDatabase | null>}
   */
  const openExisting = name => {
    const opening = indexedDB.open(name);
    opening.onupgradeneeded = () => opening.transaction?.abort();
    return result(opening).catch(error => error.name === 'AbortError' ? null : Promise.reject(error));
  };

  // By index, since an item may be named as a method is.
  const items = Array.from({ length: localStorage.length }, (_, i) => localStorage.key(i) ?? '').sort()
    .map(name => ({ name, value: localStorage.getItem(name) ?? '' }));
  const found = { origin, localStorage: items, indexedDB: /** @type {object[]} */ ([]), oversized: 0, unwritable: 0 };
  room -= sizeOf(found);
  for (const { name = '' } of await indexedDB.databases()) {
    const db = await openExisting(name);
    if (!db) continue;
    try {
      const names = [...db.objectStoreNames], tally = { left: room - sizeOf(name) - 64, unwritable: 0 }, stores = [];
      // One transaction, so that the stores agree with each other.
      const reading = names.length > 0 ? db.transaction(names) : null;
      for (const store of names) if (reading) stores.push(await readStore(reading.objectStore(store), tally));
      if (tally.left < 0) {
        found.oversized++;
        continue;
      }
      room = tally.left;
      found.unwritable += tally.unwritable;
      found.indexedDB.push({ name, version: db.version, stores });
    } finally {
      db.close();
    }
  }
  return JSON.stringify(found);
}
