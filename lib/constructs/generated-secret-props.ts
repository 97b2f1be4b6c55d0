import { isIP } from 'node:net';
import type { Shape } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { named } from '../manifest/name-shape';
import { DATA_KEY, DNS_LABEL } from '../manifest/names';
import { ALGORITHMS, ALPHABETS, ENCODINGS, type Encoding, type KeyAlgorithm } from '../manifest/recipe';
import { GENERATED_SECRET } from './marks';
import { type SecretRef, secretRefShape } from './secret-ref';

/** Random text, such as a password. */
export interface GeneratedText {
  /** The kind of value. */
  readonly generate: 'text';
  /**
   * The number of characters.
   * @default 32
   */
  readonly length?: number;
  /**
   * The characters to draw from. `ascii` is every printable one but the space.
   * @default 'alphanumeric'
   */
  readonly alphabet?: 'alphanumeric' | 'lowercaseAlphanumeric' | 'letters' | 'digits' | 'hex' | 'ascii';
}

/** Random bytes, such as an encryption key. */
export interface GeneratedBytes {
  /** The kind of value. */
  readonly generate: 'bytes';
  /**
   * The number of bytes, before they are encoded.
   * @default 32
   */
  readonly length?: number;
  /**
   * How the key holds them.
   * @default 'base64'
   */
  readonly encode?: 'base64' | 'hex' | 'raw';
}

/** A random UUID. */
export interface GeneratedUuid {
  /** The kind of value. */
  readonly generate: 'uuid';
}

/** A private key in PEM. */
export interface GeneratedPrivateKey {
  /** The kind of value. */
  readonly generate: 'privateKey';
  /**
   * The key's type and size.
   * @default 'ecdsa-p256'
   */
  readonly algorithm?: KeyAlgorithm;
  /**
   * `traditional` is `RSA PRIVATE KEY` or `EC PRIVATE KEY`.
   * @default 'pkcs8'
   */
  readonly format?: 'pkcs8' | 'traditional';
}

/** The content of a key of this Secret or of another. */
export interface SecretKeyPart {
  /** The key to read. */
  readonly key: string;
  /**
   * The Secret that has it.
   * @default - this one
   */
  readonly secret?: SecretRef;
  /**
   * That Secret's namespace.
   * @default - its own for a GeneratedSecret, and otherwise this Secret's
   */
  readonly namespace?: string;
  /**
   * How to write it.
   * @default - as it is
   */
  readonly encode?: Encoding;
}

/** Several parts, joined and then encoded. */
export interface EncodedParts {
  /** How to write them. */
  readonly encode: Encoding;
  /** The parts. */
  readonly of: readonly TemplatePart[];
}

/** The public key, in PEM, of a generated private key. */
export interface PublicKeyPart {
  /** The key of this Secret that holds the private key. */
  readonly publicKeyOf: string;
}

/** A string is literal text, and is committed. */
export type TemplatePart = string | SecretKeyPart | EncodedParts | PublicKeyPart;

/** How the value of one key of a generated Secret is made. */
export type GeneratedValue = GeneratedText | GeneratedBytes | GeneratedUuid | GeneratedPrivateKey;

export interface GeneratedCertificate {
  /**
   * The subject's common name.
   * @default - the Secret's name
   */
  readonly commonName?: string;
  /**
   * The subject's organizations.
   * @default []
   */
  readonly organizations?: readonly string[];
  /**
   * The host names that it is valid for.
   * @default []
   */
  readonly dnsNames?: readonly string[];
  /**
   * The addresses that it is valid for.
   * @default []
   */
  readonly ipAddresses?: readonly string[];
  /**
   * Its extended key usages.
   * @default - both, and no limit for a CA
   */
  readonly usages?: readonly ('serverAuth' | 'clientAuth')[];
  /**
   * Its lifetime. It is renewed after two thirds of that.
   * @default - 365, and 3650 for a CA
   */
  readonly days?: number;
  /**
   * Its key's type and size.
   * @default 'ecdsa-p256'
   */
  readonly algorithm?: KeyAlgorithm;
  /**
   * Whether it may sign others.
   * @default false
   */
  readonly isCa?: boolean;
  /**
   * A GeneratedSecret of the same release whose certificate is a CA.
   * @default - a CA of its own, whose key no pod gets; a CA signs itself
   */
  readonly issuer?: SecretRef;
}

export interface GeneratedSecretProps {
  /**
   * The Secret's name.
   * @default - the release's name and the construct's id
   */
  readonly name?: string;
  /**
   * The namespace.
   * @default - the release's
   */
  readonly namespace?: string;
  /**
   * For each key: a value to generate, literal text, a part, or a list of parts to join.
   * @default {}
   */
  readonly keys?: Readonly<Record<string, GeneratedValue | TemplatePart | readonly TemplatePart[]>>;
  /**
   * A certificate, in the keys `tls.crt`, `tls.key` and `ca.crt`.
   * @default - none
   */
  readonly certificate?: GeneratedCertificate;
  /**
   * The Secret's type. Kubernetes does not let it change later.
   * @default - `kubernetes.io/tls` with a certificate, and otherwise `Opaque`
   */
  readonly type?: string;
  /**
   * The Secret's labels.
   * @default {}
   */
  readonly labels?: Readonly<Record<string, string>>;
  /**
   * The Secret's annotations.
   * @default {}
   */
  readonly annotations?: Readonly<Record<string, string>>;
}

export interface CaBundleOptions {
  /**
   * For a ConfigMap, the key to fill.
   * @default 'ca.crt'
   */
  readonly key?: string;
}

const MAX_LENGTH = 4096;
const MAX_DAYS = 36_500;
const encoding = is.oneOf(ENCODINGS);
const algorithm = is.oneOf(ALGORITHMS);

/** The parts inside it are checked as the template is built, since a shape cannot contain itself. */
const encodedParts = is.object<EncodedParts>({
  encode: is.required(encoding),
  of: is.required(is.listOf(is.anything<TemplatePart>())),
});
const secretKeyPart = is.object<SecretKeyPart>({
  key: is.required(named(DATA_KEY), 'name the key to read, or give "generate"'),
  secret: secretRefShape,
  namespace: named(DNS_LABEL),
  encode: encoding,
});
const publicKeyPart = is.object<PublicKeyPart>({ publicKeyOf: is.required(is.text) });
export const PART: Shape<TemplatePart> = is.either(is.text, secretKeyPart, encodedParts, publicKeyPart);

export const VALUE_SHAPES = {
  text: is.object<GeneratedText>({
    generate: is.required(is.oneOf(['text'])),
    length: is.integer(1, MAX_LENGTH),
    alphabet: is.oneOf(Object.keys(ALPHABETS) as (keyof typeof ALPHABETS)[]),
  }),
  bytes: is.object<GeneratedBytes>({
    generate: is.required(is.oneOf(['bytes'])),
    length: is.integer(1, MAX_LENGTH),
    encode: is.oneOf(['base64', 'hex', 'raw']),
  }),
  uuid: is.object<GeneratedUuid>({ generate: is.required(is.oneOf(['uuid'])) }),
  privateKey: is.object<GeneratedPrivateKey>({
    generate: is.required(is.oneOf(['privateKey'])),
    algorithm,
    format: is.oneOf(['pkcs8', 'traditional']),
  }),
};
/** The rest of a value is checked by the shape of its kind. */
const value = is.freeForm<Pick<GeneratedValue, 'generate'>>({
  generate: is.required(is.oneOf(['text', 'bytes', 'uuid', 'privateKey'])),
});

const dnsName = is.where(is.text, (name) => {
  if (/^(?:\*\.)?[\w-]+(?:\.[\w-]+)*$/.test(name) && !isIP(name)) return undefined;
  return {
    message: `"${name}" is no host name`,
    fix: 'give a name in ASCII without a port; addresses go in ipAddresses',
  };
});
const ipAddress = is.where(is.text, (address) => {
  // The X.509 library cannot read a zone, or IPv4 inside IPv6.
  if (isIP(address) && /^(?:[\d.]+|[\da-f:]+)$/i.test(address)) return undefined;
  return { message: `"${address}" is no IP address`, fix: 'give one such as 10.0.0.1 or fd00::1' };
});

const certificate = is.object<GeneratedCertificate>({
  commonName: is.text,
  organizations: is.listOf(is.text),
  dnsNames: is.listOf(dnsName),
  ipAddresses: is.listOf(ipAddress),
  usages: is.listOf(is.oneOf(['serverAuth', 'clientAuth'])),
  days: is.integer(1, MAX_DAYS),
  algorithm,
  isCa: is.flag,
  issuer: is.custom<SecretRef>(
    'a GeneratedSecret',
    (given) => GENERATED_SECRET.get(Object(given)) !== undefined,
    'give a GeneratedSecret with certificate: { isCa: true }',
  ),
});

const content = is.either(
  is.text,
  is.listOf(PART),
  is.ifHas('generate', value, is.either(secretKeyPart, encodedParts, publicKeyPart)),
);

export const PROPS = is.where(
  is.object<GeneratedSecretProps>({
    name: is.text,
    namespace: is.text,
    keys: is.mapOf(content, named(DATA_KEY)) as Shape<NonNullable<GeneratedSecretProps['keys']>>,
    certificate,
    type: is.text,
    labels: is.textMap,
    annotations: is.textMap,
  }),
  ({ keys, certificate }) => {
    if (certificate || Object.keys(keys ?? {}).length > 0) return undefined;
    return { message: 'the GeneratedSecret holds nothing', fix: 'give it "keys" or "certificate"' };
  },
);

export const CA_BUNDLE_OPTIONS = is.object<CaBundleOptions>({ key: named(DATA_KEY) });
