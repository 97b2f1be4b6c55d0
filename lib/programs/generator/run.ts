import { setTimeout as sleep } from 'node:timers/promises';
import type { ObjectRef } from '../../synth/generator/contract';
import { Conflict } from '../kit/api-server';
import { Failure } from '../kit/failure';
import { describe } from './cluster';
import { pass, type Run } from './pass';

const MAX_PAUSE_MS = 5000;

/** Passes until nothing is left to wait for, or the time is up. It gives whether the first came true. */
export async function settle(run: Run, seconds: number): Promise<boolean> {
  const deadline = Date.now() + seconds * 1000;
  for (let attempt = 0; ; attempt++) {
    const waits = await tryPass(run);
    if (waits.length === 0) return true;
    for (const line of waits) run.log.note(line);
    run.log.endPass();
    if (Date.now() >= deadline) return false;
    // Uneven, so that two runs fall out of step.
    await sleep(Math.min(MAX_PAUSE_MS, 100 * 2 ** attempt) * (0.5 + Math.random() / 2));
  }
}

async function tryPass(run: Run): Promise<string[]> {
  try {
    return await pass(run, Date.now());
  } catch (error) {
    if (error instanceof Conflict) return ['an object changed while this run was at work, so it starts again'];
    if (error instanceof Failure) return [error.message];
    throw error;
  }
}

/** A Job that has failed stays so, and blocks its wave. Once it is gone, the next sync makes it again. */
export async function deleteFailedJobs(names: readonly string[], { config, cluster, log }: Run): Promise<void> {
  for (const name of names) {
    const ref: ObjectRef = { kind: 'Job', namespace: config.namespace, name };
    const job = await cluster.get(ref);
    if (!job?.status?.conditions?.some(({ type, status }) => type === 'Failed' && status === 'True')) continue;
    await cluster.delete(ref);
    log.did(`deleted the failed ${describe(ref)}, so that the next sync runs it again`);
  }
}
