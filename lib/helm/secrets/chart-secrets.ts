import { findSecrets, secretWordOf } from '../../base/secrets';
import { field, type FieldPath, type KubeObject, objectKey, stringAt } from '../../manifest/object';
import type { SecretPart } from '../../manifest/recipe';
import type { Item } from '../unhook/model';
import { type Pair, toBytes } from './pair';
import { DISTINCT_LENGTH, secretData } from './texts';

/** One of a chart's Secrets, with each key as both renders have it. */
export interface ChartSecret {
  readonly item: Item;
  readonly keys: ReadonlyMap<string, Pair>;
}

/** A Secret whose values come from the user or a store. */
export interface ReplacedSecret extends ChartSecret {
  /** Its name in the cluster. */
  readonly name: string;
}

/** A password that is a word of the chart's, as many defaults are, would be found everywhere. */
const PLAIN_WORD = /^[a-z]{1,12}$/;

/** Finds each object of the first render in the second. With one render, or no match, an object is its own twin. */
export class Twins {
  private readonly second: ReadonlyMap<string, KubeObject>;

  public constructor(second: readonly Item[] = []) {
    this.second = new Map(second.map(({ object }) => [objectKey(object), object]));
  }

  public has(object: KubeObject): boolean {
    return this.second.has(objectKey(object));
  }

  public of(object: KubeObject): KubeObject {
    return this.second.get(objectKey(object)) ?? object;
  }

  /** The text at a path, if both have one there. */
  public textAt(object: KubeObject, path: FieldPath): Pair | undefined {
    const first = stringAt(object, ...path);
    const second = field(this.of(object), ...path);
    if (first === undefined || typeof second !== 'string') return undefined;
    return { first: toBytes(first), second: toBytes(second) };
  }

  /** A key that only one render has is missing from the other as an empty one. */
  public secret(item: Item): ChartSecret {
    const first = secretData(item.object);
    const second = secretData(this.of(item.object));
    const keys = [...new Set([...first.keys(), ...second.keys()])];
    return {
      item,
      keys: new Map(keys.map((key) => [key, { first: first.get(key) ?? '', second: second.get(key) ?? '' }])),
    };
  }
}

export function partOf({ name, item }: ReplacedSecret, key: string): SecretPart {
  return { secret: name, key, namespace: item.object.metadata.namespace };
}

/** Whether the same text elsewhere in the chart can only be a copy of this key's. */
export function isDistinctSecret(key: string, text: string, objectNames: ReadonlySet<string>): boolean {
  if (text.length < DISTINCT_LENGTH || objectNames.has(text) || PLAIN_WORD.test(text)) return false;
  return secretWordOf(key) !== undefined || findSecrets(text).length > 0;
}
