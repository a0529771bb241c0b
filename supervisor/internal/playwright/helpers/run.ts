import { execFileSync } from 'node:child_process';

/** Runs a program with no shell, and with no other variables than these. */
export function run([program, ...args]: string[], options: { cwd?: string, env: NodeJS.ProcessEnv, timeout: number }) {
  execFileSync(program, args, { ...options, stdio: 'inherit' });
}
