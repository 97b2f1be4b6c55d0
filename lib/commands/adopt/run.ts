import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import { printableJson } from '../../base/text';
import { DNS_LABEL, DNS_SUBDOMAIN, nameFault, type NameFormat } from '../../manifest/names';
import { type KubeObject, objectKey } from '../../manifest/object';
import { readManifests } from '../../manifest/read/manifests';
import { chooseCluster } from '../../output/clusters';
import { Snapshot } from '../../output/read/snapshot';
import { clustersOf, splitByCluster } from '../../output/read/tree';
import { hasApp } from '../../workspace/config';
import { displayPath } from '../../workspace/files';
import { readNamedText } from '../../workspace/input';
import { outdirOf, versionOnDisk } from '../../workspace/read-output';
import type { Io } from '../shared/io';
import { adoptionSteps } from './adopt';
import type { Engine, Output } from './output';
import { parseOwner } from './owner';
import { toScript } from './step';

export interface AdoptFlags {
  readonly namespace: string;
  readonly to?: string;
  readonly cluster?: string;
  readonly engine?: Engine;
  readonly owner?: string;
  readonly storageNamespace?: string;
  readonly abandon?: readonly string[];
  readonly newValue?: readonly string[];
  readonly format: 'text' | 'json';
}

export function adopt(name: string, files: readonly string[], flags: AdoptFlags, io: Io): void {
  const { namespace, storageNamespace } = flags;
  throwIfAny([
    ...nameProblems('release', name, DNS_SUBDOMAIN),
    ...nameProblems('--namespace', namespace, DNS_LABEL),
    ...nameProblems('--storage-namespace', storageNamespace, DNS_LABEL),
  ]);
  const owner = flags.owner === undefined ? undefined : parseOwner(flags.owner);
  const output = readOutput(flags, io);
  const input = files.flatMap((file) => objectsIn(file, io));
  const steps = adoptionSteps({ name, namespace }, input, output, { ...flags, owner });
  if (flags.format === 'json') io.stdout(printableJson(steps));
  else io.stdout(toScript(`Moves the Helm release ${namespace}/${name} to ${output.path}.`, steps));
}

function nameProblems(place: string, name: string | undefined, format: NameFormat): Problem[] {
  if (name === undefined) return [];
  const fault = nameFault(name, format);
  return fault ? [{ place, ...fault }] : [];
}

function objectsIn(file: string, io: Io): KubeObject[] {
  const place = file === '-' ? 'stdin' : file;
  return readManifests(readNamedText(file, io), place).map(({ object }) => object);
}

function readOutput({ to, cluster }: AdoptFlags, io: Io): Output {
  if (to === undefined) return readOutputFolder(outdirOf(io.cwd), cluster, io);
  const path = resolve(io.cwd, to);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  if (!isFolder) return readOutputFile(to, io);
  return readOutputFolder(hasApp(path) ? outdirOf(path) : path, cluster, io);
}

function readOutputFile(file: string, io: Io): Output {
  const entries = objectsIn(file, io).map((object) => ({ object, key: objectKey(object), file, position: {} }));
  return { path: file, isFile: true, entries };
}

function readOutputFolder(outdir: string, wantedCluster: string | undefined, io: Io): Output {
  const { tree, label } = versionOnDisk(outdir, io.cwd);
  if (tree.size === 0) {
    throw new HooklessError({
      place: label,
      message: 'there is no output here',
      fix: 'run "hookless synth" first, or name the output with --to',
    });
  }
  const names = clustersOf(tree);
  const all = [...splitByCluster(tree, new Set(names))].map(([cluster, files]) => ({ cluster, files }));
  // Files beside the clusters' folders belong to no cluster, and are no candidate.
  const candidates = names.length > 0 ? all.filter(({ cluster }) => cluster !== '') : all;
  const [chosen] = chooseCluster(candidates, wantedCluster, 'output');

  const path = displayPath(join(outdir, chosen.cluster), io.cwd);
  const snapshot = new Snapshot(chosen.files, `${path}/`, new Map());
  const entries = [...snapshot.files.keys()].flatMap((file) => snapshot.entriesIn(file));
  return { path, isFile: false, entries };
}
