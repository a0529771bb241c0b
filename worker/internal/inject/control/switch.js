// A switch without a name goes by the first words of the row that it ends.
import { boxOf, hasWords, isRendered, listens, nearest, parentOf, precedes, queryAll, squeeze, tagOf, visibleText } from '../dom/index.js';
import { markupWordOf } from './hint.js';
import { labelsOf } from './label.js';
import { CELL_ROLES, roleOf } from './role.js';

const SWITCH_WORDS = /toggle|switch|check|bookmark|\bstar\b|favou?rite|heart|\bpin\b/i;
const ROW = { levels: 3, height: 160, chars: 400, nameChars: 80 };
const CONTROLS = 'a[href],button,input:not([type=hidden]),select,textarea,[role=button],[role=switch],[role=checkbox]';

/** @param {Element} el @param {string} role */
function isSwitch(el, role) {
  return role === 'checkbox' || role === 'switch' || (role === 'generic' || role === 'button') && SWITCH_WORDS.test(markupWordOf(el));
}

/** Whether the words mean something else: a click on them, or another control beside them. @param {Element} row @param {Element} face */
function isShared(row, face) {
  return CELL_ROLES.has(roleOf(row)) || roleOf(row) !== '' && roleOf(row) !== 'listitem' ||
    getComputedStyle(row).cursor === 'pointer' || listens(row) || [...queryAll(row, CONTROLS)].some(other => !face.contains(other));
}

/** @param {Element} el @param {string} role */
export function switchCaptionOf(el, role) {
  if (!isSwitch(el, role)) return '';
  const face = labelsOf(el).find(label => label.contains(el)) ?? el;
  let isBlocked = false;
  const row = nearest(parentOf(face), up => (isBlocked ||= tagOf(up) === 'body' || isShared(up, face)) || hasWords(up.textContent ?? ''),
    ROW.levels);
  if (!row || isBlocked || boxOf(row).height > ROW.height || !isRendered(row)) return '';
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (precedes(face, texts.currentNode) && hasWords(texts.currentNode.nodeValue ?? '')) return '';
  const twins = [...queryAll(row, tagOf(el))]
    .filter(other => other !== el && !face.contains(other) && isSwitch(other, roleOf(other) || role));
  const text = twins.some(other => !other.textContent?.trim() && !other.contains(el)) ? '' : visibleText(row, { limit: ROW.chars });
  const [first] = text.split('\n');
  return text.length <= ROW.chars && first.length <= ROW.nameChars ? squeeze(first) : '';
}
