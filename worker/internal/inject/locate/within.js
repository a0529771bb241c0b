// The second half of a target "A in B": which controls have B's words in their nearest scopes.
import { CELL_ROLES, controlName, isControlByRole, roleOf, valueOf } from '../control/index.js';
import {
  attr, boxOf, foldFor, isEditable, isVisible, isWithin, nearest, oncePerNode, parentOf, precedes, prop, tagOf, visibleText,
  wordMatch,
} from '../dom/index.js';
import {
  fieldsOf, hasTitleClass, isSureRecord, isToldByWords, likesOf, listAround, lookOf, outlineOf, ROW_ROLES, scopesOf, sectionName,
  TERM_LEVEL,
} from '../record/index.js';
import { arrangedBy, narrowedByLayout } from './arranged.js';
import { elementsWithText } from './plaintext.js';
import { sectionsTitled } from './titled.js';

/** @import { Control } from '../control/index.js' */
/** @import { Scope } from '../record/index.js' */

/** @typedef {{control: Control, place: Element, record?: Element, fit: number}} Found */

const ITEM_ROLES = new Set([...ROW_ROLES, 'treeitem', 'option']);
const PLACES_COMPARED = 50;
const LAYOUTS_JUDGED = 200;
const PRICE = /^(\p{Sc} ?[\d,.]+|[\d,.]+ ?\p{Sc})$/u;
const FULL_NAME = /\p{Lu}\p{Ll}+( \p{Lu}\p{Ll}+)+/gu;
/** How well a scope has the words. */
const FIT = { anyOrder: 0.5, phrase: 1, whole: 2 };

/** The start of its text, but for that of buttons and fields. @type {(el: Element) => string} */
const startOf = oncePerNode(el => visibleText(el, { limit: 30, skip: part => roleOf(part) !== 'link' && isControlByRole(part) }));

const titleText = oncePerNode((/** @type {Element} */ heading) => visibleText(heading));

/** @param {Element} table */
const termsOf = table => [...table.querySelectorAll('tr > th:first-child')].map(term => term.textContent.trim()).join('\n');
/** The values of a table that is one record, as the same terms in the table beside it show. @type {(el: Element) => string[]} */
const propertiesOf = oncePerNode(el => {
  const isRecord = el instanceof HTMLTableElement && [...el.rows].every(({ cells }) => cells.length === 2 && tagOf(cells[0]) === 'th') &&
    likesOf(el).some(like => termsOf(like) === termsOf(el));
  return isRecord ? [...el.rows].map(({ cells }) => visibleText(cells[1], { limit: 300 })) : [];
});

/** What a row's fields hold, where words do not tell it from the others. @param {Element} row */
const tellingValues = row => (fieldsOf(row).length && !isToldByWords(listAround(row)) ? valuesIn(row) : []);
const valuesIn = (/** @type {Element} */ el) => fieldsOf(el).filter(isVisible).map(field => valueOf(field, 300) ?? '');
/** @type {(a: Element, b: Element) => boolean} */
const shareAClass = (a, b) => [...prop(a, 'classList')].some(name => prop(b, 'classList').contains(name));

/** Whether `el` comes first, and is marked as a title where the card is not. @param {Element} el @param {Element} card */
function titlesCard(el, card) {
  const isTitled = (/** @type {Element} */ each) => /^(h\d|b|strong)$/.test(prop(each, 'firstElementChild')?.localName ?? '');
  return el !== card && !prop(el, 'previousElementSibling')?.textContent?.trim() && !shareAClass(el, card) &&
    (hasTitleClass(el) || isTitled(el) && !isTitled(card));
}

/** What stands where `el` does in the neighbours of the record around it. @param {Element} el @returns {Element[]} */
function counterpartsOf(el, levels = 3) {
  const parent = prop(el, 'parentElement');
  if (!parent || !levels) return [];
  const likes = likesOf(parent).filter(like => lookOf(like) === lookOf(parent));
  const index = Array.prototype.indexOf.call(prop(parent, 'children'), el);
  return (likes.length ? likes : counterpartsOf(parent, levels - 1)).flatMap(like => prop(like, 'children')[index] ?? []);
}

/**
 * Whether the sibling of a control's branch, which has words of its own, is a part of the same record. Else it is another, as a
 * sold-out card beside one with a Buy is. Each tolerance has its page among the cases.
 * @param {Element} el @param {Element} branch @param {Scope | undefined} owner the row, section or dialog around both
 * @param {Set<Element>} holders what holds one of the controls
 */
function isPart(el, branch, owner, holders) {
  if (owner && ITEM_ROLES.has(roleOf(owner.el)) || titlesCard(el, branch)) return true;
  const [twins, branchTwins] = [counterpartsOf(el), counterpartsOf(branch)];
  if (twins.some(twin => holders.has(twin))) return false;
  const [ours, theirs] = [boxOf(branch), boxOf(el)];
  const isBeside = ours.top < theirs.bottom - 1 && theirs.top < ours.bottom - 1;
  // Paint never makes a match. It only refuses a chip or a tile, which is built just like a cell.
  const { backgroundColor, borderRadius, borderLeftWidth } = getComputedStyle(branch);
  const isChip = backgroundColor !== 'rgba(0, 0, 0, 0)' || borderRadius !== '0px' || borderLeftWidth !== '0px';
  const isCell = isBeside && !isChip && !visibleText(branch, { limit: 300 }).includes('\n');
  const isOutOfLine = isBeside && isChip && branchTwins.every(twin => boxOf(twin).left !== ours.left);
  const isClassedAs = (/** @type {Element} */ a) => (/** @type {Element} */ b) => attr(a, 'class') === attr(b, 'class');
  const isOwnKind = !shareAClass(el, branch);
  return Object.values({
    priceNamesNothing: PRICE.test(startOf(branch)) && !/\p{Sc}/u.test(visibleText(el, { limit: 300 })),
    neighbourHasBothParts: !isClassedAs(el)(branch) && twins.some(isClassedAs(el)) && branchTwins.some(isClassedAs(branch)),
    columnsOfLikeRows: isCell && isClassedAs(el)(branch) && branchTwins.some(twin => twin.querySelector('button,a,input,[role]')),
    cellsOfALoneRow: isCell && isOwnKind && getComputedStyle(parentOf(el) ?? el).alignItems === 'center',
    oneOfSeveralRows: owner?.kind === 'row' && (isOwnKind || precedes(el, branch) && !isOutOfLine),
    topOfAFormOrDialog: isOwnKind && precedes(el, branch) && owner && (owner.kind === 'dialog' || roleOf(owner.el) === 'form'),
  }).some(Boolean);
}

/** Judges scopes for one target, remembering what many controls share. */
class Places {
  /** @type {Set<Element>} */
  holders = new Set();
  /** @type {Map<object, {lines: string[], fit: number, hasOthers: boolean}>} */
  known = new Map();
  aroundLists = new Map(this.known);

  /** @param {string} words @param {Control[]} controls */
  constructor(words, controls) {
    this.fold = foldFor(words);
    this.words = this.fold(words);
    // A small number stays with its word, or "Order 12" would fit order 13 with its 12 items.
    this.parts = words.trim().split(/[\s,]+(?!\d{1,3}\b)/).map(part => ({ fold: foldFor(part), words: foldFor(part)(part) }));
    this.forms = new Set(controls.flatMap(({ el }) => nearest(el, up => tagOf(up) === 'form') ?? []));
    for (const { el } of controls) nearest(el, up => this.holders.has(up) || !this.holders.add(up));
  }

  /** @param {string[]} lines */
  fit(lines) {
    const hasAll = () => this.parts.length > 1 && this.parts.every(({ words, fold }) => wordMatch(lines, words, fold));
    return wordMatch(lines, this.words, this.fold) || (hasAll() && !this.mixesNames(lines) ? FIT.anyOrder : 0);
  }

  /** "Ann Smith" is not to be made of Ann Lee and Bob Smith. @param {string[]} lines */
  mixesNames(lines) {
    const asked = this.parts.map(({ words }) => this.fold(words));
    const names = lines.flatMap(line => line.match(FULL_NAME) ?? []).map(name => this.fold(name).split(' '));
    const halves = asked.map(word => names.findIndex(name => name.includes(word) && name.some(other => !asked.includes(other))));
    return halves.some((name, i) => name >= 0 && halves[i - 1] >= 0 && halves[i - 1] !== name);
  }

  /**
   * A scope's own lines. Other records, and what stands under other headings, speak for themselves.
   * @param {Scope} scope @param {Scope | undefined} owner @param {boolean} isRead its child has been, and holds other records
   */
  read({ el: place, child, kind, headings }, owner, isRead) {
    const isRow = roleOf(place) === 'row';
    const isNamed = !isRow && startOf(child) !== '';
    const isListed = isNamed && (ITEM_ROLES.has(roleOf(child)) || likesOf(child).some(like => this.holders.has(like)));
    const mayBeCard = isNamed && !CELL_ROLES.has(roleOf(child)) && !isControlByRole(child);
    // The records of one list see the same text around them, and so do all children that have no words.
    const known = isListed ? this.aroundLists : this.known;
    const key = isListed || !mayBeCard && !isRead ? headings[0] ?? outlineOf(place) : child;
    if (known.has(key)) return known.get(key);
    const isLone = kind === 'box' && !likesOf(place).length;
    const isOther = (/** @type {Element} */ el) => {
      if (isRow || roleOf(place) === 'heading' || el === child && !isListed) return false;
      if (ITEM_ROLES.has(roleOf(el))) return true;
      if (parentOf(el) !== place || el instanceof HTMLLabelElement && isWithin(el.control, child)) return false;
      const over = outlineOf(place).get(el)?.[0];
      if (over && headings.length && !isSureRecord({ kind }) && !headings.includes(over)) return true;
      if (isListed) return tagOf(el) === tagOf(child) && (this.holders.has(el) || !titlesCard(el, child));
      return mayBeCard && (tagOf(el) === tagOf(child) || isLone && startOf(el) !== '') && !isPart(el, child, owner, this.holders);
    };
    let hasOthers = isRead;
    const text = visibleText(place,
      { buttonsApart: true, skip: el => el !== place && (isEditable(el) || el === child && isRead || isOther(el) && (hasOthers = true)) });
    // A row that marks no number as its id is numbered by its first cell.
    const lines = (isRow && !text.includes('#') ? text.replace(/^\d+\s*[\t\n]/, '#$&') : text).split(/[\t\n]/);
    return known.set(key, { lines, fit: this.fit(lines), hasOthers }).get(key);
  }

  /**
   * The control's nearest scope with the words.
   * @param {Control} control @returns {Found[]}
   */
  around(control) {
    const scopes = scopesOf(control.el);
    /** @type {string[]} */
    const said = [];
    let [isRead, isClosed] = [false, false];
    let loosely;
    // Words that are a part of the control's own name say less than a line that is just those words, further out.
    const isInName = this.fit([controlName(control)]) === FIT.phrase;
    let byName;
    for (const [i, scope] of scopes.entries()) {
      const { el, child, kind, headings } = scope;
      const isOver = (/** @type {Scope['headings'][0]} */ { top, level }) =>
        !startOf(child) || (level < TERM_LEVEL ? tagOf(top) !== tagOf(child) || !shareAClass(top, child) : tagOf(top) === 'dt');
      const titles = [...headings.filter(isOver).map(({ els }) => titleText(els[els.length - 1])), sectionName(el), ...propertiesOf(el)];
      isClosed ||= Boolean(headings[0]?.isServed);
      // Past a row or section with other words, the text of a wrapper says nothing about this control.
      const isMute = el === document.body || isClosed && kind !== 'row' && kind !== 'dialog';
      /** @type {ReturnType<Places['read']> | undefined} */
      const own = isMute ? undefined : this.read(scope, scopes.slice(i).find(({ kind }) => /row|section|dialog/.test(kind)), isRead);
      const isOneOfForms = this.forms.size > 1 && this.forms.has(el);
      const values = isClosed ? [] : isSureRecord(scope) ? tellingValues(el) : isOneOfForms ? valuesIn(el) : [];
      const fit = Math.max(this.fit(titles), own?.fit ?? 0, values.some(value => this.fold(value) === this.words) ? FIT.whole : 0);
      if (fit >= FIT.phrase) {
        // Words in one cell are its row's, and another cell may have them whole.
        const row = scopes.slice(i).find(isSureRecord);
        const isCell = row && row !== scope && roleOf(row.el) === 'row';
        const isWholeInRow = isCell && fit < FIT.whole && this.read(row, row, false)?.fit === FIT.whole;
        if (isWholeInRow) return [{ control, place: row.el, fit: FIT.whole }];
        const found = { control, place: el, record: isCell ? row.el : el, fit };
        if (!isInName || fit === FIT.whole) return [found];
        byName ??= found;
      }
      said.push(...titles, ...values, ...isSureRecord(scope) ? own?.lines ?? [] : []);
      if (!loosely && (fit || this.fit(said))) loosely = { control, place: el, fit: FIT.anyOrder };
      isClosed ||= kind === 'row' && ITEM_ROLES.has(roleOf(el)) || kind === 'section' && startOf(el) !== '' || scope.role === 'tablist';
      isRead = isClosed || Boolean(own?.hasOthers);
    }
    return byName ? [byName] : loosely ? [loosely] : [];
  }
}

/**
 * Where the words are a title, they speak for what stands under it, and for nothing else around it.
 * @param {Found[]} found @param {Control[]} controls @param {string} words @returns {Found[]}
 */
function withTitled(found, controls, words) {
  const whole = found.filter(({ fit }) => fit === FIT.whole);
  if (whole.length && whole.every(({ control, place }) => scopesOf(control.el).find(isSureRecord)?.el === place)) return found;
  const sections = sectionsTitled(words);
  const titled = sections.flatMap(({ place, parts }) =>
    controls.filter(({ el }) => nearest(el, up => parts.has(up))).map(control => ({ control, place, fit: FIT.whole })));
  const [taken, places] = [new Set(titled.map(({ control }) => control)), [...new Set(titled.map(({ place }) => place))]];
  const others = found.filter(({ control, place }) => !taken.has(control) && !places.some(inner => isWithin(inner, place)) &&
    !sections.some(section => section.end && isWithin(control.el, section.place) && precedes(section.end, control.el)));
  return [...titled, ...others];
}

/** @param {Control[]} controls @param {string} words */
function scopedIn(controls, words) {
  const judge = new Places(words, controls);
  const all = withTitled(controls.flatMap(control => judge.around(control)), controls, words);
  const inOrder = all.filter(({ fit }) => fit >= FIT.phrase);
  // Words that stand together somewhere mean that place, even if it lacks the control.
  const found = inOrder.length || !all.length || elementsWithText(words, 'part').length ? inOrder : all;
  const places = [...new Set(found.map(({ place }) => place))];
  const nearestOnly = found.filter(({ place }) =>
    places.length > PLACES_COMPARED || !places.some(inner => inner !== place && isWithin(inner, place)));
  const whole = nearestOnly.filter(({ fit }) => fit === FIT.whole);
  if (whole.length) return whole.map(({ control }) => control);
  // "Ann" does not mean Ann Lee's row if there is a row of Ann's, even one without the control.
  const exact = nearestOnly.length ? elementsWithText(words, 'whole').slice(0, PLACES_COMPARED) : [];
  const isInPeer = (/** @type {Element} */ el, /** @type {Element} */ place) =>
    !isWithin(el, place) && nearest(el, up => tagOf(up) === tagOf(place) && parentOf(up) === parentOf(place));
  return nearestOnly.filter(({ place, record = place }) => !exact.some(el => isInPeer(el, record))).map(({ control }) => control);
}

/** @param {Control[]} controls @param {string} words */
export function placedIn(controls, words) {
  const found = scopedIn(controls, words);
  if (found.length === 1 || (found.length || controls.length) > LAYOUTS_JUDGED) return found;
  return found.length ? narrowedByLayout(found, words) : arrangedBy(controls, words);
}
