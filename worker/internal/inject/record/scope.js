// What encloses a control. Refs, targets and exported names all go by these scopes.
import { CELL_ROLES, DIALOG_ROLES, FIELD_TAGS, isControlByRole, roleOf } from '../control/index.js';
import {
  attr, firstClassOf, firstOf, hasWords, isBare, isRendered, nearest, neighboursOf, oncePerNode, parentOf, prop, query, rootOf, squeeze,
  tagOf,
} from '../dom/index.js';
import { headingsOver, TERM_LEVEL } from './heading.js';
import { isHandWritten } from './stable.js';
import { fieldsOf, piecesOf, wordsOf } from './words.js';

/** @import { Heading } from './heading.js' */

/**
 * The first three are records, from the surest down. A row is declared as one, or its neighbour has the same control. A card has a
 * neighbour of its class and build. A line only might be a record. A box is any other element, and says no more than its headings do.
 * @typedef {'row' | 'card' | 'line' | 'dialog' | 'section' | 'box'} Kind
 */
/** @typedef {{el: Element, child: Element, role: string, key: string, kind: Kind, headings: Heading[]}} Scope child: the way in */

export const ROW_ROLES = new Set(['row', 'listitem', 'article']);
const SECTION_ROLES = new Set(['group', 'radiogroup', 'region', 'form', 'navigation', 'menu', 'listbox', 'toolbar', 'tabpanel', 'main',
  'complementary', 'search', 'alert', 'table', 'grid', 'banner']);
const SECTION_TAGS = new Set(['section', 'details', 'header', 'footer', 'figure', 'body']);
const CARD_CLASS = /(^|[\s_-])(card|tile)(\s|$)|[a-z](Card|Tile)(\s|$)/;
const SCOPE_LEVELS = 40;
const RECORD_LEVELS = 12;
const LIST_LEVELS = 3;
const TWINS_COMPARED = 20;
/** A plain element with more in it than this is part of the layout. */
const CARD_ELEMENTS = 150;

const { getElementsByTagName } = Element.prototype;

/** @type {(el: Element) => string} */
export const lookOf = oncePerNode(el => `${tagOf(el)} ${firstClassOf(el)}`);

/** The id that the page gave a record. @type {(el: Element) => string} */
export const keyOf = oncePerNode(el =>
  (isBare(el) ? '' : attr(el, 'row-id') ?? attr(el, 'data-id') ?? attr(el, 'data-key') ?? attr(el, 'data-row-key') ?? ''));

/** Its nearest siblings of the same tag. @type {(el: Element) => Element[]} */
export const likesOf = oncePerNode(el => {
  const tag = tagOf(el);
  return neighboursOf(el, 2).filter(other => tagOf(other) === tag);
});

/** Whether the page says that it may be a record. @type {(el: Element) => boolean} */
const isMarked = oncePerNode(el => keyOf(el) !== '' || CARD_CLASS.test(attr(el, 'class') ?? ''));

/** Its first parts, but for the controls, which some records lack. @type {(el: Element) => string} */
const buildOf = oncePerNode(el =>
  firstOf(prop(el, 'children'), 4).filter(part => !['button', 'a'].includes(tagOf(part))).map(lookOf).join());

/** @type {(el: Element) => boolean} */
const isCompact = oncePerNode(el => !getElementsByTagName.call(el, '*').item(CARD_ELEMENTS));

/** @type {(page: Document) => Element | null} */
const mainOf = oncePerNode(page => query(page.documentElement, 'main,[role=main]'));

/** A control's words, type and role, which its twins share. @type {(el: Element) => string} */
const wordingOf = oncePerNode(el =>
  `${squeeze(attr(el, 'aria-label') ?? attr(el, 'placeholder') ?? prop(el, 'textContent').slice(0, 200))}\n` +
  `${attr(el, 'type') ?? ''} ${attr(el, 'role') ?? ''}`);

/** @type {(el: Element) => Map<string, Element[]>} */
const partsByTag = oncePerNode(() => new Map());

/** The first elements in `el` that have the control's tag. @param {Element} el @param {Element} control */
export function controlsLike(el, control) {
  if (!prop(el, 'firstElementChild')) return [];
  const known = partsByTag(el);
  const tag = tagOf(control);
  let found = known.get(tag);
  if (!found) {
    known.set(tag, found = []);
    for (let all = getElementsByTagName.call(el, tag), part; found.length < TWINS_COMPARED && (part = all[found.length]);) found.push(part);
  }
  return found;
}

/** @param {Element} el @param {Element} control */
function holdsTwin(el, control) {
  return controlsLike(el, control).some(twin => wordingOf(twin) === wordingOf(control));
}

/** Whether a neighbour has a control with the same words. @param {Element} el @param {Element} control */
export function hasTwin(el, control) {
  return !wordingOf(control).startsWith('\n') && likesOf(el).some(like => holdsTwin(like, control));
}

export const isSection = (/** @type {Element} */ el) => SECTION_ROLES.has(roleOf(el)) || SECTION_TAGS.has(tagOf(el));

/** @param {Scope} scope @param {Element} control @param {Scope} [inner] the last record inside it @returns {Kind | undefined} */
function recordKind({ el, role }, control, inner) {
  // A row around a table, or anything around an article, lays out the page.
  if (ROW_ROLES.has(role) && inner?.role !== 'row' && inner?.role !== 'article') return 'row';
  const likes = likesOf(el);
  if (!likes.length && !isMarked(el)) return undefined;
  // Any part of a layout may have some button with no words. Such parts are shown in turn, are large, or have their own ids.
  const isWorded = hasTwin(el, control);
  const mayBeLayout = () => !isWorded && !firstClassOf(el) && (!isCompact(el) || isHandWritten(attr(el, 'id')));
  const isBuiltAlike = (/** @type {Element} */ like) => holdsTwin(like, control) && (isWorded || isRendered(like)) &&
    (lookOf(like) === lookOf(el) && !mayBeLayout() || isCompact(el) && buildOf(like) === buildOf(el));
  if (likes.some(isBuiltAlike) || !inner && isWorded && isCompact(el)) return 'row';
  if (CELL_ROLES.has(role) || role && isSection(el)) return undefined;
  const peers = likes.filter(like => lookOf(like) === lookOf(el));
  // The panes of a split view are built alike, as cards are, and one of them holds the page's main part.
  if (!isCompact(el) || !isMarked(el) && (!peers.length || [el, ...peers].some(pane => pane.contains(mainOf(document))))) return undefined;
  const isComponent = tagOf(el).includes('-');
  const isClassed = isComponent || attr(el, 'class') !== null;
  // Fields are told apart by their own labels.
  const isCard = (/** @type {Element} */ peer) => isComponent && rootOf(control) !== rootOf(el) ||
    !FIELD_TAGS.has(tagOf(control)) && (controlsLike(peer, control).some(other => lookOf(other) === lookOf(control)) ||
      attr(peer, 'class') === attr(el, 'class') && buildOf(el) !== '' && buildOf(peer) === buildOf(el));
  if (isClassed && !inner && peers.some(isCard)) return 'card';
  const startOf = (/** @type {Element} */ line) => prop(line, 'firstChild')?.nodeName;
  return isMarked(el) || peers.some(peer => startOf(peer) && (isClassed || !inner && startOf(peer) === startOf(el))) ? 'line' : undefined;
}

export const isSureRecord = (/** @type {{kind: Kind}} */ { kind }) => kind === 'row' || kind === 'card';

/** A page keeps its dialogs side by side, where without a role they would pass for rows. @param {Element} el */
const isModal = el => /(^|\s)modal(\s|$)/.test(attr(el, 'class') ?? '') && getComputedStyle(el).position === 'fixed';

/** Whether it has buttons, and no field or words besides. @param {Element} el */
const isToolbar = el => piecesOf(el).some(({ isButton }) => isButton) && !fieldsOf(el).length &&
  !wordsOf(el, undefined, false, isControlByRole).some(word => /\p{L}/u.test(word));

/** A bar of buttons serves what stands on the same side of each such bar, as a chat's messages do. @param {Element} bar */
function servedBy(bar) {
  const isBar = (/** @type {Element} */ el) => lookOf(el) === lookOf(bar);
  if (!firstClassOf(bar) || neighboursOf(bar, 1).some(isBar) || !neighboursOf(bar, 4).some(isBar) || !isToolbar(bar)) return [];
  const bars = [...prop(prop(bar, 'parentNode') ?? bar, 'children')].filter(isBar);
  const sides = /** @type {const} */ (['previousElementSibling', 'nextElementSibling']).filter(side =>
    [bars[0], bars[bars.length - 1]].every(each => each[side] && bar[side] && lookOf(each[side]) === lookOf(bar[side])));
  const top = sides.length === 1 && bar[sides[0]];
  return top && wordsOf(top).length ? [{ els: [top], top, level: TERM_LEVEL, isServed: true }] : [];
}

/** What the child's parent is to any control in the child, unless it is a record. @type {(child: Element) => Scope | null} */
const plainScopeAround = oncePerNode(child => {
  const el = parentOf(child);
  if (!el || tagOf(child) === 'body' && child === document.body) return null;
  const role = roleOf(el);
  const kind = DIALOG_ROLES.has(role) || isModal(el) ? 'dialog' : isSection(el) ? 'section' : 'box';
  const isFirst = !prop(child, 'previousElementSibling') && prop(child, 'parentNode') === el;
  return { el, child, role, key: keyOf(el), kind, headings: [...servedBy(child), ...isFirst ? [] : headingsOver(el, child)] };
});

/** @param {Scope} scope @param {Kind} kind @returns {Scope} */
export function scopeAs(scope, kind, headings = scope.headings) {
  const { el, child, role, key } = scope;
  return kind === scope.kind && headings === scope.headings ? scope : { el, child, role, key, kind, headings };
}

/** One for each element around the control, innermost first. @type {(control: Element) => Scope[]} */
export const scopesOf = oncePerNode(control => {
  /** @type {Scope[]} */
  const scopes = [];
  let inner;
  let under = Infinity;
  // A control inside a component is compared with its like by the component's tag.
  let face = control;
  let root = rootOf(face);
  // The chips beside a list's search box are its value, and no records.
  let list = tagOf(control) === 'input' ? nearest(parentOf(control), up => roleOf(up) === 'combobox', LIST_LEVELS) : null;
  for (let plain = plainScopeAround(control); plain && scopes.length < SCOPE_LEVELS; plain = plainScopeAround(plain.el)) {
    const { el, key } = plain;
    const headings = plain.headings[0]?.level >= under ? plain.headings.filter(({ level }) => level < under) : plain.headings;
    if (headings.length) under = headings[headings.length - 1].level;
    if (el === list) list = null;
    const kind = !list && plain.kind !== 'dialog' && scopes.length < RECORD_LEVELS ? recordKind(plain, face, inner) : undefined;
    // What holds nothing but the control, and perhaps a separator, only wraps it.
    const isRecord = kind && (kind === 'line' || key || wordsOf(el, control).some(hasWords) || fieldsOf(el).length);
    const scope = scopeAs(plain, isRecord ? kind : plain.kind, headings);
    scopes.push(scope);
    if (isRecord && isSureRecord(scope)) inner = scope;
    if (root instanceof ShadowRoot && root.host === el) root = rootOf(face = el);
  }
  return scopes;
});
