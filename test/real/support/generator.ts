// Runs the generator as its pod would: the files of its ConfigMaps, its arguments, and its ServiceAccount's token.
import { copyFileSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../support/files';
import { ref } from './api';
import type { Cluster } from './cluster';
import { attempt, type RunResult } from './processes';

export interface GeneratorRun {
  /** How long it may wait. By default it makes one pass. */
  readonly waitSeconds?: number;
  /** Sets its clock forward. */
  readonly daysLater?: number;
  /** Kills it in place of this write, counted from 1. */
  readonly killAtWrite?: number;
}

const PRELOAD = `
import http from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
const { daysLater = 0, killAtWrite } = JSON.parse(process.env.TEST_RUN);
const now = Date.now;
Date.now = () => now() + Math.round(daysLater * 86_400_000);
const request = http.request;
let writes = 0;
http.request = (options) => {
  if (options.method !== 'GET' && ++writes === killAtWrite) process.kill(process.pid, 'SIGKILL');
  return request(options);
};
syncBuiltinESMExports();
`;

/** `workload` is one of the generator's Jobs or its CronJob. Its ConfigMaps and rights must have been applied. */
export async function runGenerator(cluster: Cluster, workload: any, run: GeneratorRun = {}): Promise<RunResult> {
  const { namespace } = workload.metadata;
  const pod = (workload.spec.jobTemplate ?? workload).spec.template.spec;
  const [{ command, args, env, volumeMounts }] = pod.containers;
  const root = mkdtempSync(join(cluster.dir, 'generator-'));
  for (const { name, mountPath } of volumeMounts) {
    const { configMap } = pod.volumes.find((volume) => volume.name === name);
    writeFiles(root + mountPath, (await cluster.api.get(ref('ConfigMap', namespace, configMap.name))).data);
  }
  const inRoot = (text: string) => (text.startsWith('/') ? root + text : text);
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, inRoot(value)]));
  writeFiles(variables.SERVICE_ACCOUNT_DIR, { token: await cluster.tokenFor(namespace, pod.serviceAccountName) });
  copyFileSync(cluster.caFile, join(variables.SERVICE_ACCOUNT_DIR, 'ca.crt'));
  writeFiles(root, { 'preload.mjs': PRELOAD });

  const { hostname, port } = new URL(cluster.url);
  const words = [...command.slice(1).map(inRoot), ...args, `--wait=${run.waitSeconds ?? 0}`];
  return attempt(process.execPath, ['--import', join(root, 'preload.mjs'), ...words], {
    env: {
      ...variables,
      KUBERNETES_SERVICE_HOST: hostname,
      KUBERNETES_SERVICE_PORT: port,
      TEST_RUN: JSON.stringify(run),
    },
  });
}
