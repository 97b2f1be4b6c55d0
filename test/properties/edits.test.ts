import fc from 'fast-check';
import { lockToFiles } from '../../lib/lock/format';
import { synthesize } from '../../lib/synth/synthesize';
import { type Commit, play, stories, type Synth } from './history';
import { inputOf, itemsOf, type Name, WORKLOADS } from './source';

const RUNS = {
  seed: Number(process.env.HOOKLESS_SEED ?? 2026),
  numRuns: Number(process.env.HOOKLESS_PROPERTY_RUNS ?? 60),
};

function objectsOf({ synthesis }: Pick<Commit, 'synthesis'>) {
  const placed = synthesis.releases.flatMap(({ waves }) => waves.flatMap(({ resources }) => resources));
  return placed.map(({ release, wave, object }) => {
    const { name, annotations } = object.metadata;
    const prunable = annotations?.['kustomize.toolkit.fluxcd.io/prune'] !== 'disabled';
    return { release, wave, name, logical: name.replace(/-[0-9a-f]+$/, '') as Name, prunable, object: object as any };
  });
}

function mountedConfigs({ spec }): string[] {
  return (spec.jobTemplate?.spec ?? spec).template.spec.volumes.flatMap(({ configMap }) => configMap?.name ?? []);
}

function* outOfOrder(commits: Commit[]) {
  for (const commit of commits) {
    const objects = objectsOf(commit);
    const at = (name: Name) => objects.find(({ logical }) => logical === name)!;
    const precedes = (first, then, gap: number) => {
      if (first.release === then.release) return first.wave + gap <= then.wave;
      const { waves } = commit.synthesis.releases.find(({ name }) => name === then.release)!;
      const waits = waves.filter(({ number }) => number <= then.wave).flatMap(({ waitsFor }) => waitsFor);
      return waits.some(({ release, wave }) => release === first.release && wave >= first.wave);
    };

    const workloads = itemsOf(commit.source).filter(([name]) => WORKLOADS.includes(name));
    for (const [name, { mounts, after }] of workloads) {
      // A claim is ready only under a pod, so nothing can wait for the claim itself.
      const ready = [...after.filter((other) => other !== 'data'), ...mounts.filter((other) => other === 'token')];
      for (const other of ready) if (!precedes(at(other), at(name), 1)) yield `${name} does not wait for ${other}`;
      for (const config of mountedConfigs(at(name).object)) {
        const found = objects.find((object) => object.name === config);
        if (!found || !precedes(found, at(name), 0)) yield `${name} comes before ${config}`;
      }
    }
    const consumers = workloads.filter(
      ([name, { mounts, release }]) => name !== 'report' && mounts.includes('data') && release === at('data').release,
    );
    if (consumers.length > 0 && at('data').wave !== Math.min(...consumers.map(([name]) => at(name).wave)))
      yield 'the claim is not with its first consumer';
  }
}

function* changesOnSecondSynth(commits: Commit[], synth: Synth) {
  // As text, since Jest's realms make equal arrays differ.
  const written = ({ synthesis }: Pick<Commit, 'synthesis'>) =>
    JSON.stringify([
      objectsOf({ synthesis }),
      synthesis.releases.map(({ waves }) => waves.map(({ number }) => number)),
      Object.fromEntries([...lockToFiles(synthesis.lock)].sort()),
    ]);
  for (const [index, commit] of commits.entries()) {
    if (written(commit) !== written({ synthesis: synth(inputOf(commit.source), commit.lock) })) yield `commit ${index}`;
  }
}

function* unsafeMoves(commits: Commit[]) {
  const outputs = commits.map(objectsOf);
  for (const [index, before] of outputs.entries()) {
    for (const was of before.filter(({ prunable }) => prunable)) {
      const later = outputs.slice(index + 1).map((objects) => objects.find(({ name }) => name === was.name));
      if (later[0] && later[0].release !== was.release) yield `${was.name} left ${was.release} unprotected`;
      // Flux may skip commits, so every later one counts.
      for (const is of later)
        if (is?.release === was.release && is.wave > was.wave) yield `${was.name} moved from ${was.wave} to ${is.wave}`;
    }
  }
}

function* droppedRevisions(commits: Commit[]) {
  const outputs = commits.map(objectsOf);
  for (const [index, after] of outputs.slice(1).entries()) {
    const survivors = outputs[index].filter(
      ({ logical }) => WORKLOADS.includes(logical) && commits[index + 1].source.items[logical],
    );
    for (const { name, object } of survivors) {
      for (const config of mountedConfigs(object)) {
        const isRevision = config.includes('-');
        if (isRevision && !after.some((kept) => kept.name === config)) yield `${config} is gone from under ${name}`;
      }
    }
  }
}

// Each property comes with a faulty synth, which it must catch on the same stories.
const PROPERTIES: [string, (commits: Commit[], synth: Synth) => Iterable<string>, Synth][] = [
  [
    'order holds',
    outOfOrder,
    (input, lock) => synthesize({ ...input, dependencies: input.dependencies!.slice(0, 3) }, lock),
  ],
  [
    'a second synth changes nothing',
    changesOnSecondSynth,
    (input, lock) => {
      const expiring = [...lock.revisions].map(
        ([config, entries]) => [config, entries.toSorted((a, b) => b.seq - a.seq).slice(0, 1)] as const,
      );
      return synthesize(input, { ...lock, revisions: new Map(expiring) });
    },
  ],
  [
    'no prunable object moves later',
    unsafeMoves,
    (input, lock) => {
      const forgetful = [...lock.releases].map(
        ([name, release]) =>
          [name, { ...release, objects: new Map([...release.objects].filter(([, { gone }]) => !gone)) }] as const,
      );
      return synthesize(input, { ...lock, releases: new Map(forgetful) });
    },
  ],
  [
    'no revision is dropped that a surviving workload mounted one commit earlier',
    droppedRevisions,
    (input, lock) => {
      const unused = [...lock.revisions].map(
        ([config, entries]) => [config, entries.map((entry) => ({ ...entry, consumers: [] }))] as const,
      );
      return synthesize(input, { ...lock, revisions: new Map(unused) });
    },
  ],
];

describe.each(PROPERTIES)('over random edits, drafts and reverts, %s', (_, violations, faulty) => {
  const holdsFor = (synth: Synth) =>
    fc.property(stories, (story) => {
      expect([...violations(play(story, synth), synth)]).toEqual([]);
    });

  test('holds', () => fc.assert(holdsFor(synthesize), RUNS));

  test('fails for a faulty synth', () => {
    const { errorInstance } = fc.check(holdsFor(faulty), { ...RUNS, numRuns: 500, endOnFailure: true });
    expect(errorInstance).toHaveProperty('matcherResult.name', 'toEqual');
  });
});

test('synth accepts most of the random steps, so the properties see long histories', () => {
  const sample = fc.sample(stories, { ...RUNS, numRuns: 20 });
  const accepted = sample.flatMap((story) => play(story, synthesize).slice(1)).length;
  expect(accepted / sample.flatMap(({ steps }) => steps).length).toBeGreaterThan(0.6);
});
