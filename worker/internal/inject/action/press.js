// Guards a press of the pointer. The control is judged as the press lands. What the page then makes of
// the press is its answer and reaches it untouched, unless the click would go to another record.
import { checkedState, controlName, facesOf, roleOf, TEXT_ROLES } from '../control/index.js';
import {
  attr, boxesOf, elementAt, isEditable, isRendered, isWithin, nearest, neighboursOf, prop, referenced, shadowOf, tagOf,
} from '../dom/index.js';
import { changeOf, describe, failure, fingerprintOf, remember, staleProblem } from '../ref/index.js';
import { isOwnCover, obscured, reaches } from './aim.js';
import { arm, HIDDEN } from './guard.js';
import { submissionProblem } from './submission.js';
import { mayLackClick } from './touch.js';

/** @import { Fingerprint, Subject } from '../ref/index.js' */
/** @import { Verdict } from './guard.js' */

/**
 * @typedef {object} Press
 * @property {number} clicks none for a press that starts a drag
 * @property {boolean} [throughOwnCover]
 * @property {boolean} [resumes] it ends a click whose press the page has had already
 */

/** How many levels above a control its row is looked for. */
const ROW_LEVELS = 3;

/** @type {{el: WeakRef<Element>, state: ReturnType<typeof checkedState>} | undefined} The box that was last pressed, as it was then. */
let toggled;
/** @type {WeakRef<Element> | undefined} */
let announced;

/** What was agreed to under one name is not pressed under another. @param {Element} el */
export function holdToName(el) {
  announced = new WeakRef(el);
}

/** @param {Event} event */
function targetOf(event) {
  const target = event.composedPath()[0];
  if (!(target instanceof Element)) return document.documentElement;
  return shadowOf(target) && event instanceof MouseEvent ? elementAt(event.clientX, event.clientY) ?? target : target;
}

/** The text that the element's name is made of, shown or not. @param {Element} el */
function wordingOf(el) {
  return [...facesOf(el), ...referenced(el, 'aria-labelledby')]
    .map(part => `${prop(part, 'textContent')} ${attr(part, 'aria-label')} ${attr(part, 'title')} ${attr(part, 'value')}`).join();
}

/** The text of the element's like neighbours, which changes too when a list reuses its rows. @param {Element} el */
function neighbouringText(el) {
  const alike = (/** @type {Element} */ up) => neighboursOf(up, 1).filter(other => tagOf(other) === tagOf(up));
  const row = nearest(el, up => alike(up).length, ROW_LEVELS);
  return row ? alike(row).map(other => prop(other, 'textContent')).join() : '';
}

/** @param {Element} el */
function stateOf(el) {
  return ['expanded', 'pressed', 'checked', 'selected'].map(name => attr(el, `aria-${name}`)).join();
}

/** The control as the page has drawn it anew, if that is what the pointer is on. @param {Fingerprint} was @param {Element} hit */
function redrawn(was, hit) {
  const meaning = (/** @type {Fingerprint} */ { name, destination, labels }, isInRow = labels.some(({ kind }) => kind === 'row')) =>
    JSON.stringify([name, destination, labels.filter(({ list }) => list || !isInRow).map(({ words, key }) => [words, key])]);
  const at = (/** @type {Element} */ el) => fingerprintOf({ ...was.control, el });
  const el = nearest(hit, up => tagOf(up) === tagOf(was.control.el) && meaning(at(up)) === meaning(was));
  return el ? at(el) : undefined;
}

class PressGuard {
  presses = 0;
  /** @type {PointerEvent | undefined} */
  down;
  /** @type {'unchanged' | 'changed' | 'known' | undefined} How the pointer found the control's wording, until its name is known. */
  arrival;
  wasClicked = false;
  endedElsewhere = false;
  wasReleasedOn = false;

  /** @param {Subject} subject @param {Fingerprint} fingerprint @param {Press} press */
  constructor(subject, fingerprint, press) {
    this.subject = subject;
    this.fingerprint = fingerprint;
    this.press = press;
    this.wording = wordingOf(this.el);
    this.neighbours = neighbouringText(this.el);
    this.state = stateOf(this.el);
  }

  get el() {
    return this.fingerprint.control.el;
  }

  /** @param {Element | null} hit */
  isOn(hit) {
    const { control } = this.fingerprint;
    return reaches(control, hit) || Boolean(this.press.throughOwnCover) && isOwnCover(control, hit);
  }

  /** Whether a new name would be the control's own answer, and not that of the next record in a reused row. */
  mayRename() {
    return stateOf(this.el) !== this.state || neighbouringText(this.el) === this.neighbours;
  }

  /** For a control that has been pressed. */
  staleness() {
    // What the form's first field holds now is the press's own doing.
    const change = changeOf({ ...this.fingerprint, subject: undefined }, this.mayRename());
    return change ? staleProblem(this.subject, change) : undefined;
  }

  /** "Following" may turn into "Unfollow" as the pointer arrives, which is over by its first move. @param {Event} event */
  moved(event) {
    if (this.presses || announced?.deref() === this.el) return;
    if (event.type === 'pointerover' && !this.arrival && this.isOn(targetOf(event))) {
      this.arrival = wordingOf(this.el) === this.wording ? 'unchanged' : 'changed';
    } else if (event.type === 'pointermove' && this.arrival === 'unchanged') {
      this.arrival = 'known';
      const name = controlName(this.fingerprint.control, false);
      if (name !== this.fingerprint.name && this.mayRename()) this.fingerprint = { ...this.fingerprint, name };
    }
  }

  /** @param {Event} event @param {Verdict} verdict */
  check(event, verdict) {
    const isTouch = this.down?.pointerType === 'touch';
    let problem;
    if (event instanceof PointerEvent && event.type === 'pointerdown') {
      this.down = event;
      problem = this.presses++ ? this.checkSecondPress(targetOf(event)) : this.checkPress(targetOf(event), verdict);
    } else if (event.type === (isTouch ? 'mousedown' : 'pointerup')) {
      // The browser makes a tap's mouse events once the finger has lifted, for what is then at that point.
      problem = this.checkRelease(targetOf(event), verdict);
    } else if (event.type === 'click' && prop(this.el, 'isConnected')) {
      // A list that chooses on the release has closed by now, and shows its choice.
      problem = isRendered(this.el) ? this.staleness() : undefined;
      this.wasClicked = !this.endedElsewhere;
    }
    if (problem) return problem;
    // A tap must not go on to what it has uncovered or opened.
    const isStray = isTouch && this.endedElsewhere && !isWithin(this.el, targetOf(event));
    const isRepeated = this.press.resumes && (isTouch ? /^(pointer|touch)/ : /down$/).test(event.type);
    return isStray || isRepeated ? HIDDEN : undefined;
  }

  /** @param {Element} hit @param {Verdict} verdict */
  checkPress(hit, verdict) {
    const change = changeOf(this.fingerprint);
    // A framework may answer the pointer's arrival later. If so, the name comes back when the pointer leaves, so the ref is spared.
    verdict.mayBeHover = change !== '' && this.arrival === 'known' && !changeOf(this.fingerprint, true);
    if (change) return staleProblem(verdict.mayBeHover ? {} : this.subject, change);
    const label = this.fingerprint.control.kind === 'text' && nearest(this.el, up => up instanceof HTMLLabelElement);
    const el = label instanceof HTMLLabelElement && label.control || this.el;
    const state = checkedState(el);
    verdict.toggles = state !== undefined && this.down?.button === 0 && this.press.clicks === 1;
    if (!this.press.resumes) toggled = verdict.toggles ? { el: new WeakRef(el), state } : undefined;
    return this.isOn(hit) ? submissionProblem() : obscured(this.el, hit);
  }

  /** The first click may have drawn the control anew, or put an editor in its place. @param {Element} hit */
  checkSecondPress(hit) {
    this.endedElsewhere = false;
    if (!this.isOn(hit) && (isEditable(hit) || TEXT_ROLES.has(roleOf(hit)))) {
      this.fingerprint = fingerprintOf({ el: hit, role: roleOf(hit), kind: 'textbox' });
    } else if (!prop(this.el, 'isConnected')) {
      this.fingerprint = redrawn(this.fingerprint, hit) ?? this.fingerprint;
    }
    return this.staleness() ?? (this.isOn(hit) ? submissionProblem() : obscured(this.el, hit));
  }

  /** @param {Element} hit @param {Verdict} verdict */
  checkRelease(hit, verdict) {
    const { el, down } = this;
    this.endedElsewhere = !this.isOn(hit);
    this.wasReleasedOn = !this.endedElsewhere && down?.pointerType !== 'touch';
    if (!prop(el, 'isConnected')) return undefined;
    const stale = this.staleness();
    if (stale || !this.endedElsewhere || !down || down.button !== 0) return stale;
    const { clientX: x, clientY: y } = down;
    if (this.isOn(elementAt(x, y)) && !isWithin(el, hit) && down.pointerType === 'touch') {
      return failure(el, 'was touched, but the browser gave the tap to a control beside it, where it was stopped.',
        'Click the control that you mean.');
    }
    const boxes = facesOf(el).filter(isRendered).flatMap(face => boxesOf(face));
    if (!boxes.length || boxes.some(box => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)) return undefined;
    // The layout has shifted. A hand would follow the control before it let go, and so does the worker.
    if (this.press.clicks === 1) verdict.shifted = remember(this.fingerprint.control);
    return failure(el, 'was pressed, but the page moved it before the release, so there was no click.',
      'Look at the page, then click again.');
  }

  /** @param {Event} event */
  isLast({ type }) {
    return !this.press.clicks || this.presses === this.press.clicks && (type === 'click' || type === 'auxclick');
  }

  /** Says so if the control got no click. @param {Verdict} verdict */
  conclude(verdict) {
    const { el, down } = this;
    if (this.wasClicked || !this.press.clicks || this.presses > 1 || down?.button !== 0) return;
    // The browser's own menus take the release for themselves.
    if (el instanceof HTMLSelectElement || el instanceof HTMLMediaElement || stateOf(el) !== this.state) return;
    if (down.pointerType === 'touch' && mayLackClick()) return;
    if (!prop(el, 'isConnected') || !isRendered(el)) {
      // Many menus act on the release, and close.
      if (this.wasReleasedOn && /^(menuitem|option)/.test(this.fingerprint.role)) return;
      verdict.note = 'the page removed the element as it was pressed, so no click event followed';
    } else if (this.endedElsewhere) {
      verdict.note = 'the page covered the element as it was pressed, so no click event followed';
    } else if (el.matches(':disabled')) {
      verdict.stopped = failure(el, 'was pressed, but the page disabled it before the release, so there was no click.',
        'Look at the page before you click again.').problem;
    } else {
      verdict.note = 'the page drew the element anew as it was pressed, so no click event followed';
    }
  }
}

/** @param {Subject} subject @param {Fingerprint} fingerprint @param {Press} press */
export function guardPointer(subject, fingerprint, press) {
  const guard = new PressGuard(subject, fingerprint, press);
  arm({
    input: 'pointer',
    ours: true,
    moved: event => guard.moved(event),
    check: (event, verdict) => guard.check(event, verdict),
    isLast: event => guard.isLast(event),
    conclude: verdict => guard.conclude(verdict),
  });
}

/** A note if the latest click has left its checkbox, switch or radio button as it was; else ''. @returns {string} @entry */
export function readToggle() {
  const el = toggled?.el.deref();
  if (!toggled || !el || !prop(el, 'isConnected') || !isRendered(el) && !(el instanceof HTMLInputElement)) return '';
  const { state } = toggled;
  // Toggle buttons are often one of a group, in which the pressed one stays so.
  const staysOn = state === true && (roleOf(el).endsWith('radio') || attr(el, 'aria-pressed') !== null);
  if (checkedState(el) !== state || staysOn) return '';
  return `${describe(el)} is still ${state === 'mixed' ? 'half checked' : state ? 'checked' : 'unchecked'}`;
}

/** Keeps a drag that ends where it began from clicking, where only the drag was agreed to. @entry */
export function withholdClick() {
  arm({ input: 'pointer', check: ({ type }) => (type === 'click' ? HIDDEN : undefined), isLast: ({ type }) => type === 'click' });
}
