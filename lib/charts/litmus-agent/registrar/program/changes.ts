import type { AgentLayout, Labels } from '../contract';
import { parseJson } from '../../../../programs/kit/http';
import { selectorOf } from './kube';
import { type AgentObjects, type Component, type Filled, pendingRestarts, REGISTRATION, RESTART_PENDING } from './objects';
import type { Settings } from './settings';
import { flatWorkflowConfig, scalar, unreadableWorkflowConfig, wantedWorkflowDefaults } from './workflow-config';

/** Git's and the Secret's side of what the objects should hold. */
export interface Intent {
  readonly settings: Settings;
  readonly agent: AgentLayout;
  readonly apiServerHost: string;
}

/** ChaosCenter's side. */
export interface Identity {
  readonly id: string;
  readonly project: string;
  readonly environment: string;
  readonly name: string;
  readonly accessKey: string;
  readonly version: string;
  readonly startTime: string;
}

/** One write. It holds only the keys that differ; `null` removes one. */
export interface Change {
  readonly object: Filled;
  readonly data: Readonly<Record<string, string | null>>;
  readonly annotations: Labels;
}

type Wanted = Readonly<Record<string, string | undefined>>;

/** To the agent, an empty value and a missing key are the same. */
function differing(found: Labels, wanted: Wanted): Record<string, string | null> {
  const entries = Object.entries(wanted).filter(([key, value]) => (found[key] ?? '') !== (value ?? ''));
  return Object.fromEntries(entries.map(([key, value]) => [key, value ?? null]));
}

function change(object: Filled, data: Change['data'], restarts: readonly Component[], annotations: Labels = {}): Change[] {
  if (Object.keys(data).length === 0 && Object.keys(annotations).length === 0) return [];
  // In the same write as the data: after a crash, nothing else would show that a restart is due.
  const pending = [...new Set([...pendingRestarts(object), ...restarts])].sort().join(',');
  return [{ object, data, annotations: pending ? { ...annotations, [RESTART_PENDING]: pending } : annotations }];
}

/** The event-tracker reads `liveKey` afresh each time, but needs it to be there when it starts. */
function readersOf(object: Filled, data: Change['data'], liveKey: string): Component[] {
  const keys = Object.keys(data);
  if (keys.length === 0) return [];
  return keys.length === 1 && keys[0] === liveKey && object.data[liveKey] ? ['subscriber'] : ['subscriber', 'eventTracker'];
}

function secretChange(
  secret: Filled, { settings, apiServerHost }: Intent, { id, project, environment, name, accessKey }: Identity,
): Change[] {
  const { httpProxy, httpsProxy, noProxy } = settings;
  const data = differing(secret.data, {
    INFRA_ID: id,
    ACCESS_KEY: accessKey,
    // Here because a proxy's address may hold a password. The agent's Kubernetes client obeys these too.
    HTTP_PROXY: httpProxy,
    HTTPS_PROXY: httpsProxy,
    NO_PROXY: httpProxy || httpsProxy ? [noProxy, apiServerHost].filter(Boolean).join(',') : undefined,
  });
  const registration = JSON.stringify({ id, project, environment, name });
  const annotations: Labels = secret.annotations[REGISTRATION] === registration ? {} : { [REGISTRATION]: registration };
  return change(secret, data, readersOf(secret, data, 'ACCESS_KEY'), annotations);
}

function configChange(config: Filled, { settings, agent }: Intent, { version, startTime }: Identity): Change[] {
  const { subscriber, ...siblings } = agent.pods;
  const data = differing(config.data, {
    SERVER_ADDR: settings.queryUrl,
    INFRA_SCOPE: agent.scope,
    COMPONENTS: `DEPLOYMENTS: ${JSON.stringify(Object.values(siblings).filter(Boolean).map(selectorOf).sort())}\n`,
    VERSION: version,
    START_TIME: startTime,
    // Anything else makes the subscriber confirm again, which replaces the key.
    IS_INFRA_CONFIRMED: 'true',
    SKIP_SSL_VERIFY: String(settings.skipTlsVerify ?? false),
    CUSTOM_TLS_CERT: settings.caCertificate && Buffer.from(settings.caCertificate).toString('base64'),
  });
  return change(config, data, readersOf(config, data, 'IS_INFRA_CONFIRMED'));
}

function workflowChange(workflow: Filled | undefined, { agent }: Intent, { id }: Identity): Change[] {
  if (!workflow || !agent.workflowConfig) return [];
  const flat = flatWorkflowConfig(workflow.data);
  if (!flat) throw unreadableWorkflowConfig(workflow.ref.name);
  const wanted = { instanceID: id, containerRuntimeExecutor: agent.workflowConfig.containerRuntimeExecutor };
  const stale = Object.entries(wanted).filter(([key, value]) => scalar(flat[key]) !== value);
  const mixed = 'config' in workflow.data && Object.keys(workflow.data).length > 1;
  const workflowDefaults = wantedWorkflowDefaults(flat.workflowDefaults, agent.workflowConfig.workflowDefaults);
  if (stale.length === 0 && !mixed && workflowDefaults === flat.workflowDefaults) return [];
  const data = differing(workflow.data, { executor: 'imagePullPolicy: IfNotPresent\n', ...flat, ...Object.fromEntries(stale), workflowDefaults });
  return change(workflow, 'config' in workflow.data ? { ...data, config: null } : data, ['workflowController']);
}

/** The writes that bring the objects in line, the Secret's first. */
export function changesFor(objects: AgentObjects, intent: Intent, identity: Identity): Change[] {
  return [
    ...secretChange(objects.secret, intent, identity),
    ...configChange(objects.config, intent, identity),
    ...workflowChange(objects.workflow, intent, identity),
  ];
}

/** Whether the objects are whole and were written for these settings: all that can be known without ChaosCenter. */
export function isRegistered(objects: AgentObjects, intent: Intent): boolean {
  const noted = parseJson(objects.secret.annotations[REGISTRATION] ?? '') as Partial<Identity> | null | undefined;
  const { ACCESS_KEY: accessKey } = objects.secret.data;
  const { VERSION: version, START_TIME: startTime } = objects.config.data;
  if (!noted?.id || !noted.project || !noted.environment || !noted.name || !accessKey || !version || !startTime) return false;
  if (objects.workflow && !flatWorkflowConfig(objects.workflow.data)) return false;
  const { infraId, projectId = noted.project, environmentId = noted.environment, name } = intent.settings;
  const record = infraId
    ? { id: infraId, environment: noted.environment, name: noted.name }
    : { id: noted.id, environment: environmentId, name };
  return changesFor(objects, intent, { ...record, project: projectId, accessKey, version, startTime }).length === 0;
}
