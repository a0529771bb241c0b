import { type Locator } from '@playwright/test';

/** Chooses options of a native list, or of one that the page draws. */
export async function choose(list: Locator, values: string[]) {
  if (await list.evaluate(el => el instanceof HTMLSelectElement)) return void await list.selectOption(values);
  await list.click({ force: true });
  for (const name of values) await list.page().getByRole('option', { name, exact: true }).click();
}
