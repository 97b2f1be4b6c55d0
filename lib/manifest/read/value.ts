import { type Alias, isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { LIMITS, overLimit } from '../../base/limits';
import { HooklessError } from '../../base/problems';
import { type Fields, isFields } from '../object';
import { type GoScalar, keyText, resolvePlain } from './scalar';
import type { Syntax } from './syntax-tree';

/** Whose reading to follow. They differ in large integers alone: Helm rounds them, and kubectl keeps every digit. */
export type Dialect = 'kubectl' | 'helm';

/** What the aliases of one input have expanded to so far. */
export interface Expansion {
  values: number;
  characters: number;
}

const CORE_TAG = 'tag:yaml.org,2002:';
const TAG_TYPES: Readonly<Record<string, readonly string[]>> = {
  int: ['bigint'],
  float: ['bigint', 'number'],
  bool: ['boolean'],
  null: ['object'],
};
/** Schema bounds are floats to the API server, so rounding them changes nothing. */
const FLOAT_FIELDS = new Set(['maximum', 'minimum']);
const UNFINISHED = Symbol('unfinished');

function isMergeKey(node: ParsedNode | null): boolean {
  return isScalar(node) && node.value === '<<' && (node.tag ? node.tag === `${CORE_TAG}merge` : node.type === 'PLAIN');
}

/** Turns one document's syntax into JSON data in which no two places share an object. */
export class ValueReader {
  private readonly anchors = new Map<string, unknown>();

  public constructor(
    private readonly syntax: Syntax,
    private readonly file: string,
    private readonly dialect: Dialect,
    private readonly expansion: Expansion,
  ) {}

  public read(node: ParsedNode | null, depth = 0, key = ''): unknown {
    if (node === null) return null;
    if (isAlias(node)) return this.copy(this.anchored(node), node, depth);
    if (node.anchor) this.anchors.set(node.anchor, UNFINISHED);
    let value: unknown;
    if (isScalar(node)) value = this.toJson(this.scalar(node), node, key);
    else if (depth >= LIMITS.nesting) throw overLimit('nesting', this.place(node));
    else if (isSeq(node)) value = node.items.map((item) => this.read(item, depth + 1));
    else value = this.map(node, depth + 1);
    // An inner anchor of the same name came later, and so wins.
    if (node.anchor && this.anchors.get(node.anchor) === UNFINISHED) this.anchors.set(node.anchor, value);
    return value;
  }

  /** Entries apply in the order written, as in Go: the last duplicate wins, and a merge overrides the keys above it. */
  private map(node: YAMLMap.Parsed, depth: number): Fields {
    const result: Fields = {};
    for (const pair of node.items) {
      if (!isMergeKey(pair.key)) {
        const key = this.key(pair.key ?? node);
        setOwn(result, key, this.read(pair.value, depth, key));
        continue;
      }
      const merged = this.read(pair.value, depth);
      for (const source of Array.isArray(merged) ? merged.toReversed() : [merged]) {
        if (!isFields(source))
          throw this.problem(
            pair.key,
            '"<<" merges something that is not a map',
            'give it a map, an alias of one, or a list of those',
          );
        for (const [key, value] of Object.entries(source)) setOwn(result, key, value);
      }
    }
    return result;
  }

  private key(node: ParsedNode): string {
    const key = isScalar(node) ? this.scalar(node) : this.read(node, 1);
    if (typeof key === 'object') {
      if (isMap(node))
        throw this.problem(
          node,
          'a map is used as a key, as in an unrendered "{{ }}" template',
          'render the chart first, or put the text in quotes',
        );
      throw this.problem(node, 'a key is empty, null, a list or a map', 'put the key in quotes');
    }
    if (isScalar(node) && node.anchor) this.anchors.set(node.anchor, this.toJson(key as GoScalar, node, ''));
    return keyText(isAlias(node) && Number.isInteger(key) ? BigInt(key as number) : (key as Exclude<GoScalar, null>));
  }

  private scalar(node: Scalar.Parsed): GoScalar {
    const text = String(node.value ?? '');
    if (!node.tag) return node.type === 'PLAIN' ? resolvePlain(text) : text;
    const tag = node.tag.startsWith(CORE_TAG) ? node.tag.slice(CORE_TAG.length) : '';
    if (tag === 'binary') {
      const encoded = text.replaceAll('\n', '');
      if (encoded.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(encoded))
        return Buffer.from(encoded, 'base64').toString('utf8');
    } else {
      // Go ignores a tag that it does not know, and keeps the text.
      if (!Object.hasOwn(TAG_TYPES, tag)) return text;
      const value = resolvePlain(text);
      if (TAG_TYPES[tag].includes(typeof value)) return tag === 'float' ? Number(value) : value;
    }
    throw this.problem(node, `the value does not fit its !!${tag} tag`, 'correct the value, or remove the tag');
  }

  private toJson(value: GoScalar, node: ParsedNode, key: string): unknown {
    if (typeof value === 'number' && !Number.isFinite(value))
      throw this.problem(node, 'JSON has no infinity and no NaN', 'put the value in quotes');
    if (typeof value !== 'bigint') return value;
    const rounded = Number(value);
    if (this.dialect === 'kubectl' && String(rounded) !== String(value) && !FLOAT_FIELDS.has(key)) {
      throw this.problem(
        node,
        'this integer is too large to keep every digit',
        `put it in quotes if it is text, or use one within ±${Number.MAX_SAFE_INTEGER}`,
      );
    }
    return rounded;
  }

  private anchored(alias: Alias.Parsed): unknown {
    const value = this.anchors.get(alias.source);
    if (value === undefined)
      throw this.problem(
        alias,
        'a value starts with "*", but this document has no such anchor above it',
        'define the anchor first, or put the value in quotes',
      );
    if (value === UNFINISHED) throw this.problem(alias, 'an alias lies inside its own anchor', 'remove the alias');
    return value;
  }

  private copy(value: unknown, alias: Alias.Parsed, depth: number): unknown {
    this.expansion.values++;
    if (this.expansion.values > LIMITS.aliasValues) throw overLimit('aliasValues', this.place(alias));
    if (typeof value === 'string') this.countCopiedText(value, alias);
    if (typeof value !== 'object' || value === null) return value;
    if (depth >= LIMITS.nesting) throw overLimit('nesting', this.place(alias));
    if (Array.isArray(value)) return value.map((item) => this.copy(item, alias, depth + 1));
    const result: Fields = {};
    for (const [key, item] of Object.entries(value)) {
      this.countCopiedText(key, alias);
      setOwn(result, key, this.copy(item, alias, depth + 1));
    }
    return result;
  }

  private countCopiedText(text: string, alias: Alias.Parsed): void {
    this.expansion.characters += text.length;
    if (this.expansion.characters > LIMITS.aliasCharacters) throw overLimit('aliasCharacters', this.place(alias));
  }

  private place(node: ParsedNode): string {
    return `${this.file}:${this.syntax.lineAt(node.range[0])}`;
  }

  private problem(node: ParsedNode, message: string, fix: string): HooklessError {
    return new HooklessError({ place: this.place(node), message, fix });
  }
}

/** `__proto__` is a valid ConfigMap key, and plain assignment would make it the prototype. */
function setOwn(target: Fields, key: string, value: unknown): void {
  if (key === '__proto__')
    Object.defineProperty(target, key, { value, enumerable: true, writable: true, configurable: true });
  else target[key] = value;
}
