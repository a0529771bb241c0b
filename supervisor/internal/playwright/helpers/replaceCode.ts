import { type Locator } from '@playwright/test';

/** Pastes over a code editor's text. Typing would have it indent lines and close brackets. */
export async function replaceCode(editor: Locator, text: string) {
  await editor.click();
  const input = editor.locator(':focus');
  await input.press('ControlOrMeta+a');
  if (!text) return input.press('Backspace');
  await input.evaluate((el, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    el.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}
