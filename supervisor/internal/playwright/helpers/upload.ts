import { type Locator } from '@playwright/test';

/** Gives files to an input, or to the chooser that a button opens. */
export async function upload(control: Locator, files: string | string[]) {
  if (await control.evaluate(el => el.matches('input[type=file], label'))) return control.setInputFiles(files);
  const chooser = control.page().waitForEvent('filechooser');
  await control.click();
  await (await chooser).setFiles(files);
}
