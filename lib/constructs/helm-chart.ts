import type { Construct } from 'constructs';
import { didYouMean, HooklessError } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import * as is from '../base/props/shapes';
import { listSome } from '../base/text';
import { sortFlags } from '../helm/chart/flags';
import { DIGEST, type HelmOptions } from '../helm/chart/options';
import { type ChartRequest, unhookChart } from '../helm/chart/unhook-chart';
import { valuesOfProps } from '../helm/chart/values';
import { ReleaseReader } from '../helm/sources/release-reader';
import { UNSTABLE_RENDER } from '../helm/unhook/differences';
import type { ExternalSecretChoice, Item, SecretChoice, SecretKeyChoice, UnhookOptions } from '../helm/unhook/model';
import { setKeyOf } from '../helm/values/set-syntax';
import { Catalog } from '../manifest/catalog';
import { named } from '../manifest/name-shape';
import { DNS_LABEL, nameFault } from '../manifest/names';
import type { KubeObject } from '../manifest/object';
import { referencesOf } from '../manifest/references';
import { configure } from './configure';
import { STORE_REF } from './external-secret';
import { addManifests, type Manifest } from './manifest';
import { placeOf, REVISIONED, SKIPPED_APP } from './marks';
import { ruleIds } from './prop-shapes';
import { Release } from './release';
import { RELEASE_FIELDS, type ReleaseProps } from './release-props';
import { implementsSecretRef, secretRefShape } from './secret-ref';
import { withReferencesApart } from './value-references';
import { addWarnings } from './warnings';

export interface HelmChartProps extends ReleaseProps, HelmOptions, UnhookOptions {
  /** The namespace to render for. */
  readonly namespace: string;
}

const secretChoice = is.either(
  is.where(
    is.custom<SecretChoice & string>('text', (value) => typeof value === 'string'),
    (word) => {
      if (word === 'existing' || word === 'keep') return undefined;
      // The value stays out of the message: it may be the password itself.
      return { message: 'is no valid choice', fix: "use 'existing', 'keep', a SecretRef, or { store: { name } }" };
    },
  ),
  is.ifHas(
    'secretName',
    secretRefShape,
    is.object<ExternalSecretChoice>({
      store: is.required(STORE_REF, "give { store: { name } }, or use 'existing', 'keep' or a SecretRef"),
      key: is.text,
    }),
  ),
);

/** The props that say how the chart comes off its hooks. */
const UNHOOK_FIELDS = {
  secrets: is.mapOf(secretChoice),
  valuesFromSecrets: is.mapOf(
    is.object<SecretKeyChoice>({
      secret: is.required(secretRefShape, 'give a SecretRef'),
      key: is.required(is.text, 'give the key of that Secret'),
    }),
  ),
  notSecret: is.listOf(is.text),
  revisions: is.listOf(is.text),
  phases: is.mapOf(is.oneOf(['pre', 'main', 'post', 'skip', 'auto'])),
  installed: is.flag,
  firstInstall: is.text,
  rerun: is.mapOf(is.text),
  keepTests: is.flag,
  keepJobNames: is.listOf(is.text),
  ignoreRules: ruleIds([UNSTABLE_RENDER]),
};

const PROPS = is.object<HelmChartProps>({
  ...RELEASE_FIELDS,
  namespace: is.required(named(DNS_LABEL), 'give the namespace to render for'),
  chart: is.required(is.text, 'give a folder, an archive, an oci:// address, or a name in repo'),
  repo: is.text,
  version: is.text,
  digest: is.where(is.text, (digest) =>
    DIGEST.test(digest) ? undefined : { message: 'is no digest', fix: 'write "sha256:" and 64 hexadecimal digits' },
  ),
  values: is.mapOf(is.anything()),
  valuesFiles: is.listOf(is.text),
  includeCrds: is.flag,
  kubeVersion: is.text,
  apiVersions: is.listOf(is.text),
  helmFlags: is.listOf(is.text),
  helmExecutable: is.text,
  ...UNHOOK_FIELDS,
});

/**
 * A release from any Helm chart, with its hooks turned into waves.
 * It runs your `helm`, unless the render is cached. What is wrong with a chart is reported by synth, for all at once.
 */
export class HelmChart extends Release {
  private readonly members: { readonly object: KubeObject; readonly construct: Manifest<KubeObject> }[] = [];

  public constructor(scope: Construct, id: string, props: HelmChartProps) {
    const place = placeOf(scope, id);
    const propWarnings = checkProps(PROPS, props, { place, class: HelmChart, target: new.target });
    super(scope, id, props);
    addWarnings(this, propWarnings);
    if (SKIPPED_APP.get(this.node.root)) return;
    try {
      this.addChart(withReferencesApart(props));
    } catch (error) {
      if (!HooklessError.is(error)) throw error;
      this._declared.errors = error.problems;
    }
  }

  /** One of the chart's objects, for `addDependency` or `configure`. A Job's or a revision's name has no hash. */
  public object(kind: string, name: string, namespace?: string): Manifest<KubeObject> {
    if (this._declared.errors || SKIPPED_APP.get(this.node.root)) return this.standInFor(kind, name);
    const ofKind = this.members.filter(({ object }) => object.kind === kind);
    const found = ofKind.filter(
      ({ object: { metadata } }) => metadata.name === name && (!namespace || namespace === metadata.namespace),
    );
    if (found.length === 1) return found[0].construct;
    const names = ofKind.map(({ object }) => object.metadata.name);
    throw new HooklessError({
      place: placeOf(this),
      message: `the chart has ${found.length || 'no'} ${kind} called "${name}"`,
      fix:
        found.length > 0
          ? 'give its namespace too'
          : `${didYouMean(name, names)}it has ${listSome(names) || 'none of that kind'}`,
    });
  }

  private addChart(props: HelmChartProps): void {
    const { items, warnings, existing, existingConfig, pin } = unhookChart(requestOf(this, props));
    const objects = items.map(({ object }) => object);
    const constructs = addManifests(this, objects, ({ kind, metadata }) => `${metadata.name}-${kind.toLowerCase()}`);
    const ignoreRules = (props.ignoreRules ?? []).filter((rule) => rule !== UNSTABLE_RENDER);
    for (const [index, { object, revisioned }] of items.entries()) {
      const construct = constructs[index];
      if (revisioned) REVISIONED.set(construct, revisioned);
      if (ignoreRules.length > 0) configure(construct, { ignoreRules });
      this.members.push({ object, construct });
    }
    declareReferences(this, items);
    this._declared.existing.push(...existing);
    this._declared.existingConfig = existingConfig;
    for (const { secret } of Object.values(props.valuesFromSecrets ?? {})) this.useSecret(secret);
    for (const warning of warnings) this.addWarning(warning);
    this._declared.chart = pin;
  }

  /** It lets the program go on to synth, which skips the app or reports why the chart has no objects. */
  private standInFor(kind: string, name: string): Manifest<KubeObject> {
    return addManifests(this, [{ apiVersion: 'v1', kind, metadata: { name } }], () => 'stand-in')[0];
  }
}

function requestOf(release: Release, props: HelmChartProps): ChartRequest {
  const place = placeOf(release);
  const { releaseName: name } = release;
  const { namespace, helmExecutable: executable = 'helm' } = props;
  // The name may come from the construct's id, and Helm would take "--help" for a flag.
  const fault = nameFault(name, DNS_LABEL);
  if (fault) throw new HooklessError({ place, message: `the release name ${fault.message}`, fix: fault.fix });

  const helm = { executable, executableOption: 'helmExecutable', cwd: process.cwd(), env: process.env, place };
  const flags = sortFlags(props.helmFlags ?? []);
  const releases = new ReleaseReader(name, props.chart, namespace);
  const values = valuesOfProps(props, flags, releases, helm);
  addWarnings(release, releases.warnings);
  return {
    helm,
    name,
    namespace,
    source: props,
    values,
    flags,
    options: optionsOf(props),
    spelling: spellingAt(place),
  };
}

/** As plain data: a SecretRef may be a construct. */
function optionsOf(props: HelmChartProps): UnhookOptions {
  const options = Object.fromEntries(Object.entries(props).filter(([key]) => Object.hasOwn(UNHOOK_FIELDS, key)));
  const plain = (_key: string, value: unknown): unknown =>
    implementsSecretRef(value) ? { secretName: value.secretName } : (value ?? undefined);
  return JSON.parse(JSON.stringify(options, plain)) as UnhookOptions;
}

/** A chart refers to what its own Jobs make and to what its values name. The release's README lists all of it. */
function declareReferences(release: Release, items: readonly Item[]): void {
  const catalog = new Catalog(items);
  for (const reference of items.flatMap(({ object }) => referencesOf(object))) {
    if (reference.need === 'named' || catalog.resolve(reference)) continue;
    release.addExisting(reference.kind, reference.name, reference.namespace);
  }
}

function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

function spellingAt(place: string): ChartRequest['spelling'] {
  return {
    version: 'version',
    digest: (digest) => `digest: '${digest}'`,
    options: {
      secrets: `${place} (secrets)`,
      valuesFromSecrets: `${place} (values)`,
      revisions: `${place} (revisions)`,
      phases: `${place} (phases)`,
      keepJobNames: `${place} (keepJobNames)`,
      rerun: `${place} (rerun)`,
    },
    keepTests: 'keepTests: true',
    phase: (name, phase) => `phases: { '${name}': '${phase}' }`,
    secret: (name) =>
      `create it yourself and set secrets: { '${name}': 'existing' }, or give { store } for an ExternalSecret; ` +
      "if the values are no secret, give 'keep'",
    notSecret: (paths) => `notSecret: [${paths.map(quoted).join(', ')}]`,
    valuesFromSecrets: (paths) => {
      const entries = paths.map(
        (path) => `${quoted(setKeyOf(path))}: { secret: SecretRef.existing('NAME'), key: 'KEY' }`,
      );
      return `valuesFromSecrets: { ${entries.join(', ')} }`;
    },
    keepJobName: (name) => `keepJobNames: ['${name}']`,
    ignore: (rule) => `ignoreRules: ['${rule}']`,
  };
}
