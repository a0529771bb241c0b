import { type Page, type Request } from '@playwright/test';

/** Runs an input, then gives the requests that it causes up to 10 s to be answered. */
export async function settled(page: Page, input: () => Promise<void>) {
  const open = new Set<Request>();
  const begin = (request: Request) => open.add(request);
  const end = (request: Request) => open.delete(request);
  page.on('request', begin).on('requestfinished', end).on('requestfailed', end);
  await input();
  const deadline = Date.now() + 10_000;
  do await new Promise(resolve => setTimeout(resolve, 300));
  while (open.size && Date.now() < deadline && !page.isClosed());
  page.off('request', begin).off('requestfinished', end).off('requestfailed', end);
}
