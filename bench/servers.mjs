// Tabrein and three peers behind one interface. Each takes its fastest documented route, short of running a caller's code.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from './client.mjs';

/**
 * @typedef {{ tabrein: string, browser: string }} Programs
 *
 * @typedef {object} Step
 * @property {'textbox' | 'combobox' | 'checkbox' | 'button' | 'link'} role
 * @property {string} name
 * @property {string} [value] what to fill in or choose
 * @property {string} [row] a word that comes before the control, in its row
 * @property {string} [ref]
 *
 * @typedef {object} Server Its asynchronous methods resolve to what a model reads to see the page.
 * @property {Client} client
 * @property {(url: string) => Promise<string>} open the first page
 * @property {(url: string) => Promise<string>} goto
 * @property {(url: string, n: number) => Promise<string>} [another] opens the nth further isolated session
 * @property {() => Promise<string>} snapshot
 * @property {(steps: Step[]) => Promise<string>} act fills in any fields, then clicks a last step's button or link
 * @property {(text: string) => Promise<string>} [find] scrolls to a text
 * @property {() => Promise<string>} [pageDown] for those without find
 * @property {(page: string, step: Step) => string | undefined} ref finds a control in what was read
 * @property {() => Promise<string>} toolList as the server offers it by default
 * @property {(url: string) => Promise<string>} [openToAct] shows less than open does, but enough to act
 * @property {boolean} [takesWords] it finds controls by their words, on whichever page it has reached
 */

const installed = (...parts) => path.join(fileURLToPath(new URL('node_modules', import.meta.url)), ...parts);

// The peers write a control as `role "name"`, on a line with its ref.
const refBy = pattern => (page, { role, name, row = '' }) => {
  const lines = page.replaceAll('\\"', '"').split(/\n|\\n/).filter(line => pattern.test(line));
  return lines.slice(lines.findIndex(line => line.includes(row))).find(line => line.includes(`${role} "${name}`))?.match(pattern)[1];
};

const isPressed = ({ role }) => role === 'button' || role === 'link';

/** Flags for work that may outlast the default wait, on a busy machine. */
export const PATIENT = ['--timeout-ms', '240000'];

/** @param {Programs} programs */
export const startTabrein = (programs, ...flags) =>
  Client.start([programs.tabrein, 'mcp', '--executable-path', programs.browser, ...flags]);

async function tabrein(programs) {
  const client = await startTabrein(programs);
  const call = (tool, args) => client.call(tool, { session_id: 'main', ...args });
  const action = ({ role, name, value, row, ref }) => ({
    ...{
      textbox: { type: 'fill', value }, combobox: { type: 'select', values: [value] }, checkbox: { type: 'check', checked: true },
    }[role] ?? { type: 'click' },
    ...ref ? { ref } : { target: row ? `${name} in ${row}` : name },
  });
  return {
    client, takesWords: true,
    open: url => call('tab_open', { url }),
    goto: url => call('tab_navigate', { action: 'goto', url }),
    another: (url, n) => call('tab_open', { session_id: `more${n}`, url }),
    snapshot: () => call('tab_snapshot'),
    find: text => call('tab_find', { text }),
    act: steps => call('tab_act', { actions: steps.map(action) }),
    ref: (page, { role, name }) => page.match(new RegExp(`\\[(\\d+) ${role}[^:\\]]*: ${name}`))?.[1],
    toolList: () => client.toolList(),
  };
}

async function playwright({ browser }) {
  const client = await Client.start(
    [process.execPath, installed('@playwright/mcp/cli.js'), '--headless', '--isolated', '--executable-path', browser]);
  // A reply names a file with the snapshot. Reading that is faster than asking, and for an agent it is one more call.
  async function see(tool, args) {
    const reply = await client.call(tool, args), file = reply.match(/\[Snapshot\]\((.+?)\)/)?.[1];
    if (!file) return reply;
    const got = fs.readFileSync(path.resolve(client.cwd, file), 'utf8');
    client.calls.push({ sent: `read ${file}`, got });
    return reply + got;
  }
  const goto = url => see('browser_navigate', { url });
  return {
    client, goto, open: goto,
    snapshot: () => see('browser_snapshot'),
    async act(steps) {
      const fields = steps.filter(step => !isPressed(step))
        .map(({ ref, name, role, value = 'true' }) => ({ target: ref, name, type: role, value }));
      if (fields.length) await client.call('browser_fill_form', { fields });
      return isPressed(steps.at(-1)) ? see('browser_click', { target: steps.at(-1).ref }) : see('browser_snapshot');
    },
    pageDown: async () => await client.call('browser_press_key', { key: 'PageDown' }) + await see('browser_snapshot'),
    ref: refBy(/ref=(\w+)/),
    toolList: () => client.toolList(),
  };
}

async function devtools({ browser }) {
  const client = await Client.start(
    [process.execPath, installed('.bin/chrome-devtools-mcp'), '--no-usage-statistics', '--no-performance-crux',
      '--headless', '--isolated', '--executablePath', browser],
    { CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1', CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' });
  const call = (tool, args) => client.call(tool, { pageId: 1, ...args });
  const goto = async url => await call('navigate_page', { url }) + await call('take_snapshot');
  return {
    client, goto, open: goto,
    async another(url, n) {
      await client.call('new_page', { url, isolatedContext: `more${n}` });
      return call('take_snapshot', { pageId: n + 1 });
    },
    snapshot: () => call('take_snapshot'),
    async act(steps) {
      const elements = steps.filter(step => !isPressed(step)).map(({ ref, value = 'true' }) => ({ uid: ref, value }));
      if (!isPressed(steps.at(-1))) return call('fill_form', { elements, includeSnapshot: true });
      if (elements.length) await call('fill_form', { elements });
      return call('click', { uid: steps.at(-1).ref, includeSnapshot: true });
    },
    pageDown: () => call('press_key', { key: 'PageDown', includeSnapshot: true }),
    ref: refBy(/uid=(\w+)/),
    toolList: () => client.toolList(),
  };
}

async function agentBrowser({ browser }) {
  const binary = installed(`agent-browser/bin/agent-browser-linux-${process.arch}`);
  fs.chmodSync(binary, 0o755); // Its install script, which is not run, would do this.
  const start = (...flags) =>
    Client.start([binary, 'mcp', ...flags], { AGENT_BROWSER_EXECUTABLE_PATH: browser, AGENT_BROWSER_NO_VERSION_CHECK: '1' });
  // Batches are not among its default tools.
  const client = await start('--tools', 'all');
  const batch = (commands, session) => client.call('agent_browser_batch', { commands, session });
  const goto = url => batch([['open', url], ['snapshot']]);
  const command = ({ role, ref, value }) =>
    [{ textbox: 'fill', combobox: 'select', checkbox: 'check' }[role] ?? 'click', `@${ref}`, ...value ? [value] : []];
  return {
    client, goto, open: goto,
    // A batch's reply repeats each control as JSON. This is one call more, and a fraction of the tokens.
    openToAct: async url => await client.call('agent_browser_open', { url }) + await client.call('agent_browser_snapshot'),
    another: (url, n) => batch([['open', url], ['snapshot']], `more${n}`),
    snapshot: () => client.call('agent_browser_snapshot', { interactive: false }),
    pageDown: () => batch([['press', 'PageDown'], ['snapshot']]),
    act: steps => batch([...steps.map(command), ['snapshot']]),
    ref: refBy(/ref=(\w+)/),
    async toolList() {
      const plain = await start();
      return plain.toolList().finally(() => plain.stop());
    },
  };
}

/** @type {Record<string, { title: string, package?: string, start: (programs: Programs) => Promise<Server> }>} */
export const SERVERS = {
  tabrein: { title: 'Tabrein', start: tabrein },
  playwright: { title: 'Playwright MCP', package: '@playwright/mcp', start: playwright },
  devtools: { title: 'Chrome DevTools MCP', package: 'chrome-devtools-mcp', start: devtools },
  'agent-browser': { title: 'agent-browser', package: 'agent-browser', start: agentBrowser },
};

export const installedVersion = name => JSON.parse(fs.readFileSync(installed(name, 'package.json'), 'utf8')).version;

/**
 * Gives each step the ref that the page shows for it.
 * @param {Server} server
 * @param {string} page
 * @param {Step[]} steps
 */
export const withRefs = (server, page, steps) => steps.map(step => {
  const ref = server.ref(page, step);
  if (!ref) throw new Error(`no ${step.role} "${step.name}" in: ${page.slice(0, 500)}`);
  return { ...step, ref };
});
