import { execFile } from 'node:child_process';
import { HooklessError } from '../../../base/problems';

export interface KubectlOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** For one run of kubectl. */
  readonly timeoutSeconds?: number;
}

export interface KubectlResult {
  readonly ok: boolean;
  /** kubectl prints what it could read even when it fails on the rest. */
  readonly stdout: string;
  /** Why it failed, a line each. */
  readonly errors: readonly string[];
}

/** All that `status` may run. None of them writes. */
export type ReadingCommand = 'get' | 'logs' | 'api-resources' | 'config view';

const DEFAULT_TIMEOUT_SECONDS = 30;
const MOST_AT_ONCE = 6;
const MOST_BYTES = 500 * 1024 * 1024;
/** Deprecation warnings, and the client's own log, such as `E0102 15:04:05.000000`. */
const NOISE = /^(?:Warning: |[EWI]\d{4} \d\d:)/;

/** Runs the user's kubectl, a few calls at a time. */
export class Kubectl {
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  public constructor(public readonly options: KubectlOptions) {}

  public async run(command: ReadingCommand, args: readonly string[], input = ''): Promise<KubectlResult> {
    if (this.running < MOST_AT_ONCE) this.running++;
    else await new Promise<void>((start) => this.waiting.push(start));
    try {
      return await this.execute([...command.split(' '), ...this.connectionFlags(), ...args], input);
    } finally {
      const startNext = this.waiting.shift();
      if (startNext) startNext();
      else this.running--;
    }
  }

  public connectionFlags(): string[] {
    const { kubeconfig, context } = this.options;
    const flags: string[] = [];
    if (kubeconfig !== undefined) flags.push(`--kubeconfig=${kubeconfig}`);
    if (context !== undefined) flags.push(`--context=${context}`);
    return flags;
  }

  /** The timeout is on the process: with `--request-timeout`, kubectl in a pod no longer uses its ServiceAccount. */
  private execute(args: readonly string[], input: string): Promise<KubectlResult> {
    const { cwd, env, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = this.options;
    const options = { cwd, env, timeout: timeoutSeconds * 1000, maxBuffer: MOST_BYTES, killSignal: 'SIGKILL' as const };
    return new Promise((resolve, reject) => {
      const child = execFile('kubectl', args, options, (error, stdout, stderr) => {
        if (!error) resolve({ ok: true, stdout, errors: [] });
        else if (error.code === 'ENOENT' || error.code === 'EACCES') reject(kubectlMissing());
        else if (error.killed) resolve(failure(`no answer within ${timeoutSeconds}s`));
        else if (typeof error.code !== 'number') resolve(failure(`kubectl ended with ${error.code ?? error.signal}`));
        else resolve({ ok: false, stdout, errors: errorLines(stderr, error.code) });
      });
      // kubectl may end before it reads, and its exit code says why.
      child.stdin?.on('error', () => undefined).end(input);
    });
  }
}

function failure(message: string): KubectlResult {
  return { ok: false, stdout: '', errors: [message] };
}

function errorLines(stderr: string, exitCode: number): string[] {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() !== '' && !NOISE.test(line));
  return lines.length > 0 ? lines : [`kubectl ended with exit code ${exitCode}`];
}

function kubectlMissing(): HooklessError {
  return new HooklessError({
    place: 'kubectl',
    message: 'there is no such program on the PATH, and status reads the cluster through it',
    fix: 'install it: https://kubernetes.io/docs/tasks/tools/',
  });
}
