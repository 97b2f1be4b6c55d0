import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Problem } from '../base/problems';
import type { Report } from '../base/report';
import { listSome } from '../base/text';
import { WIRING_LABEL } from '../manifest/annotations';
import { describe, type KubeObject, stringAt } from '../manifest/object';
import { ARGO_CD_FOLDER, ENTRY_FILE, isGenerated, isWiring, KUSTOMIZATION } from '../output/layout';
import { objectsIn } from '../output/read/ownership';
import { wiringClash, wiringClashes } from '../rules/wiring-clash';
import type { Draft } from './draft';
import { displayPath, realPath } from './files';
import { SharedFolder } from './folder';
import { isCopy, outputsAround } from './other-outputs';

type Read = (path: string) => string | undefined;

/** The cluster of each output, by its folder. Each app of a fleet asks for those of all the others. */
const clusters = new Map<string, string | undefined>();

const CLASH_FIX =
  'give one a wiringPrefix; if they are for different clusters, give each app its "cluster", ' +
  `or patch the annotation hookless.dev/ignore: ${wiringClash.id} onto the wiring`;

/**
 * Compares the wiring of each draft with that of the other drafts of the `program`, and of the outputs around it.
 * A new clash is an error. One that is already there is a warning, since such outputs are most likely for two clusters.
 */
export function checkWiringClashes(drafts: readonly Draft[], program: readonly Draft[], cwd: string): Report {
  const report: Report = { errors: [], warnings: [] };
  const outputs = new Map<string, Read>();
  const ownFolders = drafts.map(({ outdir }) => outdir);
  for (const outdir of outputsAround(ownFolders, cwd)) outputs.set(outdir, onDisk(outdir));
  for (const { outdir, files, cluster } of program) {
    outputs.set(realPath(outdir), (path) => files.get(path));
    clusters.set(realPath(outdir), cluster);
  }
  for (const [outdir, read] of outputs) {
    if (!clusters.has(outdir)) clusters.set(outdir, clusterOf(read));
  }

  const ofProgram = new Set(program.map(({ outdir }) => realPath(outdir)));
  for (const draft of drafts) {
    const ownFolder = realPath(draft.outdir);
    const wiring = [...draft.files.keys()].filter((path) => isWiring(path) && posix.basename(path) !== KUSTOMIZATION);
    // Each cluster has its own Flux, but one Argo CD may serve them all.
    const applications = wiring.filter((path) => path.startsWith(`${ARGO_CD_FOLDER}/`));
    for (const [outdir, read] of outputs) {
      if (outdir === ownFolder) continue;
      const paths = clusters.get(outdir) === clusters.get(ownFolder) ? wiring : applications;
      const isDeployed = (other: KubeObject): boolean => ofProgram.has(outdir) || !isCopy(other, outdir);
      const clashing = clashingObjects(draft, paths, read, isDeployed);
      if (clashing.size === 0) continue;
      const isKnown = [...clashing].some(([path, object]) => wasWritten(draft, path, object));
      const problem = clashProblem([...clashing.values()], displayPath(draft.outdir, cwd), displayPath(outdir, cwd));
      (isKnown ? report.warnings : report.errors).push(problem);
    }
  }
  return report;
}

function clusterOf(read: Read): string | undefined {
  return stringAt(objectOf(read(ENTRY_FILE))?.metadata.labels, WIRING_LABEL.cluster);
}

function onDisk(outdir: string): Read {
  const folder = new SharedFolder(outdir);
  return (path) => (existsSync(join(outdir, path)) ? folder.text(path) : undefined);
}

/** By path. A file is named after its object, so namesakes have the same one. */
function clashingObjects(
  { files }: Draft,
  paths: readonly string[],
  readOther: Read,
  isDeployed: (other: KubeObject) => boolean,
): Map<string, KubeObject> {
  const clashing = new Map<string, KubeObject>();
  for (const path of paths) {
    const other = objectOf(readOther(path));
    const own = other && objectOf(files.get(path));
    if (own && wiringClashes(own, other) && isDeployed(other)) clashing.set(path, own);
  }
  return clashing;
}

function objectOf(text: string | undefined): KubeObject | undefined {
  return text !== undefined && isGenerated(text) ? objectsIn(text)?.[0] : undefined;
}

/** Whether the last run had this name too. `cdk8s synth` wipes the output first, and then only the lock can tell. */
function wasWritten({ outdir, isFirst, earlierReleases }: Draft, path: string, { metadata }: KubeObject): boolean {
  if (isFirst) return false;
  const read = onDisk(outdir);
  if (read(KUSTOMIZATION) !== undefined) return objectOf(read(path))?.metadata.name === metadata.name;
  const release = stringAt(metadata.labels, WIRING_LABEL.release);
  return release === undefined || earlierReleases.includes(release);
}

function clashProblem(objects: readonly KubeObject[], place: string, other: string): Problem {
  return {
    place,
    message: `the output in ${other} also has ${listSome(objects.map(describe))}: on one cluster, each would prune the other's objects`,
    fix: CLASH_FIX,
    rule: wiringClash.id,
  };
}
