import { didYouMean, HooklessError } from '../base/problems';
import { listSome } from '../base/text';

/** An app, a lock or an output. Without a cluster name, `cluster` is absent or empty. */
export interface OfCluster {
  readonly cluster?: string;
}

/** What is being chosen among, for messages. */
export type ClusterNoun = 'app' | 'lock' | 'output' | 'history';

/** Whether `--cluster` asks for this. An output below further folders, `team/prod`, also answers to `prod`. */
export function isOfCluster({ cluster }: OfCluster, wanted: string | undefined): boolean {
  return wanted === undefined || (!!cluster && `/${cluster}`.endsWith(`/${wanted}`));
}

/** What `--cluster` asks for; everything without it. A name that matches nothing is refused. */
export function selectClusters<T extends OfCluster>(
  items: readonly T[],
  wanted: string | undefined,
  noun: ClusterNoun,
): T[] {
  const selected = items.filter((item) => isOfCluster(item, wanted));
  if (wanted === undefined || selected.length > 0) return selected;
  const names = namesOf(items);
  throw new HooklessError({
    place: '--cluster',
    message: `there is no ${noun} for the cluster "${wanted}"`,
    fix:
      names.length > 0
        ? `${didYouMean(wanted, names)}use one of ${listSome(names)}`
        : `drop the flag: no ${noun} names a cluster`,
  });
}

/** The same, for a command that works on one cluster: several are refused. */
export function chooseCluster<T extends OfCluster>(
  items: readonly T[],
  wanted: string | undefined,
  noun: ClusterNoun,
): T[] {
  const exact = items.filter(({ cluster }) => wanted !== undefined && cluster === wanted);
  const selected = exact.length > 0 ? exact : selectClusters(items, wanted, noun);
  if (new Set(selected.map(({ cluster }) => cluster || '')).size <= 1) return selected;
  const unnamed = selected.some(({ cluster }) => cluster === '') ? ', or "" for the one without a name' : '';
  throw new HooklessError({
    place: '--cluster',
    message: 'there are several clusters, and this command takes one',
    fix: `choose one with --cluster: ${listSome(namesOf(selected))}${noun === 'output' ? unnamed : ''}`,
  });
}

function namesOf(items: readonly OfCluster[]): string[] {
  return [...new Set(items.flatMap(({ cluster }) => cluster || []))];
}
