import { type BrowserContext, type Page } from '@playwright/test';

/** The oldest tab that is not among the known ones, once it has loaded. */
export async function nextPopup(context: BrowserContext, known: Page[]) {
  const popup = context.pages().find(page => !known.includes(page)) ?? await context.waitForEvent('page');
  await popup.waitForLoadState();
  return popup;
}
