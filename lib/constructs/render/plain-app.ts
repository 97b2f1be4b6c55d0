import { type App, Yaml, YamlOutputType } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { HooklessError, type Problem } from '../../base/problems';
import { EMPTY_LOCK } from '../../lock/lock';
import { canonicalJson } from '../../manifest/hash';
import { describe, formatPath, identityOf, type KubeObject } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import { objectsInOrder } from '../../output/stream';
import { Patcher } from '../../synth/patches';
import { DEFAULT_SHARED_RELEASE } from '../../synth/shared';
import { synthesize } from '../../synth/synthesize';
import { Handoff } from '../../workspace/handoff';
import { beforeRendering } from '../internals/cdk8s';
import { APP_DECLARATIONS, placeOf } from '../marks';
import type { ReleaseScope } from '../release-scope';
import { printWarnings } from '../warnings';
import { renderReleases } from './render';

/**
 * A plain App asks each chart for its objects in turn, but releases are synthesized together.
 * A round starts when the App validates, which it does first, and ends when every release has had its share.
 */
const rounds = new WeakMap<IConstruct, Map<string, KubeObject[]> | 'started'>();

export function joinPlainApp(release: ReleaseScope): void {
  const { root } = release.node;
  // So that the CLI shows a refusal without a stack trace.
  Handoff.current();
  if ((root as App).yamlOutputType === YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE) {
    throw new HooklessError({
      place: placeOf(release),
      message:
        'FOLDER_PER_CHART_FILE_PER_RESOURCE writes objects without asking their chart, so they would get no waves, revisions or checks',
      fix: 'use another yamlOutputType, or a GitOpsApp',
    });
  }
  beforeRendering(release, () => {
    if (!rounds.has(root)) rounds.set(root, 'started');
  });
}

export function objectsForPlainApp(release: ReleaseScope): KubeObject[] {
  const { root } = release.node;
  const round = rounds.get(root);
  let shares = round instanceof Map && round.has(release.releaseName) ? round : undefined;
  try {
    shares ??= synthesizeShares(root);
  } finally {
    rounds.delete(root);
  }
  const objects = shares.get(release.releaseName) ?? [];
  shares.delete(release.releaseName);
  if (round && shares.size > 0) rounds.set(root, shares);
  return objects;
}

function synthesizeShares(root: IConstruct): Map<string, KubeObject[]> {
  const { input, tree } = renderReleases(root, new Patcher(APP_DECLARATIONS.get(root)?.patches ?? []));
  // Their names are known without rendering them, which is their own chart's job.
  const plain = tree.objects
    .filter(({ release }) => !release)
    .map(({ construct: { apiVersion, kind, name, metadata } }) =>
      identityOf({ apiVersion, kind, metadata: { name, namespace: metadata.namespace } }),
    )
    .flatMap((identity) => [identity, { ...identity, namespace: '' }]);
  input.report.errors.push(...input.resources.flatMap(({ object, place }) => misreadText(object, place)));
  const synthesis = synthesize(
    { ...input, argoCdWaits: true, keepsNoLock: true, existing: [...(input.existing ?? []), ...plain] },
    EMPTY_LOCK,
  );
  printWarnings(synthesis.warnings);

  const shares = new Map(
    synthesis.releases.map((release) => [release.name, objectsInOrder(release).map(forStockWriter)]),
  );
  // No chart stands for the shared release, so the first one that there is carries its objects.
  const shared = shares.get(DEFAULT_SHARED_RELEASE) ?? [];
  shares.delete(DEFAULT_SHARED_RELEASE);
  [...shares.values()][0]?.unshift(...shared);
  return shares;
}

/** cdk8s's writer makes anchors of shared parts, and `null` of undefined fields. */
function forStockWriter(object: KubeObject): KubeObject {
  const { apiVersion, kind, metadata, ...rest } = JSON.parse(canonicalJson(object)) as KubeObject;
  return { apiVersion, kind, metadata, ...rest };
}

/** Go drops underscores before it reads a number, and knows more prefixes than YAML 1.1. */
const GO_NUMBER = /^[-+]?(?:0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][-+]?[01]+|(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?)$/;
/** A block whose first line starts with a tab, or that has blanks only. */
const BROKEN_BLOCK = /^\n*\t[^]*\n|^\n+\t|^(?=[^]*\n)(?=[^]* )\s+$/;

function isMisread(value: unknown): boolean {
  if (typeof value !== 'string') return false;
  const risky = BROKEN_BLOCK.test(value) || (/^[-+.\d]/.test(value) && GO_NUMBER.test(value.replaceAll('_', '')));
  return risky && !/^["']/.test(Yaml.stringify(value));
}

function misreadText(object: KubeObject, place: string): Problem[] {
  return findScalars(object, isMisread).map((path) => ({
    place,
    message: `${describe(object)}: cdk8s would write ${formatPath(path)} in a way that kubectl misreads`,
    fix: "use a GitOpsApp, which quotes it, or put the text in a ConfigMap's binaryData",
    rule: 'unsafe-text',
  }));
}
