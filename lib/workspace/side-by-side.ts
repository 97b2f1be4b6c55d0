import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { errorCode } from './files';

export interface Call {
  readonly program: string;
  readonly args: readonly string[];
  readonly options: SpawnSyncOptions & { readonly timeout: number };
}

export interface Outcome {
  /** Why the program did not start, or was stopped. */
  readonly failure?: string;
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

/** How long after its program's own timeout a thread is given up. */
const GRACE_MS = 10_000;

// As text, since a bundle and a test runner have no file to give to a Worker.
const THREAD = `
const { spawnSync } = require('node:child_process');
const { port, done } = require('node:worker_threads').workerData;
port.on('message', ({ program, args, options }) => {
  try {
    const { error, status, stdout, stderr } = spawnSync(program, args, options);
    port.postMessage({ failure: error?.code, status, stdout, stderr });
  } finally {
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  }
});`;

interface Thread {
  readonly port: MessagePort;
  readonly done: Int32Array;
}

const idle: Thread[] = [];

/** Runs a program to its end, without a shell. */
export function runNow({ program, args, options }: Call): Outcome {
  const { error, status, stdout, stderr } = spawnSync(program, args, options);
  return { failure: errorCode(error), status, stdout: stdout as Buffer, stderr: stderr as Buffer };
}

/** Gets a thread ready for `runAside`, since one takes a while to start. */
export function prepareAside(): void {
  if (idle.length === 0) idle.push(startThread());
}

/** Starts a program in a thread, and gives a function that waits for it. A constructor cannot await. */
export function runAside(call: Call): () => Outcome {
  const thread = idle.pop() ?? startThread();
  Atomics.store(thread.done, 0, 0);
  thread.port.postMessage(call);
  return () => {
    Atomics.wait(thread.done, 0, 0, call.options.timeout + GRACE_MS);
    const sent = receiveMessageOnPort(thread.port)?.message as Outcome | undefined;
    if (sent) idle.push(thread);
    const { failure, status, stdout, stderr } = sent ?? { failure: 'no answer', status: null };
    return { failure, status, stdout: Buffer.from(stdout ?? []), stderr: Buffer.from(stderr ?? []) };
  };
}

function startThread(): Thread {
  const done = new Int32Array(new SharedArrayBuffer(4));
  const { port1, port2 } = new MessageChannel();
  const workerData = { port: port2, done };
  // Without execArgv the thread would load the app's TypeScript loader too.
  new Worker(THREAD, { eval: true, workerData, transferList: [port2], execArgv: [], env: {} }).unref();
  return { port: port1, done };
}
