import { type Page } from '@playwright/test';

/** Gathers a line for each request from now on, and another, with its status, once it is answered. */
export function watchRequests(page: Page) {
  const lines: string[] = [];
  page.on('request', request => lines.push(`${request.method()} ${request.url()}`));
  page.on('response', response => lines.push(`${response.request().method()} ${response.url()} ${response.status()}`));
  return lines;
}
