import type { IObjectMeta } from '@kubernetes-models/apimachinery/apis/meta/v1/ObjectMeta';
import { type FieldPath, type Fields, isFields } from '../base/fields';
import { remembered } from '../base/remember';

export { type FieldPath, type Fields, formatPath, isFields } from '../base/fields';

/** A Kubernetes object as plain JSON. */
export interface KubeObject {
  /** The API group and version, such as `apps/v1`. */
  apiVersion: string;
  /** The kind, such as `Deployment`. */
  kind: string;
  /** Kubernetes' object metadata. */
  metadata: IObjectMeta & {
    /** The object's name, which is always there. */
    name: string;
  };
  [field: string]: unknown;
}

/** What makes two objects the same to a cluster. The core group and cluster scope are empty strings. */
export interface Identity {
  /** The API group without its version. It is empty for the core group. */
  readonly group: string;
  /** The kind, such as `Deployment`. */
  readonly kind: string;
  /** The object's namespace. It is empty for a cluster-wide object. */
  readonly namespace: string;
  /** The object's `metadata.name`. */
  readonly name: string;
}

export function groupOf(apiVersion: string): string {
  const slash = apiVersion.indexOf('/');
  return slash < 0 ? '' : apiVersion.slice(0, slash);
}

/** `Deployment.apps`, or the kind alone in the core group. */
export function typeOf({ apiVersion, kind }: KubeObject): string {
  const group = groupOf(apiVersion);
  return group ? `${kind}.${group}` : kind;
}

export function identityOf(object: KubeObject): Identity {
  return {
    group: groupOf(object.apiVersion),
    kind: object.kind,
    namespace: object.metadata.namespace ?? '',
    name: object.metadata.name,
  };
}

/** `Deployment.apps/shop/web`, or `Namespace//shop`. The lock stores these. */
export function keyOf({ group, kind, namespace, name }: Identity): string {
  return `${kind}${group ? `.${group}` : ''}/${namespace}/${name}`;
}

/** Text that tells an object from all others in a cluster, by group, kind, namespace and name. */
export function objectKey(object: KubeObject): string {
  return keyOf(identityOf(object));
}

/** Most steps ask for the same keys again. */
export const parseKey = remembered((key): Identity => {
  const [type, namespace, ...name] = key.split('/');
  const [kind, ...group] = type.split('.');
  return { group: group.join('.'), kind, namespace, name: name.join('/') };
});

/** An object's kind, namespace and name for messages, such as `Deployment shop/web`. */
export function describe(subject: Identity | KubeObject): string {
  const { kind, namespace, name } = 'metadata' in subject ? identityOf(subject) : subject;
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function describeKey(key: string): string {
  return describe(parseKey(key));
}

/** Whether an object has this kind and API group. The default group is the core one. */
export function isKind(object: KubeObject, kind: string, group = ''): boolean {
  return object.kind === kind && groupOf(object.apiVersion) === group;
}

/** The value at a path. Objects come from users, so no shape is assumed. */
export function field(value: unknown, ...path: FieldPath): unknown {
  let current = value;
  for (const step of path) {
    if (typeof current !== 'object' || current === null || !Object.hasOwn(current, step)) return undefined;
    current = (current as Fields)[step];
  }
  return current;
}

/** The text at a path in plain data, or `undefined` if there is none. */
export function stringAt(value: unknown, ...path: FieldPath): string | undefined {
  const found = field(value, ...path);
  return typeof found === 'string' ? found : undefined;
}

/** The list at a path in plain data, or an empty one if there is none. */
export function listAt(value: unknown, ...path: FieldPath): readonly unknown[] {
  const found = field(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** The map at a path in plain data, or an empty one if there is none. */
export function fieldsAt(value: unknown, ...path: FieldPath): Fields {
  const found = field(value, ...path);
  return isFields(found) ? found : {};
}

/** A copy with one field replaced; whatever is off the path is shared with the original. */
export function withField<T>(value: T, path: FieldPath, replacement: unknown): T {
  if (path.length === 0) return replacement as T;
  const [step, ...rest] = path;
  const child = withField(field(value, step), rest, replacement);
  if (Array.isArray(value)) return value.with(step as number, child) as T;
  return { ...value, [step]: child };
}

/** A copy without one key of a map. */
export function withoutField<T>(value: T, path: FieldPath): T {
  const parent = path.slice(0, -1);
  if (field(value, ...path) === undefined) return value;
  const others = Object.entries(fieldsAt(value, ...parent)).filter(([key]) => key !== path.at(-1));
  return withField(value, parent, Object.fromEntries(others));
}
