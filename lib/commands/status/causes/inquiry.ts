import type { Identity, KubeObject } from '../../../manifest/object';
import { type Finding, unknown } from '../finding';
import type { ClusterView, Health, Unread } from '../model';

/** The ID for what shows no fault. Any other cause counts for more. */
export const STARTING = 'starting';

/** One search for a root cause. */
export interface Inquiry {
  readonly cluster: ClusterView;
  /** Why another object is not ready. It gives nothing if that is ready, or if the search has come through it. */
  follow(object: KubeObject): Promise<Finding[]>;
}

/** `what` is a plural, such as `the pods`. */
export function unreadable(object: KubeObject, what: string, { reason, message }: Unread): Finding {
  const isForbidden = reason === 'forbidden';
  return unknown('cannot-read', object, {
    message: `it is not ready, and ${isForbidden ? 'you may not read' : 'the cluster did not give'} ${what} that would say why`,
    evidence: [message],
    fix: isForbidden ? `ask for the right to list ${what}, or use another --context` : 'try again',
  });
}

/** The cause of another object, as the cause of one that needs it. */
export function reachedThrough(finding: Finding, link: string, waitsFor: Identity): Finding {
  return { ...finding, evidence: [link, ...finding.evidence], waitsFor };
}

const ORDER: readonly Health[] = ['stuck', 'unknown', 'progressing'];

/** The worst first. Replicas that fail alike count once. */
export function ranked(findings: readonly Finding[]): Finding[] {
  const distinct = findings.filter(
    (finding, index) =>
      findings.findIndex(({ id, message }) => id === finding.id && message === finding.message) === index,
  );
  return distinct.sort((a, b) => ORDER.indexOf(a.health) - ORDER.indexOf(b.health));
}

/** A command for the user to run, such as `kubectl describe pod web-0 -n shop`. */
export function kubectl(verb: string, { kind, metadata }: KubeObject): string {
  const command = `kubectl ${verb} ${kind.toLowerCase()}/${metadata.name}`;
  return metadata.namespace ? `${command} -n ${metadata.namespace}` : command;
}
