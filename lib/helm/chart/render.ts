import { HooklessError } from '../../base/problems';
import type { Fields } from '../../manifest/object';
import { readRendered } from '../../manifest/read/rendered';
import type { KnownDocuments } from '../../manifest/read/yaml';
import { type Helm, type HelmCall, runHelm, startHelm } from '../run-helm';
import type { Source } from '../unhook/model';
import type { Values } from '../values/values';
import { integerFlags, valuesText } from './values';

/** One `helm template` command, but for its values. */
export interface Template {
  readonly helm: Helm;
  readonly flags: readonly string[];
  readonly name: string;
  readonly chart: string;
  /** What the user gave. */
  readonly given: Values;
}

/** Renders a chart with each set of values, side by side. Values reach Helm on stdin, and so never touch the disk. */
export function renderAll(template: Template, valueSets: readonly Fields[]): Source[][] {
  const { helm } = template;
  const [own, ...others] = valueSets.map((values) => callFor(template, values));
  const waits = others.map((call) => startHelm(helm, call));
  const text = runHelm(helm, own);
  // This thread reads the first while the others finish.
  const known: KnownDocuments = new Map();
  const first = objectsIn(text, helm, known);
  return [first, ...waits.map((wait) => objectsIn(wait(), helm, known))];
}

function callFor({ flags, name, chart, given }: Template, values: Fields): HelmCall {
  return {
    args: ['template', ...flags, '--values=-', ...integerFlags(values, given), '--', name, chart],
    stdin: valuesText(values),
    fix: "correct the chart's values",
  };
}

function objectsIn(text: Buffer, { place }: Helm, known: KnownDocuments): Source[] {
  const sources = readRendered(text, `${place} (helm template)`, known).map(({ object }) => ({ object, place }));
  if (sources.length > 0) return sources;
  throw new HooklessError({ place, message: 'the chart renders no object', fix: 'switch something on in its values' });
}
