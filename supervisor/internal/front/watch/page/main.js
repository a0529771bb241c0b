// The page of `tabrein watch`: its header, and which view it shows.
import { detail } from './detail.js';
import { counted, h, listIn, logo, setText, toasts } from './dom.js';
import { connect, link } from './link.js';
import { overview } from './overview.js';
import { requests } from './requests.js';
import { hrefOf, sessions } from './session.js';
import { tasksView } from './tasks.js';

/** @import { Part } from './dom.js' */

/** @typedef {{href: string, label: () => string, make: () => Part}} View one without a label is left out of the header */

/** @type {View[]} */
const views = [
  { href: '#sessions', label: () => `Sessions (${sessions().filter(session => !session.ended).length})`, make: overview },
  tasksView,
];

const TROUBLES = {
  connecting: '', open: '',
  lost: 'Disconnected: tabrein watch has stopped, or cannot be reached. What you see is from before. Trying again…',
  replaced: 'Disconnected: tabrein watch was started again, and has a new address. Open the one that it printed.',
  full: 'Too many pages of this watch are open. Close one, and this one connects.',
};
/** Changes that come together are drawn together. The clocks are drawn each second. */
const GATHER_MS = 10;
const TICK_MS = 1000;

const nav = h('nav', { 'aria-label': 'Views' });
const waiting = h('a', { class: 'pill', 'data-tone': 'waits', href: '#sessions' });
const trouble = h('p', { class: 'trouble', role: 'alert' });
const main = h('main', { tabindex: '-1' });
document.body.replaceChildren(
  h('header', { class: 'top' },
    h('span', { class: 'brand' }, logo(22), 'Tabrein'),
    nav, h('span', { role: 'status' }, waiting)),
  trouble, main, toasts);

const showLinks = listIn(nav, (/** @type {View} */ view) => view.href, view => {
  const el = h('a', { href: view.href });
  return { el, update() {
    setText(el, view.label());
    el.ariaCurrent = currentView().href === view.href ? 'page' : null;
  } };
});
const showView = listIn(main, (/** @type {View} */ view) => view.href, view => {
  scrollTo(0, 0);
  return view.make();
});

/** Until the person picks a view, an only session is shown by itself. @returns {View} */
function currentView() {
  const all = sessions();
  const session = !location.hash && all.length === 1 ? all[0] : all.find(each => hrefOf(each) === location.hash);
  if (session) return { href: hrefOf(session), label: () => '', make: () => detail(session) };
  return views.find(view => view.href === location.hash) ?? views[0];
}

function draw() {
  const open = link.state === 'open' ? requests().length : 0;
  document.title = `${open ? `(${open}) ` : ''}Tabrein watch`;
  setText(waiting, open ? `${counted(open, 'request')} for you` : '');
  setText(trouble, TROUBLES[link.state]);
  showLinks(views);
  showView([currentView()]);
}

let isDue = false;
link.changed = () => {
  if (isDue) return;
  isDue = true;
  setTimeout(() => {
    isDue = false;
    draw();
  }, GATHER_MS);
};
addEventListener('hashchange', draw);
document.addEventListener('visibilitychange', draw);
setInterval(draw, TICK_MS);
connect();
draw();
