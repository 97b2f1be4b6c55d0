import { quoteLines } from '../../base/problems';
import type { Report } from '../../base/report';
import { printable } from '../../base/text';
import { isTest } from '../../manifest/hooks';
import type { ReleaseInput } from '../model';
import { type Edge, YIELDS } from './edge';
import { type ExplicitOrder, graphOf, type ResourcesByKey } from './settle';

/** The order that `addDependency` between two releases asks for: all of one comes before any of the other. */
export function explicitOrder(
  releases: readonly ReleaseInput[],
  members: ReadonlyMap<string, ResourcesByKey>,
  report: Report,
): ExplicitOrder {
  if (reportCycles(releases, report)) return { nodes: [], edges: [] };

  const involved = new Set<string>();
  const edges: Edge[] = [];
  for (const { name, dependsOn = [] } of releases) {
    for (const other of dependsOn) {
      involved.add(name).add(other);
      edges.push(firmEdge([startOf(name)], [endOf(other)], 'ready', 'depends on'));
    }
  }

  for (const name of involved) {
    const ofRelease = [...(members.get(name) ?? [])];
    const keys = ofRelease.map(([key]) => key);
    const awaited = ofRelease.filter(([, { object }]) => !isTest(object)).map(([key]) => key);
    edges.push(firmEdge(keys, [startOf(name)], 'exist', 'is in'));
    // A release without objects still passes on what it depends on.
    if (awaited.length === 0) edges.push(firmEdge([endOf(name)], [startOf(name)], 'exist', 'follows the start of'));
    else edges.push(firmEdge([endOf(name)], awaited, 'exist', 'includes'));
  }
  return { nodes: [...involved].flatMap((name) => [startOf(name), endOf(name)]), edges };
}

function startOf(release: string): string {
  return `the release ${release}, which`;
}

function endOf(release: string): string {
  return `all of the release ${release}, which`;
}

function firmEdge(from: readonly string[], to: readonly string[], needs: Edge['needs'], why: string): Edge {
  return { from, to, needs, why, yields: YIELDS.never };
}

/** Whether there was any. */
function reportCycles(releases: readonly ReleaseInput[], report: Report): boolean {
  const names = releases.map(({ name }) => name);
  const edges = releases.flatMap(({ name, dependsOn = [] }) =>
    dependsOn.map((other) => firmEdge([name], [other], 'ready', 'addDependency')),
  );
  const { cycles } = graphOf(names, edges).breakCycles();
  for (const cycle of cycles) {
    const lines = cycle.map(({ edge }) => `${edge.from[0]} needs ${edge.to[0]}: ${edge.why}`);
    const [start] = cycle[0].edge.from;
    report.errors.push({
      place: releases.find(({ name }) => name === start)?.place ?? start,
      message: `a dependency cycle between releases:${quoteLines(lines.map(printable).join('\n'))}`,
      fix: 'remove one of these dependencies, or make only the objects that need each other depend',
    });
  }
  return cycles.length > 0;
}
