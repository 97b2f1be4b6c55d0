// Which Services select which workloads.
import { append, getOrAdd } from '../../../base/collections';
import { type Fields, fieldsAt, isKind, type KubeObject } from '../../../manifest/object';
import { podSpecsOf, selects } from '../../../manifest/pods';
import type { Entry, Snapshot } from '../../../output/read/snapshot';
import { oncePer } from '../once';

/** By namespace, and then by a label of their pods. */
const workloadIndexes = oncePer((_: Snapshot) => new Map<string, Map<string, Entry[]>>());
/** By namespace, and then by the key of a workload that they select. */
const serviceIndexes = oncePer((_: Snapshot) => new Map<string, Map<string, Entry[]>>());

export function workloadsBehind(service: KubeObject, output: Snapshot): Entry[] {
  const matchLabels = fieldsAt(service, 'spec', 'selector');
  const { namespace = '' } = service.metadata;
  const byLabel = getOrAdd(workloadIndexes(output), namespace, () => indexWorkloads(output, namespace));
  const candidates = pairsOf(matchLabels).map((pair) => byLabel.get(pair) ?? []);
  const [fewest = []] = candidates.sort((a, b) => a.length - b.length);
  return fewest.filter(({ object }) => podSpecsOf(object).some(({ labels }) => selects({ matchLabels }, labels)));
}

export function servicesSelecting({ object, key }: Entry, output: Snapshot): readonly Entry[] {
  const { namespace = '' } = object.metadata;
  return getOrAdd(serviceIndexes(output), namespace, () => indexServices(output, namespace)).get(key) ?? [];
}

function indexWorkloads(output: Snapshot, namespace: string): Map<string, Entry[]> {
  const byLabel = new Map<string, Entry[]>();
  for (const entry of output.inNamespace(namespace)) {
    const pairs = podSpecsOf(entry.object).flatMap(({ labels }) => pairsOf(labels));
    for (const pair of new Set(pairs)) append(byLabel, pair, entry);
  }
  return byLabel;
}

function indexServices(output: Snapshot, namespace: string): Map<string, Entry[]> {
  const byWorkload = new Map<string, Entry[]>();
  for (const entry of output.inNamespace(namespace)) {
    if (!isKind(entry.object, 'Service')) continue;
    for (const { key } of workloadsBehind(entry.object, output)) append(byWorkload, key, entry);
  }
  return byWorkload;
}

function pairsOf(labels: Fields): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${String(value)}`);
}
