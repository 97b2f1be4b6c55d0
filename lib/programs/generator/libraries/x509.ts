import { createHash, createPrivateKey, createPublicKey, randomBytes, sign, X509Certificate } from 'node:crypto';
import { AsnConvert, OctetString } from '@peculiar/asn1-schema';
import * as asn1 from '@peculiar/asn1-x509';
import type { Certificate } from '../../../manifest/recipe';

/** Keys and certificates are in PEM. */
export interface CertificateRequest {
  readonly definition: Certificate;
  readonly key: string;
  /** Without one it signs itself. */
  readonly issuer?: { readonly key: string; readonly certificate: string };
  readonly notBefore: Date;
  readonly notAfter: Date;
}

const COMMON_NAME = '2.5.4.3';
const ORGANIZATION = '2.5.4.10';
const USAGES = { serverAuth: asn1.id_kp_serverAuth, clientAuth: asn1.id_kp_clientAuth };
/** By the type of the issuer's key. */
const SIGNATURES = {
  rsa: { digest: 'sha256', identifier: { algorithm: '1.2.840.113549.1.1.11', parameters: null } },
  ec: { digest: 'sha256', identifier: { algorithm: '1.2.840.10045.4.3.2' } },
  ed25519: { digest: null, identifier: { algorithm: '1.3.101.112' } },
};

export function signCertificate(request: CertificateRequest): string {
  const { definition, key, issuer, notBefore, notAfter } = request;
  const signingKey = createPrivateKey(issuer?.key ?? key);
  const { digest, identifier } = SIGNATURES[signingKey.asymmetricKeyType as keyof typeof SIGNATURES];
  const signatureAlgorithm = new asn1.AlgorithmIdentifier(identifier);
  const parent =
    issuer && AsnConvert.parse(new X509Certificate(issuer.certificate).raw, asn1.Certificate).tbsCertificate;
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  const subjectPublicKeyInfo = AsnConvert.parse(publicKey, asn1.SubjectPublicKeyInfo);
  const subject = subjectOf(definition);

  const tbsCertificate = new asn1.TBSCertificate({
    version: asn1.Version.v3,
    serialNumber: serialNumber(),
    signature: signatureAlgorithm,
    issuer: parent?.subject ?? subject,
    validity: new asn1.Validity({ notBefore, notAfter }),
    subject,
    subjectPublicKeyInfo,
    extensions: new asn1.Extensions([...purposeExtensions(request), ...keyIdentifiers(subjectPublicKeyInfo, parent)]),
  });
  const signature = sign(digest, Buffer.from(AsnConvert.serialize(tbsCertificate)), signingKey);
  const signatureValue = Uint8Array.from(signature).buffer;
  const certificate = new asn1.Certificate({ tbsCertificate, signatureAlgorithm, signatureValue });
  return new X509Certificate(Buffer.from(AsnConvert.serialize(certificate))).toString();
}

/** Positive and without a leading zero, as DER requires. */
function serialNumber(): ArrayBuffer {
  return Uint8Array.of(1, ...randomBytes(16)).buffer;
}

function subjectOf({ commonName, organizations = [] }: Certificate): asn1.Name {
  const attributes = organizations.map((organization) => [ORGANIZATION, organization]);
  if (commonName) attributes.push([COMMON_NAME, commonName]);
  const names = attributes.map(([type, utf8String]) => {
    const value = new asn1.AttributeValue({ utf8String });
    return new asn1.RelativeDistinguishedName([new asn1.AttributeTypeAndValue({ type, value })]);
  });
  return new asn1.Name(names);
}

function extension(extnID: string, value: object, critical = false): asn1.Extension {
  return new asn1.Extension({ extnID, critical, extnValue: new OctetString(AsnConvert.serialize(value)) });
}

function purposeExtensions({ definition, key }: CertificateRequest): asn1.Extension[] {
  const { isCa = false, usages, dnsNames = [], ipAddresses = [] } = definition;
  let keyUsage = asn1.KeyUsageFlags.digitalSignature;
  if (createPublicKey(key).asymmetricKeyType === 'rsa') keyUsage |= asn1.KeyUsageFlags.keyEncipherment;
  if (isCa) keyUsage |= asn1.KeyUsageFlags.keyCertSign | asn1.KeyUsageFlags.cRLSign;
  const extensions = [
    extension(asn1.id_ce_keyUsage, new asn1.KeyUsage(keyUsage), true),
    extension(asn1.id_ce_basicConstraints, new asn1.BasicConstraints({ cA: isCa }), true),
  ];
  if (usages.length > 0) {
    extensions.push(extension(asn1.id_ce_extKeyUsage, new asn1.ExtendedKeyUsage(usages.map((usage) => USAGES[usage]))));
  }
  const names = [
    ...dnsNames.map((dNSName) => new asn1.GeneralName({ dNSName })),
    ...ipAddresses.map((iPAddress) => new asn1.GeneralName({ iPAddress })),
  ];
  if (names.length > 0) {
    const isOnlyName = subjectOf(definition).length === 0;
    extensions.push(extension(asn1.id_ce_subjectAltName, new asn1.SubjectAlternativeName(names), isOnlyName));
  }
  return extensions;
}

/** They tell a verifier which of two CAs with one name has signed. */
function keyIdentifiers(publicKey: asn1.SubjectPublicKeyInfo, parent?: asn1.TBSCertificate): asn1.Extension[] {
  const own = createHash('sha1').update(Buffer.from(publicKey.subjectPublicKey)).digest();
  const extensions = [extension(asn1.id_ce_subjectKeyIdentifier, new asn1.SubjectKeyIdentifier(own))];
  const parents = parent?.extensions?.find(({ extnID }) => extnID === asn1.id_ce_subjectKeyIdentifier);
  if (parents) {
    const keyIdentifier = new asn1.KeyIdentifier(AsnConvert.parse(parents.extnValue, asn1.SubjectKeyIdentifier).buffer);
    extensions.push(extension(asn1.id_ce_authorityKeyIdentifier, new asn1.AuthorityKeyIdentifier({ keyIdentifier })));
  }
  return extensions;
}
