// Finds the processes of one server, and reads their memory and CPU time from Linux's /proc.
import fs from 'node:fs';

/** @typedef {{ pid: number, parent: number, command: string, ticks: number }} Process */

const MS_PER_TICK = 10;

// A process may end, or deny a reader, at any moment.
function attempt(read) {
  try { return read(); } catch { return ''; }
}
const procFile = (pid, name) => attempt(() => fs.readFileSync(`/proc/${pid}/${name}`, 'utf8'));
export const sum = numbers => numbers.reduce((a, b) => a + b, 0);

/** @returns {Process[]} */
function living() {
  return fs.readdirSync('/proc').filter(name => /^\d+$/.test(name)).map(Number).flatMap(pid => {
    const stat = procFile(pid, 'stat'), fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!stat || fields[0] === 'Z') return [];
    // Fields 11 to 14 are user and system time: its own, and that of children that have ended.
    return [{ pid, parent: Number(fields[1]), command: procFile(pid, 'cmdline'), ticks: sum(fields.slice(11, 15).map(Number)) }];
  });
}

/**
 * The server and all that it started. A daemon has left its parent, but still works in the server's own folder, or names it.
 * @param {number | undefined} root
 * @param {string} folder
 */
export function family(root, folder) {
  const all = living();
  const found = new Set(all.filter(({ pid, command }) =>
    pid === root || `${attempt(() => fs.readlinkSync(`/proc/${pid}/cwd`))}/ ${command}`.includes(`${folder}/`)));
  for (const member of found) for (const other of all) if (other.parent === member.pid) found.add(other);
  return [...found];
}

const field = (text, name) => Number(text.match(new RegExp(`^${name}:\\s+(\\d+)`, 'm'))?.[1] ?? 0) / 1024;

export const residentMB = pid => field(procFile(pid, 'status'), 'VmRSS');

/** Without the program's code, which other processes share. */
export const anonymousMB = pid => field(procFile(pid, 'status'), 'RssAnon');

/**
 * Proportional set size. Only root may read that of a sandboxed process; for others its larger resident size stands in.
 * @param {Process[]} processes
 */
export const memoryMB = processes => sum(processes.map(({ pid }) => field(procFile(pid, 'smaps_rollup'), 'Pss') || residentMB(pid)));

// Finer than ticks, but it forgets threads that have ended. Go's do not end; Chromium's do.
const threadsMs = pid => sum([...attempt(() => fs.readdirSync(`/proc/${pid}/task`))]
  .map(thread => Number(procFile(pid, `task/${thread}/schedstat`).split(' ')[0]) / 1e6));

/**
 * What Tabrein's supervisor and workers have used, apart from the browser.
 * @param {Process[]} processes
 * @param {number} root
 */
export function usage(processes, root) {
  const isOurs = p => p.pid === root || p.parent === root && !p.command.includes('--remote-debugging-pipe');
  const ours = processes.filter(isOurs), browser = processes.filter(p => !isOurs(p));
  return {
    ourMs: sum(ours.map(p => threadsMs(p.pid) || p.ticks * MS_PER_TICK)), ourMB: memoryMB(ours),
    browserMs: sum(browser.map(p => p.ticks)) * MS_PER_TICK, browserMB: memoryMB(browser),
  };
}
