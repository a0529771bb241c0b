// What an element around controls can say about them: its like siblings, its title and its id.
import { FIELD_TAGS, roleOf } from '../control/index.js';
import { attr, firstClassOf, isBare, oncePerNode, parentOf, prop, query, squeeze, tagOf, weakly } from '../dom/index.js';
import { headingsOver, leadingTitle, ownHeadings } from './heading.js';
import { wordsOf } from './words.js';

/** @import { Heading } from './heading.js' */
/** @import { Scope, WordReader } from './record.js' */

const TWINS_COMPARED = 20;
/** How much an element's siblings look like records of its kind, by their controls. */
export const SIMILARITY = { none: 0, alike: 1, nameless: 2, named: 3 };

/** @param {Element} el */
export function lookOf(el) {
  return `${tagOf(el)} ${firstClassOf(el)}`;
}

/** A control's words and type, which its twins share. @type {(el: Element) => string} */
const wordingOf = oncePerNode(el => {
  const words = squeeze(attr(el, 'aria-label') ?? (prop(el, 'textContent') ?? '').slice(0, 200));
  return `${words}\n${attr(el, 'type') ?? ''}`;
});

const childCountOf = oncePerNode(node => prop(node, 'childNodes').length);

/** @typedef {{els: Element[], wordings: string[]}} Twins the first elements of one tag in a sibling */

/** An element around controls. What they have in common is worked out once, when one of them asks. */
export class Siblings {
  /** It is known to say nothing about any control. */
  isIrrelevant = false;
  /** @type {Siblings | null | undefined} */
  above;
  /** @type {Siblings[] | undefined} */
  likes;
  /** @type {string | undefined} */
  looks;
  /** @type {boolean | undefined} */
  nested;
  /** @type {Map<string, Twins> | undefined} */
  twins;
  /** @type {Heading[] | undefined} */
  headings;
  /** @type {{key: string, level: number, record?: Scope} | undefined} The last answer of `headedIn`. */
  headed;
  /** @type {{el: Element, words: string[], isPane: boolean} | null | undefined} */
  title;
  /** @type {{key: string, siblings: number} | undefined} */
  identity;

  /** @param {Element} el */
  constructor(el) {
    this.el = el;
    this.tag = tagOf(el);
    this.role = roleOf(el);
  }

  parent() {
    if (this.above !== undefined) return this.above;
    const parent = parentOf(this.el);
    return this.above = parent && siblingsOf(parent);
  }

  look() {
    return this.looks ??= lookOf(this.el);
  }

  /** Its nearest siblings of the same tag that have elements in them. */
  alike() {
    return this.likes ??= likesOf(this.el, this.tag);
  }

  /**
   * Whether this or an element around it could be a row.
   * @param {number} levels after which it is taken that one could @returns {boolean}
   */
  mayBeInRow(levels) {
    return this.nested ??= this.role === 'row' || this.role === 'listitem' || this.alike().some(other => other.look() === this.look()) ||
      this.tag !== 'body' && (levels === 0 || Boolean(this.parent()?.mayBeInRow(levels - 1)));
  }

  /** @param {string} tag */
  inside(tag) {
    const known = this.twins?.get(tag);
    if (known) return known;
    const all = Element.prototype.getElementsByTagName.call(this.el, tag);
    /** @type {Twins} */
    const found = { els: [], wordings: [] };
    for (let i = 0, count = Math.min(all.length, TWINS_COMPARED); i < count; i++) found.wordings[i] = wordingOf(found.els[i] = all[i]);
    (this.twins ??= new Map()).set(tag, found);
    return found;
  }

  /** Whether it is one of several, each with a control like this one. @param {Element} control @param {boolean} [ofOneLook] only */
  similarity(control, ofOneLook = false) {
    const likes = this.alike();
    const tag = likes.length ? tagOf(control) : '';
    let similarity = SIMILARITY.none;
    for (let i = 0; i < likes.length; i++) {
      const sibling = likes[i];
      if (ofOneLook && sibling.look() !== this.look()) continue;
      const { els, wordings } = sibling.inside(tag);
      if (!els.length) continue;
      const wording = wordingOf(control);
      if (wordings.includes(wording)) return wording.startsWith('\n') ? SIMILARITY.nameless : SIMILARITY.named;
      // Fields with labels of their own are told apart by those.
      if (similarity || ofOneLook || FIELD_TAGS.has(tag) || attr(this.el, 'class') === null || sibling.look() !== this.look()) continue;
      if (els.some(twin => attr(twin, 'class') === attr(control, 'class') || lookOf(twin) === lookOf(control))) {
        similarity = SIMILARITY.alike;
      }
    }
    return similarity;
  }

  /**
   * The headings of its parent that it stands under, as a record, and the level of the highest.
   * @param {Siblings} parent @param {Element} control @param {number} under @param {Element} [known] a heading that another record has
   */
  headedIn(parent, control, under, known) {
    const isToolbar = parent.role === 'main' && roleOf(control) === 'button';
    const key = `${under} ${isToolbar} ${!known}`;
    if (this.headed?.key === key) return this.headed;
    const over = headingsOver(parent.headings ?? [], this.el, under, isToolbar);
    const others = over.filter(({ el }) => el !== known);
    const read = others.length ? readerOfHeadings(over, this.el, under, isToolbar, known) : undefined;
    const record = read && parent.asScope(false, read, control, others.flatMap(({ el }) => wordsOf(el)));
    return this.headed = { key, level: over.at(-1)?.level ?? under, record };
  }

  /** The title that it begins with, unless the control is part of that. @param {Element} control */
  titleFor(control) {
    if (this.title === undefined) {
      const el = leadingTitle(this.el);
      // A short pane shows one record under a general heading.
      this.title = el &&
        { el, words: wordsOf(el), isPane: !['body', 'main'].includes(this.tag) && !query(this.el, 'input,textarea,select,table,ul,ol') };
    }
    return this.title && !this.title.el.contains(control) ? this.title : null;
  }

  /** @param {boolean} isRow @param {WordReader} read @param {Element} control @returns {Scope} */
  asScope(isRow, read, control, words = read(this.el, control)) {
    const { el } = this;
    const { key, siblings } = this.identity ??= {
      key: !isBare(el) ? attr(el, 'row-id') ?? attr(el, 'data-id') ?? attr(el, 'data-key') ?? attr(el, 'data-row-key') ?? '' : '',
      siblings: childCountOf(prop(el, 'parentNode') ?? el),
    };
    return { el, isRow, words, read, key, siblings };
  }
}

/** @type {(el: Element) => Siblings} */
export const siblingsOf = oncePerNode(el => new Siblings(el));

/** @param {Element} el @param {string} tag */
function likesOf(el, tag) {
  const likes = [];
  for (let tried = 0, before = el, after = el; tried < 2; tried++) {
    before &&= /** @type {Element} */ (prop(before, 'previousElementSibling'));
    after &&= /** @type {Element} */ (prop(after, 'nextElementSibling'));
    if (before && tagOf(before) === tag && prop(before, 'firstElementChild')) likes.push(siblingsOf(before));
    if (after && tagOf(after) === tag && prop(after, 'firstElementChild')) likes.push(siblingsOf(after));
  }
  return likes;
}

/**
 * A heading that is put right after one of those shown, as an error's is, does not take its place.
 * @param {Heading[]} shown @param {Element} child @param {number} under @param {boolean} isToolbar @param {Element} [known]
 * @returns {WordReader}
 */
function readerOfHeadings(shown, child, under, isToolbar, known) {
  const shownRefs = shown.map(({ el }) => weakly(el));
  const knownRef = known && weakly(known);
  return el => {
    const wasShown = (/** @type {Element | null} */ heading) => heading && shownRefs.includes(weakly(heading)) && heading.checkVisibility();
    const headings = ownHeadings(el).filter(heading => wasShown(heading.el) || !wasShown(prop(heading.el, 'previousElementSibling')));
    return headingsOver(headings, child, under, isToolbar).flatMap(heading => (weakly(heading.el) === knownRef ? [] : wordsOf(heading.el)));
  };
}
