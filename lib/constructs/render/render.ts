import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { append } from '../../base/collections';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import type { Report } from '../../base/report';
import { FLUX, withAnnotations } from '../../manifest/annotations';
import { type KubeObject, objectKey } from '../../manifest/object';
import { impliedNamespace } from '../../synth/implied-namespace';
import type { ReleaseInput, Resource, SynthInput } from '../../synth/model';
import { Patcher } from '../../synth/patches';
import { applyScope } from '../../synth/scope';
import { progress } from '../../workspace/progress';
import { APP_DECLARATIONS, GITOPS_APP, MANIFEST_FILE, placeOf, REVISIONED } from '../marks';
import { withoutNulls } from '../nulls';
import type { ReleaseScope } from '../release-scope';
import { readDependencies } from './dependencies';
import { NullAwareRenderer } from './null-policies';
import { applyOptions } from './objects';
import { PathTokens } from './path-tokens';
import { unsubstitutedWarning } from './substitution';
import { type Tree, walkTree } from './tree';

export interface Rendered {
  readonly input: SynthInput & { readonly report: Report };
  readonly tree: Tree;
  readonly tokens: PathTokens;
}

/** Applies a release's patches and then the app's. It gives the object itself if none is for it. */
type ApplyPatches = (object: KubeObject, release: ReleaseScope) => KubeObject;

/**
 * The one step that knows the construct tree: it turns an app's releases into plain data, rendering each object
 * once.
 */
export function renderReleases(root: IConstruct, appPatcher = new Patcher([])): Rendered {
  const tree = walkTree(root);
  // Whatever refers to a chart that gave no objects would only add noise.
  throwIfAny(tree.releases.flatMap(({ construct }) => construct._declared.errors ?? []));
  const appWarnings = APP_DECLARATIONS.get(root)?.warnings ?? [];
  const report: Report = {
    errors: [...tree.invalid],
    warnings: [...appWarnings, ...tree.releases.flatMap(({ construct }) => construct._declared.warnings)],
  };
  const tokens = new PathTokens(tree, report);
  const patchers = new Map(tree.releases.map(({ construct }) => [construct, new Patcher(construct._declared.patches)]));
  const patch: ApplyPatches = (object, release) => appPatcher.apply((patchers.get(release) as Patcher).apply(object));

  const unscoped = renderObjects(tree, tokens, patch, report);
  report.warnings.push(...fileWarnings(unscoped));
  const bareReleases = tree.releases.map(({ construct }): ReleaseInput => ({
    name: construct.releaseName,
    place: placeOf(construct),
    namespace: construct.namespace,
  }));
  const resources = applyScope([...unscoped.values()], bareReleases);
  const keyByConstruct = new Map(
    [...unscoped.keys()].map((construct, i) => [construct, objectKey(resources[i].object)]),
  );
  const keys = tree.objects.map(({ construct }) => keyByConstruct.get(construct));
  const { dependencies, droppedDependencies, betweenReleases } = readDependencies(root, tree, keys, report);

  for (const [release, patcher] of patchers) {
    const namespace = namespaceOf(release, patch);
    if (namespace) resources.push(namespace);
    report.errors.push(...patcher.unmatched());
  }
  const releases = tree.releases.map(({ construct, options }, index): ReleaseInput => {
    const { flux, reloader, secretGenerator, resetWaves } = construct._declared.props;
    const dependsOn = betweenReleases.get(construct);
    return {
      ...bareReleases[index],
      flux: flux ?? undefined,
      reloader,
      generator: { labels: resolvedLabels(construct), ...withoutNulls(secretGenerator ?? {}) },
      resetWaves,
      protect: options.protect,
      chart: construct._declared.chart,
      existingConfig: construct._declared.existingConfig,
      dependsOn,
    };
  });
  const existing = [...tree.imported, ...tree.releases.flatMap(({ construct }) => construct._declared.existing)];
  return { input: { releases, resources, dependencies, droppedDependencies, existing, report }, tree, tokens };
}

/** Each object that is in a release and can be rendered, in the tree's order. */
function renderObjects(tree: Tree, tokens: PathTokens, patch: ApplyPatches, report: Report): Map<ApiObject, Resource> {
  const resources = new Map<ApiObject, Resource>();
  const renderer = new NullAwareRenderer(tree, report.warnings);
  for (const [index, visited] of tree.objects.entries()) {
    const { construct, release, options } = visited;
    progress.count('rendering objects', index, tree.objects.length);
    if (!release) continue;
    const place = placeOf(construct.node.id === 'Resource' ? (construct.node.scope as IConstruct) : construct);
    try {
      const configured = applyOptions(tokens.replace(renderer.render(visited, place)), options);
      const object = patch(configured, release);
      resources.set(construct, { object, release: release.releaseName, place, revisioned: REVISIONED.get(construct) });
    } catch (error) {
      report.errors.push(...problemsOf(error, place));
    }
  }
  return resources;
}

function problemsOf(error: unknown, place: string): readonly Problem[] {
  if (HooklessError.is(error)) return error.problems;
  const message = `it cannot be rendered: ${(error as Error).message}`;
  return [{ place, message, fix: 'correct its props, or the patch that edits it' }];
}

function fileWarnings(resources: ReadonlyMap<ApiObject, Resource>): Problem[] {
  const objectsByFile = new Map<IConstruct, KubeObject[]>();
  for (const [construct, { object }] of resources) {
    const parent = construct.node.scope as IConstruct;
    if (MANIFEST_FILE.get(parent)) append(objectsByFile, parent, object);
  }
  return [...objectsByFile].flatMap(([file, objects]) => unsubstitutedWarning(placeOf(file), objects) ?? []);
}

/** A label that is a `Lazy` has a value only within an ApiObject. */
function resolvedLabels(release: ReleaseScope): Record<string, string> {
  return Object.fromEntries(Object.entries(release.labels).filter(([, value]) => typeof value === 'string'));
}

/** The Namespace that a release creates, if it does. */
function namespaceOf(release: ReleaseScope, patch: ApplyPatches): Resource | undefined {
  const { namespace, createNamespace } = release._declared.props;
  if (!namespace || !(createNamespace ?? GITOPS_APP.get(release.node.root))) return undefined;
  const origin = { release: release.releaseName, place: placeOf(release) };
  const object = impliedNamespace(namespace);
  const patched = patch(object, release);
  if (patched === object) return { ...origin, object, implied: true };
  // Once patched it is the user's own, and later edits to it must reach the cluster.
  return { ...origin, object: withAnnotations(patched, { [FLUX.ssa]: undefined }), implied: false };
}
