// What each value of `writes` costs. Usage: node bench/writes.mjs PATH_TO_TABREIN [ROUNDS]
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import os from 'node:os';
import path from 'node:path';
import { wrapBrowser } from './browser.mjs';
import { Client } from './client.mjs';
import { memoryMB } from './processes.mjs';

const MODES = ['allow', 'deny', 'ask'], RESOURCES = 100, REPEATS = 5;
const [program, rounds = 5] = process.argv.slice(2);
if (!program) throw new Error('Give the path of tabrein.');

const BUTTONS = `<!doctype html><link rel=icon href="data:,"><p id=out>0</p><script>const done = () => out.textContent++</script>
  <button onclick="done()">Local</button><button onclick="fetch('/get?' + out.textContent).then(done)">Read</button>
  <button onclick="fetch('/save', {method: 'POST', body: out.textContent}).then(done)">Save</button>`;
const heavy = BUTTONS + Array.from({ length: RESOURCES }, (_, i) => `<link rel=stylesheet href="/${i}.css">`).join('');
const server = http.createServer((request, response) => {
  const page = { '/': BUTTONS, '/heavy': heavy }[request.url.split('?')[0]];
  response.writeHead(200, { 'content-type': page ? 'text/html' : 'text/css', 'cache-control': 'no-store' }).end(page);
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const url = `http://127.0.0.1:${server.address().port}`;
const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'tb-')), browser = wrapBrowser(dir).script;

/** @type {Record<string, Record<string, number[]>>} */
const samples = {};
const note = (row, mode, value) => ((samples[row] ??= {})[mode] ??= []).push(value);

async function measure(mode) {
  const flags = ['--executable-path', browser, '--writes', mode, '--allow-write', 'POST /save'];
  const client = await Client.start([path.resolve(program), 'mcp', ...flags]);
  async function time(row, tool, args) {
    const began = performance.now();
    await client.call(tool, { session_id: 'a', ...args });
    note(`${row}, ms`, mode, performance.now() - began);
  }
  const click = target => ({ actions: [{ type: 'click', target }] });
  try {
    await time('First session', 'tab_open', { url });
    for (let i = 0; i < REPEATS; i++) {
      await time(`A page with ${RESOURCES} resources`, 'tab_navigate', { url: `${url}/heavy?${i}` });
      await time('A page with no resources', 'tab_navigate', { url: `${url}/?${i}` });
      await time('A click', 'tab_act', click('Local'));
      await time('A click that reads', 'tab_act', click('Read'));
      await time('A click whose write is allowed', 'tab_act', click('Save'));
    }
    note('Memory of one session and a spare, MB', mode, memoryMB(client.processes()));
    await time('Another session', 'tab_open', { url, session_id: 'b' });
  } finally {
    await client.stop();
  }
}

try {
  for (let round = 0; round < Number(rounds); round++) {
    for (const [i] of MODES.entries()) await measure(MODES[(round + i) % MODES.length]);
  }
} finally {
  server.close();
  fs.rmSync(dir, { recursive: true });
}
const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];
console.log(`| Median | ${MODES.map(mode => `\`${mode}\``).join(' | ')} |\n|${' --- |'.repeat(MODES.length + 1)}`);
for (const [row, byMode] of Object.entries(samples)) {
  console.log(`| ${row} | ${MODES.map(mode => median(byMode[mode]).toFixed(1)).join(' | ')} |`);
}
