import { ApiObject, type ApiObjectProps, JsonPatch } from 'cdk8s';
import type { Construct } from 'constructs';
import { isConstant } from '../base/constant';
import { HooklessError } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import * as is from '../base/props/shapes';
import { misspeltKey } from '../base/props/unknown-keys';
import { meaningOfNull } from '../manifest/nulls';
import type { Fields, KubeObject } from '../manifest/object';
import { hasCustomResolvers, needsResolving, runResolvers, sortsKeys } from './internals/cdk8s';
import { NULL_POLICY, placeOf } from './marks';
import { type NullPolicy, withoutNulls } from './nulls';

/** What every Kubernetes object has, as the `kubernetes-models` interfaces spell it. */
export interface ManifestShape {
  /** The API group and version, such as `apps/v1`. */
  readonly apiVersion: string;
  /** The kind, such as `Deployment`. */
  readonly kind: string;
  /**
   * The name, namespace, labels, annotations and other metadata.
   * @default - a name made of the release's name and the construct's id, in the release's namespace
   */
  readonly metadata?: object;
}

/** Every other field is the kind's own, and is emitted as it is. */
const BODY = is.where(
  is.freeForm<ManifestShape>({
    apiVersion: is.required(is.text, 'give it as in YAML'),
    kind: is.required(is.text, 'give it as in YAML'),
  }),
  (body) => {
    // The object would quietly get a default name and namespace.
    const slip = body.metadata ? undefined : Object.keys(body).find((key) => misspeltKey(key, ['metadata']));
    if (slip === undefined || slip === 'metadata') return undefined;
    return { prop: slip, message: 'is not a field', fix: 'did you mean "metadata"? correct it, or remove it' };
  },
);

/**
 * Any Kubernetes object, written as in YAML and optionally typed: `new Manifest<IDeployment>(scope, id, { ... })`. It
 * adds no Kubernetes defaults, and drops no field for being newer than a schema. A `null` stays in the free-form parts
 * of a custom resource, such as Helm values, and is left out elsewhere.
 */
export class Manifest<T extends ManifestShape = ManifestShape & Fields> extends ApiObject {
  private readonly jsonPatches: JsonPatch[] = [];

  public constructor(
    scope: Construct,
    id: string,
    private readonly body: T,
  ) {
    checkProps(BODY, body, { place: placeOf(scope, id) });
    super(scope, id, withPlainMetadata(body) as ApiObjectProps);
  }

  /** Adds JSON Patch operations, which are applied in order when the object is rendered. */
  public override addJsonPatch(...operations: JsonPatch[]): void {
    this.jsonPatches.push(...operations);
  }

  /** The object as plain data, before the release's patches, labels and hashed names. */
  public override toJson(): Fields {
    // cdk8s's own drops every null, is several times slower, and fails on a key named "constructor".
    const { apiVersion, kind, metadata: _, ...rest } = this.body;
    const head = { apiVersion, kind, metadata: this.metadata.toJson() };
    if (this.jsonPatches.length === 0 && !hasCustomResolvers(this) && !firstUnresolved(rest)) {
      return withoutIdleNulls(this, { ...head, ...rest });
    }
    const resolved = runResolvers(withPlainModels({ ...head, ...rest }) as Fields, this) as KubeObject;
    const unresolved = firstUnresolved(resolved);
    if (unresolved) {
      throw new HooklessError({
        place: placeOf(this),
        message: `the manifest holds an instance of ${unresolved.constructor.name}, which is no plain data`,
        fix: 'give text, a number, a list or a plain object in its place',
      });
    }
    // In cdk8s's order, which a plain chart's file shows.
    const ordered = sortsKeys() ? { ...head, ...(withSortedKeys(resolved) as Fields) } : resolved;
    return JsonPatch.apply(withoutIdleNulls(this, ordered), ...this.jsonPatches) as Fields;
  }
}

/** A Manifest for each object. A repeated id gets a number: whether it is a duplicate is for synth to say. */
export function addManifests(
  scope: Construct,
  objects: readonly KubeObject[],
  idOf: (object: KubeObject) => string,
): Manifest<KubeObject>[] {
  return objects.map((object, index) => {
    const id = idOf(object);
    return new Manifest(scope, scope.node.tryFindChild(id) ? `${id}-${index + 1}` : id, object);
  });
}

const keepsKnownNulls: NullPolicy = (object, path) => meaningOfNull(object, path) === 'meaningful';

function withoutIdleNulls(manifest: Construct, object: KubeObject): KubeObject {
  const keeps = NULL_POLICY.get(manifest) ?? keepsKnownNulls;
  return withoutNulls(object, (path) => keeps(object, path));
}

function firstUnresolved(value: unknown): object | undefined {
  if (typeof value !== 'object' || value === null || isConstant(value)) return undefined;
  if (!Array.isArray(value) && needsResolving(value)) return value;
  for (const child of Object.values(value)) {
    const found = firstUnresolved(child);
    if (found) return found;
  }
  return undefined;
}

/** cdk8s reads the metadata by itself, and refuses an instance of any class in it. */
function withPlainMetadata(body: ManifestShape): ManifestShape {
  if (!firstUnresolved(body.metadata)) return body;
  return { ...body, metadata: withPlainModels(body.metadata) as object };
}

/** A copy in which each instance of a `kubernetes-models` class, such as `new Container(...)`, is a plain object. */
function withPlainModels(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withPlainModels);
  if (needsResolving(value) && !isModel(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withPlainModels(child)]));
}

/** Told by their methods, since each model package may bring its own copy of the base class. */
function isModel({ toJSON, validate }: { toJSON?: unknown; validate?: unknown }): boolean {
  return typeof toJSON === 'function' && typeof validate === 'function';
}

function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys((value as Fields)[key])]));
}
