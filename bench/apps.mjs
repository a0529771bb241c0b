// Real apps from pinned packages. Each step is timed until the right text shows, however many calls that takes.
import { serversTable } from './compare.mjs';
import { SERVERS, withRefs } from './servers.mjs';

const MAX_LOOKS = 500;

/** Looks again until the text shows: not every reply waits for it. @param {() => Promise<string>} look */
async function until(text, reply, look) {
  for (let i = 0; !reply.includes(text) && i < MAX_LOOKS; i++) reply = await look();
  return reply;
}

/** @param {import('./servers.mjs').Server} server */
async function measure(server, origin, time) {
  const open = (row, path, text) => time(row, text, async () => until(text, await server.goto(origin + path), server.snapshot));
  async function act(row, text, ...steps) {
    const found = withRefs(server, await server.snapshot(), steps);
    const work = async () => until(text, await server.act(found), server.snapshot);
    await (row ? time(row, text, work) : work());
  }
  await open('Swagger UI, open', '/swagger', 'Read one of the orders');
  await act('Swagger UI, click an operation', 'Try it out', { role: 'button', name: 'GET /orders' });
  await act('', 'Execute', { role: 'button', name: 'Try it out' });
  await act('Swagger UI, fill and send', 'Record 42 of orders',
    { role: 'textbox', name: 'id', value: '42' }, { role: 'button', name: 'Execute' });

  await open('AG Grid, open', '/grid', 'Customer 7');
  await act('AG Grid, click in a row', 'Refunded ORD-1003', { role: 'button', name: 'Refund ORD-1003' });
  // The others have no search that scrolls, so they page down.
  await time('AG Grid, search 300 rows down', 'ORD-1300', () => server.find?.('Customer 300') ?? until('ORD-1300', '', server.pageDown));
  await act('AG Grid, fill a filter', 'Customer 1777', { role: 'textbox', name: 'Order Filter Input', value: 'ORD-2777' });
}

/** @param {import('./run.mjs').Bench} bench */
export async function apps({ servers, turns, programs, site }) {
  const table = serversTable('Real apps', servers);
  for (const name of turns(servers)) {
    const { title, start } = SERVERS[name], server = await start(programs);
    await server.open(`${site.origin}/form`);
    await measure(server, site.origin, (row, text, work) => table.time(`${row}, ms`, title, text, work));
    await server.client.stop();
  }
  return table;
}
