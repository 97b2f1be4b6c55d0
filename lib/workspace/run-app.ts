import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { deserialize } from 'node:v8';
import { HooklessError, type Problem } from '../base/problems';
import { selectClusters } from '../output/clusters';
import type { Files } from '../output/layout';
import { isSameTree } from '../output/read/tree';
import { copyLocks } from './base-locks';
import { inCluster } from './cluster-problems';
import { CONFIG_FILE, readConfig } from './config';
import { displayPath, listFiles, readIfPresent, realPath } from './files';
import {
  type AppDraft,
  DRAFT_SUFFIX,
  HANDOFF_VARIABLE,
  PROBLEMS_FILE,
  type Request,
  REQUEST_FILE,
  SKIPPED_SUFFIX,
  type SkippedApp,
} from './handoff';
import { readInput } from './input';
import { progress } from './progress';
import { sharedByTwoApps } from './publish';
import { withScratchFolder } from './scratch';

export interface RunOptions {
  /** The folder with cdk8s.yaml. */
  readonly cwd: string;
  /** A git ref whose locks to combine with the working copy's. */
  readonly base?: string;
  /** The other clusters' apps render no chart and give no draft. */
  readonly cluster?: string;
}

/** The app's environment, and where what it prints goes. */
export interface AppIo {
  readonly env: NodeJS.ProcessEnv;
  /** Whether stderr is a terminal, so that the app may show its progress there. */
  readonly isStderrTty?: boolean;
  stderr(text: string): void;
}

/** All that a program would write. */
export interface AppRun {
  /** The output folder of cdk8s.yaml. */
  readonly outdir: string;
  /** One for each GitOpsApp. */
  readonly drafts: readonly AppDraft[];
  /** The apps that `cluster` left out. */
  readonly skipped: readonly SkippedApp[];
  /** What plain cdk8s Apps wrote, by path below `outdir`. */
  readonly plainFiles: Files;
}

/** Runs the app in cdk8s.yaml, and changes nothing in the repository. */
export function runApp(options: RunOptions, io: AppIo): AppRun {
  const cwd = realpathSync(options.cwd);
  const { app, output } = readConfig(cwd);
  return withScratchFolder((scratch) => {
    const request: Request = {
      outdir: resolve(cwd, output),
      scratchOutdir: join(scratch, 'out'),
      base: options.base === undefined ? undefined : copyLocks(cwd, options.base, join(scratch, 'base')),
      cluster: options.cluster,
    };
    writeFileSync(join(scratch, REQUEST_FILE), JSON.stringify(request));
    runProgram(app, cwd, { CDK8S_OUTDIR: request.scratchOutdir, [HANDOFF_VARIABLE]: scratch }, io);

    const drafts = withoutRepeats(readHanded<AppDraft>(scratch, DRAFT_SUFFIX));
    const skipped = readHanded<SkippedApp>(scratch, SKIPPED_SUFFIX);
    refuseSharedFolders(drafts, skipped);
    const plainFiles = readPlainFiles(request);
    if (drafts.length + skipped.length + plainFiles.size > 0) {
      return { outdir: request.outdir, drafts, skipped, plainFiles };
    }
    throw new HooklessError({
      place: CONFIG_FILE,
      message: `the app "${app}" synthesized nothing`,
      fix: 'end the program with app.synth()',
    });
  });
}

/** The drafts that `--cluster` asks for. A name that no app of the program has is refused. */
export function draftsFor({ drafts, skipped }: AppRun, cluster: string | undefined): AppDraft[] {
  return selectClusters<AppDraft | SkippedApp>([...drafts, ...skipped], cluster, 'app').filter((app) => 'files' in app);
}

export function warningsOf(drafts: readonly AppDraft[]): Problem[] {
  return drafts.flatMap(({ synthesis, cluster }) => synthesis.warnings.map((warning) => inCluster(warning, cluster)));
}

function runProgram(app: string, cwd: string, variables: Readonly<Record<string, string>>, io: AppIo): void {
  const path = [join(cwd, 'node_modules', '.bin'), io.env.PATH].join(delimiter);
  // Our stdout is for results only.
  const printed = io.isStderrTty ? process.stderr : 'pipe';
  progress.clear();
  const child = spawnSync(app, {
    cwd,
    env: { ...io.env, PATH: path, ...variables },
    shell: true,
    stdio: ['ignore', printed, printed],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  io.stderr((child.stdout ?? '') + (child.stderr ?? ''));

  const problems = readIfPresent(join(variables[HANDOFF_VARIABLE], PROBLEMS_FILE));
  if (problems) throw new HooklessError(JSON.parse(problems) as Problem[]);
  if (child.status === 0) return;
  const ending = child.signal ? `was ended by ${child.signal}` : `exited with ${child.status}`;
  throw new HooklessError({
    place: CONFIG_FILE,
    message: `the app "${app}" ${ending}`,
    fix: 'see its output above; nothing was written',
  });
}

function readHanded<T>(scratch: string, suffix: string): T[] {
  return readdirSync(scratch)
    .filter((name) => name.endsWith(suffix))
    .sort()
    .map((name) => deserialize(readFileSync(join(scratch, name))) as T);
}

function readPlainFiles({ outdir, scratchOutdir }: Request): Files {
  const files = new Map<string, string>();
  for (const path of listFiles(scratchOutdir)) {
    files.set(path, readInput(join(scratchOutdir, path), displayPath(join(outdir, path))).toString());
  }
  return files;
}

/** One app may call `synth` twice, but two apps must not share a folder. */
function withoutRepeats(drafts: readonly AppDraft[]): AppDraft[] {
  const draftOfFolder = new Map<string, AppDraft>();
  const unique: AppDraft[] = [];
  for (const draft of drafts) {
    const folders = [draft.outdir, draft.lockDir].map(realPath);
    const shared = folders.find((folder) => draftOfFolder.has(folder));
    if (shared === undefined) {
      for (const folder of folders) draftOfFolder.set(folder, draft);
      unique.push(draft);
    } else if (!isRepeat(draft, draftOfFolder.get(shared) as AppDraft)) {
      throw sharedByTwoApps(shared);
    }
  }
  return unique;
}

function refuseSharedFolders(drafts: readonly AppDraft[], skipped: readonly SkippedApp[]): void {
  const foldersOf = ({ outdir, lockDir }: SkippedApp): string[] => [outdir, lockDir].map(realPath);
  const ofOthers = new Set(skipped.flatMap(foldersOf));
  const shared = drafts.flatMap(foldersOf).find((folder) => ofOthers.has(folder));
  if (shared !== undefined) throw sharedByTwoApps(shared);
}

function isRepeat(draft: AppDraft, earlier: AppDraft): boolean {
  return draft.outdir === earlier.outdir && draft.lockDir === earlier.lockDir && isSameTree(draft.files, earlier.files);
}
