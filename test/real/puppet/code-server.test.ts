// What agents get from a real server while its code is missing, arrives and changes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MASTER, secret, SERVER } from '../../charts/puppet/support';
import { Agent } from './fixtures/agent';
import { Authority } from './fixtures/authority';
import { CODE, deployNow, gitHost, statusOf } from './fixtures/code';
import { CHART_R10K } from './fixtures/image-sets';
import { deploy, start } from './fixtures/stack';
import { PATIENCE_MS, type Pod } from './runner/pod';
import { Site } from './runner/site';

jest.setTimeout(PATIENCE_MS);

let site: Site;
beforeAll(async () => void (site = await Site.start()));
afterEach(() => site.killPods());
afterAll(() => site?.stop());

const flushes = (pod: Pod) => pod.container('flush-cache').log.split('flushed the').length - 1;

test('with git down a master signs and refuses catalogs; then it serves main, and flushes only for a commit', async () => {
  const namespace = await site.namespace();
  const manifest = (version: string) => ({
    'manifests/site.pp': `file { '/srv/proof': content => "${version} \${lookup('word', undef, undef, 'no data')}" }\n`,
  });
  const { git, repository } = await gitHost(namespace, { ...manifest('first'), 'common.yaml': 'word: data\n' }, 'main');
  const config = `version: 5\nhierarchy: [{ name: all, data_hash: yaml_data, datadir: ${CODE}/hiera-data/main, path: common.yaml }]\n`;
  git.available = false;
  await deploy(namespace, {
    imageFamily: 'voxpupuli',
    puppetDb: false,
    ca: { autosign: 'all' },
    code: { repository: { ...repository, schedule: false }, image: CHART_R10K, defaultEnvironment: 'main' },
    // A scheduled deploy would take the second commit, and cause a flush, at any point of the test.
    hiera: { repository: { ...repository, schedule: false }, config },
  });
  const master = await start(namespace, MASTER, { without: ['r10k-hiera'] });
  const server = `https://puppetserver-puppet.${namespace.name}:8140`;
  const agent = new Agent(namespace, 'web.example.com', { ca: 'puppetserver-puppet', catalog: 'puppetserver-puppet' });
  expect(await agent.run()).toEqual({ code: 1, log: expect.stringContaining('has no code for the environment') });
  expect(agent.tls.cert).toContain('BEGIN CERTIFICATE');
  const catalogIn = (environment: string) =>
    site.request(`${server}/puppet/v3/catalog/${agent.certname}?environment=${environment}`, {
      headers: { accept: 'application/json' },
      tls: agent.tls,
    });
  expect(await catalogIn('gone')).toMatchObject({ status: 500 });

  git.available = true;
  expect(await deployNow(master)).toMatchObject({ code: 0 });
  expect(await agent.run()).toEqual({ code: 1, log: expect.stringContaining('hiera_repository_is_not_deployed_yet') });

  const hiera = await master.launch('r10k-hiera');
  await master.until('the data', () => hiera.log.includes('up to date: main'));
  git.push(manifest('second'), 'main');
  expect(await deployNow(master)).toMatchObject({ code: 0 });
  expect(await agent.run()).toMatchObject({ code: 2 });
  expect(agent.read('proof')).toBe('second data');
  // An agent whose branch was deleted is sent on to the default environment.
  expect(JSON.parse((await catalogIn('gone')).body)).toMatchObject({ environment: 'main' });

  const before = flushes(master);
  expect(await deployNow(master)).toMatchObject({ code: 0 });
  // This image lets any signed client flush, and our rule leaves that so.
  const url = `${server}/puppet-admin-api/v1/environment-cache`;
  expect(await site.request(url, { method: 'DELETE', tls: agent.tls })).toMatchObject({ status: 204 });
  expect(await site.request(`${url}?hookless=flush`, { method: 'DELETE', tls: agent.tls })).toMatchObject({
    status: 403,
  });
  expect(flushes(master)).toBe(before);
});

test("a claim that the user fills is flushed when it changes, with an external CA and the user's auth.conf", async () => {
  const namespace = await site.namespace();
  const authority = new Authority('Company CA');
  const { cert, key } = authority.issue('Puppet-01.example.com');
  const files = { 'puppet.pem': cert, 'puppet.key': key, 'ca.pem': authority.certificate, 'crl.pem': authority.crl() };
  await namespace.putSecret('server', files);
  const auth = `# rules: [ of our own ]
authorization.version = 1
authorization.rules = [
  { name: status, sort-order: 500, match-request: { path: "/status", type: path }, allow-unauthenticated: true }
  { name: "no admin", sort-order: 1, match-request: { path: "/puppet-admin-api", type: path }, deny: "*" }
]
`;
  await deploy(namespace, {
    puppetDb: false,
    externalCa: { server: { secret: secret('server') } },
    servers: { configs: { 'auth.conf': auth } },
  });
  const master = await start(namespace, MASTER);
  await master.until('the first flush', () => flushes(master) === 1);
  expect(statusOf(master, 'flush-cache', 'flush')).toMatchObject({ puppet_code_flush_success: 1 });
  expect(readFileSync(master.pathOf(SERVER, '/etc/puppetlabs/puppetserver/conf.d/auth.conf'), 'utf8')).toContain(
    'no admin',
  );

  const manifests = join(namespace.claimDir('puppetserver-code-claim'), 'environments/production/manifests');
  mkdirSync(manifests);
  writeFileSync(join(manifests, 'site.pp'), "notify { 'new': }\n");
  await master.until('the second flush', () => flushes(master) === 2);
});
