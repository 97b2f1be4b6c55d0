import fc from 'fast-check';
import { configure, Release } from '../../lib';
import { EMPTY_LOCK, type Lock } from '../../lib/lock/lock';
import { readYaml } from '../../lib/manifest/read/yaml';
import { buildOutput, type Output } from '../../lib/output/output';
import { configMap, job, mounts } from '../support/objects';
import { newApp } from '../support/synth';
import type { FluxCommit } from './flux-model';

/** A chain of Jobs. */
export interface ReleaseSource {
  /** The version of each Job, the last one first, so that a new Job makes a new first wave. */
  readonly jobs: readonly number[];
  /** What it needs of the release before it. */
  readonly needs: 'all' | 'config' | 'nothing';
  readonly waitsForUsersOwn?: boolean;
  readonly takesVariable?: boolean;
  readonly suspend?: boolean;
  readonly hasFaultyCheck?: boolean;
}

export interface Source {
  readonly releases: readonly ReleaseSource[];
  /** The version of what the same repository holds beside the output: variables, and a Kustomization of the user's. */
  readonly outside: number;
  readonly fluxVersion?: string;
}

const USERS_OWN = 'operators';
const rarely = fc.nat(7).map((n) => n === 3);

const releases = fc.record<ReleaseSource>({
  jobs: fc.array(fc.constant(0), { minLength: 1, maxLength: 4 }),
  needs: fc.constantFrom('all', 'all', 'all', 'all', 'all', 'config', 'config', 'nothing'),
  waitsForUsersOwn: rarely,
  takesVariable: rarely,
});

const EDITS = [
  'edit',
  'edit',
  'edit',
  'add',
  'drop',
  'revert',
  'readme',
  'outside',
  'suspend',
  'break',
  'switch',
] as const;
const edits = fc.record({ type: fc.constantFrom(...EDITS), release: fc.nat(99), job: fc.nat(99) });

/** The source at each commit. */
export const histories = fc
  .record({
    first: fc.array(releases, { minLength: 3, maxLength: 8, size: 'max' }),
    steps: fc.array(edits, { minLength: 5, maxLength: 5 }),
  })
  .map(({ first, steps }) => {
    const sources: Source[] = [{ releases: first, outside: 0, fluxVersion: '2.7' }];
    for (const step of steps) sources.push(edited(sources, step));
    return sources;
  });

function edited(
  sources: readonly Source[],
  step: { type: (typeof EDITS)[number]; release: number; job: number },
): Source {
  const last = sources.at(-1)!;
  // A suspension or a fault lasts for one commit.
  const mended = last.releases.map((release) => ({ ...release, suspend: false, hasFaultyCheck: false }));
  const source = { ...last, releases: mended };
  const index = step.release % mended.length;
  const { jobs } = mended[index];
  const withEditedJob = jobs.with(step.job % jobs.length, sources.length);
  const withRelease = (change: Partial<ReleaseSource>): Source => ({
    ...source,
    releases: mended.with(index, { ...mended[index], ...change }),
  });
  switch (step.type) {
    case 'edit':
      return withRelease({ jobs: withEditedJob });
    case 'add':
      return withRelease({ jobs: [...jobs, 0] });
    case 'drop':
      return withRelease({ jobs: jobs.slice(0, Math.max(1, jobs.length - 1)) });
    case 'suspend':
      return withRelease({ jobs: withEditedJob, suspend: true });
    case 'break':
      return withRelease({ jobs: withEditedJob, hasFaultyCheck: true });
    case 'revert':
      return sources.at(-2) ?? source;
    case 'outside':
      return { ...source, outside: sources.length };
    case 'switch':
      return { ...source, fluxVersion: source.fluxVersion ? undefined : '2.7' };
    case 'readme':
      return source;
  }
}

/** Synthesizes each source with the lock of the one before. */
export function commitsOf(sources: readonly Source[]): FluxCommit[] {
  let lock = EMPTY_LOCK;
  return sources.map((source, index) => {
    const output = outputOf(source, lock);
    lock = output.synthesis.lock;
    return commitOf(`commit ${index}`, output, source);
  });
}

function outputOf(source: Source, lock: Lock): Output {
  const postBuild = { substituteFrom: [{ kind: 'ConfigMap' as const, name: 'variables' }] };
  const usesVariables = source.releases.some(({ takesVariable }) => takesVariable);
  const app = newApp({
    dir: '/unused',
    flux: { version: source.fluxVersion, postBuild: usesVariables ? postBuild : {} },
  });
  let previous: Release | undefined;
  for (const [index, each] of source.releases.entries()) {
    const name = `r${index}`;
    const flux = { suspend: each.suspend, dependsOn: each.waitsForUsersOwn ? [{ name: USERS_OWN }] : [] };
    const release = new Release(app, name, { namespace: 'default', createNamespace: false, flux });
    const pod = previous && each.needs === 'config' ? mounts.config(previous.node.id) : {};
    const jobs = each.jobs.map((version, position) =>
      job(release, `${name}-${position}`, position === 0 ? pod : {}, { backoffLimit: version }),
    );
    for (const [position, earlier] of jobs.slice(1).entries()) jobs[position].addDependency(earlier);
    const config = configMap(release, name, { key: each.takesVariable ? '${VARIABLE}' : 'text' });
    if (each.takesVariable) configure(config, { substitute: true });
    if (previous && each.needs === 'all') release.addDependency(previous);
    if (each.hasFaultyCheck) app.patch('Kustomization', `${name}-wave-99`, addFaultyCheck);
    previous = release;
  }
  return buildOutput(app._render(), app._settingsForTest(), lock);
}

function addFaultyCheck({ spec }: any) {
  spec.healthCheckExprs = [{ apiVersion: 'example.com/v1', kind: 'Widget', current: 'status.ready ==' }];
}

const parsed = new Map<string, any>();

function commitOf(revision: string, { files, synthesis }: Output, { outside }: Source): FluxCommit {
  const specs = new Map<string, any>();
  const contents = new Map([[USERS_OWN, String(outside)]]);
  for (const { name: release, waves } of synthesis.releases) {
    for (const { number, resources } of waves) {
      const name = `${release}-wave-${number}`;
      const text = files.get(`flux/waves/${name}.yaml`)!;
      if (!parsed.has(text)) parsed.set(text, readYaml(text, name)[0].value);
      specs.set(name, parsed.get(text).spec);
      contents.set(name, JSON.stringify(resources.map(({ object }) => object)).replace('${VARIABLE}', String(outside)));
    }
  }
  return { revision, specs, contents, earlier: earlierWaves(synthesis) };
}

/** Worked out from the waves alone, and not from their wiring. A release here needs only those before it. */
function earlierWaves({ releases: synthesized }: Output['synthesis']) {
  const earlier = new Map<string, Set<string>>();
  const wholeOf = new Map<string, string[]>();
  const upTo = (name: string) => [...earlier.get(name)!, name];
  for (const { name: release, waves, dependsOn, flux } of synthesized.toSorted(
    (a, b) => Number(a.name.slice(1)) - Number(b.name.slice(1)),
  )) {
    const usersOwn = (flux?.dependsOn ?? []).map(({ name }) => name);
    let before = [...dependsOn.flatMap((other) => wholeOf.get(other)!), ...usersOwn];
    for (const { number, resources, waitsFor } of waves) {
      const name = `${release}-wave-${number}`;
      const ofOthers = waitsFor.flatMap((other) => upTo(`${other.release}-wave-${other.wave}`));
      earlier.set(name, new Set([...before, ...ofOthers]));
      if (resources.length > 0) before = upTo(name);
    }
    wholeOf.set(release, before);
  }
  return earlier;
}
