// Moves the clock of a page's own world, or of a worker. It runs only once a caller has set the time.

/** RestoreClock, in package protocol, has this name too. */
const SET_OFFSET = Symbol.for('tabrein.clock');

/** @param {number} offset how many milliseconds the clock is ahead */
export function setClock(offset) {
  const scope = /** @type {any} */ (globalThis);
  const setOffset = scope.Date[SET_OFFSET];
  if (setOffset) return setOffset(offset);
  if (!offset) return;

  const { apply, construct, defineProperty, get, getOwnPropertyDescriptor } = Reflect;
  const { Date: RealDate, Intl, Proxy, Temporal } = scope;
  const realNow = RealDate.now;
  const now = () => realNow() + offset;
  /** A proxy keeps the name and length of the function. @param {Function} native @param {(self: any, args: any[]) => unknown} run */
  const standIn = (native, run) => new Proxy(native, {
    apply: (/** @type {Function} */ _, /** @type {unknown} */ self, /** @type {unknown[]} */ args) => run(self, args),
  });

  RealDate.now = standIn(realNow, now);
  scope.Date = RealDate.prototype.constructor = new Proxy(RealDate, /** @type {ProxyHandler<DateConstructor>} */ ({
    apply: () => String(new RealDate(now())),
    construct: (date, args, subclass) => construct(date, args.length ? args : [now()], subclass),
    get: (date, key) => (key === SET_OFFSET ? (/** @type {number} */ next) => { offset = next; } : get(date, key)),
  }));

  // Without a date, these format the present.
  const formats = Intl.DateTimeFormat.prototype;
  const dated = (/** @type {Function} */ native) => standIn(native, (self, [date = now()]) => apply(native, self, [date]));
  const boundFormat = /** @type {Function} */ (getOwnPropertyDescriptor(formats, 'format')?.get);
  defineProperty(formats, 'format', { get: standIn(boundFormat, self => dated(apply(boundFormat, self, []))) });
  formats.formatToParts = dated(formats.formatToParts);

  if (!Temporal?.Now) return;
  const { Now, Instant } = Temporal;
  const instant = () => Instant.fromEpochMilliseconds(now());
  const zoned = (zone = Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Now.instant = standIn(Now.instant, instant);
  Now.zonedDateTimeISO = standIn(Now.zonedDateTimeISO, (_, [zone]) => zoned(zone));
  for (const part of ['DateTime', 'Date', 'Time']) {
    Now[`plain${part}ISO`] = standIn(Now[`plain${part}ISO`], (_, [zone]) => zoned(zone)[`toPlain${part}`]());
  }
}
