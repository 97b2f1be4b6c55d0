import { isDeepStrictEqual } from 'node:util';
import { schemaOf, versionNames, versionOf, withDefaults } from '../../../manifest/crd-schema';
import { field, identityOf, type KubeObject, listAt } from '../../../manifest/object';
import type { ClusterView } from '../model';
import type { Difference } from './differences';

const ADMISSION = 'admissionregistration.k8s.io';

/**
 * Without the extra fields that the cluster may have added to a custom resource. Inside a list that is owned as a
 * whole, only the CRD tells a default from a field that has left the output.
 */
export async function withoutAdditions(
  differences: readonly Difference[],
  wanted: KubeObject,
  live: KubeObject,
  cluster: ClusterView,
): Promise<readonly Difference[]> {
  if (!differences.some(({ mayBeAdded }) => mayBeAdded)) return differences;
  const stored = await storedForm(wanted, cluster);
  return differences.filter(({ path, mayBeAdded }) => {
    if (!mayBeAdded) return true;
    return stored !== undefined && !isDeepStrictEqual(field(stored, ...path), field(live, ...path));
  });
}

/** What the API server would make of a custom resource, if that can be told. */
async function storedForm(object: KubeObject, cluster: ClusterView): Promise<unknown> {
  const type = identityOf(object);
  const [crd, isMutated] = await Promise.all([cluster.crdOf(type), mayBeMutated(type.group, cluster)]);
  if (isMutated || !crd.ok || !crd.value) return undefined;
  // Another version would bring its own defaults.
  if (!versionNames(crd.value, 'storage').includes(versionOf(object))) return undefined;
  return withDefaults(object, schemaOf(crd.value, versionOf(object)));
}

async function mayBeMutated(group: string, cluster: ClusterView): Promise<boolean> {
  const kinds = ['MutatingWebhookConfiguration', 'MutatingAdmissionPolicy'];
  const reads = await Promise.all(kinds.map((kind) => cluster.list({ group: ADMISSION, kind }, '')));
  return reads.some((read) => {
    if (!read.ok) return read.reason !== 'no-such-kind';
    const groups = read.value.flatMap(rulesOf).flatMap((rule) => listAt(rule, 'apiGroups'));
    return groups.includes(group) || groups.includes('*');
  });
}

function rulesOf(mutator: KubeObject): unknown[] {
  const ofWebhooks = listAt(mutator, 'webhooks').flatMap((webhook) => listAt(webhook, 'rules'));
  return [...ofWebhooks, ...listAt(mutator, 'spec', 'matchConstraints', 'resourceRules')];
}
