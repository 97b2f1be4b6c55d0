import { resolve } from 'node:path';
import type { ReadManifest } from '../manifest/read/manifests';
import { readRendered } from '../manifest/read/rendered';
import { type Application, applicationsIn } from './applications';
import { displayPath, isFolder } from './files';
import { type InputSource, readInput } from './input';
import { attempt, readFolder, type Reading } from './manifest-folder';

const ONLY_TEMPLATES = {
  message: "this holds a chart's templates, and no rendered manifest",
  fix: 'pipe the output of `helm template` to "-"',
};
const NO_OBJECT = {
  message: 'there is no Kubernetes object here',
  fix: 'give rendered manifests; if they come from a pipe, see whether that command failed',
};

/**
 * Reads files, folders and `-`. The files and stdin together are one application.
 * Each folder stands alone, and `divide` finds the applications in it.
 */
export function readPaths(paths: readonly string[], { cwd, stdin }: InputSource, divide = applicationsIn): Reading {
  const reading: Reading = { applications: [], problems: [], charts: [], overlays: [] };
  const named: ReadManifest[][] = [];
  const inFolders: Application[][] = [];
  for (const path of new Set(paths.map((given) => (given === '-' ? given : resolve(cwd, given))))) {
    const name = path === '-' ? 'stdin' : displayPath(path, cwd);
    if (path !== '-' && isFolder(path)) inFolders.push(divide(readFolder(path, cwd, reading)));
    else named.push(attempt(reading, () => readRendered(path === '-' ? stdin() : readInput(path, name), name)) ?? []);
  }
  const applications = [{ manifests: named.flat() }, ...inFolders.flat()].filter(
    ({ manifests }) => manifests.length > 0,
  );
  // A Helm that fails in a pipe prints nothing, and that must never pass for a release without objects.
  if (applications.length === 0 && reading.problems.length === 0) {
    const place = paths.map((path) => (path === '-' ? 'stdin' : path)).join(', ');
    const fault = reading.charts.length > 0 ? ONLY_TEMPLATES : NO_OBJECT;
    reading.problems.push({ place, ...fault });
  }
  return { ...reading, applications };
}
