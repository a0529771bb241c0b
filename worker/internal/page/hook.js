// The only script that runs in the page's own world. It learns what an isolated world cannot:
// which timers and requests an action caused, which elements listen for clicks, and closed shadow
// roots. It leaves no global behind, and a page that fools it misleads only its own reader.
(() => {
  const TIMER_MS = { load: 500, action: 1000, idle: 0 };
  const REPEATS = { load: 1, action: 2, idle: 0 };
  const FAMILY_REPEATS = 5;
  const SIGNATURES_KEPT = 2000;
  const SCRIPT_ANIMATION_MS = 700;
  const SOCKET_ANSWER_MS = 300;
  const ERROR_BODY_BYTES = 128 << 10;
  const CLICKS = new Set(['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu']);
  const INPUT = /^(mouse|pointer|key|drag|drop|focus|blur|click|auxclick|dblclick|contextmenu|wheel|scroll|input|beforeinput|textInput|change|submit|paste|toggle)/;
  const MOVE = /(move|over|out|enter|leave|rawupdate)$/;

  const { apply } = Reflect;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const { appendChild, removeChild } = Node.prototype;
  const { toString: sourceOf } = Function.prototype;
  const { CustomEvent, queueMicrotask, setTimeout: nativeTimeout } = window;
  const { stringify } = JSON;
  const currentEvent = Object.getOwnPropertyDescriptor(window, 'event')?.get;

  /** @type {Element | undefined} A detached element that only this script and our world know. */
  let line;
  /** @param {string} type @param {string} [detail] */
  const tell = (type, detail) => line && apply(dispatch, line, [new CustomEvent(type, { detail })]);

  /** @param {any} owner @param {string} name @param {(native: Function, self: any, args: any[]) => any} call */
  function wrap(owner, name, call) {
    if (typeof owner?.[name] === 'function') owner[name] = new Proxy(owner[name], { apply: call });
  }

  /** @type {'load' | 'action' | 'idle'} */
  let phase = 'load';
  // A cause is the number of the action that led to some work, or 0 for the page's own business.
  let action = 1;
  let began = 0;
  let hovering = false;
  /** @type {number | undefined} The cause of the code that is running, where known. */
  let running;
  let entries = 0;
  /** @type {Map<unknown, string>} Awaited work: a request's label, or '' for a timer. */
  const pending = new Map();
  /** @type {Map<string, number>} */
  const finished = new Map();
  /** @type {Map<string, number>} */
  const seenIdle = new Map();
  /** @type {WeakMap<object, number>} */
  const causeOfTarget = new WeakMap();

  /** @param {Map<string, number>} counts @param {string} key */
  function count(counts, key) {
    if (counts.size >= SIGNATURES_KEPT) counts.clear();
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }

  /** Promise continuations inherit a cause too, so it lasts for some microtasks. @param {number} cause */
  function enter(cause) {
    running = cause;
    const entry = ++entries;
    let turns = 16;
    const leave = () => {
      if (entry !== entries) return;
      if (turns-- > 0) queueMicrotask(leave);
      else running = undefined;
    };
    queueMicrotask(leave);
  }

  /** @returns {number | undefined} */
  function knownCause() {
    return running ?? causeOfTarget.get(currentEvent?.call(window)?.target ?? window);
  }

  /** Work that repeats is a poll, a clock or a spinner. @param {string} signature @param {string} family */
  function causeOf(signature, family = signature) {
    if (phase === 'idle') {
      count(seenIdle, family);
      return 0;
    }
    const event = currentEvent?.call(window);
    if (running === undefined && phase === 'action' && event && INPUT.test(event.type)) {
      return hovering || !MOVE.test(event.type) ? action : 0;
    }
    const known = knownCause();
    if (known === undefined ? (seenIdle.get(family) ?? 0) > 1 : known !== action) return 0;
    // A script's animation is a chain of frames, which is followed as long as a short one lasts.
    if (phase === 'action' && known === action && signature.startsWith('requestAnimationFrame')) return performance.now() - began < SCRIPT_ANIMATION_MS ? action : 0;
    const repeats = (finished.get(signature) ?? 0) >= REPEATS[phase] || (finished.get(family) ?? 0) >= FAMILY_REPEATS;
    return repeats ? 0 : action;
  }

  /** @param {unknown} key @param {...string} signatures */
  function finish(key, ...signatures) {
    if (!pending.delete(key)) return;
    for (const signature of signatures) count(finished, signature);
    tell('change');
  }

  /** @param {string} start @param {string} cancel @param {string} space @param {(delay: number) => boolean} isShort */
  function watchTimers(start, cancel, space, isShort) {
    wrap(window, start, (native, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(native, self, args);
      const delay = typeof args[1] === 'number' ? args[1] : 0;
      const source = apply(sourceOf, callback, []);
      const signature = `${start} ${delay} ${source.length} ${source.slice(0, 60)}`;
      let cause = phase === 'idle' || isShort(delay) ? causeOf(signature) : 0;
      /** @this {unknown} @param {...unknown} values */
      args[0] = function (...values) {
        enter(cause);
        // An interval of a frame or less is an older library's animation.
        if (!(start === 'setInterval' && delay <= 20 && performance.now() - began < SCRIPT_ANIMATION_MS)) {
          cause = 0;
          finish(space + id, signature);
        }
        return apply(callback, this, values);
      };
      /** @type {number} */
      const id = apply(native, self, args);
      if (cause) pending.set(space + id, '');
      return id;
    });
    wrap(window, cancel, (native, self, args) => {
      if (typeof args[0] === 'number') finish(space + args[0]);
      return apply(native, self, args);
    });
  }
  watchTimers('setTimeout', 'clearTimeout', 't', delay => delay <= TIMER_MS[phase]);
  // Some libraries debounce with an interval, so its first tick counts.
  watchTimers('setInterval', 'clearInterval', 't', delay => phase === 'action' && delay <= TIMER_MS.action / 2);
  watchTimers('requestAnimationFrame', 'cancelAnimationFrame', 'f', () => true);

  /** @param {unknown} method @param {unknown} url @param {unknown} body */
  function startRequest(method, url, body) {
    const address = (typeof url === 'string' ? url : url instanceof URL ? url.href : '').slice(0, 500);
    const family = `${String(method ?? 'GET').toUpperCase()} ${address.split(/[?#]/)[0]}`;
    const signature = `${family} ${address} ${typeof body === 'string' ? body.slice(0, 500) : ''}`.replace(/[\d.]{8,}/g, '');
    const cause = causeOf(signature, family);
    const key = {};
    if (cause) pending.set(key, family);
    return { cause, end: () => finish(key, signature, family) };
  }

  wrap(window, 'fetch', (native, self, args) => {
    const promise = apply(native, self, args);
    const [input, init] = args;
    const { cause, end } = startRequest(init?.method ?? input?.method, input?.url ?? input, init?.body);
    promise.then(loadErrorBody, () => {});
    return promise.finally(() => {
      enter(cause);
      end();
    });
  });
  /** The browser keeps no body that nobody reads, and a server's reason is what a caller needs. @param {Response} response */
  async function loadErrorBody(response) {
    const reader = response.status >= 400 ? response.clone().body?.getReader() : undefined;
    for (let size = 0; reader && size < ERROR_BODY_BYTES;) {
      size += (await reader.read().catch(() => undefined))?.value?.length ?? Infinity;
    }
    reader?.cancel().catch(() => {});
  }
  // A body that is read whole belongs to its request. One that is read as a stream may never end.
  for (const name of ['json', 'text', 'blob', 'arrayBuffer']) {
    wrap(Response.prototype, name, (native, self, args) => {
      const promise = apply(native, self, args);
      const cause = running;
      if (cause === undefined) return promise;
      if (cause === action && phase !== 'idle') pending.set(promise, self.url.split(/[?#]/)[0]);
      return promise.finally(() => {
        enter(cause);
        finish(promise);
      });
    });
  }

  /** @type {WeakMap<object, unknown[]>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (native, self, args) => {
    apply(native, self, args);
    opened.set(self, args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, self, args) => {
    apply(native, self, args);
    if (self.readyState === XMLHttpRequest.DONE) return;
    const [method, url] = opened.get(self) ?? [];
    const { cause, end } = startRequest(method, url, args[0]);
    causeOfTarget.set(self, cause);
    apply(listen, self, ['loadend', end, { once: true }]);
  });

  // An app that works over a socket most likely answers with its next message.
  wrap(WebSocket.prototype, 'send', (native, self, args) => {
    apply(native, self, args);
    if (pending.has(self) || !causeOf('socket')) return;
    pending.set(self, '');
    const end = () => finish(self, 'socket');
    apply(listen, self, ['message', end, { once: true }]);
    nativeTimeout(end, SOCKET_ANSWER_MS);
  });

  // document.getAnimations does not reach into shadow trees, where components animate by script.
  wrap(Element.prototype, 'animate', (native, self, args) => {
    const animation = apply(native, self, args);
    const lasts = Number(animation.effect?.getComputedTiming().endTime);
    if (phase === 'action' && lasts <= TIMER_MS.action && causeOf(`animate ${lasts}`)) {
      pending.set(animation, '');
      for (const type of ['finish', 'cancel']) apply(listen, animation, [type, () => finish(animation, `animate ${lasts}`)]);
    }
    return animation;
  });

  let anyListener = false;
  /** @param {Event} probe */
  const answer = probe => probe.eventPhase === Event.AT_TARGET && probe.composedPath()[0] === probe.currentTarget && probe.preventDefault();
  /** @param {unknown} target @param {string} probe */
  function mark(target, probe) {
    if (!(target instanceof Element)) return;
    apply(listen, target, [probe, answer]);
    if (!anyListener) tell('listeners');
    anyListener = true;
  }
  wrap(EventTarget.prototype, 'addEventListener', (native, self, args) => {
    apply(native, self, args);
    if (CLICKS.has(args[0])) mark(self, 'tabrein-listens');
    else if (args[0] === 'scroll') noteFrameObserver();
  });
  let anyFrameObserver = false;
  function noteFrameObserver() {
    if (!anyFrameObserver) tell('frames');
    anyFrameObserver = true;
  }
  for (const owner of [IntersectionObserver.prototype, ResizeObserver.prototype]) {
    wrap(owner, 'observe', (native, self, args) => {
      apply(native, self, args);
      noteFrameObserver();
    });
  }
  for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const name of ['onclick', 'ondblclick', 'onmousedown']) {
      const property = Object.getOwnPropertyDescriptor(owner, name);
      if (!property) continue;
      wrap(property, 'set', (native, self, args) => {
        apply(native, self, args);
        if (args[0]) mark(self, 'tabrein-listens');
      });
      Object.defineProperty(owner, name, property);
    }
  }

  // The root is new, so no observer sees the line pass through it.
  wrap(Element.prototype, 'attachShadow', (native, self, args) => {
    const root = apply(native, self, args);
    if (line && root.mode === 'closed') {
      apply(appendChild, root, [line]);
      tell('root');
      apply(removeChild, root, [line]);
    }
    return root;
  });
  for (const owner of [Element.prototype, ShadowRoot.prototype]) {
    wrap(owner, 'setHTMLUnsafe', (native, self, args) => {
      apply(native, self, args);
      if (/shadowrootmode/i.test(String(args[0]))) tell('parsed-root');
    });
  }

  /** @param {Event} event */
  function obey(event) {
    const order = /** @type {CustomEvent<string>} */ (event).detail;
    if (order === 'status') {
      tell('status', stringify([...pending.values()].slice(0, 1000)));
      return;
    }
    phase = order === 'end' ? 'idle' : 'action';
    if (phase === 'idle') return;
    hovering = order === 'hover';
    began = performance.now();
    action++;
    pending.clear();
    finished.clear();
  }
  addEventListener('tabrein-line', event => {
    line = /** @type {Element} */ (/** @type {FocusEvent} */ (event).relatedTarget);
    apply(listen, line, ['order', obey]);
    event.preventDefault();
  }, { once: true });
})();
