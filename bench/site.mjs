// The pages that are measured, on loopback. The site notes what it is sent, which is how work is judged.
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';

export const NODES_PER_ROW = 10;

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i)).join('');
const orders = (rows, button) => `<h1>Orders</h1><table>${times(rows, i =>
  `<tr><td><a href="/o/${i}">ORD-${i}</a><td><span>Customer ${i % 53}</span>` +
  `<td><b>paid</b><td>${i * 7 % 900}.50<td>${button(i)}`)}</table>`;

/** An API of 20 operations. */
function apiSpec() {
  const kinds = ['orders', 'customers', 'invoices', 'parcels', 'products', 'returns', 'stores', 'suppliers', 'tickets', 'users'];
  const operation = (kind, verb) => ({
    tags: [kind], summary: `${verb} one of the ${kind}`, responses: { 200: { description: 'Done' } },
    parameters: [{ name: 'id', in: 'query', required: true, schema: { type: 'string' } }],
  });
  const paths = Object.fromEntries(kinds.map(kind => [`/${kind}`, { get: operation(kind, 'Read'), delete: operation(kind, 'Remove') }]));
  return { openapi: '3.0.3', info: { title: 'Shop', version: '1' }, servers: [{ url: '/api' }], paths };
}

// A path is /NAME or /NAME/NUMBER.
const PAGES = {
  form: () => `<h1>Stays</h1>
    <form id=search><label>City <input name=city></label>
      <label>Nights <select name=nights><option>1<option>2<option>3</select></label>
      <label><input type=checkbox name=flexible> Flexible</label> <button>Search</button></form>
    <p id=found></p><button id=add>Add one</button><p id=count></p>
    <script>
      let clicks = 0;
      add.onclick = () => { count.textContent = 'Count is ' + ++clicks; };
      search.onsubmit = event => {
        event.preventDefault();
        found.textContent = ['Found', ...new FormData(search).values()].join(' ');
      };
    </script>`,
  table: rows => orders(rows, () => '<button>Refund</button>'),
  assets: count => `${times(count, i => [
    `<link rel=stylesheet href=/asset/${i}.css>`, `<script src=/asset/${i}.js></script>`,
    `<img alt="" src=/asset/${i}.svg>`, `<img alt="" src=/asset/${i}.svg>`][i % 4])}
    <p id=state></p><script>onload = () => { state.textContent = 'Loaded'; };</script>`,
  requests: count => `<button id=send>Send</button><p id=state></p>
    <script>
      send.onclick = async () => {
        let next = 0;
        const lane = async () => { while (next < ${count}) await (await fetch('/asset/' + next++ + '.txt')).text(); };
        await Promise.all(Array.from({ length: 6 }, lane));
        state.textContent = 'All sent';
      };
    </script>`,

  login: () => `<h1>Sign in</h1><form method=post action=/done><label>Username <input name=user></label>
    <label>Password <input type=password name=password></label> <button>Sign in</button></form>`,
  desk: () => '<h1>Help desk</h1><p>Nothing is waiting.</p><a href=/ticket>New ticket</a>',
  ticket: () => `<h1>New ticket</h1><form method=post action=/done><p><label>Subject <input name=subject></label>
    <p><label>Priority <select name=priority><option>Low<option>Normal<option>High</select></label>
    <p><label>Details <textarea name=details></textarea></label>
    <p><label><input type=checkbox name=notify> Notify me</label><p><button>Create ticket</button></form>`,
  refunds: rows => `<form method=post action=/done>${orders(rows, i => `<button name=refund value=ORD-${i}>Refund</button>`)}</form>`,
  done: () => '<h1>Thank you</h1>',

  swagger: () => `<link rel=stylesheet href=/package/swagger-ui-dist/swagger-ui.css><div id=app></div>
    <script src=/package/swagger-ui-dist/swagger-ui-bundle.js></script>
    <script>SwaggerUIBundle({ domNode: app, spec: ${JSON.stringify(apiSpec())}, validatorUrl: null })</script>`,
  grid: () => `<p id=state role=status></p><div id=app style="height: 500px"></div>
    <script src=/package/ag-grid-community/dist/ag-grid-community.min.js></script>
    <script>
      const refund = ({ data: { order } }) => Object.assign(document.createElement('button'),
        { textContent: 'Refund ' + order, onclick: () => { state.textContent = 'Refunded ' + order; } });
      agGrid.createGrid(app, {
        rowData: Array.from({ length: 2000 }, (_, i) => ({ order: 'ORD-' + (1000 + i), customer: 'Customer ' + i, total: i * 7 % 900 })),
        columnDefs: [
          { field: 'order', filter: true, floatingFilter: true }, { field: 'customer' }, { field: 'total' }, { cellRenderer: refund }],
      });
    </script>`,
};

const ASSETS = {
  css: ['text/css', 'p { margin: 1em }'],
  js: ['text/javascript', 'void 0;'],
  svg: ['image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><rect width="8" height="8"/></svg>'],
  txt: ['text/plain', 'ok'],
};

/** @typedef {Awaited<ReturnType<typeof serveSite>>} Site */

export async function serveSite() {
  let seen = { assets: 0, posts: [] };
  const server = http.createServer(async (request, response) => {
    const [, name, rest = ''] = request.url.split('/');
    if (request.method === 'POST') seen.posts.push(Object.fromEntries(new URLSearchParams(await text(request))));
    const asset = name === 'asset' && ASSETS[rest.split('.').at(-1)];
    if (asset) {
      seen.assets++;
      response.writeHead(200, { 'content-type': asset[0], 'cache-control': 'no-store' }).end(asset[1]);
    } else if (name === 'package' && /^(\/[\w-]+)+(\.min)?\.(js|css)$/.test(request.url)) {
      const file = await fs.promises.readFile(new URL(request.url.replace('/package', 'node_modules'), import.meta.url)).catch(() => '');
      response.writeHead(file ? 200 : 404, { 'content-type': `${ASSETS[request.url.split('.').at(-1)][0]}; charset=utf-8` }).end(file);
    } else if (name === 'api') {
      const [kind, id] = rest.split('?id=');
      response.writeHead(200, { 'content-type': 'text/plain' }).end(`Record ${id} of ${kind}`);
    } else if (Object.hasOwn(PAGES, name)) {
      response.writeHead(200, { 'content-type': 'text/html' })
        .end(`<!doctype html><title>Bench</title><link rel=icon href="data:,">${PAGES[name](Number(rest))}`);
    } else {
      response.writeHead(404).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** What the site has seen since it was last asked. */
    takeSeen() {
      const taken = seen;
      seen = { assets: 0, posts: [] };
      return taken;
    },
    close() { server.close().closeAllConnections(); },
  };
}
