// Resolves a target: the words that a person would use for a control.
import {
  asControl, captionOf, compositesAmong, CONTROL_ROLES, controlAt, controlName, controlsIn, CROSS, facesOf, FIELD_TAGS, fitsUse,
  hasAriaLabel, hintOf, hoverPlaceOf, isDialog, isHiddenProxy, labelsOf, leadsToPage, looseLabelOf, nameWithoutChoice, placeholderOf,
  popupAround, rawValue, roleOf, widgetInPlaceOf,
} from '../control/index.js';
import {
  areaOf, attr, boxOf, elementAt, floats, fold, foldFor, intersect, isEditable, isVisible, isWithin, nearest, oncePerNode,
  pageRoot, parentOf, Problem, rootOf, sightAt, squeeze, tagOf, viewportBox, visibleLine, visibleText, withMemo, wordMatch,
} from '../dom/index.js';
import { isInOverlay, isSureRecord, lastFilledForm, likesOf, recordOf, scopesOf, wordsOf } from '../record/index.js';
import { followRefs, offered, quote, remember, subjectOf } from '../ref/index.js';
import { captionedBy, readingOrder } from './captioned.js';
import { frameFor } from './frame.js';
import { fieldNames, shortNames } from './informal.js';
import { isDisclosure, runsOnIn } from './phrase.js';
import { elementsWithText } from './plaintext.js';
import { placedIn } from './within.js';

/** @import { Control, Use } from '../control/index.js' */
/** @import { Subject } from '../ref/index.js' */
/** @import { InFrame } from './frame.js' */

/** @typedef {{rank: number, controls: Control[]}} Match a lower rank is a closer match */
/** @typedef {{control: Control, use: Use, labels: string[], folded: string[]}} Candidate */

const CANDIDATES_LISTED = 6;
const EQUALS_RANKED = 200;
const MENU_LEVELS = 4;
const WIDGET_LEVELS = 4;
const ROW_LEVELS = 4;
/** A menu hangs at most this many pixels from what opened it. */
const MENU_GAP = 4;
const KEYS = String.raw`((ctrl|control|cmd|command|alt|opt(ion)?|shift|meta|win|mod) ?[-+] ?|[⌘⌃⌥⇧] ?\+? ?)+\S+?|F([1-9]|1[0-2])`;
/** One chord or two, perhaps in brackets. */
const SHORTCUT = new RegExp(String.raw`(\s+|(?=[⌘⌃⌥⇧(]))[(\[]?(${KEYS})(,? (${KEYS}))?[)\]]?$`, 'i');
export const ROLE_WORDS = new Map([['field', 'textbox'], ['input', 'textbox'], ['select', 'combobox'], ['dropdown', 'combobox']]);
/** @type {Use[]} */
const FIELD_USES = ['fill', 'select', 'check', 'value'];
const PRESSED_ROLES = new Set(['link', 'button']);
/** With a capital these may begin a name, as in "Switch account". */
const ROLE_VERBS = new Set(['switch', 'link', 'select', 'input']);
/** Ranks add up, so that each way of matching is tried only when those before it fail. */
const RANK = { exact: 0, loose: 1, prefix: 2, informal: 2, role: 3, lookalike: 6, within: 10, text: 100, caption: 100 };

/** Long words that end in … are a name that a reply cut. Short ones are whole, as "Delete…" is. */
const isStart = (/** @type {string} */ words) => /\*$|.{28}…$/.test(words);
/** @type {WeakMap<Control, Element>} Matched words that are only part of the name of this other control. */
const fragments = new WeakMap();

/** A widget that replaces a native list stands right after it, and answers to its label. @param {Control} control */
function inheritedLabels({ el }) {
  const field = nearest(el, up => roleOf(up) === 'combobox' && (up === el || tagOf(el) === 'input'), WIDGET_LEVELS);
  const list = nearest(field, up => up.previousElementSibling instanceof HTMLSelectElement, WIDGET_LEVELS)?.previousElementSibling;
  if (!list || isVisible(list) && !isHiddenProxy(list)) return [];
  return [...labelsOf(list).map(label => visibleText(label, { limit: 300 })), looseLabelOf(list, '')];
}

/** A click on the words of a clickable row goes to the row, and not to a box in it. @param {Control} control @param {Use} use */
function mayBorrow({ el, role }, use) {
  return use !== 'any' || role !== 'checkbox' || !nearest(parentOf(el), up => controlAt(up, false)?.holds, ROW_LEVELS);
}

/** Everything that the control may be called. @param {Control} control @param {Use} use */
function aliasesOf(control, use) {
  const { el } = control;
  const name = controlName(control);
  const isField = rawValue(el, 1) !== undefined && (control.role !== 'combobox' || FIELD_TAGS.has(tagOf(el)));
  const shown = isField || control.holds || !el.firstElementChild && el.textContent?.trim() === name ? '' : visibleText(el, { limit: 300 });
  const labelTexts = [...labelsOf(el).map(label => visibleText(label, { limit: 300 })), ...inheritedLabels(control)];
  const labels = [...new Set([name, ...labelTexts, placeholderOf(el), shown].map(squeeze))].filter(Boolean);
  if (!name && !control.holds) labels.push(`~${hintOf(el)}`, ...mayBorrow(control, use) ? captionOf(el) : []);
  return labels;
}

/** What a person would also call it: a field by the words beside it, a command without its keys. @param {Candidate} candidate */
function informalNames({ control, labels, use }) {
  // F6 alone may be a seat or a room, unless it is set apart.
  const isApart = (/** @type {string} */ end) => !/^\s*F\d+$/i.test(end) || wordsOf(control.el).at(-1) === end.trim();
  const bare = labels.map(label => label.replace(SHORTCUT, end => (isApart(end) ? '' : end)));
  const isField = use === 'upload' ? attr(control.el, 'type') === 'file' : use !== 'any' && use !== 'text';
  const beside = [...mayBorrow(control, use) ? captionOf(control.el, use === 'select') : [], ...isField ? fieldNames(control) : []];
  return [...bare, ...shortNames(control, labels), nameWithoutChoice(control), ...beside].filter(Boolean);
}

/** A control with its words, which are read when a match first asks for them. @param {Control} control @param {Use} use */
function candidateOf(control, use) {
  let /** @type {string[] | undefined} */ labels, /** @type {string[] | undefined} */ folded;
  return {
    control, use, get labels() { return labels ??= aliasesOf(control, use); },
    get folded() { return folded ??= this.labels.map(fold); },
  };
}

/** Whether a nameless field has the words only from a link or button beside it. @param {Control} field @param {Control[]} lenders */
function borrows(field, lenders) {
  if (PRESSED_ROLES.has(field.kind) || controlName(field)) return false;
  const isAllThatShows = (/** @type {Control} */ { el }) =>
    visibleLine(el, 300) === visibleLine(nearest(field.el, up => isWithin(el, up)) ?? el, 300, part => part === field.el);
  return field.role === 'checkbox' || rawValue(field.el, 1) !== undefined && lenders.some(isAllThatShows);
}

/** @param {Candidate[]} candidates @param {string} words @returns {Match | undefined} */
function byWords(candidates, words, fromRank = RANK.exact) {
  const exact = squeeze(words).replace(/\\(?=[[\]=])/g, '');
  const folder = foldFor(words);
  const [loose, start] = [folder(words), exact.slice(0, -1).toLowerCase()];
  const isWhole = !isStart(exact);
  /** @type {[number, (candidate: Candidate) => boolean][]} */
  const tests = [
    [RANK.exact, ({ labels }) => labels.includes(exact)],
    [RANK.loose, each => isWhole && (folder === fold ? each.folded : each.labels.map(folder)).includes(loose)],
    [RANK.prefix, each => !isWhole && [...each.labels, ...each.folded].some(label => label.toLowerCase().startsWith(start))],
    [RANK.informal, each => isWhole && informalNames(each).map(folder).includes(loose)],
  ];
  for (const [rank, test] of tests.filter(([rank]) => rank >= fromRank)) {
    const all = reachable(candidates.filter(test));
    const lenders = all.filter(({ kind }) => PRESSED_ROLES.has(kind)).slice(0, EQUALS_RANKED);
    const controls = all.filter(each => !lenders.length || !borrows(each, lenders));
    if (controls.length) return { rank, controls };
  }
  return undefined;
}

/** Hidden from eyes and screen readers alike, as the copy by which a toolbar measures itself is. @param {Element} el */
function isDecoy(el) {
  return !('value' in el && tagOf(el) !== 'button') && nearest(el, up => attr(up, 'aria-hidden') === 'true') && sightAt(el).hidden;
}

/** @type {(el: Element) => boolean} */
export const isReachable = oncePerNode(el =>
  el instanceof HTMLInputElement && el.type === 'file' || facesOf(el).some(isVisible) && !isDecoy(el) || Boolean(hoverPlaceOf(el)));

const reachable = (/** @type {Candidate[]} */ candidates) => candidates.map(({ control }) => control).filter(({ el }) => isReachable(el));

/** @param {Candidate[]} candidates @param {string} words @returns {Match | undefined} */
function byWordsOrRole(candidates, words) {
  const plain = byWords(candidates, words);
  const [first, ...rest] = squeeze(words).split(' ');
  const role = ROLE_WORDS.get(first.toLowerCase()) ?? first.toLowerCase();
  if (plain || !CONTROL_ROLES.has(role) && role !== 'clickable' && role !== 'draggable') return plain;
  const isCapital = first !== first.toLowerCase();
  const mayBeVerb = isCapital && ROLE_VERBS.has(first.toLowerCase()) && !rest[0]?.startsWith('"');
  // "Link Docs" names a link as it is written; "Link account" is a command. A switch is never risked.
  if (isCapital && !rest.length || mayBeVerb && (role === 'switch' || /^\p{Ll}/u.test(rest[0]))) return undefined;
  const name = rest.join(' ').replace(/^"(.*)"$/, '$1');
  const ofRole = candidates.filter(({ control }) => control.kind === role || role === 'textbox' && control.kind === 'searchbox');
  // Only markup tells a link from a button, where there is no address to go to or no role.
  const lookalikes = () => candidates.filter(({ control: { el, kind } }) =>
    PRESSED_ROLES.has(role) && (kind === 'clickable' || tagOf(el) === 'a' && PRESSED_ROLES.has(kind) && !leadsToPage(el)));
  const own = name ? byWords(ofRole, name) : { rank: RANK.prefix, controls: reachable(ofRole) };
  const match = own ?? byWords(lookalikes(), name);
  return match?.controls.length ? { ...match, rank: match.rank + (own ? RANK.role : RANK.lookalike) } : undefined;
}

/** @param {(words: string) => Match | undefined} find @param {string} target @returns {Match | undefined} */
function byWordsOrPlace(find, target, mayNest = true) {
  const plain = find(target);
  if (plain) return plain;
  const cuts = [...target.matchAll(/(?= in )/g)].map(({ index }) => index).reverse();
  // The last try is for a record inside another: "Remove in Socks in Ada".
  for (const [i, cut] of [...cuts, ...mayNest && cuts.length > 1 ? [cuts[0]] : []].entries()) {
    const match = i < cuts.length ? find(target.slice(0, cut)) : byWordsOrPlace(find, target.slice(0, cut), false);
    const controls = match ? placedIn(match.controls, target.slice(cut + 4)) : [];
    if (match && controls.length) return { rank: match.rank + RANK.within, controls };
  }
  return undefined;
}

/** @param {Element} layer */
function isOnTop(layer) {
  const { left, top, right, bottom } = intersect(boxOf(layer), viewportBox());
  return isWithin(elementAt((left + right) / 2, (top + bottom) / 2), layer);
}

/** An app's fixed pane covers none of the page around it. @type {(control: Control) => boolean} */
const isBesideOverlay = ({ el }) => !isInOverlay(el) && isOnTop(el);

/** A menu with no role is known by its items, and by having dropped over a twin. @param {Element} el @param {Control[]} twins */
function menuOver(el, twins) {
  const menu = nearest(el, up => ['absolute', 'fixed'].includes(getComputedStyle(up).position), MENU_LEVELS);
  if (!menu || !nearest(el, up => up !== menu && isWithin(up, menu) && likesOf(up).length, MENU_LEVELS)) return null;
  const { x, y, width, height } = boxOf(menu);
  const reach = new DOMRect(x, y - MENU_GAP, width, height + 2 * MENU_GAP);
  // The rows of a virtual list float and touch too.
  const rows = [menu, ...likesOf(menu).filter(like => boxOf(like).width === width)];
  return twins.some(twin => areaOf(intersect(reach, boxOf(twin.el))) > 0 && !rows.some(row => isWithin(twin.el, row))) ? menu : null;
}

/** How strongly the surroundings speak for a control among equals. @param {Control} control @param {Control[]} [twins] */
export function preferenceOf({ el }, twins = []) {
  if (facesOf(el).every(face => sightAt(face).hidden === 'outside')) return -4;
  const form = lastFilledForm();
  const inForm = form && (isWithin(el, form) || 'form' in el && el.form === form) ? 1 : 0;
  const popup = twins.length > 1 && menuOver(el, twins) || popupAround(el);
  // A menu that is part of the layout is not open in any sense.
  if (!popup || !isDialog(popup) && !floats(popup)) {
    return inForm + (twins.length > 1 && isInOverlay(el) && !twins.some(isBesideOverlay) ? 2 : 0);
  }
  if (isOnTop(popup)) return inForm + (popup === popupAround(el) ? 2 : 4);
  return nearest(popup, up => attr(up, 'aria-hidden') === 'true' || attr(up, 'inert') !== null) ? inForm - 2 : inForm;
}

/** The only one of the twins that nothing covers, else all. A cover does not choose between records. @param {Control[]} twins */
function uncovered(twins) {
  if (twins.length < 2 || twins.length > CANDIDATES_LISTED) return twins;
  const depths = twins.map(({ el }) => {
    const face = facesOf(el).find(isVisible) ?? el;
    const { x, y, width, height } = boxOf(face);
    const stack = rootOf(face).elementsFromPoint(x + width / 2, y + height / 2);
    return nearest(face, up => attr(up, 'inert') !== null) ? 1 : stack.findIndex(hit => isWithin(hit, face));
  });
  const records = twins.flatMap(({ el }) => recordOf(el)?.el.deref() ?? []).filter(el => !floats(el));
  const areListed = new Set(records.map(parentOf)).size < new Set(records).size;
  const onTop = twins.filter((_, i) => depths[i] === 0);
  return onTop.length === 1 && !depths.includes(-1) && !areListed ? onTop : twins;
}

/** What a link asks for. One to "#0" is a button in disguise, and one in a row may tell a script which. @param {Control} control */
function requestOf({ el }) {
  const href = attr(el, 'href')?.trim();
  if (!href || !(el instanceof HTMLAnchorElement) || !/^https?:/.test(el.href) || attr(el, 'onclick') !== null) return el;
  if (href.startsWith('#') && !/^#!?\/./.test(href) && !document.getElementById(href.slice(1))) return el;
  const { method, turboMethod } = el.dataset;
  return JSON.stringify([el.href, method, turboMethod, scopesOf(el).some(isSureRecord) ? el.dataset : {}]);
}

/**
 * Counts a control nested in another once, and so a label with its field, a list with its widget, and links that ask for the same.
 * @param {Control[]} controls
 */
function distinct(controls) {
  const els = new Set(controls.map(({ el }) => el));
  const outer = new Set(controls.flatMap(({ el }) => nearest(el, up => up !== el && els.has(up)) ?? []));
  const isOwn = (/** @type {Control} */ { el }) => {
    const twin = el instanceof HTMLLabelElement ? el.control : widgetInPlaceOf(el);
    return !outer.has(el) && !(twin && els.has(twin) && !outer.has(twin));
  };
  return [...Map.groupBy(controls.filter(isOwn), requestOf).values()].map(links => {
    const standings = links.length > 1 ? links.slice(0, EQUALS_RANKED).map(link => standingOf(link, links.length)) : [0];
    return links[standings.indexOf(Math.max(...standings))];
  });
}

/** The best Dice coefficient over letter pairs, raised where one holds the other. @param {string} wanted @param {string[]} labels */
export function closeness(wanted, labels) {
  const pairs = (/** @type {string} */ text) => new Set([...text.slice(1, 80)].map((letter, i) => text[i] + letter));
  const ours = pairs(wanted);
  return Math.max(0, ...labels.map(label => 2 * ours.intersection(pairs(label)).size / (ours.size + pairs(label).size || 1) +
    (label.length > 2 && (wanted.includes(label) || label.includes(wanted)) ? 0.5 : 0)));
}

/** The controls whose words come closest. @param {Candidate[]} candidates @param {string} words @param {Use} use */
function closest(candidates, words, use) {
  const wanted = fold(words);
  const scored = candidates.map(({ control, folded }) =>
    ({ control, score: closeness(wanted, folded) + (use !== 'any' && use !== 'text' && fitsUse(control, use) ? 0.31 : 0) }));
  return scored.filter(({ score }) => score > 0.3).sort((a, b) => b.score - a.score).slice(0, 4 * CANDIDATES_LISTED)
    .filter(({ control }) => isReachable(control.el)).slice(0, CANDIDATES_LISTED)
    .map(({ control, score }) => ({ score, text: offered(control) }));
}

export const nearestControls = (/** @type {string} */ words) => closest(targetMatcher('any').candidates, words, 'any');

/**
 * Plain text stands in for a control where nothing is pressed, and in a row that is clickable or a link, a card or a grid's cell.
 * Elsewhere it takes a click unless a control has the words too, which is more likely what was meant.
 * @param {string} words @param {Use} use @param {Candidate[]} candidates
 */
function byText(words, use, candidates) {
  if (use !== 'text' && use !== 'any') return undefined;
  const bare = words.replace(/[*…]$/, '');
  const els = elementsWithText(bare, isStart(words) ? 'start' : 'whole');
  const known = new Map(els.length ? candidates.map(({ control }) => [control.el, control]) : []);
  const takesWords = (/** @type {Element} */ up) =>
    known.get(up)?.holds || known.get(up)?.kind === 'clickable' || roleOf(up) === 'gridcell' || isDisclosure(up) ||
    leadsToPage(up) && likesOf(up).length > 0;
  // The cross of a chip is no part of its field's name.
  const removesChips = CROSS.test(words) && els.some(el => nearest(el, up => roleOf(up) === 'combobox'));
  if (removesChips) return { rank: RANK.text, controls: els.map(asControl) };
  const isFree = use === 'text' || els.length > 0 &&
    !candidates.some(({ control, labels }) => wordMatch(labels, fold(bare)) && (controlName(control) || !fitsUse(control, 'fill')));
  const controls = els.filter(el => isFree || nearest(el, takesWords)).map(asControl);
  for (const control of words.endsWith('*') ? [] : controls) {
    const owner = nearest(control.el, up => known.has(up) || up instanceof HTMLLabelElement && up.control);
    if (owner && !known.get(owner)?.holds && !isEditable(owner) && runsOnIn(control.el, owner)) fragments.set(control, owner);
  }
  const whole = use === 'any' ? controls.filter(control => !fragments.has(control)) : controls;
  // A snapshot calls a nameless row by its first words, which may have no element of their own.
  const found = els.length ? whole : candidates.map(each => each.control)
    .filter(({ el, holds }) => holds && fold(wordsOf(el)[0] ?? '') === fold(words) && isReachable(el));
  return found.length ? { rank: RANK.text, controls: found } : undefined;
}

/** Part of a control's name may be read, hovered over or dragged, but a click on it would press that control. @param {Control} control */
export function requireWholeName(control) {
  const owner = fragments.get(control);
  if (!owner) return;
  throw new Problem('NOT_FOUND', `No control matches ${quote(visibleLine(control.el, 300))}. Nearest: ${offered(asControl(owner))}.`,
    'Use that ref if it is the one, or end the words with *.', true);
}

/** Walks the page once, to match any number of targets while it stays as it is. @param {Use} use */
export function targetMatcher(use, onHover = false) {
  /** @type {Control[]} Regions and groups, for actions that take more than controls, and anchors that give no sign of their use. */
  const others = [];
  const all = controlsIn(pageRoot(), el => {
    if (use === 'text' && (hasAriaLabel(el) || attr(el, 'alt'))) others.push({ ...asControl(el), holds: true });
    else if (use === 'any' && tagOf(el) === 'a' && !el.matches('[id],[name]')) others.push({ el, role: 'generic', kind: 'clickable' });
  }, onHover);
  for (const el of use === 'upload' ? document.querySelectorAll('input[type=file]') : []) {
    if (!all.some(control => control.el === el)) all.push(asControl(el));
  }
  const candidates = all.map(control => candidateOf(control, use));
  const fitting = candidates.filter(({ control }) => fitsUse(control, use));
  let /** @type {Candidate[] | undefined} */ regionCandidates;
  const named = () => regionCandidates ??= [...others, ...compositesAmong(all, use)].map(control => candidateOf(control, use));
  let /** @type {ReturnType<typeof readingOrder> | undefined} */ order;
  /** @param {string} words */
  const byCaption = words => {
    const usable = [...fitting, ...named()].map(({ control }) => control).filter(({ holds, role }) => !holds || role === 'listbox');
    order ??= readingOrder([...all.filter(control => FIELD_USES.some(each => fitsUse(control, each))), ...usable], all);
    const [first, ...rest] = squeeze(words).split(' ');
    const ofRole = captionedBy(order, rest.join(' ')).filter(({ kind }) => kind === (ROLE_WORDS.get(first) ?? first));
    const controls = [...captionedBy(order, words), ...ofRole]
      .filter(({ el }) => usable.some(control => control.el === el) && isReachable(el));
    return controls.length ? { rank: RANK.caption, controls } : undefined;
  };
  return {
    candidates,
    /** @param {Element} el */
    labelsOf: el => (fitting.find(({ control }) => control.el === el) ?? named().find(({ control }) => control.el === el))?.labels,
    /** @param {string} target */
    find(target) {
      const match = byWordsOrPlace(words => byWordsOrRole(fitting, words), target) ??
        // A closer name elsewhere on the page does not hide the control in the place that was named.
        (target.includes(' in ') ? byWordsOrPlace(words => byWords(fitting, words, RANK.informal), target) : undefined) ??
        byWordsOrPlace(words => {
          const region = use === 'text' ? byWords(named(), words) : byWordsOrRole(named(), words);
          if (region) return { ...region, rank: RANK.text - 1 };
          return FIELD_USES.includes(use) ? byCaption(words) : byText(words, use, candidates);
        }, target);
      return match && { rank: match.rank, all: match.controls, controls: distinct(match.controls) };
    },
  };
}

/** Its preference among so many equals, less what depends on where a batch begins. @param {Control} control @param {number} equals */
export const standingOf = (control, equals) => (equals > EQUALS_RANKED ? 0 : preferenceOf(control) & ~1);

/** @typedef {{score: number, text: string}} NearMiss */
/**
 * @typedef {{count: Int, total?: Int, rank?: Int, preference?: Int, handles?: Int[], nearest?: NearMiss[], inFrame?: InFrame | undefined}}
 *   Matches inFrame: where to look next, if there is no match
 */

/** @param {{target: string, use: Use, most: Int}} query @returns {Matches} @entry */
export function matchTarget({ target, use, most }) {
  return withMemo(() => {
    if (!pageRoot()) return { count: 0 };
    followRefs(document);
    const { candidates, find } = targetMatcher(use);
    const { rank, controls } = find(target) ?? (use === 'any' ? targetMatcher(use, true).find(target) : undefined) ?? {};
    if (!controls) return { count: 0, nearest: closest(candidates, target, use), inFrame: frameFor(target, use) };
    const preferences = controls.map(control => (controls.length > EQUALS_RANKED ? 0 : preferenceOf(control, controls)));
    const preference = Math.max(...new Set(preferences));
    const best = uncovered(controls.filter((_, i) => preferences[i] === preference));
    return { rank, preference, total: controls.length, ...matchesOf(best, most) };
  });
}

/** @param {Control[]} controls @param {number} most how many the caller may use */
export const matchesOf = (controls, most) => ({ count: controls.length, handles: controls.slice(0, most).map(remember) });

/** A found element as an error lists it. @param {Subject} subject @returns {string} @entry */
export function describeMatch(subject) {
  return offered(subjectOf(subject).control);
}
