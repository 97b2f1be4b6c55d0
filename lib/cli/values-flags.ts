import { Argument, type Command } from 'commander';
import { CHARTS } from '../charts';
import type { ChartDefinition, MappedValues } from '../charts/chart';
import type { ReleaseProps } from '../constructs/release';
import { DNS_LABEL, nameFault } from '../manifest/names';
import { type Problem, throwIfAny } from '../problems';
import { type Extract, loadValues, type ValuesSources } from '../values/load-values';
import { type Io, printWarnings } from './io';

/** What `addValuesFlags` declares. */
export interface ValuesFlags extends ValuesSources {
  readonly namespace: string;
  readonly createNamespace: boolean;
  readonly strict?: boolean;
}

/** Declares NAME, CHART and the flags that `helm template` has for values. */
export function addValuesFlags(command: Command): Command {
  const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];
  return command
    .argument('<name>', 'the release\'s name')
    .addArgument(new Argument('<chart>', 'the chart that the values are for').choices(Object.keys(CHARTS)))
    .option('-n, --namespace <namespace>', 'the release\'s namespace', 'default')
    .option('-f, --values <file>', 'a values file, or - for stdin; later files win', collect)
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
  name: string, chartName: string, flags: ValuesFlags, io: Io, extract?: Extract,
): MappedValues<ReleaseProps> & { readonly chart: ChartDefinition } {
  throwIfAny(Object.entries({ NAME: name, '--namespace': flags.namespace }).flatMap(([place, value]) => {
    const fault = nameFault(value, DNS_LABEL);
    return fault ? [{ place, ...fault }] : [];
  }));
  const chart = CHARTS[chartName]();
  const { props, warnings } = chart.toProps(loadValues(flags, io, extract), { releaseName: name, namespace: flags.namespace });
  return { chart, warnings, props: flags.createNamespace ? props : { ...props, createNamespace: false } };
}

/** Prints warnings, or under `--strict` throws them. Call it before writing anything. */
export function reportWarnings(warnings: readonly Problem[], flags: { readonly strict?: boolean }, io: Io): void {
  if (flags.strict) throwIfAny(warnings);
  printWarnings(io, warnings);
}
