import type { IPodSpec, IVolume } from 'kubernetes-models/v1';
import { NODE_IMAGE } from '../../../manifest/node-image';
import { LIVE_PATH, READY_PATH, type RegistrarConfig } from './contract';
import type { RegistrarOptions } from './props';

export const PROGRAM_KEY = 'registrar.mjs';
export const CONFIG_KEY = 'config.json';
export const CA_KEY = 'ca.crt';

const PORT = 8080;
const ROOT = '/registrar';

export type RegistrarVolumes = Readonly<
  Record<'program' | 'config' | 'secret', Omit<IVolume, 'name'>> & { ca?: Omit<IVolume, 'name'> }
>;

export function registrarPod(
  account: string,
  volumes: RegistrarVolumes,
  config: RegistrarConfig,
  options: RegistrarOptions,
): IPodSpec {
  const { nodeSelector, tolerations, affinity, priorityClassName, imagePullSecrets } = options;
  const caFile: Record<string, string> = volumes.ca ? { CA_FILE: `${ROOT}/ca/${CA_KEY}` } : {};
  const values = {
    CONFIG_FILE: `${ROOT}/config/${CONFIG_KEY}`,
    SECRET_DIR: `${ROOT}/secret`,
    ...caFile,
    SERVICE_ACCOUNT_DIR: '/var/run/secrets/kubernetes.io/serviceaccount',
    HEALTH_PORT: String(PORT),
  };
  const fields = { POD_NAME: 'metadata.name', POD_NAMESPACE: 'metadata.namespace', POD_IP: 'status.podIP' };
  return {
    serviceAccountName: account,
    // Time to finish a call that changes something, and to hand the Lease back.
    terminationGracePeriodSeconds: Math.max(30, Math.ceil(config.timeoutSeconds * 2)),
    enableServiceLinks: false,
    nodeSelector,
    tolerations,
    affinity,
    priorityClassName,
    imagePullSecrets,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 1000,
      runAsGroup: 1000,
      seccompProfile: { type: 'RuntimeDefault' },
      ...options.podSecurityContext,
    },
    containers: [
      {
        name: 'registrar',
        image: options.image ?? NODE_IMAGE,
        imagePullPolicy: options.imagePullPolicy ?? 'IfNotPresent',
        command: ['node', `${ROOT}/program/${PROGRAM_KEY}`],
        env: [
          ...Object.entries(values).map(([name, value]) => ({ name, value })),
          ...Object.entries(fields).map(([name, fieldPath]) => ({ name, valueFrom: { fieldRef: { fieldPath } } })),
        ],
        ports: [{ name: 'health', containerPort: PORT, protocol: 'TCP' }],
        readinessProbe: { httpGet: { path: READY_PATH, port: 'health' }, periodSeconds: 3, timeoutSeconds: 3 },
        livenessProbe: { httpGet: { path: LIVE_PATH, port: 'health' }, periodSeconds: 30, timeoutSeconds: 5 },
        resources: options.resources ?? { requests: { cpu: '10m', memory: '64Mi' }, limits: { memory: '192Mi' } },
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
          ...options.securityContext,
        },
        volumeMounts: Object.keys(volumes).map((name) => ({ name, mountPath: `${ROOT}/${name}`, readOnly: true })),
      },
    ],
    volumes: Object.entries(volumes).map(([name, source]) => ({ name, ...source })),
  };
}
