// An MCP client on stdio. Each server has a scratch home, and none of the user's settings.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import readline from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { family } from './processes.mjs';

const ANSWER_WAIT_MS = 300_000, EXIT_WAIT_MS = 2000, KEPT_STDERR = 500;

export class Client {
  /** Those that have not been stopped. @type {Set<Client>} */
  static running = new Set();

  /** What a model would have written and read, a call an entry. @type {{ sent: string, got: string }[]} */
  calls = [];
  #child;
  #answers = new EventEmitter();
  #lastId = 0;
  #stderr = '';
  #ended = false;

  /**
   * @param {string[]} argv
   * @param {Record<string, string>} [env]
   */
  static async start(argv, env) {
    const client = new Client(argv, env);
    await client.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } });
    client.#send({ method: 'notifications/initialized' });
    return client;
  }

  constructor([program, ...args], env) {
    // A short name leaves room for the paths of unix sockets.
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'tb-'));
    const [home, tmp, cwd] = ['home', 'tmp', 'cwd'].map(name => path.join(this.folder, name));
    for (const dir of [home, tmp, cwd]) fs.mkdirSync(dir);
    this.cwd = cwd;
    this.#child = spawn(program, args, { cwd, env: { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, ...env } });
    this.pid = this.#child.pid;
    Client.running.add(this);

    const end = why => {
      this.#ended = true;
      if (this.#answers.listenerCount('error')) this.#answers.emit('error', new Error(`${program} ended (${why}): ${this.#stderr}`));
    };
    this.#child.on('error', error => end(error.message)).on('exit', (code, signal) => end(code ?? signal));
    this.#child.stdin.on('error', () => {}); // The exit says why.
    this.#child.stderr.on('data', chunk => { this.#stderr = (this.#stderr + chunk).slice(-KEPT_STDERR); });
    readline.createInterface(this.#child.stdout).on('line', line => {
      const message = JSON.parse(line);
      if (!message.method) this.#answers.emit(`answer ${message.id}`, message);
    });
  }

  #send(message) { this.#child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`); }

  async request(method, params = {}) {
    if (this.#ended) throw new Error(`the server has ended: ${this.#stderr}`);
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    const [{ result, error }] = await once(this.#answers, `answer ${id}`, { signal: AbortSignal.timeout(ANSWER_WAIT_MS) });
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** Calls a tool that must succeed. @returns {Promise<string>} its text */
  async call(name, args = {}) {
    const { content, isError } = await this.request('tools/call', { name, arguments: args });
    const got = content.map(part => part.text ?? '').join('\n');
    if (isError) throw new Error(`${name}: ${got.slice(0, 500)}`);
    this.calls.push({ sent: `${name} ${JSON.stringify(args)}`, got });
    return got;
  }

  /** The tool list, as a client shows it to a model. */
  async toolList() {
    const { tools } = await this.request('tools/list');
    return JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  }

  processes() { return family(this.#ended ? undefined : this.pid, this.folder); }

  async stop() {
    this.#child.stdin.end();
    if (!this.#ended) await Promise.race([once(this.#child, 'exit'), sleep(EXIT_WAIT_MS, null, { ref: false })]);
    // Some servers leave a daemon and its browser behind, which would slow the next.
    for (let left; (left = this.processes()).length; await sleep(50)) {
      for (const { pid } of left) try { process.kill(pid, 'SIGKILL'); } catch { /* It has ended. */ }
    }
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
    Client.running.delete(this);
  }
}
