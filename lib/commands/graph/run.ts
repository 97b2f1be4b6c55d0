import { didYouMean, HooklessError, throwIfAny } from '../../base/problems';
import { chooseCluster } from '../../output/clusters';
import { toMermaid } from '../../output/diagram/mermaid';
import { CONFIG_FILE } from '../../workspace/config';
import { draftsFor, runApp } from '../../workspace/run-app';
import type { Io } from '../shared/io';
import { toWaveList } from './wave-list';

export interface GraphFlags {
  readonly cluster?: string;
  readonly format: 'mermaid' | 'text';
}

export function graph(names: readonly string[], { cluster, format }: GraphFlags, io: Io): void {
  const run = runApp({ cwd: io.cwd, cluster }, io);
  const drafts = chooseCluster(draftsFor(run, cluster), cluster, 'app');
  const all = drafts.flatMap(({ synthesis }) => synthesis.releases);
  if (all.length === 0)
    throw new HooklessError({
      place: CONFIG_FILE,
      message: 'the app has no releases, and so no waves',
      fix: 'put a Release in a GitOpsApp',
    });
  const known = all.map(({ name }) => name);
  throwIfAny(
    names
      .filter((name) => !known.includes(name))
      .map((name) => ({
        place: name,
        message: 'the app has no such release',
        fix: `${didYouMean(name, known)}its releases are ${known.join(', ')}`,
      })),
  );
  const releases = all.filter(({ name }) => names.length === 0 || names.includes(name));
  io.stdout(format === 'text' ? toWaveList(releases) : toMermaid(releases));
}
