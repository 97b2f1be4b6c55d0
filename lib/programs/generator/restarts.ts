import { GENERATOR_ANNOTATION, type Restart } from '../../synth/generator/contract';
import { type Cluster, describe } from './cluster';
import type { Context } from './context';

/** One restart too many is better than none. */
const CLOCK_SKEW_MS = 60 * 60_000;

/** Rolls a workload whose certificates have changed since it last rolled. Few programs read theirs twice. */
export async function restartIfStale(workload: Restart, cluster: Cluster, { state, log }: Context): Promise<void> {
  const changedAt = Math.max(
    0,
    ...workload.presents.map((name) => state.values.get(name)?.replacedAt ?? 0),
    ...workload.trusts.map((name) => state.values.get(name)?.bundleGrewAt ?? 0),
  );
  if (changedAt === 0) return;
  const live = await cluster.get(workload);
  if (!live || Date.parse(live.metadata.creationTimestamp) > changedAt + CLOCK_SKEW_MS) return;

  const time = new Date(changedAt).toISOString();
  const lastTime = live.spec?.template?.metadata?.annotations?.[GENERATOR_ANNOTATION.renewed] ?? '';
  if (lastTime >= time) return;
  const annotations = { [GENERATOR_ANNOTATION.renewed]: time };
  await cluster.patch(workload, live, { spec: { template: { metadata: { annotations } } } });
  log.did(`restarted ${describe(workload)}, for its new certificates`);
}
