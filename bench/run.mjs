// Measures Tabrein, alone and beside its peers, and writes the results into a folder. `make bench` runs it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { allowlist, start } from './alone.mjs';
import { apps } from './apps.mjs';
import { wrapBrowser } from './browser.mjs';
import { chart } from './chart.mjs';
import { Client } from './client.mjs';
import { compare } from './compare.mjs';
import { go } from './go.mjs';
import { growth } from './growth.mjs';
import { markdown, markdownTable } from './markdown.mjs';
import { scaleParts } from './scale.mjs';
import { SERVERS, installedVersion } from './servers.mjs';
import { serveSite } from './site.mjs';
import { tasks } from './tasks.mjs';
import { watch } from './watch.mjs';

/**
 * @typedef {object} Bench What a part is given.
 * @property {string} root the checkout
 * @property {string} out
 * @property {number} rounds
 * @property {string[]} servers
 * @property {import('./servers.mjs').Programs} programs
 * @property {import('./site.mjs').Site} site
 * @property {(names: string[]) => Iterable<string>} turns each name once a round, in an order that alternates
 */

const PARTS = { compare, apps, tasks, start, allowlist, watch, ...scaleParts, growth, go };
const GROUPS = { scale: Object.keys(scaleParts), alone: ['start', 'allowlist', ...Object.keys(scaleParts)] };
const CHARTED = ['compare', 'apps', 'tasks'];
const root = fileURLToPath(new URL('..', import.meta.url));

const HELP = `Usage: node bench/run.mjs [OPTIONS]

  --out DIR       for results.json, results.md, the charts and go.txt (bench/results)
  --rounds N      how often each measure is taken; the median is given (5)
  --parts A,B     of ${Object.keys(PARTS).join(', ')} (all)
${Object.entries(GROUPS).map(([group, parts]) => `                  "${group}" is ${parts.join(', ')}`).join('\n')}
  --servers A,B   for compare, apps and tasks, of ${Object.keys(SERVERS).join(', ')} (all)
  --tabrein PATH  the binary to measure (bin/tabrein)
  --browser PATH  the browser for every server (the headless shell)`;

function pick(flag, list, known, groups = {}) {
  const names = list?.split(',').map(name => name.trim()).flatMap(name => groups[name] ?? name) ?? Object.keys(known);
  const unknown = names.find(name => !Object.hasOwn(known, name));
  if (unknown !== undefined) throw new Error(`--${flag} has no "${unknown}". See --help.`);
  return [...new Set(names)];
}

function readOptions() {
  const strings = Object.fromEntries(['out', 'rounds', 'parts', 'servers', 'tabrein', 'browser'].map(name => [name, { type: 'string' }]));
  const { values } = parseArgs({ options: { ...strings, help: { type: 'boolean', short: 'h' } } });
  if (values.help) return undefined;
  const rounds = Number(values.rounds ?? 5), tabrein = path.resolve(values.tabrein ?? path.join(root, 'bin/tabrein'));
  if (process.platform !== 'linux') throw new Error('The benchmarks read /proc, so they need Linux.');
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds must be a whole number from 1.');
  if (!fs.existsSync(tabrein)) throw new Error(`${tabrein} does not exist. Run \`make bench\`, or give --tabrein PATH.`);
  if (!fs.existsSync(path.join(root, 'bench/node_modules'))) throw new Error('The pinned packages are not installed. Run `make bench`.');
  return {
    rounds, tabrein, browser: values.browser, out: path.resolve(values.out ?? path.join(root, 'bench/results')),
    parts: pick('parts', values.parts, PARTS, GROUPS), servers: pick('servers', values.servers, SERVERS),
  };
}

function describeSetting({ tabrein, servers, rounds }, browser) {
  const peers = servers.map(name => SERVERS[name]).filter(server => server.package);
  return {
    Date: new Date().toISOString().slice(0, 10),
    Machine: `${os.availableParallelism()} cores of ${os.cpus()[0].model}, ` +
      `${Math.round(os.totalmem() / 2 ** 30)} GB, Linux ${os.release()}`,
    'Load at the start': os.loadavg()[0],
    Memory: process.getuid() === 0 ? 'proportional set size, as root' : 'proportional set size, but resident size for sandboxed processes',
    Rounds: rounds,
    Browser: browser.version,
    'Node.js': process.versions.node,
    Tabrein: execFileSync(tabrein, ['--version'], { encoding: 'utf8' }).trim().split(' ').at(-1),
    ...Object.fromEntries(peers.map(peer => [peer.title, installedVersion(peer.package)])),
  };
}

const stopServers = () => Promise.all([...Client.running].map(client => client.stop()));

async function measure(options, scratch) {
  const { out, rounds, servers } = options, browser = wrapBrowser(scratch, options.browser);
  const results = { version: 1, setting: describeSetting(options, browser), parts: {} };
  const write = (name, content) => fs.writeFileSync(path.join(out, name), content);
  fs.mkdirSync(out, { recursive: true });
  const site = await serveSite();
  for (const part of options.parts) {
    function* turns(names) {
      for (let round = 0; round < rounds; round++) {
        for (const name of round % 2 ? names.toReversed() : names) {
          console.error(`${part}, round ${round + 1} of ${rounds}: ${name}`);
          yield name;
        }
      }
    }
    try {
      const programs = { tabrein: options.tabrein, browser: browser.script };
      const summary = (await PARTS[part]({ root, out, rounds, servers, site, turns, programs })).summary(rounds);
      results.parts[part] = summary;
      console.log(markdownTable(summary));
      if (CHARTED.includes(part)) write(`${part}.svg`, chart(summary, SERVERS.tabrein.title));
    } catch (error) {
      // The other parts are still worth their minutes.
      console.error(`bench: ${part} failed: ${error.message}`);
      process.exitCode = 1;
      await stopServers();
    }
    write('results.json', `${JSON.stringify(results, (_, value) => typeof value === 'number' ? Number(value.toFixed(3)) : value, 2)}\n`);
    write('results.md', markdown(results.setting, Object.values(results.parts)));
  }
  site.close();
  console.error(`The results are in ${out}`);
}

try {
  const options = readOptions();
  if (options) {
    const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tabrein-bench-'));
    process.on('exit', () => fs.rmSync(scratch, { recursive: true }));
    for (const signal of ['SIGINT', 'SIGTERM']) {
      process.once(signal, async () => {
        options.parts.length = 0;
        await stopServers();
        process.exit(128 + os.constants.signals[signal]);
      });
    }
    await measure(options, scratch);
  } else {
    console.log(HELP);
  }
} catch (error) {
  console.error(`bench: ${error.message}`);
  process.exitCode = 2;
}
