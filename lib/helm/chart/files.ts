import { createHash } from 'node:crypto';
import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, overLimit } from '../../base/limits';
import { HooklessError } from '../../base/problems';
import { compareText } from '../../manifest/kinds';
import { entriesOf } from '../../workspace/files';
import { readInput } from '../../workspace/input';
import { ignoreTest } from './helmignore';

/** A chart's files, by their path from its Chart.yaml. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

const SUBCHART_ARCHIVE = /^((?:.*\/)?charts\/)[^/]+\.tgz$/;

/** The files in a chart's folder. Like Helm, it follows links and heeds .helmignore. */
export function filesInFolder(root: string, place: string): ChartFiles {
  const files = new Map<string, Buffer>();
  const count = byteCounter(place);
  const isIgnored = ignoreTest(root);
  const visit = (prefix: string, above: readonly string[]): void => {
    const folder = realpathSync(join(root, prefix));
    if (above.includes(folder)) return;
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      const kind = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
      if (!kind || entry.name === '.git' || isIgnored(prefix + entry.name, kind.isDirectory())) continue;
      if (kind.isDirectory()) visit(`${prefix}${entry.name}/`, [...above, folder]);
      if (!kind.isFile()) continue;
      const bytes = readInput(path, path);
      count(bytes.length);
      files.set(prefix + entry.name, bytes);
    }
  };
  visit('', []);
  return files;
}

/** The files in a chart's archive. Nothing is written to disk. */
export function filesInArchive(archive: Buffer, place: string): ChartFiles {
  const files = new Map<string, Buffer>();
  for (const [path, bytes] of unpack(archive, place, byteCounter(place))) {
    files.set(path.slice(path.indexOf('/') + 1), bytes);
  }
  return files;
}

/** The same files, with each subchart's archive opened into `charts/NAME/`. */
export function withSubchartsOpen(files: ChartFiles, place: string): ChartFiles {
  const open = new Map(files);
  const count = byteCounter(place);
  // A Map's loop also visits what is added meanwhile: the archives of a subchart's own subcharts.
  for (const [path, bytes] of open) {
    const folder = SUBCHART_ARCHIVE.exec(path)?.[1];
    if (folder === undefined) continue;
    open.delete(path);
    for (const [inner, content] of unpack(bytes, `${place}: ${path}`, count)) open.set(folder + inner, content);
  }
  return open;
}

export function digestOfFiles(files: ChartFiles): string {
  const hash = createHash('sha256');
  for (const [path, bytes] of [...files].sort(([a], [b]) => compareText(a, b))) {
    hash.update(`${JSON.stringify(path)} ${bytes.length}\n`).update(bytes);
  }
  return `sha256:${hash.digest('hex')}`;
}

function unpack(archive: Buffer, place: string, count: (bytes: number) => void): Map<string, Buffer> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a chart in a folder seldom needs it
  const { Parser } = require('tar') as typeof import('tar');
  const files = new Map<string, Buffer>();
  const parser = new Parser({
    strict: true,
    filter: (_path, entry) => 'type' in entry && entry.type === 'File',
    onReadEntry: (entry) => {
      count(entry.size);
      const chunks: Buffer[] = [];
      entry.on('end', () => files.set(entry.path, Buffer.concat(chunks)));
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });
  parser.on('error', () => {
    throw new HooklessError({ place, message: 'this is no chart archive, or it is cut short', fix: 'fetch it again' });
  });
  parser.end(archive);
  return files;
}

function byteCounter(place: string): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    total += bytes;
    if (total > LIMITS.inputBytes) throw overLimit('inputBytes', place);
  };
}
