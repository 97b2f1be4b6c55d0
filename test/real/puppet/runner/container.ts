import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { waitFor } from '../../support/processes';
import { tool } from '../../support/tools';
import type { Image } from './images';
import { DEBIAN } from './layout';

export interface Mount {
  readonly source: string;
  readonly target: string;
  readonly readOnly: boolean;
}

export interface ContainerSettings {
  readonly image: Image;
  /** A folder that does not exist yet, for this container's copy of the image. */
  readonly root: string;
  readonly readOnlyRoot: boolean;
  readonly networkNamespace: string;
  readonly hostname: string;
  readonly uid: number;
  readonly gid: number;
  readonly groups: number[];
  /** CRI-O gives a uid that the image does not know an entry in /etc/passwd. */
  readonly addToPasswd: boolean;
  readonly mounts: Mount[];
  readonly env: Record<string, string>;
  readonly workingDir: string;
  readonly command: string[];
}

export interface Result {
  readonly code: number;
  /** Standard output and standard error together, as in a pod's log. */
  readonly log: string;
}

/** One process tree under bubblewrap, as PID 1 of its own namespace, with no capabilities. */
export class Container {
  readonly exited: Promise<Result>;
  log = '';
  result?: Result;
  private readonly sandbox: ChildProcess;
  private readonly pid: Promise<number | undefined>;

  constructor(private readonly settings: ContainerSettings) {
    const { image, root, uid } = settings;
    execFileSync('cp', ['-a', image.root, root]);
    if (settings.addToPasswd) appendFileSync(join(root, 'etc/passwd'), `${uid}:x:${uid}:0::/:/sbin/nologin\n`);
    const mounts = [...image.mounts, ...settings.mounts].sort(
      (a, b) => a.target.split('/').length - b.target.split('/').length,
    );
    const child = spawn(
      'nsenter',
      [
        `--net=${settings.networkNamespace}`,
        tool('bwrap'),
        '--unshare-pid',
        '--as-pid-1',
        '--unshare-ipc',
        '--unshare-uts',
        '--hostname',
        settings.hostname,
        '--die-with-parent',
        '--new-session',
        '--bind',
        root,
        '/',
        '--proc',
        '/proc',
        '--dev',
        '/dev',
        '--perms',
        '1777',
        '--tmpfs',
        '/dev/shm',
        // Without --dir, the folders above a mount point would be closed to all but root.
        ...mounts.flatMap(({ source, target, readOnly }) => [
          '--dir',
          dirname(target),
          readOnly ? '--ro-bind' : '--bind',
          source,
          target,
        ]),
        ...(settings.readOnlyRoot ? ['--remount-ro', '/'] : []),
        '--chdir',
        settings.workingDir,
        '--info-fd',
        '3',
        ...this.asUser(settings.command),
      ],
      { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] },
    );
    this.sandbox = child;
    this.pid = text(child.stdio[3] as Readable).then((info) => (info ? JSON.parse(info)['child-pid'] : undefined));
    this.exited = collect(child, (log) => (this.log = log)).then((result) => (this.result = result));
    void this.tether();
  }

  /** Like `kubectl exec`. */
  async exec(command: string[], input = ''): Promise<Result> {
    await waitFor('bubblewrap to set up the container', async () => !(await this.isSettingUp()));
    const pid = await this.livePid();
    if (!pid) return { code: 126, log: 'the container is not running' };
    const enter = [`--target=${pid}`, '--mount', '--uts', '--ipc', '--net', '--pid', '--root', '--wd'];
    const child = spawn('nsenter', [...enter, ...this.asUser(command)]);
    child.stdin.on('error', () => {}).end(input);
    return collect(child);
  }

  async signal(signal: NodeJS.Signals) {
    const pid = await this.livePid();
    try {
      if (pid) process.kill(pid, signal);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    return this.exited;
  }

  /** Asks the container to end, as the kubelet does first. */
  terminate() {
    return this.signal(this.settings.image.stopSignal);
  }

  /** Ends the container if the tests are killed. bubblewrap cannot: it drops the right to signal another user. */
  private async tether() {
    const pid = await this.livePid();
    if (!pid) return;
    const watcher = spawn('/bin/sh', ['-c', `read -r _; kill -KILL ${pid}`], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    await this.exited;
    watcher.kill('SIGKILL');
  }

  /** bubblewrap tells the first process's id before that process has its mounts and starts the command. */
  private async isSettingUp() {
    return (await this.status())?.startsWith('Name:\tbwrap\n');
  }

  /**
   * The id of the container's first process, for as long as it is our bubblewrap's child: an ended process's id can be
   * reused.
   */
  private async livePid() {
    return (await this.status())?.includes(`\nPPid:\t${this.sandbox.pid}\n`) ? this.pid : undefined;
  }

  private async status() {
    const pid = await this.pid;
    if (!pid || this.sandbox.exitCode !== null || this.sandbox.signalCode !== null) return undefined;
    try {
      return readFileSync(`/proc/${pid}/status`, 'utf8');
    } catch {
      return undefined;
    }
  }

  private asUser(command: string[]) {
    const { uid, gid, groups, env } = this.settings;
    return [
      `${DEBIAN}/usr/bin/setpriv`,
      `--reuid=${uid}`,
      `--regid=${gid}`,
      `--groups=${[gid, ...groups].join()}`,
      '--pdeathsig=KILL',
      '--no-new-privs',
      '--inh-caps=-all',
      '--bounding-set=-all',
      `${DEBIAN}/usr/bin/env`,
      '-i',
      ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
      ...command,
    ];
  }
}

async function collect(child: ChildProcess, progress?: (log: string) => void): Promise<Result> {
  let log = '';
  for (const stream of [child.stdout!, child.stderr!]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      log += chunk;
      progress?.(log);
    });
  }
  const [code] = await once(child, 'close');
  return { code: code ?? 137, log };
}
