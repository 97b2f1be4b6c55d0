import { createHash } from 'node:crypto';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getOrAdd } from '../../base/collections';
import { HooklessError } from '../../base/problems';
import type { ChartLock } from '../../lock/chart';
import { field } from '../../manifest/object';
import { readYaml } from '../../manifest/read/yaml';
import { listFiles } from '../../workspace/files';
import { readInput } from '../../workspace/input';
import { withScratchFolder } from '../../workspace/scratch';
import { type Helm, runHelm } from '../run-helm';
import { isLocalChart, sourceOf } from './address';
import { type ChartFiles, digestOfFiles, filesInArchive, filesInFolder } from './files';
import type { SortedFlags } from './flags';
import type { HelmOptions } from './options';

/** A chart whose every byte is known. */
export interface LoadedChart {
  /** Of an archive, as its repository's index has it; of a folder, over its files. */
  readonly digest: string;
  readonly files: ChartFiles;
  /** Set for a chart that is not local. */
  readonly remote?: ChartLock;
  /** Lends what to give Helm as the chart, with the flags that it needs. */
  lend<T>(use: (path: string, flags: readonly string[]) => T): T;
}

/** A fleet pulls each chart once. */
const pulled = new Map<string, Buffer>();

export function loadChart(helm: Helm, options: HelmOptions, flags: SortedFlags): LoadedChart {
  const { chart, repo = flags.repo } = options;
  if (isLocalChart({ chart, repo }, helm.cwd)) return localChart(chart, helm, flags);
  const archive = pull(helm, options, flags);
  const files = filesInArchive(archive, helm.place);
  const digest = digestOfArchive(archive);
  return {
    digest,
    files,
    remote: { source: sourceOf(chart, repo), version: versionIn(files, helm.place), digest },
    lend: (use) =>
      withScratchFolder((folder) => {
        const path = join(folder, 'chart.tgz');
        writeFileSync(path, archive);
        return use(path, []);
      }),
  };
}

function localChart(chart: string, { cwd, place }: Helm, flags: SortedFlags): LoadedChart {
  const path = resolve(cwd, chart);
  // Helm checks an archive's signature where it lies.
  const lend: LoadedChart['lend'] = (use) => use(chart, flags.pull);
  if (!existsSync(path)) {
    const fix = "give the path of a chart's folder or archive";
    throw new HooklessError({ place, message: `the chart "${chart}" is not found`, fix });
  }
  if (!statSync(path).isDirectory()) {
    const archive = readInput(path, chart);
    return { digest: digestOfArchive(archive), files: filesInArchive(archive, chart), lend };
  }
  const files = filesInFolder(path, chart);
  return { digest: digestOfFiles(files), files, lend };
}

function pull(helm: Helm, { chart, repo, version }: HelmOptions, flags: SortedFlags): Buffer {
  const request: string[] = [];
  if (repo !== undefined) request.push(`--repo=${repo}`);
  if (version !== undefined) request.push(`--version=${version}`);
  request.push(...flags.pull, '--', chart);

  const key = JSON.stringify([helm.executable, helm.cwd, request]);
  return getOrAdd(pulled, key, () =>
    withScratchFolder((folder) => {
      const fix = "correct the chart's name, repository or version";
      runHelm(helm, { args: ['pull', `--destination=${folder}`, ...request], fix });
      const file = listFiles(folder).find((name) => !name.endsWith('.prov'));
      if (file === undefined) throw new HooklessError({ place: helm.place, message: 'helm pull gave no file', fix });
      return readInput(join(folder, file), helm.place);
    }),
  );
}

function digestOfArchive(archive: Buffer): string {
  return `sha256:${createHash('sha256').update(archive).digest('hex')}`;
}

function versionIn(files: ChartFiles, place: string): string {
  const [document] = readYaml(files.get('Chart.yaml') ?? '', `${place}: Chart.yaml`, 'helm');
  return String(field(document?.value, 'version') ?? '');
}
