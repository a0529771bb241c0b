// Whether a row's changed text is its status. Any other text may be all that tells two records apart.
import { attr, own, parentOf } from '../dom/tree.js';
import { nodeOfWord } from './words.js';

const STATES = `new open closed draft ready done todo to.do active inactive idle busy away online offline live up down on off ok
  healthy unhealthy error warning success successful failure complete read unread sent paid unpaid due overdue available unavailable
  valid invalid public private yes no pending running waiting starting stopping loading saving syncing processing building deploying
  uploading failing passing progress review hold transit stock started stopped paused queued scheduled completed finished failed
  passed succeeded cancell?ed approved rejected declined accepted confirmed verified enabled disabled blocked locked suspended expired
  archived published deployed merged resolved assigned invited submitted saved unsaved synced processed shipped delivered refunded
  connected disconnected`;
const STATUS = new RegExp(String.raw`^\P{L}*((not|in|on|under|out of) )?(${STATES.split(/\s+/).join('|')})\P{L}*$`, 'iu');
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
  for (let el = node && parentOf(node); el && el !== row && own(el, 'textContent')?.trim() === after; el = parentOf(el)) {
    if (MARK.test(`${attr(el, 'class')} ${attr(el, 'data-testid')}`) || /^(status|state)$/i.test(columnOf(el))) return true;
  }
  return false;
}
