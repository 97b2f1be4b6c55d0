import { configure, type GitOpsApp, Manifest, Release } from 'cdk8s-hookless';
import type { Report } from '../../../../lib/commands/status/report/model';
import type { Fault } from '../../../node/status/faults';
import type { Cluster } from '../../support/cluster';

/** A release for each entry, in the namespace of its name. */
export function addReleases(app: GitOpsApp, releases: Record<string, Pick<Fault, 'objects'>>) {
  for (const [name, { objects }] of Object.entries(releases)) {
    const release = new Release(app, name, { namespace: name });
    // Synth would catch some of these faults before they reach a cluster.
    configure(release, { ignoreRules: ['missing-reference', 'job-deadline'] });
    for (const [index, object] of objects.entries()) new Manifest(release, String(index), object as any);
  }
}

/** Applies what the cluster has before the commit. */
export async function prepare(cluster: Cluster, faults: Record<string, Fault>) {
  for (const [namespace, { before = [] }] of Object.entries(faults)) {
    await cluster.createNamespace(namespace);
    for (const object of before as any[]) {
      const isClusterScoped = /^Cluster|Configuration$/.test(object.kind);
      await cluster.api.apply(isClusterScoped ? object : { ...object, metadata: { ...object.metadata, namespace } });
    }
  }
}

export function causesIn({ causes }: Report, release: string) {
  return causes.filter((cause) => cause.release === release);
}

/** A line for each fault whose release has not its cause, or has another too. */
export function misjudged(report: Report, faults: Record<string, Fault>): string[] {
  return Object.entries(faults).flatMap(([release, { cause, says }]) => {
    const causes = causesIn(report, release);
    const text = causes.flatMap(({ message, evidence, fix }) => [message, ...evidence, fix]).join('\n');
    const isRight = causes.length === 1 && causes[0].id === cause && says.test(text);
    return isRight ? [] : `${release}: ${JSON.stringify(causes)}`;
  });
}
