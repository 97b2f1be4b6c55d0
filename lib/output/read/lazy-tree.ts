/** A file's text, or how to get it. Trees that share a source have the same text there, without reading it. */
export type Source = string | { text(): string };

export function textOf(source: Source): string {
  return typeof source === 'string' ? source : source.text();
}

export function sourcesOf(tree: ReadonlyMap<string, string>): ReadonlyMap<string, Source> {
  return tree instanceof LazyTree ? tree.sources : tree;
}

/** Texts by path, where listing the paths reads no file. */
export class LazyTree implements ReadonlyMap<string, string> {
  public constructor(public readonly sources: ReadonlyMap<string, Source>) {}

  public get size(): number {
    return this.sources.size;
  }

  public has(path: string): boolean {
    return this.sources.has(path);
  }

  public keys(): MapIterator<string> {
    return this.sources.keys();
  }

  public get(path: string): string | undefined {
    const source = this.sources.get(path);
    return source === undefined ? undefined : textOf(source);
  }

  public *entries(): MapIterator<[string, string]> {
    for (const [path, source] of this.sources) yield [path, textOf(source)];
  }

  public *values(): MapIterator<string> {
    for (const source of this.sources.values()) yield textOf(source);
  }

  public forEach(visit: (text: string, path: string, tree: this) => void): void {
    for (const [path, text] of this) visit(text, path, this);
  }

  public [Symbol.iterator](): MapIterator<[string, string]> {
    return this.entries();
  }
}
