import { expect, type Locator } from '@playwright/test';

/** Moves a slider by its arrow keys to a number, or to the words that it shows. */
export async function slide(slider: Locator, value: string) {
  const now = async () => Number(await slider.getAttribute('aria-valuenow'));
  const isThere = async () => await now() === Number(value) || await slider.getAttribute('aria-valuetext') === value;
  if (Number.isNaN(Number(value))) await slider.press('Home');
  const key = await now() > Number(value) ? 'ArrowDown' : 'ArrowUp';
  while (!await isThere()) {
    const before = await now();
    await slider.press(key);
    await expect.poll(now, `the slider moves on towards ${value}`).not.toBe(before);
  }
}
