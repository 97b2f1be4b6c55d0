import { groupBy } from '../../base/collections';
import { ARGO, HELM, withAnnotations } from '../../manifest/annotations';
import { isTest, type Phase } from '../../manifest/hooks';
import { compareText, isCrd, isJob, isPassive } from '../../manifest/kinds';
import type { Item } from './model';

/** Whether the object is ready as soon as it is applied, so that no wave has to wait for it. */
const isInstant = ({ object }: Item): boolean =>
  isPassive(object) && !isCrd(object) && object.kind !== 'ExternalSecret';

/** Writes phases and weights as `sync-wave` annotations. Synth keeps their order, and moves up what each needs. */
export function withWaves(items: readonly Item[]): Item[] {
  const mainWeights = items.filter(({ stage }) => stage.phase === 'main').map(({ stage }) => stage.weight);
  const firstMain = mainWeights.reduce((least, weight) => Math.min(least, weight), 0);
  const lastMain = mainWeights.reduce((most, weight) => Math.max(most, weight), 0);

  const numbers = new Map<Item, number>();
  const numberFrom = (first: number, waves: readonly Item[][]): void => {
    for (const [index, members] of waves.entries()) {
      for (const item of members) numbers.set(item, first + index);
    }
  };
  const before = wavesOfPhase(items, 'pre');
  numberFrom(firstMain - before.length, before);
  numberFrom(lastMain + 1, wavesOfPhase(items, 'post'));

  return items.map((item) => {
    const wave = numbers.get(item) ?? (item.hook ? item.stage.weight : undefined);
    return wave === undefined ? item : { ...item, object: withAnnotations(item.object, { [ARGO.wave]: String(wave) }) };
  });
}

/** The objects of one phase, a list for each wave. The last list may be empty. */
function wavesOfPhase(items: readonly Item[], phase: Phase): Item[][] {
  const members = items.filter(({ stage }) => stage.phase === phase);
  const byWeight = inKeyOrder(groupBy(members, ({ stage }) => stage.weight));
  const waves: Item[][] = [[]];
  for (const step of byWeight.flatMap(oneJobAtATime)) {
    for (const item of step) waves[waves.length - 1].push(item);
    // Each wave can add half a minute to a Flux commit, so ServiceAccounts, Roles and configs join the next hook's.
    if (!step.every(isInstant)) waves.push([]);
  }
  return waves;
}

/** Helm runs the Jobs of one weight in turn, by name, and a chart may count on that. Argo CD runs them together. */
function oneJobAtATime(members: readonly Item[]): Item[][] {
  const jobs = members
    .filter(({ object, hook }) => isJob(object) && hook?.key === HELM.hook && !isTest(object))
    .sort((a, b) => compareText(a.object.metadata.name, b.object.metadata.name));
  const turns = new Map(jobs.map((job, turn) => [job, turn]));
  return inKeyOrder(groupBy(members, (item) => turns.get(item) ?? 0));
}

function inKeyOrder(groups: ReadonlyMap<number, Item[]>): Item[][] {
  return [...groups].sort(([a], [b]) => a - b).map(([, items]) => items);
}
