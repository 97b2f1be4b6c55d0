import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

type Source =
  /** A pinned conda-forge package. */
  | { readonly conda: string }
  /** A Debian package. `file` is what it installs when that is not a program on PATH; `*` stands for one folder. */
  | { readonly debian: string; readonly file?: string };

const postgres = (program: string): Source => ({ debian: 'postgresql', file: `/usr/lib/postgresql/*/bin/${program}` });

export const TOOLS = {
  age: { conda: 'age=1.3.1' },
  'age-keygen': { conda: 'age=1.3.1' },
  argocd: { conda: 'argocd-cli=3.4.3' },
  coredns: { conda: 'coredns=1.8.4' },
  etcd: { conda: 'etcd=3.4.16' },
  flux: { conda: 'flux=2.8.8' },
  helm: { conda: 'kubernetes-helm=4.2.0' },
  'kube-apiserver': { conda: 'kubernetes-server=1.34.3' },
  'kube-controller-manager': { conda: 'kubernetes-server=1.34.3' },
  'kube-proxy': { conda: 'kubernetes-server=1.34.3' },
  'kube-scheduler': { conda: 'kubernetes-server=1.34.3' },
  kubectl: { conda: 'kubernetes-client=1.34.3' },
  kubelet: { conda: 'kubernetes-server=1.34.3' },
  kustomize: { conda: 'kustomize=5.8.1' },
  node: { conda: 'nodejs=24' },
  'redis-server': { conda: 'redis-server=8.8.0' },
  sops: { conda: 'go-sops=3.13.1' },

  bash: { debian: 'bash' },
  bwrap: { debian: 'bubblewrap' },
  busybox: { debian: 'busybox' },
  curl: { debian: 'curl' },
  depmod: { debian: 'kmod', file: '/sbin/depmod' },
  'dumb-init': { debian: 'dumb-init' },
  eyaml: { debian: 'hiera-eyaml' },
  git: { debian: 'git' },
  initdb: postgres('initdb'),
  ip: { debian: 'iproute2' },
  mke2fs: { debian: 'e2fsprogs', file: '/sbin/mke2fs' },
  mmdebstrap: { debian: 'mmdebstrap' },
  openssl: { debian: 'openssl' },
  pg_ctl: postgres('pg_ctl'),
  pg_isready: postgres('pg_isready'),
  postgres: postgres('postgres'),
  promtool: { debian: 'prometheus' },
  psql: postgres('psql'),
  puppet: { debian: 'puppet-agent' },
  'puppet-terminus-puppetdb': {
    debian: 'puppet-terminus-puppetdb',
    file: '/usr/lib/ruby/vendor_ruby/puppet/indirector/catalog/puppetdb.rb',
  },
  puppetdb: { debian: 'puppetdb', file: '/usr/sbin/puppetdb' },
  puppetserver: { debian: 'puppetserver' },
  'qemu-system-x86_64': { debian: 'qemu-system-x86' },
  r10k: { debian: 'r10k' },
  restic: { debian: 'restic' },
  setpriv: { debian: 'util-linux' },
  shellcheck: { debian: 'shellcheck' },
  shfmt: { debian: 'shfmt' },
  socat: { debian: 'socat' },
  ssh: { debian: 'openssh-client' },
  sshd: { debian: 'openssh-server', file: '/usr/sbin/sshd' },
  tar: { debian: 'tar' },
} satisfies Record<string, Source>;

export type ToolName = keyof typeof TOOLS;

/**
 * The path of a program, installed if it is missing. Call it in `beforeAll`: an install takes a while.
 * A pinned version wins over PATH where it can be had, since a machine's own kubectl or helm may be any age.
 */
export function tool(name: ToolName): string {
  const source: Source = TOOLS[name];
  const find = () => ('conda' in source ? undefined : onPath(name)) ?? installed(name, source);
  try {
    const found =
      find() ??
      exclusively(() => {
        // Another worker may have installed it while this one waited.
        if (!find()) install(name, source);
        return find();
      });
    if (!found) throw new Error(`${name} is still missing after its package was installed; put it on PATH`);
    return found;
  } catch (error) {
    const own = onPath(name);
    if (!own) throw error;
    return own;
  }
}

/**
 * A folder among the tools, which `build` fills the first time that this recipe is asked for.
 * The recipe is everything that the content depends on. `build` may not install a tool: ask for those first.
 */
export function cachedFolder(name: string, recipe: unknown, build: (dir: string) => void): string {
  const key = createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 12);
  const dir = join(cacheDir(), `${name}-${key}`);
  if (existsSync(dir)) return dir;
  return exclusively(() => {
    if (existsSync(dir)) return dir;
    const partial = join(cacheDir(), `${name}.partial`);
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial);
    build(partial);
    renameSync(partial, dir);
    return dir;
  });
}

export function cacheDir() {
  return (
    process.env.HOOKLESS_TOOLS_DIR ||
    join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cdk8s-hookless', 'tools')
  );
}

function prefixOf(spec: string) {
  return join(cacheDir(), spec.replace('=', '-'));
}

function onPath(name: string) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter(Boolean)
    .map((dir) => join(dir, name))
    .find((path) => {
      try {
        accessSync(path, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}

function installed(name: string, source: Source) {
  if ('conda' in source) return [join(prefixOf(source.conda), 'bin', name)].find(existsSync);
  if (!source.file) return undefined;
  const [parent, rest] = source.file.split('*');
  if (rest === undefined) return [parent].find(existsSync);
  return (existsSync(parent) ? readdirSync(parent) : []).map((child) => join(parent, child, rest)).findLast(existsSync);
}

function install(name: string, source: Source) {
  if ('conda' in source) installFromConda(name, source.conda);
  else installFromDebian(name, source.debian);
}

function installFromConda(name: string, spec: string) {
  const manager = onPath('micromamba') ?? onPath('mamba') ?? onPath('conda');
  if (!manager) {
    throw new Error(
      `${name} is missing: put it on PATH (conda-forge has it as ${spec}), or install micromamba and the tests will fetch it`,
    );
  }
  // These programs run from any folder; the rename means that a killed install never looks finished.
  const partial = `${prefixOf(spec)}.partial`;
  rmSync(partial, { recursive: true, force: true });
  runInstaller(name, manager, [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    partial,
    '--override-channels',
    '--channel',
    'conda-forge',
    spec,
  ]);
  rmSync(prefixOf(spec), { recursive: true, force: true });
  renameSync(partial, prefixOf(spec));
}

function installFromDebian(name: string, debianPackage: string) {
  const apt = onPath('apt-get');
  if (!apt || process.getuid?.() !== 0) {
    throw new Error(
      `${name} is missing: on Debian 12, run "sudo apt-get install --no-install-recommends ${debianPackage}"`,
    );
  }
  // Debian starts a service as it installs it, unless this file forbids that. An administrator's own policy is left alone.
  const policy = '/usr/sbin/policy-rc.d';
  const ours = !existsSync(policy);
  if (ours) writeFileSync(policy, '#!/bin/sh\nexit 101\n', { mode: 0o755 });
  try {
    runInstaller(name, apt, ['update', '--quiet']);
    runInstaller(name, apt, [
      'install',
      '--yes',
      '--quiet',
      '--no-install-recommends',
      '-o',
      'DPkg::Lock::Timeout=300',
      debianPackage,
    ]);
  } finally {
    if (ours) rmSync(policy);
  }
}

function runInstaller(name: string, program: string, args: string[]) {
  const result = spawnSync(program, args, {
    encoding: 'utf8',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    maxBuffer: 2 ** 26,
  });
  if (result.status !== 0) {
    const output = result.error?.message ?? `${result.stdout}${result.stderr}`.slice(-2000);
    throw new Error(
      `could not install ${name}; put it on PATH yourself. "${program} ${args.join(' ')}" said:\n${output}`,
    );
  }
}

/** One install at a time, across jest workers. */
export function exclusively<T>(action: () => T): T {
  mkdirSync(cacheDir(), { recursive: true });
  const lock = join(cacheDir(), 'install.lock');
  while (!takeLock(lock)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250);
  try {
    return action();
  } finally {
    rmSync(lock, { force: true });
  }
}

function takeLock(lock: string) {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  try {
    const holder = Number(readFileSync(lock, 'utf8'));
    // Signal 0 only asks whether the holder is alive.
    if (holder > 0) process.kill(holder, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') rmSync(lock, { force: true });
  }
  return false;
}
