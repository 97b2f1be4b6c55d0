import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { type KubeObject, stringAt } from '../manifest/object';
import { ARGO_CD_FOLDER, ENTRY_FILE, KUSTOMIZATION, OWN_FOLDERS } from '../output/layout';
import { isWithin, realPath } from './files';

/** The search goes breadth first, and ends after this many folders. */
const MOST_FOLDERS = 5000;

/** By the root of the search. A program with an app for each of many clusters searches once. */
const outputsBelow = new Map<string, Set<string>>();

/** The folders that look like an output with wiring, in the repositories of `outdirs`. Those may be among them. */
export function outputsAround(outdirs: readonly string[], cwd: string): string[] {
  const searches = new Set<Set<string>>();
  for (const outdir of outdirs.map(realPath)) {
    const root = searchRoot(outdir, realPath(cwd));
    if (root === undefined) continue;
    const outputs = outputsBelow.get(root) ?? search(root);
    outputsBelow.set(root, outputs.add(outdir));
    searches.add(outputs);
  }
  return [...searches].flatMap((outputs) => [...outputs]);
}

/** Whether wiring in `outdir` applies another folder of its git repository, as that of a backup or a fixture does. */
export function isCopy(wiring: KubeObject, outdir: string): boolean {
  const path = pathInGit(wiring);
  const workTree = workTreeOf(outdir);
  if (path === undefined || workTree === undefined) return false;
  return !isWithin(realPath(join(workTree, path)), outdir);
}

/** The output folder that holds a file. */
export function outputOf(file: string): string | undefined {
  for (let folder = dirname(realPath(file)); folder !== dirname(folder); folder = dirname(folder)) {
    if (hasWiring(folder)) return folder;
  }
  return undefined;
}

/** The root of a bucket or an OCI artifact may be any folder, so its paths say nothing. */
function pathInGit(wiring: KubeObject): string | undefined {
  if (stringAt(wiring, 'spec', 'sourceRef', 'kind') === 'GitRepository') return stringAt(wiring, 'spec', 'path');
  if (stringAt(wiring, 'spec', 'source', 'repoURL')?.startsWith('oci://')) return undefined;
  return stringAt(wiring, 'spec', 'source', 'path');
}

function search(root: string): Set<string> {
  const outputs = new Set<string>();
  const folders = [root];
  for (const folder of folders) {
    const names = subfoldersOf(folder);
    const isOutput = OWN_FOLDERS.some((name) => names.includes(name)) && hasWiring(folder);
    if (isOutput) outputs.add(folder);
    for (const name of names) {
      const isSkipped = name.startsWith('.') || name === 'node_modules' || (isOutput && OWN_FOLDERS.includes(name));
      if (!isSkipped && folders.length < MOST_FOLDERS) folders.push(join(folder, name));
    }
  }
  return outputs;
}

/** The git work tree. Outside one, the working folder if it holds the output, or else the folder that does. */
function searchRoot(outdir: string, cwd: string): string | undefined {
  const workTree = workTreeOf(outdir);
  if (workTree !== undefined) return workTree;
  const root = isWithin(outdir, cwd) ? cwd : dirname(outdir);
  // Scratch folders have nothing to do with each other.
  return isWithin(realPath(tmpdir()), root) ? undefined : root;
}

function workTreeOf(outdir: string): string | undefined {
  for (let folder = outdir; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return undefined;
}

function hasWiring(folder: string): boolean {
  return existsSync(join(folder, ENTRY_FILE)) || existsSync(join(folder, ARGO_CD_FOLDER, KUSTOMIZATION));
}

/** Links are not followed. A folder that is someone else's, and cannot be read, must not stop a synth. */
function subfoldersOf(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort();
  } catch {
    return [];
  }
}
