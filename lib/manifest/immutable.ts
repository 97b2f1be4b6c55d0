import { isDeepStrictEqual } from 'node:util';
import { versionNames } from './crd-schema';
import {
  change,
  type Check,
  fixed,
  fixedOnceSet,
  fixedWhereGiven,
  type ImmutableChange,
  irremovable,
  when,
} from './immutable/check';
import { toOnDelete, toRecreate, volumeGetsSource } from './immutable/kept-defaults';
import { jobCompletions, jobTemplate, podSpec } from './immutable/pods-and-jobs';
import { claimShrinks, claimSource, emptyParameters, pickedForClaim, volumeSource } from './immutable/storage';
import { fieldsAt, type KubeObject, listAt, stringAt, typeOf } from './object';

export type { ImmutableChange };

/**
 * What stands in the way of applying `after` over `before`, two versions of one object.
 * Defaults are allowed for, so `before` may also come from a cluster.
 */
export function immutableChanges(before: KubeObject, after: KubeObject): ImmutableChange[] {
  const type = typeOf(after);
  return Object.hasOwn(CHECKS, type) ? CHECKS[type].flatMap((check) => check(before, after)) : [];
}

const immutableData: Check = (before, after) => {
  if (before.immutable !== true) return [];
  const changes: ImmutableChange[] = [];
  if (after.immutable !== true) changes.push(...change(before, after, ['immutable'], 'cannot be switched off'));
  if (!isDeepStrictEqual(storedData(before), storedData(after))) {
    changes.push({ path: ['data'], reason: 'cannot be changed once immutable is set' });
  }
  return changes.length > 0 ? changes : emptyData(after);
};

/** The server stores `{}` as nothing, and then takes every `{}` that is applied for a change. */
function emptyData(object: KubeObject): ImmutableChange[] {
  if (Object.keys(fieldsAt(object, 'stringData')).length > 0) return [];
  // A ConfigMap's `data` is `{}` by default.
  const key = object.kind === 'Secret' ? 'data' : 'binaryData';
  if (!isDeepStrictEqual(object[key], {})) return [];
  return [{ path: [key], reason: 'cannot be empty once immutable is set, but may be left out' }];
}

/** The API server folds a Secret's `stringData` into its `data`. */
function storedData(object: KubeObject): unknown {
  if (object.kind !== 'Secret') return [fieldsAt(object, 'data'), fieldsAt(object, 'binaryData')];
  const encoded = Object.entries(fieldsAt(object, 'stringData')).map(([key, value]) => [
    key,
    Buffer.from(String(value)).toString('base64'),
  ]);
  return { ...fieldsAt(object, 'data'), ...Object.fromEntries(encoded) };
}

const hasClusterIp = (object: KubeObject): boolean => stringAt(object, 'spec', 'type') !== 'ExternalName';
const isLoadBalancer = (object: KubeObject): boolean => stringAt(object, 'spec', 'type') === 'LoadBalancer';

function clusterIpOf(service: KubeObject): string | undefined {
  return stringAt(service, 'spec', 'clusterIP') || stringAt(service, 'spec', 'clusterIPs', 0);
}

const isHeadless = (service: KubeObject): boolean => clusterIpOf(service) === 'None';

/** The server gives a headless Service without a selector both families, unless a policy says otherwise. */
const singleFamily: Check = (before, after) => {
  const hasSelector = Object.keys(fieldsAt(before, 'spec', 'selector')).length > 0;
  const hasPolicy = [before, after].some((service) => stringAt(service, 'spec', 'ipFamilyPolicy') !== undefined);
  if (hasSelector || hasPolicy || listAt(after, 'spec', 'ipFamilies').length !== 1) return [];
  return [{ path: ['spec', 'ipFamilies'], reason: 'cannot have one family without "ipFamilyPolicy: SingleStack"' }];
};

const clusterIp: Check = (before, after) => {
  const was = clusterIpOf(before);
  const wanted = clusterIpOf(after);
  const wantedType = stringAt(after, 'spec', 'type') ?? 'ClusterIP';
  if (was === 'None' && !wanted && wantedType !== 'ClusterIP') {
    return change(before, after, ['spec', 'type'], 'cannot be changed for a headless Service');
  }
  if (!wanted || wanted === was) return [];
  const path = ['spec', 'clusterIP'];
  if (was) return change(before, after, path);
  return change(before, after, path, 'cannot differ from the address that the cluster gave it');
};

/** A CRD from a cluster lists every version that was ever stored. Otherwise only the present one is sure. */
const storedVersions: Check = (before, after) => {
  const stored = new Set([
    ...versionNames(before, 'storage'),
    ...listAt(before, 'status', 'storedVersions').map(String),
  ]);
  const lost = [...stored].filter((version) => !versionNames(after).includes(version));
  if (lost.length === 0) return [];
  return [{ path: ['spec', 'versions'], reason: `cannot lose ${lost.join(', ')} while objects may be stored in it` }];
};

const quotaScopes: Check = (before, after) => {
  const scopesOf = (quota: KubeObject): Set<unknown> => new Set(listAt(quota, 'spec', 'scopes'));
  return isDeepStrictEqual(scopesOf(before), scopesOf(after)) ? [] : change(before, after, ['spec', 'scopes']);
};

const secretType: Check = (before, after) =>
  (before.type || 'Opaque') === (after.type || 'Opaque') ? [] : change(before, after, ['type']);

const CHECKS: Readonly<Record<string, readonly Check[]>> = {
  'Deployment.apps': [fixed('spec.selector'), toRecreate, volumeGetsSource],
  'ReplicaSet.apps': [fixed('spec.selector'), volumeGetsSource],
  'DaemonSet.apps': [fixed('spec.selector'), volumeGetsSource],
  'StatefulSet.apps': [
    fixed('spec.selector'),
    fixed('spec.serviceName', ''),
    fixed('spec.podManagementPolicy', 'OrderedReady'),
    fixed('spec.volumeClaimTemplates'),
    toOnDelete,
    volumeGetsSource,
  ],
  'CronJob.batch': [volumeGetsSource],
  'Job.batch': [
    jobTemplate,
    fixedWhereGiven('spec.selector'),
    fixed('spec.completionMode', 'NonIndexed'),
    jobCompletions,
    ...['podFailurePolicy', 'successPolicy', 'backoffLimitPerIndex', 'managedBy'].map((name) => fixed(`spec.${name}`)),
  ],
  Pod: [podSpec],
  PersistentVolumeClaim: [
    claimShrinks,
    pickedForClaim('storageClassName'),
    pickedForClaim('volumeName'),
    fixed('spec.accessModes'),
    fixed('spec.volumeMode', 'Filesystem'),
    fixed('spec.selector'),
    fixed('spec.resources.limits'),
    claimSource,
  ],
  PersistentVolume: [
    volumeSource,
    fixed('spec.volumeMode', 'Filesystem'),
    fixedOnceSet('spec.nodeAffinity'),
    irremovable('spec.volumeAttributesClassName'),
  ],
  Service: [
    when((before, after) => hasClusterIp(before) && hasClusterIp(after), clusterIp),
    when((before, after) => isLoadBalancer(before) && isLoadBalancer(after), fixed('spec.loadBalancerClass')),
    when((before) => !isHeadless(before), fixedWhereGiven('spec.ipFamilies.0')),
    when(isHeadless, singleFamily),
    fixedWhereGiven('spec.healthCheckNodePort'),
  ],
  ConfigMap: [immutableData],
  Secret: [secretType, immutableData],
  ResourceQuota: [quotaScopes],
  'RoleBinding.rbac.authorization.k8s.io': [fixed('roleRef')],
  'ClusterRoleBinding.rbac.authorization.k8s.io': [fixed('roleRef')],
  'StorageClass.storage.k8s.io': [
    fixed('provisioner'),
    fixed('parameters'),
    emptyParameters,
    fixed('reclaimPolicy', 'Delete'),
    fixed('volumeBindingMode', 'Immediate'),
  ],
  'VolumeAttributesClass.storage.k8s.io': [fixed('driverName'), fixed('parameters')],
  'EndpointSlice.discovery.k8s.io': [fixed('addressType')],
  'ResourceClaim.resource.k8s.io': [fixed('spec')],
  'ResourceClaimTemplate.resource.k8s.io': [fixed('spec')],
  'CSIDriver.storage.k8s.io': [fixed('spec.attachRequired', true), fixed('spec.volumeLifecycleModes', ['Persistent'])],
  'PriorityClass.scheduling.k8s.io': [fixed('value'), fixed('preemptionPolicy', 'PreemptLowerPriority')],
  'IngressClass.networking.k8s.io': [fixed('spec.controller')],
  'RuntimeClass.node.k8s.io': [fixed('handler')],
  'CustomResourceDefinition.apiextensions.k8s.io': [fixed('spec.scope'), fixed('spec.names.kind'), storedVersions],
};
