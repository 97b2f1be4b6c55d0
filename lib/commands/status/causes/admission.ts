import type { KubeObject } from '../../../manifest/object';
import { type Finding, progressing, stuck } from '../finding';
import { conditionOf, showConditions } from './conditions';
import { historyOf, showEvent, standingWarning } from './events';
import { type Inquiry, STARTING } from './inquiry';
import { explainNeeds } from './missing';
import { explainWebhook } from './webhook';

interface Refusal {
  readonly pattern: RegExp;
  readonly id: string;
  readonly message: string;
  readonly fix: string;
}

const REFUSALS: readonly Refusal[] = [
  {
    pattern: /violates PodSecurity/,
    id: 'pod-security',
    message: "its pods break the namespace's Pod Security level",
    fix: "set the securityContext fields that are named, or lower the namespace's label pod-security.kubernetes.io/enforce",
  },
  {
    pattern: /(?:exceeded|failed|status unknown for|insufficient) quota/,
    id: 'quota',
    message: "its pods do not fit the namespace's ResourceQuota",
    fix: 'set or lower their requests and limits, or raise the quota; a rollout needs room for old and new pods at once',
  },
];

const OTHER: Omit<Refusal, 'pattern'> = {
  id: 'pod-refused',
  message: 'the API server refuses its pods',
  fix: "correct the pod's spec, or the policy that refuses it",
};

/** Why the API server takes no pod from a ReplicaSet, StatefulSet, DaemonSet or Job that is short of pods. */
export async function explainAdmission(owner: KubeObject, inquiry: Inquiry): Promise<Finding[]> {
  const evidence = await refusalOf(owner, inquiry);
  const [text] = evidence;
  if (!text) return [];

  const account = /error looking up service account [^/]+\/([^:]+):/.exec(text)?.[1];
  if (account) {
    const need = { group: '', kind: 'ServiceAccount', namespace: owner.metadata.namespace ?? '', name: account };
    const lacking = await explainNeeds(owner, [need], evidence, inquiry);
    if (lacking.length > 0) return lacking;
    const message = `ServiceAccount ${account} is there now, and the controller has yet to try again`;
    return [progressing(STARTING, owner, { message, fix: 'wait; its pauses grow to about 17 minutes' })];
  }

  const webhook = /failed calling webhook "([^"]+)"/.exec(text)?.[1];
  if (webhook) {
    const findings = await explainWebhook(webhook, inquiry);
    return findings.map((finding) => ({ ...finding, evidence: [...evidence, ...finding.evidence] }));
  }
  const { id, message, fix } = REFUSALS.find(({ pattern }) => pattern.test(text)) ?? OTHER;
  return [stuck(id, owner, { message, evidence, fix })];
}

async function refusalOf(owner: KubeObject, { cluster }: Inquiry): Promise<string[]> {
  const { events } = await historyOf(owner, cluster);
  const attempts = events.filter(({ reason }) => reason === 'FailedCreate' || reason === 'SuccessfulCreate');
  const failure = showEvent(standingWarning(attempts, ['SuccessfulCreate']));
  if (owner.kind !== 'ReplicaSet') return failure;
  // The condition says whether it still fails, but keeps the message of the first failure.
  const condition = conditionOf(owner, 'ReplicaFailure');
  if (condition?.status !== 'True') return [];
  return failure.length > 0 ? failure : showConditions(condition);
}
