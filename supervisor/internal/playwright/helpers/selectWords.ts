import { expect, type Locator } from '@playwright/test';

/** Selects words within an element or a field. */
export async function selectWords(within: Locator, words: string) {
  await expect.poll(() => within.evaluate((root, words) => {
    if (root instanceof HTMLInputElement || root instanceof HTMLTextAreaElement) {
      const at = root.value.indexOf(words);
      root.focus();
      root.setSelectionRange(at, at + words.length);
      return at >= 0;
    }
    const places: [Node, number][] = [];
    let text = '';
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      const node = walker.currentNode as Text;
      if (!node.parentElement?.checkVisibility()) continue;
      for (const { 0: char, index } of node.data.matchAll(/\S/g)) {
        text += char;
        places.push([node, index]);
      }
    }
    const letters = words.replace(/\s/g, '');
    const at = text.indexOf(letters);
    if (at < 0) return false;
    const [[first, start], [last, end]] = [places[at], places[at + letters.length - 1]];
    first.parentElement!.closest<HTMLElement>('[contenteditable]')?.focus();
    getSelection()!.setBaseAndExtent(first, start, last, end + 1);
    last.parentElement!.dispatchEvent(new MouseEvent('mouseup', { bubbles: true }));
    return true;
  }, words), `the page shows ${words}`).toBe(true);
}
