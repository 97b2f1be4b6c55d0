import { WIRING_LABEL } from '../../../manifest/annotations';
import { describe, stringAt } from '../../../manifest/object';
import { type Finding, stuck } from '../finding';
import type { Examined } from '../objects/examine';
import type { ClusterOutput } from '../stages';

export function entryNotApplied({ fluxEntry, prefix }: ClusterOutput, differences: readonly string[]): Finding {
  const { object, file } = fluxEntry!;
  const state = differences.length > 0 ? "is not the output's" : 'is not in the cluster';
  return stuck('entry-not-applied', object, {
    message: `the entry, ${describe(object)}, which applies the waves, ${state}`,
    evidence: differences,
    fix: `if this is the right cluster, check the Kustomization of yours that points at ${prefix || './'}, or run \`kubectl apply --server-side -f ${prefix}${file}\``,
  });
}

/** Applying the entry would then replace all that the cluster runs with another cluster's output. */
export function entryOfOtherCluster({ entry: { object }, live }: Examined): Finding | undefined {
  const deployed = stringAt(live?.metadata.labels, WIRING_LABEL.cluster);
  if (!live || deployed === stringAt(object.metadata.labels, WIRING_LABEL.cluster)) return undefined;
  const path = stringAt(live, 'spec', 'path');
  if (path === stringAt(object, 'spec', 'path')) return undefined;
  return stuck('other-cluster', object, {
    message: `this context runs the output for ${deployed ? `the cluster ${deployed}` : 'a cluster without a name'}`,
    evidence: [`${describe(live)} applies ${path}`],
    fix: "name this output's cluster with --context, since --cluster chooses only the output; after a rename, point your Kustomization at the new folder",
  });
}
