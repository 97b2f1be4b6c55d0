import { groupBy } from '../../../base/collections';
import { HooklessError } from '../../../base/problems';
import { isGeneratorObject } from '../../../manifest/generator';
import { compareText, isCrd, isJob } from '../../../manifest/kinds';
import { groupOf, type Identity, identityOf, isKind, type KubeObject, stringAt } from '../../../manifest/object';
import { ARGO_CD_FOLDER, waveFolder, waveKustomizationName } from '../../../output/layout';
import { nameWithoutPrefix } from '../../../output/read/kustomizations';
import { appliesRelease } from '../../../output/read/applications';
import type { Entry } from '../../../output/read/snapshot';
import { forAll, kubectl, resource, TIMEOUT } from '../kubectl';
import { type Engine, type Output, sharedReleaseOf, wiringOf } from '../output';
import type { Step } from '../step';

type Actions = Pick<Step, 'byHand' | 'commands'>;

/** Has the engine apply these entries, and waits until it has. */
export function deployStep(output: Output, entries: readonly Entry[], engine: Engine): Step {
  const jobs = entries.map(({ object }) => object).filter(isJob);
  const notes = jobs
    .filter((job) => !isGeneratorObject(job))
    .map(({ metadata }) => `Job ${metadata.name} runs now, even if Helm has run it as a hook.`);
  const deploy = { flux: withFlux, argocd: withArgoCd, kubectl: withKubectl }[engine];
  return { id: 'deploy', title: 'Deploy the output', notes, ...deploy(output, entries) };
}

function withFlux(output: Output, entries: readonly Entry[]): Actions {
  const names = new Set<string>();
  for (const { position } of entries) {
    if (position.release !== undefined) names.add(waveKustomizationName(position.release, position.wave!));
  }
  const kustomizations = wiringOf(output, 'Kustomization').filter((each) => names.has(nameWithoutPrefix(each)));
  if (kustomizations.length === 0) throw notWired(output, 'flux', 'flux');
  const { path } = output;
  return {
    byHand: `commit and push ${path} and its lock, and point a Flux Kustomization at ${path} if none does.`,
    commands: waitForWiring(kustomizations.map(identityOf), ['condition=Ready']),
  };
}

function withArgoCd(output: Output, entries: readonly Entry[]): Actions {
  const releases = new Set(entries.flatMap(({ position }) => position.release ?? []));
  const applications = wiringOf(output, 'Application').filter((application) =>
    [...releases].some((release) => appliesRelease(application, release)),
  );
  if (applications.length === 0) throw notWired(output, 'argocd', 'argoCd');
  const conditions = ['jsonpath={.status.sync.status}=Synced', 'jsonpath={.status.health.status}=Healthy'];
  return {
    byHand: `commit and push ${output.path} and its lock, and apply ${output.path}/${ARGO_CD_FOLDER} if nothing does.`,
    commands: waitForWiring(applications.map(identityOf), conditions),
  };
}

function notWired(output: Output, engine: Engine, prop: string): HooklessError {
  return new HooklessError({
    place: '--engine',
    message: `${output.path} has no wiring for ${engine} that applies these objects`,
    fix: `put them in a Release of a GitOpsApp with "${prop}" on, or use --engine kubectl`,
  });
}

function waitForWiring(wiring: readonly Identity[], conditions: readonly string[]): string[] {
  return [
    ...wiring.flatMap((identity) => forAll('wait', [identity], '--for=create', TIMEOUT)),
    ...conditions.flatMap((condition) => forAll('wait', wiring, `--for=${condition}`, TIMEOUT)),
  ];
}

function withKubectl(output: Output, entries: readonly Entry[]): Actions {
  const ordered = inApplyOrder(entries, sharedReleaseOf(output));
  const commands: string[] = [];
  for (const [source, applied] of groupBy(ordered, (entry) => sourceFlag(output, entry))) {
    commands.push(kubectl('', 'apply', '--server-side', '--force-conflicts', source));
    commands.push(...waitUntilReady(applied.map(({ object }) => object)));
  }
  return { commands };
}

/** The shared release first, since the others need its Namespaces and CRDs. Then by release and wave. */
function inApplyOrder(entries: readonly Entry[], sharedRelease: string | undefined): Entry[] {
  const sorted = [...entries].sort(
    ({ position: a }, { position: b }) =>
      compareText(a.release ?? '', b.release ?? '') || (a.wave ?? 0) - (b.wave ?? 0),
  );
  if (sharedRelease === undefined) return sorted;
  const shared = sorted.filter(({ position }) => position.release === sharedRelease);
  const others = sorted.filter(({ position }) => position.release !== sharedRelease);
  return [...shared, ...others];
}

function sourceFlag({ path, isFile }: Output, { file, position }: Entry): string {
  if (position.release !== undefined) return `--kustomize=${path}/${waveFolder(position.release, position.wave!)}`;
  return isFile ? `--filename=${path}` : `--filename=${path}/${file}`;
}

function waitUntilReady(objects: readonly KubeObject[]): string[] {
  const externalSecrets = objects.filter((object) => isKind(object, 'ExternalSecret', 'external-secrets.io'));
  const workloads = objects.filter(hasRolloutStatus).map(identityOf);
  return [
    ...waitForCondition('Established', objects.filter(isCrd)),
    ...waitForCondition('Ready', externalSecrets),
    ...waitForCondition('Complete', objects.filter(isJob)),
    ...workloads.map((workload) => kubectl(workload.namespace, 'rollout', 'status', resource(workload), TIMEOUT)),
  ];
}

function waitForCondition(condition: string, objects: readonly KubeObject[]): string[] {
  return forAll('wait', objects.map(identityOf), `--for=condition=${condition}`, TIMEOUT);
}

function hasRolloutStatus(object: KubeObject): boolean {
  if (groupOf(object.apiVersion) !== 'apps' || object.kind === 'ReplicaSet') return false;
  return stringAt(object, 'spec', 'updateStrategy', 'type') !== 'OnDelete';
}
