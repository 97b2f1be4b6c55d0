import { describe, field, type Identity, type KubeObject, stringAt } from '../../../manifest/object';
import { cannotRead, type Finding, progressing, stuck } from '../finding';
import type { ClusterView } from '../model';
import { conditionOf } from '../causes/conditions';
import type { Fetched } from './revision';

/** The source of a Kustomization. */
export interface Source extends Omit<Fetched, 'revision'> {
  /** Absent until it has fetched something. */
  readonly revision?: string;
  /** Why it fetches nothing new, or why that is unknown. */
  readonly fault?: Finding;
}

/** As the `flux` command calls them. It cannot refresh an ExternalArtifact, which another controller makes. */
const SOURCE_WORDS: Readonly<Record<string, string>> = { GitRepository: 'git', OCIRepository: 'oci', Bucket: 'bucket' };

export async function sourceOf(kustomization: KubeObject, cluster: ClusterView): Promise<Source> {
  const reference = field(kustomization, 'spec', 'sourceRef');
  const holder: Identity = {
    group: 'source.toolkit.fluxcd.io',
    kind: stringAt(reference, 'kind') ?? '',
    namespace: stringAt(reference, 'namespace') ?? kustomization.metadata.namespace ?? '',
    name: stringAt(reference, 'name') ?? '',
  };
  const word: string | undefined = SOURCE_WORDS[holder.kind];
  const target = word && `source ${word} ${holder.name} -n ${holder.namespace}`;
  const source = { holder, refresh: target && `flux reconcile ${target}` };

  const read = await cluster.get(holder);
  if (!read.ok && read.reason !== 'no-such-kind') {
    const revision = stringAt(kustomization, 'status', 'lastAttemptedRevision');
    return { ...source, revision, fault: cannotRead(holder, read) };
  }
  if (!read.ok || !read.value) {
    const fault = stuck('source-missing', holder, {
      message: `the output is to come from ${describe(holder)}, which does not exist`,
      fix: "create it, or name yours in the app's flux.sourceRef",
    });
    return { ...source, fault };
  }
  const revision = stringAt(read.value, 'status', 'artifact', 'revision');
  return { ...source, revision, fault: faultOf(read.value, target, revision) };
}

function faultOf(source: KubeObject, target: string | undefined, revision: string | undefined): Finding | undefined {
  const ofOtherController = target ? undefined : 'read the log of the controller that makes it';
  if (target && field(source, 'spec', 'suspend') === true) {
    return stuck('source-suspended', source, {
      message: `${describe(source)} is suspended, so Flux sees no new commit`,
      fix: `run \`flux resume ${target}\``,
    });
  }
  const ready = conditionOf(source, 'Ready');
  const fetchFailed = conditionOf(source, 'FetchFailed');
  if (ready?.status === 'False' || fetchFailed?.status === 'True') {
    return stuck('source-failing', source, {
      message: `${describe(source)} cannot fetch, so Flux sees no new commit`,
      evidence: [fetchFailed?.message ?? ready?.message],
      fix: ofOtherController ?? 'check its URL, its ref and its credentials',
    });
  }
  if (revision !== undefined) return undefined;
  return progressing('source-behind', source, {
    message: `${describe(source)} has fetched nothing yet`,
    evidence: [ready?.message],
    fix: `wait; if nothing moves, ${ofOtherController ?? 'check that source-controller runs'}`,
  });
}
