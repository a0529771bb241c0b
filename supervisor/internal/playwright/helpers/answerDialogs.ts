import { type BrowserContext, type Dialog } from '@playwright/test';

/** Accepts alerts, and gives each question the next of the answers in the list that it returns. */
export function answerDialogs(context: BrowserContext, acceptsOthers = false) {
  const answers: ((dialog: Dialog) => Promise<void>)[] = [];
  context.on('dialog', dialog => {
    const answer = dialog.type() === 'alert' ? undefined : answers.shift();
    if (answer) return answer(dialog);
    return acceptsOthers || dialog.type() === 'beforeunload' ? dialog.accept(dialog.defaultValue()) : dialog.dismiss();
  });
  return answers;
}
