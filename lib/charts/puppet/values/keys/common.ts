/* eslint-disable @typescript-eslint/explicit-function-return-type -- the inferred types are the schema */
import type { IDeploymentStrategy } from 'kubernetes-models/apps/v1/DeploymentStrategy';
import type { IIngressTLS } from 'kubernetes-models/networking.k8s.io/v1/IngressTLS';
import type { INetworkPolicyEgressRule } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyEgressRule';
import type { INetworkPolicyIngressRule } from 'kubernetes-models/networking.k8s.io/v1/NetworkPolicyIngressRule';
import type { IContainer } from 'kubernetes-models/v1/Container';
import { field, formats, key, Key, type NameFormat } from '../../../../chart-kit';
import type { PuppetRollout } from '../../props';
import type { ChartImage } from '../flavors';

export const REMOVE = 'remove it';

/** A key whose default has changed between releases of the chart: any of `defaults` counts as untouched. */
export function anyDefault<T>(base: Key<T>, defaults: readonly unknown[]): Key<T> {
  return new Key(base.type, base.chartDefault, base.description, (value, path, context) =>
    typeof value !== 'object' && defaults.map(String).includes(String(value))
      ? base.chartDefault
      : base.read(value, path, context),
  );
}

/** A number that `null` or 0 turns off. */
export function limit(chartDefault: number, description: string): Key<number> {
  const base = key.integer(chartDefault, description);
  return new Key(base.type, chartDefault, description, (value, path, context) => base.read(value ?? 0, path, context));
}

/** The name of an object. A wrong one is not shown: it may be the secret that was meant to go into that object. */
export function objectName(description = '', format: NameFormat = formats.DNS_SUBDOMAIN): Key<string> {
  const base = key.secret('', description);
  return new Key('name', '', description, (value, path, context) => {
    const name = base.read(value, path, context);
    if (name === '' || (name.length <= format.max && format.pattern.test(name))) return name;
    context.fail(path, 'is not a valid name', `use up to ${format.max} ${format.advice}`);
    return '';
  });
}

export const port = (chartDefault: number, description: string) =>
  key.integer(chartDefault, description, { min: 1, max: 65535 });
export const pullPolicy = () =>
  key.oneOf(['IfNotPresent', 'Always', 'Never'], 'IfNotPresent', 'When the image is pulled.');
export const resources = () => key.resources({}, 'Requests and limits. Without them, requests that fit the image.');
export const containers = (description: string) =>
  key.checkedBy('v1/Container', key.objects<IContainer>([], description));
export const fqdns = (whose: string) => ({
  alternateServerNames: key.text('', `More names for ${whose}, with commas between.`),
});

export function updateStrategy(type: 'RollingUpdate' | 'Recreate'): Key<NonNullable<PuppetRollout['updateStrategy']>> {
  const base = key.checkedBy(
    'apps/v1/DeploymentStrategy',
    key.object<IDeploymentStrategy>({ type }, '`Recreate` becomes a rolling update with no surge.'),
  );
  return new Key<NonNullable<PuppetRollout['updateStrategy']>>(
    base.type,
    base.chartDefault,
    base.description,
    (value, path, context) =>
      field(value, 'type') === 'OnDelete' ? { type: 'OnDelete' } : base.read(value, path, context),
  );
}

export function image(chartDefault: ChartImage) {
  return {
    image: key.text(chartDefault.image, 'The repository.'),
    tag: key.text(chartDefault.tag, 'The tag, which may end in `@sha256:...`.'),
  };
}

/** Keys that the chart runs through `tpl`, and that default to those in `global.<name>`. */
export function templatedImage(name: string) {
  const from = (part: string) =>
    key.text(`{{ .Values.global.${name}.${part} }}`, 'Text, in which `{{ .Values.a.b }}` is filled in.');
  return { image: from('image'), tag: from('tag'), imagePullPolicy: from('imagePullPolicy') };
}

export function environment(chartDefault: Record<string, string> = {}) {
  return {
    extraEnv: key.textMap(
      chartDefault,
      'Variables: see [Environment variables](puppet-values.md#environment-variables).',
    ),
    extraEnvSecret: objectName('A Secret whose keys become variables, spelt as they are.'),
  };
}

export function workloadMetadata() {
  return {
    extraLabels: key.textMap({}, 'Labels on the objects and pods.'),
    annotations: key.textMap({}, 'Annotations on the workload.'),
    podAnnotations: key.textMap({}, 'Annotations on the pods.'),
  };
}

export function claimSettings(size = '', accessModes: 'ReadWriteOnce'[] = []) {
  const fallback = size === '' ? ' Otherwise from `storage`.' : '';
  const mode = key.oneOf(['ReadWriteOnce', 'ReadWriteMany', 'ReadWriteOncePod', 'ReadOnlyMany'], 'ReadWriteOnce');
  return {
    size: key.text(size, `The size.${fallback}`),
    storageClass: key.text('', `The class; \`-\` is the empty class.${fallback}`),
    accessModes: key.listOf(
      mode,
      accessModes,
      `Pods that share a ReadWriteOnce volume are kept on one node.${fallback}`,
    ),
    annotations: key.textMap({}, `Annotations.${fallback}`),
  };
}

export const claim = () => ({
  existingClaim: objectName('A PersistentVolumeClaim to use in place of making one.'),
  ...claimSettings(),
});

export function service() {
  return {
    type: key.oneOf(['ClusterIP', 'NodePort', 'LoadBalancer'], 'ClusterIP', "The Service's type."),
    annotations: key.textMap({}, 'Annotations on the Service.'),
    labels: key.textMap({}, 'Labels on the Service.'),
    loadBalancerIP: key.text('', 'For a LoadBalancer.'),
  };
}

export function ingress() {
  return {
    enabled: key.flag(false, 'Makes an Ingress.'),
    hosts: key.listOf(key.text(''), [], 'Each is `host` or `host/path`.'),
    ingressClassName: key.text('', "The Ingress's class."),
    pathType: key.oneOf(['ImplementationSpecific', 'Prefix', 'Exact'], 'ImplementationSpecific', 'How paths match.'),
    tls: key.checkedBy('networking.k8s.io/v1/IngressTLS', key.objects<IIngressTLS>([], "The Ingress's `tls`.")),
    annotations: key.textMap({}, 'Annotations on the Ingress.'),
    extraLabels: key.textMap({}, 'Labels on the Ingress.'),
  };
}

export function networkPolicy(clientPort: number) {
  return {
    enabled: key.flag(false, 'Makes a NetworkPolicy that allows what the stack needs.'),
    policyTypes: key.listOf(
      key.oneOf(['Ingress', 'Egress'], 'Ingress'),
      ['Egress', 'Ingress'],
      'The directions that it limits.',
    ),
    additionnalIngressRules: key.checkedBy(
      'networking.k8s.io/v1/NetworkPolicyIngressRule',
      key.objects<INetworkPolicyIngressRule>(
        [{ from: [{ namespaceSelector: {} }], ports: [{ port: clientPort }] }],
        'Who else may connect. By default, any pod of the cluster.',
      ),
    ),
    additionnalEgressRules: key.checkedBy(
      'networking.k8s.io/v1/NetworkPolicyEgressRule',
      key.objects<INetworkPolicyEgressRule>([], 'Where else the pods may connect.'),
    ),
  };
}

export function serviceAccount() {
  return {
    enabled: key.flag(
      false,
      'Runs the pods as the ServiceAccount that the chart names. Otherwise each component has its own.',
    ),
    create: key.flag(false, 'Makes that ServiceAccount.'),
    accountName: objectName("The ServiceAccount's name."),
    annotations: key.textMap({}, 'Annotations on the ServiceAccount.'),
  };
}

/** The chart's Roles grant only the use of a PodSecurityPolicy. */
export function podSecurityPolicy() {
  const gone = () =>
    key.noEffect(
      { create: false },
      'Kubernetes no longer has PodSecurityPolicy, and every pod passes "restricted"',
      REMOVE,
    );
  return { rbac: gone(), psp: gone() };
}

export const restricted = (chartDefault: unknown) =>
  key.noEffect(
    chartDefault,
    'every container has the "restricted" security context',
    'remove it; set the user in global.securityContext',
  );

export const UNPRIVILEGED = { runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: { drop: ['all'] } };

/** The context of a container that the chart starts as root, with these capabilities under both spellings. */
export function rootContext(capabilities: readonly string[]) {
  const add = [...capabilities.map((name) => `CAP_${name}`), ...capabilities];
  return {
    runAsUser: key.integer(undefined, "The pod's user. Root is not used."),
    runAsGroup: key.integer(undefined, "The pod's group. OpenVox images keep group 0."),
    runAsNonRoot: restricted(true),
    allowPrivilegeEscalation: restricted(false),
    capabilities: restricted({ drop: ['all'], add }),
    seccompProfile: restricted({ type: 'RuntimeDefault' }),
    readOnlyRootFilesystem: restricted(false),
    privileged: restricted(false),
  };
}

export function customFiles(description: string) {
  return { enabled: key.flag(false, 'Uses the files.'), configmaps: key.textMap({}, description) };
}

export const unusedLabel = (name: string) => key.noEffect(name, 'no selector has this label', REMOVE);
