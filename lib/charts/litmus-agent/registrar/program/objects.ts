import { type AgentLayout, type Labels, SUBSCRIBER_CONFIG, SUBSCRIBER_SECRET } from '../contract';
import { conceal } from '../../../../programs/kit/failure';
import type { Kube, Ref, Stored } from './kube';
import { flatWorkflowConfig, scalar } from './workflow-config';

/** On an object, from the write that changes it until these components have been restarted. */
export const RESTART_PENDING = 'hookless.dev/restart-pending';
/** On the Secret: which record its ID was last seen to be. It lets a new pod judge the agent without ChaosCenter. */
export const REGISTRATION = 'hookless.dev/registration';

export type Component = 'subscriber' | 'eventTracker' | 'workflowController';

/** One of the objects that the registrar fills, as read. */
export interface Filled {
  readonly ref: Ref;
  /** Undefined if it does not exist. */
  readonly stored?: Stored;
  /** Decoded. */
  readonly data: Labels;
  readonly annotations: Labels;
}

export interface AgentObjects {
  readonly secret: Filled;
  readonly config: Filled;
  readonly workflow?: Filled;
}

export function mapValues<T, U>(values: Readonly<Record<string, T>>, change: (value: T) => U): Record<string, U> {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, change(value)]));
}

export async function readObjects(kube: Kube, { workflowConfig }: AgentLayout): Promise<AgentObjects> {
  const read = async (ref: Ref): Promise<Filled> => {
    const stored = await kube.get(ref);
    const data = mapValues(stored?.data ?? {}, (value) => (ref.kind === 'Secret' ? Buffer.from(value, 'base64').toString() : value));
    return { ref, stored, data, annotations: stored?.metadata.annotations ?? {} };
  };
  const [secret, config, workflow] = await Promise.all([
    read({ kind: 'Secret', name: SUBSCRIBER_SECRET }),
    read({ kind: 'ConfigMap', name: SUBSCRIBER_CONFIG }),
    workflowConfig && read({ kind: 'ConfigMap', name: workflowConfig.name }),
  ]);
  conceal('stored access key', secret.data.ACCESS_KEY);
  return { secret, config, workflow };
}

export function localIdOf({ secret, workflow }: AgentObjects): string | undefined {
  return secret.data.INFRA_ID?.trim() || scalar(flatWorkflowConfig(workflow?.data ?? {})?.instanceID);
}

export function pendingRestarts({ annotations }: Filled): Component[] {
  return (annotations[RESTART_PENDING] ?? '').split(',').filter(Boolean) as Component[];
}
