import { basename, resolve } from 'node:path';
import { sortedUnique } from '../../base/collections';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import { listSome } from '../../base/text';
import type { Item, Source } from '../../helm/unhook/model';
import { unhook } from '../../helm/unhook/unhook';
import { EMPTY_LOCK } from '../../lock/lock';
import { logicalKey } from '../../manifest/logical-name';
import { DNS_LABEL, nameFault } from '../../manifest/names';
import { type KubeObject, withoutField } from '../../manifest/object';
import { namedNamespaces, usualNamespace, usualReleaseName } from '../../manifest/usual';
import { toPrintableYaml } from '../../manifest/write-yaml';
import { objectsInOrder } from '../../output/stream';
import { clusterScopeTest } from '../../synth/scope';
import { type Synthesis, synthesize } from '../../synth/synthesize';
import { readPaths } from '../../workspace/manifest-paths';
import { type Io, printWarnings } from '../shared/io';
import type { OrderFlags } from '../shared/order-flags';
import { withOrderFlags } from '../shared/ordered-input';
import { FLAG_SPELLING, type UnhookFlags, unhookOptionsOf } from '../shared/unhook-flags';
import { unhookedInput } from '../shared/unhooked-input';
import type { WiringFlags } from '../shared/wiring-flags';

export interface StreamFlags extends UnhookFlags, OrderFlags, WiringFlags {
  readonly namespace?: string;
  readonly name?: string;
  readonly createNamespace?: boolean;
  readonly compare?: string;
  readonly strict?: boolean;
}

export function runUnhook(paths: readonly string[], flags: StreamFlags, io: Io): void {
  checkNames(flags);
  const first = readRender(paths, io);
  const second = flags.compare === undefined ? undefined : readRender([flags.compare], io);
  const objects = first.map(({ object }) => object);
  const { outputDir, createNamespace = outputDir !== undefined } = flags;
  const namespaceWarnings: Problem[] = [];
  const writesNamespace = flags.namespace !== undefined || outputDir !== undefined || createNamespace;
  const inferNamespace = (): string | undefined =>
    writesNamespace ? certainNamespace(objects, namespaceWarnings) : usualNamespace(objects);
  const namespace = flags.namespace ?? inferNamespace() ?? 'default';
  const deployedJobs = outputDir ? releaseFolders().jobsInFolder(resolve(io.cwd, outputDir)) : [];
  const { items, warnings, existing, existingConfig } = unhook(
    { first, second, namespace, deployedJobs },
    unhookOptionsOf(flags),
    FLAG_SPELLING,
  );
  if (items.length === 0) {
    throw new HooklessError({
      place: paths.join(', '),
      message: 'every object was left out',
      fix: 'give a chart that installs something',
    });
  }

  const name = flags.name ?? (outputDir === undefined ? 'release' : releaseName(objects, resolve(io.cwd, outputDir)));
  const release = { name, namespace, createNamespace, existing, existingConfig };
  const { input: unordered, warnings: inputWarnings } = unhookedInput(items, release, flags, io);
  const input = withOrderFlags(unordered, flags);
  const review = (more: readonly Problem[]): void => {
    const all = [...namespaceWarnings, ...warnings, ...inputWarnings, ...more];
    if (flags.strict) throwIfAny(all);
    printWarnings(io, all);
  };

  if (outputDir !== undefined) {
    io.stdout(releaseFolders().writeReleaseFolder(input, { name, path: outputDir, cwd: io.cwd, flags }, review));
    return;
  }
  // Only Argo CD keeps a stream's order.
  const synthesis = synthesize({ ...input, argoCdWaits: true, keepsNoLock: true }, EMPTY_LOCK);
  review(synthesis.warnings);
  // Whoever applies the stream chooses these objects' namespace, as they did for the chart's own output.
  const withoutNamespace = writesNamespace ? [] : items.filter(({ namespaceImplied }) => namespaceImplied);
  io.stdout(streamOf(synthesis, withoutNamespace));
}

function releaseFolders(): typeof import('../shared/release-folder') {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- a stream needs no code that writes trees
  return require('../shared/release-folder') as typeof import('../shared/release-folder');
}

function checkNames({ namespace, name }: StreamFlags): void {
  const problems: Problem[] = [];
  for (const [place, value] of Object.entries({ '--namespace': namespace, '--name': name })) {
    const fault = value === undefined ? undefined : nameFault(value, DNS_LABEL);
    if (fault) problems.push({ place, ...fault });
  }
  throwIfAny(problems);
}

function streamOf({ releases }: Synthesis, withoutNamespace: readonly Item[]): string {
  const keys = new Set(withoutNamespace.map(({ object }) => logicalKey(object)));
  const documents = releases.flatMap(objectsInOrder).map((object) => {
    const written = keys.has(logicalKey(object)) ? withoutField(object, ['metadata', 'namespace']) : object;
    return `---\n${toPrintableYaml(written)}`;
  });
  return documents.join('');
}

function readRender(paths: readonly string[], io: Io): Source[] {
  const { applications, problems, overlays, charts } = readPaths(paths, io);
  const refusals = [...problems];
  for (const place of overlays) {
    const fix = 'pipe the output of `kustomize build` to "-"';
    refusals.push({ place, message: 'this kustomization changes its objects', fix });
  }
  if (problems.length === 0) {
    const fix = 'pipe the output of `helm template` to "-"';
    for (const place of charts) refusals.push({ place, message: "this is a chart's source", fix });
  }
  throwIfAny(refusals);
  return applications.flatMap(({ manifests }) => manifests);
}

/** The namespace for objects that have none. A wrong guess would move workloads, so there must be one candidate. */
function certainNamespace(objects: readonly KubeObject[], warnings: Problem[]): string | undefined {
  const isClusterScoped = clusterScopeTest(objects);
  const named = sortedUnique(namedNamespaces(objects));
  if (objects.every((object) => object.metadata.namespace || isClusterScoped(object))) return usualNamespace(objects);
  if (named.length === 1 && named[0] !== 'kube-system') return named[0];
  const problem = { place: '--namespace', fix: 'give -n the namespace that you gave to Helm' };
  if (named.length > 0)
    throw new HooklessError({
      ...problem,
      message: `some objects have no namespace, and others name ${listSome(named)}`,
    });
  warnings.push({ ...problem, message: 'no object names a namespace, so all go to "default"' });
  return undefined;
}

function releaseName(objects: readonly KubeObject[], folder: string): string {
  return usualReleaseName(objects) ?? basename(folder);
}
