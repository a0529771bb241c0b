// The one walk over the flat tree that turns a page into lines. Once its budget is spent, it goes
// only where the viewport is and where it was told to, so its cost follows what is shown.
import {
  appearsOnHover, controlAt, controlName, controlsIn, FIELD_TAGS, hasAriaLabel, hasFace, isControlByRole, isHiddenProxy, labelsOf, nameOf,
  ownsContent, roleOf, TEXT_ROLES,
} from '../control/index.js';
import {
  areasOf, attr, boxOf, childrenOf, clip, cutMark, eachLaidOut, endTagOf, fold, frameIdOf, hasWords, intersect, isBare, isInline, isMasked,
  isRendered, isSeen, keepsSpaces, listens, middleOf, openSight, parentOf, printable, prop, renderedChildren, scrolls, shadowOf,
  sightAround, sightAt, sightOf, squeeze, startTagOf, tagOf, textBeside, transformed, viewportBox, visibleLine, visibleText, XML_INDENTS,
  xmlRootOf,
} from '../dom/index.js';
import { quote, show } from '../ref/index.js';
import { distance, exceeds } from './lines.js';
import { letterColour } from './marks.js';
import { inReadingOrder } from './order.js';
import { decorate, figureText, openStructure } from './structure.js';

/** @import { Control } from '../control/index.js' */
/** @import { Sight } from '../dom/index.js' */
/** @import { Shown } from '../ref/index.js' */
/** @import { LineWriter, Place, Setting } from './lines.js' */

/**
 * @typedef {object} Inherited
 * @property {Sight} sight
 * @property {boolean} muted the text here is a control's name already
 * @property {boolean} inControl
 * @property {boolean} onHover hidden until the pointer is near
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
 * @property {boolean} [includeHidden] list the controls that are not shown too
 * @property {(root: ShadowRoot) => void} [onShadow]
 */

/** @typedef {{nodes: ArrayLike<Node>, next: number, context: Context, leave?: () => void, passUntil: number}} Level */

const WRAPPING_ROLES = new Set(['tab', 'menuitem']);
/** Past the budget, how many screens from the viewport are still read, and how much in all. */
const REACH_SCREENS = 2;
const OVERDRAW = 4;
/** Long lists are probed in strides of this many children. */
const STRIDE = 64;
const FIRST_WORDS = { chars: 60, nodes: 60 };

/** @param {Iterable<Node>} nodes */
function withAncestors(nodes) {
  /** @type {Set<Node>} */
  const all = new Set();
  for (const node of nodes) {
    for (let up = /** @type {Node | null} */ (node); up && !all.has(up); up = parentOf(up)) all.add(up);
  }
  return all;
}

/**
 * Spelt out, since a spread takes several times as long in code that has not run yet.
 * @param {Context} outer @param {Sight} sight @returns {Context}
 */
function within({ block, view, indent, urgent, changed, muted, inControl, onHover, code, inRow, far, wanted }, sight) {
  return { block, view, indent, urgent, changed, sight, muted, inControl, onHover, code, inRow, far, wanted };
}

/** After the last space, or else the last whole character. @param {string} text */
function breakIn(text) {
  return text.lastIndexOf(' ') + 1 || text.length - (text.length > 1 && /[\ud800-\udbff]$/.test(text) ? 1 : 0);
}

/** Whether the label's text is its control's name. @param {HTMLLabelElement} label */
function isRepeatedLabel(label) {
  const { control } = label;
  if (!control || !isRendered(control) || isHiddenProxy(control)) return false;
  const sight = sightAt(control);
  if (sight.hidden && !hasFace(sight)) return false;
  if (![control, label].some(hasAriaLabel)) return true;
  return fold(nameOf(control, roleOf(control))).includes(fold(visibleText(label, { limit: 400 })));
}

/** Whether all that it holds is one plain link or button of its own name, which would say nothing new. @param {Shown} shown */
function onlyWraps({ control, name }) {
  const inner = control.holds ? [] : [...control.el.children].flatMap(child => controlsIn(child));
  const only = inner.length === 1 && show(inner[0]);
  if (!only || only.name !== name || !/^( button)?( active)?$/.test(only.head)) return false;
  // A click on the wrapper goes to its middle.
  const [[x, y], { left, top, right, bottom }] = [middleOf(boxOf(control.el)), boxOf(only.control.el)];
  return left < x && x < right && top < y && y < bottom;
}

/** What a row or card without a name begins with, if that is no control of its own. @param {Element} el */
function firstWordsOf(el) {
  let words = '';
  let nodes = 0;
  eachLaidOut(el, part => part !== el && isControlByRole(part), (node, sight) => {
    if (node instanceof Text && hasWords(node.data) && isSeen(node, sight) && !isMasked(sight.style)) {
      words = squeeze(transformed(node.wholeText.slice(0, 2000), sight.style.textTransform));
    }
    return words || ++nodes > FIRST_WORDS.nodes ? 'stop' : undefined;
  });
  return words.length > FIRST_WORDS.chars ? clip(words, FIRST_WORDS.chars / 2) : words;
}

/** The words on a control, if a name from a label leaves any of them unsaid. @param {Control} control @param {string} name */
function unsaidWords({ el, role, nests }, name) {
  const labelled = hasAriaLabel(el) || prop(el, 'firstElementChild') && el.querySelector('[aria-hidden=true],[aria-label]');
  if (!labelled || TEXT_ROLES.has(role) || nests && role === 'treeitem') return '';
  const words = visibleLine(el, 400, part => part !== el && isControlByRole(part));
  const said = fold(name);
  return hasWords(words) && !words.split(' ').every(word => said.includes(fold(word))) ? words : '';
}

export class Walk {
  /** @param {LineWriter} out @param {Route} route */
  constructor(out, route) {
    this.out = out;
    this.route = route;
    this.height = innerHeight;
    this.reach = route.viewportOnly ? 0 : REACH_SCREENS * innerHeight;
    this.data = xmlRootOf(route.root);
    this.resuming = route.from ? withAncestors([route.from.node]) : undefined;
    /** @type {{nodes: Set<Node>, paths: Set<Node>} | undefined} Set once the walk has begun to pass things over. */
    this.wanted = route.viewportOnly ? { nodes: new Set(), paths: new Set() } : undefined;
    /** @type {Set<Node>} The content of closed details, which is visited only for its hidden controls. */
    this.folded = new Set();
    /** @type {Level[]} */
    this.stack = [];
  }

  run() {
    const { out, route, stack } = this;
    /** @type {Context} */
    const context = {
      block: route.root, view: viewportBox(), indent: route.urgent && !roleOf(route.root).endsWith('dialog') ? 1 : 0,
      urgent: Boolean(route.urgent), changed: false, sight: this.data ? openSight(this.data) : sightAround(route.root),
      muted: false, inControl: false, onHover: false, code: false, inRow: false, far: false, wanted: false,
    };
    if (this.data) {
      context.sight.legible = true;
      out.open('header', { node: this.data, offset: 0 }, { ...context }, 'code:');
      context.indent++;
    }
    stack.push({ nodes: [this.data ?? route.root], next: 0, context, passUntil: 0 });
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
        if (this.data) this.markup(node, level.context);
        else this.element(node, level);
      }
    }
    out.held = 0;
    out.flush();
  }

  mayGoOn() {
    const { out, route } = this;
    if (!exceeds(out.spent, out.budget)) return true;
    if (!route.wanted || this.data || exceeds(out.spent, out.budget, OVERDRAW)) return false;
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
    if (context.muted || context.sight.hidden) return;
    const { data } = node;
    if (!/\S/.test(data) && !(context.code && data)) {
      if (data && out.line) out.mark(' ');
      return;
    }
    if ((context.far || next <= passUntil) && !this.wanted?.nodes.has(node)) return out.gap({ node, offset: 0 }, context);
    const { style } = context.sight;
    if (isMasked(style) || !isSeen(node, context.sight) || this.folded.has(node)) return;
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
      const text = printable(transformed(raw, context.sight.style.textTransform))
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
    if (display === 'none' && !route.includeHidden && !prop(el, 'firstChild') && isBare(el)) return;
    if (tag === 'br') return display === 'none' || outer.sight.hidden ? undefined : out.newline();
    const sight = sightOf(el, outer.sight, style, route.includeHidden && this.folded.has(el) ? 'none' : display);
    const context = within(outer, sight);
    if (!sight.hidden) context.onHover = false;
    else if (!outer.sight.hidden) context.onHover = appearsOnHover(sight);
    else if (display === 'none') context.onHover = false;
    if (sight.hidden === 'absent' && !context.onHover && !route.includeHidden) return;
    if (this.passes(el, level, context)) return out.gap({ node: el, offset: 0 }, outer);
    if (route.changed?.has(el)) context.changed = true;
    if (sight.hidden) return this.unseen(el, context);

    const isBlock = !isInline(display);
    if (isBlock) {
      context.block = el;
      out.edge();
    }
    const scrollable = this.narrowView(context, outer);
    const role = roleOf(el);
    const part = tag === 'tr' && role && isControlByRole(el, role) ? 'row' : role;
    const close = part || tag === 'pre' ? openStructure(out, el, part, context) : undefined;
    const descend = this.content(el, role, context, scrollable);
    const end = descend && !context.muted ? decorate(out, el, context, isBlock) : undefined;
    const leave = close || end || isBlock ? () => {
      end?.();
      close?.();
      if (isBlock) out.edge();
    } : undefined;
    if (descend) this.enter(el, context, leave);
    else leave?.();
  }

  /** @param {Element} el @param {Context} context @param {() => void} [leave] */
  enter(el, context, leave) {
    const { route } = this;
    const { sight } = context;
    const shadow = route.onShadow && shadowOf(el);
    if (shadow) route.onShadow?.(shadow);
    const drawn = this.data ? childrenOf(el) : inReadingOrder(sight, renderedChildren(el, sight.style));
    const isFolded = route.includeHidden && !this.data && (tagOf(el) === 'details' || sight.style.contentVisibility === 'hidden');
    const nodes = isFolded ? childrenOf(el) : drawn;
    if (isFolded) for (const node of Array.from(nodes)) if (!Array.prototype.includes.call(drawn, node)) this.folded.add(node);
    const resumes = this.resuming?.has(el) && el !== route.from?.node;
    const next = resumes ? Math.max(0, Array.prototype.findIndex.call(nodes, node => this.resuming?.has(node))) : 0;
    this.stack.push({ nodes, next, context, leave, passUntil: 0 });
  }

  /** Of what cannot be seen, only some controls are written. @param {Element} el @param {Context} context */
  unseen(el, context) {
    const { out, route } = this;
    const { sight } = context;
    const role = roleOf(el);
    // What is left out keeps its cell, and parts the numbers on its sides.
    const close = context.inRow && sight.hidden !== 'absent' && role ? openStructure(out, el, role, context) : undefined;
    out.between ||= ' ';
    const isFaced = (FIELD_TAGS.has(tagOf(el)) || sight.hidden === 'transparent') && hasFace(sight);
    if (isFaced && frameIdOf(el)) return void this.content(el, role, context, false);
    const control = (isFaced || context.onHover || route.includeHidden) && controlAt(el, context.inControl, sight.style, role);
    if (!control || control.el !== el && tagOf(el) === 'label' && !context.onHover) return this.enter(el, context, close);
    // Its label stands for it.
    const isListed = !isFaced && el.matches('[type=checkbox],[type=radio],[type=file]') &&
      labelsOf(el).some(label => !sightAt(label).hidden);
    if (!isListed) {
      const shown = show(control, { urls: route.urls });
      if (!isFaced) shown.head += context.onHover ? ' on-hover' : ' hidden';
      if (!isInline(sight.style.display) && (isFaced || !context.onHover)) out.edge();
      out.control(shown, el, context);
    }
    context.inControl = ownsContent(control);
    if (control.nests) this.enter(el, context, close);
    else close?.();
  }

  /** Writes an element of XML data. @param {Element} el @param {Context} outer */
  markup(el, outer) {
    const { out } = this;
    const place = { node: el, offset: 0 };
    // The browser's own view of the data says nothing of what to show first.
    out.open('text', place, outer, '').box = outer.view;
    out.text(clip(squeeze(startTagOf(el)), out.lineChars), place, place, outer);
    this.enter(el, { ...outer, indent: Math.min(XML_INDENTS, outer.indent + 1) }, () => out.mark(endTagOf(el)));
  }

  /**
   * Narrows the context's view to the element if that scrolls, and tells whether it does.
   * @param {Context} context @param {Context} outer
   */
  narrowView(context, outer) {
    const { el, style, room, isPositioned } = context.sight;
    const isNarrowed = outer.view.bottom !== this.height || outer.view.top !== 0;
    if (isPositioned && isNarrowed && style.position === 'fixed') context.view = viewportBox();
    if (room === outer.sight.room && room.left !== -Infinity || !scrolls(el, style)) return false;
    const box = boxOf(el);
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
    const control = controlAt(el, context.inControl, context.sight.style, role);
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
    const isNameless = control.holds && control.role !== 'listbox' && control.role !== 'heading' && !controlName(control);
    const shown = show(control, {
      urls: route.urls, whole: el === route.root, firstWords: isNameless ? firstWordsOf(el) : '', note: letterColour(el),
    });
    out.control(shown, el, context);
    const unsaid = el === control.el && !control.holds && !shown.tail.includes('="') ? unsaidWords(control, shown.name) : '';
    if (control.nests && !(WRAPPING_ROLES.has(control.role) && !route.urls && onlyWraps(shown))) {
      context.muted = !control.holds && !unsaid;
      context.inControl = ownsContent(control);
      if (control.role === 'treeitem' && attr(el, 'aria-expanded') === 'true') context.indent++;
      return true;
    }
    if (unsaid) out.text(` ${unsaid} `, { node: el, offset: 0 }, { node: el, offset: 0 }, context);
    return false;
  }
}
