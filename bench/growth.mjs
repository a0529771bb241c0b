// How much the renderer of a single-page app grows over many clicks, with Tabrein and with plain CDP input alone.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { anonymousMB, family, sum } from './processes.mjs';
import { startTabrein } from './servers.mjs';
import { Table, expectText } from './table.mjs';

const WARM_UP = 200, CALLS = 3000;
/** A click on it folds two operations away, and the next draws them anew. */
const TOGGLE = '#operations-tag-orders';
/** The page collects its garbage, so that only what is held counts. */
const COLLECT = '(async () => { for (let i = 0; i < 3; i++) await gc({ type: "major", execution: "async", flavor: "last-resort" }); })()';

async function withTabrein(programs, url) {
  const client = await startTabrein(programs);
  await client.call('tab_open', { url });
  return {
    async click() {
      expectText(await client.call('tab_act', { actions: [{ type: 'click', selector: TOGGLE }] }), 'Read one of the orders');
      client.calls.length = 0;
    },
    evaluate: expression => client.call('tab_evaluate', { expression }),
    processes: () => client.processes(),
    stop: () => client.stop(),
  };
}

async function withPlainInput({ browser }, url) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tb-'));
  const child = spawn(browser, ['--remote-debugging-pipe', `--user-data-dir=${folder}/data`, '--window-size=1280,720'],
    { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
  const answers = new EventEmitter();
  let lastId = 0, rest = '', sessionId;
  child.stdio[4].on('data', chunk => {
    const messages = (rest + chunk).split('\0');
    rest = messages.pop();
    for (const message of messages.map(text => JSON.parse(text))) answers.emit(`answer ${message.id}`, message.result);
  });
  async function send(method, params) {
    child.stdio[3].write(`${JSON.stringify({ id: ++lastId, sessionId, method, params })}\0`);
    return (await once(answers, `answer ${lastId}`, { signal: AbortSignal.timeout(60_000) }))[0];
  }
  const evaluate = async expression =>
    (await send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true }))?.result.value;
  ({ sessionId } = await send('Target.attachToTarget', { ...await send('Target.createTarget', { url }), flatten: true }));
  let point;
  while (!(point = await evaluate(`document.querySelector('${TOGGLE}')?.getBoundingClientRect().toJSON()`))) await sleep(50);
  const at = { x: point.x + point.width / 2, y: point.y + point.height / 2, button: 'left', clickCount: 1 };
  return {
    async click() {
      for (const type of ['mousePressed', 'mouseReleased']) await send('Input.dispatchMouseEvent', { type, ...at });
      await evaluate('new Promise(requestAnimationFrame)');
    },
    evaluate,
    processes: () => family(child.pid, folder),
    async stop() {
      child.kill();
      await once(child, 'exit');
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** @param {import('./run.mjs').Bench} bench */
export async function growth({ programs, site, turns }) {
  const drivers = { Tabrein: withTabrein, 'Plain input': withPlainInput };
  const table = new Table(`Growth over ${CALLS.toLocaleString('en')} clicks in Swagger UI`, Object.keys(drivers));
  const browser = `${programs.browser}-gc`;
  fs.writeFileSync(browser, `#!/bin/sh\nexec "\${0%-gc}" "$@" --js-flags=--expose-gc\n`, { mode: 0o755 });
  for (const name of turns(Object.keys(drivers))) {
    const driver = await drivers[name]({ ...programs, browser }, `${site.origin}/swagger`);
    async function after(clicks) {
      for (let i = 0; i < clicks; i++) await driver.click();
      await driver.evaluate(COLLECT);
      await sleep(2000);
      return sum(driver.processes().filter(({ command }) => command.includes('--type=renderer')).map(({ pid }) => anonymousMB(pid)));
    }
    const warm = await after(WARM_UP);
    table.add(`The renderer after ${WARM_UP} clicks, MB`, name, warm);
    table.add('It then grew by, MB', name, await after(CALLS) - warm);
    await driver.stop();
  }
  return table;
}
