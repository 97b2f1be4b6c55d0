import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { serialize } from 'node:v8';
import { HooklessError, type Problem } from '../base/problems';
import { isOfCluster } from '../output/clusters';
import type { Settings } from '../output/settings';
import type { Synthesis } from '../synth/synthesize';
import { inCluster } from './cluster-problems';
import type { Draft } from './draft';
import { isWithin, readIfPresent } from './files';
import type { BaseLock } from './read-lock';

/** Under the CLI an app writes nothing. It hands its drafts over in the scratch folder that this variable names. */
export const HANDOFF_VARIABLE = 'HOOKLESS_HANDOFF';
export const REQUEST_FILE = 'request.json';
export const PROBLEMS_FILE = 'problems.json';
export const DRAFT_SUFFIX = '.draft';
export const SKIPPED_SUFFIX = '.skipped';

/** What the CLI tells the app. */
export interface Request {
  /** The output folder of cdk8s.yaml. */
  readonly outdir: string;
  /** What `CDK8S_OUTDIR` is instead, so that a plain App too writes nothing that stays. */
  readonly scratchOutdir: string;
  /** A copy of a ref's locks, laid out like the repository. */
  readonly base?: { readonly ref: string; readonly root: string; readonly copy: string };
  /** The value of `--cluster`. */
  readonly cluster?: string;
}

/** An app that `--cluster` leaves out. */
export type SkippedApp = Pick<Settings, 'cluster' | 'outdir' | 'lockDir'>;

/** What an app tells the CLI. */
export interface AppDraft extends Draft {
  /** Where the wiring says that `outdir` is, from the repository's root. */
  readonly repositoryPath?: string;
  readonly synthesis: Synthesis;
  /** The lock's digest when the app read it. */
  readonly lockDigest?: string;
}

/** The app's side of a run by the CLI. */
export class Handoff {
  public static current(): Handoff | undefined {
    const folder = process.env[HANDOFF_VARIABLE];
    if (folder) Handoff.instance ??= new Handoff(folder);
    return Handoff.instance;
  }

  private static instance?: Handoff;

  public readonly request: Request;
  private sent = 0;
  /** The apps that have been made and not yet synthesized. */
  private readonly unfinished = new Set<Settings>();

  private constructor(private readonly folder: string) {
    this.request = JSON.parse(readFileSync(join(folder, REQUEST_FILE), 'utf8')) as Request;
    // A user's mistake reaches the CLI as data, and is shown without a stack trace.
    process.on('uncaughtExceptionMonitor', (error) => {
      if (!HooklessError.is(error)) return;
      // A constructor's error does not say whose it is, which is clear only while one app is being built.
      const [app] = this.unfinished.size === 1 ? this.unfinished : [];
      this.refuse(error.problems, app?.cluster);
      process.exit(1);
    });
  }

  public skips(settings: Settings): boolean {
    return !isOfCluster(settings, this.request.cluster);
  }

  public start(settings: Settings): void {
    this.unfinished.add(settings);
  }

  /**
   * Synthesizes an app, unless `--cluster` leaves it out.
   * A named cluster's problems do not end the program, so that one run reports those of all.
   */
  public finish(settings: Settings, synthesize: () => void): void {
    const { cluster, outdir, lockDir } = settings;
    this.unfinished.delete(settings);
    if (this.skips(settings)) return this.hand({ cluster, outdir, lockDir }, SKIPPED_SUFFIX);
    try {
      synthesize();
    } catch (error) {
      if (cluster === undefined || !HooklessError.is(error)) {
        this.unfinished.add(settings);
        throw error;
      }
      this.refuse(error.problems, cluster);
    }
  }

  /** The folder that the user means, should they have built theirs from `CDK8S_OUTDIR`. */
  public realOutdir(outdir: string | undefined): string | undefined {
    const { scratchOutdir } = this.request;
    if (outdir === undefined || !isWithin(resolve(outdir), scratchOutdir)) return outdir;
    return join(this.request.outdir, relative(scratchOutdir, outdir));
  }

  public baseLock({ lockDir }: Settings): BaseLock | undefined {
    const { base } = this.request;
    if (!base) return undefined;
    if (isWithin(lockDir, base.root)) return { ref: base.ref, folder: join(base.copy, relative(base.root, lockDir)) };
    throw new HooklessError({
      place: lockDir,
      message: `the lock is outside the repository, so ${base.ref} cannot have it`,
      fix: 'move lockDir into it',
    });
  }

  public send(draft: AppDraft): void {
    this.hand(draft, DRAFT_SUFFIX);
  }

  private refuse(problems: readonly Problem[], cluster: string | undefined): void {
    const file = join(this.folder, PROBLEMS_FILE);
    const earlier = JSON.parse(readIfPresent(file) ?? '[]') as Problem[];
    writeFileSync(file, JSON.stringify([...earlier, ...problems.map((problem) => inCluster(problem, cluster))]));
  }

  private hand(value: AppDraft | SkippedApp, suffix: string): void {
    const position = String(this.sent++).padStart(6, '0');
    writeFileSync(join(this.folder, `${position}-${process.pid}${suffix}`), serialize(value));
  }
}
