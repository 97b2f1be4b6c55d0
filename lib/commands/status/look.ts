import { type Identity, isKind, type KubeObject, listAt, stringAt } from '../../manifest/object';
import { referencesOf } from '../../manifest/references';
import type { Connection } from './cluster/connect';
import { withoutSecretValues } from './cluster/secret-values';
import type { Commits } from './commits';
import { type Choice, chooseEngine } from './engines/choose';
import type { EngineName } from './engines/engine';
import type { ClusterView, Read } from './model';
import type { ClusterOutput, Stage } from './stages';
import { trace, type Traced } from './trace';

/** What to compare with what. */
export interface Question {
  readonly output: ClusterOutput;
  readonly wanted: readonly Stage[];
  readonly commits: Commits;
  readonly connection: Connection;
  /** Where Argo CD runs, if that is another cluster. */
  readonly hub?: Connection;
  readonly engine?: EngineName;
}

/** One look at the cluster. */
export interface Look extends Choice, Pick<Question, 'wanted' | 'connection' | 'hub'> {
  readonly traced: ReadonlyMap<Stage, Traced>;
  /** Those whose values may have found their way into the evidence. */
  readonly secrets: readonly KubeObject[];
}

export async function takeLook(question: Question): Promise<Look> {
  const { output, wanted, commits, connection } = question;
  const [cluster, hub] = await Promise.all([connection.open(), question.hub?.open()]);
  const choice = await chooseEngine({ output, cluster, hub: hub ?? cluster, commits }, question.engine);
  const traced = await trace(wanted, output, cluster, choice.engine);
  const troubled = [...traced.values()].filter(({ findings }) => findings.length > 0);
  const secrets = await Promise.all(troubled.map((each) => secretsAround(each, cluster)));
  return { ...choice, connection, hub: question.hub, wanted, traced, secrets: [...new Set(secrets.flat())] };
}

/** A stage's own Secrets, and those that its troubled objects use: a pod may log its password. */
async function secretsAround({ objects, findings, stage }: Traced, cluster: ClusterView): Promise<KubeObject[]> {
  const own = objects.flatMap(({ live }) => (live && isKind(live, 'Secret') ? live : []));
  // A webhook that refuses a Secret may quote it.
  const wanted = [...objects, ...findings]
    .flatMap(({ entry }) => entry?.object ?? [])
    .filter((object) => isKind(object, 'Secret'))
    .map(withoutSecretValues);
  const users = objects.filter(({ entry }) => findings.some((finding) => finding.entry?.key === entry.key));
  // A cause may lie in a pod that is not the output's, such as a webhook's.
  const pods = await Promise.all(findings.flatMap(({ object }) => (object.kind === 'Pod' ? cluster.get(object) : [])));
  const references = [...users.map(({ entry, live }) => live ?? entry.object), ...found(pods)].flatMap(referencesOf);
  const names = [...references, ...variableSources(stage)].filter(({ kind }) => kind === 'Secret');
  const reads = await Promise.all(
    names.map(({ namespace, name }) => cluster.get({ group: '', kind: 'Secret', namespace, name })),
  );
  return [...own, ...wanted, ...found(reads)];
}

function found(reads: readonly Read<KubeObject | undefined>[]): KubeObject[] {
  return reads.flatMap((read) => (read.ok && read.value ? read.value : []));
}

/** Flux's errors may quote what it has substituted. */
function variableSources({ kustomization }: Stage): Omit<Identity, 'group'>[] {
  const namespace = kustomization?.object.metadata.namespace ?? '';
  return listAt(kustomization?.object, 'spec', 'postBuild', 'substituteFrom').map((source) => ({
    kind: stringAt(source, 'kind') ?? '',
    namespace,
    name: stringAt(source, 'name') ?? '',
  }));
}
