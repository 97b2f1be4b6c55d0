import { append, getOrAdd } from '../../base/collections';
import { listSome } from '../../base/text';
import { logicalKey } from '../../manifest/logical-name';
import { describe, parseKey } from '../../manifest/object';
import { podSpecsOf } from '../../manifest/pods';
import type { Reason, SynthesizedRelease } from '../../synth/model';

/** One object's need of another. */
interface Need {
  readonly dependent: string;
  readonly reason: Reason;
}

/** Why an object is in its wave and no later. Keys are logical. */
export type Cause =
  /** An object of the next wave needs it ready; one of its own wave needs it to exist. */
  | ({ readonly type: 'ready' | 'exist' } & Need)
  /** It was needed this early once, and objects never move later. */
  | { readonly type: 'lock' }
  | { readonly type: 'last' };

interface Position {
  readonly wave: number;
  readonly workload: boolean;
}

export interface Placement extends Position {
  readonly key: string;
  readonly cause: Cause;
  /** The object at the end of its chain of `exist` causes; itself if its cause is another. */
  readonly root: string;
}

type PositionOf = (key: string) => Position;

/** Each object of a release with its cause, by wave. A config's revisions count as one object. */
export function explainWaves(release: SynthesizedRelease): Map<string, Placement> {
  const positions = positionsOf(release);
  const positionOf: PositionOf = (key) => positions.get(key) as Position;
  const readyCauses = readyCausesOf(release.reasons, positionOf);
  const existNeeds = new ExistNeeds(release.reasons, positionOf);
  const lastWave = release.waves.findLast(({ resources }) => resources.length > 0)?.number;
  const held = new Set(release.heldByLock);

  const placed = new Map<string, Placement>();
  /** Places these objects by their own cause, and below each whatever it needs to exist in its wave. */
  const placeFrom = (roots: readonly string[]): void => {
    const queue: Placement[] = [];
    const place = (key: string, cause: Cause, root: string): void => {
      if (placed.has(key)) return;
      const placement = { key, ...positionOf(key), cause, root };
      placed.set(key, placement);
      queue.push(placement);
    };
    for (const key of roots) {
      const isHeld = held.has(key) || positionOf(key).wave !== lastWave;
      place(key, readyCauses.get(key) ?? { type: isHeld ? 'lock' : 'last' }, key);
    }
    for (const { key: dependent, root } of queue) {
      for (const [key, reason] of existNeeds.take(dependent)) place(key, { type: 'exist', dependent, reason }, root);
    }
  };

  const keys = [...positions.keys()];
  const isWorkloadOnItsOwn = (key: string): boolean => {
    const { workload, wave } = positionOf(key);
    return workload && (readyCauses.has(key) || wave === lastWave || !existNeeds.needed.has(key));
  };
  // Workloads come first, since they are what a reader looks for.
  placeFrom(keys.filter(isWorkloadOnItsOwn));
  placeFrom(keys.filter((key) => readyCauses.has(key)));
  placeFrom(keys.filter((key) => !existNeeds.needed.has(key)));
  placeFrom(keys);
  return new Map(keys.map((key) => [key, placed.get(key) as Placement]));
}

function positionsOf({ waves }: SynthesizedRelease): Map<string, Position> {
  const positions = new Map<string, Position>();
  for (const { object, wave } of waves.flatMap(({ resources }) => resources)) {
    positions.set(logicalKey(object), { wave, workload: podSpecsOf(object).length > 0 });
  }
  return positions;
}

/** For each object that one in the next wave needs ready, that need. A firm one wins, and then a workload's. */
function readyCausesOf(reasons: readonly Reason[], positionOf: PositionOf): Map<string, Cause> {
  const compare = (a: Need, b: Need): number =>
    positionOf(a.dependent).wave - positionOf(b.dependent).wave ||
    Number(a.reason.guess === true) - Number(b.reason.guess === true) ||
    Number(positionOf(b.dependent).workload) - Number(positionOf(a.dependent).workload);

  const firstNeeds = new Map<readonly string[], Need>();
  for (const reason of reasons.filter(({ needs }) => needs === 'ready')) {
    for (const dependent of reason.from) {
      const need = { dependent, reason };
      const first = firstNeeds.get(reason.to);
      if (!first || compare(need, first) < 0) firstNeeds.set(reason.to, need);
    }
  }

  const causes = new Map<string, Cause>();
  for (const need of [...firstNeeds.values()].sort(compare)) {
    const waveBefore = positionOf(need.dependent).wave - 1;
    for (const key of need.reason.to) {
      if (positionOf(key).wave === waveBefore && !causes.has(key)) causes.set(key, { type: 'ready', ...need });
    }
  }
  return causes;
}

/** What objects need to exist in their own wave. A group that many need is read once a wave, not once for each. */
class ExistNeeds {
  /** The objects that another in their wave needs. */
  public readonly needed = new Set<string>();
  private readonly reasonsByDependent = new Map<string, Reason[]>();
  /** For each group, the waves in which it is needed and has not been taken. */
  private readonly openWaves = new Map<readonly string[], Set<number>>();

  public constructor(
    reasons: readonly Reason[],
    private readonly positionOf: PositionOf,
  ) {
    for (const reason of reasons.filter(({ needs }) => needs === 'exist')) {
      const waves = getOrAdd(this.openWaves, reason.to, () => new Set());
      for (const key of reason.from) {
        append(this.reasonsByDependent, key, reason);
        waves.add(positionOf(key).wave);
      }
    }
    for (const [group, waves] of this.openWaves) {
      for (const key of group) if (waves.has(positionOf(key).wave)) this.needed.add(key);
    }
  }

  /** What an object needs in its wave, but for the groups that another object of the wave has taken. */
  public *take(dependent: string): Iterable<[key: string, reason: Reason]> {
    const { wave } = this.positionOf(dependent);
    for (const reason of this.reasonsByDependent.get(dependent) ?? []) {
      if (!this.openWaves.get(reason.to)?.delete(wave)) continue;
      for (const key of reason.to) if (this.positionOf(key).wave === wave) yield [key, reason];
    }
  }
}

/** `Deployment web`, with the namespace only where it is not the release's. */
export function shortName(key: string, release: SynthesizedRelease): string {
  const identity = parseKey(key);
  return describe(identity.namespace === release.namespace ? { ...identity, namespace: '' } : identity);
}

export function shortNames(keys: readonly string[], release: SynthesizedRelease, most?: number): string {
  return listSome(
    keys.map((key) => shortName(key, release)),
    most,
  );
}

/** What follows the words of a reason, wherever it is shown. */
export function guessMark({ guess }: Reason): string {
  return guess ? ' [guess]' : '';
}

export function describeCause(cause: Cause, release: SynthesizedRelease): string {
  if (cause.type === 'lock') return 'the lock keeps it here';
  if (cause.type === 'last') return 'nothing waits for it';
  const need = cause.type === 'ready' ? 'must be ready' : 'must exist';
  return `${need}: ${shortName(cause.dependent, release)} ${cause.reason.why} it${guessMark(cause.reason)}`;
}
