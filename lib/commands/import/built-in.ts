import type { Io } from '../shared/io';
import { synthesizeChart } from '../shared/render-chart';
import { mapValues, type ValuesFlags } from '../shared/values-flags';
import type { ImportedApp } from './model';

/** A chart that one of our constructs replaces. It needs no Helm. */
export function importBuiltIn(name: string, chartName: string, flags: ValuesFlags, io: Io): ImportedApp {
  const { chart, props, warnings: ofValues } = mapValues(name, chartName, flags, io);
  // An app that would not synthesize is refused here, not on its first run.
  const warnings = [...ofValues, ...synthesizeChart(chart, name, props).warnings];
  return { releases: [{ constructName: chart.constructName, releaseName: name, props, warnings }] };
}
