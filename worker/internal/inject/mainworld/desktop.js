// The part of the hook that stands in for the desktop: the clipboard, which the browser shares with other sessions and its
// user, and the prompts that only a person could answer. It keeps hook.js's rule, and action/desktop.js answers it.

/** Methods that open a prompt, with its name and the error of its being cancelled. */
const CHOOSERS = [
  ['Navigator', 'share', 'share', 'AbortError'],
  ['PaymentRequest', 'show', 'payment', 'AbortError'],
  ['EyeDropper', 'open', 'eye dropper', 'AbortError'],
  ['MediaDevices', 'getDisplayMedia', 'screen sharing', 'NotAllowedError'],
  ['USB', 'requestDevice', 'USB device', 'NotFoundError'],
  ['Bluetooth', 'requestDevice', 'Bluetooth device', 'NotFoundError'],
  ['Serial', 'requestPort', 'serial port', 'NotFoundError'],
];

/**
 * @param {object} hook
 * @param {(object: any, ...names: any[]) => Record<string, (self: any, ...args: any[]) => any>} hook.take
 * @param {(owner: any, name: string, standIn: (native: Function) => Function) => void} hook.replace
 * @param {(type: string, detail?: any) => unknown} hook.tell false if our world has cancelled the message
 * @param {(type: string, listener: (detail: any) => void) => void} hook.hearOnce
 * @param {() => () => void} hook.hold makes the running action wait, until the result is called
 */
export function standInForDesktop({ take, replace, tell, hearOnce, hold }) {
  const globals = /** @type {any} */ (window);
  const { apply, defineProperty } = Reflect;
  const { Blob, Clipboard, ClipboardItem, DOMException, Event, Notification, Promise, Proxy } = globals;
  const { permissions } = navigator;
  const { query } = take(permissions, 'query');
  const { dispatchEvent } = take(window, 'dispatchEvent');
  const items = take(ClipboardItem?.prototype, 'types', 'getType');
  const { text } = take(Blob?.prototype, 'text');
  const { toUpperCase } = take(''.constructor.prototype, 'toUpperCase');
  const { clearWatch } = take(globals.Geolocation?.prototype, 'clearWatch');

  /**
   * What a person asks for at a visible browser is left to the browser.
   * @param {any} owner @param {string} name @param {(args: any[], native: () => any, self: any) => unknown} instead
   */
  function standIn(owner, name, instead) {
    replace(owner, name, native => new Proxy(native, {
      __proto__: null,
      apply(/** @type {Function} */ _, /** @type {unknown} */ self, /** @type {any[]} */ args) {
        const original = () => apply(native, self, args);
        return tell('unattended') === false ? instead(args, original, self) : original();
      },
    }));
  }

  const denied = () => new DOMException('Permission denied', 'NotAllowedError');

  /** @param {[string, string | Blob][]} parts */
  async function write(parts) {
    const release = hold();
    const stored = new Promise((/** @type {() => void} */ resolve) => hearOnce('clipboard-written', resolve));
    const isTaken = tell('clipboard-write', parts) === false;
    if (isTaken) await stored;
    release();
    if (!isTaken) throw denied();
  }

  /** @param {(blobs: Record<string, Blob>) => unknown} convert the action waits for this too */
  async function read(convert) {
    const release = hold();
    const content = new Promise((/** @type {() => void} */ resolve) => hearOnce('clipboard-content', resolve));
    tell('clipboard-read');
    try {
      const blobs = await content;
      if (!blobs) throw denied();
      return await convert(blobs);
    } finally {
      release();
    }
  }

  standIn(Clipboard?.prototype, 'writeText', async args => write([['text/plain', `${args[0]}`]]));
  standIn(Clipboard?.prototype, 'write', async ({ 0: { 0: item } }) => {
    const types = item ? items.types(item) : [];
    /** @type {[string, Blob][]} */
    const parts = [];
    for (let i = 0; i < types.length; i++) parts[i] = [types[i], await items.getType(item, types[i])];
    return write(parts);
  });
  standIn(Clipboard?.prototype, 'readText', () => read(({ 'text/plain': plain }) => (plain ? text(plain) : '')));
  standIn(Clipboard?.prototype, 'read', () => read(blobs => {
    for (const _ in blobs) return [new ClipboardItem(blobs)];
    return [];
  }));
  standIn(globals.Permissions?.prototype, 'query', async ({ 0: wanted }, native) => {
    const status = await native();
    if (wanted.name === 'clipboard-read' || wanted.name === 'clipboard-write') defineProperty(status, 'state', { value: 'granted' });
    return status;
  });

  function print() {
    tell('prompt', 'print');
    dispatchEvent(window, new Event('beforeprint'));
    dispatchEvent(window, new Event('afterprint'));
  }
  standIn(window, 'print', print);
  standIn(globals.Document?.prototype, 'execCommand', ({ 0: command }, native) => {
    tell('command');
    if (typeof command !== 'string' || toUpperCase(command) !== 'PRINT') return native();
    print();
    return true;
  });
  for (const [owner, method, name, error] of CHOOSERS) {
    standIn(globals[owner]?.prototype, method, async () => {
      tell('prompt', name);
      throw new DOMException('The prompt was dismissed.', error);
    });
  }
  for (const method of ['get', 'create']) {
    standIn(globals.CredentialsContainer?.prototype, method, async ({ 0: options }, native) => {
      // A conditional request shows no prompt: it waits behind a field's suggestions.
      if (!options?.publicKey || options.mediation === 'conditional' || options.signal?.aborted) return native();
      tell('prompt', 'passkey');
      throw new DOMException('The prompt was dismissed.', 'NotAllowedError');
    });
  }

  /** Whether the browser would ask for the permission, whose prompt then counts as dismissed. @param {string} name */
  async function dismisses(name) {
    const release = hold();
    try {
      const asks = (await query(permissions, { name })).state === 'prompt';
      if (asks) tell('prompt', `${name} permission`);
      return asks;
    } finally {
      release();
    }
  }

  /** @param {unknown} fail */
  function refusePosition(fail) {
    const error = { __proto__: globals.GeolocationPositionError.prototype, code: 1, message: 'User denied Geolocation' };
    if (typeof fail === 'function') fail(error);
  }
  standIn(globals.Geolocation?.prototype, 'getCurrentPosition', (args, native) => {
    (async () => (await dismisses('geolocation') ? refusePosition(args[1]) : native()))();
  });
  standIn(globals.Geolocation?.prototype, 'watchPosition', (args, native, self) => {
    const watch = native();
    (async () => {
      if (!await dismisses('geolocation')) return;
      clearWatch(self, watch);
      refusePosition(args[1]);
    })();
    return watch;
  });
  standIn(Notification, 'requestPermission', async ({ 0: callback }, native) => {
    if (Notification.permission !== 'default' || !await dismisses('notifications')) return native();
    if (typeof callback === 'function') callback('default');
    return 'default';
  });
  standIn(globals.MediaDevices?.prototype, 'getUserMedia', async ({ 0: wanted }, native) => {
    if (wanted?.video && await dismisses('camera') || wanted?.audio && await dismisses('microphone')) throw denied();
    return native();
  });
}
