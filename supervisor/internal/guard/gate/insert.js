/**
 * Puts a credential into `this` if, at this very moment, it may go there. Checking and inserting are
 * one task in a world that neither the page nor the worker has touched.
 *
 * @this {Node}
 * @param {string} value
 * @param {{anywhere: boolean, origin: string, top: string, field: 'password' | 'line' | 'any', deadline: number}} rules
 * @returns {'done' | 'late' | 'origin' | 'gone' | 'field' | 'locked' | 'focus' | 'changed'}
 */
function insert(value, rules) {
  const field = this;
  if (!(field instanceof HTMLElement)) return 'field';
  const control = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field : null;

  const fits = () => {
    if (!(field instanceof HTMLInputElement)) return rules.field === 'any' && (control !== null || field.isContentEditable);
    if (rules.field === 'password') return field.type === 'password';
    return ['password', 'text', 'email', 'tel', 'number', 'search', 'url'].includes(field.type);
  };

  const objection = () => {
    if (Date.now() > rules.deadline) return 'late';
    if (field.ownerDocument !== document || !field.isConnected) return 'gone';
    const ancestors = location.ancestorOrigins;
    const top = ancestors.length > 0 ? ancestors[ancestors.length - 1] : self.origin;
    if (!rules.anywhere && (self.origin !== rules.origin || top !== rules.top)) return 'origin';
    if (!fits()) return 'field';
    return control && (control.readOnly || control.matches(':disabled')) ? 'locked' : null;
  };

  // It climbs from the field, because a closed shadow root cannot be entered from above.
  const hasFocus = () => {
    for (let /** @type {Element} */ node = field; ;) {
      const root = /** @type {Document | ShadowRoot} */ (node.getRootNode());
      if (root.activeElement !== node) return false;
      if (!(root instanceof ShadowRoot)) return true;
      node = root.host;
    }
  };

  const before = objection();
  if (before) return before;
  field.focus();
  if (control) control.select();
  else getSelection()?.selectAllChildren(field);
  // The page's focus handlers have run, and may have changed anything.
  const after = objection();
  if (after) return after;
  if (!hasFocus()) return 'focus';

  const exact = field instanceof HTMLInputElement && field.type === 'password';
  Document.prototype.execCommand.call(document, 'insertText', false, value);
  const held = control ? control.value : field.innerText;
  // A code or a phone number may be regrouped as it is typed.
  const bare = (/** @type {string} */ text) => text.replace(/[\s().-]/g, '');
  return held === value || (!exact && bare(held) === bare(value)) ? 'done' : 'changed';
}
