// Answers mainworld/desktop.js, and tells the worker what a page asks of the desktop.
import { isActing, onHookMessage } from '../dom/index.js';

/** @type {{tabreinDesktop?: (text: string) => void}} */
const world = /** @type {any} */ (globalThis);

/** @type {boolean | undefined} Unset until something is pressed here. */
let wasPersonLast;
/** Set while a person has taken over from afar. The desktop is not theirs. */
let lent = false;
for (const type of ['pointerdown', 'keydown']) {
  addEventListener(type, event => { if (event.isTrusted) wasPersonLast = !isActing() && !lent; }, true);
}

export const isLent = () => lent;

/** @param {boolean} isOn */
export function setLent(isOn) {
  lent = isOn;
}

/** False once a person at a visible browser has pressed something here, and until the next action. @returns {boolean} @entry */
export function isUnattended() {
  if (!world.tabreinDesktop || isActing()) return Boolean(world.tabreinDesktop);
  // Pages print through a hidden frame of their own.
  if (wasPersonLast === undefined && frameElement) return /** @type {any} */ (parent).tabrein?.isUnattended?.() ?? true;
  return !wasPersonLast;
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
