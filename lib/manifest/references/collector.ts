import { isClusterScoped } from '../kinds';
import { type FieldPath, type Identity, type KubeObject, stringAt } from '../object';
import { matchingPaths } from '../projects/paths';

/** One field that names another object. */
export interface Reference extends Identity {
  /** The field that holds the name. */
  readonly path: FieldPath;
  /** The keys that it reads from a ConfigMap or Secret. */
  readonly keys: readonly string[];
  /**
   * - `required`: the object does not work without its target.
   * - `expected`: the same, but the target may be outside the app without being declared. It gives way in a cycle.
   * - `optional`: marked so, or the target is the cluster's own affair, such as a class.
   * - `driver`: a Secret that a storage driver reads. The platform often provides it, so it need not be declared.
   * - `guessed`: a field of a custom resource that is shaped like a reference.
   * - `subject`: a ServiceAccount in a binding, which works whichever of the two comes first.
   * - `named`: the target need not exist, as with a Role's `resourceNames` or a Job's name in a selector.
   */
  readonly need: 'required' | 'expected' | 'optional' | 'driver' | 'guessed' | 'subject' | 'named';
  /** Set where the field decides whether its target must be in an earlier wave, whatever provides that. */
  readonly waits?: 'exist' | 'ready';
}

/** By default a reference is required, and its target is in the core group and in the object's own namespace. */
export type ReferenceOptions = Partial<Pick<Reference, 'group' | 'namespace' | 'name' | 'keys' | 'need' | 'waits'>>;

export const STORAGE_CLASS: ReferenceOptions = { group: 'storage.k8s.io', need: 'optional' };

/** Collects the references of one object. Where two rules find the same field, the first decides. */
export class ReferenceCollector {
  private readonly found = new Map<string, Reference>();
  private readonly paths = new Set<string>();

  public constructor(public readonly object: KubeObject) {}

  /** Adds the field, if it holds a name. */
  public add(kind: string, path: FieldPath, options: ReferenceOptions = {}): void {
    const name = options.name ?? stringAt(this.object, ...path);
    if (!name) return;
    const id = `${kind} ${path.join('/')}`;
    if (this.found.has(id)) return;
    this.paths.add(path.join('/'));

    const { group = '', namespace = this.object.metadata.namespace ?? '', keys = [], need = 'required' } = options;
    const scope = isClusterScoped(group, kind) ? '' : namespace;
    const reference = { group, kind, namespace: scope, name, path, keys, need };
    this.found.set(id, options.waits ? { ...reference, waits: options.waits } : reference);
  }

  /** Adds each field that matches a pattern such as `spec.tls.*.secretName`. */
  public addAll(kind: string, pattern: string, options?: ReferenceOptions): void {
    for (const path of this.pathsMatching(pattern.split('.'))) this.add(kind, path, options);
  }

  /** Adds a field of the form `{ name, namespace }`. */
  public addNamespaced(kind: string, path: FieldPath, need?: Reference['need']): void {
    this.add(kind, [...path, 'name'], { namespace: stringAt(this.object, ...path, 'namespace'), need });
  }

  /** Whether a rule has found this field, as a name of whichever kind. */
  public has(path: FieldPath): boolean {
    return this.paths.has(path.join('/'));
  }

  /** The paths that exist for a pattern in which `*` stands for any key or index. */
  public pathsMatching(pattern: FieldPath): FieldPath[] {
    return matchingPaths(this.object, pattern);
  }

  public references(): Reference[] {
    return [...this.found.values()];
  }
}
