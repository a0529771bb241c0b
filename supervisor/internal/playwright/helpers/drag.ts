import { type Locator, type Page } from '@playwright/test';

/** Presses at the first stop, and lets go at the last. It moves in steps, which many lists need and dragTo does not make. */
export async function drag(page: Page, stops: (Locator | { x: number, y: number })[], holdMs = 0) {
  for (const [i, stop] of stops.entries()) {
    if (!('x' in stop)) await stop.scrollIntoViewIfNeeded();
    const { x, y, width, height } = 'x' in stop ? { ...stop, width: 0, height: 0 } : (await stop.boundingBox())!;
    await page.mouse.move(x + width / 2, y + height / 2 + (i && height ? 2 : 0), { steps: i ? 12 : 1 });
    if (i === 0) await page.mouse.down();
    await page.waitForTimeout(i ? 100 : holdMs);
  }
  await page.mouse.up();
}
