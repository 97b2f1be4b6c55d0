import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { getOrAdd } from '../../base/collections';
import type { Certificate, KeyAlgorithm, KeyOptions, PrivateKey, Usage } from '../../manifest/recipe';
import type { Known } from './pieces';
import { pemBlocksIn } from './pem';

/** A certificate or key to make. Its issuer has no name yet. */
export interface PemValue {
  readonly definition: Certificate | PrivateKey;
  readonly issuer?: PemValue;
}

/** What a block of PEM is of its value, or why the cluster cannot make it. */
export type PemRole = { readonly value: PemValue; readonly field?: 'certificate' | 'key' } | { readonly fault: string };

const USAGES: Readonly<Record<string, Usage>> = {
  '1.3.6.1.5.5.7.3.1': 'serverAuth',
  '1.3.6.1.5.5.7.3.2': 'clientAuth',
};
const ALGORITHMS: Readonly<Record<string, KeyAlgorithm>> = {
  'rsa 2048': 'rsa-2048',
  'rsa 3072': 'rsa-3072',
  'rsa 4096': 'rsa-4096',
  'ec prime256v1': 'ecdsa-p256',
  'ec secp384r1': 'ecdsa-p384',
  'ec secp521r1': 'ecdsa-p521',
  'ed25519 ': 'ed25519',
};
/** The extension's identifier and the lengths before its 20 bytes. Node has no getter for it. */
const AUTHORITY_KEY_ID = /0603551d23041830168014([\da-f]{40})/;
const DAY_MS = 24 * 60 * 60 * 1000;

function parseCertificate(pem: string): X509Certificate | undefined {
  return attempt(() => new X509Certificate(pem));
}

export function certificatesIn(text: string): X509Certificate[] {
  return pemBlocksIn(text).flatMap((block) => parseCertificate(block) ?? []);
}

export function isSignedBy(certificate: X509Certificate, issuer: X509Certificate): boolean {
  return certificate.issuer === issuer.subject && certificate.verify(issuer.publicKey);
}

/**
 * The blocks that one render shows to be Helm's: whole chains in the form of `genCA` and its kin, and their keys.
 * Other tools give a CA no extended key usages.
 */
export function pemMadeByHelm(texts: readonly string[]): Set<string> {
  const blocks = texts.flatMap(pemBlocksIn);
  const inHelmsForm = blocks.flatMap((block) => {
    const certificate = parseCertificate(block);
    const fits = certificate && /^CN=.*$/.test(certificate.subject) && usagesOf(certificate).length === 2;
    return fits ? [{ block, certificate }] : [];
  });
  const roots = inHelmsForm.filter(({ certificate }) => isSignedBy(certificate, certificate));
  const made = inHelmsForm.filter(({ certificate }) => roots.some((root) => isSignedBy(certificate, root.certificate)));
  const keys = blocks.filter((block) => {
    const key = parseKey(block);
    return key && made.some(({ certificate }) => certificate.checkPrivateKey(key));
  });
  return new Set([...made.map(({ block }) => block), ...keys]);
}

/** Joins the blocks into values. `others` are certificates in Secrets that the cluster does not make. */
export function rolesOf(blocks: readonly Known[], others: readonly X509Certificate[]): Map<Known, PemRole> {
  const certificates = blocks.flatMap((known) => {
    const certificate = parseCertificate(known.samples.first);
    return certificate ? [{ known, certificate }] : [];
  });
  const keys = blocks.flatMap((known) => {
    const key = parseKey(known.samples.first);
    return key ? [{ known, key }] : [];
  });
  const roles = new Map<Known, PemRole>();
  const unseenIssuers = new Map<string, PemValue>();

  const issuerOf = (known: Known, certificate: X509Certificate, own: Certificate): PemRole | undefined => {
    if (isSignedBy(certificate, certificate)) return undefined;
    const seen = certificates.find((other) => isSignedBy(certificate, other.certificate));
    if (seen) return roleOfCertificate(seen.known, seen.certificate);
    const authority = authorityOf(certificate);
    const isFixed = authority !== undefined && authority === authorityOf(parseCertificate(known.samples.second));
    if (isFixed || others.some((other) => isSignedBy(certificate, other))) {
      return { fault: 'holds a certificate whose CA is not made in the cluster' };
    }
    const id = authority ?? certificate.issuer;
    return { value: getOrAdd(unseenIssuers, id, () => ({ definition: unseenCa(certificate, own) })) };
  };

  const newRole = (known: Known, certificate: X509Certificate): PemRole => {
    const keyBlock = keys.find(({ key }) => certificate.checkPrivateKey(key))?.known.samples.first;
    const options = keyOptionsOf(certificate.publicKey, keyBlock);
    if (!options) return { fault: 'holds a certificate with a type of key that the cluster cannot make' };
    const other = parseCertificate(known.samples.second);
    if (other && !other.raw.equals(certificate.raw) && other.publicKey.equals(certificate.publicKey)) {
      return { fault: 'holds a certificate whose key is not made in the cluster' };
    }
    const definition = definitionOf(certificate, options);
    const issuer = issuerOf(known, certificate, definition);
    if (issuer && 'fault' in issuer) return issuer;
    return { value: { definition, issuer: issuer?.value }, field: 'certificate' };
  };

  function roleOfCertificate(known: Known, certificate: X509Certificate): PemRole {
    const settled = roles.get(known);
    if (settled) return settled;
    // This stands while its issuers are worked out, and so is what a circle of them finds.
    roles.set(known, { fault: 'holds certificates that sign each other' });
    const role = newRole(known, certificate);
    roles.set(known, role);
    return role;
  }

  for (const { known, certificate } of certificates) roleOfCertificate(known, certificate);
  for (const { known, key } of keys) {
    const owner = certificates.find(({ certificate }) => certificate.checkPrivateKey(key));
    const role = owner && roles.get(owner.known);
    const options = keyOptionsOf(key, known.samples.first);
    if (role) roles.set(known, { ...role, field: 'key' });
    else if (options) roles.set(known, { value: { definition: { type: 'privateKey', ...options } } });
  }
  return roles;
}

function definitionOf(certificate: X509Certificate, options: KeyOptions): Certificate {
  const altNames = (certificate.subjectAltName ?? '').split(', ');
  const valuesAfter = (prefix: string, entries: readonly string[]): string[] | undefined => {
    const values = entries.filter((entry) => entry.startsWith(prefix)).map((entry) => entry.slice(prefix.length));
    return values.length > 0 ? values : undefined;
  };
  return {
    type: 'certificate',
    ...options,
    commonName: namesIn(certificate.subject, 'CN')?.[0] ?? '',
    organizations: namesIn(certificate.subject, 'O'),
    dnsNames: valuesAfter('DNS:', altNames),
    ipAddresses: valuesAfter('IP Address:', altNames),
    usages: usagesOf(certificate),
    days: Math.max(1, Math.round((Date.parse(certificate.validTo) - Date.parse(certificate.validFrom)) / DAY_MS)),
    isCa: certificate.ca || undefined,
  };
}

/** A chart may sign with a CA that it then throws away. */
function unseenCa(issued: X509Certificate, { usages, days }: Certificate): Certificate {
  const commonName = namesIn(issued.issuer, 'CN')?.[0] ?? '';
  return { type: 'certificate', algorithm: 'rsa-2048', format: 'traditional', commonName, usages, days, isCa: true };
}

function namesIn(distinguishedName: string | undefined, attribute: string): string[] | undefined {
  const lines = distinguishedName?.match(new RegExp(`(?<=^${attribute}=).*$`, 'gm'));
  return lines?.map((line) => line.replace(/\\(.)/g, '$1'));
}

function usagesOf(certificate: X509Certificate): Usage[] {
  return (certificate.keyUsage ?? []).flatMap((id) => USAGES[id] ?? []);
}

function keyOptionsOf(key: KeyObject, block = ''): KeyOptions | undefined {
  const { modulusLength, namedCurve } = key.asymmetricKeyDetails ?? {};
  const algorithm = ALGORITHMS[`${key.asymmetricKeyType} ${modulusLength ?? namedCurve ?? ''}`];
  const isPkcs8 = algorithm === 'ed25519' || block.startsWith('-----BEGIN PRIVATE KEY');
  return algorithm && { algorithm, format: isPkcs8 ? 'pkcs8' : 'traditional' };
}

function authorityOf(certificate: X509Certificate | undefined): string | undefined {
  return AUTHORITY_KEY_ID.exec(certificate?.raw.toString('hex') ?? '')?.[1];
}

function parseKey(pem: string): KeyObject | undefined {
  return pem.includes('PRIVATE KEY') ? attempt(() => createPrivateKey(pem)) : undefined;
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
