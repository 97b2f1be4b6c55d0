import { basename, join } from 'node:path';
import type { ApiObjectMetadataDefinition } from 'cdk8s';
import { Construct } from 'constructs';
import type { IConfigMap as ConfigMapObject } from 'kubernetes-models/v1';
import { HooklessError } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import type { FieldShapes } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { listSome } from '../base/text';
import { DEFAULT_HISTORY } from '../synth/revisions/retention';
import { listConfigFolder, readConfigFile } from './config-files';
import type { IApiEndpoint, IApiResource, IConfigMap } from './internals/cdk8s-plus-types';
import { Manifest } from './manifest';
import { ID_IN_NAMES, placeOf, REVISIONED } from './marks';
import { withoutNulls } from './nulls';
import { historyLength, manifestTextMap } from './prop-shapes';
import { Release } from './release';
import { addWarnings } from './warnings';

export interface FolderOptions {
  /**
   * Put before each file's name to make its key.
   * @default ''
   */
  readonly keyPrefix?: string;
  /**
   * Files and sub-folders to leave out, by name or by a glob such as `*.key`. As in cdk8s-plus, `*` matches no
   * leading dot.
   * @default []
   */
  readonly exclude?: readonly string[];
}

export interface RevisionedConfigMapProps {
  /**
   * The plain name. Each revision is `<name>-<hash>`.
   * @default - the release's name and the construct's id
   */
  readonly name?: string;
  /**
   * The namespace.
   * @default - the release's
   */
  readonly namespace?: string;
  /**
   * Labels for the current revision only, so that a sidecar that loads ConfigMaps by label sees one.
   * @default {}
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * Annotations for every revision.
   * @default {}
   */
  readonly annotations?: Readonly<Record<string, string>>;
  /**
   * Text, by key.
   * @default {}
   */
  readonly data?: Readonly<Record<string, string>>;
  /**
   * Bytes or base64, by key.
   * @default {}
   */
  readonly binaryData?: Readonly<Record<string, Uint8Array | string>>;
  /**
   * Files to read: paths, each under its own name, or paths by key. What is not plain text goes in `binaryData`.
   * @default []
   */
  readonly files?: readonly string[] | Readonly<Record<string, string>>;
  /**
   * Folders whose files to read. Sub-folders are not entered, since a key cannot hold a slash.
   * @default []
   */
  readonly folders?: readonly (
    | string
    | (FolderOptions & {
        /** The folder whose files are added. */
        readonly path: string;
      })
  )[];
  /**
   * How many earlier revisions to keep while something uses the config; at least 1.
   * @default 10
   */
  readonly history?: number;
  /**
   * Hashes of revisions to keep whatever their age.
   * @default []
   */
  readonly pins?: readonly string[];
  /**
   * Keep the history even when nothing uses the config.
   * @default false
   */
  readonly keepUnused?: boolean;
  /**
   * Also emit a mutable copy under the plain name, for what looks the config up by name.
   * @default false
   */
  readonly keepPlainName?: boolean;
}

const FOLDER_FIELDS: FieldShapes<FolderOptions> = { keyPrefix: is.text, exclude: is.listOf(is.text) };
const FOLDER_OPTIONS = is.object<FolderOptions>(FOLDER_FIELDS);

const PROPS = is.object<RevisionedConfigMapProps>({
  name: is.text,
  namespace: is.text,
  labels: manifestTextMap,
  annotations: manifestTextMap,
  data: is.mapOf(is.text),
  binaryData: is.mapOf(is.either(is.custom<Uint8Array>('bytes', ArrayBuffer.isView), is.text)),
  files: is.either(is.listOf(is.text), is.mapOf(is.text)),
  folders: is.listOf(
    is.either(
      is.text,
      is.object<FolderOptions & { readonly path: string }>({
        ...FOLDER_FIELDS,
        path: is.required(is.text, "give the folder's path"),
      }),
    ),
  ),
  history: historyLength,
  pins: is.listOf(is.text),
  keepUnused: is.flag,
  keepPlainName: is.flag,
});

/**
 * A config whose every edit is a new immutable ConfigMap.
 * Refer to it by its plain name; synth points each reference at the current revision.
 */
export class RevisionedConfigMap extends Construct implements IConfigMap, IApiEndpoint {
  /** For cdk8s-plus: the API version of the object that pods use. */
  public readonly apiVersion = 'v1';
  /** For cdk8s-plus: the API group that a Role's rule names. */
  public readonly apiGroup = '';
  /** For cdk8s-plus: the kind of the object that pods use. */
  public readonly kind = 'ConfigMap';
  /** For cdk8s-plus: the resource that a Role's rule names. */
  public readonly resourceType = 'configmaps';
  /** The plain name, without a hash. */
  public readonly name: string;
  /** For cdk8s-plus: the name that a Role's rule names. */
  public readonly resourceName: string;
  /** For adding labels and annotations later. */
  public readonly metadata: ApiObjectMetadataDefinition;

  private readonly data: Record<string, string> = {};
  private readonly binaryData: Record<string, string> = {};

  public constructor(scope: Construct, id: string, props: RevisionedConfigMapProps = {}) {
    const place = placeOf(scope, id);
    const warnings = checkProps(PROPS, props, { place, class: RevisionedConfigMap, target: new.target });
    super(scope, id);
    Release.of(this);
    addWarnings(this, warnings);
    ID_IN_NAMES.set(this, true);
    const { name, namespace, labels, annotations, keepUnused, keepPlainName } = props;
    const object = new Manifest<ConfigMapObject>(this, 'Resource', {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: withoutNulls({ name, namespace, labels, annotations }),
      data: this.data,
      binaryData: this.binaryData,
    });
    const history = props.history ?? DEFAULT_HISTORY;
    REVISIONED.set(object, { history, pins: props.pins ?? undefined, keepUnused, keepPlainName });
    this.name = object.name;
    this.resourceName = object.name;
    this.metadata = object.metadata;

    for (const [key, text] of Object.entries(props.data ?? {})) this.addData(key, text);
    for (const [key, bytes] of Object.entries(props.binaryData ?? {})) this.addBinaryData(key, bytes);
    const filesHaveKeys = !Array.isArray(props.files);
    for (const [key, path] of Object.entries(props.files ?? {})) this.addFile(path, filesHaveKeys ? key : undefined);
    for (const folder of props.folders ?? []) {
      if (typeof folder === 'string') this.addFolder(folder);
      else this.addFolder(folder.path, { keyPrefix: folder.keyPrefix, exclude: folder.exclude });
    }
  }

  /** Adds text. The hash is taken at synth, so data added after the config is mounted counts. */
  public addData(key: string, text: string): void {
    if (typeof text !== 'string') this.refuse(`the value of "${key}" is of type ${typeof text}`, 'give it as text');
    this.put(this.data, key, text);
  }

  /** Adds bytes, or base64. */
  public addBinaryData(key: string, value: Uint8Array | string): void {
    const encoded = (typeof value === 'string' ? Buffer.from(value, 'base64') : Buffer.from(value)).toString('base64');
    if (typeof value === 'string' && encoded !== value.replace(/\s/g, '')) {
      this.refuse(`the binary value of "${key}" is not base64`, 'pass a Buffer, or put text in "data"');
    }
    this.put(this.binaryData, key, encoded);
  }

  /** Adds a file, byte for byte. */
  public addFile(path: string, key = basename(path)): void {
    const content = readConfigFile(path, placeOf(this));
    if (typeof content === 'string') this.addData(key, content);
    else this.addBinaryData(key, content);
  }

  /** Adds each file directly in a folder. */
  public addFolder(path: string, options: FolderOptions = {}): void {
    addWarnings(this, checkProps(FOLDER_OPTIONS, options, { place: `${placeOf(this)} (addFolder)` }));
    const keyPrefix = options.keyPrefix ?? '';
    const { files, folders } = listConfigFolder(path, options.exclude ?? [], placeOf(this));
    for (const file of files) this.addFile(join(path, file), keyPrefix + file);
    if (folders.length === 0) return;
    Release.of(this).addWarning({
      place: placeOf(this),
      message: `the sub-folders of ${path} are left out: ${listSome(folders)}`,
      fix: 'list them under "exclude", and add any that you need as folders of their own',
    });
  }

  /** For cdk8s-plus: lets you pass the config to a Role's `allow` methods. */
  public asApiResource(): IApiResource {
    return this;
  }

  /** For cdk8s-plus: always `undefined`, since a ConfigMap is an API resource. */
  public asNonApiResource(): undefined {
    return undefined;
  }

  private put(section: Record<string, string>, key: string, value: string): void {
    if (Object.hasOwn(this.data, key) || Object.hasOwn(this.binaryData, key)) {
      this.refuse(`the key "${key}" is given twice`, 'remove one, or give it another key or a keyPrefix');
    }
    // Plain assignment would lose a key called "__proto__".
    Object.defineProperty(section, key, { value, enumerable: true });
  }

  private refuse(message: string, fix: string): never {
    throw new HooklessError({ place: placeOf(this), message, fix });
  }
}
