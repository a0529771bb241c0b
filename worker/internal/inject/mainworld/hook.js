// The only script that runs in the page's own world. It learns what an isolated world cannot:
// which timers and requests an action caused, which elements listen for clicks, and closed shadow
// roots. It leaves no global behind, and a page that fools it misleads only its own reader.
//
// A page may replace any global or method. So once the page runs, this uses only what it took at
// the start: no global, inherited method, iterator or spread, and no pattern, which would set RegExp.$1.
import { standInForDesktop } from './desktop.js';

(() => {
  'use strict';
  const TIMER_MS = { load: 500, action: 1000, idle: 0 };
  const REPEATS = { load: 1, action: 2, idle: 0 };
  const FAMILY_REPEATS = 5;
  const SIGNATURES_KEPT = 2000;
  const WORK_TOLD = 1000;
  const SCRIPT_ANIMATION_MS = 700;
  /** A render is cut into slices of some milliseconds. More than these that take no time are a loop. */
  const EMPTY_SLICES = 100;
  /** A timer between these bounds may be what a control waits for, such as a toast's end. */
  const DELAY_MS = { least: 500, most: 10_000 };
  /** A timer of up to this fires within a person's click. A longer one may be meant to come after it, as when a blur hides a list. */
  const IMMINENT_MS = 50;
  const SOCKET_ANSWER_MS = 300;
  const WORKER_ANSWER_MS = 1000;
  const ERROR_BODY_BYTES = 128 << 10;
  /** A number of this many digits in a request is a clock or a cache breaker. */
  const STAMP_DIGITS = 8;
  const CLICKS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'contextmenu'];
  /** @type {Record<string, string | null>} */
  const INTERESTS = { __proto__: null, mouseover: 'hover', mouseenter: 'hover', pointerover: 'hover', pointerenter: 'hover',
    drop: 'drop', wheel: 'wheel', mousewheel: 'wheel' };
  const INPUTS = ['mouse', 'pointer', 'key', 'drag', 'drop', 'focus', 'blur', 'click', 'auxclick', 'dblclick', 'contextmenu', 'wheel',
    'touch', 'scroll', 'input', 'beforeinput', 'textInput', 'change', 'submit', 'paste', 'toggle', 'popstate', 'hashchange'];
  const MOVES = ['move', 'over', 'mouseout', 'pointerout', 'enter', 'leave', 'rawupdate'];
  const FAREWELLS = ['beforeunload', 'pagehide', 'visibilitychange', 'unload'];
  const ONCE = { __proto__: null, once: true };

  const { apply, defineProperty, getOwnPropertyDescriptor, getPrototypeOf } = Reflect;
  const { stringify } = JSON;
  const { Proxy, queueMicrotask, setTimeout: nativeTimeout } = window;
  const { call } = Function.prototype;

  /** The object in the chain that has the member. @param {any} object @param {string} name @returns {any} */
  const ownerOf = (object, name) => (!object || getOwnPropertyDescriptor(object, name) ? object : ownerOf(getPrototypeOf(object), name));

  /**
   * Methods and getters as they are now, as functions of their object.
   * @template {string} K @param {any} object @param {...K} names @returns {Record<K, (self: any, ...args: any[]) => any>}
   */
  function take(object, ...names) {
    const taken = /** @type {any} */ ({ __proto__: null });
    for (const name of names) {
      const member = getOwnPropertyDescriptor(ownerOf(object, name) ?? {}, name);
      taken[name] = call.bind(/** @type {Function} */ (member?.get ?? member?.value));
    }
    return taken;
  }

  /** A collection with its methods as its own. @template {object} T @param {T} collection */
  function sealed(collection) {
    return Object.defineProperties(collection, Object.getOwnPropertyDescriptors(getPrototypeOf(collection)));
  }

  // An attached tab has run its scripts already, and its elements and events still lead to the real classes.
  const [html, svg] = ['1999/xhtml', '2000/svg'].map(space => document.createElementNS(`http://www.w3.org/${space}`, 'a'));
  const CustomEvent = /** @type {typeof window.CustomEvent} */ (document.createEvent('CustomEvent').constructor);
  const dom = take(html, 'addEventListener', 'dispatchEvent', 'appendChild', 'removeChild', 'nodeType');
  const events = take(CustomEvent.prototype, 'type', 'target', 'currentTarget', 'composedPath', 'preventDefault', 'detail', 'timeStamp');
  const texts = take(''.constructor.prototype, 'slice', 'indexOf', 'lastIndexOf', 'startsWith', 'endsWith', 'toUpperCase');
  const responses = take(window.Response?.prototype, 'status', 'url', 'clone', 'body');
  const readers = take(window.ReadableStreamDefaultReader?.prototype, 'read', 'cancel');
  const { getReader } = take(window.ReadableStream?.prototype, 'getReader');
  const { then } = take((async () => {})(), 'then');
  const { some } = take([], 'some');
  const { toString: sourceOf } = take(call, 'toString');
  const { event: currentEvent } = take(window, 'event');
  const now = () => events.timeStamp(new CustomEvent(''));

  /** @type {Element | undefined} A detached element that only this script and our world know. */
  let line;
  /** @param {string} type @param {unknown} [detail] */
  const tell = (type, detail) =>
    line && dom.dispatchEvent(line, new CustomEvent(type, /** @type {{}} */ ({ __proto__: null, detail, cancelable: true })));

  /** What goes wrong here is not the page's to see. @param {Function | undefined} work @param {...unknown} args */
  function quietly(work, ...args) {
    try {
      return work && apply(work, undefined, args);
    } catch {
      return undefined;
    }
  }

  /** Takes our frame out of the stack of what a native function threw. @param {any} error */
  function dropOurFrame(error) {
    const { stack } = error;
    const at = texts.indexOf(stack, 'tabreinHook');
    if (at < 0) return;
    const end = texts.indexOf(stack, '\n', at);
    error.stack = texts.slice(stack, 0, texts.lastIndexOf(stack, '\n', at)) + (end < 0 ? '' : texts.slice(stack, end));
  }

  /** @type {WeakMap<object, Function>} What each of our stand-ins stands for. */
  const natives = sealed(new WeakMap());

  /** @param {any} owner @param {string} name @param {(native: Function) => Function} standIn */
  function replace(owner, name, standIn) {
    const native = owner?.[name];
    if (typeof native === 'function') natives.set(owner[name] = standIn(native), native);
  }

  /**
   * @param {any} owner @param {string} name
   * @param {(self: any, args: any[], result: any, noted: any) => unknown} after may give another result
   * @param {(args: any[], self: any) => unknown} [before] gives what is noted
   */
  function wrap(owner, name, after, before) {
    // Our frame is known by this name, which the minifier keeps because it is a method's.
    const { tabreinHook } = {
      /** @param {Function} native @param {unknown} self @param {unknown[]} args */
      tabreinHook(native, self, args) {
        const noted = quietly(before, args, self);
        try {
          const result = apply(native, self, args);
          return quietly(after, self, args, result, noted) ?? result;
        } catch (error) {
          quietly(dropOurFrame, error);
          throw error;
        }
      },
    };
    replace(owner, name, native => new Proxy(native, /** @type {{}} */ ({ __proto__: null, apply: tabreinHook })));
  }

  /** @param {any} owner @param {string} name @param {'get' | 'set'} half @param {(self: any, args: any[]) => void} after */
  function wrapAccessor(owner, name, half, after) {
    const property = owner && getOwnPropertyDescriptor(owner, name);
    if (!property) return;
    wrap(property, half, after);
    defineProperty(owner, name, property);
  }

  /**
   * `first` runs as the trap is looked up. There is none, so no frame of ours lies under `work`.
   * @param {Function} work @param {() => void} first
   */
  function preceded(work, first) {
    return new Proxy(work, /** @type {{}} */ ({ __proto__: null, get apply() { return void quietly(first); } }));
  }

  /**
   * A handler on the promise itself would keep its rejection from being reported.
   * @param {Promise<unknown>} promise @param {() => void} settled
   */
  function followed(promise, settled) {
    return then(promise, (/** @type {unknown} */ value) => {
      quietly(settled);
      return value;
    }, (/** @type {unknown} */ error) => {
      quietly(settled);
      quietly(dropOurFrame, error);
      throw error;
    });
  }

  // A proxy's source has no name, and libraries tell by the source whether fetch is the browser's.
  wrap(Function.prototype, 'toString', self => natives.has(self) ? sourceOf(natives.get(self)) : undefined);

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
  const pending = sealed(new Map());
  /** @type {Set<unknown>} The pending frames, slices and timers that are due at once. */
  const imminent = sealed(new Set());
  /** @type {Map<string, number>} */
  const finished = sealed(new Map());
  /** @type {Map<string, number>} */
  const seenIdle = sealed(new Map());
  /** @type {Set<unknown>} Long timers of any cause, which are set for the first time. */
  const delays = sealed(new Set());
  /** @type {Map<string, number>} */
  const seenDelays = sealed(new Map());
  let emptySlices = 0;
  /** @type {WeakMap<object, number | undefined>} */
  const causeOfTarget = sealed(new WeakMap());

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

  /** Work that repeats is a poll, a clock or a spinner. @param {string} signature @param {string} family */
  function causeOf(signature, family = signature) {
    if (phase === 'idle') {
      count(seenIdle, family);
      return 0;
    }
    const event = quietly(currentEvent, window);
    const type = running === undefined && phase === 'action' && event ? events.type(event) : '';
    if (type && some(INPUTS, (/** @type {string} */ start) => texts.startsWith(type, start))) {
      return hovering || !some(MOVES, (/** @type {string} */ end) => texts.endsWith(type, end)) ? action : 0;
    }
    const known = running ?? causeOfTarget.get(event && events.target(event));
    if (known === undefined ? (seenIdle.get(family) ?? 0) > 1 : known !== action) return 0;
    // A script's animation is a chain of frames, or its work one of idle moments, which is followed as long as a short one lasts.
    if (phase === 'action' && known === action && texts.startsWith(signature, 'request')) {
      return now() - began < SCRIPT_ANIMATION_MS ? action : 0;
    }
    const repeats = (finished.get(signature) ?? 0) >= REPEATS[phase] || (finished.get(family) ?? 0) >= FAMILY_REPEATS;
    return repeats ? 0 : action;
  }

  /** @param {unknown} key @param {string} [signature] @param {string} [family] */
  function finish(key, signature, family) {
    if (!pending.delete(key)) return;
    imminent.delete(key);
    if (signature) count(finished, signature);
    if (family) count(finished, family);
    tell('change');
  }

  /** @param {string} start @param {string} cancel @param {string} space @param {(delay: number) => boolean} isShort */
  function watchTimers(start, cancel, space, isShort) {
    wrap(window, start, (_self, _args, id, timer) => {
      if (timer?.cause) pending.set(timer.key = space + id, '');
      else if (timer?.isDelay) delays.add(timer.key = space + id);
      if (timer?.cause && timer.delay <= IMMINENT_MS) imminent.add(timer.key);
    }, args => {
      if (typeof args[0] !== 'function') return undefined;
      const delay = typeof args[1] === 'number' ? args[1] : 0;
      const source = sourceOf(args[0]);
      const signature = `${start} ${delay} ${source.length} ${texts.slice(source, 0, 60)}`;
      const isDelay = start === 'setTimeout' && delay > DELAY_MS.least && delay <= DELAY_MS.most &&
        (running !== 0 || !seenDelays.has(signature));
      const timer = { key: '', delay, isDelay, cause: phase === 'idle' || isShort(delay) ? causeOf(signature) : 0 };
      args[0] = preceded(args[0], () => {
        enter(timer.cause);
        if (delays.delete(timer.key)) count(seenDelays, signature);
        // An interval of a frame or less is an older library's animation.
        if (start === 'setInterval' && delay <= 20 && now() - began < SCRIPT_ANIMATION_MS) return;
        timer.cause = 0;
        finish(timer.key, signature);
      });
      return timer;
    });
    wrap(window, cancel, (_, args) => {
      if (typeof args[0] !== 'number') return;
      finish(space + args[0]);
      delays.delete(space + args[0]);
    });
  }
  watchTimers('setTimeout', 'clearTimeout', 't', delay => delay <= TIMER_MS[phase]);
  // Some libraries debounce with an interval, so its first tick counts.
  watchTimers('setInterval', 'clearInterval', 't', delay => phase === 'action' && delay <= TIMER_MS.action / 2);
  watchTimers('requestAnimationFrame', 'cancelAnimationFrame', 'f', () => true);
  watchTimers('requestIdleCallback', 'cancelIdleCallback', 'i', () => true);

  /**
   * One task renders whatever is due, so a slice is awaited unless it is known to be the page's own business.
   * @returns {{cause: number | undefined, end?: () => void}}
   */
  function startSlice() {
    const event = quietly(currentEvent, window);
    const cause = phase === 'idle' ? 0 : running ?? causeOfTarget.get(event && events.target(event));
    const isAwaited = cause === undefined ? !event || events.type(event) === 'message' || causeOf('slice') : cause === action;
    if (isAwaited && event && now() - events.timeStamp(event) < 1) emptySlices++;
    if (!isAwaited || emptySlices > EMPTY_SLICES) return { cause: 0, end: undefined };
    const key = {};
    pending.set(key, '');
    imminent.add(key);
    return { cause, end: () => finish(key) };
  }

  /** @type {WeakMap<object, {open: number, asked: number, patience: number}>} */
  const questions = sealed(new WeakMap());

  /**
   * An app that keeps its data in a worker most likely gets one answer for each message. A worker that leaves some unanswered is given
   * less and less time.
   * @param {object} worker or its port
   */
  function awaitAnswers(worker) {
    if (phase !== 'action' || !causeOf('', 'worker')) return;
    const sent = questions.get(worker) ?? { open: 0, asked: 0, patience: WORKER_ANSWER_MS };
    if (!questions.has(worker)) {
      questions.set(worker, sent);
      dom.addEventListener(worker, 'message', () => {
        if (!pending.has(worker) || --sent.open > 0) return;
        if (sent.patience < WORKER_ANSWER_MS) sent.patience *= 2;
        finish(worker, undefined, 'worker');
      });
    }
    sent.open = pending.has(worker) ? sent.open + 1 : 1;
    pending.set(worker, '');
    const asked = ++sent.asked;
    nativeTimeout(() => {
      if (asked !== sent.asked || !pending.has(worker)) return;
      if (sent.patience > IMMINENT_MS) sent.patience /= 4;
      finish(worker, undefined, 'worker');
    }, sent.patience);
  }
  wrap(window.Worker?.prototype, 'postMessage', awaitAnswers);
  wrap(window.Worker?.prototype, 'terminate', self => finish(self));

  wrap(window.IDBDatabase?.prototype, 'transaction', (_self, _args, transaction) => {
    if (phase !== 'action' || !causeOf('', 'database')) return;
    pending.set(transaction, '');
    const end = () => finish(transaction, undefined, 'database');
    dom.addEventListener(transaction, 'complete', end);
    dom.addEventListener(transaction, 'abort', end);
  });

  // React, and others that yield to the browser, go on in a message to themselves.
  /** @type {WeakMap<object, MessagePort>} */
  const peers = sealed(new WeakMap());
  /** @type {WeakSet<object>} */
  const started = sealed(new WeakSet());
  const channels = take(window.MessageChannel?.prototype, 'port1', 'port2');
  const ports = take(window.MessagePort?.prototype, 'onmessage');
  const isHeard = (/** @type {object} */ port) => ports.onmessage(port) || started.has(port);
  for (const name of ['port1', 'port2']) {
    wrapAccessor(window.MessageChannel?.prototype, name, 'get', self => {
      peers.set(channels.port1(self), channels.port2(self));
      peers.set(channels.port2(self), channels.port1(self));
    });
  }
  wrap(window.MessagePort?.prototype, 'start', self => { started.add(self); });
  wrap(window.MessagePort?.prototype, 'close', self => {
    peers.delete(/** @type {object} */ (peers.get(self)));
    peers.delete(self);
    finish(self);
  });
  wrap(window.MessagePort?.prototype, 'postMessage', self => {
    const peer = peers.get(self);
    // A port that nobody here listens to has been sent to a worker or a frame.
    if (!peer || !isHeard(peer)) {
      if (isHeard(self)) awaitAnswers(self);
      return;
    }
    const { cause, end } = startSlice();
    causeOfTarget.set(peer, cause);
    if (end) dom.addEventListener(peer, 'message', end, ONCE);
  });
  for (const name of ['postTask', 'yield']) {
    wrap(/** @type {any} */ (window).Scheduler?.prototype, name, (_, { 1: options }, promise) => {
      const end = options?.delay > TIMER_MS[phase] ? undefined : startSlice().end;
      return end && followed(promise, end);
    });
  }

  /** @param {string} address */
  function withoutQuery(address) {
    let end = 0;
    while (end < address.length && address[end] !== '?' && address[end] !== '#') end++;
    return texts.slice(address, 0, end);
  }

  /** @param {string} text */
  function withoutStamps(text) {
    let out = '';
    for (let at = 0, from = 0; at <= text.length; at++) {
      if (text[at] === '.' || text[at] >= '0' && text[at] <= '9') continue;
      out += texts.slice(text, at - from < STAMP_DIGITS ? from : at, at + 1);
      from = at + 1;
    }
    return out;
  }

  const { href } = take(window.URL?.prototype, 'href');
  /** @param {unknown} method */
  const upperCase = method => typeof method === 'string' ? texts.toUpperCase(method) : 'GET';
  /** @param {unknown} url @returns {string} */
  const addressOf = url => texts.slice(typeof url === 'string' ? url : quietly(href, url) ?? '', 0, 500);

  /**
   * Lets a write barrier tell an action's writes from the page's own, as are those of a page that loads or is left.
   * @param {string} method @param {unknown} url @param {unknown} body @param {number} cause @param {boolean} isSync
   */
  function tellOfWrite(method, url, body, cause, isSync = false) {
    if (method === 'GET') return;
    const event = quietly(currentEvent, window);
    const isLeaving = event && some(FAREWELLS, (/** @type {string} */ type) => type === events.type(event));
    const isCaused = cause > 0 && phase === 'action' && !isLeaving;
    const start = typeof body === 'string' ? texts.slice(body, 0, 500) : '';
    tell('write', stringify({ __proto__: null, method, url: addressOf(url), body: start, isCaused, isSync }));
  }

  /** @param {unknown} method @param {unknown} url @param {unknown} body */
  function startRequest(method, url, body) {
    const address = addressOf(url);
    const family = `${upperCase(method)} ${withoutQuery(address)}`;
    const signature = withoutStamps(`${family} ${address} ${typeof body === 'string' ? texts.slice(body, 0, 500) : ''}`);
    const cause = causeOf(signature, family);
    const key = {};
    if (cause) pending.set(key, family);
    tellOfWrite(upperCase(method), url, body, cause);
    return { cause, end: () => finish(key, signature, family) };
  }

  const requests = take(window.Request?.prototype, 'method', 'url');
  wrap(window, 'fetch', (_, { 0: input, 1: init }, promise) => {
    const url = typeof input === 'string' ? undefined : quietly(requests.url, input);
    const { cause, end } = startRequest(init?.method ?? (url && requests.method(input)), url ?? input, init?.body);
    then(promise, (/** @type {Response} */ response) => void loadErrorBody(response), () => {});
    return followed(promise, () => {
      enter(cause);
      end();
    });
  });
  /** The browser keeps no body that nobody reads, and a server's reason is what a caller needs. @param {Response} response */
  async function loadErrorBody(response) {
    try {
      if (responses.status(response) < 400) return;
      const reader = getReader(responses.body(responses.clone(response)));
      for (let size = 0; size < ERROR_BODY_BYTES;) size += (await readers.read(reader)).value?.length ?? ERROR_BODY_BYTES;
      await readers.cancel(reader);
    } catch {
      // It has no body, or that broke off.
    }
  }
  // A body that is read whole belongs to its request. One that is read as a stream may never end.
  for (const name of ['json', 'text', 'blob', 'arrayBuffer']) {
    wrap(window.Response?.prototype, name, (self, _, promise) => {
      const cause = running;
      if (cause === action && phase !== 'idle') pending.set(promise, withoutQuery(responses.url(self)));
      return followed(promise, () => {
        if (cause !== undefined) enter(cause);
        finish(promise);
      });
    });
  }

  const xhr = window.XMLHttpRequest?.prototype;
  const { readyState } = take(xhr, 'readyState');
  const XHR_DONE = 4;
  /** @type {WeakMap<object, unknown[]>} */
  const opened = sealed(new WeakMap());
  wrap(xhr, 'open', (self, args) => { opened.set(self, args); });
  wrap(xhr, 'send', (self, args) => {
    if (readyState(self) === XHR_DONE) return;
    const { cause, end } = startRequest(opened.get(self)?.[0], opened.get(self)?.[1], args[0]);
    causeOfTarget.set(self, cause);
    dom.addEventListener(self, 'loadend', end, ONCE);
  }, (args, self) => {
    const how = opened.get(self);
    if (how && how.length > 2 && !how[2]) tellOfWrite(upperCase(how[0]), how[1], args[0], causeOf('sync'), true);
  });
  wrap(window.Navigator?.prototype, 'sendBeacon', (_, args) => tellOfWrite('POST', args[0], args[1], causeOf('beacon')));

  // An app that works over a socket most likely answers with its next message.
  const sockets = take(window.WebSocket?.prototype, 'url');
  wrap(window.WebSocket?.prototype, 'send', (self, args) => {
    const cause = causeOf('socket');
    tellOfWrite('WS', sockets.url(self), args[0], cause);
    if (pending.has(self) || !cause) return;
    pending.set(self, '');
    const end = () => finish(self, 'socket');
    dom.addEventListener(self, 'message', end, ONCE);
    nativeTimeout(end, SOCKET_ANSWER_MS);
  });

  const { effect } = take(window.Animation?.prototype, 'effect');
  const { getComputedTiming } = take(window.AnimationEffect?.prototype, 'getComputedTiming');
  // document.getAnimations does not reach into shadow trees, where components animate by script.
  wrap(ownerOf(html, 'animate'), 'animate', (_self, _args, animation) => {
    const lasts = getComputedTiming(effect(animation)).endTime;
    if (phase !== 'action' || !(lasts <= TIMER_MS.action) || !causeOf(`animate ${lasts}`)) return;
    const key = {};
    pending.set(key, '');
    const end = () => finish(key, `animate ${lasts}`);
    dom.addEventListener(animation, 'finish', end);
    dom.addEventListener(animation, 'cancel', end);
  });

  const interestsTold = sealed(new Set());
  /** @param {Event} probe */
  const answer = probe => events.composedPath(probe)[0] === events.currentTarget(probe) && events.preventDefault(probe);
  const ELEMENT_NODE = 1;
  /** @param {unknown} target @param {string} interest */
  function mark(target, interest = 'click') {
    if (target === window || dom.nodeType(target) !== ELEMENT_NODE) return;
    dom.addEventListener(target, `tabrein-${interest}`, answer);
    if (!interestsTold.has(interest)) tell('listeners', interest);
    interestsTold.add(interest);
  }
  wrap(ownerOf(html, 'addEventListener'), 'addEventListener', (self, { 0: type }) => {
    if (some(CLICKS, (/** @type {string} */ click) => click === type)) mark(self);
    else if (type === 'scroll') noteFrameObserver();
    else if (type === 'wheel' || type === 'mousewheel') tell('wheels');
    if (typeof type === 'string' && INTERESTS[type]) mark(self, `${INTERESTS[type]}`);
  });
  let anyFrameObserver = false;
  function noteFrameObserver() {
    if (!anyFrameObserver) tell('frames');
    anyFrameObserver = true;
  }
  wrap(window.ResizeObserver?.prototype, 'observe', noteFrameObserver);
  wrap(window.IntersectionObserver?.prototype, 'observe', (_, args) => {
    noteFrameObserver();
    mark(args[0], 'view');
  });
  for (const owner of [ownerOf(html, 'onclick'), ownerOf(svg, 'onclick')]) {
    for (const name of ['onclick', 'ondblclick', 'onmousedown', 'onmouseover', 'onmouseenter', 'ondrop']) {
      wrapAccessor(owner, name, 'set', (self, args) => {
        if (args[0]) mark(self, INTERESTS[texts.slice(name, 2)] ?? 'click');
      });
    }
  }

  const { mode } = take(window.ShadowRoot?.prototype, 'mode');
  // The root is new, so no observer sees the line pass through it.
  wrap(ownerOf(html, 'attachShadow'), 'attachShadow', (_self, _args, root) => {
    if (!line || mode(root) !== 'closed') return;
    dom.appendChild(root, line);
    tell('root');
    dom.removeChild(root, line);
  });
  const parsing = (/** @type {Function} */ native) => preceded(native, () => tell('parsed-root'));
  for (const owner of [ownerOf(html, 'setHTMLUnsafe'), window.ShadowRoot?.prototype]) replace(owner, 'setHTMLUnsafe', parsing);
  replace(window.Document, 'parseHTMLUnsafe', parsing);

  standInForDesktop({
    take, replace, tell,
    hearOnce: (type, listener) => dom.addEventListener(line, type, (/** @type {Event} */ event) => listener(events.detail(event)), ONCE),
    hold() {
      const key = {};
      if (phase === 'action') pending.set(key, '');
      return () => finish(key);
    },
  });

  /** @param {Event} event */
  function obey(event) {
    const order = events.detail(event);
    if (order === 'delays' || order === 'imminent') {
      if ((order === 'delays' ? delays : imminent).size) events.preventDefault(event);
      return;
    }
    if (order === 'status') {
      let list = '';
      let told = 0;
      pending.forEach(label => {
        if (told++ < WORK_TOLD) list += `${list && ','}${stringify(label)}`;
      });
      tell('status', `[${list}]`);
      return;
    }
    phase = order === 'end' ? 'idle' : 'action';
    if (phase === 'idle') return;
    hovering = order === 'hover';
    began = now();
    action++;
    emptySlices = 0;
    pending.clear();
    imminent.clear();
    finished.clear();
  }
  dom.addEventListener(window, 'tabrein-line', (/** @type {FocusEvent} */ event) => {
    line = /** @type {Element} */ (event.relatedTarget);
    dom.addEventListener(line, 'order', obey);
    events.preventDefault(event);
  }, ONCE);
})();
