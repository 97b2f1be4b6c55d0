// The whole stack on the default images' layout and Puppet 8: a master, a compiler with r10k, PuppetDB, PostgreSQL and
// a real agent. Each test builds on the last.
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import type { PuppetStackProps } from '../../../lib';
import { COMPILER, MASTER, POSTGRES, PUPPETDB, secret, SERVER } from '../../charts/puppet/support';
import { Agent } from './fixtures/agent';
import { certificateRequest } from './fixtures/authority';
import { CODE } from './fixtures/code';
import { encrypt } from './fixtures/eyaml';
import { GitHost } from './fixtures/git-host';
import { LOCAL_BACKUP } from './fixtures/image-sets';
import { commandsOf, follow, propsOf } from './fixtures/manual';
import { askFor, caCommand, caFile, deploy, fingerprint, initialized, SSL, start } from './fixtures/stack';
import type { Namespace } from './runner/namespace';
import { PATIENCE_MS, type Pod } from './runner/pod';
import { Site } from './runner/site';

jest.setTimeout(PATIENCE_MS);

const HIERA = `version: 5
hierarchy:
  - name: secrets
    lookup_key: eyaml_lookup_key
    datadir: /etc/puppetlabs/code/environments/production/data
    path: common.eyaml
    options:
      pkcs7_private_key: /etc/puppetlabs/puppet/eyaml/keys/private_key.pkcs7.pem
      pkcs7_public_key: /etc/puppetlabs/puppet/eyaml/keys/public_key.pkcs7.pem
`;
const manifest = (version: string) => ({
  'manifests/site.pp': `file { '/srv/proof': content => "${version} \${lookup('password')}" }\n`,
});

let site: Site;
let namespace: Namespace;
let git: GitHost;
let props: PuppetStackProps;
let master: Pod, compiler: Pod, puppetDb: Pod;
let agent: Agent;

const query = async (path: string) =>
  JSON.parse((await puppetDb.container('puppetdb').exec(['curl', '-sS', `http://127.0.0.1:8080${path}`])).log);

beforeAll(async () => void (site = await Site.start()));
beforeAll(async () => {
  namespace = await site.namespace('puppet');
  const { encrypted, keys } = encrypt('swordfish');
  git = new GitHost(namespace);
  git.push({ ...manifest('first'), 'data/common.eyaml': `password: ${encrypted}\n` });
  const { url, netrc, ca } = await git.serveHttps();
  await Promise.all([
    namespace.putSecret('eyaml', keys),
    namespace.putSecret('netrc', netrc),
    namespace.putSecret('git-ca', ca),
  ]);
  props = {
    masters: { dnsNames: ['ca.example.com'], dataStorage: {} },
    compilers: { kind: 'StatefulSet', settings: { strict_variables: 'true' } },
    code: { repository: { url, netrc: secret('netrc'), caCertificate: secret('git-ca'), schedule: '@every 10s' } },
    hiera: { config: HIERA, eyamlKeys: secret('eyaml') },
    puppetDb: { certificateAllowlist: ['dashboard.example.com'], remoteMetrics: true },
    metrics: { jmx: {} },
  };
  await deploy(namespace, props);
  // All at once, as after kubectl apply: each pod must wait for what it needs.
  const without = ['jmx-exporter'];
  [master, compiler, puppetDb] = await Promise.all([
    start(namespace, MASTER, { without }),
    start(namespace, COMPILER, { without }),
    start(namespace, PUPPETDB),
    start(namespace, POSTGRES),
  ]);
  agent = new Agent(namespace, 'web.example.com', {
    ca: 'puppetserver-agents-to-puppet',
    catalog: 'puppetserver-puppet-compilers',
  });
});
afterAll(() => site?.stop());

test('with autosign off, the stack has its certificates and a stranger stays pending', async () => {
  const { code, log } = await agent.run();
  expect({ code, log }).toEqual({ code: 1, log: expect.stringContaining('has not been signed') });
  const [pending, signed] = (await caCommand(master, 'list', '--all')).split('Signed Certificates:');
  expect(pending.match(/^ +\S+/gm)?.map((line) => line.trim())).toEqual(['web.example.com']);
  for (const name of ['puppet', 'puppet-compiler', 'puppetdb']) expect(signed).toMatch(new RegExp(`^ +${name} `, 'm'));
});

test('once signed, it gets from the compiler a catalog that r10k deployed, with an eyaml value', async () => {
  await caCommand(master, 'sign', '--certname', agent.certname);
  expect(await agent.run()).toMatchObject({ code: 2 });
  expect(agent.read('proof')).toBe('first swordfish');
});

test('its facts, catalog and report are in PuppetDB', async () => {
  const stored = async () =>
    (await query('/pdb/query/v4/nodes')).find(
      (node) => node.report_timestamp && node.catalog_timestamp && node.facts_timestamp,
    );
  expect(await puppetDb.until('the report', stored)).toMatchObject({
    certname: agent.certname,
    latest_report_status: 'changed',
  });
  expect(await query('/pdb/query/v4/producers')).toEqual([{ name: 'puppet-compiler' }]);
});

test('PuppetDB answers only those on its allowlist, and never without TLS', async () => {
  await expect(site.network.connect(puppetDb.host.ip, 8080)).rejects.toThrow('ECONNREFUSED');
  const get = (path: string, tls: object) => site.request(`https://${PUPPETDB}.puppet.svc:8081${path}`, { tls });
  const tls = {
    ca: agent.tls.ca,
    cert: compiler.read(SERVER, `${SSL}/certs/server.crt`),
    key: compiler.read(SERVER, `${SSL}/private_keys/server.key`),
  };
  expect(await get('/pdb/query/v4/nodes', tls)).toMatchObject({ status: 200 });
  expect(await get('/pdb/query/v4/nodes', agent.tls)).toMatchObject({ status: 403 });
  expect(JSON.parse((await get('/metrics/v2/read/java.lang:type=Memory', tls)).body)).toMatchObject({ status: 200 });
});

test('a push reaches the next catalog with no restart', async () => {
  const version = () => compiler.read(SERVER, `${CODE}/.hookless/version-code`);
  const before = version();
  git.push(manifest('second'));
  await compiler.until('the deploy', () => version() !== before);
  await compiler.until(
    'the flush',
    () =>
      compiler.container('flush-cache').log.includes('error: 403') ||
      compiler.read('flush-cache', '/hookless/status/flushed') === version(),
  );
  expect(await agent.run()).toMatchObject({ code: 2 });
  expect(agent.read('proof')).toBe('second swordfish');
});

test('settings reach puppet.conf, and JMX listens inside the pod only', async () => {
  const server = compiler.container(SERVER);
  expect(await server.exec(['puppet', 'config', 'print', 'strict_variables', '--section', 'server'])).toEqual({
    code: 0,
    log: 'true\n',
  });
  expect(await server.exec(['bash', '-c', ': </dev/tcp/127.0.0.1/31000'])).toMatchObject({ code: 0 });
  await expect(site.network.connect(compiler.host.ip, 31000)).rejects.toThrow('ECONNREFUSED');
});

test('a compiler cannot sign, and nothing that runs Puppet code has a token', async () => {
  const tls = {
    ca: agent.tls.ca,
    cert: compiler.read(SERVER, `${SSL}/certs/server.crt`),
    key: compiler.read(SERVER, `${SSL}/private_keys/server.key`),
  };
  expect(
    await site.request('https://puppetserver-puppet:8140/puppet-ca/v1/certificate_statuses/all', { tls }),
  ).toMatchObject({ status: 403 });
  for (const pod of [master, compiler]) {
    expect(
      await pod.container(SERVER).exec(['sh', '-c', 'ls -d /hookless/account /run/secrets 2>/dev/null']),
    ).toMatchObject({ log: '' });
  }
});

test.each(['puppetdb', 'puppet-compiler', 'ca.example.com', 'puppetserver-puppet.puppet.svc.cluster.local'])(
  'a stranger cannot ask for the name %s',
  async (name) => {
    expect(await askFor(namespace, name, certificateRequest(name).request)).toMatchObject({ status: 400 });
  },
);

test('a revoked agent is refused by the compiler', async () => {
  const ask = () =>
    site.request('https://puppetserver-puppet-compilers:8140/puppet/v3/environments', { tls: agent.tls });
  expect(await ask()).toMatchObject({ status: 200 });
  await follow(namespace, commandsOf('puppet-ca', 'Revoke and clean a node')[0]);
  await compiler.until('the revocation', () =>
    ask().then(
      () => false,
      () => true,
    ),
  );
  expect(await compiler.isReady(SERVER)).toBe(true);
});

test('a cleaned node leaves PuppetDB, and can ask for its name again', async () => {
  const [, clean, deactivate] = commandsOf('puppet-ca', 'Revoke and clean a node');
  const ask = () => askFor(namespace, agent.certname, certificateRequest(agent.certname).request);
  expect(await query('/pdb/query/v4/nodes')).toHaveLength(1);
  await follow(namespace, clean);
  await follow(namespace, deactivate);
  await puppetDb.until('the node to go', async () => (await query('/pdb/query/v4/nodes')).length === 0);
  expect(await ask()).toMatchObject({ status: 200 });
});

test("PuppetDB's own tables are backed up and restored", async () => {
  const [backUp, , count] = commandsOf('puppet-database', 'A major upgrade');
  await namespace.putSecret('restic', { restic_password: 'correct horse' });
  await deploy(namespace, { ...props, postgres: { backup: LOCAL_BACKUP } });
  await follow(namespace, backUp);
  const before = await follow(namespace, count);
  expect(before).toMatch(/\n[1-9]\d*\n$/);

  const elsewhere = await site.namespace();
  await elsewhere.putSecret('restic', { restic_password: 'correct horse' });
  execFileSync('cp', ['-a', join(namespace.claimDir('backups'), 'restic'), elsewhere.claimDir('backups')]);
  await deploy(elsewhere, { postgres: { ...propsOf('puppet-database', 'Restore').postgres, backup: LOCAL_BACKUP } });
  const restored = await start(elsewhere, POSTGRES);
  expect(await follow(elsewhere, count)).toBe(before);
  await restored.stop();
});

test('a revoked certificate of the stack is replaced, and its server is told to restart', async () => {
  const alive = () => puppetDb.container('puppetdb').exec(puppetDb.spec.containers[0].livenessProbe!.exec!.command!);
  expect(await alive()).toMatchObject({ code: 0 });
  const before = await namespace.secret(`${PUPPETDB}-certificate`);
  await caCommand(master, 'revoke', '--certname', 'puppetdb');
  await puppetDb.until('the new certificate', async () => (await alive()).log.includes('there is a new certificate'));
  expect((await namespace.secret(`${PUPPETDB}-certificate`))['key.pem']).not.toBe(before['key.pem']);
});

test('every pod ends on its stop signal, and the CA is the same after a restart with new names', async () => {
  const before = fingerprint(namespace);
  await Promise.all([...namespace.pods].map((pod) => pod.stop()));
  await deploy(namespace, {
    ...props,
    compilers: { ...props.compilers, dnsNames: ['compile.example.com', '192.0.2.7'] },
  });
  await initialized(namespace);
  const { pod } = await initialized(namespace, COMPILER);
  expect(fingerprint(namespace)).toBe(before);
  const certificate = new X509Certificate(pod.read(SERVER, `${SSL}/certs/server.crt`));
  expect([certificate.checkHost('compile.example.com'), certificate.checkIP('192.0.2.7')]).toEqual([
    'compile.example.com',
    '192.0.2.7',
  ]);
  expect(certificate.verify(new X509Certificate(caFile(namespace, 'ca_crt.pem')).publicKey)).toBe(true);
});
