// Which of a page's words may change: by themselves, or on a fresh copy of its app.
import { anyOf } from '../dom/index.js';

/** Lower is less likely to change. */
export const VOLATILITY = { stable: 0, numbered: 1, counted: 2, transient: 3 };

const CLOCK = anyOf([
  /\b\d{1,2}:\d\d:\d\d(\.\d+)?( ?[ap]m)?/,
  /\b(\d+|an?|a few) ?(s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?) ago\b/,
  /(?<=\bin |\()(\d+ ?(s|secs?|seconds?)\b|\d{1,2}:\d\d)/,
  /\bjust now\b|^now$/,
], 'gi');
const MOMENT = anyOf([
  /\b\d{1,2}:\d\d\b|\b\d{4}-\d\d-\d\d|\b\d{1,2}[./]\d{1,2}[./]\d{2,4}\b/,
  /\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d{1,4}\b/,
  /\bago\b|^(today|yesterday|last (week|month|year))$/,
], 'i');
const GENERATED = /\d{6}|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,}\b|\b(?=\w*\d\w*\d)(?=\w*[a-z])\w{16,}\b/i;
const TALLY = /\(\d[\d,.]*\+?\)|^[\d\s,.%+]+$|(^|\s)\d[\d,.]*[k%+]? \p{L}|\s\d{1,3}[k+]?$/u;
/** After a word, only what follows a verb or stands before a tally's noun. "Order 12 details" is about order 12. */
const COUNTED = String.raw`(?<=\b(ha(s|ve)|are|with|and|[Ff]ound|\p{L}{3,}ed) )(?=[\d,.]+ \p{Ll})|` +
  String.raw`(?=[\d,.]+(%| (items?|results?|files?|rows?|times?|new|unread|selected|left|remaining|more)\b))`;
/** A short number counts something, unless it is part of an id or a date, or numbers the word before it, as in "Step 1 of 3". */
const COUNT = anyOf([
  /(?<=\()\d[\d,.]*(?=\))|(?<=\p{Sc} ?)\d[\d,.]*/u,
  new RegExp(String.raw`(?<![\p{L}#\d][-_/#]?|\d[.,])((?<!\p{L} )|(?<=\b(is|of|Showing) )|${COUNTED})\d{1,3}([,.]\d+)*(?![-/]?\d)`, 'u'),
], 'gu');
const NUMBER = /(?<![\p{L}#][-_/#]?\d*)\d[\d,.:]*|⏱/gu;

/** These never name a record. The others may, as a folder is called Public. */
export const COMMON_STATES = `paid unpaid active inactive read unread published pending open closed new draft done shipped delivered
  failed due overdue approved rejected canceled cancelled refunded complete completed processing enabled disabled yes no`.split(/\s+/);
const OTHER_STATES = `ready todo to.do idle busy away online offline live up down on off ok healthy unhealthy error warning success
  successful failure sent available unavailable valid invalid public private running waiting starting stopping loading saving syncing
  building deploying uploading failing passing progress review hold transit stock started stopped paused queued scheduled finished passed
  succeeded declined accepted confirmed verified blocked locked suspended expired archived deployed merged resolved assigned invited
  submitted saved unsaved synced processed connected disconnected`.split(/\s+/);
const STATES = [...COMMON_STATES, ...OTHER_STATES].join('|');
export const STATUS = new RegExp(String.raw`^\P{L}*((not|in|on|under|out of) )?(${STATES})\P{L}*$`, 'iu');

/**
 * The text with a mark in place of what may tick: its clocks, those and its counts, or all numbers but those within an id.
 * @param {string} text @param {'clocks' | 'counts' | 'numbers'} [ticking]
 */
export function stable(text, ticking = 'clocks') {
  // Most words have nothing that could tick, and the patterns are slow to compile.
  if (!/[\d#⏱]|ago|now/i.test(text)) return text;
  const timeless = text.replace(CLOCK, '⏱');
  if (ticking === 'clocks') return timeless;
  return timeless.replace(ticking === 'counts' ? COUNT : NUMBER, '#').replace(/(?<=# \p{Ll}+)s\b/gu, '');
}

/** @param {string} words */
export function volatilityOf(words) {
  if (stable(words) !== words || MOMENT.test(words) || GENERATED.test(words)) return VOLATILITY.transient;
  if (TALLY.test(words)) return VOLATILITY.counted;
  return /\d/.test(words) ? VOLATILITY.numbered : VOLATILITY.stable;
}

/** The words before the first that may change, if there are any. @param {string} words @param {number} most characters */
export function stableStart(words, most) {
  const parts = words.slice(0, most).split(' ').slice(0, words.length > most ? -1 : undefined);
  const end = parts.findIndex((_, i) => volatilityOf(parts.slice(0, i + 1).join(' ')) !== VOLATILITY.stable);
  const start = parts.slice(0, end < 0 ? undefined : end).join(' ');
  return /\p{L}{2}/u.test(start) ? start : '';
}

/** Whether a person wrote this id or class, not a framework or a build. @param {string | null} token @returns {token is string} */
export function isHandWritten(token) {
  return token !== null && /^[a-z][a-z_-]{1,60}$/i.test(token) && !/[A-Z]{2}[a-z]|[A-Z][a-z][A-Z]|^(css|sc)-/.test(token);
}
