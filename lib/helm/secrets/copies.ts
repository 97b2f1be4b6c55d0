import {
  describe,
  type FieldPath,
  type KubeObject,
  listAt,
  stringAt,
  withField,
  withoutField,
} from '../../manifest/object';
import { containersOf, podSpecsOf } from '../../manifest/pods';
import type { Item } from '../unhook/model';
import type { Twins } from './chart-secrets';
import type { Edits } from './edits';
import { fromBytes, type Pair } from './pair';
import { type Piece, referenceOf, samePieces, soleKnown } from './pieces';

const SHELL = /(?:^|\/)(?:a|ba|da)?sh$/;
/** The name tells the reader how a value must be escaped. */
const SCRIPT_NAME = 'command.sh';

/** A Secret that the cluster is to make. */
export interface MadeSecret {
  readonly item: Item;
  readonly keys: Map<string, readonly Piece[]>;
}

interface KeySelector {
  readonly name: string;
  readonly key: string;
}

/** What the text of a field is made of, if that is known and holds a secret value. */
export type ReadCopy = (texts: Pair, name: string) => readonly Piece[] | undefined;

const PREFIX = 'HOOKLESS_';

/**
 * Turns the copies of secret values in containers' variables and arguments into references, the only places where
 * Kubernetes allows one. Where no key holds what a copy needs, `made` gains a Secret for the workload.
 */
export class CopyRewriter {
  /** Each field that is now a reference. */
  public readonly rewritten: { item: Item; path: FieldPath; pieces: readonly Piece[] }[] = [];

  public constructor(
    private readonly made: MadeSecret[],
    private readonly twins: Twins,
    private readonly read: ReadCopy,
    private readonly edits: Edits,
  ) {}

  public rewrite(item: Item): void {
    for (const pod of podSpecsOf(item.object)) {
      for (const { path } of containersOf(pod.spec)) this.rewriteContainer(item, [...pod.path, ...path]);
    }
  }

  private rewriteContainer(item: Item, container: FieldPath): void {
    const { object } = item;
    const variables = new Map<string, KeySelector>();
    const expansionOf = (piece: Piece): string => {
      if (typeof piece === 'string') return fromBytes(piece);
      const selector = this.homeOf([piece], item);
      const name = variableName(selector, variables);
      variables.set(name, selector);
      return `$(${name})`;
    };

    for (const { path, name } of textFieldsOf(object, container)) {
      const texts = this.twins.textAt(object, path);
      const pieces = texts && this.read(texts, name);
      // To Kubernetes, `$$(NAME)` is an escape.
      if (!pieces || pieces.slice(0, -1).some((piece) => typeof piece === 'string' && piece.endsWith('$'))) continue;
      this.rewritten.push({ item, path, pieces });
      if (path.at(-1) === 'value' && pieces.length === 1) {
        const valueFrom = { secretKeyRef: this.homeOf(pieces, item) };
        const valueFromPath = [...path.slice(0, -1), 'valueFrom'];
        this.edits.change(object, (given) => withField(withoutField(given, path), valueFromPath, valueFrom));
      } else {
        const text = pieces.map(expansionOf).join('');
        this.edits.change(object, (given) => withField(given, path, text));
      }
    }
    if (variables.size === 0) return;
    // First, since a variable can use only those before it.
    const added = [...variables].map(([name, secretKeyRef]) => ({ name, valueFrom: { secretKeyRef } }));
    const env = [...container, 'env'];
    this.edits.changeLast(object, (given) => withField(given, env, [...added, ...listAt(given, ...env)]));
  }

  private homeOf(pieces: readonly Piece[], reader: Item): KeySelector {
    const { namespace } = reader.object.metadata;
    const known = soleKnown(pieces);
    const reference = known && referenceOf(known);
    if (reference && reference.namespace === namespace) return { name: reference.secret, key: reference.key };
    for (const { item, keys } of this.made.filter((secret) => secret.item.object.metadata.namespace === namespace)) {
      const key = [...keys].find(([, held]) => samePieces(held, pieces))?.[0];
      if (key !== undefined) return { name: item.object.metadata.name, key };
    }
    const { item, keys } = this.secretOfWorkload(reader);
    const key = `value-${keys.size + 1}`;
    keys.set(key, pieces);
    return { name: item.object.metadata.name, key };
  }

  private secretOfWorkload({ object, place, stage, namespaceImplied }: Item): MadeSecret {
    const metadata = { name: `${object.metadata.name}-hookless-env`, namespace: object.metadata.namespace };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata };
    const found = this.made.find(({ item }) => describe(item.object) === describe(secret));
    if (found) return found;
    const made = { item: { object: secret, place, stage, namespaceImplied }, keys: new Map() };
    this.made.push(made);
    this.edits.add(made.item);
    return made;
  }
}

function textFieldsOf(object: KubeObject, container: FieldPath): { path: FieldPath; name: string }[] {
  const variables = listAt(object, ...container, 'env').map((variable, index) => ({
    path: [...container, 'env', index, 'value'],
    name: stringAt(variable, 'name') ?? '',
  }));
  const words = ['command', 'args'].flatMap((list) =>
    listAt(object, ...container, list).map((_, index) => ({ path: [...container, list, index], name: list })),
  );
  const texts = words.map(({ path }) => stringAt(object, ...path) ?? '');
  const script = scriptIndex(texts);
  return [...variables, ...words.map((word, index) => (index === script ? { ...word, name: SCRIPT_NAME } : word))];
}

/** Which word of a command line is a script, as after `bash -ec`. */
function scriptIndex(words: readonly string[]): number | undefined {
  const shell = words.findIndex((word) => SHELL.test(word));
  const flag = words.findIndex((word, index) => index > shell && /^-[a-z]*c[a-z]*$/.test(word));
  if (shell < 0 || flag < 0) return undefined;
  return words.findIndex((word, index) => index > flag && !word.startsWith('-'));
}

function variableName(selector: KeySelector, taken: ReadonlyMap<string, KeySelector>): string {
  const wanted = PREFIX + selector.key.toUpperCase().replace(/\W/g, '_');
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}_${number}`;
    const other = taken.get(name);
    if (!other || (other.name === selector.name && other.key === selector.key)) return name;
  }
}
