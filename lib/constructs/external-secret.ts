import type { IExternalSecret } from '@kubernetes-models/external-secrets/external-secrets.io/v1beta1/ExternalSecret';
import { Construct, type IConstruct } from 'constructs';
import { checkProps } from '../base/props/check-props';
import type { AnyShape, FieldShapes, Rule, Shape } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { misspeltKey } from '../base/props/unknown-keys';
import { durationFault } from '../manifest/duration';
import { needsResolving } from './internals/cdk8s';
import { secretEnvValue } from './internals/cdk8s-plus';
import type { EnvValue, EnvValueFromSecretOptions, ISecret } from './internals/cdk8s-plus-types';
import { Manifest } from './manifest';
import { ID_IN_NAMES, placeOf, releaseAround } from './marks';
import { withoutNulls } from './nulls';
import { manifestText } from './prop-shapes';
import { markSecretRef, type SecretRef } from './secret-ref';
import { addWarnings } from './warnings';

/** The spec of an ExternalSecret, from `@kubernetes-models/external-secrets`. */
type Spec = NonNullable<IExternalSecret['spec']>;

/** `external-secrets.io/v1`, which the model package lacks. It adds one field to v1beta1. */
export interface ExternalSecretObject extends Omit<IExternalSecret, 'apiVersion' | 'spec'> {
  /** The version that External Secrets serves, which is newer than that of the typed model. */
  apiVersion: 'external-secrets.io/v1';
  /** The ExternalSecret's spec, as External Secrets documents it. */
  spec: Spec & {
    /**
     * When External Secrets reads the store again.
     * @default - `Periodic`, which is External Secrets' own
     */
    refreshPolicy?: 'Periodic' | 'OnChange' | 'CreatedOnce';
  };
}

/** A value at the provider: `key`, and optionally `property`, `version` and `decodingStrategy`. */
export type RemoteRef = NonNullable<Spec['data']>[number]['remoteRef'];

export interface SecretStoreRef {
  /** The store's name. */
  readonly name: string;
  /**
   * Its kind.
   * @default 'SecretStore'
   */
  readonly kind?: 'SecretStore' | 'ClusterSecretStore';
}

export interface ExternalSecretProps {
  /**
   * The name of the ExternalSecret and of the Secret that it makes.
   * @default - the release's name and the construct's id
   */
  readonly name?: string;
  /**
   * The namespace.
   * @default - the release's
   */
  readonly namespace?: string;
  /** The store to read from. It need not be in the app. */
  readonly store: SecretStoreRef;
  /**
   * For each key of the Secret, the provider's key, or a reference with a property or version.
   * @default {}
   */
  readonly data?: Readonly<Record<string, string | RemoteRef>>;
  /**
   * Secrets at the provider to copy every key of. Synth cannot check references to those keys.
   * @default []
   */
  readonly extract?: string | RemoteRef | readonly (string | RemoteRef)[];
  /**
   * The operator's template for the Secret, which sets its type or builds keys from the fetched ones.
   * @default - an Opaque Secret with the fetched keys
   */
  readonly template?: NonNullable<Spec['target']>['template'];
  /**
   * How often the operator reads the provider.
   * @default '1h'
   */
  readonly refreshInterval?: string;
}

/** The props that say what to fetch. */
export type FetchProps = Omit<ExternalSecretProps, 'name' | 'namespace' | 'refreshInterval'>;
/** With a field that the model package lacks. */
type Template = NonNullable<ExternalSecretProps['template']> & { mergePolicy?: string };

export const STORE_REF: Shape<SecretStoreRef> = is.object<SecretStoreRef>({
  name: is.required(is.text, 'name the SecretStore or ClusterSecretStore to read from'),
  kind: is.oneOf(['SecretStore', 'ClusterSecretStore']),
});

const remoteRef = is.either(
  is.text,
  operatorFields<RemoteRef>({
    key: is.required(manifestText, "give the provider's key"),
    property: manifestText,
    version: manifestText,
    decodingStrategy: is.anything(),
    conversionStrategy: is.anything(),
    metadataPolicy: is.anything(),
  }),
);

export const FETCH_FIELDS: FieldShapes<FetchProps> = {
  store: is.required(STORE_REF, 'name the SecretStore or ClusterSecretStore to read from'),
  data: is.mapOf(remoteRef),
  extract: is.either(remoteRef, is.listOf(remoteRef)),
  template: operatorFields<Template>({
    type: is.text,
    engineVersion: is.anything(),
    mergePolicy: is.anything(),
    metadata: operatorFields<NonNullable<Template['metadata']>>({ labels: is.anything(), annotations: is.anything() }),
    data: is.anything(),
    templateFrom: is.anything(),
  }) as AnyShape,
};

export const fetchesSomething: Rule<FetchProps> = ({ data, extract }) => {
  if (Object.keys(data ?? {}).length + [extract ?? []].flat().length > 0) return undefined;
  return { message: 'the ExternalSecret fetches nothing', fix: 'give it "data" or "extract"' };
};

const PROPS = is.where(
  is.object<ExternalSecretProps>({
    ...FETCH_FIELDS,
    name: is.text,
    namespace: is.text,
    refreshInterval: is.where(is.text, (text) => text !== '0' && durationFault('it', text)),
  }),
  fetchesSomething,
);

const ENV_OPTIONS = is.object<EnvValueFromSecretOptions>({ optional: is.flag });

/**
 * A Secret that the External Secrets Operator fills. What uses it comes in a later wave.
 * It is also a cdk8s-plus `ISecret`.
 */
export class ExternalSecret extends Construct implements SecretRef, ISecret {
  /** For cdk8s-plus: the API version of the object that pods use. */
  public readonly apiVersion = 'v1';
  /** For cdk8s-plus: the API group that a Role's rule names. */
  public readonly apiGroup = '';
  /** For cdk8s-plus: the kind of the object that pods use. */
  public readonly kind = 'Secret';
  /** For cdk8s-plus: the resource that a Role's rule names. */
  public readonly resourceType = 'secrets';
  /** The name of the Secret. */
  public readonly secretName: string;
  /** For cdk8s-plus: the same as `secretName`. */
  public readonly name: string;
  /** For cdk8s-plus: the name that a Role's rule names. */
  public readonly resourceName: string;

  public constructor(scope: Construct, id: string, props: ExternalSecretProps) {
    const warnings = checkProps(PROPS, props, { place: placeOf(scope, id), class: ExternalSecret, target: new.target });
    super(scope, id);
    addWarnings(this, warnings);
    ID_IN_NAMES.set(this, true);
    markSecretRef(this);
    this.name = addExternalSecretObject(this, props).name;
    this.secretName = this.name;
    this.resourceName = this.name;
  }

  /** One key, as a cdk8s-plus container's variable. */
  public envValue(key: string, options?: EnvValueFromSecretOptions): EnvValue {
    return envValueOf(this, key, options);
  }
}

/**
 * Adds the object itself, as the scope's default child, from props that have been checked.
 * It has no null, which would mean nothing here and change the name of a revision.
 */
export function addExternalSecretObject(scope: Construct, props: ExternalSecretProps): Manifest<ExternalSecretObject> {
  const { name, namespace, store } = props;
  const storeKind = store.kind ?? 'SecretStore';
  const target: NonNullable<Spec['target']> = { template: withoutNulls(props.template ?? undefined) };
  const spec: ExternalSecretObject['spec'] = {
    refreshInterval: props.refreshInterval ?? '1h',
    secretStoreRef: { name: store.name, kind: storeKind },
    target,
  };
  const keys = Object.entries(props.data ?? {}).map(([secretKey, ref]) => ({ secretKey, remoteRef: toRemoteRef(ref) }));
  if (keys.length > 0) spec.data = keys;
  const extracts = [props.extract ?? []].flat().map((ref) => ({ extract: toRemoteRef(ref) }));
  if (extracts.length > 0) spec.dataFrom = extracts;

  const object = new Manifest<ExternalSecretObject>(scope, 'Resource', {
    apiVersion: 'external-secrets.io/v1',
    kind: 'ExternalSecret',
    metadata: withoutNulls({ name, namespace }),
    spec,
  });
  target.name = object.name;
  releaseAround(scope)?.addExisting(storeKind, store.name, object.metadata.namespace);
  return object;
}

/** What `envValue` gives, for any of our Secrets. */
export function envValueOf(secret: IConstruct & SecretRef, key: string, options?: EnvValueFromSecretOptions): EnvValue {
  addWarnings(secret, checkProps(ENV_OPTIONS, options ?? {}, { place: `${placeOf(secret)} (envValue)` }));
  return secretEnvValue(secret.secretName, key, options ?? {});
}

function toRemoteRef(ref: string | RemoteRef): RemoteRef {
  return typeof ref === 'string' ? { key: ref } : withoutNulls(ref);
}

/** A part of the operator's own spec. A newer operator may have more fields, so unknown ones are passed on. */
function operatorFields<T extends object>(fields: FieldShapes<T>): Shape<T> {
  const known = Object.keys(fields);
  return is.where(is.freeForm<T>(fields), function* (value) {
    if (needsResolving(value)) return;
    for (const prop of Object.keys(value).filter((key) => !known.includes(key))) {
      const meant = misspeltKey(prop, known);
      if (meant) yield { prop, message: 'is not a field', fix: `did you mean "${meant}"? correct it, or remove it` };
      else
        yield {
          prop,
          message: 'is no field that we know',
          fix: 'remove it, unless your operator has it',
          warning: true,
        };
    }
  });
}
