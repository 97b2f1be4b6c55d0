import type { Problem } from '../../base/problems';
import { sortFlags } from '../../helm/chart/flags';
import type { HelmOptions } from '../../helm/chart/options';
import type { ChartRequest } from '../../helm/chart/unhook-chart';
import { chartValues } from '../../helm/chart/values';
import { ReleaseReader } from '../../helm/sources/release-reader';
import { subchartValues } from '../../helm/sources/subchart';
import type { Io } from './io';
import { FLAG_SPELLING, type UnhookFlags, unhookOptionsOf } from './unhook-flags';
import { checkReleaseNames, type ValuesFlags } from './values-flags';

const SPELLING: ChartRequest['spelling'] = {
  ...FLAG_SPELLING,
  version: '--version',
  digest: (digest) => `--digest ${digest}`,
};

/** The release that NAME, CHART and the flags ask for, with its values read. */
export function chartRequestOf(
  name: string,
  source: HelmOptions,
  flags: ValuesFlags & UnhookFlags,
  io: Io,
): { readonly request: ChartRequest; readonly warnings: readonly Problem[] } {
  const { cwd, env } = io;
  const helm = { executable: source.helmExecutable ?? 'helm', executableOption: '--helm', cwd, env, place: name };
  const releases = new ReleaseReader(name, source.chart, flags.namespace);
  const given = chartValues(flags, () => io.stdin(), releases, helm);
  const namespace = flags.namespace ?? releases.namespace ?? 'default';
  checkReleaseNames(name, namespace);
  const request = {
    helm,
    name,
    namespace,
    source,
    values: flags.subchart === undefined ? given : subchartValues(given, flags.subchart),
    flags: sortFlags(source.helmFlags ?? []),
    options: unhookOptionsOf(flags),
    spelling: SPELLING,
  };
  return { request, warnings: releases.warnings };
}
