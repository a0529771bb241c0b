// Samples by row and column, and their medians.
import { createRequire } from 'node:module';

/** Counts o200k tokens. */
export const tokens = text => createRequire(import.meta.url)('gpt-tokenizer/encoding/o200k_base').encode(text).length;

export function expectText(reply, wanted) {
  if (!reply.includes(wanted)) throw new Error(`the reply lacks "${wanted}": ${reply.slice(0, 500)}`);
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Each round's median. */
function ofRounds(values, rounds) {
  const size = Math.ceil(values.length / rounds);
  return Array.from({ length: Math.ceil(values.length / size) }, (_, i) => median(values.slice(i * size, (i + 1) * size)));
}

/** @typedef {{ title: string, of: (medians: Record<string, number>) => number }} Ratio a last column, made from the others */

export class Table {
  /** @type {Record<string, Record<string, number[]>>} */
  #samples = {};

  /**
   * @param {string} title
   * @param {string[]} columns
   * @param {Ratio} [ratio]
   */
  constructor(title, columns, ratio) { Object.assign(this, { title, columns, ratio }); }

  add(row, column, value) { ((this.#samples[row] ??= {})[column] ??= []).push(value); }

  /** Times work, which counts only if its reply has the wanted text. */
  async time(row, column, wanted, work) {
    const begin = performance.now(), reply = await work(), took = performance.now() - begin;
    expectText(reply, wanted);
    this.add(row, column, took);
    return reply;
  }

  /**
   * @typedef {ReturnType<Table['summary']>} Summary
   * @param {number} rounds each has added as many samples
   */
  summary(rounds) {
    const rows = Object.entries(this.#samples).map(([measure, samples]) => {
      const byColumn = of => Object.fromEntries(Object.entries(samples).map(([column, values]) => [column, of(ofRounds(values, rounds))]));
      const medians = byColumn(median), ranges = byColumn(values => [Math.min(...values), Math.max(...values)]);
      const ratio = this.ratio?.of(medians);
      return { measure, medians, ranges, ratio: Number.isFinite(ratio) ? ratio : undefined, samples };
    });
    const hasRatio = rows.some(row => row.ratio !== undefined);
    return { title: this.title, columns: this.columns, ratio: hasRatio ? this.ratio.title : undefined, rows };
  }
}
