import type { Problem } from '../../base/problems';
import { sortFlags } from '../../helm/chart/flags';
import type { HelmOptions } from '../../helm/chart/options';
import { type ChartRequest, unhookChart } from '../../helm/chart/unhook-chart';
import { chartValues } from '../../helm/chart/values';
import { ReleaseReader } from '../../helm/sources/release-reader';
import { subchartValues } from '../../helm/sources/subchart';
import type { Io } from '../shared/io';
import { FLAG_SPELLING, unhookOptionsOf } from '../shared/unhook-flags';
import { unhookedInput } from '../shared/unhooked-input';
import { checkReleaseNames, reportWarnings } from '../shared/values-flags';
import { synthesizeTo, type TemplateFlags } from './synthesize-to';

const SPELLING: ChartRequest['spelling'] = {
  ...FLAG_SPELLING,
  version: '--version',
  digest: (digest) => `--digest ${digest}`,
};

/** Templates a chart with the user's Helm, as `HelmChart` does. */
export function templateAnyChart(name: string, source: HelmOptions, flags: TemplateFlags, io: Io): void {
  const { cwd, env } = io;
  const helm = { executable: source.helmExecutable ?? 'helm', executableOption: '--helm', cwd, env, place: name };
  const releases = new ReleaseReader(name, source.chart, flags.namespace);
  const given = chartValues(flags, () => io.stdin(), releases, helm);
  const namespace = flags.namespace ?? releases.namespace ?? 'default';
  checkReleaseNames(name, namespace);

  const unhooked = unhookChart({
    helm,
    name,
    namespace,
    source,
    values: flags.subchart === undefined ? given : subchartValues(given, flags.subchart),
    flags: sortFlags(source.helmFlags ?? []),
    options: unhookOptionsOf(flags),
    spelling: SPELLING,
  });
  const release = {
    name,
    namespace,
    createNamespace: flags.createNamespace,
    chart: unhooked.pin,
    existing: unhooked.existing,
  };
  const input = unhookedInput(unhooked.items, release, flags, io);
  const review = (more: readonly Problem[]): void =>
    reportWarnings([...releases.warnings, ...unhooked.warnings, ...more], flags, io);
  io.stdout(synthesizeTo(flags, input, { name, cwd }, review));
}
