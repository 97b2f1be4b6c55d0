import { HooklessError } from '../../../base/problems';
import { identityOf } from '../../../manifest/object';
import type { Entry } from '../../../output/read/snapshot';
import type { Commits } from '../commits';
import { cannotRead, type Finding } from '../finding';
import type { ClusterView } from '../model';
import type { ClusterOutput, Stage } from '../stages';
import { ArgoCd } from './argo-cd';
import { applicationNotApplied } from './argo-cd-findings';
import { ObjectsAlone } from './objects-alone';
import type { Engine, EngineName } from './engine';
import { Flux } from './flux';
import { entryNotApplied } from './flux-entry';

export interface Surroundings {
  readonly output: ClusterOutput;
  readonly cluster: ClusterView;
  /** The cluster that has Argo CD's Applications. */
  readonly hub: ClusterView;
  readonly commits: Commits;
}

export interface Choice {
  readonly engine: Engine;
  /** Set if an engine may apply the output, and cannot be read. */
  readonly doubt?: Finding;
}

interface Presence {
  readonly isInstalled: boolean;
  /** Whether the cluster has any of the output's wiring. */
  readonly isWired: boolean;
  readonly doubt?: Finding;
}

/** The engine that has the output's wiring in the cluster, unless `--engine` names one. */
export async function chooseEngine(surroundings: Surroundings, named: EngineName | undefined): Promise<Choice> {
  const { output, cluster, hub } = surroundings;
  if (named) return { engine: engineNamed(named, surroundings) };
  const kustomizations = output.stages.flatMap(({ kustomization }) => kustomization ?? []);
  const applications = output.stages.flatMap(({ application }) => application ?? []);
  const [flux, argoCd] = await Promise.all([presenceOf(kustomizations, cluster), presenceOf(applications, hub)]);
  if (flux.isWired) {
    const engine = engineNamed('flux', surroundings);
    if (argoCd.isWired) engine.notes.add("the cluster has the output's Applications too; only one engine may apply it");
    return { engine };
  }
  if (argoCd.isWired) return { engine: engineNamed('argocd', surroundings) };

  const unwired = (stage: Stage): Finding | undefined => {
    if (flux.isInstalled && stage.kustomization) return entryNotApplied(output, []);
    return argoCd.isInstalled && stage.application ? applicationNotApplied(stage, output, []) : undefined;
  };
  const doubt = flux.doubt ?? argoCd.doubt;
  if (!doubt) return { engine: new ObjectsAlone(output, unwired) };
  const fix = `${doubt.fix}, or go by the objects alone with --engine none`;
  return { engine: new ObjectsAlone(output), doubt: { ...doubt, fix } };
}

function engineNamed(name: EngineName, { output, cluster, hub, commits }: Surroundings): Engine {
  if (name === 'none') return new ObjectsAlone(output);
  if (name === 'flux' && output.fluxEntry) return new Flux(output, cluster, commits);
  const hasApplications = output.stages.some(({ application }) => application);
  if (name === 'argocd' && hasApplications) return new ArgoCd(output, cluster, hub, commits);
  throw new HooklessError({
    place: '--engine',
    message: `the output has nothing for ${name}`,
    fix: 'drop the flag, or turn that engine on in the GitOpsApp',
  });
}

async function presenceOf(wiring: readonly Entry[], cluster: ClusterView): Promise<Presence> {
  const reads = await Promise.all(wiring.map(({ object }) => cluster.get(identityOf(object), object.apiVersion)));
  const doubts = reads.flatMap((read, index) =>
    read.ok || read.reason === 'no-such-kind' ? [] : cannotRead(wiring[index].object, read),
  );
  return {
    isInstalled: reads.some(({ ok }) => ok),
    isWired: reads.some((read) => read.ok && read.value !== undefined),
    doubt: doubts[0],
  };
}
