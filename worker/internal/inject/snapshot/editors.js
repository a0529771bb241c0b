// Searches the lines that code editors have not drawn.
import { isSensitive, partialEditorOf, readThrough } from '../control/index.js';
import { isVisible, queryAll, squeeze, typedForm } from '../dom/index.js';
import { elementOrPage } from '../ref/index.js';

/** @import { Subject } from '../ref/index.js' */

const EDITORS_SEARCHED = 3;

/**
 * Scrolls an editor to the words, if one holds them.
 * @param {{text: string, container?: Subject}} query @returns {Promise<{found: boolean, cut: boolean}>}
 * @entry
 */
export async function scrollEditorsTo({ text, container }) {
  const root = elementOrPage(container);
  const fields = root ? [root, ...queryAll(root, 'textarea,[role=textbox],[contenteditable]')] : [];
  const editors = fields.filter(el => !isSensitive(el)).flatMap(el => partialEditorOf(el) ?? []).filter(isVisible);
  const words = typedForm(squeeze(text));
  const outcome = { found: false, cut: editors.length > EDITORS_SEARCHED };
  for (const editor of editors.slice(0, EDITORS_SEARCHED)) {
    const { isWhole } = await readThrough(editor, Infinity, drawn => outcome.found = typedForm(squeeze(drawn)).includes(words));
    if (outcome.found) return { found: true, cut: false };
    outcome.cut ||= !isWhole;
  }
  return outcome;
}
