// The one walk over the flat tree that turns a page into lines. Once its budget is spent, it goes
// only where the viewport is and where it was told to, so its cost follows what is shown.
import { controlAt, hasAriaLabel, isHiddenProxy, nameOf, ownsContent, roleOf, TEXT_ROLES } from '../control/index.js';
import {
  areasOf, attr, boxOf, clipsOverflow, cutMark, escapesClip, fold, frameIdOf, hasWords, intersect, isBare, isCollapsed, isDismissed,
  isInline, isMasked, isRendered, keepsSpaces, listens, parentOf, printable, prop, renderedChildren, scrolls, shadowOf, squeeze, tagOf,
  textBeside, transformed, viewportBox, visibleLine, visibleText,
} from '../dom/index.js';
import { quote, show } from '../ref/index.js';
import { distance, exceeds } from './lines.js';
import { decorate, figureText, openStructure } from './structure.js';

/** @import { Control } from '../control/index.js' */
/** @import { LineWriter, Place, Setting } from './lines.js' */

/**
 * @typedef {object} Inherited
 * @property {CSSStyleDeclaration} style
 * @property {boolean} muted the text here is a control's name already
 * @property {boolean} inControl
 * @property {boolean} clipped
 * @property {boolean} code
 * @property {boolean} inRow between a row and its cells
 * @property {boolean} far out of reach: only what is wanted is visited
 * @property {boolean} wanted visited however far it is
 * @typedef {Setting & Inherited} Context
 */

/**
 * @typedef {object} Route
 * @property {Element} root
 * @property {Place} [from] where to take up an earlier walk
 * @property {Set<Element>} [skip]
 * @property {Set<Node>} [changed]
 * @property {() => Iterable<Node>} [wanted] what to visit past the budget; without it the walk just stops there
 * @property {boolean} [viewportOnly]
 * @property {boolean} [urgent]
 * @property {boolean} [urls]
 * @property {(root: ShadowRoot) => void} [onShadow]
 */

/** @typedef {{nodes: ArrayLike<Node>, next: number, context: Context, leave?: () => void, passUntil: number}} Level */

/** Past the budget, how many screens from the viewport are still read, and how much in all. */
const REACH_SCREENS = 2;
const OVERDRAW = 4;
/** Long lists are probed in strides of this many children. */
const STRIDE = 64;
const SORTED_ROWS = 1000;

/** @param {Iterable<Node>} nodes */
function withAncestors(nodes) {
  /** @type {Set<Node>} */
  const all = new Set();
  for (const node of nodes) {
    for (let up = /** @type {Node | null} */ (node); up && !all.has(up); up = parentOf(up)) all.add(up);
  }
  return all;
}

/** A virtual grid positions its rows, and keeps them in any order. @param {Element} el @param {ArrayLike<Node>} nodes */
function inReadingOrder(el, nodes) {
  const first = nodes.length > 1 && nodes.length <= SORTED_ROWS && prop(el, 'firstElementChild');
  if (!first || isBare(first) || !(first instanceof HTMLElement)) return nodes;
  const key = ['aria-rowindex', 'aria-colindex'].find(name => attr(first, name) !== null);
  if (!key) return nodes;
  const indexed = [...el.children].map(child => ({ child, index: Number(attr(child, key) ?? NaN) }));
  return indexed.some(({ index }) => Number.isNaN(index)) ? nodes : indexed.sort((a, b) => a.index - b.index).map(({ child }) => child);
}

/**
 * Spelt out, since a spread takes several times as long in code that has not run yet.
 * @param {Context} outer @param {CSSStyleDeclaration} style @returns {Context}
 */
function within({ block, view, indent, urgent, changed, muted, inControl, clipped, code, inRow, far, wanted }, style) {
  return { block, view, indent, urgent, changed, style, muted, inControl, clipped, code, inRow, far, wanted };
}

/** After the last space, or else the last whole character. @param {string} text */
function breakIn(text) {
  return text.lastIndexOf(' ') + 1 || text.length - (text.length > 1 && /[\ud800-\udbff]$/.test(text) ? 1 : 0);
}

/** Whether the label's text is its control's name. @param {HTMLLabelElement} label */
function isRepeatedLabel(label) {
  const { control } = label;
  if (!control || !isRendered(control) || isHiddenProxy(control)) return false;
  if (![control, label].some(hasAriaLabel)) return true;
  return fold(nameOf(control, roleOf(control))).includes(fold(visibleText(label, { limit: 400 })));
}

export class Walk {
  /** @param {LineWriter} out @param {Route} route */
  constructor(out, route) {
    this.out = out;
    this.route = route;
    this.height = innerHeight;
    this.reach = route.viewportOnly ? 0 : REACH_SCREENS * innerHeight;
    this.resuming = route.from ? withAncestors([route.from.node]) : undefined;
    /** @type {{nodes: Set<Node>, paths: Set<Node>} | undefined} Set once the walk has begun to pass things over. */
    this.wanted = route.viewportOnly ? { nodes: new Set(), paths: new Set() } : undefined;
    /** @type {Level[]} */
    this.stack = [];
  }

  run() {
    const { out, route, stack } = this;
    /** @type {Context} */
    const context = {
      block: route.root, view: viewportBox(), indent: route.urgent && !roleOf(route.root).endsWith('dialog') ? 1 : 0,
      urgent: Boolean(route.urgent), changed: false, style: getComputedStyle(parentOf(route.root) ?? route.root),
      muted: false, inControl: false, clipped: false, code: false, inRow: false, far: false, wanted: false,
    };
    stack.push({ nodes: [route.root], next: 0, context, passUntil: 0 });
    while (stack.length) {
      const level = stack[stack.length - 1];
      const node = level.nodes[level.next++];
      if (!node) {
        stack.pop();
        level.leave?.();
      } else if (!this.mayGoOn()) {
        this.stopAt({ node, offset: 0 }, level.context);
      } else if (node instanceof Text) {
        this.text(node, level);
      } else if (node instanceof Element && !route.skip?.has(node)) {
        this.element(node, level);
      }
    }
    out.held = 0;
    out.flush();
  }

  mayGoOn() {
    const { out, route } = this;
    if (!exceeds(out.spent, out.budget)) return true;
    if (!route.wanted || exceeds(out.spent, out.budget, OVERDRAW)) return false;
    if (!this.wanted) {
      const nodes = new Set(route.wanted());
      this.wanted = { nodes, paths: withAncestors(nodes) };
    }
    return true;
  }

  /** @param {Place} place @param {Context} context */
  stopAt(place, context) {
    const { out } = this;
    // A row or heading that was begun is taken up again from its start.
    const from = out.held && out.line ? out.line.place : place;
    if (out.held) out.line = undefined;
    out.held = 0;
    out.gap(from, context);
    this.stack.length = 0;
  }

  /** Which side of the reach an element lies on: -1, 1, or 0 within it. @param {Element} el @param {Context} context */
  side(el, context) {
    const { left, right, top, bottom, height } = boxOf(el);
    if (height === 0) return 0;
    // Content may overflow its box, down into the view.
    const box = { left, right, top, bottom: bottom < context.view.top ? Math.max(bottom, top + el.scrollHeight) : bottom };
    return distance(box, context.view) <= this.reach ? 0 : top > context.view.top ? 1 : -1;
  }

  /**
   * Whether to pass over the element; else it may still mark `context` as far.
   * @param {Element} el @param {Level} level @param {Context} context
   */
  passes(el, level, context) {
    if (!this.wanted || context.wanted || this.out.held) return false;
    if (this.wanted.paths.has(el)) {
      context.wanted = this.wanted.nodes.has(el) && boxOf(el).height <= 2 * innerHeight;
      context.far = !context.wanted && this.side(el, context) !== 0;
      return false;
    }
    if (context.far || level.next <= level.passUntil) return true;
    const side = this.side(el, context);
    if (side === 0) return false;
    const ahead = level.nodes[level.next + STRIDE];
    const probe = ahead instanceof Element ? ahead : level.nodes[level.next + STRIDE + 1];
    if (probe instanceof Element && this.side(probe, context) === side) level.passUntil = level.next + STRIDE;
    return true;
  }

  /** @param {Text} node @param {Level} level */
  text(node, { context, next, passUntil }) {
    const { out } = this;
    if (context.muted || context.clipped) return;
    const { data } = node;
    if (!/\S/.test(data) && !(context.code && data)) {
      if (data && out.line) out.mark(' ');
      return;
    }
    if ((context.far || next <= passUntil) && !this.wanted?.nodes.has(node)) return out.gap({ node, offset: 0 }, context);
    const { style } = context;
    if (style.visibility !== 'visible' || isMasked(style)) return;
    const keepsLines = context.code || data.includes('\n') && keepsSpaces(style);
    const setting = this.route.changed?.has(node) ? { ...context, changed: true } : context;
    let offset = this.route.from?.node === node ? this.route.from.offset : 0;
    while (offset < data.length) {
      const passed = offset > 0 && this.wanted && out.line &&
        distance(out.line.box, context.view) > this.reach && out.line.box.top > context.view.top;
      if (passed || !this.mayGoOn()) {
        out.mark(cutMark(textBeside({ node, offset }, 1)));
        return out.gap({ node, offset }, context);
      }
      offset = this.piece(node, data, offset, keepsLines, setting);
    }
  }

  /**
   * Writes a line's worth of a text node, and returns where that ends.
   * @param {Text} node @param {string} data @param {number} offset @param {boolean} keepsLines @param {Context} context
   */
  piece(node, data, offset, keepsLines, context) {
    const { out } = this;
    let raw = data.slice(offset, offset + out.lineChars);
    const lineEnd = keepsLines ? raw.indexOf('\n') : -1;
    if (lineEnd >= 0) raw = raw.slice(0, lineEnd);
    else if (offset + raw.length < data.length) raw = raw.slice(0, breakIn(raw));
    const first = raw.search(/\S/);
    const code = context.code && !out.held;
    if (first >= 0 || code && raw) {
      const text = printable(transformed(raw, context.style.textTransform))
        .replace(code ? /[\v\f\r\x85\u2028\u2029\xa0]/g : /[\s\x85]+/g, ' ');
      const end = { node, offset: offset + Math.max(0, raw.trimEnd().length - 1) };
      out.text(text, { node, offset: offset + (code ? 0 : first) }, end, context, code ? 'code' : 'text');
    }
    if (lineEnd >= 0) out.newline();
    return offset + raw.length + (lineEnd >= 0 ? 1 : 0);
  }

  /** @param {Element} el @param {Level} level */
  element(el, level) {
    const { out, route } = this;
    const outer = level.context;
    if (this.wanted && !this.wanted.paths.has(el) && (outer.far || level.next <= level.passUntil)) {
      if (out.lines.at(-1)?.kind === 'gap' && !out.line || !isRendered(el)) return;
      return out.gap({ node: el, offset: 0 }, outer);
    }
    const tag = tagOf(el);
    if (tag === 'div' && !prop(el, 'firstChild') && isBare(el) && !shadowOf(el) && !listens(el)) return out.edge();
    const style = getComputedStyle(el);
    const { display } = style;
    if (display === 'none' || isDismissed(el, style)) return;
    if (tag === 'br') return out.newline();
    const context = within(outer, style);
    if (this.passes(el, level, context)) return out.gap({ node: el, offset: 0 }, outer);
    if (route.changed?.has(el)) context.changed = true;
    // XML that no style sheet lays out is a list of values.
    const isBlock = !isInline(display) || prop(el, 'namespaceURI') === null;
    if (isBlock) {
      context.block = el;
      out.edge();
    }
    const scrollable = this.clip(el, context, outer);
    const visible = !context.clipped && style.visibility === 'visible';
    const role = visible ? roleOf(el) : '';
    const close = role || tag === 'pre' ? openStructure(out, el, role, context) : undefined;
    const descend = !visible || this.content(el, role, context, scrollable);
    const end = visible && descend && !context.muted ? decorate(out, el, context, isBlock) : undefined;
    const leave = close || end || isBlock ? () => {
      end?.();
      close?.();
      if (isBlock) out.edge();
    } : undefined;
    if (!descend) return leave?.();

    const shadow = route.onShadow && shadowOf(el);
    if (shadow) route.onShadow?.(shadow);
    const nodes = inReadingOrder(el, renderedChildren(el, style));
    const resumes = this.resuming?.has(el) && el !== route.from?.node;
    const next = resumes ? Math.max(0, Array.prototype.findIndex.call(nodes, node => this.resuming?.has(node))) : 0;
    this.stack.push({ nodes, next, context, leave, passUntil: 0 });
  }

  /**
   * Applies the element's overflow to its context, and tells whether it scrolls.
   * @param {Element} el @param {Context} context @param {Context} outer
   */
  clip(el, context, outer) {
    const { style } = context;
    if (outer.clipped || outer.view.bottom !== this.height || outer.view.top !== 0) {
      if (style.position === 'fixed') context.view = viewportBox();
      context.clipped &&= !escapesClip(style, outer.style);
    }
    if (!clipsOverflow(style)) return false;
    const box = boxOf(el);
    context.clipped ||= isCollapsed(el, style, box);
    if (!scrolls(el, style)) return false;
    if (distance(box, context.view) === 0) context.view = intersect(context.view, box);
    return true;
  }

  /**
   * Writes what the element itself shows, and tells whether to go into it.
   * @param {Element} el @param {string} role @param {Context} context @param {boolean} scrollable
   */
  content(el, role, context, scrollable) {
    const { out } = this;
    const place = { node: el, offset: 0 };
    const frame = frameIdOf(el);
    if (frame) {
      const { width, height } = boxOf(el);
      if (width <= 1 || height <= 1) return false;
      const title = squeeze(attr(el, 'title') ?? attr(el, 'aria-label') ?? '');
      out.open('frame', place, context, `frame ${frame}${title && ` ${quote(title, 80)}`}:`).frame = frame;
      out.flush();
      return false;
    }
    const control = controlAt(el, context.inControl, context.style, role);
    if (control) return this.control(control, el, context);
    if (scrollable) {
      out.newline();
      out.control(show({ el, role: role || 'generic', kind: 'scrollable' }), el, context);
      out.newline();
    }
    const tag = tagOf(el);
    if (tag === 'label' && el instanceof HTMLLabelElement && isRepeatedLabel(el)) context.muted = true;
    if (tag === 'img' && el instanceof HTMLImageElement && el.useMap) {
      for (const area of areasOf(el)) out.control(show({ el: area, role: 'link', kind: 'link' }, this.route), el, context);
    }
    const figure = context.muted ? '' : figureText(el, role);
    if (figure) out.text(` ${figure} `, place, place, context);
    return true;
  }

  /** @param {Control} control @param {Element} el @param {Context} context */
  control(control, el, context) {
    const { out, route } = this;
    const shown = show(control, { urls: route.urls, whole: el === route.root });
    out.control(shown, el, context);
    if (control.role === 'row') out.mark('|');
    if (control.nests) {
      context.muted = !control.holds;
      context.inControl = ownsContent(control);
      if (control.role === 'treeitem' && attr(el, 'aria-expanded') === 'true') context.indent++;
      return true;
    }
    // A name from a label leaves the words on the control unsaid.
    const labelled = hasAriaLabel(el) || prop(el, 'firstElementChild') && el.querySelector('[aria-hidden=true],[aria-label]');
    if (labelled && el === control.el && !shown.tail.includes('="') && !TEXT_ROLES.has(control.role)) {
      const words = visibleLine(el, 400);
      const name = fold(shown.name);
      const unsaid = hasWords(words) && !words.split(' ').every(word => name.includes(fold(word)));
      if (unsaid) out.text(` ${words} `, { node: el, offset: 0 }, { node: el, offset: 0 }, context);
    }
    return false;
  }
}
