import { parseArgs } from 'node:util';
import { append } from '../../base/collections';
import type { ValuesSources } from '../values/load-values';

/**
 * `pull` flags find the chart, and `render` flags shape its output. `outside` flags make the output depend on more than
 * the chart and its values. `install` flags mean nothing to `helm template`.
 */
type Use = 'pull' | 'render' | 'outside' | 'install';

interface HelmFlag {
  readonly use: Use;
  /** What it takes, if anything. */
  readonly value?: string;
  readonly short?: string;
}

/** Helm's flags that have no prop of their own. */
export const HELM_FLAGS: Readonly<Record<string, HelmFlag>> = {
  devel: { use: 'pull' },
  username: { use: 'pull', value: 'name' },
  password: { use: 'pull', value: 'password' },
  'pass-credentials': { use: 'pull' },
  'ca-file': { use: 'pull', value: 'file' },
  'cert-file': { use: 'pull', value: 'file' },
  'key-file': { use: 'pull', value: 'file' },
  'insecure-skip-tls-verify': { use: 'pull' },
  'plain-http': { use: 'pull' },
  verify: { use: 'pull' },
  keyring: { use: 'pull', value: 'file' },
  'registry-config': { use: 'pull', value: 'file' },
  'repository-config': { use: 'pull', value: 'file' },
  'repository-cache': { use: 'pull', value: 'dir' },
  'content-cache': { use: 'pull', value: 'dir' },
  'is-upgrade': { use: 'render' },
  'no-hooks': { use: 'render' },
  'skip-tests': { use: 'render' },
  'skip-schema-validation': { use: 'render' },
  'disable-openapi-validation': { use: 'render' },
  'show-only': { use: 'render', value: 'template', short: 's' },
  'dependency-update': { use: 'outside' },
  'enable-dns': { use: 'outside' },
  'post-renderer': { use: 'outside', value: 'plugin' },
  'post-renderer-args': { use: 'outside', value: 'argument' },
  debug: { use: 'install' },
  atomic: { use: 'install' },
  'rollback-on-failure': { use: 'install' },
  wait: { use: 'install' },
  'wait-for-jobs': { use: 'install' },
  timeout: { use: 'install', value: 'duration' },
};

const VALUES_FLAGS: Readonly<Record<string, keyof ValuesSources>> = {
  values: 'values',
  set: 'set',
  'set-json': 'setJson',
  'set-string': 'setString',
  'set-file': 'setFile',
  'set-literal': 'setLiteral',
};

/** These have a prop, and work among the flags too. */
const PROP_FLAGS: Readonly<Record<string, HelmFlag>> = {
  repo: { use: 'pull', value: 'url' },
  version: { use: 'pull', value: 'version' },
  'kube-version': { use: 'render', value: 'version' },
  'api-versions': { use: 'render', value: 'api', short: 'a' },
};

export interface SortedFlags {
  readonly values: ValuesSources;
  readonly pull: readonly string[];
  readonly render: readonly string[];
  /** The last `--repo` among them. */
  readonly repo?: string;
  /** The output depends on nothing but the chart, its values and these flags. */
  readonly isClosed: boolean;
}

/** Sorts flags by the step that needs them. One that we do not know goes to the render, which is then not cached. */
export function sortFlags(args: readonly string[]): SortedFlags {
  const known = { ...HELM_FLAGS, ...PROP_FLAGS };
  const { tokens } = parseArgs({ args: [...args], options: grammarOf(known), strict: false, tokens: true });
  const values = new Map<string, string[]>();
  const pull: string[] = [];
  const render: string[] = [];
  let repo: string | undefined;
  let isClosed = true;
  for (const token of tokens) {
    if (token.kind === 'option-terminator') continue;
    if (token.kind === 'positional') {
      render.push(token.value);
      continue;
    }
    const { name, rawName, value } = token;
    if (Object.hasOwn(VALUES_FLAGS, name) && value !== undefined) {
      append(values, VALUES_FLAGS[name], value);
      continue;
    }
    const use = Object.hasOwn(known, name) ? known[name].use : 'outside';
    const written = value === undefined ? rawName : `--${name}=${value}`;
    if (use === 'pull') pull.push(written);
    else if (use !== 'install') render.push(written);
    if (use === 'outside') isClosed = false;
    if (name === 'repo') repo = value;
  }
  return { values: Object.fromEntries(values), pull, render, repo, isClosed };
}

type Grammar = Record<string, { type: 'string' | 'boolean'; short?: string }>;

function grammarOf(flags: Readonly<Record<string, HelmFlag>>): Grammar {
  const grammar: Grammar = {};
  for (const name of Object.keys(VALUES_FLAGS)) grammar[name] = { type: 'string' };
  grammar.values.short = 'f';
  for (const [name, { value, short }] of Object.entries(flags)) {
    grammar[name] = { type: value ? 'string' : 'boolean' };
    if (short) grammar[name].short = short;
  }
  return grammar;
}
