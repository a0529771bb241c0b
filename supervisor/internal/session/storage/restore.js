/**
 * Writes this origin's localStorage and IndexedDB.
 *
 * @param {string} input JSON of an Origin
 * @returns {Promise<string>}
 */
async function restore(input) {
  const saved = JSON.parse(input);
  if (self.origin !== saved.origin) throw new DOMException('the tab shows another origin', 'SecurityError');
  const typedArrays = new Map(Object.entries({
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  }));
  const unknownForm = () => new DOMException('a value has an unknown form', 'DataError');

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const result = request => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  /** @param {string} base64 */
  const bytes = base64 => Uint8Array.from(atob(base64), c => c.charCodeAt(0)).buffer;

  /** @param {any} form */
  const decodeLeaf = form => {
    if ('v' in form) return form.v === 'undefined' ? undefined : form.v === 'null' ? null : Number(form.v);
    if ('bi' in form) return BigInt(form.bi);
    if ('d' in form) return new Date(form.d ?? NaN);
    if ('r' in form) return new RegExp(form.r.p, form.r.f);
    if ('e' in form) return Object.assign(new Error(form.e.m), { name: form.e.n, stack: form.e.s });
    if ('ab' in form) return bytes(form.ab.b);
    /** @type {(new (buffer: ArrayBuffer) => unknown) | undefined} */
    const type = typedArrays.get(form.ta?.k);
    if (!type) throw unknownForm();
    return new type(bytes(form.ta.b));
  };

  /** @param {any} form */
  const fromEarlier = form => {
    const tag = ['a', 's', 'o', 'm'].find(name => name in form);
    if (!tag) return ['leaf'];
    return [tag, ...tag === 'a' || tag === 's' ? form[tag] : form[tag].flatMap((/** @type {any} */ { k, v }) => [k, v])];
  };

  /**
   * Containers are ["a", …], ["o", …], ["m", …] or ["s", …], numbered as they appear. Playwright
   * 1.65 and earlier write {a, id} and so on, with {k, v} for each entry.
   * @param {unknown} root
   */
  const decoded = root => {
    const containers = new Map();
    /** @type {(form: any) => any} */
    const decode = form => {
      if (typeof form !== 'object' || form === null) return form;
      if ('ref' in form) return containers.get(form.ref);
      const [tag, ...parts] = Array.isArray(form) ? form : fromEarlier(form);
      if (tag === 'leaf') return decodeLeaf(form);
      /** @type {any} */
      const made = tag === 'a' ? [] : tag === 'o' ? {} : tag === 'm' ? new Map() : tag === 's' ? new Set() : null;
      if (!made) throw unknownForm();
      containers.set(form.id ?? containers.size + 1, made);
      for (let i = 0; i < parts.length; i++) {
        const part = decode(parts[i]);
        if (tag === 'a') made.push(part);
        else if (tag === 's') made.add(part);
        else if (tag === 'm') made.set(part, decode(parts[++i]));
        // Not by assignment, which would take "__proto__" for the prototype.
        else Object.defineProperty(made, part, { value: decode(parts[++i]), enumerable: true, writable: true, configurable: true });
      }
      return made;
    };
    return decode(root);
  };

  /**
   * Fills the database as it is made, so that it appears whole or not at all.
   * @param {string} name
   * @param {any} database
   */
  const make = async (name, { version, stores }) => {
    const opening = indexedDB.open(name, version);
    let problem;
    opening.onupgradeneeded = () => {
      try {
        for (const { name, autoIncrement, keyPath, keyPathArray, indexes, records } of stores ?? []) {
          const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
          for (const index of indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
          for (const record of records ?? []) {
            store.put('value' in record ? record.value : decoded(record.valueEncoded), record.key ?? decoded(record.keyEncoded));
          }
        }
      } catch (error) {
        problem = error;
        opening.transaction?.abort();
      }
    };
    try {
      (await result(opening)).close();
    } catch (error) {
      throw problem ?? error;
    }
  };

  const existing = new Set((await indexedDB.databases()).map(db => db.name));
  for (const database of saved.indexedDB ?? []) {
    if (existing.has(database.name)) {
      // A trial first, so that a damaged file does not cost a profile the database that it had.
      const trial = `tabrein-trial-${Math.random()}`;
      await make(trial, database);
      await Promise.all([trial, database.name].map(name => result(indexedDB.deleteDatabase(name))));
    }
    await make(database.name, database);
  }
  for (const { name, value } of saved.localStorage ?? []) localStorage.setItem(name, value);
  return '';
}
