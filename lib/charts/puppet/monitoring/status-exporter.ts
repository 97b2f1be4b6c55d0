import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { IContainer } from 'kubernetes-models/v1/Container';
import type { IVolume } from 'kubernetes-models/v1/Volume';
import type { IVolumeMount } from 'kubernetes-models/v1/VolumeMount';
import { shipped } from '../../../chart-kit';
import { backupRecordOf, plansOf } from '../backup-plans';
import type { Component, ComponentKey } from '../components';
import { workAt } from '../containers';
import { imageOf, IMAGES } from '../images';
import { addMetricsService, statusExporterOf } from '../metrics';
import type { PodPart } from '../pod-part';
import { requests } from '../sizing';
import type { Stack } from '../stack';
import { STATUS, STATUS_MOUNT } from '../status';
import { FOLDERS, ROOT } from './contract';

const PROGRAM_MOUNT: IVolumeMount = { name: 'status-program', mountPath: `${ROOT}/program`, readOnly: true };
const PROGRAM_FILE = 'status.mjs';
const BACKUPS_MOUNT: IVolumeMount = { name: 'backup-status', mountPath: `${ROOT}/${FOLDERS.backups}`, readOnly: true };

/** The components that have the exporter. */
export const EXPORTING: readonly ComponentKey[] = ['masters', 'compilers', 'r10k', 'puppetDb'];

/** Where each keeps its certificates on its work volume. The keys are in another folder. */
const CERTIFICATES: Partial<Record<ComponentKey, string>> = {
  masters: 'puppet/ssl/certs',
  compilers: 'puppet/ssl/certs',
  puppetDb: 'ssl/certs',
};

let bundle: string | undefined;

export function statusServiceOf({ names }: Stack, key: ComponentKey): string {
  return `${names.full}-${key.toLowerCase()}-status`;
}

/** Serves what the pod's scripts have written, and when its certificates expire. A master's also tells of backups. */
export function statusPart(stack: Stack, component: Component): PodPart | undefined {
  const given = statusExporterOf(stack.props);
  if (!given || !EXPORTING.includes(component.key)) return undefined;
  const { port = 9141, scrapers = [{ namespaceSelector: {} }] } = given;
  bundle ??= shipped(readFileSync(join(__dirname, 'status.bundle.js'), 'utf8'));
  const program = { [PROGRAM_FILE]: bundle };
  const args = [String(port)];
  const mounts = [PROGRAM_MOUNT, { ...STATUS_MOUNT, readOnly: true }];
  const volumes: IVolume[] = [
    { name: PROGRAM_MOUNT.name, configMap: { name: stack.revision('status-program', program) } },
    STATUS,
  ];

  const certificates = CERTIFICATES[component.key];
  if (certificates) mounts.push(workAt(certificates, `${ROOT}/${FOLDERS.certificates}`, true));
  const record = backupRecordOf(stack);
  if (record && component.key === 'masters') {
    stack.addFilled('ConfigMap', record, stack.labels);
    args.push(...plansOf(stack.props).map(({ subject }) => subject));
    mounts.push(BACKUPS_MOUNT);
    // Optional, so that a master never waits for it.
    volumes.push({ name: BACKUPS_MOUNT.name, configMap: { name: record, optional: true } });
  }

  // No probes: they would take the server out of its Service along with the exporter.
  const container: IContainer = {
    name: 'status-exporter',
    ...imageOf(stack.props, IMAGES.node, given.image),
    command: ['node', `${PROGRAM_MOUNT.mountPath}/${PROGRAM_FILE}`, ...args],
    ports: [{ name: 'status', containerPort: port }],
    resources: given.resources ?? requests('10m', '64Mi'),
    securityContext: { readOnlyRootFilesystem: true },
    volumeMounts: mounts,
  };
  addMetricsService(stack, component, statusServiceOf(stack, component.key), 'status', port);
  return {
    containers: [container],
    volumes,
    ingress: [{ from: [...scrapers], ports: [{ protocol: 'TCP', port }] }],
  };
}
