// What the baseline level of the Pod Security Standards forbids, as of Kubernetes 1.34.
import { isCustomResource } from '../../../manifest/kinds';
import { field, fieldsAt, formatPath, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import { containersOf, podSpecsOf } from '../../../manifest/pods';
import { findScalars } from '../../../manifest/walk';

export interface Privilege {
  readonly what: string;
  /** Absent if the whole pod has it. */
  readonly container?: string;
}

const HOST_NAMESPACES = ['hostNetwork', 'hostPID', 'hostIPC'];
const DEFAULT_CAPABILITIES = [
  ...['AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE'],
  ...['SETFCAP', 'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT'],
];
const SELINUX_TYPES = ['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'];
const SAFE_SYSCTLS = [
  'kernel.shm_rmid_forced',
  'net.ipv4.ip_local_port_range',
  'net.ipv4.ip_local_reserved_ports',
  'net.ipv4.ip_unprivileged_port_start',
  'net.ipv4.ping_group_range',
  'net.ipv4.tcp_fin_timeout',
  'net.ipv4.tcp_keepalive_intvl',
  'net.ipv4.tcp_keepalive_probes',
  'net.ipv4.tcp_keepalive_time',
  'net.ipv4.tcp_rmem',
  'net.ipv4.tcp_syncookies',
  'net.ipv4.tcp_wmem',
];
const APPARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';
const HANDLERS = [
  ['livenessProbe'],
  ['readinessProbe'],
  ['startupProbe'],
  ['lifecycle', 'postStart'],
  ['lifecycle', 'preStop'],
];

export function privilegesOf(object: KubeObject): Privilege[] {
  const privileges: Privilege[] = [];
  for (const { spec, path } of podSpecsOf(object)) {
    privileges.push(...ofPod(spec).map((what) => ({ what })));
    const annotations = fieldsAt(object, ...path.slice(0, -1), 'metadata', 'annotations');
    for (const [key, profile] of Object.entries(annotations)) {
      if (!key.startsWith(APPARMOR_ANNOTATION) || /^(?:$|runtime\/default$|localhost\/)/.test(String(profile)))
        continue;
      privileges.push({ what: 'no AppArmor profile', container: key.slice(APPARMOR_ANNOTATION.length) });
    }
    for (const { container } of containersOf(spec)) {
      const name = stringAt(container, 'name');
      privileges.push(...ofContainer(container).map((what) => ({ what, container: name })));
    }
  }
  return isCustomResource(object) ? [...privileges, ...ofOperatorSettings(object)] : privileges;
}

/** Many operators take these under the pod's own names, with no list of containers beside them. */
function ofOperatorSettings(object: KubeObject): Privilege[] {
  const podPaths = podSpecsOf(object).map(({ path }) => path);
  const paths = findScalars(object.spec, (value) => value === true).map((path) => ['spec', ...path]);
  return paths
    .filter((path) => [...HOST_NAMESPACES, 'privileged'].includes(String(path.at(-1))))
    .filter((path) => !podPaths.some((pod) => pod.every((step, index) => step === path[index])))
    .map((path) => ({ what: formatPath(path) }));
}

function ofPod(spec: unknown): string[] {
  const found = HOST_NAMESPACES.filter((name) => field(spec, name) === true);
  found.push(...ofSecurityContext(field(spec, 'securityContext')));
  for (const sysctl of listAt(spec, 'securityContext', 'sysctls')) {
    const name = stringAt(sysctl, 'name') ?? '';
    if (!SAFE_SYSCTLS.includes(name)) found.push(`sysctl ${name}`);
  }
  const mounts = containersOf(spec).flatMap(({ container }) => listAt(container, 'volumeMounts'));
  const written = mounts.filter((mount) => field(mount, 'readOnly') !== true).map((mount) => field(mount, 'name'));
  for (const volume of listAt(spec, 'volumes')) {
    const path = stringAt(volume, 'hostPath', 'path');
    if (path === undefined) continue;
    found.push(written.includes(field(volume, 'name')) ? `hostPath ${path}` : readOnly(`hostPath ${path}`));
  }
  return found;
}

/** The lesser form of a privilege. */
export function readOnly(what: string): string {
  return `${what} (read-only)`;
}

function ofContainer(container: unknown): string[] {
  const found = ofSecurityContext(field(container, 'securityContext'));
  for (const port of listAt(container, 'ports')) {
    const hostPort = field(port, 'hostPort');
    if (hostPort) found.push(`hostPort ${String(hostPort)}`);
  }
  for (const handler of HANDLERS) {
    const host =
      stringAt(container, ...handler, 'httpGet', 'host') || stringAt(container, ...handler, 'tcpSocket', 'host');
    if (host) found.push(`a probe or hook that calls the host ${host}`);
  }
  return found;
}

function ofSecurityContext(context: unknown): string[] {
  const found: string[] = [];
  if (field(context, 'privileged') === true) found.push('privileged');
  if (field(context, 'windowsOptions', 'hostProcess') === true) found.push('hostProcess');
  for (const capability of listAt(context, 'capabilities', 'add').map(String)) {
    if (!DEFAULT_CAPABILITIES.includes(capability)) found.push(`capability ${capability}`);
  }
  if (field(context, 'procMount') === 'Unmasked') found.push('an unmasked /proc');
  if (field(context, 'seccompProfile', 'type') === 'Unconfined') found.push('no seccomp profile');
  if (field(context, 'appArmorProfile', 'type') === 'Unconfined') found.push('no AppArmor profile');
  for (const option of ['type', 'user', 'role']) {
    const value = stringAt(context, 'seLinuxOptions', option);
    const isAllowed = !value || (option === 'type' && SELINUX_TYPES.includes(value));
    if (!isAllowed) found.push(`SELinux ${option} ${value}`);
  }
  return found;
}
