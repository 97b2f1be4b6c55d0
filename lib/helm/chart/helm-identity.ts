import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, resolve } from 'node:path';
import { quietly } from '../../workspace/cache-folder';
import { type Helm, runHelm } from '../run-helm';

/** Helm itself is several times larger, and a wrapper or a version manager's shim is smaller or has another name. */
const SMALLEST_HELM_BYTES = 20 * 1024 * 1024;
/** A Go program has its build id in here. */
const HEAD_BYTES = 64 * 1024;

/** By executable and folder, since a version manager may choose by the folder. */
const known = new Map<string, string>();

/** What tells one Helm from another. Its version decides what a chart takes the cluster for. */
export function helmIdentity(helm: Helm): string {
  const key = JSON.stringify([helm.executable, helm.cwd]);
  // Asking takes nearly as long as a render.
  const identity =
    known.get(key) ??
    quietly(() => identityOfFile(helm)) ??
    runHelm(helm, { args: ['version', '--short'], fix: 'check that Helm runs' }).toString();
  known.set(key, identity);
  return identity;
}

function identityOfFile({ executable, cwd, env }: Helm): string | undefined {
  const folders = basename(executable) === executable ? (env.PATH ?? '').split(delimiter) : ['.'];
  const found = folders.map((folder) => resolve(cwd, folder, executable)).find((path) => existsSync(path));
  if (found === undefined) return undefined;
  const path = realpathSync(found);
  const { size } = statSync(path);
  if (size < SMALLEST_HELM_BYTES || !basename(path).startsWith('helm')) return undefined;
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, head);
  } finally {
    closeSync(descriptor);
  }
  return `${size} ${createHash('sha256').update(head).digest('hex')}`;
}
