import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface RunOptions {
  readonly cwd?: string;
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Buffer;
}

export interface RunResult {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs a program to its end, whatever its exit code. Not synchronous, or the stand-ins in this process would stall. */
export function attempt(
  program: string,
  args: readonly string[],
  { cwd, env, input }: RunOptions = {},
): Promise<RunResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd, env: { ...process.env, ...env } });
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.on('error', reject).on('close', (code) => resolve({ code, stdout, stderr }));
    // A program may exit without reading its input; its exit code says the rest.
    child.stdin.on('error', () => {}).end(input);
  });
}

/** A program's standard output; throws if it fails. */
export async function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<string> {
  const { code, stdout, stderr } = await attempt(program, args, options);
  if (code !== 0) throw new Error(`${basename(program)} ${args.join(' ')} exited with ${code}\n${stderr || stdout}`);
  return stdout;
}

export interface Server {
  /** The end of what it has printed. */
  log(): string;
  /** Throws, with the log, if it has exited. */
  assertRunning(): void;
  stop(): Promise<void>;
}

/** Starts a program that ends with `stop()`, or with this process. */
export function startServer(program: string, args: readonly string[], { cwd, env }: RunOptions = {}): Server {
  const child = spawn('/bin/sh', [join(__dirname, 'tether.sh'), program, ...args], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
  });
  let log = '';
  let running = true;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (log = (log + text).slice(-20_000)));
  }
  const closed = new Promise((resolve) => child.on('close', resolve)).then(() => void (running = false));
  return {
    log: () => log,
    assertRunning() {
      if (!running) throw new Error(`${basename(program)} exited:\n${log}`);
    },
    async stop() {
      child.stdin.destroy();
      await closed;
    },
  };
}

/**
 * Loopback ports that are free, all different. Each is left in TIME_WAIT, so for a minute Linux gives it to no one who
 * asks for any port. A server that names it may still listen there with SO_REUSEADDR, which Go and Node set.
 */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer((socket) => socket.destroy()));
  await Promise.all(servers.map((server) => new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(ports.map((port) => once(connect(port, '127.0.0.1').resume(), 'close')));
  await Promise.all(servers.map((server) => new Promise((resolve) => server.close(resolve))));
  return ports;
}

/** Polls until the check gives something truthy, and returns that. An error from the check ends the wait. */
export async function waitFor<T>(what: string | (() => string), check: () => T | Promise<T>, timeoutMs = 90_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 20; ; pause = Math.min(pause * 1.4, 300)) {
    const result = await check();
    if (result) return result as Exclude<NonNullable<T>, false>;
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${typeof what === 'string' ? what : what()}`);
    await sleep(pause);
  }
}
