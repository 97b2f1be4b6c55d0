// What `hookless template` asks of Helm, against the real one and a chart repository on loopback.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readManifests } from '../../../lib/manifest/read/manifests';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { freePorts, run, type Server, startServer, waitFor } from '../support/processes';
import { tool } from '../support/tools';

const TEMPLATE = `apiVersion: v1
kind: ConfigMap
metadata: { name: shown }
data:
  json: {{ toJson .Values | b64enc }}
  kinds: {{ kindOf .Values.size }} {{ .Values.size }} {{ kindOf .Values.list }}
`;

const chartWith = (defaults: string) =>
  tempDir({
    'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'values.yaml': defaults,
    'templates/shown.yaml': TEMPLATE,
  });

// In a process of its own, since this one waits for Helm.
const SERVE = `require('http').createServer((request, response) => {
  require('fs').readFile(process.argv[1] + request.url, (error, bytes) => response.writeHead(error ? 404 : 200).end(bytes));
}).listen(Number(process.argv[2]), '127.0.0.1')`;

let helm: string;
let server: Server;
let repo: string;
let published: string;
let env: NodeJS.ProcessEnv;

beforeAll(async () => {
  helm = tool('helm');
  published = tempDir({ 'extra.yaml': 'size: 3\nremoved: null\n' });
  env = { HELM_CACHE_HOME: tempDir({}), HELM_CONFIG_HOME: tempDir({}) };
  const [port] = await freePorts(1);
  repo = `http://127.0.0.1:${port}`;
  server = startServer(process.execPath, ['-e', SERVE, published, String(port)]);
  await waitFor('the repository', () => fetch(repo).catch(() => false));
}, 600_000);
afterAll(() => server?.stop());

const dataOf = (text: string) =>
  readManifests(text, 'out').find(({ object }) => object.kind === 'ConfigMap')!.object.data;

test.each<[string, () => string[]]>([
  ['an integer in --set', () => ['--set', 'size=1000000,list[1].a\\.b\\,c=7']],
  ['a number in a file', () => ['-f', join(tempDir({ 'v.yaml': 'size: 1000000\non: yes\n' }), 'v.yaml')]],
  ['null, which removes a default', () => ['--set', 'removed=null', '--set-json', 'list=[1,null]']],
  ['characters that YAML takes for line ends', () => ['--set-literal', 'text=a\u0085b\u2028c\x7f😀']],
  ['values at an address', () => ['--set', 'other=1', '-f', `${repo}/extra.yaml`]],
])('the chart sees %s as it does under Helm alone', async (_, flags) => {
  const args = ['template', 'shop', chartWith('removed: default\nsize: 1\n'), ...flags()];
  const ours = await hookless([...args, '--helm', helm], { env });
  expect(ours.stderr).toBe('');
  expect(dataOf(ours.stdout)).toEqual(dataOf(await run(helm, args, { env: { ...process.env, ...env } })));
});

test("the lock has the repository's digest, and a version that is published anew is refused", async () => {
  const publish = async (defaults: string) => {
    await run(helm, ['package', chartWith(defaults), '--destination', published]);
    await run(helm, ['repo', 'index', published]);
    return /digest: (\w+)/.exec(readFileSync(join(published, 'index.yaml'), 'utf8'))![1];
  };
  const cwd = tempDir({});
  // Another spelling of the address is pulled again, as it would be by a new process.
  const template = (address: string) =>
    hookless(['template', 'shop', 'shop', '--repo', address, '--helm', helm, '--output-dir', 'out'], { cwd, env });

  const digest = await publish('size: 1\n');
  expect(await template(repo)).toMatchObject({ code: 0, stderr: expect.stringContaining('set --version to 1.0.0') });
  expect(readFileSync(join(cwd, 'out/hookless-lock/releases/shop.json'), 'utf8')).toContain(`sha256:${digest}`);
  const next = await publish('size: 2\n');
  expect(await template(`${repo}/`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`--digest sha256:${next}`),
  });
});
