import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { HooklessError } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import type { Fault } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { named } from '../manifest/name-shape';
import { DNS_LABEL } from '../manifest/names';
import { readSopsSecret } from '../manifest/sops';
import { readConfigFile } from './config-files';
import {
  addExternalSecretObject,
  envValueOf,
  type ExternalSecretProps,
  FETCH_FIELDS,
  fetchesSomething,
  type FetchProps,
} from './external-secret';
import type { EnvValue, EnvValueFromSecretOptions, ISecret } from './internals/cdk8s-plus-types';
import { Manifest, type ManifestShape } from './manifest';
import { ID_IN_NAMES, placeOf, REVISIONED } from './marks';
import { withoutNulls } from './nulls';
import { historyLength } from './prop-shapes';
import { Release } from './release';
import { markSecretRef, type SecretRef } from './secret-ref';
import { addWarnings } from './warnings';

/** Fewer than for a config: each one is a credential that stays in the cluster. */
const DEFAULT_HISTORY = 3;

/** Give `version`, `external` or `sopsFile`. Only the first two go together. */
export interface RevisionedSecretProps {
  /**
   * The plain name. Each revision is `<name>-<version>` or `<name>-<hash>`.
   * @default - the name in the SOPS file, or else the release's name and the construct's id
   */
  readonly name?: string;
  /**
   * The namespace.
   * @default - the one in the SOPS file, or else the release's
   */
  readonly namespace?: string;
  /**
   * By itself: you create the Secret `<name>-<version>`. With `external`: a new version fetches the values anew.
   * It is public, so never derive it from the values.
   * @default - none
   */
  readonly version?: string;
  /**
   * What an ExternalSecret fetches, once for each revision. Without `version`, every remote value must name its own.
   * @default - none
   */
  readonly external?: Omit<ExternalSecretProps, 'name' | 'namespace' | 'refreshInterval'>;
  /**
   * The path of a Secret manifest that SOPS has encrypted. It is copied unchanged, and Flux decrypts it.
   * @default - none
   */
  readonly sopsFile?: string;
  /**
   * How many earlier revisions to keep while something uses the Secret; at least 1.
   * @default 3
   */
  readonly history?: number;
  /**
   * Revisions to keep whatever their age.
   * @default []
   */
  readonly pins?: readonly string[];
}

const PROPS = is.where(
  is.object<RevisionedSecretProps>({
    name: is.text,
    namespace: is.text,
    version: named(DNS_LABEL),
    external: is.where(is.object<FetchProps>(FETCH_FIELDS), fetchesSomething),
    sopsFile: is.text,
    history: historyLength,
    pins: is.listOf(is.text),
  }),
  hasOneSource,
);

/**
 * A Secret whose every change has a new name, so that new pods get it while old pods keep theirs.
 * No value or digest of one is written.
 */
export class RevisionedSecret extends Construct implements SecretRef, ISecret {
  /** For cdk8s-plus: the API version of the object that pods use. */
  public readonly apiVersion = 'v1';
  /** For cdk8s-plus: the API group that a Role's rule names. */
  public readonly apiGroup = '';
  /** For cdk8s-plus: the kind of the object that pods use. */
  public readonly kind = 'Secret';
  /** For cdk8s-plus: the resource that a Role's rule names. */
  public readonly resourceType = 'secrets';
  /** The plain name. Synth points each reference to it at the current revision. */
  public readonly secretName: string;
  /** For cdk8s-plus: the same as `secretName`. */
  public readonly name: string;
  /** For cdk8s-plus: the name that a Role's rule names. */
  public readonly resourceName: string;

  public constructor(scope: Construct, id: string, props: RevisionedSecretProps) {
    const place = placeOf(scope, id);
    const warnings = checkProps(PROPS, props, { place, class: RevisionedSecret, target: new.target });
    super(scope, id);
    Release.of(this);
    addWarnings(this, warnings);
    ID_IN_NAMES.set(this, true);
    markSecretRef(this);
    const { name, namespace, external, sopsFile } = props;

    let sopsText: string | undefined;
    let object: ApiObject;
    if (external) {
      const { store, data, extract, template } = external;
      const wrapper = new Construct(this, 'Resource');
      object = addExternalSecretObject(wrapper, { store, data, extract, template, name, namespace });
    } else if (sopsFile) {
      sopsText = readSopsFile(sopsFile, place);
      object = new Manifest(this, 'Resource', encryptedSecret(sopsText, props, place));
    } else {
      // It stands for the Secret until synth has pointed every reference at the version, and is never emitted.
      const metadata = withoutNulls({ name, namespace });
      object = new Manifest(this, 'Resource', { apiVersion: 'v1', kind: 'Secret', metadata });
    }
    REVISIONED.set(object, {
      history: props.history ?? DEFAULT_HISTORY,
      pins: props.pins ?? undefined,
      version: props.version ?? undefined,
      sopsFile: sopsText,
    });
    this.name = object.name;
    this.secretName = object.name;
    this.resourceName = object.name;
  }

  /** One key, as a cdk8s-plus container's variable. */
  public envValue(key: string, options?: EnvValueFromSecretOptions): EnvValue {
    return envValueOf(this, key, options);
  }
}

function hasOneSource({ version, external, sopsFile }: RevisionedSecretProps): Fault | undefined {
  if (!sopsFile && !version && !external) {
    return { message: 'nothing says where the values come from', fix: 'give it "version", "external" or "sopsFile"' };
  }
  if (!sopsFile || !(version || external)) return undefined;
  return {
    message: `it has both "sopsFile" and "${external ? 'external' : 'version'}"`,
    fix: 'keep one: an edit of the SOPS file is what makes a new revision',
  };
}

function readSopsFile(path: string, place: string): string {
  const content = readConfigFile(path, place);
  if (typeof content === 'string') return content;
  throw new HooklessError({ place, message: `${path} is not plain UTF-8 text`, fix: 'give the file as sops wrote it' });
}

function encryptedSecret(text: string, props: RevisionedSecretProps, place: string): ManifestShape {
  const secret = readSopsSecret(text, props.sopsFile as string);
  const { name, namespace, labels, annotations } = secret.metadata;
  // Kustomize remembers the name in the file, and would point references to that name at this Secret.
  if ((props.name ?? name) !== name) {
    throw new HooklessError({
      place,
      message: `its name is "${props.name}", and ${props.sopsFile} says "${name}"`,
      fix: 'leave "name" out, or change it in the file with sops edit',
    });
  }
  return { ...secret, metadata: { name, namespace: props.namespace ?? namespace, labels, annotations } };
}
