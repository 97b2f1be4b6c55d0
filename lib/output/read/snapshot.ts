import { isDeepStrictEqual } from 'node:util';
import { getOrAdd, groupBy } from '../../base/collections';
import { keyOf, type KubeObject, objectKey, parseKey } from '../../manifest/object';
import { madeBy } from '../../manifest/projects/made';
import { kindsThatMake } from '../../manifest/projects/table';
import { manifestsOf } from '../../manifest/read/manifests';
import { readYaml } from '../../manifest/read/yaml';
import { providedKey, type Use, usesOf } from '../../manifest/uses';
import { findScalars } from '../../manifest/walk';
import { ENTRY_FILE, isWiring } from '../layout';
import { type AppliedFile, AppliedFiles, type Part } from './applied-files';
import { differingPaths, type Position, type Tree } from './tree';
import { holdsWords, WordSearch } from './word-search';

/** An object in an output, and where it is applied from. */
export interface Entry {
  readonly object: KubeObject;
  readonly key: string;
  readonly file: string;
  readonly position: Position;
}

interface User {
  readonly user: Entry;
  readonly use: Use;
}

/** From here on, the faster parser is worth loading. */
const MANY_FILES = 10;
const SECRET_KINDS = ['Secret', ...kindsThatMake('Secret')];
/** Kinds that mount nothing, and are often large. */
const KINDS_WITHOUT_USES = new Set([
  'ConfigMap',
  'Secret',
  'CustomResourceDefinition',
  'Role',
  'ClusterRole',
  'Kustomization',
  'Service',
]);

/**
 * One cluster's output at one commit. A question parses only the files whose text shows that they may answer it, and
 * each once for all snapshots that share `parsed`.
 */
export class Snapshot {
  public readonly usesFlux: boolean;
  private readonly applied: AppliedFiles;
  private readonly entries = new Map<string, Entry[]>();
  private readonly kinds = new Map<string, ReadonlySet<string>>();
  private readonly byKind = new Map<string, Map<string, Entry>>();
  private readonly secretsByNamespace = new Map<string, Map<string, Entry>>();
  private readonly wavesByRelease = new Map<string, number[]>();
  private readonly users = new Map<string, User[]>();
  private readonly wiringByText = new Map<string, Entry[]>();
  private allFiles?: ReadonlyMap<string, AppliedFile>;
  private partsByRelease?: Map<string | undefined, Part[]>;
  private search?: WordSearch;
  private wiringSearch?: WordSearch;

  /** `label` goes before a file's path in messages. */
  public constructor(
    private readonly tree: Tree,
    private readonly label: string,
    private readonly parsed: Map<string, KubeObject[]>,
  ) {
    this.applied = new AppliedFiles(tree, label);
    this.usesFlux = tree.has(ENTRY_FILE);
  }

  /** Every file that is applied. This parses every kustomization. */
  public get files(): ReadonlyMap<string, AppliedFile> {
    this.allFiles ??= new Map(this.applied.parts.flatMap((part) => [...this.applied.in(part)]));
    return this.allFiles;
  }

  /** The files that the other snapshot does not apply, or not with the same text, or from another position. */
  public filesNotIn(other: Snapshot): string[] {
    const differing = differingPaths(this.tree, other.tree);
    const isAppliedAlike = (path: string): boolean =>
      isDeepStrictEqual(this.applied.get(path), other.applied.get(path));
    const touched = new Set([...differing].map((path) => this.applied.partOf(path)));
    // A kustomization that reaches into other folders may take a file from any part.
    const isSplit = other.applied.parts.every(({ position }) => position);
    return this.applied.parts
      .filter((part) => touched.has(part) || !isSplit)
      .flatMap((part) => [...this.applied.in(part).keys()])
      .filter((path) => differing.has(path) || !isAppliedAlike(path));
  }

  /** None, if the file is not applied. */
  public entriesIn(file: string): Entry[] {
    return getOrAdd(this.entries, file, () => {
      const applied = this.applied.get(file);
      if (!applied) return [];
      const { position, metadata } = applied;
      return this.parse(file, this.tree.get(file)!).map((written) => {
        const object = metadata ? ({ ...written, metadata } as KubeObject) : written;
        return { object, key: objectKey(object), file, position };
      });
    });
  }

  public ofKind(kind: string): ReadonlyMap<string, Entry> {
    return getOrAdd(this.byKind, kind, () => {
      const entries = this.entriesOfKind(kind, this.filesHolding(kind));
      return new Map(entries.map((entry) => [entry.key, entry]));
    });
  }

  /** The objects that hold each text in a key or a value, other than within a longer run of letters and digits. */
  public mentioning(...texts: string[]): Entry[] {
    const entries = this.filesHolding(...texts).flatMap((file) => this.entriesIn(file));
    return entries.filter(({ object }) => texts.every((text) => mentions(object, text)));
  }

  /** The same among the engines' wiring, which reads no other file. */
  public wiringMentioning(text: string): readonly Entry[] {
    return getOrAdd(this.wiringByText, text, () => {
      this.wiringSearch ??= new WordSearch([...this.tree.keys()].filter(isWiring), (path) => this.tree.get(path)!);
      const entries = this.wiringSearch.holding(text).flatMap((file) => this.entriesIn(file));
      return entries.filter(({ object, position }) => position.wiring && mentions(object, text));
    });
  }

  public inNamespace(namespace: string): Entry[] {
    const entries = this.filesHolding(namespace).flatMap((file) => this.entriesIn(file));
    return entries.filter(({ object }) => object.metadata.namespace === namespace);
  }

  public inRelease(release: string): Entry[] {
    this.partsByRelease ??= groupBy(this.applied.parts, ({ position }) => position?.release);
    const parts = this.partsByRelease.get(release) ?? this.applied.parts.filter(({ position }) => !position);
    const files = parts.flatMap((part) => [...this.applied.in(part)]);
    return files.flatMap(([file, { position }]) => (position.release === release ? this.entriesIn(file) : []));
  }

  /** The waves of a release that have objects. */
  public wavesOf(release: string): readonly number[] {
    return getOrAdd(this.wavesByRelease, release, () => [
      ...new Set(this.inRelease(release).flatMap(({ position }) => position.wave ?? [])),
    ]);
  }

  public get(key: string): Entry | undefined {
    const { kind, namespace, name } = parseKey(key);
    const entries = this.entriesOfKind(kind, this.filesHolding(kind, namespace, name));
    return entries.filter((entry) => entry.key === key).at(-1);
  }

  /** The object with this key, or the one that makes such a Secret. */
  public providerOf(key: string): Entry | undefined {
    const { kind, namespace } = parseKey(key);
    if (kind !== 'Secret') return this.get(key);
    return getOrAdd(this.secretsByNamespace, namespace, () => this.indexSecrets(namespace)).get(key);
  }

  /** Who uses the ConfigMap, Secret or claim with this key. */
  public usersOf(key: string): readonly User[] {
    return getOrAdd(this.users, key, () => {
      const { namespace, name } = parseKey(key);
      const mayUse = (file: string): boolean => [...this.kindsIn(file)].some((kind) => !KINDS_WITHOUT_USES.has(kind));
      const files = this.filesHolding(namespace, name).filter(mayUse);
      const entries = files.flatMap((file) => this.entriesIn(file));
      return entries.flatMap((user) => usesOf(user.object).flatMap((use) => (use.key === key ? { user, use } : [])));
    });
  }

  /** A controller may add to the name of the Secret that it makes, so only the namespace narrows the search. */
  private indexSecrets(namespace: string): Map<string, Entry> {
    const files = this.filesHolding(namespace);
    const secrets = new Map<string, Entry>();
    for (const entry of SECRET_KINDS.flatMap((kind) => this.entriesOfKind(kind, files))) {
      const provided = providedKey(entry.object);
      if (provided) secrets.set(provided, entry);
      for (const key of madeBy(entry.object).map(keyOf)) {
        if (!secrets.has(key)) secrets.set(key, entry);
      }
    }
    return secrets;
  }

  private entriesOfKind(kind: string, files: readonly string[]): Entry[] {
    const likely = files.filter((file) => this.kindsIn(file).has(kind) || this.kindsIn(file).has(''));
    return likely.flatMap((file) => this.entriesIn(file)).filter(({ object }) => object.kind === kind);
  }

  private kindsIn(file: string): ReadonlySet<string> {
    return getOrAdd(this.kinds, file, () => kindsIn(this.tree.get(file)!));
  }

  private filesHolding(...strings: string[]): readonly string[] {
    this.search ??= this.searchOfAll();
    return this.search.holding(...strings);
  }

  private searchOfAll(): WordSearch {
    const paths = this.applied.parts.flatMap((part) => part.paths);
    // A SOPS revision has its name from a patch.
    const patchedParts = this.applied.parts.filter((part) => part.kustomizations.some(hasPatches));
    const patched = new Set(patchedParts.flatMap((part) => part.paths));
    return new WordSearch(paths, (path) => {
      const text = this.tree.get(path)!;
      return patched.has(path) ? `${text}\n${JSON.stringify(this.applied.get(path)?.metadata)}` : text;
    });
  }

  private parse(file: string, text: string): KubeObject[] {
    return getOrAdd(this.parsed, text, () => {
      const isOneOfMany = this.parsed.size >= MANY_FILES;
      const documents = readYaml(text, `${this.label}${file}`, 'kubectl', undefined, isOneOfMany);
      return manifestsOf(documents).map(({ object }) => object);
    });
  }
}

function hasPatches(kustomization: string): boolean {
  return kustomization.includes('patches');
}

function mentions(object: KubeObject, text: string): boolean {
  return findScalars(object, (value) => typeof value === 'string' && holdsWords(value, text)).length > 0;
}

/** The kinds of a file's objects, found without parsing it; '' stands for any. */
function kindsIn(text: string): Set<string> {
  const kinds = text
    .split(/^---.*$/m)
    .filter((document) => document.trim() !== '')
    .map((document) => /^kind: (\w+)$/m.exec(document)?.[1] ?? '');
  return new Set(kinds.some((kind) => kind === '' || kind.endsWith('List')) ? [''] : kinds);
}
