import { append } from '../../base/collections';
import { keyOf, type KubeObject, objectKey, parseKey } from '../../manifest/object';
import { madeBy } from '../../manifest/projects/made';
import { kindsThatMake } from '../../manifest/projects/table';
import { readManifests } from '../../manifest/read/manifests';
import { providedKey, type Use, usesOf } from '../../manifest/uses';
import { ENTRY_FILE } from '../layout';
import { type AppliedFile, appliedFiles, type Position, type Tree } from './tree';

/** An object in an output, and where it is applied from. */
export interface Entry {
  readonly object: KubeObject;
  readonly key: string;
  readonly file: string;
  readonly position: Position;
}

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
 * One cluster's output at one commit. A file is parsed when something asks for it, and once for all snapshots that
 * share `parsed`.
 */
export class Snapshot {
  public readonly files: ReadonlyMap<string, AppliedFile>;
  public readonly usesFlux: boolean;
  private readonly entries = new Map<string, Entry[]>();
  private readonly byKind = new Map<string, Map<string, Entry>>();
  private readonly filesByKind = new Map<string, string[]>();
  private secrets?: Map<string, Entry>;
  private users?: Map<string, { user: Entry; use: Use }[]>;

  /** `label` goes before a file's path in messages. */
  public constructor(
    tree: Tree,
    private readonly label: string,
    private readonly parsed: Map<string, KubeObject[]>,
  ) {
    this.files = appliedFiles(tree, label);
    this.usesFlux = tree.has(ENTRY_FILE);
    for (const [path, { text }] of this.files) {
      for (const kind of kindsIn(text)) append(this.filesByKind, kind, path);
    }
  }

  public entriesIn(file: string): Entry[] {
    const known = this.entries.get(file);
    if (known) return known;
    const { text, position, metadata } = this.files.get(file)!;
    const entries = this.parse(file, text).map((written) => {
      const object = metadata ? ({ ...written, metadata } as KubeObject) : written;
      return { object, key: objectKey(object), file, position };
    });
    this.entries.set(file, entries);
    return entries;
  }

  public ofKind(kind: string): ReadonlyMap<string, Entry> {
    if (!this.byKind.has(kind)) {
      const files = [...(this.filesByKind.get(kind) ?? []), ...(this.filesByKind.get('') ?? [])];
      const entries = files.flatMap((file) => this.entriesIn(file)).filter(({ object }) => object.kind === kind);
      this.byKind.set(kind, new Map(entries.map((entry) => [entry.key, entry])));
    }
    return this.byKind.get(kind)!;
  }

  /** The objects that hold this text anywhere, in a key or a value, whole or as a part. Others are not parsed. */
  public mentioning(text: string): Entry[] {
    const inJson = JSON.stringify(text).slice(1, -1);
    const entries = [...this.files.keys()].flatMap((file) => this.entriesIn(file));
    return entries.filter(({ object }) => JSON.stringify(object).includes(inJson));
  }

  public inNamespace(namespace: string): Entry[] {
    return this.mentioning(namespace).filter(({ object }) => object.metadata.namespace === namespace);
  }

  public inRelease(release: string): Entry[] {
    const files = [...this.files].filter(([, { position }]) => position.release === release);
    return files.flatMap(([file]) => this.entriesIn(file));
  }

  public get(key: string): Entry | undefined {
    return this.ofKind(parseKey(key).kind).get(key);
  }

  /** The object with this key, or the one that makes such a Secret. */
  public providerOf(key: string): Entry | undefined {
    if (parseKey(key).kind !== 'Secret') return this.get(key);
    this.secrets ??= this.indexSecrets();
    return this.secrets.get(key);
  }

  /** Who uses the ConfigMap, Secret or claim with this key. */
  public usersOf(key: string): readonly { user: Entry; use: Use }[] {
    if (!this.users) {
      this.users = new Map();
      const files = new Set(
        [...this.filesByKind].flatMap(([kind, paths]) => (KINDS_WITHOUT_USES.has(kind) ? [] : paths)),
      );
      for (const user of [...files].flatMap((file) => this.entriesIn(file))) {
        for (const use of usesOf(user.object)) append(this.users, use.key, { user, use });
      }
    }
    return this.users.get(key) ?? [];
  }

  private indexSecrets(): Map<string, Entry> {
    const secrets = new Map<string, Entry>();
    for (const entry of SECRET_KINDS.flatMap((kind) => [...this.ofKind(kind).values()])) {
      const provided = providedKey(entry.object);
      if (provided) secrets.set(provided, entry);
      for (const key of madeBy(entry.object).map(keyOf)) {
        if (!secrets.has(key)) secrets.set(key, entry);
      }
    }
    return secrets;
  }

  private parse(file: string, text: string): KubeObject[] {
    const objects = this.parsed.get(text) ?? readManifests(text, `${this.label}${file}`).map(({ object }) => object);
    this.parsed.set(text, objects);
    return objects;
  }
}

/** The kinds of a file's objects, found without parsing it; '' stands for any. */
function kindsIn(text: string): Set<string> {
  const kinds = text
    .split(/^---.*$/m)
    .filter((document) => document.trim() !== '')
    .map((document) => /^kind: (\w+)$/m.exec(document)?.[1] ?? '');
  return new Set(kinds.some((kind) => kind === '' || kind.endsWith('List')) ? [''] : kinds);
}
