import fc from 'fast-check';
import { contentHash } from '../../lib/manifest/hash';
import { ENTRY, type FluxCommit, FluxModel } from './flux-model';
import { commitsOf, histories, type ReleaseSource, type Source } from './flux-stories';

const seed = Number(process.env.HOOKLESS_SEED ?? 2026);
const numRuns = Number(process.env.HOOKLESS_PROPERTY_RUNS ?? 25);

/** After each commit, any Kustomization takes a step, and some steps fail. A short list lets Flux skip the commit. */
const moves = fc.record({ target: fc.nat(9999), action: fc.nat(99) });
const rounds = fc.record({
  moves: fc.array(moves, { maxLength: 150, size: 'max' }),
  suspendsEdited: fc.nat(4).map((n) => n === 0),
});
const schedules = fc.array(rounds, { minLength: 6, maxLength: 6 });

type Schedule = readonly { moves: readonly { target: number; action: number }[]; suspendsEdited: boolean }[];

/** Each Kustomization in turn has a healthy pass, until all are done. Returns whether they are. */
function converge(model: FluxModel) {
  const open = () => model.names().filter((name) => !model.isDone(name));
  for (let left = open(); left.length > 0;) {
    left.forEach((name) => model.reconcile(name));
    const before = left;
    left = open();
    if (left.join() === before.join()) return false;
  }
  return true;
}

function play([first, ...later]: readonly FluxCommit[], schedule: Schedule) {
  const model = new FluxModel(first);
  converge(model);
  for (const [index, commit] of later.entries()) {
    const edited = model.names().find((name) => commit.contents.get(name) !== model.commit.contents.get(name));
    if (edited && schedule[index].suspendsEdited) model.suspend(edited, true);
    model.commit = commit;
    for (const { target, action } of schedule[index].moves) {
      const names = model.names();
      const name = names[target % names.length];
      if (action < 6) model.reconcile(ENTRY);
      else if (action < 12) model.step(ENTRY);
      else if (action < 22) model.step(name, 'fails');
      else if (action < 23) names.forEach((each) => model.suspend(each, false));
      else if (action < 55) model.step(name);
      else model.reconcile(name);
    }
  }
  return model;
}

let stories: { commits: FluxCommit[]; schedule: Schedule }[];
beforeAll(() => {
  const sample = fc.sample(fc.tuple(histories, schedules), { seed, numRuns, unbiased: true });
  stories = sample.map(([sources, schedule]) => {
    const last = sources.at(-1)!;
    const releases = last.releases.map((release) => ({ ...release, suspend: false, hasFaultyCheck: false }));
    return { commits: commitsOf([...sources, { ...last, releases }]), schedule };
  });
});

test('however commits and passes interleave, no wave is applied before a changed earlier one is healthy', () => {
  for (const { commits, schedule } of stories) {
    const model = play(commits, schedule);
    for (const name of model.names()) model.suspend(name, false);
    model.reconcile(ENTRY);
    expect(converge(model)).toBe(true);
    expect(model.violations).toEqual([]);
  }
});

type Fault = (spec: any, name: string, commit: FluxCommit) => object;

const withDependencies =
  (change: (ofWaves: any[]) => any[]): Fault =>
  ({ dependsOn: [entry, ...ofWaves] }) => ({ dependsOn: [entry, ...change(ofWaves)] });

const withoutClause = (word: string) =>
  withDependencies((all) =>
    all.map(({ name, readyExpr }) => {
      const clauses = readyExpr?.split(/ && (?=!)/).filter((clause) => !clause.includes(word));
      return { name, readyExpr: clauses?.join(' && ') };
    }),
  );

const withDigestOf =
  (digested: (name: string, commit: FluxCommit) => unknown): Fault =>
  ({ healthCheckExprs = [] }, name, commit) => ({
    healthCheckExprs: healthCheckExprs.map((check) =>
      check.kind === 'WaveDigest' ? { ...check, current: `'${contentHash(digested(name, commit))}' != ''` } : check,
    ),
  });

test.each<[string, Fault]>([
  ['has no digest', withDigestOf(() => '')],
  ["leaves a long chain out of its waves' digests", withDigestOf((name, { contents }) => contents.get(name))],
  ['waits only for the wave just before', withDependencies((all) => all.slice(-1))],
  ['does not wait for the entry', ({ dependsOn }) => ({ dependsOn: dependsOn.slice(1) })],
  ['passes over a suspended wave', withoutClause('suspend')],
  ['passes over a wave that Flux has given up on', withoutClause('Stalled')],
  [
    "passes over a wave with variables, or a Kustomization of the user's",
    withDependencies((all) =>
      all.map((each) => ({ readyExpr: 'dep.metadata.generation == dep.status.observedGeneration', ...each })),
    ),
  ],
])('that fails for wiring that %s', (_, fault) => {
  const withFault = (commit: FluxCommit): FluxCommit => {
    const specs = [...commit.specs].map(([name, spec]) => [name, { ...spec, ...fault(spec, name, commit) }] as const);
    return { ...commit, specs: new Map(specs) };
  };
  expect(stories.some(({ commits, schedule }) => play(commits.map(withFault), schedule).violations.length > 0)).toBe(
    true,
  );
});

describe('in a chain of ten releases with three waves each', () => {
  const release = (version: number): ReleaseSource => ({ jobs: [version, 0, 0], needs: 'all' });
  const chain = (fluxVersion: string | undefined, edited?: number): Source => ({
    releases: Array.from({ length: 10 }, (_, index) => release(index === edited ? 1 : 0)),
    outside: 0,
    fluxVersion,
  });

  /** In each poll the later waves look first, which is the slowest order. A commit may come between two polls. */
  function pollsUntilDone([first, second]: FluxCommit[], name: string, hasUnrelatedCommits = false) {
    const model = new FluxModel(first);
    converge(model);
    model.commit = second;
    for (let polls = 1; polls <= 40; polls++) {
      for (const each of model.names().reverse()) model.reconcile(each);
      if (model.isDone(name)) return polls;
      if (hasUnrelatedCommits && polls % 2 === 0) model.commit = { ...second, revision: `after poll ${polls}` };
    }
    return Infinity;
  }

  test.each([0, 4, 9])('an edit to the last wave of release %i lands at the second poll', (edited) => {
    expect(pollsUntilDone(commitsOf([chain('2.7'), chain('2.7', edited)]), `r${edited}-wave-99`)).toBe(2);
  });

  test('without flux.version it takes a poll for each wave', () => {
    expect(pollsUntilDone(commitsOf([chain(undefined), chain(undefined, 9)]), 'r9-wave-99')).toBe(31);
  });

  test.each([
    ['2.7', true],
    [undefined, false],
  ])('with flux.version %s, whether a change to all lands among unrelated commits is %s', (fluxVersion, lands) => {
    const before = { ...chain(fluxVersion), releases: [release(0), release(0)] };
    const after = { ...before, releases: before.releases.map((each) => ({ ...each, jobs: [1, 1, 1] })) };
    expect(pollsUntilDone(commitsOf([before, after]), 'r1-wave-99', true) < Infinity).toBe(lands);
  });
});
