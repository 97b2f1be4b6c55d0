import { createPrivateKey, generateKeyPairSync, type KeyObject, X509Certificate } from 'node:crypto';
import type { KeyOptions } from '../../manifest/recipe';

const BLOCK = /-----BEGIN ([A-Z ]+)-----[^-]+-----END \1-----/g;

export function newPrivateKey({ algorithm, format }: KeyOptions): string {
  const key = generateKey(algorithm);
  let type: 'pkcs1' | 'sec1' | 'pkcs8' = 'pkcs8';
  if (format === 'traditional' && key.asymmetricKeyType === 'rsa') type = 'pkcs1';
  if (format === 'traditional' && key.asymmetricKeyType === 'ec') type = 'sec1';
  return key.export({ type, format: 'pem' }).toString();
}

function generateKey(algorithm: KeyOptions['algorithm']): KeyObject {
  const [family, size] = algorithm.split('-');
  if (family === 'rsa') return generateKeyPairSync('rsa', { modulusLength: Number(size) }).privateKey;
  if (family === 'ecdsa') return generateKeyPairSync('ec', { namedCurve: `P-${size.slice(1)}` }).privateKey;
  return generateKeyPairSync('ed25519').privateKey;
}

export function certificatesIn(text: string): string[] {
  return blocksIn(text).filter((block) => canParse(() => new X509Certificate(block)));
}

export function privateKeysIn(text: string): string[] {
  return blocksIn(text).filter((block) => canParse(() => createPrivateKey(block)));
}

function blocksIn(text: string): string[] {
  return [...text.matchAll(BLOCK)].map(([block]) => `${block.replace(/\s*\n\s*/g, '\n')}\n`);
}

function canParse(parse: () => unknown): boolean {
  try {
    parse();
    return true;
  } catch {
    return false;
  }
}

export function isPair(certificate: string, key: string): boolean {
  return new X509Certificate(certificate).checkPrivateKey(createPrivateKey(key));
}

export function isSignedBy(certificate: string, issuer: string): boolean {
  const child = new X509Certificate(certificate);
  const parent = new X509Certificate(issuer);
  return child.checkIssued(parent) && child.verify(parent.publicKey);
}

export function validityOf(certificate: string): { from: number; to: number } {
  const { validFrom, validTo } = new X509Certificate(certificate);
  return { from: Date.parse(validFrom), to: Date.parse(validTo) };
}
