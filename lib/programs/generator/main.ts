import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { usesBcrypt } from '../../manifest/recipe-parts';
import type { GeneratorConfig } from '../../synth/generator/contract';
import { ApiServer, inClusterServer } from '../kit/api-server';
import { Failure } from '../kit/failure';
import { Log } from '../kit/log';
import { Cluster } from './cluster';
import type { Libraries } from './context';
import type { Run } from './pass';
import { deleteFailedJobs, settle } from './run';

const TIMEOUT_SECONDS = 30;
const log = new Log((line) => process.stdout.write(line));

async function loadLibraries({ values, secrets }: GeneratorConfig): Promise<Libraries> {
  const libraries = {};
  const templates = secrets.flatMap(({ keys }) => Object.values(keys));
  if (templates.some(usesBcrypt)) Object.assign(libraries, await import('./libraries/bcrypt.js'));
  if (Object.values(values).some(({ type }) => type === 'certificate')) {
    Object.assign(libraries, await import('./libraries/x509.js'));
  }
  return libraries as Libraries;
}

async function main(env: NodeJS.ProcessEnv): Promise<boolean> {
  const { values: flags } = parseArgs({
    options: {
      wait: { type: 'string' },
      require: { type: 'string', multiple: true },
      job: { type: 'string', multiple: true },
    },
  });
  const config = JSON.parse(readFileSync(env.CONFIG_FILE as string, 'utf8')) as GeneratorConfig;
  const run: Run = {
    config,
    configHash: env.CONFIG_HASH as string,
    sourceNames: config.sources.map((_, index) => env[`SOURCE_${index}`] as string),
    required: flags.require ?? [],
    cluster: new Cluster(new ApiServer(inClusterServer(env), env.SERVICE_ACCOUNT_DIR as string, TIMEOUT_SECONDS)),
    libraries: await loadLibraries(config),
    log,
  };
  if (!(await settle(run, Number(flags.wait ?? 0)))) {
    log.did('gave up for now; the CronJob tries again');
    return false;
  }
  await deleteFailedJobs(flags.job ?? [], run);
  log.did('everything is up to date');
  return true;
}

/** The message of an error that we did not word may hold a value. */
function describeError(error: NodeJS.ErrnoException): string {
  if (error instanceof Failure) return error.message;
  const frames = error.stack?.split('\n').filter((line) => /^ {4}at .*:\d+\)?$/.test(line));
  return `failed with ${error.code ?? error.name} ${frames?.slice(0, 3).join('') ?? ''}`;
}

// As process 1 of a container, Node ignores a signal that it has no handler for.
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => process.exit(1));

main(process.env).then(
  (succeeded) => (process.exitCode = succeeded ? 0 : 1),
  (error: Error) => {
    log.did(describeError(error));
    process.exitCode = 1;
  },
);
