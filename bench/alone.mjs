// What Tabrein costs before its first browser call, and what an allowlist adds.
import assert from 'node:assert/strict';
import { residentMB } from './processes.mjs';
import { PATIENT, startTabrein } from './servers.mjs';
import { Table, tokens } from './table.mjs';

const STARTS = 5, LOADS = 10, SUBRESOURCES = 100;

/** @param {import('./run.mjs').Bench} bench */
export async function start({ turns, programs }) {
  const column = 'Tabrein', table = new Table('Before the first browser call', [column]);
  // These also fill the file cache.
  const lists = {};
  for (const tools of ['all', 'core']) {
    const client = await startTabrein(programs, '--tools', tools);
    lists[tools] = await client.toolList();
    await client.stop();
  }
  for (const _ of turns(['start'])) {
    for (let i = 0; i < STARTS; i++) {
      const begin = performance.now(), client = await startTabrein(programs);
      table.add('Process start to the answer to initialize, ms', column, performance.now() - begin);
      await client.toolList();
      assert.equal(client.processes().length, 1, 'a process was started before the first browser call');
      table.add('Resident memory after tools/list, MB', column, residentMB(client.pid));
      await client.stop();
    }
  }
  for (const [tools, list] of Object.entries(lists)) table.add(`Tool list with --tools ${tools}, tokens`, column, tokens(list));
  return table;
}

/** @param {import('./run.mjs').Bench} bench */
export async function allowlist({ turns, programs, site }) {
  const columns = ['Without', 'With'], url = `${site.origin}/assets/${SUBRESOURCES}`;
  const table = new Table('An allowlist', columns, { title: 'With / without', of: medians => medians.With / medians.Without });
  for (const _ of turns(['allowlist'])) {
    const clients = {
      Without: await startTabrein(programs, ...PATIENT),
      With: await startTabrein(programs, ...PATIENT, '--allow-origin', site.origin),
    };
    for (const client of Object.values(clients)) await client.call('tab_open', { url });
    for (let i = 0; i < LOADS; i++) {
      for (const column of i % 2 ? columns.toReversed() : columns) {
        site.takeSeen();
        await table.time(`Load and see a page of ${SUBRESOURCES} subresources, ms`, column, 'Loaded',
          () => clients[column].call('tab_navigate', { action: 'goto', url, wait_until: 'load' }));
        assert.equal(site.takeSeen().assets, SUBRESOURCES);
      }
    }
    for (const client of Object.values(clients)) await client.stop();
  }
  return table;
}
