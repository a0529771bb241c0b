import { type Page } from '@playwright/test';

/** The errors that the page's scripts have logged or thrown since it loaded. */
export async function errorsOf(page: Page) {
  const logged = await page.consoleMessages({ filter: 'since-navigation' });
  const thrown = await page.pageErrors({ filter: 'since-navigation' });
  return [
    ...logged.filter(message => message.type() === 'error').map(message => message.text()),
    ...thrown.map(error => `Uncaught ${error.name}: ${error.message}`),
  ].filter(text => !text.startsWith('Failed to load resource'));
}
