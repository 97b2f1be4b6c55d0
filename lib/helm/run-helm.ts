import { LIMITS, overLimit } from '../base/limits';
import { HooklessError, quoteLines } from '../base/problems';
import { type Call, type Outcome, runAside, runNow } from '../workspace/side-by-side';

const TIMEOUT_MINUTES = 5;

/** The user's Helm, and where it runs. */
export interface Helm {
  readonly executable: string;
  /** How the user names another one. */
  readonly executableOption: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  /** The chart's place, for messages. */
  readonly place: string;
}

export interface HelmCall {
  /** The first is the command. */
  readonly args: readonly string[];
  readonly stdin?: string;
  /** What to do if Helm refuses. */
  readonly fix: string;
}

/** Runs Helm, and returns what it printed. */
export function runHelm(helm: Helm, call: HelmCall): Buffer {
  return outputOf(helm, call, runNow(processFor(helm, call)));
}

/** Starts Helm, and gives a function that waits for what it prints. */
export function startHelm(helm: Helm, call: HelmCall): () => Buffer {
  const wait = runAside(processFor(helm, call));
  return () => outputOf(helm, call, wait());
}

function processFor({ executable, cwd, env }: Helm, { args, stdin = '' }: HelmCall): Call {
  const limits = { maxBuffer: LIMITS.inputBytes, timeout: TIMEOUT_MINUTES * 60_000 };
  // A chart that prints a date would otherwise follow the machine's time zone.
  return { program: executable, args, options: { cwd, env: { ...env, TZ: 'UTC' }, input: stdin, ...limits } };
}

/** Helm quotes an address with its login and its signed query. */
function withPublicAddresses(text: string): string {
  return text.replace(/(?<=:\/\/)[^\s"]+/g, (rest) => rest.replace(/^[^/]*@/, '***@').replace(/\?.+/, '?***'));
}

function outputOf(helm: Helm, call: HelmCall, { failure, status, stdout, stderr }: Outcome): Buffer {
  const { place } = helm;
  const refuse = (message: string, fix: string): HooklessError => new HooklessError({ place, message, fix });
  switch (failure) {
    case 'ENOBUFS':
      throw overLimit('inputBytes', place);
    case 'ETIMEDOUT':
      throw refuse(
        `helm did not finish in ${TIMEOUT_MINUTES} minutes`,
        'fetch the chart with `helm pull`, and give its path',
      );
    // A Helm that fails early does not read its stdin, and its own message says more.
    case undefined:
    case 'EPIPE':
      break;
    default:
      throw refuse(
        `cannot run "${helm.executable}" (${failure})`,
        `install Helm, or set ${helm.executableOption} to its path`,
      );
  }
  if (status === 0) return stdout;
  const lastLines = withPublicAddresses(stderr.toString()).trim().slice(-4000);
  throw refuse(`helm ${call.args[0]} failed:${quoteLines(lastLines)}`, call.fix);
}
