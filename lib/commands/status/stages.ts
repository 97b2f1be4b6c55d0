import { join, posix } from 'node:path';
import { getOrAdd, groupBy } from '../../base/collections';
import { HooklessError } from '../../base/problems';
import { annotation, ARGO } from '../../manifest/annotations';
import { field, type KubeObject, listAt, stringAt } from '../../manifest/object';
import { chooseCluster } from '../../output/clusters';
import { ENTRY_FILE, releaseOfPath, waveFolder } from '../../output/layout';
import { applicationIn } from '../../output/read/applications';
import { waveOfKustomization } from '../../output/read/kustomizations';
import { type Entry, Snapshot } from '../../output/read/snapshot';
import { clustersOf, splitByCluster, type Tree, type Version } from '../../output/read/tree';

/** What is judged as one: a wave, or something outside the waves, such as the plain charts. */
export interface Stage {
  readonly release: string;
  readonly wave?: number;
  /** The files and folders of the output that say what it is. */
  readonly paths: string[];
  readonly files: string[];
  kustomization?: Entry;
  application?: Entry;
}

/** No release can have these names. */
const PLAIN_CHARTS = '(plain charts)';
export const FLUX_ENTRY = '(Flux entry)';

/** One cluster's output, as stages. */
export class ClusterOutput {
  /** The one that `--cluster` asks for. `outdir` is where the version was read from. */
  public static choose(version: Version, outdir: string, wanted: string | undefined): ClusterOutput {
    const trees = splitByCluster(version.tree, new Set(clustersOf(version.tree)));
    const all = [...trees].map(([cluster, tree]) => ({ cluster, tree }));
    const withReleases = all.filter(({ tree }) => [...tree.keys()].some(releaseOfPath));
    const [chosen] = chooseCluster(withReleases.length > 0 ? withReleases : all, wanted, 'output');
    const output = chosen && new ClusterOutput(chosen.cluster, chosen.tree, outdir, version.prefix);
    if (output?.stages.length) return output;
    throw new HooklessError({
      place: version.label,
      message: 'there is no output here to compare the cluster with',
      fix: 'run this in your app\'s folder after "hookless synth", or name the folder with --output',
    });
  }

  public readonly folder: string;
  /** Goes before a file's path in messages. */
  public readonly prefix: string;
  public readonly snapshot: Snapshot;
  /** By release, and then earliest first. */
  public readonly stages: readonly Stage[];
  public readonly fluxEntry?: Entry;
  private readonly stagesByName = new Map<string, Stage>();

  private constructor(
    public readonly cluster: string,
    public readonly tree: Tree,
    outdir: string,
    prefix: string,
  ) {
    this.folder = join(outdir, cluster);
    this.prefix = cluster ? `${prefix}${cluster}/` : prefix;
    this.snapshot = new Snapshot(tree, this.prefix, new Map());
    for (const [file, { position }] of this.snapshot.files) {
      if (position.wiring) continue;
      const stage = this.stageAt(position.release ?? PLAIN_CHARTS, position.wave);
      stage.files.push(file);
      if (position.release === undefined) stage.paths.push(file);
    }
    if (this.snapshot.usesFlux) this.fluxEntry = this.addFluxWiring();
    this.addApplications();
    this.stages = [...this.stagesByName.values()].sort(inReportOrder);
  }

  public entriesOf({ files }: Stage): Entry[] {
    return files.flatMap((file) => this.snapshot.entriesIn(file));
  }

  public stageOf({ position }: Entry): Stage | undefined {
    if (position.wiring) return undefined;
    return this.stagesByName.get(`${position.release ?? PLAIN_CHARTS}/${position.wave}`);
  }

  /** Where the engines look for this output, from the root of their source. Both read folders two steps below it. */
  public folderInSource(): string | undefined {
    const application = this.stages.find((stage) => stage.application)?.application?.object;
    const path = stringAt(this.fluxEntry?.object, 'spec', 'path') ?? stringAt(application, 'spec', 'source', 'path');
    return path === undefined ? undefined : posix.join(path, '../..');
  }

  /** What each stage waits for under Flux. */
  public fluxOrder(): Order {
    const wired = this.stages.filter(({ kustomization, wave }) => kustomization && wave !== undefined);
    const byName = new Map(wired.map((stage) => [stage.kustomization!.object.metadata.name, stage]));
    return (stage) => {
      const own = stage.kustomization?.object;
      const dependencies = listAt(own, 'spec', 'dependsOn').filter(
        (dependency) => (stringAt(dependency, 'namespace') ?? own?.metadata.namespace) === own?.metadata.namespace,
      );
      return dependencies.flatMap((dependency) => byName.get(stringAt(dependency, 'name') ?? '') ?? []);
    };
  }

  /** What each stage waits for under Argo CD: the sync wave before it in its Application, of whichever release. */
  public syncWaveOrder(): Order {
    const waves = this.stages.filter(({ wave, files }) => wave !== undefined && files.length > 0);
    const groupOf = ({ application, release }: Stage): string => application?.key ?? release;
    const groups = groupBy(waves, groupOf);
    const syncWaves = new Map<Stage, number>();
    const syncWave = (stage: Stage): number => getOrAdd(syncWaves, stage, () => this.syncWaveOf(stage));
    return (stage) => {
      const earlier = (groups.get(groupOf(stage)) ?? []).filter((other) => syncWave(other) < syncWave(stage));
      const latest = Math.max(...earlier.map(syncWave));
      return earlier.filter((other) => syncWave(other) === latest);
    };
  }

  /** The earliest, since a PersistentVolumeClaim may be put off until a pod mounts it. */
  private syncWaveOf(stage: Stage): number {
    const numberOf = (object: KubeObject): number => Number(annotation(object, ARGO.wave) ?? stage.wave);
    return Math.min(...this.entriesOf(stage).map(({ object }) => numberOf(object)));
  }

  private stageAt(release: string, wave: number | undefined): Stage {
    const paths = wave === undefined ? [] : [waveFolder(release, wave)];
    return getOrAdd(this.stagesByName, `${release}/${wave}`, () => ({ release, wave, paths, files: [] }));
  }

  /** Returns the entry. A wave without objects still has a Kustomization, which prunes. */
  private addFluxWiring(): Entry {
    for (const entry of this.snapshot.ofKind('Kustomization').values()) {
      const found = entry.position.wiring && entry.file !== ENTRY_FILE && waveOfKustomization(entry.object);
      if (found) this.stageAt(found.release, found.wave).kustomization = entry;
    }
    const [entry] = this.snapshot.entriesIn(ENTRY_FILE);
    this.stageAt(FLUX_ENTRY, undefined).kustomization = entry;
    return entry;
  }

  /** The Application of a removed release has no waves, and still has to prune. */
  private addApplications(): void {
    const withWaves = new Set([...this.stagesByName.values()].map(({ release }) => release));
    for (const release of new Set([...this.tree.keys()].flatMap((path) => releaseOfPath(path) ?? []))) {
      if (!withWaves.has(release) && applicationIn(this.snapshot, release)) this.stageAt(release, undefined);
    }
    for (const stage of this.stagesByName.values()) stage.application = applicationIn(this.snapshot, stage.release);
  }
}

/** Whether Flux substitutes variables in it. */
export function hasVariables({ kustomization }: Stage): boolean {
  return field(kustomization?.object, 'spec', 'postBuild') !== undefined;
}

/** The stages that one waits for directly. */
export type Order = (stage: Stage) => readonly Stage[];

function inReportOrder(a: Stage, b: Stage): number {
  if (a.release !== b.release) return a.release < b.release ? -1 : 1;
  return (a.wave ?? 0) - (b.wave ?? 0);
}
