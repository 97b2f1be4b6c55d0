import type { KubeObject } from '../../../manifest/object';
import type { ClusterView } from '../model';

const LINES = 8;
const PEM_WIDTH = 64;
/** The kubelet sends this as if it were the log, once it has cleared the container away. */
const GONE = /^unable to retrieve container logs for /;

export interface Log {
  readonly lines: readonly string[];
  readonly evidence: readonly string[];
}

export interface LogOptions {
  readonly previous?: boolean;
  /** The container's termination message, which may be all that is left of its log. */
  readonly lastWords?: string;
}

export async function logOf(
  pod: KubeObject,
  container: string,
  cluster: ClusterView,
  options: LogOptions = {},
): Promise<Log> {
  const { namespace = '', name } = pod.metadata;
  const read = await cluster.logs({ namespace, pod: name, container, previous: options.previous, lines: LINES });
  const lines = read.ok ? withText(read.value).filter((line) => !GONE.test(line)) : [];
  if (lines.length > 0) return { lines, evidence: lines.map((line) => `log: ${line}`) };

  const lastWords = withText(options.lastWords?.split('\n') ?? []).slice(-LINES);
  if (lastWords.length > 0)
    return { lines: lastWords, evidence: lastWords.map((line) => `termination message: ${line}`) };
  return { lines, evidence: [read.ok ? 'its log is empty or gone' : `its log could not be read: ${read.message}`] };
}

function withText(lines: readonly string[]): string[] {
  return lines.map((line, index) => (isPemBody(line, lines[index + 1]) ? '[hidden]' : line.trimEnd())).filter(Boolean);
}

/** The report knows a private key by its header, which the last lines of a log may lack. */
function isPemBody(line: string, next = ''): boolean {
  const text = line.trim();
  return /^[A-Za-z\d+/]+=*$/.test(text) && (text.length >= PEM_WIDTH || next.includes('-----END '));
}
