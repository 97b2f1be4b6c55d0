/**
 * What is known of one kind of another project. A path is field names joined by dots, in which `*` stands for any key
 * or index, and `**` for any depth.
 */
export interface KindFacts {
  /** The API group, such as `cert-manager.io`. */
  readonly group: string;
  /** The kind, such as `Certificate`. */
  readonly kind: string;
  /**
   * Whether its objects have no namespace. A CRD in the app overrules this.
   * @default false
   */
  readonly clusterScoped?: boolean;
  /**
   * The fields that name other objects.
   * @default - those that look like references
   */
  readonly references?: readonly ReferenceField[];
  /**
   * What its controller makes from it. With `[]`, it is known to make nothing.
   * @default - Secrets are guessed from names
   */
  readonly makes?: readonly MadeObject[];
  /**
   * What Flux waits for. State it only if every such object reaches it with no help from a later wave.
   * @default - Flux's own judgement, which takes an object without a status for ready
   */
  readonly ready?: Readiness;
  /**
   * Whether deleting such an object destroys data, or for which objects it does. Those are protected from pruning.
   * @default - unknown: it is not protected, and `plan` reports its pruning as a danger
   */
  readonly holdsData?: boolean | Conditional;
  /**
   * `last`: nothing needs it to be healthy, so a dependency on its construct does not wait for it.
   * `passive`: it does nothing until a pod uses it, so it need not wait for its construct's dependencies.
   * @default - neither
   */
  readonly order?: 'last' | 'passive';
}

/** Holds if the object has the field or the annotation. */
export interface FieldTest {
  /**
   * The path of a field.
   * @default - `annotation` is given
   */
  readonly path?: string;
  /**
   * The key of an annotation.
   * @default - `path` is given
   */
  readonly annotation?: string;
  /**
   * The values that count.
   * @default - any value
   */
  readonly values?: readonly (string | boolean)[];
}

/** Limits a fact to some objects of its kind. */
export interface Conditional {
  /**
   * The fact applies only if one of these holds.
   * @default - always
   */
  readonly when?: readonly FieldTest[];
  /**
   * The fact does not apply if one of these holds.
   * @default []
   */
  readonly unless?: readonly FieldTest[];
}

/** A field that holds the name of another object. */
export interface ReferenceField extends Conditional {
  /**
   * The path of the name. If it ends in `name`, a `kind`, `group`, `apiGroup`, `apiVersion` or `namespace` beside it
   * overrules what is stated here.
   */
  readonly path: string;
  /** The kind of the target. */
  readonly kind: string;
  /**
   * The API group of the target.
   * @default - the core group
   */
  readonly group?: string;
  /**
   * The field beside the name that holds the target's kind.
   * @default 'kind'
   */
  readonly kindField?: string;
  /**
   * What a target outside the app means. `required`: it is refused unless declared as existing. `expected`: the
   * release's README lists it, and only a plain misspelling is refused. `optional`: the object works without it.
   * @default 'expected'
   */
  readonly need?: 'required' | 'expected' | 'optional';
  /**
   * `exist`: the target may be in the same wave. `ready`: it is in an earlier one.
   * @default - `ready` for a target that another object makes, else `exist`
   */
  readonly waits?: 'exist' | 'ready';
}

/** An object that a controller makes from another. */
export interface MadeObject extends Conditional {
  /** Its kind, such as `Secret`. */
  readonly kind: string;
  /**
   * Its API group.
   * @default - the core group
   */
  readonly group?: string;
  /**
   * The paths of its name. The first that the maker has counts.
   * @default ['metadata.name']
   */
  readonly nameAt?: readonly string[];
  /**
   * Goes before that name.
   * @default ''
   */
  readonly prefix?: string;
  /**
   * Goes after that name.
   * @default ''
   */
  readonly suffix?: string;
  /**
   * The path of its namespace.
   * @default - the maker's namespace, or any if the maker has none
   */
  readonly namespaceAt?: string;
  /**
   * - `ready`: it is there once the maker is ready, so its readers are in a later wave.
   * - `eventually`: the maker's health says nothing of it, so its readers are in the same wave or later.
   * - `if-missing`: as `eventually`, but the controller takes one that is already there.
   * - `on-mount`: it is there only while a pod mounts a volume that names the maker.
   * - `merged`: the controller only adds keys to one that something else makes.
   * @default 'ready'
   */
  readonly how?: 'ready' | 'eventually' | 'if-missing' | 'on-mount' | 'merged';
  /**
   * Whether it stays when its maker is deleted, or for which makers it does.
   * @default - only with `if-missing` and `merged`
   */
  readonly stays?: boolean | Conditional;
}

/** When an object has done its work. */
export interface Readiness extends Conditional {
  /** The type of the entry in `status.conditions` that turns `True`. */
  readonly condition: string;
}

/** An attribute by which a pod's CSI volume names an object in the pod's namespace. */
export interface VolumeAttribute {
  readonly driver: string;
  readonly attribute: string;
  readonly group: string;
  readonly kind: string;
}

/** One project's entry. It may add facts to a kind of another, as cert-manager does to an Ingress. */
export interface Project {
  readonly name: string;
  readonly kinds: readonly KindFacts[];
  readonly volumeAttributes?: readonly VolumeAttribute[];
}
