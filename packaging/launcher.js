#!/usr/bin/env node
// The `tabrein` of the npm package. It runs the binary from this platform's package, and ends as that does.
const { spawn } = require('node:child_process');

const platform = `${process.platform}-${process.arch}`;

function binaryPath() {
  try {
    return require.resolve(`tabrein-${platform}/bin/tabrein`);
  } catch {
    console.error(`The package tabrein-${platform} is missing. Install it beside tabrein.`,
      'There is one for Linux and for macOS, on x64 and arm64. On Windows, use WSL.');
    return process.exit(1);
  }
}

const child = spawn(binaryPath(), process.argv.slice(2), { stdio: 'inherit' });
const hasTerminal = [0, 1, 2].some(fd => require('node:tty').isatty(fd));
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
  // A terminal sends Ctrl-C to both, and the binary would take a second one for impatience.
  process.on(signal, () => signal === 'SIGINT' && hasTerminal || child.kill(signal));
}
child.on('error', error => {
  console.error(`Tabrein could not be started: ${error.message}. Install it again.`);
  process.exit(1);
});
child.on('exit', (code, signal) => process.exit(signal ? 128 + require('node:os').constants.signals[signal] : code));
