import { join, resolve } from 'node:path';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import { plural, printable } from '../../base/text';
import { HOOKLESS, withAnnotations } from '../../manifest/annotations';
import { DNS_LABEL, nameFault } from '../../manifest/names';
import { parseKey } from '../../manifest/object';
import { fluxVersionFault } from '../../output/flux/version';
import { releaseOfPath, RELEASES_FOLDER } from '../../output/layout';
import type { OutputInput } from '../../output/output';
import type { Settings } from '../../output/settings';
import { wiringClash } from '../../rules/wiring-clash';
import type { SynthInput } from '../../synth/model';
import { deployedObjects } from '../../synth/moves';
import { type Patch, Patcher } from '../../synth/patches';
import { listFiles } from '../../workspace/files';
import { exclusively } from '../../workspace/mutex';
import { publish } from '../../workspace/publish';
import { readLock } from '../../workspace/read-lock';
import { resolveSettings } from '../../workspace/resolve-settings';
import type { WiringFlags } from './wiring-flags';

export interface ReleaseFolder {
  /** The release. */
  readonly name: string;
  /** As the user gave it. */
  readonly path: string;
  readonly cwd: string;
  readonly flags: WiringFlags;
}

const MAX_ENTRY_NAME = 48;
const LOCK_FOLDER = 'hookless-lock';

/** In the output, the exemption also holds for `check`, and for the command that writes the other folder. */
const ALLOW_CLASH: Patch = {
  kind: 'Kustomization',
  name: '*',
  place: '--ignore',
  edit: (object) => {
    object.metadata = withAnnotations(object, { [HOOKLESS.ignore]: wiringClash.id }).metadata;
  },
};

/**
 * Writes one release's tree, with its lock inside, and returns the line that says what changed.
 * `review` sees the warnings before anything is written, and may throw.
 */
export function writeReleaseFolder(
  input: SynthInput,
  folder: ReleaseFolder,
  review: (warnings: readonly Problem[]) => void,
): string {
  checkFlags(folder.flags);
  const settings = settingsFor(folder);
  const { changes } = exclusively([settings.outdir, settings.lockDir], () => {
    refuseOtherReleases(settings, folder);
    try {
      const reviewInTermsOfFlags = (warnings: readonly Problem[]): void => review(warnings.map(inTermsOfFlags));
      return publish(withFlags(input, folder.flags), settings, reviewInTermsOfFlags, folder.cwd);
    } catch (error) {
      throw HooklessError.is(error) ? new HooklessError(error.problems.map(inTermsOfFlags)) : error;
    }
  });
  const path = printable(folder.path);
  return changes.length === 0 ? `${path} is up to date.\n` : `Changed ${plural(changes.length, 'file')} in ${path}.\n`;
}

/** The Jobs in a folder's last output, without their hashes. */
export function jobsInFolder(outdir: string): string[] {
  const lockDir = join(outdir, LOCK_FOLDER);
  const identities = [...deployedObjects(readLock(lockDir, undefined)).keys()].map(parseKey);
  return identities.filter(({ kind }) => kind === 'Job').map(({ name }) => name);
}

function checkFlags({ fluxVersion, wiringPrefix }: WiringFlags): void {
  const problems: Problem[] = [];
  const ofVersion = fluxVersion === undefined ? undefined : fluxVersionFault(fluxVersion);
  if (ofVersion) problems.push({ place: '--flux-version', ...ofVersion });
  const ofPrefix = wiringPrefix ? nameFault(wiringPrefix, DNS_LABEL) : undefined;
  if (ofPrefix) problems.push({ place: '--wiring-prefix', ...ofPrefix });
  throwIfAny(problems);
}

function withFlags(input: SynthInput, { handOver }: WiringFlags): OutputInput {
  const releases = input.releases.map((release) => (handOver ? { ...release, protect: true } : release));
  const patches = input.ignoreRules?.includes(wiringClash.id) ? [ALLOW_CLASH] : [];
  return { ...input, releases, patcher: new Patcher(patches) };
}

/** Here there is no app to give a prop. */
function inTermsOfFlags(problem: Problem): Problem {
  if (problem.rule === wiringClash.id) {
    const fix = `give --wiring-prefix, such as the namespace; if they are for different clusters, --ignore ${wiringClash.id}`;
    return { ...problem, fix };
  }
  if (problem.place !== 'wiringPrefix') return problem;
  return { ...problem, place: '--wiring-prefix', fix: problem.fix.replace('call handOver(app)', 'give --hand-over') };
}

function settingsFor({ name, path, cwd, flags }: ReleaseFolder): Settings {
  if (path === '')
    throw new HooklessError({
      place: '--output-dir',
      message: 'it is empty',
      fix: 'name a folder, or "." for this one',
    });
  const outdir = resolve(cwd, path);
  // An entry of its own, so that one cluster can follow several such folders.
  const entryName = `hookless-${name}`.slice(0, MAX_ENTRY_NAME).replace(/-+$/, '');
  const flux = { name: entryName, version: flags.fluxVersion };
  // An app's lock must be outside its output, which cdk8s wipes. Nothing wipes this folder, so its lock is inside.
  return {
    ...resolveSettings({ outdir, lockDir: `${outdir}-lock`, wiringPrefix: flags.wiringPrefix, flux }, cwd),
    lockDir: join(outdir, LOCK_FOLDER),
  };
}

/** Their files would be removed as stale, and Flux would then prune their objects. */
function refuseOtherReleases({ outdir }: Settings, { name, path }: ReleaseFolder): void {
  const other = listFiles(outdir, [RELEASES_FOLDER])
    .map(releaseOfPath)
    .find((release) => release !== undefined && release !== name);
  if (!other) return;
  throw new HooklessError({
    place: path,
    message: `this folder holds the release ${other}, which writing ${name} here would remove`,
    fix: 'give each release a folder of its own',
  });
}
