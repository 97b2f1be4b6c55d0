import { getOrAdd } from '../../base/collections';
import { differingPaths, isManifestFile } from '../../output/read/tree';
import { Repository } from '../../workspace/git';
import type { ClusterOutput } from './stages';

/** Whether an engine's revision has the output's files. It is unknown for a commit that this clone lacks. */
export type Match = 'same' | 'differs' | 'unknown';

/** `main@sha1:<id>` from Flux, `main/<id>` from an old Flux, and the id alone from Argo CD. */
const COMMIT_ID = /(?:^|[:/])([0-9a-f]{40}|[0-9a-f]{64})$/;

/** `main@sha1:0123abc` */
export function shortRevision(revision: string): string {
  return revision.replace(/([0-9a-f]{7})[0-9a-f]{33,57}$/, '$1');
}

/** Compares the output on disk with the commits of the clone that it lies in. */
export class Commits {
  private readonly repository?: Repository;
  /** By commit: the files that differ, and every folder above one. Undefined for a commit that is not here. */
  private readonly changes = new Map<string, ReadonlySet<string> | undefined>();
  private readonly ancestors = new Map<string, boolean>();

  public constructor(private readonly output: ClusterOutput) {
    this.repository = Repository.around(output.folder);
  }

  public compare(revision: string | undefined, paths: readonly string[]): Match {
    const id = COMMIT_ID.exec(revision ?? '')?.[1];
    return id ? this.compareWith(id, paths) : 'unknown';
  }

  public isUncommitted(paths: readonly string[]): boolean {
    return this.compareWith('HEAD', paths) === 'differs';
  }

  /** Whether HEAD comes after a revision that `compare` knows. */
  public isBeforeHead(revision: string): boolean {
    const id = COMMIT_ID.exec(revision)![1];
    return getOrAdd(this.ancestors, id, () => this.repository!.includes(id));
  }

  private compareWith(ref: string, paths: readonly string[]): Match {
    const changed = getOrAdd(this.changes, ref, () => this.changedSince(ref));
    if (!changed) return 'unknown';
    return paths.some((path) => changed.has(path)) ? 'differs' : 'same';
  }

  private changedSince(ref: string): Set<string> | undefined {
    const { repository, output } = this;
    const commit = repository?.find(ref);
    const folder = output.folderInSource();
    if (!repository || !commit || folder === undefined) return undefined;
    const prefix = folder === '.' ? '' : `${folder}/`;
    const ids = [...repository.list(commit)].filter(([path]) => path.startsWith(prefix) && isManifestFile(path));
    // The output is not kept here: CI may publish it to another branch, or as an OCI artifact.
    if (ids.length === 0) return undefined;
    const committed = repository.read(ids.map(([path, id]) => [path.slice(prefix.length), id] as const));

    const changed = new Set<string>();
    for (const path of differingPaths(committed, output.tree)) {
      const steps = path.split('/');
      steps.forEach((_, index) => changed.add(steps.slice(0, index + 1).join('/')));
    }
    return changed;
  }
}
