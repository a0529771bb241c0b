// The calls and tokens of whole tasks, from the first address to seeing the outcome. The calls are scripted: no model takes part.
import assert from 'node:assert/strict';
import { serversTable } from './compare.mjs';
import { sum } from './processes.mjs';
import { SERVERS, withRefs } from './servers.mjs';
import { expectText, tokens } from './table.mjs';

// A task has the steps of each page that it crosses, and the form that the site must then have been sent.
const TASKS = [{
  name: 'Sign in', path: '/login',
  pages: [[
    { role: 'textbox', name: 'Username', value: 'ada' }, { role: 'textbox', name: 'Password', value: 'analytical' },
    { role: 'button', name: 'Sign in' },
  ]],
  sent: { user: 'ada', password: 'analytical' },
}, {
  name: 'Follow a link and file a ticket', path: '/desk',
  pages: [[{ role: 'link', name: 'New ticket' }], [
    { role: 'textbox', name: 'Subject', value: 'Printer' }, { role: 'combobox', name: 'Priority', value: 'High' },
    { role: 'textbox', name: 'Details', value: 'Out of toner' }, { role: 'checkbox', name: 'Notify me' },
    { role: 'button', name: 'Create ticket' },
  ]],
  sent: { subject: 'Printer', priority: 'High', details: 'Out of toner', notify: 'on' },
}, {
  name: 'Refund one order of 100', path: '/refunds/100',
  pages: [[{ role: 'button', name: 'Refund', row: 'ORD-77' }]],
  sent: { refund: 'ORD-77' },
}];

/** @param {import('./servers.mjs').Server} server */
async function perform(server, url, pages) {
  let page = await (server.openToAct ?? server.open)(url);
  // Each page is seen before it is acted on: a model could not know its words otherwise.
  for (const steps of pages) page = await server.act(server.takesWords ? steps : withRefs(server, page, steps));
  // Not every click waits for the page that it leads to.
  if (!page.includes('Thank you')) expectText(await server.snapshot(), 'Thank you');
}

/** @param {import('./run.mjs').Bench} bench */
export async function tasks({ servers, turns, programs, site }) {
  const table = serversTable('Whole tasks', servers);
  for (const name of turns(servers)) {
    const { title, start } = SERVERS[name], server = await start(programs);
    for (const task of TASKS) {
      site.takeSeen();
      await perform(server, site.origin + task.path, task.pages);
      assert.deepEqual(site.takeSeen().posts, [task.sent]);
      const calls = server.client.calls.splice(0);
      table.add(`${task.name}, calls`, title, calls.length);
      table.add(`${task.name}, tokens`, title, sum(calls.map(({ sent, got }) => tokens(sent) + tokens(got))));
    }
    await server.client.stop();
  }
  return table;
}
