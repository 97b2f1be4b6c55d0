import { X509Certificate } from 'node:crypto';
import type { Certificate, ValuePart } from '../../manifest/recipe';
import { valuePartsOf } from '../../manifest/recipe-parts';
import type { Context } from './context';
import { isSignedBy, newPrivateKey, validityOf } from './pem';
import { bundleOf } from './render';
import type { Kept } from './state';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
/** For clocks that are behind. */
const BACKDATING = 60 * MINUTE;
/** Time for API servers and pods to pick up a bundle, before a certificate that needs it is presented. */
const TRUST_DELAY = 10 * MINUTE;
/** Time for pods to stop presenting a certificate that was replaced. */
const OVERLAP = DAY;

interface Signer {
  readonly key: string;
  readonly certificate: string;
}

/** Issues and renews in two steps: a successor first enters the bundles, and later takes the certificate's place. */
export class Certificates {
  private readonly definitions = new Map<string, Certificate>();
  /** The parts that some Secret or bundle shows. */
  private readonly shown: readonly ValuePart[];

  public constructor(private readonly context: Context) {
    const { config, keys } = context;
    for (const [name, definition] of Object.entries(config.values)) {
      if (definition.type === 'certificate') this.definitions.set(name, definition);
    }
    const bundled = config.bundles.flatMap(({ fields }) => fields.map(({ value }) => value));
    this.shown = [
      ...keys.flatMap(({ template }) => valuePartsOf(template)),
      ...bundled.filter((value) => typeof value === 'string').map((value) => ({ value, field: 'bundle' as const })),
    ];
  }

  /** Those in `toMake` get a new key. */
  public reconcile(toMake: ReadonlySet<string>): void {
    const { state, now } = this.context;
    const issuersFirst = [...this.definitions.keys()].sort((a, b) => this.chainOf(a).length - this.chainOf(b).length);
    for (const name of issuersFirst) {
      if (toMake.has(name)) this.issue(name, state.values.has(name) ? 'it is rotated' : 'there is none', undefined);
    }
    // Twice, since a renewal can replace a CA whose key is lost, and the CA's other certificates have to follow.
    for (const name of [...issuersFirst, ...issuersFirst]) {
      const kept = state.values.get(name);
      const reason = kept && this.reasonToIssue(name, kept);
      if (reason) this.issue(name, reason, kept.next?.key ?? kept.key);
    }

    for (const root of issuersFirst.filter((name) => !this.definition(name).issuer)) {
      const family = issuersFirst.filter((name) => this.chainOf(name).at(-1) === root);
      const isUrgent = family.some((name) => this.cannotWait(name));
      if (isUrgent || family.every((name) => this.isTrusted(name))) family.forEach((name) => this.promote(name));
    }
    for (const kept of issuersFirst.flatMap((name) => state.values.get(name) ?? [])) {
      kept.former &&= kept.former.filter(({ until }) => until > now);
    }
  }

  private definition(name: string): Certificate {
    return this.definitions.get(name) as Certificate;
  }

  /** The certificate and its issuers. */
  private chainOf(name: string): string[] {
    const { issuer } = this.definition(name);
    return issuer ? [name, ...this.chainOf(issuer)] : [name];
  }

  private isShown(name: string, field?: ValuePart['field']): boolean {
    return this.shown.some((part) => part.value === name && (!field || part.field === field));
  }

  private reasonToIssue(name: string, kept: Kept): string | undefined {
    const { certificate, key } = kept.next ?? kept;
    if (!certificate) return 'there is only its key';
    if (!key && this.isShown(name, 'key')) return 'its key is lost';
    const { from, to } = validityOf(certificate);
    if (this.context.now > to - (to - from) / 3) return 'two thirds of its lifetime have passed';
    if (!this.hasNames(name, certificate)) return 'it lacks a name';

    const issuer = this.visibleIssuer(name);
    const issuersLatest = issuer?.next?.certificate ?? issuer?.certificate;
    return issuersLatest && !isSignedBy(certificate, issuersLatest) ? 'its issuer has changed' : undefined;
  }

  /** A certificate whose issuer no one is told to trust may be the user's own, from any CA. */
  private visibleIssuer(name: string): Kept | undefined {
    const [, ...issuers] = this.chainOf(name);
    return issuers.some((issuer) => this.isShown(issuer)) ? this.context.state.values.get(issuers[0]) : undefined;
  }

  private hasNames(name: string, pem: string): boolean {
    const { dnsNames = [], ipAddresses = [] } = this.definition(name);
    const certificate = new X509Certificate(pem);
    // Node quotes a name that has unusual characters, and no host name matches such a one.
    const listed = (certificate.subjectAltName ?? '').toLowerCase().split(', ');
    const hasDnsName = (dnsName: string): boolean =>
      !/^[\w*.-]+$/.test(dnsName) ||
      listed.includes(`dns:${dnsName.toLowerCase()}`) ||
      certificate.checkHost(dnsName, { subject: 'never' }) !== undefined;
    return dnsNames.every(hasDnsName) && ipAddresses.every((address) => certificate.checkIP(address));
  }

  /** Makes the certificate, or its successor if there is one already. Without `oldKey` it gets a new key. */
  private issue(name: string, reason: string, oldKey: string | undefined): Signer | undefined {
    const { state, libraries, decisions, now } = this.context;
    const definition = this.definition(name);
    const issuer = definition.issuer === undefined ? undefined : this.signer(definition.issuer);
    if (definition.issuer !== undefined && !issuer) return undefined;

    const key = oldKey ?? newPrivateKey(definition);
    const notAfter = new Date(now + definition.days * DAY);
    const certificate = libraries.signCertificate({
      definition,
      key,
      issuer,
      notBefore: new Date(now - BACKDATING),
      notAfter,
    });
    const kept = state.values.get(name);
    if (kept?.certificate) state.values.set(name, { ...kept, next: { key, certificate }, bundleGrewAt: now });
    else state.values.set(name, { key, certificate });
    decisions.push(`issued the certificate "${name}", valid until ${notAfter.toISOString()}, because ${reason}`);
    return { key, certificate };
  }

  private signer(name: string): Signer | undefined {
    const kept = this.context.state.values.get(name);
    if (!kept) return undefined;
    const { key, certificate } = kept.next ?? kept;
    if (key && certificate && new X509Certificate(certificate).ca) return { key, certificate };
    return this.issue(name, key ? 'the one in the cluster cannot sign' : 'it has to sign, and its key is lost', key);
  }

  /** Whether a successor is waiting, and the certificate in use does not work. */
  private cannotWait(name: string): boolean {
    const { certificate, key, next } = this.context.state.values.get(name) ?? {};
    if (!next || !certificate) return false;
    if (validityOf(certificate).to < this.context.now + TRUST_DELAY * 3) return true;
    if (!this.hasNames(name, certificate) || (!key && this.isShown(name, 'key'))) return true;
    const issuer = this.visibleIssuer(name);
    return issuer !== undefined && !bundleOf(issuer).some((trusted) => isSignedBy(certificate, trusted));
  }

  /** Whether every bundle has had the successor for long enough, or need not have it. */
  private isTrusted(name: string): boolean {
    const next = this.context.state.values.get(name)?.next;
    if (!next || !this.isShown(name, 'bundle')) return true;
    return next.publishedAt !== undefined && next.publishedAt + TRUST_DELAY <= this.context.now;
  }

  private promote(name: string): void {
    const { state, decisions, now } = this.context;
    const { next, ...kept } = state.values.get(name) ?? {};
    if (!next || !kept.certificate) return;
    const replaced = [...(kept.former ?? []), { certificate: kept.certificate, until: Infinity }];
    const former = replaced.map(({ certificate, until }) => ({ certificate, until: Math.min(until, now + OVERLAP) }));
    state.values.set(name, { ...kept, key: next.key, certificate: next.certificate, former, replacedAt: now });
    decisions.push(`put the new certificate "${name}" in use`);
  }
}
