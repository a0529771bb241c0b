// Tells the worker what the hook knows of each write: whether an action caused it. Only a session with a barrier listens.
import { onHookMessage } from '../dom/index.js';

/** @type {{tabreinWrite?: (text: string) => void}} */
const world = /** @type {any} */ (globalThis);

onHookMessage('write', detail => {
  if (!world.tabreinWrite) return;
  const write = JSON.parse(detail);
  world.tabreinWrite(JSON.stringify({ ...write, url: URL.parse(write.url, document.baseURI)?.href.split('#')[0] ?? '' }));
});
