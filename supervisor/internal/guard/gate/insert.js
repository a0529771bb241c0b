/**
 * Puts a credential into `this` if, at this very moment, it may go there. Checking and inserting are
 * one task in a world that neither the page nor the worker has touched. Keys are events that are sent to the
 * element, because the browser's own go to whatever has taken the focus meanwhile.
 *
 * @this {Node}
 * @param {string} value
 * @param {{anywhere: boolean, origin: string, top: string, field: 'password' | 'line' | 'any', deadline: number,
 *   keys: {Name: string, Code: string, Text: string, Number: number, Shifted: boolean}[] | null}} rules
 * @param {...Node} boxes those that follow it, if it may be the first of a code's
 * @returns {Promise<'done' | 'late' | 'origin' | 'gone' | 'field' | 'locked' | 'focus' | 'interrupted' | 'changed'>}
 */
async function insert(value, rules, ...boxes) {
  const keys = rules.keys ?? [];
  const isCode = boxes.length > 0 && boxes.length + 1 >= keys.length;
  const fields = isCode ? [this, ...boxes].slice(0, keys.length) : [this];
  if (!fields.every(field => field instanceof HTMLElement)) return 'field';
  const controlOf = (/** @type {HTMLElement} */ el) => (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement ? el : null);

  /** @param {HTMLElement} field */
  const fits = field => {
    if (!(field instanceof HTMLInputElement)) return rules.field === 'any' && (controlOf(field) !== null || field.isContentEditable);
    if (rules.field === 'password') return field.type === 'password';
    return ['password', 'text', 'email', 'tel', 'number', 'search', 'url'].includes(field.type);
  };

  /** @param {HTMLElement} field */
  const objection = field => {
    if (Date.now() > rules.deadline) return 'late';
    if (field.ownerDocument !== document || !field.isConnected) return 'gone';
    const ancestors = location.ancestorOrigins;
    const top = ancestors.length > 0 ? ancestors[ancestors.length - 1] : self.origin;
    if (!rules.anywhere && (self.origin !== rules.origin || top !== rules.top)) return 'origin';
    if (!fits(field)) return 'field';
    return controlOf(field)?.readOnly || controlOf(field)?.matches(':disabled') ? 'locked' : null;
  };

  /** It climbs from the field, because a closed shadow root cannot be entered from above. @param {Element} node @returns {boolean} */
  const hasFocus = node => {
    const root = /** @type {Document | ShadowRoot} */ (node.getRootNode());
    return root.activeElement === node && (!(root instanceof ShadowRoot) || hasFocus(root.host));
  };

  /** Any handler of the page may have changed anything. @param {HTMLElement} field */
  const obstacle = field => objection(field) ?? (hasFocus(field) ? null : 'focus');

  /** @param {HTMLElement} field */
  const enter = field => {
    const before = objection(field);
    if (before) return before;
    field.focus();
    if (controlOf(field)) controlOf(field)?.select();
    else getSelection()?.selectAllChildren(field);
    return obstacle(field);
  };

  /** @param {HTMLElement} field @param {string} type @param {typeof keys[0]} key @returns {boolean} whether the page let it pass */
  const send = (field, type, key) => {
    const charCode = type === 'keypress' ? key.Text.charCodeAt(0) : 0;
    const keyCode = charCode || key.Number;
    const bubbling = { bubbles: true, cancelable: true, composed: true, view: window };
    return field.dispatchEvent(
      new KeyboardEvent(type, { ...bubbling, key: key.Name, code: key.Code, shiftKey: key.Shifted, charCode, keyCode, which: keyCode }));
  };

  /**
   * The text goes in whole, with the last key: a page that sends or shows each state of its field would else give away
   * beginnings of a secret, which are not hidden.
   * @param {HTMLElement} field @param {string} text @param {typeof keys} pressed @returns {boolean} whether all went to the field
   */
  const write = (field, text, pressed) => {
    let passed = pressed.length ? '' : text;
    for (const [i, key] of pressed.entries()) {
      if (i > 0) send(field, 'keyup', pressed[i - 1]);
      if (obstacle(field)) return false;
      if (send(field, 'keydown', key) && send(field, 'keypress', key)) passed += [...text][i];
    }
    // A page that cancels a key may enter its character itself, and move on.
    if (passed && obstacle(field)) return false;
    if (passed) Document.prototype.execCommand.call(document, 'insertText', false, passed);
    if (pressed.length) send(field, 'keyup', pressed[pressed.length - 1]);
    return true;
  };

  if (!fields.every(fits)) return objection(fields[0]) ?? 'field';
  let held = '';
  for (const [i, field] of fields.entries()) {
    // The page moves on to the next box when it has drawn this one.
    if (i > 0) await new Promise(resolve => setTimeout(resolve));
    const refusal = enter(field);
    if (refusal) return i > 0 ? 'interrupted' : refusal;
    if (!write(field, isCode ? [...value][i] : value, isCode ? [keys[i]] : keys)) return 'interrupted';
    if (isCode) await undefined; // A framework may put the value back in a microtask.
    held += controlOf(field)?.value ?? field.innerText;
  }
  const exact = fields[0] instanceof HTMLInputElement && fields[0].type === 'password';
  // A code or a phone number may be regrouped as it is typed.
  const bare = (/** @type {string} */ text) => text.replace(/[\s().-]/g, '');
  return held === value || (!exact && bare(held) === bare(value)) ? 'done' : 'changed';
}
