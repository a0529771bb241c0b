import { type Locator } from '@playwright/test';

/** What a control holds. A list answers to its options' values, and to their labels. */
export function valuesOf(control: Locator) {
  return control.evaluateAll(all => all.flatMap(el => {
    if (el instanceof HTMLSelectElement) {
      const chosen = Array.from(el.selectedOptions);
      return [chosen.map(option => option.value).join(', '), chosen.map(option => option.label).join(', ')];
    }
    if (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) return [el.value];
    const shown = (el.querySelector<HTMLElement>('.view-lines') ?? el as HTMLElement).innerText.replace(/\u00a0/g, ' ').trim();
    return [el.getAttribute('aria-valuetext') ?? el.getAttribute('aria-valuenow') ?? shown];
  }));
}
