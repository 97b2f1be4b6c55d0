import { Argument, type Command, type Option } from 'commander';
import { didYouMean } from '../../base/problems';
import { CHARTS } from '../../charts';
import { isLocalChart } from '../../helm/chart/address';
import type { HelmFlags } from './helm-flags';
import type { Io } from './io';

const BUILT_IN = Object.keys(CHARTS);

export function chartArgument(): Argument {
  return new Argument('<chart>', `any chart that Helm can load, or one of ours: ${BUILT_IN.join(', ')}`);
}

export function isBuiltIn(chart: string, { repo }: HelmFlags): boolean {
  return BUILT_IN.includes(chart) && repo === undefined;
}

/** Refuses any of these options for a built-in chart. */
export function refuseHelmFlags(options: readonly Option[], chart: string, command: Command): void {
  const given = options.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (!given) return;
  command.error(
    `error: ${given.long} is for charts that Helm renders, and ${chart} is built in; ` +
      `for a chart of that name, give --repo or a path such as ./${chart}`,
  );
}

/** Helm takes a bare word only with a repository, or as a folder. */
export function checkChartName(chart: string, { repo }: HelmFlags, command: Command, io: Io): void {
  if (repo !== undefined || chart.includes('/') || isLocalChart({ chart }, io.cwd)) return;
  command.error(
    `error: there is no chart "${chart}"; ${didYouMean(chart, BUILT_IN)}give one of ${BUILT_IN.join(', ')}, ` +
      'a path, an oci:// address, or --repo',
  );
}
