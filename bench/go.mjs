// The project's own Go benchmarks.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { Table } from './table.mjs';

const UNITS = ['ns/op', 'MB/s', 'B/op', 'allocs/op'];

/** @param {import('./run.mjs').Bench} bench */
export async function go({ root, rounds, out }) {
  const run = async (...args) => (await promisify(execFile)('go', args, { cwd: root, env: { ...process.env, CGO_ENABLED: '0' } })
    .catch(error => { throw new Error(`${error.message}${error.stdout ?? ''}`); })).stdout;
  // Linking the tests of the other packages would take longer than the benchmarks.
  const files = await run('list', '-f', '{{range .TestGoFiles}}{{$.Dir}}/{{.}}\n{{end}}', './...');
  const dirs = new Set(files.split('\n').filter(file => file && /^func Benchmark/m.test(fs.readFileSync(file, 'utf8'))).map(path.dirname));
  const output = await run('test', '-p', '1', '-run', '^$', '-bench', '.', '-benchmem', '-benchtime', '300ms',
    '-count', String(rounds), ...dirs);
  fs.writeFileSync(path.join(out, 'go.txt'), output); // for benchstat

  const table = new Table('Go benchmarks', UNITS);
  let pkg;
  for (const line of output.split('\n')) {
    if (line.startsWith('pkg: ')) pkg = path.basename(line);
    const [, name, figures = ''] = line.match(/^Benchmark(\S+?)(?:-\d+)?\s+\d+\s(.*)/) ?? [];
    for (const [, value, unit] of figures.matchAll(/(\S+) (\S+)/g)) {
      if (UNITS.includes(unit)) table.add(`${pkg}: ${name}`, unit, Number(value));
    }
  }
  return table;
}
