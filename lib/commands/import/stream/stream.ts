import { isDeepStrictEqual } from 'node:util';
import { HooklessError, type Problem } from '../../../base/problems';
import { listSome, plural } from '../../../base/text';
import { CHARTS } from '../../../charts';
import type { HelmChartProps } from '../../../constructs/helm-chart';
import { applications } from '../../../helm/sources/application';
import type { DeclaredRelease } from '../../../helm/sources/declared-release';
import { helmReleases } from '../../../helm/sources/helm-release';
import { annotation, FLUX } from '../../../manifest/annotations';
import { DNS_LABEL, nameFault } from '../../../manifest/names';
import { describe, isKind } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import type { EditedManifest } from '../../../workspace/kustomization';
import type { Io } from '../../shared/io';
import { helmChartRelease } from '../helm-chart';
import type { ImportedApp, ImportedRelease } from '../model';
import { withoutSecrets } from '../secret-values';
import { isChartSource, orderByWaves, readApplication } from './application';
import { Draft } from './draft';
import { readHelmRelease } from './helm-release';
import { readStream, StreamObjects } from './input';
import { mergedValues, settleVariables, valueWarning } from './values';
import { Variables } from './variables';

export interface StreamFlags {
  readonly from?: readonly string[];
  readonly var?: readonly string[];
  /** For objects that state none. */
  readonly namespace?: string;
  readonly notSecret?: readonly string[];
}

interface Context {
  readonly flags: StreamFlags;
  readonly objects: StreamObjects;
  readonly variables: Variables;
  readonly drafts: readonly Draft[];
}

/** One app for all the HelmReleases and Applications of the input. It runs no Helm, and fetches nothing. */
export function importStream(flags: StreamFlags, io: Io): ImportedApp {
  const { from = [] } = flags;
  const place = from.map((path) => (path === '-' ? 'stdin' : path)).join(', ');
  const { manifests, overlays } = readStream(from, io);
  const variables = new Variables(flags.var ?? [], manifests);
  const objects = new StreamObjects(manifests.map((manifest) => variables.fill(manifest)));
  const { drafts, refusals } = draftsOf(objects, flags, io.cwd);
  if (drafts.length === 0) {
    const message = 'holds no HelmRelease, and no Application with a chart';
    const fix = 'give what "kustomize build" prints for them; for a file of values, use NAME CHART -f';
    throw new HooklessError(refusals.length > 0 ? refusals : { place, message, fix });
  }

  for (const draft of drafts) {
    objects.take(draft.manifest);
    if (isFlux(draft.manifest)) readHelmRelease(draft, objects, io.cwd);
    else readApplication(draft, io.cwd);
  }
  orderByWaves(drafts.filter(({ manifest }) => !isFlux(manifest)));
  const context = { flags, objects, variables, drafts };
  const releases = drafts.map((draft) => finish(draft, context));
  return {
    releases,
    warnings: [...refusals, ...generalWarnings(place, overlays, context)],
    notTaken: objects.notTaken.map((manifest) => `${describe(manifest.object)} (${manifest.place})`),
  };
}

function isFlux({ object }: ReadManifest): boolean {
  return object.kind === 'HelmRelease';
}

function draftsOf(objects: StreamObjects, flags: StreamFlags, cwd: string): { drafts: Draft[]; refusals: Problem[] } {
  const declared = objects.all.flatMap((manifest) => [
    ...helmReleases(manifest, objects.all),
    ...applications(manifest, (source) => isChartSource(source, cwd)),
  ]);
  const drafts = new Map<string, Draft>();
  const refusals: Problem[] = [];
  for (const release of declared) {
    const { manifest, name } = release;
    const fault = faultOf(release, flags, drafts.get(name));
    if (fault) refusals.push({ place: `${manifest.place}: ${describe(manifest.object)}`, ...fault });
    else drafts.set(name, new Draft(release));
  }
  return { drafts: [...drafts.values()], refusals };
}

/** Why a release cannot be in the app. */
function faultOf(release: DeclaredRelease, flags: StreamFlags, namesake?: Draft): Omit<Problem, 'place'> | undefined {
  const names = { name: release.name, namespace: release.namespace || (flags.namespace ?? 'default') };
  for (const [what, name] of Object.entries(names)) {
    const fault = nameFault(name, DNS_LABEL);
    if (!fault) continue;
    const fix = name.includes('${') ? 'give the variable with --var' : fault.fix;
    return { message: `is NOT taken, since the release's ${what} ${fault.message}`, fix };
  }
  if (!namesake) return undefined;
  return {
    message: `is NOT taken, since ${namesake.manifest.place} has a release "${release.name}" too`,
    fix: 'import one cluster at a time, and give a second release of one name an app of its own',
  };
}

function finish(draft: Draft, { flags, objects, variables, drafts }: Context): ImportedRelease {
  const { declared, manifest } = draft;
  const read = declared.read();
  for (const configMap of read.configMaps ?? []) objects.take(configMap);
  // Variables are warned of value by value.
  const handled = [...draft.handled, ['spec', 'values']];
  for (const warning of read.warnings) {
    if (handled.some((path) => isDeepStrictEqual(path, warning.path))) continue;
    // Those fixes speak of flags for one chart.
    const fix = /with (?:-f|--set-file)/.test(warning.fix)
      ? 'write what it holds in values, or add it to the input'
      : warning.fix;
    draft.warnings.push({ ...warning, fix });
  }
  warnOfSurroundings(draft, flags);

  const values = mergedValues(read);
  const safe = withoutSecrets(values, declared.name, flags.notSecret);
  let { data } = safe;
  let { patches } = draft;
  if (isFlux(manifest) && annotation(manifest.object, FLUX.substitute) !== 'disabled') {
    data = settleVariables(data, variables, (...about) => draft.warnings.push(valueWarning(values, ...about)));
    patches = settleVariables(patches, variables, (_, ...about) => draft.warn(['spec', 'postRenderers'], ...about));
    settleVariables(draft.props, variables, (_, ...about) => draft.warn(['spec'], ...about));
  }

  const namespace = declared.namespace || (flags.namespace ?? 'default');
  // The input's own Namespace may have labels, and stays where it is.
  const hasNamespace = objects.all.some(
    ({ object }) => isKind(object, 'Namespace') && object.metadata.name === namespace,
  );
  const props = {
    namespace,
    createNamespace: hasNamespace ? false : undefined,
    ...draft.props,
    installed: true,
    notSecret: flags.notSecret,
  } as HelmChartProps;
  const dependsOn = drafts.filter((other) => other !== draft && draft.waitsFor.includes(other.manifest));
  for (const other of draft.waitsFor.filter((each) => !drafts.some((taken) => taken.manifest === each))) {
    draft.warn(['spec', 'dependsOn'], `${describe(other.object)} is not taken, so nothing waits for it`, 'see above');
  }
  return {
    ...helmChartRelease(declared.name, props, values, { ...safe, data }, draft.warnings),
    patches,
    dependsOn: dependsOn.map((other) => other.declared.name),
  };
}

function warnOfSurroundings(draft: Draft, flags: StreamFlags): void {
  const { namespace, chart = '', name } = draft.declared;
  if (!namespace && flags.namespace === undefined) {
    const fix = 'write the one that it runs in, or import with -n';
    draft.warn(['metadata', 'namespace'], 'the input gives no namespace', fix, 'namespace');
  }
  if (((draft.manifest as EditedManifest).patches ?? []).length > 0) {
    draft.warn(['spec'], 'a kustomization patches it, and that is NOT applied', 'import what "kustomize build" prints');
  }
  if (Object.hasOwn(CHARTS, chart)) {
    const fix = `to use it, run: hookless import ${name} ${chart} -f FILE`;
    draft.warn(draft.declared.path, 'a construct of ours replaces this chart', fix);
  }
}

function generalWarnings(place: string, overlays: readonly string[], context: Context): Problem[] {
  const { objects, variables, drafts } = context;
  const warnings: Problem[] = [];
  const warn = (message: string, fix: string): void => void warnings.push({ place, message, fix });
  if (overlays.length > 0) {
    warn(
      `of kustomizations such as ${overlays[0]}, only the namespaces and generated ConfigMaps are applied`,
      'if they do more to the releases, import what "kustomize build" prints',
    );
  }
  if (variables.usedFromInput.size > 0) {
    warn(
      `${listSome(variables.usedFromInput)} got the values that the input's Kustomizations give them`,
      'if a Secret or another Kustomization overrides one, give it with --var',
    );
  }
  if (drafts.some(({ manifest }) => !isFlux(manifest))) {
    warn(
      'the app is wired for Flux, and has no sync policy or project of an Application',
      'give GitOpsApp the props argoCd: { repoURL } and flux: false',
    );
  }
  const { length } = objects.notTaken;
  if (length > 0) warn(`the app leaves out ${plural(length, 'object')}`, 'see the list at its end');
  return warnings;
}
