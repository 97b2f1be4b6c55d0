import { didYouMean, HooklessError, type Problem } from '../base/problems';
import { checkProps } from '../base/props/check-props';
import type { AnyShape } from '../base/props/shape';
import { ALPHABETS, type Certificate, type Part, type Recipe, type Template, type Value } from '../manifest/recipe';
import {
  type GeneratedCertificate,
  type GeneratedSecretProps,
  type GeneratedValue,
  PART,
  type SecretKeyPart,
  type TemplatePart,
  VALUE_SHAPES,
} from './generated-secret-props';
import { GENERATED_SECRET, type GeneratedSecretMark } from './marks';
import type { ReleaseScope } from './release-scope';

const DEFAULT_LENGTH = 32;
const DEFAULT_ALGORITHM = 'ecdsa-p256';
const CA_DAYS = 3650;
const LEAF_DAYS = 365;
const TLS_KEYS = ['tls.crt', 'tls.key', 'ca.crt'];
/** Without these the API server would refuse the Secret, long after synth. */
const KEYS_OF_TYPE = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

export interface SecretPlace {
  readonly release: ReleaseScope;
  readonly name: string;
  readonly namespace?: string;
  readonly place: string;
}

/** Turns the props of a GeneratedSecret into a recipe. */
export class RecipeBuilder {
  public readonly warnings: Problem[] = [];
  public readonly mark: GeneratedSecretMark;
  public readonly recipe: Recipe;
  private readonly values = new Map<string, Value>();
  private readonly given: NonNullable<GeneratedSecretProps['keys']>;
  private readonly keyNames: string[];

  public constructor(
    private readonly secret: SecretPlace,
    props: GeneratedSecretProps,
  ) {
    this.given = props.keys ?? {};
    this.keyNames = Object.keys(this.given);
    const keys = new Map<string, Template>();
    const chain = props.certificate ? this.addCertificate(props.certificate, keys) : [];
    for (const [key, content] of Object.entries(this.given)) {
      const path = `keys.${key}`;
      if (keys.has(key)) this.refuse(path, 'the certificate fills this key', 'use another key');
      keys.set(key, isGenerated(content) ? [this.addValue(key, content)] : this.templateOf([content].flat(), path));
    }
    const missing = KEYS_OF_TYPE.get(props.type ?? '')?.find((key) => !keys.has(key));
    if (missing) this.refuse('type', `a Secret of the type ${props.type} needs the key ${missing}`, 'add it to "keys"');

    this.mark = { release: secret.release, namespace: secret.namespace, chain, isCa: props.certificate?.isCa === true };
    this.recipe = { values: Object.fromEntries(this.values), keys: Object.fromEntries(keys) };
  }

  /** `hookless.dev/rotate` takes the same form. */
  private valueName(key: string): string {
    const { release, name, namespace } = this.secret;
    return namespace === release.namespace ? `${name}/${key}` : `${namespace}/${name}/${key}`;
  }

  private addValue(key: string, given: GeneratedValue): Part {
    this.check(VALUE_SHAPES[given.generate], given, `keys.${key}`);
    const value = this.valueName(key);
    this.values.set(value, definitionOf(given));
    if (given.generate !== 'bytes' || given.encode === 'raw') return { value };
    return { encode: given.encode ?? 'base64', of: [{ value }] };
  }

  /** It gives the names of the certificate and its issuers. */
  private addCertificate(given: GeneratedCertificate, keys: Map<string, Template>): string[] {
    const value = this.valueName('tls.crt');
    const chain = [value, ...this.issuersOf(given)];
    this.values.set(value, certificateOf(given, this.secret.name, chain.at(1)));
    const presented = chain.length > 1 ? chain.slice(0, -1) : chain;
    keys.set(
      'tls.crt',
      presented.map((name) => ({ value: name, field: 'certificate' })),
    );
    keys.set('tls.key', [{ value, field: 'key' }]);
    keys.set('ca.crt', [{ value: chain.at(-1) as string, field: 'bundle' }]);
    this.keyNames.push(...TLS_KEYS);
    return chain;
  }

  private issuersOf({ issuer, isCa, algorithm }: GeneratedCertificate): readonly string[] {
    if (!issuer && isCa) return [];
    if (!issuer) {
      const name = this.valueName('ca.crt');
      this.values.set(name, certificateOf({ isCa: true, algorithm }, `${this.secret.name} CA`, undefined));
      return [name];
    }
    const mark = GENERATED_SECRET.get(Object(issuer)) as GeneratedSecretMark;
    if (!mark.isCa) this.refuse('certificate.issuer', 'it is no CA', 'give it certificate: { isCa: true }');
    if (mark.release !== this.secret.release) {
      this.refuse(
        'certificate.issuer',
        'it is in another release',
        'put both Secrets in one release; their namespaces may differ',
      );
    }
    return mark.chain;
  }

  private templateOf(parts: readonly TemplatePart[], path: string): Template {
    return parts.map((part): Part => {
      if (typeof part === 'string') return part;
      if ('key' in part) return this.secretPart(part, path);
      if ('publicKeyOf' in part) return this.publicKeyPart(part.publicKeyOf, path);
      for (const [index, inner] of part.of.entries()) this.check(PART, inner, `${path}.of[${index}]`);
      return { encode: part.encode, of: this.templateOf(part.of, `${path}.of`) };
    });
  }

  private secretPart({ key, secret, namespace, encode }: SecretKeyPart, path: string): Part {
    if (!secret && !this.keyNames.includes(key)) {
      const fix = `${didYouMean(key, this.keyNames)}name one of its keys, or give "secret"`;
      this.refuse(path, `this Secret has no key "${key}"`, fix);
    }
    const source = {
      secret: secret ? this.secret.release.useSecret(secret) : this.secret.name,
      key,
      namespace: namespace ?? GENERATED_SECRET.get(Object(secret))?.namespace,
    };
    return encode ? { encode, of: [source] } : source;
  }

  private publicKeyPart(key: string, path: string): Part {
    const content = this.given[key];
    if (!isGenerated(content) || content.generate !== 'privateKey') {
      this.refuse(path, `the key "${key}" is no generated private key`, "name a key with generate: 'privateKey'");
    }
    return { value: this.valueName(key), field: 'publicKey' };
  }

  private check(shape: AnyShape, value: unknown, path: string): void {
    this.warnings.push(...checkProps(shape, value, { place: `${this.secret.place} (${path})` }));
  }

  private refuse(path: string, message: string, fix: string): never {
    throw new HooklessError({ place: `${this.secret.place} (${path})`, message, fix });
  }
}

function isGenerated(content: unknown): content is GeneratedValue {
  return typeof content === 'object' && content !== null && 'generate' in content;
}

function definitionOf(given: GeneratedValue): Value {
  switch (given.generate) {
    case 'text':
      return {
        type: 'text',
        length: given.length ?? DEFAULT_LENGTH,
        alphabet: ALPHABETS[given.alphabet ?? 'alphanumeric'],
      };
    case 'bytes':
      return { type: 'bytes', length: given.length ?? DEFAULT_LENGTH };
    case 'uuid':
      return { type: 'uuid' };
    case 'privateKey':
      return { type: 'privateKey', algorithm: given.algorithm ?? DEFAULT_ALGORITHM, format: given.format ?? 'pkcs8' };
  }
}

function certificateOf(given: GeneratedCertificate, defaultName: string, issuer: string | undefined): Certificate {
  const isCa = given.isCa ?? false;
  return {
    type: 'certificate',
    commonName: given.commonName || defaultName,
    organizations: given.organizations ?? undefined,
    dnsNames: given.dnsNames ?? undefined,
    ipAddresses: given.ipAddresses ?? undefined,
    usages: given.usages ?? (isCa ? [] : ['serverAuth', 'clientAuth']),
    days: given.days ?? (isCa ? CA_DAYS : LEAF_DAYS),
    algorithm: given.algorithm ?? DEFAULT_ALGORITHM,
    format: 'pkcs8',
    isCa,
    issuer,
  };
}
