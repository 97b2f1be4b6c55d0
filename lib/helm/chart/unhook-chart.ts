import { HooklessError, type Problem } from '../../base/problems';
import type { ChartPin } from '../../lock/chart';
import { fieldsAt, isKind } from '../../manifest/object';
import { prepareAside } from '../../workspace/side-by-side';
import { type RenderableChart, rendersOf } from '../renders';
import type { Helm } from '../run-helm';
import { UNSTABLE_RENDER } from '../unhook/differences';
import type { Item, Spelling, UnhookOptions } from '../unhook/model';
import { unhook, type Unhooked } from '../unhook/unhook';
import type { Values } from '../values/values';
import { builtInApiFlags } from './built-in-apis';
import { CacheEntry } from './cache';
import { type ChartFiles, withSubchartsOpen } from './files';
import type { SortedFlags } from './flags';
import { helmIdentity } from './helm-identity';
import { guardedJobs, mayGuardJobs, withGuardedJobs } from './install-guards';
import { loadChart, type LoadedChart } from './load';
import type { HelmOptions } from './options';
import { renderAll, type Template } from './render';
import { integerFlags } from './values';

/** One release of a chart, as the user asked for it. */
export interface ChartRequest {
  readonly helm: Helm;
  readonly name: string;
  readonly namespace: string;
  /** Its values and `helmFlags` have been read into `values` and `flags`. */
  readonly source: HelmOptions;
  readonly values: Values;
  readonly flags: SortedFlags;
  /** Plain data, since it is part of the cache's key. */
  readonly options: UnhookOptions;
  readonly spelling: Spelling & ChartSpelling;
}

export interface ChartSpelling {
  readonly version: string;
  digest(digest: string): string;
}

/** An archive, a digest, or an `oci://` address with a version for its tag. */
const PINNED_CHART = /\.tgz$|@sha256:|:\d[^/]*$/;

const IS_UPGRADE = '--is-upgrade';

/** Loads a chart, renders it unless the result is cached, and takes it off its hooks. */
export function unhookChart(request: ChartRequest): Unhooked & { readonly pin?: ChartPin } {
  const { helm, source, flags, spelling } = request;
  prepareAside();
  const chart = loadChart(helm, source, flags);
  checkDigest(request, chart);
  const result = isCacheable(request) ? throughCache(request, chart) : renderAndUnhook(request, chart);
  if (!chart.remote) return result;
  const pin = { ...chart.remote, stated: source.digest !== undefined, toAccept: spelling.digest(chart.digest) };
  return { ...result, pin, warnings: [...result.warnings, ...versionWarnings(request, pin)] };
}

function checkDigest({ helm, source, spelling }: ChartRequest, { digest }: LoadedChart): void {
  if (source.digest === undefined || source.digest === digest) return;
  throw new HooklessError({
    place: helm.place,
    message: `the chart's digest is ${digest}, and ${source.digest} was asked for`,
    fix: `if you changed the version, or have reviewed the chart, give ${spelling.digest(digest)}`,
  });
}

function isCacheable({ flags, options }: ChartRequest): boolean {
  return flags.isClosed && !options.ignoreRules?.includes(UNSTABLE_RENDER);
}

function throughCache(request: ChartRequest, chart: LoadedChart): Unhooked {
  const { helm, name, namespace, values, options, spelling } = request;
  const command = [name, namespace, renderFlags(request), integerFlags(values.data, values), values.data];
  // Warnings hold the place, and are worded for a prop or a flag.
  const inputs = [chart.digest, command, options, helm.place, spelling.options];
  const entry = new CacheEntry<Unhooked>([helmIdentity(helm), inputs], helm.env);
  const stored = entry.read();
  if (stored) return stored;
  const result = renderAndUnhook(request, chart);
  if (!result.items.some(isSecretWithValues)) entry.write(result);
  return result;
}

function renderAndUnhook(request: ChartRequest, chart: LoadedChart): Unhooked {
  const { helm, name, namespace, values, options, spelling } = request;
  const clock = { startedAt: Date.now(), givenText: JSON.stringify([values.data, renderFlags(request)]) };
  const renders = chart.lend((path, ownFlags) => {
    const files = withSubchartsOpen(chart.files, helm.place);
    const flags = [...renderFlags(request), ...ownFlags];
    flags.push(...builtInApiFlags(files, flags));
    const template = { helm, name, chart: path, flags, given: values };
    return rendersOf({ namespace, values, files, render: rendererOf(template, files) }, options, spelling);
  });
  return unhook({ ...renders, clock }, options, spelling);
}

/** A Job that a chart renders only for an install is an install-only hook, whatever its annotations say. */
function rendererOf(template: Template, files: ChartFiles): RenderableChart['render'] {
  if (template.flags.includes(IS_UPGRADE) || !mayGuardJobs(files)) return (valueSets) => renderAll(template, valueSets);
  const upgrade = { ...template, flags: [...template.flags, IS_UPGRADE] };
  let guarded: ReadonlySet<string> | undefined;
  return (valueSets) => {
    const renders = renderAll(template, valueSets);
    const keys = guarded ?? guardedJobs(renders[0], () => renderAll(upgrade, [valueSets[0]])[0]);
    guarded = keys;
    return renders.map((render) => withGuardedJobs(render, keys));
  };
}

function renderFlags({ namespace, source, flags }: ChartRequest): string[] {
  const { kubeVersion, apiVersions = [], includeCrds = true } = source;
  const args = [`--namespace=${namespace}`];
  if (kubeVersion !== undefined) args.push(`--kube-version=${kubeVersion}`);
  args.push(...apiVersions.map((api) => `--api-versions=${api}`));
  if (includeCrds) args.push('--include-crds');
  return [...args, ...flags.render];
}

function isSecretWithValues({ object }: Item): boolean {
  const values = [...Object.values(fieldsAt(object, 'data')), ...Object.values(fieldsAt(object, 'stringData'))];
  return isKind(object, 'Secret') && values.some(Boolean);
}

function versionWarnings({ helm, source, flags, spelling }: ChartRequest, { version }: ChartPin): Problem[] {
  const hasVersion = source.version !== undefined || flags.pull.some((flag) => flag.startsWith('--version='));
  if (hasVersion || source.digest !== undefined || PINNED_CHART.test(source.chart)) return [];
  const message = 'the chart has no version, so a new release of it changes the output';
  return [{ place: helm.place, message, fix: `set ${spelling.version} to ${version}` }];
}
