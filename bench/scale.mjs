// Tabrein at a usual size and at ten times that, with its own processes apart from the browser's.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { usage } from './processes.mjs';
import { PATIENT, startTabrein } from './servers.mjs';
import { NODES_PER_ROW } from './site.mjs';
import { Table, expectText } from './table.mjs';

const FACTORS = { '1x': 1, '10x': 10 };
// Long enough to make a spare session and free memory, which count for the work that came before.
const REST_MS = 1000;

// Each work starts in the session "main", at its first page.
const WORKS = {
  nodes: {
    title: 'Open and see 20,000 and 200,000 nodes', size: 20_000, first: () => '/form',
    async run(call, nodes, site) {
      expectText(await call('tab_navigate', { action: 'goto', url: `${site.origin}/table/${nodes / NODES_PER_ROW}` }), 'ORD-9');
    },
  },
  sessions: {
    title: 'Open 5 and 50 more sessions', size: 5, first: () => '/form',
    async run(call, sessions, site) {
      for (let n = 0; n < sessions; n++) {
        expectText(await call('tab_open', { session_id: `more${n}`, url: `${site.origin}/form` }), 'Flexible');
      }
    },
  },
  extract: {
    title: 'Extract 50 and 500 rows', size: 50, first: rows => `/table/${rows}`,
    async run(call, rows) { expectText(await call('tab_extract', { kind: 'table', max_items: rows }), `ORD-${rows - 1}`); },
  },
  journal: {
    title: 'Record and list 1,000 and 10,000 requests', size: 1000, first: requests => `/requests/${requests}`,
    async run(call, requests, site) {
      site.takeSeen();
      await call('tab_act', { actions: [{ type: 'click', target: 'Send' }] });
      await call('tab_verify', { checks: [{ kind: 'text', contains: 'All sent' }] });
      assert.equal(site.takeSeen().assets, requests);
      expectText(await call('tab_network', { filter: `/${requests - 1}.txt` }), '200');
    },
  },
};

async function measure(table, column, work, { programs, site }) {
  const size = work.size * FACTORS[column], client = await startTabrein(programs, ...PATIENT);
  const call = (tool, args) => client.call(tool, { session_id: 'main', ...args });
  await call('tab_open', { url: site.origin + work.first(size) });
  await sleep(REST_MS);
  const before = usage(client.processes(), client.pid), begin = performance.now();
  await work.run(call, size, site);
  table.add('Elapsed, ms', column, performance.now() - begin);
  await sleep(REST_MS);
  const after = usage(client.processes(), client.pid);
  table.add('Our CPU time, ms', column, after.ourMs - before.ourMs);
  table.add('Our memory afterwards, MB', column, after.ourMB);
  table.add("The browser's CPU time, ms", column, after.browserMs - before.browserMs);
  table.add("The browser's memory afterwards, MB", column, after.browserMB);
  await client.stop();
}

/** A part for each work. */
export const scaleParts = Object.fromEntries(Object.entries(WORKS).map(([name, work]) => [name, async bench => {
  const table = new Table(work.title, Object.keys(FACTORS), { title: '10x / 1x', of: medians => medians['10x'] / medians['1x'] });
  for (const column of bench.turns(table.columns)) await measure(table, column, work, bench);
  return table;
}]));
