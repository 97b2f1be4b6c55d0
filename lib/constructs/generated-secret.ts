import type { ApiObject } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { HooklessError } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import { HOOKLESS } from '../manifest/annotations';
import type { FieldPath } from '../manifest/object';
import type { Bundle, Recipe } from '../manifest/recipe';
import { envValueOf } from './external-secret';
import { CA_BUNDLE_OPTIONS, type CaBundleOptions, type GeneratedSecretProps, PROPS } from './generated-secret-props';
import { RecipeBuilder } from './generated-secret-recipe';
import type { EnvValue, EnvValueFromSecretOptions, ISecret } from './internals/cdk8s-plus-types';
import { Manifest } from './manifest';
import { CA_BUNDLES, GENERATED_SECRET, ID_IN_NAMES, placeOf, releaseAround } from './marks';
import { withoutNulls } from './nulls';
import { markSecretRef, type SecretRef } from './secret-ref';
import { addWarnings } from './warnings';

const WEBHOOKS: FieldPath = ['webhooks', '*', 'clientConfig', 'caBundle'];
const BUNDLE_PATHS = new Map<string | undefined, FieldPath>([
  ['MutatingWebhookConfiguration', WEBHOOKS],
  ['ValidatingWebhookConfiguration', WEBHOOKS],
  ['APIService', ['spec', 'caBundle']],
  ['CustomResourceDefinition', ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle']],
]);

/**
 * A Secret whose values are made in the cluster, once, and never enter git. What uses it comes in a later wave.
 * It is also a cdk8s-plus `ISecret`.
 */
export class GeneratedSecret extends Construct implements SecretRef, ISecret {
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

  public constructor(scope: Construct, id: string, props: GeneratedSecretProps) {
    const place = placeOf(scope, id);
    const warnings = checkProps(PROPS, props, { place, class: GeneratedSecret, target: new.target });
    const release = releaseAround(scope);
    if (!release) {
      throw new HooklessError({ place, message: 'a GeneratedSecret is outside any Release', fix: 'move it into one' });
    }
    super(scope, id);
    ID_IN_NAMES.set(this, true);
    markSecretRef(this);

    const { name, namespace, labels, annotations, certificate } = props;
    const object = new Manifest(this, 'Resource', {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: withoutNulls({ name, namespace, labels, annotations }),
      type: props.type ?? (certificate ? 'kubernetes.io/tls' : 'Opaque'),
    });
    this.name = object.name;
    this.secretName = this.name;
    this.resourceName = this.name;

    const builder = new RecipeBuilder({ release, place, name: this.name, namespace: object.metadata.namespace }, props);
    addWarnings(this, [...warnings, ...builder.warnings]);
    GENERATED_SECRET.set(this, builder.mark);
    setRecipe(object, builder.recipe);
  }

  /** One key, as a cdk8s-plus container's variable. */
  public envValue(key: string, options?: EnvValueFromSecretOptions): EnvValue {
    return envValueOf(this, key, options);
  }

  /**
   * Keeps this certificate's CA in an object of the same release: in the `caBundle` of each webhook of a webhook
   * configuration, of an APIService or of a CustomResourceDefinition's conversion, or in a key of a ConfigMap.
   */
  public fillCaBundle(target: IConstruct, options?: CaBundleOptions): void {
    const place = `${placeOf(this)} (fillCaBundle)`;
    addWarnings(this, checkProps(CA_BUNDLE_OPTIONS, options ?? {}, { place }));
    const root = GENERATED_SECRET.get(this)?.chain.at(-1);
    if (!root)
      throw new HooklessError({ place, message: 'the Secret has no certificate', fix: 'give it "certificate"' });

    const object = (target?.node?.defaultChild ?? target) as ApiObject | undefined;
    const path = object?.kind === 'ConfigMap' ? ['data', options?.key ?? 'ca.crt'] : BUNDLE_PATHS.get(object?.kind);
    if (!object || !path) {
      const fix = `give a ConfigMap, or one of: ${[...BUNDLE_PATHS.keys()].join(', ')}`;
      throw new HooklessError({ place, message: 'the target has no CA bundle', fix });
    }
    if (releaseAround(object) !== releaseAround(this)) {
      throw new HooklessError({ place, message: `${placeOf(target)} is in another release`, fix: 'put both in one' });
    }
    const others = (CA_BUNDLES.get(object) ?? []).filter((bundle) => String(bundle.path) !== String(path));
    const bundles: Bundle[] = [...others, { path, value: root }];
    CA_BUNDLES.set(object, bundles);
    setRecipe(object, { bundles });
  }
}

function setRecipe(object: ApiObject, recipe: Recipe): void {
  object.metadata.addAnnotation(HOOKLESS.recipe, JSON.stringify(recipe));
}
