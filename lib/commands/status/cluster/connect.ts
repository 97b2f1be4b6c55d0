import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { HooklessError, quoteLines } from '../../../base/problems';
import { withoutLogins } from '../../../base/secrets';
import { listSome } from '../../../base/text';
import { Kubectl, type KubectlOptions } from './kubectl';
import { KubectlView } from './view';

/** A context of the kubeconfig. */
export interface Connection {
  readonly context: string;
  /** Those that choose it, for `kubectl` and `flux` alike. None for the current context. */
  readonly flags: readonly string[];
  /** The cluster as it is now. It throws if the cluster does not answer. */
  open(): Promise<KubectlView>;
}

const CONTEXT_FIELDS = 'jsonpath={.contexts[0].name}{"\\n"}{.contexts[0].context.namespace}';
const IN_POD = "(this pod's)";

/** Checks the kubeconfig, and asks the cluster nothing yet. `flag` is the one that names the context. */
export async function connect(options: KubectlOptions, flag: string): Promise<Connection> {
  const { kubeconfig, cwd = '.' } = options;
  // `kubectl config` takes a missing file for an empty one.
  if (kubeconfig !== undefined && !existsSync(resolve(cwd, kubeconfig))) {
    throw new HooklessError({
      place: '--kubeconfig',
      message: `there is no file ${kubeconfig}`,
      fix: 'correct the path',
    });
  }
  const kubectl = new Kubectl(options);
  const config = await kubectl.run('config view', ['--minify', `--output=${CONTEXT_FIELDS}`]);
  const isInPod = options.env?.KUBERNETES_SERVICE_HOST && !options.context && !kubeconfig;
  // Without a context, kubectl would try localhost:8080.
  if (!config.ok && !isInPod) throw await noContext(options, flag, config.errors);
  const [name, namespace] = config.stdout.split(/\r?\n/);
  const context = name || IN_POD;

  const open = async (): Promise<KubectlView> => {
    const view = new KubectlView(kubectl, namespace || undefined);
    const { failure } = await view.discovery();
    if (!failure) return view;
    const isRefused = /must be logged in|provide credentials|Unauthorized|getting credentials/.test(failure.message);
    throw new HooklessError({
      place: `context ${context}`,
      message: `the cluster ${isRefused ? 'does not accept the credentials' : 'does not answer'}:${quoted(failure.message)}`,
      fix: isRefused ? 'log in again' : `check your network and that this is the right cluster; ${flag} names another`,
    });
  };
  return { context, flags: kubectl.connectionFlags(), open };
}

async function noContext(options: KubectlOptions, flag: string, errors: readonly string[]): Promise<HooklessError> {
  const kubectl = new Kubectl({ ...options, context: undefined });
  const all = await kubectl.run('config view', ['--output=jsonpath={range .contexts[*]}{.name}{"\\n"}{end}']);
  if (!all.ok) {
    return new HooklessError({
      place: options.kubeconfig ?? 'kubeconfig',
      message: `kubectl cannot read it:${quoted(all.errors.join('\n'))}`,
      fix: 'name a kubeconfig with --kubeconfig or KUBECONFIG',
    });
  }
  const names = all.stdout.split(/\r?\n/).filter(Boolean);
  const { context } = options;
  let message = `the context cannot be used:${quoted(errors.join('\n'))}`;
  if (context !== undefined && !names.includes(context)) message = `the kubeconfig has no context "${context}"`;
  else if (errors.some((error) => error.includes('current-context'))) message = 'the kubeconfig has no current context';
  return new HooklessError({
    place: flag,
    message,
    fix: names.length > 0 ? `use one of ${listSome(names)}` : 'name a kubeconfig with --kubeconfig or KUBECONFIG',
  });
}

function quoted(text: string): string {
  return quoteLines(withoutLogins(text));
}
