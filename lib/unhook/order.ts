import { groupBy } from '../collections';
import { ARGO, withAnnotations } from '../manifest/annotations';
import { compareStages } from '../manifest/hooks';
import { isCrd, isPassive } from '../manifest/kinds';
import type { Item } from './model';

/** Whether the object is ready as soon as it is applied, so that no wave has to wait for it. */
const isInstant = ({ object }: Item): boolean => isPassive(object) && !isCrd(object) && object.kind !== 'ExternalSecret';

/** Writes phases and weights as `sync-wave` annotations. Synth keeps their order, and brings forward what each object needs. */
export function withWaves(items: readonly Item[]): Item[] {
  const stages = [...groupBy(items, ({ stage }) => `${stage.phase} ${stage.weight}`).values()]
    .sort(([a], [b]) => compareStages(a.stage, b.stage));
  const ordinary = [0, ...stages.flatMap(([{ stage }]) => (stage.phase === 'main' ? stage.weight : []))].sort((a, b) => a - b);

  const waves = new Map<Item, number>();
  for (const phase of ['pre', 'post']) {
    // Each wave can add half a minute to a Flux commit, so accounts, Roles and configs share that of the next hook.
    const tiers: Item[][][] = [[]];
    for (const members of stages.filter(([{ stage }]) => stage.phase === phase)) {
      tiers[tiers.length - 1].push(members);
      if (!members.every(isInstant)) tiers.push([]);
    }
    const first = phase === 'pre' ? ordinary[0] - tiers.length : ordinary[ordinary.length - 1] + 1;
    tiers.forEach((tier, index) => tier.flat().forEach((item) => waves.set(item, first + index)));
  }
  return items.map((item) => {
    const wave = waves.get(item) ?? (item.hook ? item.stage.weight : undefined);
    return wave === undefined ? item : { ...item, object: withAnnotations(item.object, { [ARGO.wave]: String(wave) }) };
  });
}
