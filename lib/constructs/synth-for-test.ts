import { didYouMean, HooklessError, type Problem } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import * as is from '../base/props/shapes';
import { listSome } from '../base/text';
import { EMPTY_LOCK, isEmptyLock, type Lock } from '../lock/lock';
import { isEarlierRevision, logicalName } from '../manifest/logical-name';
import type { KubeObject } from '../manifest/object';
import { readManifests } from '../manifest/read/manifests';
import { isWiring, KUSTOMIZATION } from '../output/layout';
import { buildOutput } from '../output/output';
import type { Settings } from '../output/settings';
import { displayPath } from '../workspace/files';
import { readLock } from '../workspace/read-lock';
import type { GitOpsApp } from './gitops-app';
import type { KindTypes } from './kinds';
import { GITOPS_APP } from './marks';

export interface SynthForTestOptions {
  /**
   * Start from the lock in this folder, as the next commit would. It is only read. The app's `cluster` is added to it.
   * @default - no lock, as for a first deploy
   */
  readonly lockDir?: string;
}

/** An app as it will be deployed. */
export interface SynthesizedApp {
  /** The objects of the plain charts, then those of each release, wave by wave. Earlier revisions are among them. */
  readonly objects: readonly KubeObject[];
  /** The Flux Kustomizations and Argo CD Applications that apply them. */
  readonly wiring: readonly KubeObject[];
  /** The text of every file, by its path below the output folder. */
  readonly files: ReadonlyMap<string, string>;
  /** What synth would print. */
  readonly warnings: readonly Problem[];
  /**
   * The one object of this kind and name, among `objects` and `wiring`; it throws if there is none or several.
   * A Job's or a revision's name has no hash, and of a config's revisions it gives the current one.
   */
  object<K extends keyof KindTypes>(kind: K, name: string, namespace?: string): KindTypes[K] & KubeObject;
  object<T = KubeObject>(kind: string, name: string, namespace?: string): T;
  /** The wave of such an object within its release. Lower numbers are applied first. */
  waveOf(kind: string, name: string, namespace?: string): number;
}

const PLACE = 'synthForTest';
const OPTIONS = is.object<SynthForTestOptions>({ lockDir: is.text });

/**
 * Synthesizes an app in memory, with its patches, waves, wiring and checks. It leaves the output and the lock alone,
 * prints nothing, and ignores `CDK8S_OUTDIR`. If anything is refused, it throws a `HooklessError`.
 */
export function synthForTest(app: GitOpsApp, options: SynthForTestOptions = {}): SynthesizedApp {
  if (!app || !GITOPS_APP.get(app)) {
    throw new HooklessError({
      place: PLACE,
      message: 'it was given no GitOpsApp',
      fix: "pass the app itself; for a release in a plain App, use cdk8s's Testing.synth",
    });
  }
  const ownWarnings = checkProps(OPTIONS, options, { place: PLACE });
  const settings = app._settingsForTest(options.lockDir);
  const lock = options.lockDir ? existingLock(settings) : EMPTY_LOCK;
  const input = app._render();
  const { files, synthesis } = buildOutput(input, settings, lock);

  const placed = synthesis.releases.flatMap(({ waves }) => waves.flatMap(({ resources }) => resources));
  // Copies, since a chart may share frozen parts among apps, and a test may sort or edit what it gets.
  const waves = new Map(placed.map(({ object, wave }) => [JSON.parse(JSON.stringify(object)) as KubeObject, wave]));
  const plainFiles = (input.plainFiles ?? []).filter(({ applied }) => applied);
  const objects = [...plainFiles.flatMap(({ path, text }) => objectsIn(path, text)), ...waves.keys()];
  const wiringFiles = [...files].filter(([path]) => isWiring(path) && !path.endsWith(`/${KUSTOMIZATION}`));
  const wiring = wiringFiles.flatMap(([path, text]) => objectsIn(path, text));

  const object = (kind: string, name: string, namespace?: string): KubeObject =>
    findOne([...objects, ...wiring], kind, name, namespace);
  const waveOf = (kind: string, name: string, namespace?: string): number => {
    const wave = waves.get(object(kind, name, namespace));
    if (wave !== undefined) return wave;
    throw new HooklessError({
      place: PLACE,
      message: `${kind} "${name}" is in no wave`,
      fix: 'ask for an object of a release: plain charts and the wiring are applied before any wave',
    });
  };
  return { objects, wiring, files, warnings: [...ownWarnings, ...synthesis.warnings], object, waveOf };
}

/** A mistyped folder must not pass for a first deploy. */
function existingLock({ lockDir, cluster }: Settings): Lock {
  const lock = readLock(lockDir, cluster);
  if (!isEmptyLock(lock)) return lock;
  throw new HooklessError({
    place: `${PLACE}: lockDir`,
    message: `there is no lock in ${displayPath(lockDir)}`,
    fix: `correct the path, which starts at ${process.cwd()}, or leave it out to test a first deploy`,
  });
}

function objectsIn(path: string, text: string): KubeObject[] {
  return readManifests(text, path).map(({ object }) => object);
}

function findOne(objects: readonly KubeObject[], kind: string, name: string, namespace?: string): KubeObject {
  const candidates = objects.filter(
    (object) =>
      object.kind === kind &&
      !isEarlierRevision(object) &&
      (namespace === undefined || object.metadata.namespace === namespace),
  );
  const named = candidates.filter((object) => logicalName(object) === name);
  // With keepPlainName, the mutable copy has the name too.
  const hashed = named.filter((object) => object.metadata.name !== name);
  const namespaces = new Set(named.map(({ metadata }) => metadata.namespace));
  const found = hashed.length > 0 && namespaces.size === 1 ? hashed : named;
  if (found.length === 1) return found[0];

  if (found.length > 1) {
    const message = `${found.length} objects are ${kind} "${name}"`;
    throw new HooklessError({ place: PLACE, message, fix: 'give its namespace too' });
  }
  const names = candidates.map(logicalName);
  throw new HooklessError({
    place: PLACE,
    message: `there is no ${kind} "${name}"`,
    fix:
      names.length > 0 ? `${didYouMean(name, names)}use one of: ${listSome(names)}` : 'correct the kind or namespace',
  });
}
