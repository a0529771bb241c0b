// One browser binary for every server, with the same extra flags, kept off the network.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const FLAGS = [
  '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking', '--disable-component-update', '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE 127.*',
];

function findShell() {
  const cache = process.env.XDG_CACHE_HOME || path.join(process.env.HOME ?? '', '.cache');
  // Debian's command on PATH is a script, whose time would count for everyone.
  const dirs = ['/usr/lib/chromium', ...(process.env.PATH ?? '').split(':'), path.join(cache, 'tabrein/chrome-headless-shell')];
  return dirs.flatMap(dir => ['chromium-headless-shell', 'chrome-headless-shell'].map(name => path.join(dir, name))).find(fs.existsSync);
}

/**
 * Writes a script into dir that runs the browser.
 * @param {string} dir
 * @param {string} [binary]
 */
export function wrapBrowser(dir, binary = findShell()) {
  if (!binary || !fs.existsSync(binary)) {
    throw new Error(`${binary ?? 'A headless shell'} was not found. Run \`tabrein setup\`, or give --browser PATH.`);
  }
  const argv = [path.resolve(binary), ...process.getuid() === 0 ? ['--no-sandbox'] : [], ...FLAGS];
  const script = path.join(dir, 'chromium');
  fs.writeFileSync(script, `#!/bin/sh\nexec ${argv.map(arg => `'${arg.replaceAll("'", "'\\''")}'`).join(' ')} "$@"\n`, { mode: 0o755 });
  return { script, version: execFileSync(script, ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim() };
}
