import { HooklessError } from '../../base/problems';
import { logicalKey } from '../../manifest/logical-name';
import { objectKey } from '../../manifest/object';
import { guessMark, shortName, shortNames } from '../../output/diagram/explain';
import type { Entry } from '../../output/read/snapshot';
import { isManifestFile } from '../../output/read/tree';
import type { Placed, Reason, SynthesizedRelease } from '../../synth/model';
import { realPath } from '../../workspace/files';
import { runApp } from '../../workspace/run-app';
import type { Io } from '../shared/io';
import type { ClusterOutput, Stage } from './stages';

/** What only the app knows: the construct behind each object, and the cause of each wait. */
export class SourceApp {
  public static readonly NOT_RUN = new SourceApp([]);

  /** An app that fails costs only these details, since the output is what gets deployed. */
  public static run(output: ClusterOutput, { cwd, env }: Io): SourceApp {
    try {
      const { drafts } = runApp({ cwd, cluster: clusterFlagFor(output) }, { env, stderr: () => undefined });
      const draft = drafts.find(({ outdir }) => realPath(outdir) === realPath(output.folder));
      if (!draft) return new SourceApp([], 'the app does not write this output, so constructs are not shown');
      const isStale = [...draft.files].some(([path, text]) => isManifestFile(path) && output.tree.get(path) !== text);
      const note = 'the app now gives another output than the one compared here; run `hookless synth` and commit it';
      return new SourceApp(draft.synthesis.releases, isStale ? note : undefined);
    } catch (error) {
      if (!HooklessError.is(error)) throw error;
      return new SourceApp([], 'the app fails, so constructs are not shown; `hookless synth --check` says why');
    }
  }

  private readonly releases: ReadonlyMap<string, SynthesizedRelease>;

  private constructor(
    releases: readonly SynthesizedRelease[],
    public readonly note?: string,
  ) {
    this.releases = new Map(releases.map((release) => [release.name, release]));
  }

  public constructOf({ object, position }: Entry): string | undefined {
    const placed = this.resourcesOf(position.release ?? '');
    const exact = placed.find((each) => objectKey(each.object) === objectKey(object));
    return (exact ?? placed.find((each) => logicalKey(each.object) === logicalKey(object)))?.place;
  }

  /** The cause of an edge between two stages, in the words of `graph`. One that ends at `culprit` comes first. */
  public whyWaits(waiting: Stage, awaited: Stage, culprit: Entry | undefined): string | undefined {
    const release = this.releases.get(waiting.release);
    if (!release) return undefined;
    const isOwn = awaited.release === waiting.release;
    const reasons: readonly Reason[] = isOwn
      ? release.reasons.filter(({ needs }) => needs === 'ready')
      : release.outsideReasons.filter((reason) => reason.release === awaited.release);

    const own = this.keysIn(waiting);
    const ofStage = reasons.filter(({ from }) => from.some((key) => own.has(key)));
    const targets = [new Set(culprit ? [logicalKey(culprit.object)] : []), this.keysIn(awaited)];
    for (const keys of targets) {
      const reason = ofStage.find(({ to }) => to.some((key) => keys.has(key)));
      if (!reason) continue;
      const dependent = shortName(
        reason.from.find((key) => own.has(key))!,
        release,
      );
      const needed = reason.to.filter((key) => keys.has(key));
      return `${dependent}: ${reason.why} ${shortNames(needed, release, 2)}${guessMark(reason)}`;
    }
    if (release.dependsOn.includes(awaited.release)) return `all of ${awaited.release} comes first, by addDependency`;
    return undefined;
  }

  private resourcesOf(release: string): Placed[] {
    return this.releases.get(release)?.waves.flatMap(({ resources }) => resources) ?? [];
  }

  private keysIn({ release, wave }: Stage): Set<string> {
    const placed = this.resourcesOf(release).filter((each) => each.wave === wave);
    return new Set(placed.map(({ object }) => logicalKey(object)));
  }
}

/** An output below further folders, `team/prod`, is that of the app for `prod`. */
function clusterFlagFor({ cluster }: ClusterOutput): string | undefined {
  return cluster.split('/').at(-1) || undefined;
}
