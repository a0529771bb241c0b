// The globals of a script. This only spells calls of tools: the supervisor decodes and judges them.

/** @typedef {Record<string, any>} Fields */
(
  /**
   * @param {(tool: string, args: string) => Promise<string>} send
   * @param {(ms: number) => Promise<unknown>} sleep
   * @param {(text: string) => void} print
   * @param {string} actions JSON: each action's type, followed by its slots
   * @param {string} tools JSON: each tool's name, followed by its slots
   */
  function (send, sleep, print, actions, tools) {
    "use strict";
    const { parse, stringify } = JSON;
    /** The longest that tab_act allows. The script's own time limit is the one that counts. */
    const batchMS = 60000;
    /** No script runs so long; it keeps a wait from overflowing. */
    const longestWaitMS = 1e9;
    /** Replies that are displayed as their text. */
    const pages = new WeakSet();

    class TabError extends Error {
      name = "TabError";
      code = "";
      hint = "";
    }

    /** @param {string} code @param {string} message @param {string} hint */
    const failure = (code, message, hint) => Object.assign(new TabError(message), { code, hint });
    /** @param {string} message @param {string} hint */
    const invalid = (message, hint) => failure("INVALID_ARGUMENT", message, hint);
    /** @param {any} x @returns {x is Fields} */
    const isObject = (x) => typeof x === "object" && x !== null && !Array.isArray(x);

    /** Spells keys as the tools do, but for those that the caller made up. @param {any} x @returns {any} */
    function respell(x) {
      if (x instanceof Promise) throw invalid("An argument is a promise.", "Put await before it.");
      if (Array.isArray(x)) return x.map(respell);
      if (!isObject(x)) return x;
      return Object.fromEntries(Object.entries(x).map(([key, value]) => [
        key.replace(/([a-z])([A-Z]+)/g, (_, a, b) => a + "_" + b.toLowerCase()),
        key === "schema" || key === "credentials" ? value : respell(value),
      ]));
    }

    /** A number is a ref and a string is words, even "2": that may well be a link. @param {unknown} x */
    function element(x) {
      if (typeof x === "number") return { ref: x };
      if (typeof x === "string" && x !== "") return { target: x };
      throw invalid(`${show(x) || "An empty string"} names no element.`, "Give its words, a ref as a number, or {selector}.");
    }

    /**
     * Merges a method's arguments into one object. An object gives fields by name, and the other
     * arguments fill, in order, the slots that are left. "element?" is filled only if enough are given.
     * @param {string[]} slots @param {any[]} args @returns {Fields}
     */
    function gather(slots, args) {
      args = respell(args);
      /** @type {Fields} */
      const fields = {};
      for (const given of args.filter(isObject)) {
        // An entry of a reply's elements stands for its ref.
        for (const [key, value] of Object.entries("ref" in given && "role" in given ? { ref: given.ref } : given)) {
          if (key in fields) throw invalid(`${key} is given twice.`, "Give it once.");
          fields[key] = value;
        }
      }
      const rest = args.filter((x) => !isObject(x));
      const named = "ref" in fields || "target" in fields || "selector" in fields;
      const open = slots.filter((slot) => !(slot.startsWith("element") ? named : slot in fields));
      if (open[0] === "element?" && rest.length < open.length) open.shift();
      rest.forEach((x, i) => {
        if (i < open.length) Object.assign(fields, open[i].startsWith("element") ? element(x) : { [open[i]]: x });
        else if (x !== undefined) throw invalid("The call has too many arguments.", `It takes (${[...slots, "{options}"].join(", ")}).`);
      });
      return fields;
    }

    /** @param {string} tool @param {Fields} args @returns {Promise<Fields>} */
    async function call(tool, args) {
      const error = new TabError(); // now, while the caller's line is on the stack
      const { ok, ...reply } = parse(await send(tool, stringify(args)));
      if (!ok) throw Object.assign(error, reply.error, { mutation: reply.results?.[0]?.mutation, events: reply.events ?? [] });
      for (const control of (reply.snapshot ?? reply).elements ?? []) control.ref = Number(control.ref);
      if (reply.elements) pages.add(reply);
      return reply;
    }

    /** @param {string} type @param {Fields} fields @returns {Promise<Fields>} */
    async function act(type, { credentials, allowed_origins, ...action }) {
      const batch = { actions: [{ ...action, type }], credentials, allowed_origins, include_snapshot: false, timeout_ms: batchMS };
      try {
        const { results: [{ mutation, note, text }], events, replan_required } = await call("tab_act", batch);
        return { mutation, note, text, events, replan_required };
      } catch (error) {
        if (error instanceof TabError && error.code === "NOT_FOUND" && /^(\w*[#.[]\S+|\d+)$/.test(action.target ?? "")) {
          error.hint += " A string is a control's words: give a ref as a number, and CSS as {selector}.";
        }
        throw error;
      }
    }

    /** @param {string} type @param {string[]} slots @returns {(...args: any[]) => Promise<Fields>} */
    const action = (type, ...slots) => (...args) => act(type, gather(slots, args));
    /** @param {string} name @param {string[]} slots @returns {(...args: any[]) => Promise<Fields>} */
    const tool = (name, ...slots) => (...args) => call(name, gather(slots, args));
    /** Only tab_navigate takes wait_until, and only an action spares the snapshot. @param {string} type @param {string[]} slots */
    const move = (type, ...slots) => (/** @type {any[]} */ ...args) => {
      const fields = gather(slots, args);
      return fields.wait_until ? call("tab_navigate", { ...fields, action: type === "navigate" ? "goto" : type }) : act(type, fields);
    };

    /** @type {Record<string, (...args: any[]) => Promise<unknown>>} */
    const methods = {
      ...Object.fromEntries(parse(actions).map((/** @type {string[]} */ [type, ...slots]) => [type, action(type, ...slots)])),
      ...Object.fromEntries(parse(tools)
        .filter((/** @type {string[]} */ [name]) => name !== "tab_act") // Its actions are the methods.
        .map((/** @type {string[]} */ [name, ...slots]) => [name.replace("tab_", ""), tool(name, ...slots)])),
      // These take their arguments in a way of their own.
      check: action("check", "element", "checked"),
      uncheck: (...args) => act("check", { ...gather(["element"], args), checked: false }),
      scroll(...args) {
        const startsWithDirection = ["up", "down", "left", "right"].includes(args[0]);
        return act("scroll", gather(["element", "direction", "pixels"].slice(startsWithDirection ? 1 : 0), args));
      },
      drag(from, onto, ...options) {
        if (onto === undefined) return act("drag", gather(["element"], [from]));
        const { ref, target, ...place } = gather(["element"], [onto]);
        return act("drag", { target_ref: ref, to: target, ...gather(["element"], [from, place, ...options]) });
      },
      wait: (...args) => act("wait", gather([typeof args[0] === "number" ? "ms" : "text"], args)),
      read: (...args) => act("read", gather(["element"], args)).then((step) => step.text ?? ""),
      navigate: move("navigate", "url"),
      back: move("back"),
      forward: move("forward"),
      reload: move("reload"),
      verify(...args) {
        const { checks, timeout_ms, frame_id, ...check } = gather(["checks"], args);
        if (checks === undefined) return call("tab_verify", { checks: [check], timeout_ms, frame_id });
        const all = typeof checks === "string" ? [{ kind: "text", contains: checks }] : checks;
        return call("tab_verify", { ...check, checks: all, timeout_ms, frame_id });
      },
      evaluate(...args) {
        const fields = gather(["expression"], args);
        const code = fields.expression;
        if (typeof code === "function") fields.expression = fields.ref ? `${code}` : `(${code})()`;
        const cut = failure("LIMIT_EXCEEDED", "The expression ran, but its value is too large.", "Return less of it.");
        return call("tab_evaluate", fields).then((reply) => {
          if (reply.truncated) throw cut;
          return reply.undefined ? undefined : reply.value;
        });
      },
      tabs: (...args) => call("tab_tabs", gather(["action", args[0] === "new" ? "url" : "tab_id"], args)),
    };

    Object.assign(methods, { goto: methods.navigate, observe: methods.snapshot, screenshot: methods.capture });

    /** @param {string} name */
    const squash = (name) => name.replaceAll("_", "").toLowerCase();
    const bySpelling = new Map(Object.entries(methods).map(([name, method]) => [squash(name), method]));
    const tab = new Proxy(methods, {
      get(_, name) {
        if (typeof name === "symbol" || name === "then" || name === "toJSON") return undefined;
        const method = bySpelling.get(squash(name));
        if (!method) throw invalid(`tab has no ${name}.`, `It has: ${Object.keys(methods).join(", ")}.`);
        // A method is async so that it fails in one way, even over its arguments.
        return async (/** @type {any[]} */ ...args) => method(...args);
      },
    });

    /** JSON, with a form for what JSON would drop or refuse. @param {unknown} value @returns {string} */
    const encode = (value) => stringify(value, (_, x) => {
      if (x instanceof Promise) return "a promise that was not awaited";
      if (x instanceof TabError) return { code: x.code, message: x.message, hint: x.hint };
      if (x instanceof Map) return Object.fromEntries(x);
      if (x instanceof Set) return [...x];
      return x instanceof Error || x instanceof RegExp || typeof x === "bigint" ? String(x) : x;
    }) ?? "";

    /** @param {any} x @returns {string} */
    function show(x) {
      if (typeof x !== "object" || x === null) return String(x);
      if (pages.has(x)) return x.text;
      return x instanceof Error && !(x instanceof TabError) ? String(x) : encode(x);
    }

    /** @param {unknown} thrown */
    function describe(thrown) {
      const stack = thrown instanceof Error ? thrown.stack : "";
      if (thrown instanceof TabError) return stringify({ code: thrown.code, message: thrown.message, hint: thrown.hint, stack });
      const globals = "A script has only tab, display, assert and wait; tab.evaluate runs in the page.";
      const hint = thrown instanceof ReferenceError ? globals : "";
      return stringify({ message: show(thrown).replace(/[^.!?]$/, "$&."), hint, stack });
    }

    Object.assign(globalThis, {
      tab,
      /** @param {unknown[]} values */
      display: (...values) => print(values.map(show).join(" ")),
      /** @param {unknown} condition @param {unknown} [message] */
      assert(condition, message) {
        if (condition instanceof Promise) throw invalid("assert was given a promise.", "Put await before it.");
        if (!condition) throw failure("CHECK_FAILED", `An assertion failed${message === undefined ? "" : `: ${show(message)}`}.`, "");
      },
      /** @param {any[]} args */
      async wait(...args) {
        await (typeof args[0] === "number" ? sleep(Math.min(args[0], longestWaitMS)) : tab.wait(...args));
      },
    });
    return { encode, describe };
  }
);
