// Answers mainworld/desktop.js, and tells the worker what a page asks of the desktop.
import { isActing, onHookMessage } from '../dom/index.js';

/** @type {{tabreinDesktop?: (text: string) => void}} */
const world = /** @type {any} */ (globalThis);

let wasPersonLast = false;
for (const type of ['pointerdown', 'keydown']) {
  addEventListener(type, event => { if (event.isTrusted) wasPersonLast = !isActing(); }, true);
}

/** False once a person at a visible browser has pressed something here, and until the next action. */
export function isUnattended() {
  return Boolean(world.tabreinDesktop) && (isActing() || !wasPersonLast);
}

/** @typedef {{type: string, data: string, isFile?: boolean}} ClipboardPart a file's data is in base64 */
/**
 * @typedef {{kind: string, name?: string, parts?: ClipboardPart[], isActive?: boolean, origin?: string}} DesktopRequest
 *   kind: prompt, write or read. name: a prompt's. isActive: the page has just had input
 */

/** @param {DesktopRequest} request @entry */
export function askDesktop(request) {
  world.tabreinDesktop?.(JSON.stringify({ ...request, origin }));
}

onHookMessage('unattended', isUnattended);
onHookMessage('prompt', name => askDesktop({ kind: 'prompt', name }));
