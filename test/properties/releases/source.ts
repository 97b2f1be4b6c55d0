// Random apps of several releases, and random edits to them. What must hold is read from here, not from lib/.
import fc from 'fast-check';
import type { SynthInput } from '../../../lib/synth/model';

export const RELEASES = ['alpha', 'beta', 'gamma', 'delta'];
const KINDS = ['Deployment', 'Deployment', 'Job', 'ConfigMap', 'Crd', 'Custom', 'IngressClass', 'Ingress'] as const;
const COUNT = 14;

export interface Item {
  readonly name: string;
  readonly kind: (typeof KINDS)[number];
  readonly release: string;
  /** Picks the CRD of a custom resource, the class of an Ingress or the ConfigMap of a pod. */
  readonly pick: number;
}

export interface Source {
  readonly items: readonly Item[];
  /** Indexes of the items that are left out. */
  readonly absent: readonly number[];
  /** `addDependency` between items, by index. */
  readonly dependencies: readonly (readonly [number, number])[];
  /** `addDependency` between releases, by index. */
  readonly explicit: readonly (readonly [number, number])[];
}

const index = fc.nat(COUNT - 1);
const pairOf = (of: fc.Arbitrary<number>) => fc.tuple(of, of).filter(([a, b]) => a !== b);
const item = fc.record({ kind: fc.constantFrom(...KINDS), release: fc.constantFrom(...RELEASES), pick: index });
const items = fc
  .array(item, { minLength: COUNT, maxLength: COUNT })
  .map((list) => list.map((each, position) => ({ ...each, name: `item${position}x` })));
const version = fc.record({
  absent: fc.array(index, { maxLength: 6 }),
  dependencies: fc.array(pairOf(index), { maxLength: 9, size: 'max' }),
  explicit: fc.oneof(
    { weight: 3, arbitrary: fc.constant([]) },
    { weight: 1, arbitrary: fc.array(pairOf(fc.nat(RELEASES.length - 1)), { maxLength: 2 }) },
  ),
});

/** One app's commits, and the wave in which a lock of format 1 has each item before them, if there is one. */
export const stories = fc
  .record({
    items,
    versions: fc.array(version, { minLength: 1, maxLength: 6, size: 'max' }),
    oldWaves: fc.option(fc.array(fc.integer({ min: 95, max: 99 }), { minLength: COUNT, maxLength: COUNT }), {
      freq: 2,
    }),
  })
  .map((story) => ({ ...story, sources: story.versions.map((each): Source => ({ items: story.items, ...each })) }));
export type Story = typeof stories extends fc.Arbitrary<infer T> ? T : never;

/** What an item refers to. A reference is the same in every commit, and an item is left out along with its target. */
export function targetOf({ kind, pick }: Item, all: readonly Item[]): Item | undefined {
  const targetKind = { Custom: 'Crd', Ingress: 'IngressClass', Deployment: 'ConfigMap' }[kind as string];
  const candidates = all.filter((other) => other.kind === targetKind);
  return candidates[pick % candidates.length];
}

export function presentIn({ items: all, absent }: Source): Item[] {
  const isAbsent = (each?: Item) => each !== undefined && absent.includes(all.indexOf(each));
  return all.filter((each) => !isAbsent(each) && !isAbsent(targetOf(each, all)));
}

export interface Need {
  readonly from: Item;
  readonly to: Item;
  readonly ready: boolean;
  readonly declared?: boolean;
}

export function needsOf(source: Source): Need[] {
  const present = presentIn(source);
  const needs: Need[] = [];
  for (const from of present) {
    const to = targetOf(from, source.items);
    if (to) needs.push({ from, to, ready: to.kind === 'Crd' });
  }
  for (const [from, to] of source.dependencies.map((pair) => pair.map((position) => source.items[position]))) {
    if (present.includes(from) && present.includes(to)) needs.push({ from, to, ready: true, declared: true });
  }
  return needs;
}

export function keyOf(each: Item, all: readonly Item[]): string {
  const { apiVersion, kind, metadata } = objectOf(each, all);
  const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0]}` : '';
  return `${kind}${group}/${metadata.namespace ?? ''}/${metadata.name}`;
}

export function inputOf(source: Source): SynthInput {
  const { items: all, explicit } = source;
  return {
    releases: RELEASES.map((name, position) => ({
      name,
      place: name,
      dependsOn: explicit.filter(([from]) => from === position).map(([, to]) => RELEASES[to]),
    })),
    resources: presentIn(source).map((each) => ({
      object: objectOf(each, all),
      release: each.release,
      place: each.name,
    })),
    dependencies: needsOf(source)
      .filter(({ declared }) => declared)
      .map(({ from, to }) => ({ from: [keyOf(from, all)], to: [keyOf(to, all)], place: from.name })),
    unknownReferences: 'expect',
    fluxNamespace: 'flux-system',
  };
}

function objectOf(each: Item, all: readonly Item[]): any {
  const { name, kind } = each;
  const target = targetOf(each, all)?.name;
  const metadata = { name, namespace: 'shop' };
  const volumes = target ? [{ name: 'config', configMap: { name: target } }] : [];
  const template = {
    metadata: { labels: { name } },
    spec: { containers: [{ name: 'main', image: 'app:1' }], volumes },
  };
  switch (kind) {
    case 'Deployment':
      return { apiVersion: 'apps/v1', kind, metadata, spec: { selector: { matchLabels: { name } }, template } };
    case 'Job':
      return { apiVersion: 'batch/v1', kind, metadata, spec: { template } };
    case 'ConfigMap':
      return { apiVersion: 'v1', kind, metadata };
    case 'IngressClass':
      return { apiVersion: 'networking.k8s.io/v1', kind, metadata: { name } };
    case 'Ingress':
      return { apiVersion: 'networking.k8s.io/v1', kind, metadata, spec: { ingressClassName: target } };
    case 'Custom': {
      // Synth guesses a need from this name. The properties know nothing of it, since it must give way to theirs.
      const spec = { peer: all[each.pick].name };
      return { apiVersion: `${target ?? 'outside'}.example.com/v1`, kind: 'Widget', metadata, spec };
    }
    case 'Crd':
      return {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: `widgets.${name}.example.com` },
        spec: { group: `${name}.example.com`, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' } },
      };
  }
}
