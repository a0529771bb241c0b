// Reads what the development builds of React, Vue and Svelte note on an element. Only the page's own world sees that.
// It takes names and places, and never props or state.

/** @typedef {{name: string, file?: string, line?: number, stack?: string, tag?: string}} Written a component, and a place in it */

const COMPONENTS_KEPT = 12;
const LEVELS = 50;
const TEXT_CHARS = 8000;

/** @param {any} type @returns {string} */
function reactName(type) {
  return type?.displayName || type?.name || (type?.render || type?.type ? reactName(type.render ?? type.type) : '');
}

/** React 19 keeps the stack at which an element was made, and React 18 the place that the compiler gave. @param {any} el */
function ofReact(el) {
  const key = Object.keys(el).find(name => name.startsWith('__reactFiber$'));
  /** @type {Written[]} */
  const found = [];
  for (let fiber = key && el[key]; fiber?._debugOwner && found.length < COMPONENTS_KEPT; fiber = fiber._debugOwner) {
    const { _debugOwner: owner, _debugSource: source, _debugStack: made } = fiber;
    const name = reactName(owner.type ?? owner) || 'Anonymous';
    found.push({ name, file: source?.fileName, line: source?.lineNumber, stack: (made ?? fiber.debugStack)?.stack });
  }
  return found;
}

/** @param {string | undefined} file */
function nameOfFile(file) {
  return file?.match(/([^/\\]+)\.\w+$/)?.[1] ?? 'Anonymous';
}

/** Vue knows only the file. A slot's content belongs to the component that wrote it. @param {any} el @param {Element} inspected */
function ofVue(el, inspected) {
  /** @type {Written[]} */
  const found = [];
  let tag = inspected.localName;
  let instance = el.__vnode?.ctx ?? el.__vueParentComponent ?? el.__vue__;
  for (; instance && found.length < COMPONENTS_KEPT; instance = instance.vnode?.ctx ?? instance.parent ?? instance.$parent) {
    const { __file: file, __name, name } = instance.type ?? instance.$options;
    found.push({ name: name ?? __name ?? nameOfFile(file), file, tag });
    tag = found[found.length - 1].name;
  }
  return found;
}

/** @param {any} el */
function ofSvelte({ __svelte_meta: meta }) {
  if (!meta?.loc) return [];
  // Svelte 4, which also gives an offset, counts lines from 0.
  const places = [{ file: meta.loc.file, line: meta.loc.line + Number('char' in meta.loc) }];
  for (let up = meta.parent; up && places.length < COMPONENTS_KEPT; up = up.parent) if (up.type === 'component') places.push(up);
  return places.map(({ file, line }) => ({ name: nameOfFile(file), file, line }));
}

/** @this {Element} @returns {string} JSON */
export function components() {
  /** @type {Written[]} */
  let found = [];
  // What a script or a template of static markup made has no note, so it goes by the nearest element that has.
  for (let el = /** @type {any} */ (this), levels = LEVELS; el && !found.length && levels--; el = el.parentNode ?? el.host) {
    found = [ofReact(el), ofVue(el, this), ofSvelte(el)].find(list => list.length) ?? [];
  }
  const marks = [this.id, ...this.classList].filter(Boolean).slice(0, COMPONENTS_KEPT);
  const words = this.childElementCount ? '' : this.textContent?.trim();
  // A text that is too long is left out, since a cut could go through a secret.
  return JSON.stringify({ found, marks, words }, (_, value) => (typeof value === 'string' && value.length > TEXT_CHARS ? '' : value));
}
