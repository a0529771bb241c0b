// Whether a row's changed text is its status. Any other text may be all that tells two records apart.
import { attr, parentOf, prop } from '../dom/index.js';
import { nodeOfWord } from './words.js';

/** These never name a record. The others may, as a folder is called Public. */
export const COMMON_STATES = `paid unpaid active inactive read unread published pending open closed new draft done shipped delivered
  failed due overdue approved rejected canceled cancelled refunded complete completed processing enabled disabled yes no`.split(/\s+/);
const OTHER_STATES = `ready todo to.do idle busy away online offline live up down on off ok healthy unhealthy error warning success
  successful failure sent available unavailable valid invalid public private running waiting starting stopping loading saving syncing
  building deploying uploading failing passing progress review hold transit stock started stopped paused queued scheduled finished passed
  succeeded declined accepted confirmed verified blocked locked suspended expired archived deployed merged resolved assigned invited
  submitted saved unsaved synced processed connected disconnected`.split(/\s+/);
const STATUS = new RegExp(String.raw`^\P{L}*((not|in|on|under|out of) )?(${[...COMMON_STATES, ...OTHER_STATES].join('|')})\P{L}*$`, 'iu');
const MARK = /(?<![a-z])(status|state|badge)(?![a-z=])|Status/;

/** The heading of a table cell's column. @param {Element} el */
function columnOf(el) {
  return el instanceof HTMLTableCellElement ? el.closest('table')?.rows[0]?.cells[el.cellIndex]?.textContent?.trim() ?? '' : '';
}

/**
 * Both are common words for a state, or the page calls their place a status.
 * @param {Element} row @param {string} before @param {string} after
 */
export function isNewStatus(row, before, after) {
  if (STATUS.test(before) && STATUS.test(after)) return true;
  const node = nodeOfWord(row, after);
  for (let el = node && parentOf(node); el && el !== row && prop(el, 'textContent')?.trim() === after; el = parentOf(el)) {
    if (MARK.test(`${attr(el, 'class')} ${attr(el, 'data-testid')}`) || /^(status|state)$/i.test(columnOf(el))) return true;
  }
  return false;
}
