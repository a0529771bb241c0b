// Turns any value into bounded JSON. It runs in the page's own world, where the value lives, so it is a
// bundle of its own.

/**
 * @param {any} result @param {boolean} call the result is a function to be called first
 * @param {number} room in bytes @param {Element[]} element
 */
export async function describe(result, call, room, ...element) {
  const MAX_DEPTH = 12;
  const MAX_NODE_TEXT = 80;
  const encoder = new TextEncoder();
  /** @type {unknown[]} */
  const path = [];
  let truncated = false;

  const CUT_CONTEXT = 512;
  const CUT_MARK = /…⟦[\da-f]*:⟧/g;

  /** Ends a text with the mark that package cut describes. @param {string} text @param {number} at */
  const cutAt = (text, at) => {
    const head = text.slice(0, at).replace(/[\ud800-\udbff]$/, '');
    const earlier = [...text.matchAll(CUT_MARK)].find(mark => mark.index + mark[0].length > at);
    // A cut near an earlier one would lose the text that followed that.
    if (earlier && earlier.index < at + MAX_NODE_TEXT) return text.slice(0, earlier.index + earlier[0].length);
    const after = encoder.encode(text.slice(head.length, head.length + CUT_CONTEXT).split('…⟦')[0]).slice(0, CUT_CONTEXT);
    return `${head}…⟦${[...after].map(byte => (byte + 256).toString(16).slice(1)).join('')}:⟧`;
  };

  /** @param {string} json */
  const spend = json => {
    room -= encoder.encode(json.replace(CUT_MARK, '…')).length + 1;
    return json;
  };

  /** @param {string} text */
  const quote = text => {
    const encode = (/** @type {string} */ part) => JSON.stringify(part.toWellFormed());
    let length = Math.min(text.length, Math.max(room, 16));
    while (length > 16 && encoder.encode(encode(text.slice(0, length))).length > room) length = Math.floor(length * 0.9);
    if (length === text.length) return spend(encode(text));
    truncated = true;
    room = 0;
    return encode(cutAt(text, length));
  };

  /** @param {string} text */
  const brief = text => {
    const line = text.slice(0, 100_000).replace(/\s+/g, ' ').trim();
    return line.length > MAX_NODE_TEXT ? cutAt(line, MAX_NODE_TEXT) : line;
  };

  /** @param {any} node */
  const markup = node => {
    if (node.nodeType !== 1) return `${node.nodeName} ${brief(node.nodeValue ?? '')}`.trim();
    const hidesValue = node.type === 'password' || node.type === 'hidden';
    const attributes = [...node.attributes].filter(a => !hidesValue || a.name !== 'value').map(a => ` ${a.name}="${brief(a.value)}"`);
    return `<${node.localName}${attributes.join('')}>${brief(node.textContent)}`;
  };

  /** @template T @param {Iterable<T>} items @param {(item: T) => string} write @param {string} more */
  const join = (items, write, more) => {
    const parts = [];
    room -= 2;
    for (const item of items) {
      if (room <= 0) {
        truncated = true;
        parts.push(more);
        break;
      }
      parts.push(write(item));
    }
    return parts.join(',');
  };

  /** @param {Iterable<[string, () => unknown]>} members */
  const object = members => {
    const seen = new Set();
    return `{${join(members, ([key, get]) => {
      let name = quote(key);
      while (seen.has(name)) name = name.slice(0, -1) + '\'"';
      seen.add(name);
      return `${name}:${write(get)}`;
    }, '"… more":"…"')}}`;
  };

  /** @param {any} value @param {string[]} first @returns {Iterable<[string, () => unknown]>} */
  function* membersOf(value, first) {
    for (const key of first) yield [key, () => value[key]];
    // The browser's own objects keep their data in getters that they inherit.
    for (const key in value) {
      if (!first.includes(key) && (Object.hasOwn(value, key) || !isMethod(value, key))) yield [key, () => value[key]];
    }
  }

  /** @param {any} value @param {string} key */
  const isMethod = (value, key) => {
    try {
      return typeof value[key] === 'function';
    } catch {
      return false;
    }
  };

  /** Kinds are told by their tags, so that the objects of other frames count. @param {any} value */
  const compound = value => {
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    if (tag === 'Window' && path.length > 1 || tag === 'Promise') return quote(`[${tag}]`);
    if (tag === 'RegExp' || tag === 'String') return quote(String(value));
    if (tag === 'ArrayBuffer') return quote(`[ArrayBuffer of ${value.byteLength} bytes]`);
    if (typeof value.nodeType === 'number' && typeof value.cloneNode === 'function') return quote(markup(value));
    if (tag === 'Error') return object(membersOf(value, ['name', 'message', ...'cause' in value ? ['cause'] : []]));
    if (tag === 'DOMException') return object([['name', () => value.name], ['message', () => value.message]]);
    if (!Array.isArray(value) && typeof value.toJSON === 'function') return write(() => value.toJSON());
    // As members, the values of secret keys can be recognised and hidden.
    const isKeyed = ['Map', 'Headers', 'URLSearchParams', 'FormData'].includes(tag);
    if (isKeyed && value.keys().take(room + 1).every((/** @type {unknown} */ key) => typeof key === 'string')) {
      return object(value.entries().map((/** @type {[string, unknown]} */ [key, item]) => [key, () => item]));
    }
    if (typeof value[Symbol.iterator] === 'function') return `[${join(value, item => write(() => item), '"…"')}]`;
    return object(membersOf(value, []));
  };

  /** @param {() => any} get @returns {string} */
  const write = get => {
    const depth = path.length;
    try {
      const value = get();
      if (value === null || typeof value === 'boolean' || Number.isFinite(value)) return spend(String(value));
      if (value === undefined) return quote('[undefined]');
      if (typeof value === 'bigint') return quote(`${value}n`);
      if (typeof value === 'function') return quote(`[function ${value.name}]`);
      if (typeof value !== 'object') return quote(String(value));
      if (path.includes(value)) return quote('[circular]');
      if (depth >= MAX_DEPTH) {
        truncated = true;
        return quote('…');
      }
      path.push(value);
      return compound(value);
    } catch (error) {
      return quote(`[threw ${brief(String(error))}]`);
    } finally {
      path.length = depth;
    }
  };

  const value = await (call ? result.call(element[0], ...element) : result);
  const json = value === undefined ? '' : write(() => value);
  return (truncated ? '1' : '0') + json;
}
