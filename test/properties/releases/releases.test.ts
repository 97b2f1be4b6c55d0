import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { HooklessError } from '../../../lib/base/problems';
import { combineLocks } from '../../../lib/lock/combine';
import { lockToFiles } from '../../../lib/lock/format';
import { EMPTY_LOCK, type Lock } from '../../../lib/lock/lock';
import { parseLock } from '../../../lib/lock/parse';
import { type Step, stepsInOrder } from '../../../lib/output/flux/steps';
import type { Wave } from '../../../lib/synth/model';
import { type Synthesis, synthesize } from '../../../lib/synth/synthesize';
import type { Synth } from '../history';
import { inputOf, type Item, keyOf, needsOf, presentIn, RELEASES, type Source, stories, type Story } from './source';

const RUNS = {
  seed: Number(process.env.HOOKLESS_SEED ?? 2026),
  numRuns: Number(process.env.HOOKLESS_PROPERTY_RUNS ?? 40),
};

interface Commit {
  readonly source: Source;
  readonly before: Lock;
  /** Undefined where synth refused a cycle. */
  readonly synthesis?: Synthesis;
}

const stored = (lock: Lock) => parseLock(lockToFiles(lock), 'lock');

function lockOfFormat1({ items, oldWaves }: Story): Lock {
  if (!oldWaves) return EMPTY_LOCK;
  const files = new Map([['hookless-lock.json', '{ "format": 1, "fluxNamespace": "flux-system" }']]);
  for (const release of RELEASES) {
    const own = items.filter((item) => item.release === release);
    const objects = Object.fromEntries(
      own.map((item) => [keyOf(item, items), { wave: oldWaves[items.indexOf(item)] }]),
    );
    files.set(`releases/${release}.json`, JSON.stringify({ waves: [95, 96, 97, 98, 99], objects }));
  }
  return parseLock(files, 'lock');
}

function play(story: Story, synth: Synth): Commit[] {
  let lock = lockOfFormat1(story);
  return story.sources.map((source) => {
    const before = lock;
    try {
      const synthesis = synth(inputOf(source), before);
      lock = stored(synthesis.lock);
      return { source, before, synthesis };
    } catch (error) {
      if (!HooklessError.is(error) || !error.problems.every(({ message }) => /dependency cycle/.test(message)))
        throw error;
      return { source, before };
    }
  });
}

const accepted = (commits: Commit[]) => commits.filter((commit): commit is Required<Commit> => !!commit.synthesis);

/** Flux's Kustomizations. It throws if they wait for each other in a circle. */
function wiringOf({ releases }: Synthesis) {
  const steps = stepsInOrder(releases);
  const earlier = new Map<Step, Set<Step>>();
  for (const step of steps) earlier.set(step, new Set(step.after.flatMap((other) => [other, ...earlier.get(other)!])));
  return {
    named: (release: string, number: number) =>
      steps.find((step) => step.release.name === release && step.wave.number === number),
    holding: ({ name }: Item) => steps.find(({ wave }) => wave.resources.some(({ place }) => place === name))!,
    waits: (step: Step, other: Step) => earlier.get(step)!.has(other),
  };
}

/** The pairs of items that dependencies between releases put in order, those through an empty release included. */
function explicitPairs(source: Source) {
  const reaches = new Set(source.explicit.map(([from, to]) => `${RELEASES[from]} ${RELEASES[to]}`));
  for (const via of RELEASES) {
    for (const from of RELEASES) {
      for (const to of RELEASES)
        if (reaches.has(`${from} ${via}`) && reaches.has(`${via} ${to}`)) reaches.add(`${from} ${to}`);
    }
  }
  const present = presentIn(source);
  const pairs = present.flatMap((from) => present.map((to) => ({ from, to, ready: true })));
  return {
    pairs: pairs.filter(({ from, to }) => reaches.has(`${from.release} ${to.release}`)),
    isCircular: RELEASES.some((name) => reaches.has(`${name} ${name}`)),
  };
}

function* unmetNeeds(story: Story, synth: Synth) {
  for (const { source, synthesis } of accepted(play(story, synth))) {
    const { holding, waits } = wiringOf(synthesis);
    for (const { from, to, ready } of [...needsOf(source), ...explicitPairs(source).pairs]) {
      const mayShare = !ready && holding(from) === holding(to);
      if (!mayShare && !waits(holding(from), holding(to))) yield `${from.name} does not wait for ${to.name}`;
    }
  }
}

/** No need here leads back to what has it without `addDependency`, so every cycle is one of readiness. */
function hasTrueCycle(source: Source) {
  const { pairs, isCircular } = explicitPairs(source);
  const needs = [...needsOf(source), ...pairs];
  let open = presentIn(source);
  for (;;) {
    const blocked = open.filter((item) => needs.some(({ from, to }) => from === item && open.includes(to)));
    if (blocked.length === open.length) return isCircular || open.length > 0;
    open = blocked;
  }
}

function* wrongRefusals(story: Story, synth: Synth) {
  for (const { source, synthesis } of play(story, synth)) {
    if (hasTrueCycle(source) === (synthesis !== undefined))
      yield synthesis ? 'a cycle passes' : 'refused with no cycle';
  }
}

/**
 * Flux may go from any commit straight to any later one. It then deletes, at once, what a Kustomization owns that is
 * no longer there. One that is still there prunes what has left it, unless it waits for the object's new owner.
 */
function* lostObjects(story: Story, synth: Synth) {
  const everOwners = new Map(story.items.map((item, index) => [item, new Set([story.oldWaves?.[index] ?? []].flat())]));
  for (const { source, synthesis } of accepted(play(story, synth))) {
    const { named, holding, waits } = wiringOf(synthesis);
    for (const item of presentIn(source)) {
      const owner = holding(item);
      for (const number of everOwners.get(item)!) {
        const former = named(item.release, number);
        if (!former) yield `${item.name} is deleted with wave ${number}`;
        else if (former !== owner && !waits(former, owner)) yield `${item.name} is pruned by wave ${number}`;
      }
      everOwners.get(item)!.add(owner.wave.number);
    }
  }
}

function written({ releases, lock }: Synthesis) {
  const waves = releases.flatMap((release) => release.waves.map(({ number, waitsFor }) => ({ number, waitsFor })));
  return [waves, lockToFiles(lock)];
}

function* changesOnSecondSynth(story: Story, synth: Synth) {
  for (const { source, synthesis } of accepted(play(story, synth))) {
    if (!isDeepStrictEqual(written(synthesis), written(synth(inputOf(source), stored(synthesis.lock)))))
      yield 'it differs';
  }
}

/** Every commit but the first is taken for a draft. */
function* tracesOfDrafts(story: Story, synth: Synth) {
  const commits = accepted(play(story, synth));
  if (commits.length < 3) return;
  const base = stored(commits[0].synthesis.lock);
  const { source, synthesis } = commits.at(-1)!;
  const afterDrafts = synth(inputOf(source), combineLocks(base, stored(synthesis.lock)));
  if (!isDeepStrictEqual(written(afterDrafts), written(synth(inputOf(source), base)))) yield 'it differs';
}

/** A definition that needs nothing is behind no workload, once another release uses it. */
function* slowDefinitions(story: Story, synth: Synth) {
  for (const { source, synthesis } of accepted(play(story, synth))) {
    const { holding, waits } = wiringOf(synthesis);
    const needs = needsOf(source);
    const workloads = presentIn(source).filter(({ kind }) => kind === 'Deployment' || kind === 'Job');
    for (const { from, to } of source.explicit.length === 0 ? needs : []) {
      const isFree = ['Crd', 'IngressClass'].includes(to.kind) && !needs.some((need) => need.from === to);
      if (!isFree || from.release === to.release) continue;
      for (const workload of workloads) {
        if (holding(to) === holding(workload) || waits(holding(to), holding(workload))) yield `${to.name} is held up`;
      }
    }
  }
}

const withWaves =
  (alter: (waves: readonly Wave[]) => Wave[]): Synth =>
  (input, lock) => {
    const synthesis = synthesize(input, lock);
    return {
      ...synthesis,
      releases: synthesis.releases.map((release) => ({ ...release, waves: alter(release.waves) })),
    };
  };

const waitingForWholeReleases: Synth = (input, lock) => {
  const { releases } = synthesize(input, lock);
  const awaitedBy = (name: string) =>
    releases.find((release) => release.name === name)!.outsideReasons.map(({ release }) => release);
  const coarse = input.releases.map((each) => ({ ...each, dependsOn: [...each.dependsOn!, ...awaitedBy(each.name)] }));
  return synthesize({ ...input, releases: coarse }, lock);
};

const withNeedlessWait: Synth = (input, lock) => {
  const releases = input.releases.map((each) => (each.name === 'alpha' ? { ...each, dependsOn: ['beta'] } : each));
  return synthesize({ ...input, releases }, lock);
};

/** Its result depends on the synths before it: every other one forgets the lock. */
function erratic(): Synth {
  let calls = 0;
  return (input, lock) => synthesize(input, calls++ % 2 === 0 ? lock : { ...lock, releases: new Map() });
}

// Each property comes with a faulty synth, which it must catch on the same stories.
const PROPERTIES: [string, (story: Story, synth: Synth) => Iterable<string>, Synth][] = [
  [
    'the Kustomizations form no cycle and honour every need',
    unmetNeeds,
    withWaves((waves) => waves.map((wave) => ({ ...wave, waitsFor: wave.waitsFor.slice(1) }))),
  ],
  ['a cycle is refused just when the objects form one', wrongRefusals, waitingForWholeReleases],
  [
    'no object that stays is deleted, whichever commits Flux skips',
    lostObjects,
    withWaves((waves) => waves.filter(({ resources }) => resources.length > 0)),
  ],
  ['a second synth changes nothing', changesOnSecondSynth, erratic()],
  ['drafts leave no trace against a base', tracesOfDrafts, erratic()],
  ["another release's CRD or class waits for no workload", slowDefinitions, withNeedlessWait],
];

describe.each(PROPERTIES)('over random releases, edits and old locks, %s', (_, violations, faulty) => {
  const holdsFor = (synth: Synth) =>
    fc.property(stories, (story) => {
      expect([...violations(story, synth)]).toEqual([]);
    });

  test('holds', () => fc.assert(holdsFor(synthesize), RUNS));

  test('fails for a faulty synth', () => {
    const { errorInstance } = fc.check(holdsFor(faulty), { ...RUNS, numRuns: 500, endOnFailure: true });
    expect(errorInstance).toHaveProperty('matcherResult.name', 'toEqual');
  });
});

test('the stories have waves that had to be split, and waves that went', () => {
  const commits = fc.sample(stories, RUNS).flatMap((story) => accepted(play(story, synthesize)));
  const releases = commits.flatMap(({ before, synthesis }) =>
    synthesis.releases.map((release) => ({ ...release, before: before.releases.get(release.name)?.waves ?? [] })),
  );
  const split = releases.filter(({ reasons }) => reasons.some(({ why }) => why.includes('to avoid a cycle')));
  const shrunk = releases.filter(({ waves, before }) =>
    before.some((old) => !waves.some(({ number }) => number === old)),
  );
  expect(Math.min(split.length, shrunk.length)).toBeGreaterThan(4);
});
