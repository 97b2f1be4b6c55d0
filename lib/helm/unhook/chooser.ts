import { didYouMean, type Problem } from '../../base/problems';
import { listSome } from '../../base/text';
import type { KubeObject } from '../../manifest/object';

export interface Chosen<T> {
  readonly value: T;
  /** The option has the object's whole name, and not only a prefix with a star. */
  readonly byName: boolean;
}

/** Looks objects up in an option that names them as `NAME` or `NAMESPACE/NAME`, perhaps with `*` at the end. */
export class Chooser<T> {
  private readonly exact: Map<string, T>;
  /** Longest first, so that the most specific wins. */
  private readonly prefixes: string[];
  private readonly unused: Set<string>;
  private readonly asked = new Set<string>();

  public constructor(choices: Iterable<readonly [string, T]>) {
    this.exact = new Map(choices);
    this.prefixes = [...this.exact.keys()].filter((name) => name.endsWith('*')).sort((a, b) => b.length - a.length);
    // A lone star means "whichever there are".
    this.unused = new Set([...this.exact.keys()].filter((name) => name !== '*'));
  }

  public choose(object: KubeObject): Chosen<T> | undefined {
    const { name, namespace = '' } = object.metadata;
    this.asked.add(name);
    const qualified = `${namespace}/${name}`;
    const covers = (pattern: string): boolean =>
      (pattern.includes('/') ? qualified : name).startsWith(pattern.slice(0, -1));
    const byName = [qualified, name].filter((key) => this.exact.has(key));
    const matching = [...byName, ...this.prefixes.filter(covers)];
    if (matching.length === 0) return undefined;
    for (const key of matching) this.unused.delete(key);
    return { value: this.exact.get(matching[0]) as T, byName: byName.length > 0 };
  }

  /** A name that matched nothing is a misspelling, or the chart has renamed the object. */
  public unmatched(option: string, what: string): Problem[] {
    const names = [...this.asked];
    const advice = names.length > 0 ? `name one such as ${listSome(names, 5)}` : 'remove it';
    return [...this.unused].map((name) => ({
      place: option,
      message: `the chart has no ${what} called "${name}"`,
      fix: didYouMean(name, names) + advice,
    }));
  }
}

export function listChooser(names: readonly string[] = []): Chooser<true> {
  return new Chooser(names.map((name) => [name, true] as const));
}
