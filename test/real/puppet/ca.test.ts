// The CA's life, through the masters' init containers and the backup's pod. No server is started.
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { PuppetCaProps, PuppetStackProps } from '../../../lib';
import { BACKUP, MASTER, PUPPETDB, secret } from '../../charts/puppet/support';
import { tempDir } from '../../support/files';
import { ref } from '../support/api';
import { Authority } from './fixtures/authority';
import { commandsOf, follow } from './fixtures/manual';
import { CA_CLAIM, caFile, deploy, fingerprint, initialize, initialized } from './fixtures/stack';
import type { Namespace } from './runner/namespace';
import { PATIENCE_MS } from './runner/pod';
import { Site } from './runner/site';

jest.setTimeout(PATIENCE_MS);

const CA_ONLY = { without: ['prepare', 'get-certificate'] };

let site: Site;
/** Where three masters raced. The other tests copy its CA, since making one is slow. */
let first: Namespace;
let raced: Awaited<ReturnType<typeof initialize>>[];
let original: string;

const copy = (from: string, to: string) => {
  mkdirSync(to, { recursive: true });
  execFileSync('cp', ['-a', `${from}/.`, to]);
};
const volume = (namespace: Namespace, ...path: string[]) => join(namespace.claimDir(CA_CLAIM), ...path);
const empty = (namespace: Namespace) => rmSync(volume(namespace), { recursive: true });
const hasNoCa = (namespace: Namespace) =>
  readdirSync(volume(namespace)).every((name) => ['lost+found', '.hookless'].includes(name));

async function stack(props: PuppetStackProps = {}, { withCa = false } = {}) {
  const namespace = await deploy(await site.namespace(), props);
  if (withCa) copy(volume(first), volume(namespace));
  return namespace;
}

async function refusal(namespace: Namespace) {
  const { code, log } = await initialize(namespace, MASTER, CA_ONLY);
  expect({ code, log }).toEqual({ code: 1, log: expect.stringMatching(/error: .*\n {2}fix: /) });
  return log;
}

beforeAll(async () => {
  site = await Site.start();
  first = await stack({ masters: { replicas: 3 } });
  raced = await Promise.all([1, 2, 3].map(() => initialize(first)));
  original = fingerprint(first);
});
afterAll(() => site?.stop());

describe('it is made once', () => {
  test('when masters start together', async () => {
    expect(raced.map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(raced.filter(({ log }) => log.includes('making a new CA'))).toHaveLength(1);
    for (const { log } of raced) expect(log).toContain(`the CA's fingerprint is ${original}`);
    expect(
      raced
        .map(({ log }) => log)
        .join('')
        .match(/issuing the certificate \S+/g),
    ).toHaveLength(2);
    const { data } = await site.cluster.api.get(ref('ConfigMap', first.name, 'puppetserver-ca'));
    expect([data.fingerprint, new X509Certificate(data['ca.pem']).fingerprint256]).toEqual([original, original]);
  });

  test("with the stack's certificates in its inventory", async () => {
    const certificate = new X509Certificate((await first.secret(`${PUPPETDB}-certificate`))['cert.pem']);
    const time = (text: string) => new Date(text).toISOString().replace('.000Z', 'UTC');
    expect(caFile(first, 'inventory.txt').split('\n')).toContain(
      `0x${certificate.serialNumber} ${time(certificate.validFrom)} ${time(certificate.validTo)} /CN=puppetdb`,
    );
  });

  test('and a restart, after a sync, changes nothing', async () => {
    const before = await first.secret(`${PUPPETDB}-certificate`);
    const { log } = await initialized(await first.apply(first.objects));
    expect(log).not.toMatch(/making|issuing|updated/);
    expect(await first.secret(`${PUPPETDB}-certificate`)).toEqual(before);
    expect(fingerprint(first)).toBe(original);
  });

  test('when a master is killed while it makes one', async () => {
    const namespace = await stack();
    const pod = await namespace.pod(MASTER);
    // Puppet's command never returns, so the CA cannot be finished before the kill.
    const hang = `echo "$(command -v puppetserver)" '"$@"; sleep 600' >/tmp/puppetserver && chmod +x /tmp/puppetserver &&
      PATH=/tmp:$PATH exec /hookless/scripts/ensure-ca.sh`;
    const container = await pod.launch('ca', ['sh', '-c', hang]);
    await pod.until('the CA to be begun', () => container.log.includes('making a new CA'));
    await pod.kill();
    expect(hasNoCa(namespace)).toBe(true);
    expect((await initialized(namespace, MASTER, CA_ONLY)).log).toContain(
      `the CA's fingerprint is ${fingerprint(namespace)}`,
    );
  });

  test.each([
    [[]],
    [['ca_key.pem', 'serial']],
    [['ca_crl.pem', 'ca_key.pem', 'inventory.txt', 'serial', 'signed', 'ca_crt.pem']],
  ])('when a master is killed after moving %j into place', async (moved) => {
    const namespace = await stack();
    copy(volume(first), volume(namespace, '.hookless', 'pending'));
    for (const name of ['.hookless', 'lost+found'])
      rmSync(volume(namespace, '.hookless', 'pending', name), { recursive: true });
    for (const name of moved) renameSync(volume(namespace, '.hookless', 'pending', name), volume(namespace, name));
    expect((await initialized(namespace, MASTER, CA_ONLY)).log).not.toContain('making');
    expect(fingerprint(namespace)).toBe(original);
  });
});

describe('no new one is made', () => {
  test.each(['ca_crt.pem', 'ca_key.pem', 'serial'])('when %s is missing', async (name) => {
    const namespace = await stack({}, { withCa: true });
    rmSync(volume(namespace, name));
    expect(await refusal(namespace)).toContain(`holds part of a CA: it lacks ${name}`);
    expect(existsSync(volume(namespace, name))).toBe(false);
  });

  test('when the CA has vanished, until its record is deleted', async () => {
    const namespace = await stack({}, { withCa: true });
    await initialized(namespace, MASTER, CA_ONLY);
    empty(namespace);
    expect(await refusal(namespace)).toContain(`this stack has had the CA ${original}`);
    expect(hasNoCa(namespace)).toBe(true);

    await site.cluster.kubectl(['delete', 'configmap', 'puppetserver-ca', '--namespace', namespace.name]);
    await initialized(await namespace.apply(namespace.objects), MASTER, CA_ONLY);
    expect(fingerprint(namespace)).not.toBe(original);

    empty(namespace);
    copy(volume(first), volume(namespace));
    expect(await refusal(namespace)).toContain(`holds the CA ${original}, and this stack has used`);
  });

  test("when a fingerprint is expected and the claim's name is mistyped", async () => {
    const namespace = await stack(
      { ca: { expectedFingerprint: original, storage: { claimName: 'pupet-ca' } } },
      { withCa: true },
    );
    expect(await refusal(namespace)).toContain('the CA volume is empty, and ca.expectedFingerprint is set');
    await initialized(
      await deploy(namespace, { ca: { expectedFingerprint: original.toLowerCase() } }),
      MASTER,
      CA_ONLY,
    );
    expect(await refusal(await deploy(namespace, { ca: { expectedFingerprint: 'ab'.repeat(32) } }))).toContain(
      `holds the CA ${original}`,
    );
  });

  test("when the claim is the chart's puppet claim, with the CA in ssl/ca", async () => {
    const namespace = await stack();
    copy(volume(first), volume(namespace, 'ssl', 'ca'));
    expect(await refusal(namespace)).toContain('has a CA in a subfolder, ssl/ca/ca_crt.pem');
  });
});

describe('import', () => {
  const importFrom = { secret: secret('old-ca') };
  const files = (...names: string[]) => Object.fromEntries(names.map((name) => [name, caFile(first, name)]));
  const archive = (folder: string) => {
    const dir = tempDir();
    copy(volume(first), join(dir, folder));
    return { 'ca.tar.gz': execFileSync('tar', ['-cz', '-C', dir, folder]) };
  };

  test.each([
    ['files as keys', () => files('ca_crt.pem', 'ca_key.pem', 'ca_crl.pem')],
    ['an archive of puppetserver/ca', () => archive('puppetserver/ca')],
    ['an archive of ssl/ca', () => archive('ssl/ca')],
  ])('takes %s, and issues the rest from it', async (_, data) => {
    const namespace = await stack({ ca: { importFrom } });
    await namespace.putSecret('old-ca', data());
    await initialized(namespace);
    expect(fingerprint(namespace)).toBe(original);
    const issued = new X509Certificate((await namespace.secret(`${PUPPETDB}-certificate`))['cert.pem']);
    expect(issued.verify(new X509Certificate(caFile(first, 'ca_crt.pem')).publicKey)).toBe(true);
    expect(issued.checkHost(`${PUPPETDB}.${namespace.name}.svc`)).toBeDefined();
  });

  test("takes another user's claim", async () => {
    const namespace = await stack({ ca: { importFrom: { claim: 'old' } } });
    copy(volume(first), join(namespace.claimDir('old'), 'ssl/ca'));
    execFileSync('chown', ['-R', '999:999', namespace.claimDir('old')]);
    await initialized(namespace, MASTER, CA_ONLY);
    expect([fingerprint(namespace), statSync(volume(namespace, 'ca_key.pem')).uid]).toEqual([original, 64604]);
  });

  test.each([
    ['no Secret', () => undefined, 'holds no ca_crt.pem'],
    ['no key', () => files('ca_crt.pem', 'ca_crl.pem'), 'it lacks ca_key.pem'],
    [
      'the wrong key',
      () => ({ ...files('ca_crt.pem', 'ca_crl.pem'), 'ca_key.pem': new Authority('Other').issue('x').key }),
      'is not the unencrypted key',
    ],
    ['a broken archive', () => ({ 'ca.tar.gz': 'text' }), 'cannot be unpacked'],
  ])('stops on %s, and leaves the volume empty', async (_, data, message) => {
    const namespace = await stack({ ca: { importFrom } });
    if (data()) await namespace.putSecret('old-ca', data()!);
    expect(await refusal(namespace)).toContain(message);
    expect(hasNoCa(namespace)).toBe(true);
  });

  test('never writes over a CA', async () => {
    const namespace = await stack({ ca: { importFrom } }, { withCa: true });
    await namespace.putSecret('old-ca', { 'ca_crt.pem': new Authority('Other').certificate });
    await initialized(namespace, MASTER, CA_ONLY);
    expect(fingerprint(namespace)).toBe(original);
  });
});

test('backup and restore keep the CA and what it signed; an empty volume is never backed up', async () => {
  const backup = {
    repository: '/backups/restic',
    credentials: secret('restic'),
    keepLast: 1,
    extraVolumes: [{ name: 'backups', persistentVolumeClaim: { claimName: 'backups' } }],
    extraVolumeMounts: [{ name: 'backups', mountPath: '/backups' }],
  };
  const namespace = await stack({ ca: { backup } }, { withCa: true });
  await namespace.putSecret('restic', { restic_password: 'correct horse' });
  await initialized(namespace, MASTER, CA_ONLY);
  const backUp = async () => (await namespace.pod(BACKUP)).complete();
  expect(await backUp()).toMatchObject({ code: 0 });
  writeFileSync(volume(namespace, 'signed', 'later.pem'), 'signed since');
  expect(await backUp()).toMatchObject({ code: 0 });
  expect(readdirSync(join(namespace.claimDir('backups'), 'restic/snapshots'))).toHaveLength(1);

  const serial = parseInt(caFile(namespace, 'serial'), 16);
  empty(namespace);
  expect(await backUp()).toEqual({ code: 1, log: expect.stringContaining('would push out a good one') });
  await initialized(await deploy(namespace, { ca: { backup, importFrom: { snapshot: 'latest' } } }));
  expect([fingerprint(namespace), caFile(namespace, 'signed/later.pem')]).toEqual([original, 'signed since']);
  expect(parseInt(caFile(namespace, 'serial'), 16)).toBeGreaterThan(serial + 1_000_000);
  expect((await initialized(namespace, MASTER, CA_ONLY)).log).toContain('nothing is restored');
});

test('a certificate near expiry is reissued while the master runs', async () => {
  const ca: PuppetCaProps = { certificateDays: 30 };
  const namespace = await stack({ ca }, { withCa: true });
  const master = await namespace.pod(MASTER);
  expect(await master.initialize()).toMatchObject({ code: 0 });
  const daysLeft = async () =>
    Math.round(
      (Date.parse(new X509Certificate((await namespace.secret(`${PUPPETDB}-certificate`))['cert.pem']).validTo) -
        Date.now()) /
        864e5,
    );
  expect(await daysLeft()).toBe(30);

  // The same certificate as it would be 25 days on.
  const [wanted] = caFile(namespace, 'stack/puppetdb.pem').split('\n');
  const aged = execFileSync(
    'openssl',
    [
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-subj',
      '/CN=puppetdb',
      '-days',
      '5',
      '-keyout',
      '-',
      '-CA',
      volume(namespace, 'ca_crt.pem'),
      '-CAkey',
      volume(namespace, 'ca_key.pem'),
    ],
    { encoding: 'utf8', stdio: 'pipe' },
  );
  writeFileSync(volume(namespace, 'stack/puppetdb.pem'), `${wanted}\n${aged}`);
  const sidecar = await master.launch('certificate');
  await master.until('the renewal', () => sidecar.log.includes('updated the Secret'));
  expect(sidecar.log).toContain('issuing the certificate puppetdb: it is near expiry');
  expect(await daysLeft()).toBe(30);
});

describe('renewal', () => {
  const [command] = commandsOf('puppet-ca', 'Renew the CA');
  const entriesOf = (pem: string) => pem.match(/-----BEGIN[^]+?-----END.*\n/g)!;
  const openssl = (input: string, ...args: string[]) => execFileSync('openssl', args, { input, encoding: 'utf8' });

  async function running(namespace: Namespace) {
    const master = await namespace.pod(MASTER);
    expect(await master.initialize()).toMatchObject({ code: 0 });
    await master.launch('certificate');
    return master;
  }

  test('keeps the keys, and the fingerprint from before still starts a master', async () => {
    const namespace = await stack({ ca: { expectedFingerprint: original } }, { withCa: true });
    const master = await running(namespace);
    await expect(follow(namespace, `${command} 30`)).rejects.toThrow('already lasts longer than 30 days');
    const before = entriesOf(caFile(namespace, 'ca_crt.pem')).map((pem) => new X509Certificate(pem));

    const log = await follow(namespace, `${command} 7300`);
    const renewed = caFile(namespace, 'ca_crt.pem');
    const after = entriesOf(renewed).map((pem) => new X509Certificate(pem));
    const identity = ({ subject, serialNumber, ca, publicKey }: X509Certificate) => [
      subject,
      serialNumber,
      ca,
      publicKey.export({ format: 'jwk' }),
    ];
    expect(after.map(identity)).toEqual(before.map(identity));
    expect(log).toContain(`fingerprint is now ${after[0].fingerprint256}`);
    // In 18 years the first certificates and lists have expired.
    const inYears = (years: number) => String(Math.round(Date.now() / 1000) + years * 365 * 86_400);
    const trust = join(tempDir({ 'trust.pem': renewed + caFile(namespace, 'ca_crl.pem') }), 'trust.pem');
    expect(openssl(renewed, 'verify', '-CAfile', trust, '-crl_check_all', '-attime', inYears(18))).toContain('OK');
    await master.until(
      'the new CA',
      async () => (await namespace.secret(`${PUPPETDB}-certificate`))['ca.pem'] === renewed,
    );
    await master.kill();

    expect((await initialized(namespace, MASTER, CA_ONLY)).log).toContain(
      `set ca.expectedFingerprint to ${after[0].fingerprint256}`,
    );
    // That fingerprint opens no other CA, even with the old certificate beside it.
    const other = new Authority('Other CA');
    writeFileSync(volume(namespace, 'ca_crt.pem'), other.certificate);
    writeFileSync(volume(namespace, 'ca_key.pem'), other.key);
    expect(await refusal(namespace)).toContain(`ca.expectedFingerprint is ${original}`);
  });

  test('keeps what was revoked, on a CA without a root', async () => {
    const authority = new Authority('Old CA');
    const serial = new X509Certificate(authority.issue('gone.example.com').cert).serialNumber;
    authority.revoke('gone.example.com');
    const crl = authority.crl();
    const namespace = await stack({ ca: { importFrom: { secret: secret('old-ca') } } });
    await namespace.putSecret('old-ca', {
      'ca_crt.pem': authority.certificate,
      'ca_key.pem': authority.key,
      'ca_crl.pem': crl,
    });
    const master = await running(namespace);
    await follow(namespace, command);
    await master.kill();
    const revoked = (pem: string) => /Serial Number:.*\n.*\n/.exec(openssl(pem, 'crl', '-noout', '-text'))?.[0];
    expect(caFile(namespace, 'ca_crl.pem')).not.toBe(crl);
    expect(revoked(crl)).toContain(serial);
    expect(revoked(caFile(namespace, 'ca_crl.pem'))).toBe(revoked(crl));
  });

  test("changes nothing without the root's key", async () => {
    const namespace = await stack({}, { withCa: true });
    rmSync(volume(namespace, 'root_key.pem'));
    const master = await running(namespace);
    await expect(follow(namespace, `${command} 7300`)).rejects.toThrow('lacks the key of');
    await master.kill();
    expect([fingerprint(namespace), caFile(namespace, 'ca_crl.pem')]).toEqual([original, caFile(first, 'ca_crl.pem')]);
  });
});
