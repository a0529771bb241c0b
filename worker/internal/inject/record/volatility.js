// How likely a page's words are to change: by themselves, or on a fresh copy of its app.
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

/** @param {string} text */
export function withoutClocks(text) {
  return text.replace(CLOCK, '⏱');
}

/** @param {string} words */
export function volatilityOf(words) {
  if (withoutClocks(words) !== words || MOMENT.test(words) || GENERATED.test(words)) return VOLATILITY.transient;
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
