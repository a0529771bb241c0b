import { expect, type Locator } from '@playwright/test';

/** Waits until only its own widget lies over a field. A forced click would go through anything, such as a list that is closing. */
export async function uncovered(field: Locator) {
  await expect(field).toBeEnabled();
  await field.scrollIntoViewIfNeeded();
  const isClear = () => field.evaluate(el => {
    const { x, y, width, height } = el.getBoundingClientRect();
    const root = el.getRootNode() as Document | ShadowRoot;
    const top = root.elementFromPoint(x + width / 2, y + height / 2);
    if (!top || 'host' in root && root.host.contains(top) || top.closest('label')?.control === el) return true;
    let widget: Element | null = el;
    while (widget && !widget.contains(top)) widget = widget.parentElement;
    return widget !== null && widget !== document.body && widget.getBoundingClientRect().height <= 1.5 * height + 40;
  });
  // A list that shrinks as it closes may be back at full size for its last frame.
  let since = Date.now();
  await expect.poll(async () => {
    if (!await isClear()) since = Date.now();
    return Date.now() - since;
  }, { message: 'something else covers the field', intervals: [50] }).toBeGreaterThan(300);
}
