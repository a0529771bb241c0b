import { type BrowserContext } from '@playwright/test';

/** The tabs that have the words in their title or address. */
export async function listPages(context: BrowserContext, words = '') {
  const pages = context.pages();
  const texts = await Promise.all(pages.map(async page => `${await page.title()} ${page.url()}`.toLowerCase()));
  return pages.filter((_, i) => texts[i].includes(words.toLowerCase()));
}
