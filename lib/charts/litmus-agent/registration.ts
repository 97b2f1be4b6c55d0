import type { IPodSecurityContext } from 'kubernetes-models/v1/PodSecurityContext';
import type { GitOpsApp } from '../../constructs/gitops-app';
import type { Release } from '../../constructs/release';
import { mirrored, tagOf } from './images';
import { COMPONENTS, enabledComponents, LITMUS_ADMIN, namesOf } from './names';
import { placementOf, runsAsRoot, withDefaults } from './pod-options';
import { workflowConfigOf } from './programs';
import type { LitmusAgentProps, LitmusChaosCenter, LitmusRegistrar } from './props';
import { SETTING_FIELDS } from './registrar/checks';
import type { AgentLayout, RegistrarSettings } from './registrar/contract';
import { NODE_IMAGE } from '../../manifest/node-image';
import { Registrar } from './registrar/registrar';

/** The names of the registrar's configs become label values. Helm allows longer release names than this. */
const MAX_PREFIX = 63 - '-registrar-program'.length;

/** The registrar for an agent with these props. */
export function addRegistrar(release: Release, agent: LitmusAgentProps, chaosCenter: LitmusChaosCenter): Registrar {
  const { secret, caFrom } = chaosCenter;
  // An unknown key got a warning, and stays out of the committed config.
  const settings: RegistrarSettings = Object.fromEntries(
    Object.entries(chaosCenter).filter(([name]) => Object.hasOwn(SETTING_FIELDS, name)),
  );
  const options = withDefaults<LitmusRegistrar>(agent, agent.registrar ?? {});
  const { runAsUser, podMonitor, tolerations: _tolerations, imagePullSecrets: _secrets, ...plain } = options;
  const app = release.node.root as Partial<GitOpsApp>;
  return new Registrar(release, 'registrar', {
    ...plain,
    ...placementOf(release, options),
    name: options.name ?? `${release.releaseName.slice(0, MAX_PREFIX).replace(/-+$/, '')}-registrar`,
    image: options.image ?? mirrored(NODE_IMAGE, agent.registryMirror),
    podSecurityContext: { ...userOf(runAsUser), runAsNonRoot: !runsAsRoot(options), ...options.podSecurityContext },
    podMonitor: podMonitor === true ? {} : podMonitor || undefined,
    secret,
    caFrom,
    settings: { ...settings, clusterId: settings.clusterId ?? app.cluster },
    agent: layoutOf(release.releaseName, agent),
    existing: agent.existing,
  });
}

/** What to put over the registrar's default user. */
function userOf(runAsUser: LitmusRegistrar['runAsUser']): IPodSecurityContext {
  if (runAsUser === 'platform') return { runAsUser: undefined, runAsGroup: undefined };
  return runAsUser === undefined ? {} : { runAsUser };
}

/** A tag such as `latest` tells none. */
function subscriberVersionOf(agent: LitmusAgentProps): string | undefined {
  if (agent.subscriber === false) return undefined;
  const tag = tagOf(COMPONENTS.subscriber.image, agent.subscriber?.image, agent);
  return /^v?(\d+\.\d+\.\d+)/.exec(tag)?.[1];
}

function layoutOf(release: string, agent: LitmusAgentProps): AgentLayout {
  // The subscriber waits for a ready pod of each of these, so one that is scaled to 0 is left out.
  const running = enabledComponents(agent).filter((key) => (agent[key] || {}).replicas !== 0);
  return {
    scope: agent.scope ?? 'cluster',
    serviceAccount: LITMUS_ADMIN,
    version: subscriberVersionOf(agent),
    pods: Object.fromEntries(running.map((key) => [key, namesOf(release, key, agent[key] || {}).selector])),
    workflowConfig: agent.workflowController === false ? undefined : workflowConfigOf(agent),
  };
}
