// Writes results as Markdown tables.

export const figure = value => value?.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 1 : 0 }) ?? '';

function withRange({ medians, ranges }, column) {
  const [least, most] = ranges[column]?.map(figure) ?? [];
  return figure(medians[column]) + (least === most ? '' : ` (${least}–${most})`);
}

const line = cells => `| ${cells.map(cell => cell.replace(/[\\|<&*_`[]/g, '\\$&')).join(' | ')} |\n`;

/** @param {import('./table.mjs').Summary} summary */
export function markdownTable({ title, columns, ratio, rows }) {
  const head = ['', ...columns, ...ratio ? [ratio] : []];
  const body = rows.map(row =>
    line([row.measure, ...columns.map(column => withRange(row, column)), ...ratio ? [row.ratio?.toFixed(2) ?? ''] : []]));
  return `## ${title}\n\n${line(head)}${line(head.map((_, i) => i ? '--:' : '---'))}${body.join('')}`;
}

/** @param {Record<string, string | number>} setting */
export const markdown = (setting, summaries) =>
  [`# Benchmarks\n\n${Object.entries(setting).map(([name, value]) => `- ${name}: ${value}\n`).join('')}`,
    ...summaries.map(markdownTable)].join('\n');
