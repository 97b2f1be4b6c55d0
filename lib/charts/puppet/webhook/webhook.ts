import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { INetworkPolicyEgressRule } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyEgressRule';
import type { IContainer } from 'kubernetes-models/v1/Container';
import type { IVolume } from 'kubernetes-models/v1/Volume';
import { shipped } from '../../../chart-kit';
import { compiles, type Component } from '../components';
import { SECRET_MODE } from '../containers';
import { imageOf, IMAGES } from '../images';
import { fromPods, toPods } from '../network-policy';
import { NO_SURGE, type SharedClaims } from '../placement';
import type { PuppetWebhookProps } from '../props';
import { addIngress, addService, targetsOf } from '../services';
import type { Stack } from '../stack';
import { addDeployment, podTemplateOf } from '../workload';
import { CALLS_PORT, HOOK_PORT, TOKEN_FILE, TOKEN_FOLDER } from './contract';

const PROGRAM_FOLDER = '/hookless/program';
const PROGRAM_FILE = 'webhook.mjs';

let bundle: string | undefined;

/**
 * How a pod that runs r10k learns of calls. It asks, so every replica is reached with no list of pods, no API access
 * and no open port beside a server.
 */
export function webhookClientOf({ components }: Stack): { url: string; egress: INetworkPolicyEgressRule } | undefined {
  const { webhook } = components;
  return webhook && { url: `http://${callsServiceOf(webhook)}:${CALLS_PORT}/`, egress: toPods(webhook, CALLS_PORT) };
}

export function addWebhook(stack: Stack, claims: SharedClaims, component: Component): void {
  const given = stack.props.code?.webhook as PuppetWebhookProps;
  const pod = {
    containers: [containerOf(stack, given)],
    volumes: volumesOf(stack, given),
    clientPorts: [HOOK_PORT, ...targetsOf(given.service?.extraPorts)],
    ingress: [fromPods(deployersOf(stack), CALLS_PORT)],
  };
  const template = podTemplateOf(stack, claims, component, { parts: [pod], user: { uid: 1000, groupZero: false } });
  // Two pods would give different answers, and each change of answer is a deploy.
  addDeployment(stack, component, { replicas: 1, strategy: NO_SURGE, template });

  const { port = HOOK_PORT, nodePort } = given.service ?? {};
  addService(
    stack,
    component,
    component.name,
    [{ name: 'http', port, targetPort: HOOK_PORT, nodePort }],
    given.service,
  );
  // Apart from the first, which may be a LoadBalancer.
  addService(stack, component, callsServiceOf(component), [
    { name: 'calls', port: CALLS_PORT, targetPort: CALLS_PORT },
  ]);
  addIngress(stack, component, component.name, { name: component.name, port }, given.ingress);
}

function callsServiceOf({ name }: Component): string {
  return `${name}-calls`;
}

function deployersOf({ props, components }: Stack): (Component | undefined)[] {
  if (components.r10k) return [components.r10k];
  return (['masters', 'compilers'] as const).filter((pool) => compiles(props, pool)).map((pool) => components[pool]);
}

function containerOf({ props }: Stack, given: PuppetWebhookProps): IContainer {
  const check = { httpGet: { path: '/', port: CALLS_PORT }, timeoutSeconds: 5 };
  return {
    name: 'webhook',
    ...imageOf(props, IMAGES.node, given.image),
    command: ['node', `${PROGRAM_FOLDER}/${PROGRAM_FILE}`],
    ports: [
      { name: 'http', containerPort: HOOK_PORT },
      { name: 'calls', containerPort: CALLS_PORT },
    ],
    readinessProbe: { ...check, periodSeconds: 5 },
    livenessProbe: { ...check, periodSeconds: 30 },
    resources: given.resources ?? { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '128Mi' } },
    securityContext: { readOnlyRootFilesystem: true },
    volumeMounts: [
      { name: 'program', mountPath: PROGRAM_FOLDER, readOnly: true },
      { name: 'token', mountPath: TOKEN_FOLDER, readOnly: true },
    ],
  };
}

function volumesOf(stack: Stack, { token }: PuppetWebhookProps): IVolume[] {
  bundle ??= shipped(readFileSync(join(__dirname, 'webhook.bundle.js'), 'utf8'));
  const secretName = stack.release.useSecret(token.secret);
  return [
    { name: 'program', configMap: { name: stack.revision('code-webhook-program', { [PROGRAM_FILE]: bundle }) } },
    { name: 'token', secret: { secretName, items: [{ key: token.key, path: TOKEN_FILE }], defaultMode: SECRET_MODE } },
  ];
}
