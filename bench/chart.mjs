// Draws a table as a static SVG: a panel of bars for each measure, each on a scale of its own.
import { figure } from './markdown.mjs';

// There is no background, and a page's theme need not be the system's. So these have a contrast of over 4 to both white and near black.
const INK = '#777777', OURS = '#2a78e4', THEIRS = '#8b949e';
const PANELS_ACROSS = 2, PANEL_WIDTH = 420, LABEL_WIDTH = 150, BAR_WIDTH = 200, LINE = 18, TOP = 36;

const text = (x, y, words, attributes = '') =>
  `<text x="${x}" y="${y}" ${attributes}>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</text>`;

function panel({ measure, medians }, columns, ours) {
  const longest = Math.max(...Object.values(medians));
  return text(0, 12, measure, 'font-size="13" font-weight="700"') + columns.map((column, i) => {
    const y = (i + 1) * LINE + 13, value = medians[column], stress = column === ours ? `fill="${OURS}" font-weight="700"` : '';
    const label = text(LABEL_WIDTH - 8, y, column, `text-anchor="end" ${stress}`);
    if (value === undefined) return label + text(LABEL_WIDTH, y, 'not offered', 'font-style="italic"');
    const width = Math.max(1, Math.round(value / longest * BAR_WIDTH));
    const bar = `<rect x="${LABEL_WIDTH}" y="${y - 10}" width="${width}" height="12" rx="2" fill="${column === ours ? OURS : THEIRS}"/>`;
    return label + bar + text(LABEL_WIDTH + width + 6, y, figure(value), stress);
  }).join('');
}

/**
 * @param {import('./table.mjs').Summary} summary
 * @param {string} ours the column to stress
 */
export function chart({ title, columns, rows }, ours) {
  const panelHeight = (columns.length + 2) * LINE;
  const width = PANELS_ACROSS * PANEL_WIDTH, height = TOP + Math.ceil(rows.length / PANELS_ACROSS) * panelHeight;
  const panels = rows.map((row, i) =>
    `<g transform="translate(${i % PANELS_ACROSS * PANEL_WIDTH + 4} ${TOP + Math.floor(i / PANELS_ACROSS) * panelHeight})">` +
    `${panel(row, columns, ours)}</g>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
 role="img" aria-label="${title}"
 font-family="system-ui, Helvetica, Arial, sans-serif" font-size="12" fill="${INK}">
${text(4, 16, `${title}: medians. Shorter is better, and each panel has its own scale.`, 'font-size="13"')}
${panels.join('\n')}
</svg>
`;
}
