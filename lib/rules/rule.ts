import type { Catalog } from '../manifest/catalog';
import type { FieldPath, KubeObject } from '../manifest/object';

/** An object under check, and where it came from. */
export interface Subject {
  readonly object: KubeObject;
  readonly place: string;
}

export interface CheckContext<S extends Subject = Subject> {
  readonly subjects: readonly S[];
  /** Resolves references among the subjects. */
  readonly catalog: Catalog<S>;
  /** Whether the subjects are a whole app, so that a reference to anything else is a fault and not a note. */
  readonly closed: boolean;
  /** The whole input, where the subjects are one of several applications in it. */
  readonly whole?: CheckContext<S>;
  /** What Flux substitutes in the subjects, if the Kustomization that applies them is known. */
  readonly variables?: FluxVariables;
}

export interface FluxVariables {
  readonly names: ReadonlySet<string>;
  /** Some come from an object that is not in the input. */
  readonly open: boolean;
}

export interface Finding<S extends Subject = Subject> {
  readonly subject: S;
  /** The field at fault, where there is one. */
  readonly path?: FieldPath;
  readonly message: string;
  readonly fix: string;
  /** @default 'error' */
  readonly severity?: 'error' | 'warning' | 'note';
}

export interface Rule {
  /** Stable: users name it to switch the rule off. */
  readonly id: string;
  readonly summary: string;
  /** It judges each object by itself, so an object that has passed in one cluster passes in the next. */
  readonly perObject?: true;
  check<S extends Subject>(context: CheckContext<S>): Iterable<Finding<S>>;
}
