// What encloses a control. Refs, targets and exported names all go by these scopes.
import { CELL_ROLES, DIALOG_ROLES, FIELD_TAGS, roleOf } from '../control/index.js';
import {
  attr, firstClassOf, firstOf, hasWords, isBare, neighboursOf, oncePerNode, parentOf, prop, rootOf, squeeze, tagOf,
} from '../dom/index.js';
import { headingsOver } from './heading.js';
import { fieldsOf, wordsOf } from './words.js';

/** @import { Heading } from './heading.js' */

/**
 * The first three are records, from the surest down. A row is declared as one, or its neighbour has the same control. A card has a
 * neighbour of its class and build. A line only might be a record. A box is any other element, and says no more than its headings do.
 * @typedef {'row' | 'card' | 'line' | 'dialog' | 'section' | 'box'} Kind
 */
/** @typedef {{el: Element, child: Element, kind: Kind, headings: Heading[]}} Scope child: the way to the control */

export const ROW_ROLES = new Set(['row', 'listitem', 'article']);
const SECTION_ROLES = new Set(['group', 'radiogroup', 'region', 'form', 'navigation', 'menu', 'listbox', 'toolbar', 'tabpanel', 'main',
  'complementary', 'search', 'alert', 'table', 'grid', 'banner']);
const SECTION_TAGS = new Set(['section', 'details', 'header', 'footer', 'figure', 'body']);
const CARD_CLASS = /(^|[\s_-])(card|tile)(\s|$)|[a-z](Card|Tile)(\s|$)/;
const SCOPE_LEVELS = 40;
export const RECORD_LEVELS = 12;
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
export const likesOf = oncePerNode(el => [...neighboursOf(el, 2)].filter(other => tagOf(other) === tagOf(el)));

/** Its first parts, but for the controls, which some records lack. @type {(el: Element) => string} */
const buildOf = oncePerNode(el =>
  firstOf(prop(el, 'children'), 4).filter(part => !['button', 'a'].includes(tagOf(part))).map(lookOf).join());

/** @type {(el: Element) => boolean} */
const isCompact = oncePerNode(el => !getElementsByTagName.call(el, '*').item(CARD_ELEMENTS));

/** A control's words and type, which its twins share. @type {(el: Element) => string} */
const wordingOf = oncePerNode(el =>
  `${squeeze(attr(el, 'aria-label') ?? attr(el, 'placeholder') ?? prop(el, 'textContent').slice(0, 200))}\n${attr(el, 'type') ?? ''}`);

/** @type {(el: Element) => Map<string, Element[]>} */
const partsByTag = oncePerNode(() => new Map());

/** The first elements in `el` that have the control's tag. @param {Element} el @param {Element} control */
export function controlsLike(el, control) {
  const [known, tag] = [partsByTag(el), tagOf(control)];
  let found = known.get(tag);
  if (!found) {
    known.set(tag, found = []);
    for (let all = getElementsByTagName.call(el, tag), i = 0; i < TWINS_COMPARED && all[i]; i++) found.push(all[i]);
  }
  return found;
}

/** @param {Element} el @param {Element} control */
function holdsTwin(el, control) {
  return controlsLike(el, control).some(twin => wordingOf(twin) === wordingOf(control));
}

/** Whether a neighbour has a control with the same words. @param {Element} el @param {Element} control */
export function hasTwin(el, control) {
  return likesOf(el).some(like => holdsTwin(like, control)) && !wordingOf(control).startsWith('\n');
}

export const isSection = (/** @type {Element} */ el) => SECTION_ROLES.has(roleOf(el)) || SECTION_TAGS.has(tagOf(el));

/** @param {Element} el @param {Element} control @param {Scope} [inner] the last record inside it @returns {Kind | undefined} */
function recordKind(el, control, inner) {
  const role = roleOf(el);
  // A row around a table, or anything around an article, lays out the page.
  if (ROW_ROLES.has(role) && !(inner && ['row', 'article'].includes(roleOf(inner.el)))) return 'row';
  const likes = likesOf(el);
  const isBuiltAlike = (/** @type {Element} */ like) => lookOf(like) === lookOf(el) || isCompact(el) && buildOf(like) === buildOf(el);
  if (likes.some(like => holdsTwin(like, control) && isBuiltAlike(like)) || !inner && hasTwin(el, control) && isCompact(el)) return 'row';
  if (CELL_ROLES.has(role) || role && isSection(el)) return undefined;
  const peers = likes.filter(like => lookOf(like) === lookOf(el));
  const isMarked = keyOf(el) || CARD_CLASS.test(attr(el, 'class') ?? '');
  if (!peers.length && !isMarked || !isCompact(el)) return undefined;
  const isComponent = tagOf(el).includes('-');
  const isClassed = isComponent || attr(el, 'class') !== null;
  // Fields are told apart by their own labels.
  const isCard = (/** @type {Element} */ peer) => isComponent && rootOf(control) !== rootOf(el) ||
    !FIELD_TAGS.has(tagOf(control)) && (controlsLike(peer, control).some(other => lookOf(other) === lookOf(control)) ||
      attr(peer, 'class') === attr(el, 'class') && buildOf(el) !== '' && buildOf(peer) === buildOf(el));
  if (isClassed && !inner && peers.some(isCard)) return 'card';
  const startOf = (/** @type {Element} */ line) => prop(line, 'firstChild')?.nodeName;
  return isMarked || peers.some(peer => startOf(peer) && (isClassed || !inner && startOf(peer) === startOf(el))) ? 'line' : undefined;
}

export const isSureRecord = (/** @type {{kind: Kind}} */ { kind }) => kind === 'row' || kind === 'card';

/** One for each element around the control, innermost first. @type {(control: Element) => Scope[]} */
export const scopesOf = oncePerNode(control => {
  /** @type {Scope[]} */
  const scopes = [];
  let inner;
  let under = Infinity;
  // A control inside a component is compared with its like by the component's tag.
  let face = control;
  let root = rootOf(face);
  for (let child = control, el; (el = parentOf(child)) && child !== document.body && scopes.length < SCOPE_LEVELS; child = el) {
    const headings = headingsOver(el, child, under);
    under = headings.at(-1)?.level ?? under;
    /** @type {Kind | undefined} */
    let kind = DIALOG_ROLES.has(roleOf(el)) ? 'dialog' : scopes.length < RECORD_LEVELS ? recordKind(el, face, inner) : undefined;
    // What holds nothing but the control, and perhaps a separator, only wraps it.
    if (kind && isSureRecord({ kind }) && !keyOf(el) && !wordsOf(el, control).some(hasWords) && !fieldsOf(el).length) kind = undefined;
    /** @type {Scope} */
    const scope = { el, child, headings, kind: kind ?? (isSection(el) ? 'section' : 'box') };
    scopes.push(scope);
    if (isSureRecord(scope)) inner = scope;
    if (root instanceof ShadowRoot && root.host === el) root = rootOf(face = el);
  }
  return scopes;
});
