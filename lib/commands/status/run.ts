import { resolve } from 'node:path';
import { didYouMean, HooklessError } from '../../base/problems';
import { listSome, printableJson } from '../../base/text';
import { hasApp } from '../../workspace/config';
import { namedVersion, outdirOf, versionOnDisk } from '../../workspace/read-output';
import { type Io, usesColor } from '../shared/io';
import { connect } from './cluster/connect';
import { Commits } from './commits';
import type { EngineName } from './engines/engine';
import { takeLook } from './look';
import { buildReport } from './report/build';
import { toText } from './report/text';
import { SourceApp } from './source-app';
import { ClusterOutput, type Stage } from './stages';
import { waitUntilLive } from './wait';

export interface StatusFlags {
  readonly cluster?: string;
  readonly output?: string;
  readonly context?: string;
  readonly kubeconfig?: string;
  readonly argoCdContext?: string;
  readonly engine?: EngineName;
  readonly wait?: boolean;
  /** In seconds, as is the next. */
  readonly timeout: number;
  readonly requestTimeout: number;
  /** False leaves the app alone. */
  readonly app: boolean;
  readonly format: 'text' | 'json';
}

/** Raised when a field of the JSON changes its meaning or goes. */
const JSON_FORMAT = 1;

export async function status(release: string | undefined, flags: StatusFlags, io: Io): Promise<void> {
  const folder = resolve(io.cwd, flags.output ?? '.');
  const output = readOutput(folder, flags, io);
  const wanted = stagesOf(release, output);

  const options = { kubeconfig: flags.kubeconfig, cwd: io.cwd, env: io.env, timeoutSeconds: flags.requestTimeout };
  const connection = await connect({ ...options, context: flags.context }, '--context');
  const hubContext = flags.argoCdContext;
  const hub = hubContext ? await connect({ ...options, context: hubContext }, '--argo-cd-context') : undefined;
  const question = { output, wanted, commits: new Commits(output), connection, hub, engine: flags.engine };
  const look = flags.wait ? await waitUntilLive(question, flags.timeout, io) : await takeLook(question);

  const app = flags.app && hasApp(folder) ? SourceApp.run(output, { ...io, cwd: folder }) : SourceApp.NOT_RUN;
  const report = buildReport(look, output, app);
  if (flags.format === 'json') io.stdout(printableJson({ format: JSON_FORMAT, ...report }));
  else io.stdout(toText(report, usesColor(io)));
  if (!report.live) io.exitCode = 1;
}

/** `folder` is an app's, or with `--output` perhaps the output's own. */
function readOutput(folder: string, { output, cluster }: StatusFlags, { cwd }: Io): ClusterOutput {
  const version = output === undefined ? versionOnDisk(outdirOf(cwd), cwd) : namedVersion(output, '--output', cwd);
  const outdir = output === undefined || hasApp(folder) ? outdirOf(folder) : folder;
  return ClusterOutput.choose(version, outdir, cluster);
}

function stagesOf(release: string | undefined, { stages }: ClusterOutput): readonly Stage[] {
  if (release === undefined) return stages;
  const own = stages.filter((stage) => stage.release === release);
  if (own.length > 0) return own;
  const names = stages.filter(({ wave }) => wave !== undefined).map((stage) => stage.release);
  throw new HooklessError({
    place: release,
    message: 'the output has no such release',
    fix: names.length > 0 ? `${didYouMean(release, names)}its releases are ${listSome(names)}` : 'name none',
  });
}
