import { append, getOrAdd } from '../../base/collections';
import type { Report } from '../../base/report';
import { describeKey } from '../../manifest/object';
import type { Dependency } from '../model';
import type { Edge } from './edge';

/** Takes out of the inferred edges what users dropped. A drop that takes out nothing gets a warning. */
export function withoutDropped(edges: readonly Edge[], drops: readonly Dependency[], report: Report): readonly Edge[] {
  if (drops.length === 0) return edges;
  const dropsBySource = new Map<string, Drop[]>();
  const all = drops.map((dependency) => new Drop(dependency));
  for (const drop of all) for (const key of drop.dependency.from) append(dropsBySource, key, drop);

  const kept = edges.flatMap((edge) => {
    if (!edge.from.some((key) => dropsBySource.has(key))) return edge;
    const sourcesByTargets = new Map<readonly string[], string[]>();
    for (const key of edge.from) {
      const to = (dropsBySource.get(key) ?? []).reduce((rest, drop) => drop.takeFrom(rest), edge.to);
      if (to.length > 0) append(sourcesByTargets, to, key);
    }
    return [...sourcesByTargets].map(([to, from]) => ({ ...edge, from, to }));
  });

  for (const { dependency, isUsed } of all) {
    if (isUsed) continue;
    const { from, to, place } = dependency;
    report.warnings.push({
      place,
      message: `no dependency of ${describeEnd(from)} on ${describeEnd(to)} is inferred, so none is dropped`,
      fix: 'name the dependent first, and what it waits for second, as `hookless graph` shows them; or remove this',
    });
  }
  return kept;
}

class Drop {
  public isUsed = false;
  private readonly targets: ReadonlySet<string>;
  private readonly rests = new Map<readonly string[], readonly string[]>();

  public constructor(public readonly dependency: Dependency) {
    this.targets = new Set(dependency.to);
  }

  /** The keys that are left. Edges that shared their array share the result. */
  public takeFrom(keys: readonly string[]): readonly string[] {
    return getOrAdd(this.rests, keys, () => {
      const rest = keys.filter((key) => !this.targets.has(key));
      if (rest.length === keys.length) return keys;
      this.isUsed = true;
      return rest;
    });
  }
}

function describeEnd(keys: readonly string[]): string {
  return keys.length === 1 ? describeKey(keys[0]) : `these ${keys.length} objects`;
}
