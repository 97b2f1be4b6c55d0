import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ARGO_CD_FOLDER, ENTRY_FILE, KUSTOMIZATION, OWN_FOLDERS, RELEASES_FOLDER } from '../output/layout';
import { isWithin, realPath } from './files';

/** The search goes breadth first, and ends after this many folders. */
const MOST_FOLDERS = 5000;

/** The folders that look like an output with wiring, in the repositories of `outdirs`. Those may be among them. */
export function outputsAround(outdirs: readonly string[], cwd: string): string[] {
  const roots = outdirs.flatMap((outdir) => searchRoot(realPath(outdir), realPath(cwd)) ?? []);
  const outputs: string[] = [];
  const folders = [...new Set(roots)];
  for (const folder of folders) {
    const names = subfoldersOf(folder);
    const isOutput = names.includes(RELEASES_FOLDER) && hasWiring(folder);
    if (isOutput) outputs.push(folder);
    for (const name of names) {
      const isSkipped = name.startsWith('.') || name === 'node_modules' || (isOutput && OWN_FOLDERS.includes(name));
      if (!isSkipped && folders.length < MOST_FOLDERS) folders.push(join(folder, name));
    }
  }
  return outputs;
}

/** The git work tree. Outside one, the working folder if it holds the output, or else the folder that does. */
function searchRoot(outdir: string, cwd: string): string | undefined {
  for (let folder = outdir; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  const root = isWithin(outdir, cwd) ? cwd : dirname(outdir);
  // Scratch folders have nothing to do with each other.
  return isWithin(realPath(tmpdir()), root) ? undefined : root;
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
