import { type Page } from '@playwright/test';

/** Runs a script in the page: an expression, a function, or a function's body. */
export async function runScript(page: Page, source: string) {
  await page.evaluate(async source => {
    const compile = (body: string) => (0, eval)(`async () => {${body}\n}`);
    let script;
    try {
      script = compile(`return (${source.replace(/[\s;]+$/, '')}\n)`);
    } catch {
      script = compile(source);
    }
    const value = await script();
    if (typeof value === 'function') await value();
  }, source);
}
