import { append } from '../../base/collections';
import type { KustomizationRef, SynthesizedRelease, Wave } from '../../synth/model';

/** A wave, and what it waits for directly. */
export interface Step {
  readonly release: SynthesizedRelease;
  readonly wave: Wave;
  readonly after: readonly Step[];
  /** The user's own Kustomizations. */
  readonly afterOutside: readonly KustomizationRef[];
}

type Waits = Pick<Step, 'after' | 'afterOutside'>;

/** Every wave of the app, each after those that it waits for. */
export function stepsInOrder(releases: readonly SynthesizedRelease[]): Step[] {
  const byName = new Map(releases.map((release) => [release.name, release]));
  const steps = new Map<Wave, { -readonly [Field in keyof Step]: Step[Field] }>();
  for (const release of releases) {
    for (const wave of release.waves) steps.set(wave, { release, wave, after: [], afterOutside: [] });
  }

  const stepAt = (release: string, number: number): Step =>
    steps.get(byName.get(release)!.waves.find((wave) => wave.number === number)!)!;
  const onlyAfter = (wave: Wave): Waits => ({ after: [steps.get(wave)!], afterOutside: [] });

  const startOf = ({ dependsOn, flux }: SynthesizedRelease): Waits => {
    const ends = dependsOn.toSorted().map((name) => endOf(byName.get(name)!));
    return {
      after: [...new Set(ends.flatMap(({ after }) => after))],
      afterOutside: [...new Set([...ends.flatMap(({ afterOutside }) => afterOutside), ...(flux?.dependsOn ?? [])])],
    };
  };
  const endOf = (release: SynthesizedRelease): Waits => {
    // A chart's failed test must not stop another release.
    const last = release.waves.findLast((wave) => hasObjects(wave) && !wave.tests);
    return last ? onlyAfter(last) : startOf(release);
  };

  for (const release of releases) {
    let previous = startOf(release);
    for (const wave of release.waves) {
      const step = steps.get(wave)!;
      const ofOtherReleases = wave.waitsFor.map((other) => stepAt(other.release, other.wave));
      step.after = [...new Set([...previous.after, ...ofOtherReleases])];
      step.afterOutside = previous.afterOutside;
      if (hasObjects(wave)) previous = onlyAfter(wave);
    }
  }
  return earliestFirst([...steps.values()]);
}

function hasObjects({ resources }: Wave): boolean {
  return resources.length > 0;
}

/** Without recursion, since a chain of releases may be longer than the stack is deep. */
function earliestFirst(steps: readonly Step[]): Step[] {
  const followers = new Map<Step, Step[]>();
  const openWaits = new Map<Step, number>();
  for (const step of steps) {
    openWaits.set(step, step.after.length);
    for (const earlier of step.after) append(followers, earlier, step);
  }

  const ordered = steps.filter(({ after }) => after.length === 0);
  for (const step of ordered) {
    for (const follower of followers.get(step) ?? []) {
      const open = openWaits.get(follower)! - 1;
      openWaits.set(follower, open);
      if (open === 0) ordered.push(follower);
    }
  }
  // A wave without a Kustomization would be pruned.
  if (ordered.length < steps.length) throw new Error('the waves of the releases wait for each other in a circle');
  return ordered;
}
