// Speed, memory and the tool list of each server.
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryMB } from './processes.mjs';
import { SERVERS, withRefs } from './servers.mjs';
import { NODES_PER_ROW } from './site.mjs';
import { Table, tokens } from './table.mjs';

const REPEATS = 5, MORE_SESSIONS = 4;

const SEARCH = [
  { role: 'textbox', name: 'City', value: 'Porto' }, { role: 'combobox', name: 'Nights', value: '3' },
  { role: 'checkbox', name: 'Flexible' }, { role: 'button', name: 'Search' },
];

/** A table with a column for each server. */
export const serversTable = (title, names) => new Table(title, names.map(name => SERVERS[name].title), {
  title: 'Best peer / Tabrein',
  of: ({ [SERVERS.tabrein.title]: ours, ...peers }) => Math.min(...Object.values(peers)) / ours,
});

async function measure(table, { title, start }, { programs, site }) {
  const time = (row, wanted, work) => table.time(`${row}, ms`, title, wanted, work);
  const form = `${site.origin}/form`;
  let server;
  const memory = () => memoryMB(server.client.processes());

  await time('Process start to first page', 'Flexible', async () => (server = await start(programs)).open(form));
  await sleep(1000);
  const withOne = memory();
  for (let i = 0; i < REPEATS; i++) {
    await time('Navigate and see', 'Flexible', () => server.goto(form));
    const search = withRefs(server, await time('Snapshot of a form', 'Flexible', server.snapshot), SEARCH);
    await time('Four actions and see', 'Found Porto 3 on', () => server.act(search));
    const add = withRefs(server, await server.snapshot(), [{ role: 'button', name: 'Add one' }]);
    await time('Click and see', 'Count is 1', () => server.act(add));
  }
  for (const nodes of [1000, 20_000]) {
    await time(`Open and see ${nodes.toLocaleString('en')} nodes`, 'ORD-9',
      () => server.goto(`${site.origin}/table/${nodes / NODES_PER_ROW}`));
  }
  await server.goto(form);
  let forEach;
  if (server.another) {
    await sleep(500);
    const before = memory();
    for (let n = 1; n <= MORE_SESSIONS; n++) {
      await time('One more isolated session', 'Flexible', () => server.another(form, n));
      await sleep(500);
    }
    forEach = (memory() - before) / MORE_SESSIONS;
  }
  table.add('Memory with one session, MB', title, withOne);
  if (server.another) table.add('Memory for one more session, MB', title, forEach);
  table.add('Default tool list, tokens', title, tokens(await server.toolList()));
  await server.client.stop();
}

/** @param {import('./run.mjs').Bench} bench */
export async function compare(bench) {
  const table = serversTable('Speed and memory', bench.servers);
  // This fills the file cache, and is not measured.
  for (const name of bench.servers) {
    const server = await SERVERS[name].start(bench.programs);
    await server.open(`${bench.site.origin}/form`);
    await server.client.stop();
  }
  for (const name of bench.turns(bench.servers)) await measure(table, SERVERS[name], bench);
  return table;
}
