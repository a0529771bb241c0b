// Builds and updates elements. A string is only ever set as text.

/** @typedef {Node | string} Child */
/** @typedef {{el: HTMLElement, update: () => void}} Part a piece of the page, which brings itself up to date */

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Record<string, string>} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const el = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) el.setAttribute(name, value);
  el.append(...children);
  return el;
}

/**
 * The second click of a double one does nothing, since another button may have taken the first's place.
 * @param {Child} label @param {() => unknown} press @param {Record<string, string>} [attributes]
 */
export function button(label, press, attributes = {}) {
  const el = h('button', { type: 'button', ...attributes }, label);
  el.addEventListener('click', event => { if (event.detail < 2 || el.classList.contains('repeats')) press(); });
  return el;
}

const ICONS = {
  back: 'M10 3 5 8l5 5', forward: 'm6 3 5 5-5 5', reload: 'M13 8a5 5 0 1 1-1.6-3.7M13 2v3h-3', close: 'm4 4 8 8m0-8-8 8',
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ['svg', 'path'].map(tag => document.createElementNS('http://www.w3.org/2000/svg', tag));
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', ICONS[name]);
  svg.append(path);
  return svg;
}

/** @param {number} size */
export function logo(size) {
  return h('img', { src: new URL('icon.svg', import.meta.url).href, alt: '', width: String(size), height: String(size) });
}

/** Leaves a selection alone if nothing has changed, and hides what has no text. @param {HTMLElement} el @param {string} text */
export function setText(el, text) {
  if (el.textContent !== text) el.textContent = text;
  el.hidden = text === '';
}

/**
 * Returns what makes a parent show a list. An item keeps its part, and so its focus, for as long as its key is there.
 * @template T @param {HTMLElement} parent @param {(item: T) => string | number} keyOf
 * @param {(item: T) => {el: HTMLElement, update?: (item: T) => void}} make
 * @returns {(items: T[]) => void}
 */
export function listIn(parent, keyOf, make) {
  /** @type {Map<string | number, ReturnType<typeof make>>} */
  let parts = new Map();
  return items => {
    const before = parts;
    parts = new Map(items.map(item => [keyOf(item), before.get(keyOf(item)) ?? make(item)]));
    for (const [key, part] of before) {
      if (parts.has(key)) continue;
      if (part.el.contains(document.activeElement)) document.querySelector('main')?.focus({ preventScroll: true });
      part.el.remove();
    }
    [...parts.values()].forEach((part, i) => {
      if (parent.children[i] !== part.el) parent.insertBefore(part.el, parent.children[i] ?? null);
      part.update?.(items[i]);
    });
  };
}

/** @param {string} time */
export function ago(time) {
  const seconds = Math.max(0, (Date.now() - Date.parse(time)) / 1000);
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  return seconds < 3600 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

/** @param {number} n @param {string} noun */
export function counted(n, noun) {
  return `${n} ${noun}${n === 1 ? '' : 's'}`;
}

const TOAST_MS = 8000;
export const toasts = h('div', { class: 'toasts', role: 'alert' });

/** Says what went wrong. @param {unknown} problem */
export function toast(problem) {
  const text = problem instanceof Error ? problem.message : String(problem);
  if (toasts.lastElementChild?.textContent === text) return;
  const el = toasts.appendChild(h('p', {}, text));
  setTimeout(() => el.remove(), TOAST_MS);
}
