// Tells the amounts in a text from its clocks, dates and other numbers.
import { squeeze } from '../dom/index.js';

/** A secret that has an amount's digits in it must be whole in what goes with them, to be recognised. */
const AROUND_AMOUNT = 256;
const AMOUNT_SIDE = 40;

/** Made on first use, since few pages are ever asked. */
function amountPatterns() {
  const names = [...Intl.supportedValuesOf('currency'), 'BTC|ETH|kr|zł|Kč|Ft|Rs|руб',
    '(?:[Dd]ollar|[Ee]uro|[Pp]ound|[Cc]redit|[Pp]oint)s?'];
  const currency = String.raw`(?:\p{Sc}|[円元원]|(?<!\p{L})(?:${names.join('|')})(?!\p{L}))`;
  const after = (/** @type {string} */ words) => new RegExp(String.raw`(?<!\p{L})(?:${words})(?!\p{L})[^\d\n]{0,25}\n?\P{L}{0,3}$`, 'iu');
  return {
    number: /\d+(?:[.,'’:]\d+|[ \xa0\u202f]\d{3}\b)*/g,
    time: /^ ?(ms|s|m|h|d|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?)\b/i,
    // In "20 € 59", the sign is the first number's.
    signBefore: new RegExp(String.raw`[-−]?(?:${currency}[-−]?|(?<!\d\s?)${currency}\.?\s[-−]?)$`, 'u'),
    signAfter: new RegExp(String.raw`^\s?${currency}(?!\d)`, 'u'),
    total: after('total|totale|due|to pay|summe|gesamt|gesamtbetrag|importe|итого|合计|合計'),
    label: after('subtotal|amount|sum|price|cost|fee|balance|qty|quantity|×'),
  };
}

/** @type {ReturnType<typeof amountPatterns> | undefined} */
let madeAmountPatterns;

/**
 * @param {string} text
 * @param {'totals' | 'sums' | 'counts'} which each takes in those before it. A count is the 3 of "3 files".
 */
export function amountsIn(text, which) {
  const patterns = madeAmountPatterns ??= amountPatterns();
  const amounts = [];
  for (const { 0: number, index } of text.matchAll(patterns.number)) {
    const end = index + number.length;
    const before = text.slice(Math.max(0, index - AMOUNT_SIDE), index);
    const after = text.slice(end, end + AMOUNT_SIDE);
    const isTotal = patterns.total.test(before);
    if (which === 'totals' && !isTotal) continue;
    const lead = before.match(patterns.signBefore)?.[0] ?? '';
    const trail = lead ? '' : after.match(patterns.signAfter)?.[0] ?? '';
    if (number.includes(':') || !lead && patterns.time.test(after)) continue;
    const isSum = isTotal || lead || trail || /\d[.,]\d\d$/.test(number) || patterns.label.test(before);
    if (isSum || which === 'counts' && /^ \p{L}/u.test(after)) {
      const sign = lead ? '' : before.match(/(?<![\p{L}\d])[-−]$/u)?.[0] ?? '';
      const around = text.slice(Math.max(0, index - AROUND_AMOUNT), end + AROUND_AMOUNT).toWellFormed();
      amounts.push({ Text: squeeze(sign + lead + number + trail), Number: number, Around: around });
    }
  }
  return amounts;
}
