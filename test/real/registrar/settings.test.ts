// Reaching ChaosCenter: logins, addresses, certificates and proxies, right and wrong.
import { setTimeout as sleep } from 'node:timers/promises';
import { SecretRef } from '../../../lib/constructs/secret-ref';
import { Authority } from '../puppet/fixtures/authority';
import { ref } from '../support/api';
import { freePorts } from '../support/processes';
import { Account } from './support/account';
import { type Agent, CONFIG, LOGIN, SECRET } from './support/agent';
import { json, serve } from './support/http';
import { startProxy } from './support/proxy';
import { useWorld } from './support/world';

const world = useWorld();
let agent: Agent;
let authority: Authority;
let tls: ReturnType<Authority['issue']>;
const cleanups: (() => void)[] = [];
beforeAll(() => {
  authority = new Authority('company');
  tls = authority.issue('localhost');
});
beforeEach(async () => {
  agent = await world.newAgent();
});
afterAll(() => cleanups.forEach((cleanup) => cleanup()));

type Keys = Record<string, string | null>;

async function started<T extends { close: () => void }>(starting: Promise<T>) {
  const server = await starting;
  cleanups.push(server.close);
  return server;
}

const secureUrl = (certificate = tls) => agent.traffic.relayChaosCenter(agent.servers, certificate);

async function expectWorkingWith(keys: Keys) {
  await agent.write(LOGIN, keys);
  await (agent.pods.length === 0 ? agent.run() : agent.settle());
  await agent.expectWorking();
}

/** One line however many passes there are, no write, and no readiness. */
async function expectOnly(line: string) {
  await (await agent.start()).said('error: ');
  // Settings that cannot be used end a pass before its first call, so there are no passes to count.
  await (agent.traffic.calls.length === 0 ? sleep(500) : agent.settle());
  expect(agent.pod.lines).toEqual([expect.stringMatching(/^error: /)]);
  expect(agent.pod.lines[0]).toContain(line);
  expect([await agent.pod.isReady(), agent.traffic.calls.filter(({ isWrite }) => isWrite)]).toEqual([false, []]);
}

test.each<[string, () => Keys | Promise<Keys>, string]>([
  ['password', () => ({ LITMUS_PASSWORD: 'Wrong@1234' }), 'refused the user name or password'],
  [
    'lack of a password',
    () => ({ LITMUS_PASSWORD: null }),
    `Secret ${LOGIN}: LITMUS_PASSWORD or LITMUS_API_TOKEN is missing`,
  ],
  ['token', () => ({ LITMUS_API_TOKEN: 'not-a-real-token' }), 'refused the API token'],
  [
    'token, with a project',
    () => ({ LITMUS_API_TOKEN: 'not-a-real-token', LITMUS_PROJECT_ID: agent.account.projectId }),
    'refused the API token',
  ],
  [
    'project',
    () => ({ LITMUS_PROJECT_ID: 'no-such-project' }),
    'in project no-such-project: it does not exist, or the user is not its owner',
  ],
  [
    "project, someone else's",
    async () => ({ LITMUS_PROJECT_ID: (await Account.create(agent.servers)).projectId }),
    'check LITMUS_PROJECT_ID',
  ],
  ['environment', () => ({ LITMUS_CREATE_ENVIRONMENT: 'false' }), 'has no environment'],
  ['ID', () => ({ INFRA_ID: 'no-such-record' }), 'INFRA_ID names no-such-record'],
  ['URL, without a scheme', () => ({ LITMUS_URL: 'localhost' }), 'LITMUS_URL must be an http or https address'],
  [
    'URL, with a path',
    () => ({ LITMUS_URL: `${agent.url}/login` }),
    "is not ChaosCenter's API: it answered HTTP 405; check LITMUS_URL",
  ],
  [
    "URL, the GraphQL server's",
    () => ({ LITMUS_URL: agent.servers.backendUrl }),
    'it answered HTTP 404; check LITMUS_URL',
  ],
  [
    'backend URL',
    () => ({ LITMUS_BACKEND_URL: `${agent.url}/backend` }),
    'it answered HTTP 405; check LITMUS_BACKEND_URL',
  ],
  [
    'URL, with https for a plain server',
    () => ({ LITMUS_URL: agent.url.replace('http', 'https') }),
    'it does not speak TLS',
  ],
  [
    'URL, where nothing listens',
    async () => ({ LITMUS_URL: `http://127.0.0.1:${(await freePorts(1))[0]}` }),
    'connection refused',
  ],
  [
    'URL, one that redirects',
    async () => {
      const server = await started(
        serve(() => ({ status: 308, headers: { location: `${agent.url}/auth/login?state=1` } })),
      );
      return { LITMUS_URL: server.url };
    },
    '/auth/login; check LITMUS_URL',
  ],
  [
    'certificate, from an unknown CA',
    async () => ({ LITMUS_URL: await secureUrl() }),
    'is not trusted (unable to verify the first certificate)',
  ],
  [
    'certificate, for another name',
    async () => ({
      LITMUS_URL: await secureUrl(authority.issue('other.test')),
      CUSTOM_TLS_CERT: authority.certificate,
    }),
    'is not trusted (Hostname/IP does not match',
  ],
  ['CA text', () => ({ CUSTOM_TLS_CERT: 'see the wiki' }), 'CUSTOM_TLS_CERT must be PEM certificates'],
  [
    'proxy password',
    async () => ({ HTTP_PROXY: `http://me:wrong@${(await started(startProxy('me:right'))).host}` }),
    'refused its user name or password',
  ],
])('a wrong %s ends in one line, and mending the Secret is enough', async (_, fault, line) => {
  const good = await agent.read(LOGIN);
  const keys = await fault();
  await agent.sync();
  await agent.write(LOGIN, keys);
  await expectOnly(line);
  await expectWorkingWith(Object.fromEntries(Object.keys(keys).map((key) => [key, good[key] ?? null])));
});

test('a wrong address never replaces the one that a working agent has', async () => {
  await agent.install();
  await agent.write(LOGIN, { LITMUS_BACKEND_URL: `${agent.url}/backend` });
  await expectOnly('check LITMUS_BACKEND_URL');
});

test('a server that never answers is named', async () => {
  const { url } = await started(serve(() => new Promise(() => {})));
  await agent.sync({ settings: { url }, timeoutSeconds: 1 });
  await (await agent.start()).said(`error: cannot reach ${url}: no answer in 1 s`);
});

test('a reply that echoes our secrets is not logged with them', async () => {
  await agent.sync();
  agent.traffic.intercept = (call, forward) =>
    call.name === 'listInfras'
      ? json(200, { errors: [{ message: `bad\n${call.request.headers.authorization} ${agent.account.password}` }] })
      : forward();
  await expectOnly('refused to list infrastructures: bad Bearer *** ***');
});

test('a user who has not changed the first password is told so', async () => {
  agent = await world.newAgent({ firstLogin: true });
  await agent.sync();
  await expectOnly('owns no project; a new user gets one by changing the first password');
  await agent.account.changePassword();
  await expectWorkingWith({ LITMUS_PASSWORD: agent.account.password });
});

test('a ChaosCenter that does check the project is understood', async () => {
  await agent.sync();
  const denied = json(200, {
    errors: [{ message: 'permission_denied: rpc error: code = Unknown desc = auth gRPC - Unauthorized' }],
    data: null,
  });
  agent.traffic.intercept = (call, forward) => (call.name === 'listInfras' ? denied : forward());
  await expectOnly('refused to list infrastructures in project');
});

test('of two projects it picks none, but stays in the one that holds its record', async () => {
  const second = await agent.account.createProject();
  await agent.sync();
  await expectOnly('owns 2 projects; set LITMUS_PROJECT_ID');
  await expectWorkingWith({ LITMUS_PROJECT_ID: agent.account.projectId });
  await expectWorkingWith({ LITMUS_PROJECT_ID: null });
  expect([await agent.account.infras(second), await agent.account.infras()]).toMatchObject([[], [{}]]);
});

test('an environment ID that another project holds is named', async () => {
  await (await Account.create(agent.servers)).createEnvironment(agent.account.environmentId);
  await agent.sync();
  await (await agent.start()).said('is taken by another ChaosCenter project');
  expect(await agent.account.infras()).toEqual([]);
});

test('the Secret wins over Git', async () => {
  await agent.sync({
    settings: { url: `${agent.url}/old`, name: 'from-git', environmentId: 'from-git', projectId: 'from-git' },
  });
  const { environmentId, projectId } = agent.account;
  await expectWorkingWith({
    LITMUS_URL: `${agent.url}/\n`,
    LITMUS_BACKEND_URL: `${agent.url}/api/query`,
    LITMUS_PROJECT_ID: projectId,
    LITMUS_ENVIRONMENT_ID: environmentId,
    INFRA_NAME: 'from-secret',
  });
  expect(await agent.account.infras()).toMatchObject([{ name: 'from-secret', environmentID: environmentId }]);
  expect((await agent.read(CONFIG)).SERVER_ADDR).toBe(`${agent.url}/api/query`);
});

test('the two servers can be reached without the web interface', async () => {
  const { authUrl, backendUrl } = agent.servers;
  await agent.sync({ settings: { url: undefined, authUrl, backendUrl } });
  await expectWorkingWith({});
  expect((await agent.read(CONFIG)).SERVER_ADDR).toBe(`${backendUrl}/query`);
});

describe('rotation', () => {
  test('of the password needs no restart of anything', async () => {
    await agent.install();
    await agent.run();
    await agent.account.changePassword();
    await expectWorkingWith({ LITMUS_PASSWORD: agent.account.password });
    expect(agent.traffic.calls.findLast(({ name }) => name === 'login')).toMatchObject({ status: 200 });
    expect(agent.traffic.writes()).toEqual([]);
  });

  test('of an API token: a revoked one is named, the agent stays ready, and no password is ever needed', async () => {
    const token = await agent.account.createToken();
    await agent.sync();
    await expectWorkingWith({
      LITMUS_USERNAME: null,
      LITMUS_PASSWORD: null,
      LITMUS_API_TOKEN: token,
      LITMUS_PROJECT_ID: agent.account.projectId,
    });
    await agent.account.revokeToken(token);
    await agent.pod.said('error: ChaosCenter refused the API token');
    expect(await agent.pod.isReady()).toBe(true);
    await expectWorkingWith({ LITMUS_API_TOKEN: await agent.account.createToken() });
    expect(agent.pod.lines.at(-1)).toContain('registered as');
    expect(agent.traffic.calls.filter(({ name }) => name === 'login')).toEqual([]);
  });

  test('of its own login, when that expires, is silent', async () => {
    await agent.install();
    await agent.run();
    agent.traffic.once('listInfras', () => json(200, { errors: [{ message: 'invalid Token' }], data: null }));
    await agent.settle();
    expect(agent.traffic.calls.filter(({ name }) => name === 'login')).toHaveLength(2);
    expect(agent.pod.lines).toHaveLength(1);
  });
});

describe('a private CA', () => {
  const expectAgentTrustsIt = async () =>
    expect(atob((await agent.read(CONFIG)).CUSTOM_TLS_CERT).trim()).toBe(authority.certificate.trim());

  test('in Git serves the registrar and the agent', async () => {
    await agent.sync({ settings: { url: await secureUrl(), caCertificate: authority.certificate } });
    await expectWorkingWith({});
    await expectAgentTrustsIt();
  });

  test.each(['Secret', 'ConfigMap'])('can come from a key of another %s', async (kind) => {
    await world.api.create({
      ...ref(kind, agent.namespace, 'trust'),
      [kind === 'Secret' ? 'stringData' : 'data']: { root: authority.certificate },
    });
    const source = kind === 'Secret' ? { secret: SecretRef.existing('trust') } : { configMap: 'trust' };
    await agent.sync({ settings: { url: await secureUrl() }, caFrom: { ...source, key: 'root' } });
    await expectWorkingWith({});
    await expectAgentTrustsIt();
  });

  test('is not needed when verification is off', async () => {
    await agent.sync({ settings: { url: await secureUrl(), skipTlsVerify: true } });
    await expectWorkingWith({});
    expect((await agent.read(CONFIG)).SKIP_SSL_VERIFY).toBe('true');
  });
});

describe('a proxy', () => {
  test.each([
    ['HTTP_PROXY', ['GET', 'POST']],
    ['HTTPS_PROXY', ['CONNECT']],
  ])('in %s carries the calls to ChaosCenter alone', async (key, methods) => {
    const proxy = await started(startProxy('me:p@ss word'));
    const address = `http://me:p%40ss%20word@${proxy.host}`;
    const url = key === 'HTTP_PROXY' ? agent.url : await secureUrl();
    await agent.sync({ settings: { url, projectId: agent.account.projectId } });
    await expectWorkingWith({ [key]: address, 'ca.crt': authority.certificate });
    expect(new Set(proxy.seen)).toEqual(new Set(methods.map((method) => `${method} ${new URL(url).host}`)));
    expect(await agent.read(SECRET)).toMatchObject({ [key]: address, NO_PROXY: '127.0.0.1' });
  });

  test('that is reached over TLS is warned of, when it comes from the Secret too', async () => {
    const proxy = await started(startProxy('me:right'));
    await agent.write(LOGIN, { HTTP_PROXY: `https://${proxy.host}` });
    await agent.sync();
    expect(await (await agent.start()).said('https:// proxy')).toMatch(/^warning: the subscriber cannot connect/);
  });

  test('is passed by for a host in NO_PROXY', async () => {
    const proxy = await started(startProxy('me:right'));
    await agent.sync({ settings: { httpProxy: proxy.host, noProxy: 'example.test, 127.0.0.0/8' } });
    await expectWorkingWith({});
  });
});
