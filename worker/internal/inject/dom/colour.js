// Colours, as numbers to compare and as words to show.

/** @typedef {[number, number, number, number]} Colour red, green and blue to 255, and alpha to 1 */

const COLOURS_KEPT = 2000;
const EXACT_NAMES = new Map(Object.entries({
  '000000': 'black', ffffff: 'white', 808080: 'gray', c0c0c0: 'silver', ff0000: 'red', 800000: 'maroon', ffa500: 'orange',
  ffd700: 'gold', ffff00: 'yellow', 808000: 'olive', '00ff00': 'lime', '008000': 'green', '008080': 'teal', '00ffff': 'cyan',
  '0000ff': 'blue', '000080': 'navy', 800080: 'purple', ff00ff: 'magenta', ffc0cb: 'pink', a52a2a: 'brown',
}));
/** @type {[number, string][]} Each word reaches up to its angle on the colour wheel. */
const HUES = [[14, 'red'], [42, 'orange'], [68, 'yellow'], [165, 'green'], [192, 'cyan'], [255, 'blue'], [300, 'purple'], [342, 'pink']];
/** Channels that lie closer together make a gray. */
const LEAST_CHROMA = 32;

/** @type {Map<string, Colour>} */
const parsed = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let palette;

/** A computed colour keeps its own space, such as oklch, and only painting converts it. @param {string} css @returns {Colour} */
function painted(css) {
  palette ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!palette) return [0, 0, 0, 0];
  palette.fillStyle = 'transparent';
  palette.fillStyle = css;
  palette.clearRect(0, 0, 1, 1);
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** What is no colour, such as `none`, is transparent. @param {string} css a computed value @returns {Colour} */
export function colourOf(css) {
  let colour = parsed.get(css);
  if (colour) return colour;
  const [red, green, blue, alpha = 1] = css.startsWith('rgb') ? (css.match(/[\d.]+/g) ?? []).map(Number) : [0, 0, 0, 0];
  colour = /^(ok|l[ac]|color)/.test(css) ? painted(css) : [red, green, blue, alpha];
  if (parsed.size >= COLOURS_KEPT) parsed.clear();
  parsed.set(css, colour);
  return colour;
}

/** @param {Colour} top @param {Colour} ground opaque @returns {Colour} */
export function blend(top, ground) {
  const mixed = (/** @type {number} */ i) => top[i] * top[3] + ground[i] * (1 - top[3]);
  return top[3] === 1 ? top : top[3] === 0 ? ground : [mixed(0), mixed(1), mixed(2), 1];
}

/** The widest gap in any channel. @param {Colour} a @param {Colour} b */
export function colourGap(a, b) {
  return Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2]));
}

/** @param {Colour} colour */
export function isGray([red, green, blue]) {
  return Math.max(red, green, blue) - Math.min(red, green, blue) < LEAST_CHROMA;
}

/** @param {Colour} colour */
function familyOf(colour) {
  const [red, green, blue] = colour;
  const most = Math.max(red, green, blue);
  if (isGray(colour)) return most < 48 ? 'black' : most > 240 ? 'white' : 'gray';
  const angle = (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180 / Math.PI + 360) % 360;
  const hue = HUES.find(([end]) => angle < end)?.[1] ?? 'red';
  return hue === 'orange' && most < 170 ? 'brown' : hue;
}

/** "navy", or else "orange #c86432", which tells two oranges apart; '' for no colour. @param {string} css a computed value */
export function colourName(css) {
  const colour = colourOf(css);
  if (colour[3] === 0) return '';
  const hex = colour.slice(0, 3).map(channel => Math.round(channel).toString(16).padStart(2, '0')).join('');
  return EXACT_NAMES.get(hex) ?? `${familyOf(colour)} #${hex}`;
}
