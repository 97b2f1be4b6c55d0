import type { Fields } from '../manifest/object';
import type { ChartFiles } from './chart/files';
import { UNSTABLE_RENDER } from './unhook/differences';
import type { Source, UnhookOptions } from './unhook/model';
import type { Renders } from './unhook/unhook';
import type { Values } from './values/values';

/** A chart that can be rendered as often as need be. */
export interface RenderableChart {
  readonly namespace: string;
  /** All that the user gave, merged, without the chart's defaults. */
  readonly values: Values;
  /** Its templates and its `values.yaml`, with its subcharts' under `charts/NAME/`. */
  files(): ChartFiles;
  /** One render for each set of values, side by side. It throws if Helm refuses one. */
  render(valueSets: readonly Fields[]): Source[][];
}

/** The renders that show what a chart makes at random. */
export function rendersOf(chart: RenderableChart, options: UnhookOptions): Renders {
  const { namespace, values } = chart;
  const isCompared = !options.ignoreRules?.includes(UNSTABLE_RENDER);
  const [first, second] = chart.render(isCompared ? [values.data, values.data] : [values.data]);
  return { first, second, namespace };
}
