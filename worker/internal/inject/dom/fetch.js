// Fetches a script's map as the page would: with its cookies, through its proxy and under its rules.

/** @typedef {{status: Int, reached: string, text: string, validator: string, mapURL: string}} FetchedFile */

/**
 * The browser's own loader for debuggers has no limits, and would hold an endless answer in the process that all sessions share.
 * @param {string} url @param {Int} bytes @param {Int} ms @returns {Promise<FetchedFile>} without text if it is over the limit
 * @entry
 */
export async function fetchFile(url, bytes, ms) {
  const { status, url: reached, headers, body } = await fetch(url, { signal: AbortSignal.timeout(ms) });
  const decoder = new TextDecoder();
  let text = '';
  for await (const chunk of /** @type {any} */ (body ?? [])) {
    if ((bytes -= chunk.length) < 0) break;
    text += decoder.decode(chunk, { stream: true });
  }
  return {
    status, reached, text: bytes < 0 ? '' : text,
    validator: headers.get('etag') ?? headers.get('last-modified') ?? '',
    mapURL: headers.get('sourcemap') ?? headers.get('x-sourcemap') ?? '',
  };
}
