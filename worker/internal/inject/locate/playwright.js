// Says how a Playwright test will find an element: by role and name if it can, and always within its record.
import { editorAround, FIELD_TAGS, isEditingHost, labelsOf, rawValue, roleOf } from '../control/index.js';
import {
  attr, boxOf, elementAt, focusedElement, frameOwner, isEditable, isWithin, middleOf, parentOf, prop, rootOf, tagOf, withMemo,
} from '../dom/index.js';
import { isHandWritten, stableStart, VOLATILITY, volatilityOf } from '../record/index.js';
import { subjectOf } from '../ref/index.js';
import { markedSelectors, positionalSelectors, recordPaths } from './address.js';
import { ariaNameOf, ariaRoleOf, Finder, isShown, labelTextsOf, liesIn, normalised, outerOf, testFor, textOf } from './playwright_match.js';
import { selectAll } from './selector.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { Labelled } from './labels.js' */
/** @import { Query } from './playwright_match.js' */

/**
 * @typedef {object} Located as protocol.Located explains it
 * @property {Query[]} [queries]
 * @property {string} [widget]
 * @property {boolean} [covered]
 * @property {boolean} [unfocused]
 * @property {boolean} [fragile]
 * @property {boolean} [closed]
 * @property {boolean} [spread]
 * @property {boolean} [recased]
 */
/** @typedef {{el: Element, query: Query}} Anchor */

const WORDS_CHARS = 80;
const ANCHORS_TRIED = 6;
const ANCHOR_ROLES = new Set(['dialog', 'alertdialog', 'navigation', 'main', 'group', 'radiogroup', 'region', 'menu', 'listbox', 'toolbar',
  'tablist', 'tabpanel']);
const TEST_ID = 'data-testid';

/** The whole of a name, or first its steady start. @param {string} name @returns {{text: string, match?: string}[]} */
function wordings(name) {
  const bare = name.replace(/^[\p{Co}\s]+|[\p{Co}\s]+$/gu, '');
  if (!bare) return [];
  const changes = bare.length > WORDS_CHARS || volatilityOf(bare) > VOLATILITY.numbered;
  const start = changes ? stableStart(bare, WORDS_CHARS) : '';
  const whole = bare === name ? { text: name } : { text: bare, match: 'bare' };
  return [...start ? [{ text: start, match: 'start' }] : [], ...bare.length > WORDS_CHARS ? [] : [whole]];
}

/** @param {Element} el */
const classSelector = el => [CSS.escape(tagOf(el)), ...[...prop(el, 'classList')].filter(isHandWritten).slice(0, 1)].join('.');

/** By what a person sees or hears of the element. @param {Element} el @returns {Generator<Query>} */
function* byWords(el) {
  const role = ariaRoleOf(el);
  const isField = FIELD_TAGS.has(tagOf(el));
  const labels = () => labelTextsOf(el).slice(0, 1).flatMap(wordings).map(words => ({ by: 'label', ...words }));
  // ARIA gives these no role, though Playwright does.
  if (isField && !['text', 'email', 'search', 'checkbox', 'radio', 'submit', 'button', null].includes(attr(el, 'type'))) yield* labels();
  if (role) yield* wordings(ariaNameOf(el)).map(words => ({ by: 'role', role, ...words }));
  yield* labels();
  if (!isField && !isEditable(el) && !el.querySelector('textarea,[contenteditable]')) {
    yield* wordings(normalised(textOf(el))).map(words => ({ by: 'text', ...words }));
  }
  for (const by of ['placeholder', 'alt', 'title', TEST_ID]) {
    const text = attr(el, by);
    if (text && text.length <= WORDS_CHARS && volatilityOf(text) <= VOLATILITY.numbered) yield { by, text };
  }
}

/** By its markup. @param {Element} el @returns {Query[]} */
function byMarkup(el) {
  const [role, tag] = [ariaRoleOf(el), classSelector(el)];
  const kinds = [isEditingHost(el) && `${tag}[contenteditable]`, el instanceof HTMLInputElement && attr(el, 'type') === el.type &&
    `input[type="${el.type}"]`, tag];
  const css = (/** @type {(string | false)[]} */ list) => list.flatMap(text => (text ? [{ by: 'css', text }] : []));
  const isFile = el instanceof HTMLInputElement && el.type === 'file';
  return [...css(markedSelectors(el)), ...role && !isFile ? [{ by: 'role', role }] : [], ...css(kinds)];
}

/** What lies around the element and can be named, nearest first. @param {Element} el @returns {Generator<Anchor>} */
function* anchorsOf(el) {
  for (let up = outerOf(el); up && up !== document.body; up = outerOf(up)) {
    const [role, id, testId] = [ariaRoleOf(up), attr(up, 'id'), attr(up, TEST_ID)];
    const heading = ['section', 'article', 'form'].includes(tagOf(up)) && up.querySelector('h1,h2,h3,h4,h5,h6');
    const has = heading || prop(up, 'shadowRoot') ? normalised(textOf(heading || up)) : '';
    if (ANCHOR_ROLES.has(role)) yield { el: up, query: { by: 'role', role, ...wordings(ariaNameOf(up))[0] } };
    else if (testId) yield { el: up, query: { by: TEST_ID, text: testId } };
    else if (has && has.length <= WORDS_CHARS) yield { el: up, query: { by: 'css', text: CSS.escape(tagOf(up)), has, hasMatch: 'words' } };
    else if (isHandWritten(id)) yield { el: up, query: { by: 'css', text: `#${id}` } };
    else if (tagOf(up) === 'form') yield { el: up, query: { by: 'css', text: markedSelectors(up)[0] ?? 'form' } };
  }
}

/** Proposes and checks the locators of one element. */
class Search {
  /** @type {Query[]} The links that lead to its record. */
  base = [];
  /** @type {(Element | Document)[]} */
  scopes = [document];

  /** @param {Element} el */
  constructor(el) {
    this.el = el;
    this.finder = new Finder(el);
  }

  /** Keeps to a record, if a filter tells it from what lies around it. @param {Labelled} record */
  enter({ el, labels: [{ words, node }] }) {
    const has = normalised(words);
    const role = ariaRoleOf(el);
    const isWhole = normalised(textOf(node instanceof Element ? node : parentOf(node) ?? el)) === has;
    const hasMatch = isWhole ? '' : testFor(has, 'words')(textOf(el)) ? 'words' : 'part';
    for (const kind of [...role ? [{ by: 'role', role }] : [], { by: 'css', text: classSelector(el) }]) {
      const query = { ...kind, has, hasMatch };
      const found = this.finder.find(query, this.scopes);
      if (!found.includes(el) || found.some(other => liesIn(el, other))) continue;
      [this.base, this.scopes] = [[...this.base, query], found];
      return true;
    }
    return false;
  }

  /** The query, made sole by what is visible, or by order among links to one address. @param {Query} query @returns {Query | undefined} */
  sole(query, scopes = this.scopes) {
    const { el } = this;
    // Words may lie in a part of the element.
    const isIt = (/** @type {Element} */ other) => other === el || query.by === 'text' && liesIn(other, el);
    const found = this.finder.find(query, scopes);
    if (!found.some(isIt)) return undefined;
    if (found.length === 1) return query;
    const shown = found.filter(isShown);
    if (shown.length === 1 && isIt(shown[0])) return { ...query, visible: true };
    const href = tagOf(el) === 'a' && attr(el, 'href');
    const isSame = href && !/^(#|javascript:)/.test(href) && found.every(other => attr(other, 'href') === href);
    return isSame && found[0] === el ? { ...query, nth: 1 } : undefined;
  }

  /** @returns {Query[] | undefined} */
  best() {
    const { el, base, scopes, finder } = this;
    if (scopes.length === 1 && scopes[0] === el) return base;
    /** @type {Anchor[] | undefined} */
    let anchors;
    for (const queries of [byWords(el), byMarkup(el)]) {
      const tried = [];
      for (const query of queries) {
        const sole = this.sole(query);
        if (sole) return [...base, sole];
        tried.push(query);
      }
      anchors ??= anchorsOf(el).filter(anchor => scopes.some(scope => liesIn(anchor.el, scope))).take(ANCHORS_TRIED).toArray();
      for (const anchor of tried.length ? anchors : []) {
        const around = finder.find(anchor.query, scopes);
        const sole = tried.values().map(query => this.sole(query, around)).find(Boolean);
        if (sole) return [...base, anchor.query, sole];
      }
    }
    return undefined;
  }

  /** @returns {Query[] | undefined} */
  byOrder() {
    const { el, finder } = this;
    for (const query of [...byWords(el), ...byMarkup(el)]) {
      const found = finder.find(query, this.scopes);
      // Playwright orders the matches of several trees in its own way.
      const nth = finder.namesLeft > 0 && found.every(other => rootOf(other) === rootOf(el)) ? found.indexOf(el) + 1 : 0;
      if (nth) return [...this.base, { ...query, nth }];
    }
    return undefined;
  }
}

/** @param {Element} el @param {Labelled[]} records the innermost first @returns {Located} */
function locatorIn(el, records) {
  const search = new Search(el);
  const outermostFirst = records.toReversed();
  const fragile = outermostFirst.some(({ labels }) => labels[0].isWeak);
  const isEntered = outermostFirst.every(record => search.enter(record));
  const best = isEntered ? search.best() : undefined;
  if (best) return { queries: best, fragile };
  const marks = outermostFirst.map(({ el: record, labels }) => ({ record, node: labels[0].node }));
  const path = (marks.length ? recordPaths(el, marks) : []).find(each => {
    const found = selectAll(`xpath/${each}`);
    return found.length === 1 && found[0] === el;
  });
  if (path) return { queries: [{ by: 'xpath', text: path }], fragile };
  const position = () => (rootOf(el) === document ? [{ by: 'css', text: positionalSelectors(el).at(-1) ?? '' }] : []);
  return { queries: search.byOrder() ?? position(), fragile: true };
}

/** @param {Element} el */
function widgetOf(el) {
  if (editorAround(el)) return 'editor';
  if (el instanceof HTMLSelectElement) return 'select';
  if (el instanceof HTMLInputElement && el.type === 'file') return 'file';
  if (FIELD_TAGS.has(tagOf(el))) return 'field';
  if (roleOf(el) === 'slider') return 'slider';
  return attr(el, 'aria-pressed') === null ? '' : 'toggle';
}

/** Whether a part of the same widget lies over a field, where Playwright would refuse to click. @param {Element} el */
function isUnderItsWidget(el) {
  if (!FIELD_TAGS.has(tagOf(el)) && roleOf(el) !== 'combobox') return false;
  const hit = elementAt(...middleOf(boxOf(el)));
  return hit ? !isWithin(hit, el) : boxOf(el).width <= 4 || getComputedStyle(el).opacity === '0';
}

/** The element that Playwright has to be given for this use of the control. @param {Element} el @param {Use} use */
function standInFor(el, use) {
  if (el instanceof HTMLInputElement && ['checkbox', 'radio'].includes(el.type) && use !== 'value') {
    const { width, right } = boxOf(el);
    return !isShown(el) || width <= 1 || right < 0 ? labelsOf(el).find(isShown) ?? el : el;
  }
  if (use === 'upload') return el instanceof HTMLLabelElement && el.control?.matches('[type=file]') ? el.control : el;
  const parts = use === 'fill' && !isEditable(el) ? el.querySelectorAll('[role=slider],input[type=range]') : [];
  return editorAround(el) ?? (parts.length === 1 ? parts[0] : el);
}

/**
 * @param {Control} control @param {Use} use
 * @param {Labelled[]} [records] those that the locator must say. Without them it is left to the step's selector.
 * @returns {Located}
 */
export function locateForPlaywright(control, use, records) {
  for (let root = rootOf(control.el); root instanceof ShadowRoot; root = rootOf(root.host)) {
    if (root.mode === 'closed') return { closed: true };
  }
  const el = records ? standInFor(control.el, use) : control.el;
  const widget = widgetOf(editorAround(control.el) ? control.el : el);
  const unfocused = use === 'fill' && Boolean(rawValue(control.el, 1)) && !isWithin(focusedElement(), control.el);
  return { ...records && locatorIn(el, records), widget, unfocused, covered: use !== 'fill' && isUnderItsWidget(el) };
}

/** A part of a widget, such as an option of a list. @param {Subject} subject @returns {Located} @entry */
export function locatePart(subject) {
  return withMemo(() => locateForPlaywright(subjectOf(subject).control, 'any', []));
}

/** @param {string} id @returns {Query[]} the element that holds that frame @entry */
export function locateFrame(id) {
  const owner = frameOwner(id);
  return owner ? withMemo(() => locatorIn(owner, []).queries ?? []) : [];
}
