import { Argument, type Command } from 'commander';
import { type Problem, throwIfAny } from '../../base/problems';
import type { ChartDefinition, MappedValues } from '../../chart-kit/definition';
import { CHARTS } from '../../charts';
import type { ReleaseProps } from '../../constructs/release-props';
import { ReleaseReader } from '../../helm/sources/release-reader';
import { subchartValues } from '../../helm/sources/subchart';
import { loadValues, type ValuesSources } from '../../helm/values/load-values';
import { DNS_LABEL, nameFault } from '../../manifest/names';
import { type Io, printWarnings } from './io';
import { collect } from './repeated-flag';

/** What `addValuesFlags` declares. */
export interface ValuesFlags extends ValuesSources {
  /** The one in force is in the props that `mapValues` returns. */
  readonly namespace?: string;
  readonly subchart?: string;
  readonly createNamespace: boolean;
  readonly strict?: boolean;
}

function builtInChart(): Argument {
  return new Argument('<chart>', 'the chart that the values are for').choices(Object.keys(CHARTS));
}

/** Declares NAME, CHART and the flags that `helm template` has for values. */
export function addValuesFlags(command: Command, chart = builtInChart()): Command {
  return command
    .argument('<name>', "the release's name")
    .addArgument(chart)
    .option(
      '-n, --namespace <namespace>',
      'the release\'s namespace (default: that of a HelmRelease or Application in -f, or "default")',
    )
    .option(
      '-f, --values <file>',
      'values, a Flux HelmRelease or an Argo CD Application; - is stdin; later files win',
      collect,
    )
    .option('--subchart <key>', "the values are a wrapper chart's, with this chart's below this key")
    .option('--set <key=value>', 'set values, separated by commas', collect)
    .option('--set-string <key=value>', 'the same, but each value is text', collect)
    .option('--set-file <key=file>', 'set values to the text of files', collect)
    .option('--set-json <key=json>', 'set values to JSON, or merge a JSON object', collect)
    .option('--set-literal <key=value>', 'set one value to text, with no escapes', collect)
    .option('--no-create-namespace', 'leave the Namespace out')
    .option('--strict', 'make warnings errors');
}

/** Reads the values that the flags name, and turns them into the props of the chart's construct. */
export function mapValues(
  name: string,
  chartName: string,
  flags: ValuesFlags,
  io: Io,
): MappedValues<ReleaseProps> & { readonly chart: ChartDefinition } {
  const releases = new ReleaseReader(name, chartName, flags.namespace);
  const values = loadValues(flags, io, releases.extract);
  const namespace = flags.namespace ?? releases.namespace ?? 'default';
  checkReleaseNames(name, namespace);
  const chart = CHARTS[chartName]();
  const own = flags.subchart === undefined ? values : subchartValues(values, flags.subchart);
  const { props, warnings } = chart.toProps(own, { releaseName: name, namespace });
  return {
    chart,
    warnings: [...releases.warnings, ...warnings],
    props: flags.createNamespace ? props : { ...props, createNamespace: false },
  };
}

export function checkReleaseNames(name: string, namespace: string): void {
  throwIfAny(
    Object.entries({ NAME: name, '--namespace': namespace }).flatMap(([place, value]) => {
      const fault = nameFault(value, DNS_LABEL);
      return fault ? [{ place, ...fault }] : [];
    }),
  );
}

/** Prints warnings, or under `--strict` throws them. Call it before writing anything. */
export function reportWarnings(warnings: readonly Problem[], flags: { readonly strict?: boolean }, io: Io): void {
  if (flags.strict) throwIfAny(warnings);
  printWarnings(io, warnings);
}
