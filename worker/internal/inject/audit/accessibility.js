// Runs axe-core, which the worker has loaded into this world.
import { clip, squeeze } from '../dom/index.js';
import { worstOf } from './finding.js';

/** @import { Faults } from './finding.js' */

/** @typedef {{element?: Element, impact: string, any: {message: string}[]}} AxeNode */
/** @typedef {{violations: {id: string, help: string, nodes: AxeNode[]}[]}} AxeResults */

const IMPACTS = ['minor', 'moderate', 'serious', 'critical'];
/** These judge a whole page, which a frame is not. */
const PAGE_RULES = ['bypass', 'document-title', 'html-has-lang', 'landmark-one-main', 'page-has-heading-one', 'region'];

/** @returns {boolean} @entry */
export function hasAxe() {
  return typeof Object.getOwnPropertyDescriptor(globalThis, 'axe')?.value?.run === 'function';
}

/** @returns {Promise<Faults>} @entry */
export async function auditAccessibility() {
  const { axe } = /** @type {any} */ (globalThis);
  // It takes no orders from other frames, and fetches nothing.
  axe.configure({ allowedOrigins: [] });
  const rules = Object.fromEntries(window === top ? [] : PAGE_RULES.map(id => [id, { enabled: false }]));
  /** @type {AxeResults} */
  const { violations } = await axe.run(document, { rules, iframes: false, preload: false, elementRef: true, resultTypes: ['violations'] });
  return worstOf(violations.flatMap(({ id, help, nodes }) => nodes.map(({ element, impact, any }) => {
    const figures = id === 'color-contrast' && any[0] ? `. ${clip(squeeze(any[0].message), 220)}` : '';
    return { rule: id, weight: IMPACTS.indexOf(impact), el: element, says: `(${impact}): ${help}${figures}` };
  })));
}
