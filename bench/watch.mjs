// How soon a person who has taken over sees their click, and what watching costs the agent.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import readline from 'node:readline';
import { Client } from './client.mjs';
import { PATIENT } from './servers.mjs';
import { Table } from './table.mjs';

const CLICKS = 20, LOADS = 6, SUBRESOURCES = 100;

/** A click anywhere turns the page's background from white to blue, or back. */
const PAINT = `void (document.body.prepend(Object.assign(document.createElement('button'), { textContent: 'Paint' })),
  addEventListener('click', () => { document.bgColor = document.bgColor ? '' : 'blue'; }))`;

/** Gives the time from the next press in the watch page to the animation frame in which its picture has changed. */
const STOPWATCH = `void (globalThis.lap = new Promise(resolve => addEventListener('pointerdown', press => {
  const canvas = document.querySelector('canvas');
  const isWhite = () => canvas.getContext('2d').getImageData(canvas.width - 9, 9, 1, 1).data[0] > 127;
  const before = isWhite();
  const look = () => (isWhite() === before ? requestAnimationFrame(look) : resolve(performance.now() - press.timeStamp));
  look();
}, { once: true, capture: true })))`;

/** @param {import('./run.mjs').Bench} bench */
export async function watch({ turns, programs, site }) {
  const columns = ['Without a watch', 'With'];
  const table = new Table('Watching', columns, { title: 'With / without', of: medians => medians.With / medians[columns[0]] });
  const start = env => Client.start([programs.tabrein, 'mcp', '--executable-path', programs.browser, ...PATIENT], env);
  const act = (client, ...actions) => client.call('tab_act', { actions });
  const url = `${site.origin}/assets/${SUBRESOURCES}`;

  for (const _ of turns(['watch'])) {
    // The person's browser is a Tabrein too, which must not be among those that are watched.
    const person = await start({}), env = { TABREIN_SOCKET_DIR: person.folder };
    const agents = { [columns[0]]: await start({}), With: await start(env) };
    const inTurn = async (times, row, wanted, work) => {
      for (let i = 0; i < times; i++) {
        for (const column of i % 2 ? columns.toReversed() : columns) await table.time(row, column, wanted, () => work(agents[column]));
      }
    };
    const work = async state => {
      await inTurn(LOADS, `${state}: load a page of ${SUBRESOURCES} subresources, ms`, 'Loaded',
        agent => agent.call('tab_navigate', { url, wait_until: 'load' }));
      for (const agent of Object.values(agents)) {
        await agent.call('tab_navigate', { url: `${site.origin}/table/50` });
        await agent.call('tab_evaluate', { expression: PAINT });
      }
      await inTurn(CLICKS, `${state}: click, ms`, '1 of 1 done', agent => act(agent, { type: 'click', target: 'Paint' }));
    };
    const clients = [...Object.values(agents), person];
    for (const client of clients) await client.call('tab_open', { url });

    const server = spawn(programs.tabrein, ['watch', '--no-open'],
      { env: { ...env, HOME: person.folder }, stdio: ['ignore', 'pipe', 'ignore'] });
    try {
      const [address] = await once(readline.createInterface(server.stdout), 'line', { signal: AbortSignal.timeout(30_000) });
      await work('No page open');
      await person.call('tab_navigate', { url: address });
      await act(person, { type: 'wait', text: 'Take over' });
      await work('Page open');
      server.kill('SIGSTOP');
      await work('Viewer frozen');
      server.kill('SIGCONT');

      await act(person, { type: 'click', target: 'Take over' }, { type: 'wait', text: 'Hand back' });
      for (let i = 0; i < CLICKS; i++) {
        await person.call('tab_evaluate', { expression: STOPWATCH });
        await act(person, { type: 'click_xy', x: 700, y: 400 });
        const lap = Number(await person.call('tab_evaluate', { expression: 'lap' }));
        table.add('From a click in the page to the changed picture, ms', 'With', lap);
      }
    } finally {
      server.kill('SIGKILL');
    }
    for (const client of clients) await client.stop();
  }
  return table;
}
