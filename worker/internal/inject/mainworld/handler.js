// Gives the text of the app's handler for a recorded input. The browser blames only the framework's listener,
// and frameworks keep the handler on the element, where only the page's own world sees it.
/** @param {number} time when the input's listeners began to run */
export function handlerSource(time) {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: 'event', buffered: true });
  const event = /** @type {PerformanceEventTiming[]} */ (observer.takeRecords()).findLast(each => each.processingStart === time);
  observer.disconnect();
  if (!event) return '';
  const { name } = event;
  const names = [name, ...name === 'input' || name === 'click' ? ['change'] : [], ...name === 'click' ? ['submit'] : []];
  for (let el = /** @type {any} */ (event.target); el; el = el.parentNode) {
    // React's props, Vue's invokers, and the delegated handlers of Svelte and Solid.
    const holders = Reflect.ownKeys(el).filter(key => /__reactProps|_vei|\(events\)/.test(String(key))).map(key => el[key]);
    for (const [key, value] of [...holders, el].flatMap(holder => Object.entries(holder ?? {}))) {
      const handler = value?.value ?? value;
      const isForEvent = names.includes(key.toLowerCase().replace(/^(on|__|\$\$)/, ''));
      if (isForEvent && typeof handler === 'function') return Function.prototype.toString.call(handler).slice(0, 2000);
    }
  }
  return '';
}
