import type { IConstruct } from 'constructs';
import { append } from '../../base/collections';
import type { Report } from '../../base/report';
import type { Dependency } from '../../synth/model';
import { isExpandedDependency } from '../internals/cdk8s';
import { DROPPED_DEPENDENCIES, GITOPS_APP, isRelease, placeOf } from '../marks';
import type { Span, Tree } from './tree';

export interface ReadDependencies {
  readonly dependencies: Dependency[];
  readonly droppedDependencies: Dependency[];
  /** For each release, the names of those that it depends on as a whole. */
  readonly betweenReleases: ReadonlyMap<IConstruct, readonly string[]>;
}

/**
 * Reads every `addDependency` as an edge between two groups of objects.
 * cdk8s expands one into all pairs, which is what makes it slow.
 * `keys` has the key of each of the tree's objects that is in a release.
 */
export function readDependencies(
  root: IConstruct,
  tree: Tree,
  keys: readonly (string | undefined)[],
  report: Report,
): ReadDependencies {
  const isGitOpsApp = GITOPS_APP.get(root) === true;
  const declared = [...tree.dependencies].flatMap(([source, targets]) =>
    targets
      .filter(
        (target) => target !== source && (isGitOpsApp || !isExpandedDependency(source, target, tree.dependencies)),
      )
      .map((target) => ({ source, target })),
  );

  const spanOf = (construct: IConstruct): Span => tree.spans.get(construct) as Span;
  const keysIn = (construct: IConstruct, except: readonly IConstruct[]): string[] => {
    const { start, end } = spanOf(construct);
    const found = keys.slice(start, end);
    for (const inner of except.map(spanOf)) found.fill(undefined, inner.start - start, inner.end - start);
    return found.filter((key) => key !== undefined);
  };
  // Dependencies on one construct share one array, which keeps the graph linear in size.
  const keysByConstruct = new Map<IConstruct, string[]>();
  const allOf = (construct: IConstruct): string[] => {
    const found = keysByConstruct.get(construct) ?? keysIn(construct, []);
    keysByConstruct.set(construct, found);
    return found;
  };
  const hasPlain = (construct: IConstruct): boolean => {
    const { start, end } = spanOf(construct);
    return tree.plainCharts.length > 0 && tree.objects.slice(start, end).some(({ release }) => !release);
  };

  const dependencies: Dependency[] = [];
  const betweenReleases = new Map<IConstruct, string[]>();
  const dependentChildren = new Map<IConstruct, IConstruct[]>();
  for (const { source, target } of declared) {
    const place = placeOf(source);
    if (!tree.spans.has(target)) {
      report.errors.push({
        place,
        message: `it depends on ${placeOf(target)}, which is in another app`,
        fix: 'remove the dependency',
      });
    } else if (isAbove(target, source)) {
      append(dependentChildren, target, source);
    } else if (isAbove(source, target)) {
      dependencies.push({ from: keysIn(source, [target]), to: allOf(target), place });
    } else {
      if (isRelease(source) && isRelease(target)) append(betweenReleases, source, target.releaseName);
      dependencies.push({ from: allOf(source), to: allOf(target), place });
      if (isGitOpsApp && allOf(target).length > 0 && hasPlain(source)) {
        report.errors.push({
          place,
          message: `it is in a plain chart and depends on ${placeOf(target)}, but plain charts are applied before any wave`,
          fix: 'move it into a Release',
        });
      } else if (isGitOpsApp && allOf(source).length > 0 && hasPlain(target)) {
        report.warnings.push({
          place,
          message: `it depends on ${placeOf(target)}, which is in a plain chart: that is applied with the wiring, and nothing waits until it is ready`,
          fix: 'move it into a Release, or remove the dependency',
        });
      }
    }
  }
  // A child that depends on its parent waits for the rest of it.
  for (const [parent, children] of dependentChildren) {
    const to = keysIn(parent, children);
    for (const child of children) dependencies.push({ from: allOf(child), to, place: placeOf(child), soft: true });
  }
  return { dependencies, droppedDependencies: readDropped(root, tree, allOf, report), betweenReleases };
}

function readDropped(
  root: IConstruct,
  tree: Tree,
  keysIn: (construct: IConstruct) => string[],
  report: Report,
): Dependency[] {
  const dropped: Dependency[] = [];
  for (const { source, target } of DROPPED_DEPENDENCIES.get(root) ?? []) {
    const place = `${placeOf(source)} (dropDependency)`;
    const empty = [source, target].find((construct) => !tree.spans.has(construct) || keysIn(construct).length === 0);
    if (empty) {
      const message = `${placeOf(empty)} has no object in a release of this app`;
      report.errors.push({ place, message, fix: 'give the constructs of two objects, or remove the call' });
    } else {
      dropped.push({ from: keysIn(source), to: keysIn(target), place });
    }
  }
  return dropped;
}

function isAbove(outer: IConstruct, inner: IConstruct): boolean {
  for (let scope = inner.node.scope; scope; scope = scope.node.scope) if (scope === outer) return true;
  return false;
}
