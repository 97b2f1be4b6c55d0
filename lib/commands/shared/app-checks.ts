import { join, posix, relative } from 'node:path';
import { LimitError } from '../../base/limits';
import { HooklessError, type Problem } from '../../base/problems';
import type { Report } from '../../base/report';
import { manifestsOf, type ReadManifest } from '../../manifest/read/manifests';
import { readYaml } from '../../manifest/read/yaml';
import { isGenerated, KUSTOMIZATION, OWN_FOLDERS } from '../../output/layout';
import { checkPlainObjects } from '../../synth/validate';
import { displayPath, entriesOf, toPosix } from '../../workspace/files';
import { SharedFolder } from '../../workspace/folder';
import { Repository } from '../../workspace/git';
import type { AppDraft } from '../../workspace/handoff';
import type { AppRun } from '../../workspace/run-app';

/** Searches what plain Apps wrote for secrets. */
export function checkPlainFiles({ outdir, plainFiles }: AppRun, cwd: string): Report {
  const report: Report = { errors: [], warnings: [] };
  const manifests = [...plainFiles].flatMap(([path, text]) => manifestsIn(text, displayPath(join(outdir, path), cwd)));
  checkPlainObjects(manifests, report);
  return report;
}

/** A plain App may also write what is no Kubernetes object, such as a kustomization. */
function manifestsIn(text: string, place: string): ReadManifest[] {
  return orNone(() => readYaml(text, place)).flatMap((document) => orNone(() => manifestsOf([document])));
}

function orNone<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (HooklessError.is(error) && !(error instanceof LimitError)) return [];
    throw error;
  }
}

/** Synth itself never asks git, so an app in a sub-folder cannot know its path from the root. */
export function misplacedWiring(drafts: readonly AppDraft[], cwd: string): Problem[] {
  const root = Repository.around(cwd)?.root;
  if (root === undefined) return [];
  for (const { outdir, repositoryPath, cluster } of drafts) {
    const actual = toPosix(relative(root, outdir)) || '.';
    const usesDefault = repositoryPath === displayPath(outdir, cwd);
    if (!usesDefault || repositoryPath === actual) continue;
    const withoutCluster = cluster ? posix.dirname(actual) : actual;
    return [
      {
        place: 'flux.path',
        message: `the wiring points at ./${repositoryPath}, but from the repository's root the output is at ./${actual}`,
        fix: `set flux: { path: './${withoutCluster}' }, or argoCd.path without Flux`,
      },
    ];
  }
  return [];
}

/** Under a name, the deployed app would leave Flux on stale output, and start again with no history. */
export function refuseRenamedCluster({ outdir, drafts, skipped }: AppRun, cwd: string): void {
  const fresh = drafts.find(({ cluster, isFirst }) => cluster !== undefined && isFirst);
  if (!fresh || [...drafts, ...skipped].some((app) => app.outdir === outdir) || !isOutput(outdir)) return;
  throw new HooklessError({
    place: displayPath(outdir, cwd),
    message: `this is the output of an app without a cluster name, which is gone, and the cluster "${fresh.cluster}" starts without a lock`,
    fix: 'if it is deployed, leave "cluster" off that app, and name only the new ones; otherwise delete this output and its lock',
  });
}

/** Deleting a cluster's folder could make its Flux prune, so that is left to the user. */
export function abandonedClusters({ outdir, drafts, skipped }: AppRun, cwd: string): Problem[] {
  const current = new Set([...drafts, ...skipped].map((app) => app.outdir));
  return entriesOf(outdir)
    .filter(({ name }) => !OWN_FOLDERS.includes(name))
    .map(({ name }) => join(outdir, name))
    .filter((folder) => !current.has(folder) && isOutput(folder))
    .map((folder) => ({
      place: displayPath(folder, cwd),
      message: 'no app in the program writes this cluster any more, so it stays as it is',
      fix: 'delete it and its lock once the cluster is gone',
    }));
}

function isOutput(folder: string): boolean {
  return isGenerated(new SharedFolder(folder).text(KUSTOMIZATION) ?? '');
}
