import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { inClusterServer } from '../../../../programs/kit/api-server';
import type { RegistrarConfig, RegistrarEnv } from '../contract';
import { healthListener } from './health';
import { Kube } from './kube';
import { Lease } from './lease';
import { Log } from '../../../../programs/kit/log';
import { loadSettings } from './mounts';
import { Reconciler } from './reconciler';

async function main(env: RegistrarEnv & NodeJS.ProcessEnv): Promise<void> {
  const config = JSON.parse(readFileSync(env.CONFIG_FILE, 'utf8')) as RegistrarConfig;
  const kube = new Kube(env.POD_NAMESPACE, inClusterServer(env), env.SERVICE_ACCOUNT_DIR, config.timeoutSeconds);
  const log = new Log((line) => process.stdout.write(line));
  const stop = new AbortController();
  // As process 1 of a container, Node ignores a signal that it has no handler for.
  for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => stop.abort());

  const reconciler = new Reconciler({
    config,
    kube,
    log,
    // Well beyond the time limit of the call that it guards.
    lease: new Lease(kube, config.leaseName, env.POD_NAME, Math.ceil(config.timeoutSeconds * 3)),
    stopping: stop.signal,
    loadSettings: () => loadSettings(config, env),
  });

  const health = createServer(healthListener(reconciler)).listen(Number(env.HEALTH_PORT), env.POD_IP);

  let failures = 0;
  while (!stop.signal.aborted) {
    const settled = await reconciler.pass();
    failures = settled ? 0 : failures + 1;
    const seconds = settled ? config.intervalSeconds : Math.min(config.intervalSeconds, 2 ** failures);
    await sleep(seconds * 1000, undefined, { signal: stop.signal }).catch(() => undefined);
  }
  health.close().closeAllConnections();
  log.did('stopped');
}

void main(process.env as RegistrarEnv);
