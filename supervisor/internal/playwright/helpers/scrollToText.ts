import { expect, type Page } from '@playwright/test';

/** Scrolls the page's lists a screen at a time, until one of them has drawn the text. */
export async function scrollToText(page: Page, text: string) {
  await expect.poll(async () => {
    for (const frame of page.frames()) if (await frame.getByText(text).filter({ visible: true }).count()) return true;
    for (const frame of page.frames()) {
      await frame.locator('*').evaluateAll(all => all.filter(el => el.scrollHeight > el.clientHeight + 1).map(el => ({ el, top: el.scrollTop }))
        .filter(({ el }) => el === document.scrollingElement || /auto|scroll/.test(getComputedStyle(el).overflowY))
        .forEach(({ el, top }) => {
          const isAtEnd = top + el.clientHeight >= el.scrollHeight - 1;
          el.scrollTo({ top: isAtEnd ? 0 : top + el.clientHeight * 0.85, behavior: 'instant' });
        }));
    }
    return false;
  }, { message: `a list shows ${text}`, intervals: [50], timeout: 0 }).toBe(true);
}
