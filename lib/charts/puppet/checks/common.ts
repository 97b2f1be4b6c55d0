import type { IContainer } from 'kubernetes-models/v1/Container';
import type { IServicePort } from 'kubernetes-models/v1/ServicePort';
import type { IVolume } from 'kubernetes-models/v1/Volume';
import type { IVolumeMount } from 'kubernetes-models/v1/VolumeMount';
import {
  type Fault,
  field,
  type FieldShapes,
  formats,
  is,
  nameFault,
  type NameFormat,
  type Rule,
  type Shape,
  withoutLogins,
  parseSchedule,
} from '../../../chart-kit';
import { isAddress } from '../identities';
import type {
  PuppetContainerOptions,
  PuppetEnvironment,
  PuppetGatewayReference,
  PuppetImage,
  PuppetImageContainerOptions,
  PuppetIngress,
  PuppetNetworkPolicy,
  PuppetPodOptions,
  PuppetProbes,
  PuppetProbeTiming,
  PuppetProgramImage,
  PuppetRollout,
  PuppetRunAs,
  PuppetSecretKey,
  PuppetService,
  PuppetServiceAccount,
  PuppetServiceMetadata,
  PuppetStorage,
  PuppetStorageDefaults,
  PuppetTlsRoute,
  PuppetWorkloadOptions,
} from '../props';
import { splitHost } from '../services';
import { mebibytesOf } from '../sizing';
import { HOST, QUANTITY, TAG, VARIABLE } from './formats';

// The shapes of the props that several components have.

const MAX_ID = 2 ** 31 - 1;

export const port = is.integer(1, 65_535);
/** A process without capabilities cannot listen below 1024. */
export const unprivilegedPort = is.integer(1024, 65_535);
export const objectName = is.named(formats.DNS_SUBDOMAIN);
export const secretKey = is.named(formats.DATA_KEY);
export const requiredSecret = is.required(is.secretRef, 'give SecretRef.existing(name) or an ExternalSecret');

export const schedule = is.where(is.text, (text) => {
  if (parseSchedule(text)) return undefined;
  return {
    message: `${JSON.stringify(text)} is no schedule`,
    fix: 'give five cron fields, a macro such as @hourly, or an interval such as "@every 90s"',
  };
});

/** Text by name: files, or settings. */
export function textsNamed(format: NameFormat): Shape<Readonly<Record<string, string>>> {
  return is.mapOf(is.text, is.named(format));
}

/** The images run only the files that end in .sh. Any other is of use only to a script that names it. */
export function* entrypointsAreRun(files: Readonly<Record<string, string>>): Generator<Fault> {
  const isScript = (name: string): boolean => name.endsWith('.sh');
  const scripts = Object.keys(files).filter(isScript);
  for (const name of Object.keys(files)) {
    const baseName = name.slice(name.indexOf('/') + 1);
    if (isScript(name) || scripts.some((script) => files[script].includes(baseName))) continue;
    yield {
      message: `"${name}" is mounted and never run, as the image runs only files that end in .sh`,
      fix: 'rename it, or call it from one that does',
      warning: true,
    };
  }
}

export function notEmpty(fix: string): Rule<readonly unknown[]> {
  return (list) => list.length === 0 && { message: 'is empty', fix };
}

export function exclusive<T>(prop: keyof T & string, other: keyof T & string): Rule<T> {
  return (value) => {
    if (value[prop] === undefined || value[other] === undefined) return undefined;
    return { prop, message: `cannot be given together with ${other}`, fix: 'remove one of them' };
  };
}

/** For a URL, or settings with URLs in them. Synth would refuse it too, but could not name the prop to use. */
export function noLogin(fix: string): Rule<unknown> {
  return (value) => {
    const text = JSON.stringify(value);
    return withoutLogins(text) !== text && { message: 'holds a password or token, and the output is committed', fix };
  };
}

const IMAGE_FIELDS: FieldShapes<PuppetImage> = {
  repository: is.named(formats.REPOSITORY),
  tag: is.named(TAG),
  digest: is.named(formats.DIGEST),
  pullPolicy: is.oneOf(['IfNotPresent', 'Always', 'Never']),
};

export const image = is.object<PuppetImage>(IMAGE_FIELDS);

export const programImage = is.object<PuppetProgramImage>({
  ...IMAGE_FIELDS,
  generation: is.oneOf(['voxpupuli', 'openvox-root', 'openvox-1001', 'openvox-64604']),
});

export const heap = is.where(is.named(QUANTITY), (size) => {
  if ((mebibytesOf(size) ?? 0) >= 64) return undefined;
  return { message: `${size} is too small for a JVM`, fix: 'give a size such as 512Mi or 2Gi' };
});

export const ENVIRONMENT_FIELDS: FieldShapes<PuppetEnvironment> = {
  env: is.mapOf(
    is.either(is.text, is.object<PuppetSecretKey>({ secret: requiredSecret, key: is.required(secretKey) })),
    is.named(VARIABLE),
  ),
  envFrom: is.listOf(is.secretRef),
};

export const CONTAINER_FIELDS: FieldShapes<PuppetContainerOptions> = {
  ...ENVIRONMENT_FIELDS,
  resources: is.freeForm(),
};

export const IMAGE_CONTAINER_FIELDS: FieldShapes<PuppetImageContainerOptions> = { ...CONTAINER_FIELDS, image };

const user = is.where(
  is.integer(0, MAX_ID),
  (id) => id === 0 && { message: 'is root, which no pod here needs or may be', fix: 'remove it' },
);

export const POD_FIELDS: FieldShapes<PuppetPodOptions> = {
  nodeSelector: is.textMap,
  affinity: is.freeForm(),
  tolerations: is.listOf(is.freeForm()),
  topologySpreadConstraints: is.listOf(is.freeForm()),
  priorityClassName: is.text,
  podAnnotations: is.textMap,
  helperResources: is.freeForm(),
  runAs: is.either(
    is.oneOf(['platform']),
    is.object<Exclude<PuppetRunAs, string>>({ user, group: is.integer(0, MAX_ID), fsGroup: is.integer(0, MAX_ID) }),
  ),
};

const mounts = is.listOf(is.freeForm<IVolumeMount>({ name: is.required(is.text), mountPath: is.required(is.text) }));
const containers = is.listOf(
  is.freeForm<IContainer>({
    name: is.required(is.text),
    ports: is.listOf(is.freeForm()),
    volumeMounts: mounts,
    securityContext: is.freeForm(),
  }),
);

export const WORKLOAD_FIELDS: FieldShapes<PuppetWorkloadOptions> = {
  ...POD_FIELDS,
  componentLabel: is.named(formats.LABEL_VALUE),
  labels: is.textMap,
  annotations: is.textMap,
  serviceAccount: is.object<PuppetServiceAccount>({
    name: objectName,
    create: is.flag,
    annotations: is.textMap,
    mountToken: is.flag,
  }),
  networkPolicy: is.either(
    is.flag,
    is.object<PuppetNetworkPolicy>({
      policyTypes: is.listOf(is.oneOf(['Ingress', 'Egress'])),
      clients: is.listOf(is.freeForm()),
      extraIngress: is.listOf(is.freeForm()),
      extraEgress: is.listOf(is.freeForm()),
    }),
  ),
  extraContainers: containers,
  extraInitContainers: containers,
  extraVolumes: is.listOf(is.freeForm<IVolume>({ name: is.required(is.text) })),
  extraVolumeMounts: mounts,
};

export const ROLLOUT_FIELDS: FieldShapes<PuppetRollout> = { updateStrategy: is.freeForm() };

/** The strategies of a Deployment and of a StatefulSet differ. */
export function strategySuitsKind(workload: PuppetRollout): Fault | undefined {
  const type = workload.updateStrategy?.type;
  const allowed = ['RollingUpdate', field(workload, 'kind') === 'StatefulSet' ? 'OnDelete' : 'Recreate'];
  if (!type || allowed.includes(type)) return undefined;
  const fix = `use one of: ${allowed.join(', ')}`;
  return { prop: 'updateStrategy.type', message: `cannot be ${JSON.stringify(type)}`, fix };
}

function probeTiming(maxSuccessThreshold: number): Shape<PuppetProbeTiming> {
  const fields = {
    initialDelaySeconds: is.integer(0),
    periodSeconds: is.integer(1),
    timeoutSeconds: is.integer(1),
    failureThreshold: is.integer(1),
    successThreshold: is.integer(1, maxSuccessThreshold),
  };
  return is.object<PuppetProbeTiming>(fields, { passesOnUnknown: true });
}

export const probes = is.object<PuppetProbes>({
  startup: probeTiming(1),
  readiness: probeTiming(Infinity),
  liveness: probeTiming(1),
});

const STORAGE_DEFAULTS_FIELDS: FieldShapes<PuppetStorageDefaults> = {
  size: is.named(QUANTITY),
  storageClass: is.text,
  accessModes: is.where(
    is.listOf(is.oneOf(['ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod', 'ReadOnlyMany'])),
    (modes) => {
      if (modes.some((mode) => mode !== 'ReadOnlyMany')) return undefined;
      return { message: 'has no mode that can write', fix: 'add ReadWriteOnce or ReadWriteMany' };
    },
  ),
  annotations: is.textMap,
  labels: is.textMap,
};

export const storageDefaults = is.object<PuppetStorageDefaults>(STORAGE_DEFAULTS_FIELDS);

export const storage = is.where(
  is.object<PuppetStorage>({ ...STORAGE_DEFAULTS_FIELDS, existingClaim: objectName, claimName: objectName }),
  exclusive('claimName', 'existingClaim'),
);

export const METADATA_FIELDS: FieldShapes<PuppetServiceMetadata> = { annotations: is.textMap, labels: is.textMap };

export const service = is.where(
  is.object<PuppetService>({
    ...METADATA_FIELDS,
    type: is.oneOf(['ClusterIP', 'NodePort', 'LoadBalancer']),
    port,
    nodePort: port,
    extraPorts: is.listOf(
      is.where(is.freeForm<IServicePort>(), ({ name }) => !name && { message: 'has no name', fix: 'name each port' }),
    ),
    clusterIP: is.text,
    loadBalancerIP: is.text,
    loadBalancerSourceRanges: is.listOf(is.text),
  }),
  propsSuitServiceType,
);

function* propsSuitServiceType(given: PuppetService): Generator<Fault> {
  const type = given.type ?? 'ClusterIP';
  const applies = {
    nodePort: type !== 'ClusterIP',
    loadBalancerIP: type === 'LoadBalancer',
    loadBalancerSourceRanges: type === 'LoadBalancer',
  };
  for (const [prop, isAllowed] of Object.entries(applies)) {
    if (isAllowed || !field(given, prop)) continue;
    yield { prop, message: `does not apply to a ${type} Service`, fix: 'set the type, or remove it' };
  }
}

const hosts = is.where(
  is.listOf(is.where(is.text, (entry) => nameFault(splitHost(entry).host, HOST))),
  notEmpty('list at least one host'),
);

export const ingress = is.object<PuppetIngress>({
  ...METADATA_FIELDS,
  hosts: is.required(hosts, 'list at least one host'),
  className: is.text,
  pathType: is.oneOf(['Prefix', 'Exact', 'ImplementationSpecific']),
  tls: is.listOf(is.freeForm()),
});

const routeHost = is.where(is.text, (host) => {
  if (!isAddress(host)) return nameFault(host.toLowerCase(), HOST);
  return { message: 'is an address, and TLS is routed by name', fix: 'give a host name' };
});

const gateway = is.object<PuppetGatewayReference>({
  name: is.required(objectName),
  namespace: is.named(formats.DNS_LABEL),
  sectionName: objectName,
  port,
  group: objectName,
  kind: is.text,
});

export const tlsRoute = is.object<PuppetTlsRoute>({
  ...METADATA_FIELDS,
  hosts: is.required(is.where(is.listOf(routeHost), notEmpty('list at least one')), 'list at least one host'),
  parentRefs: is.required(
    is.where(is.listOf(gateway), notEmpty('list at least one')),
    "name the Gateway: [{ name: 'edge' }]",
  ),
  version: is.oneOf(['v1', 'v1alpha3', 'v1alpha2']),
});
