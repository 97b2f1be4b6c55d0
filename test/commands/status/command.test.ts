import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { Release } from '../../../lib';
import { hookless } from '../../support/cli';
import { tempDir } from '../../support/files';
import { configMap } from '../../support/objects';
import { newApp } from '../../support/synth';

function outputFor(...clusters: (string | undefined)[]) {
  const dir = tempDir();
  for (const cluster of clusters) {
    const app = newApp({ dir, cluster, flux: { path: './dist' } });
    configMap(new Release(app, 'shop', { namespace: 'shop' }), 'settings');
    app.synth();
  }
  return dir;
}

/** The PATH has this script as kubectl, or nothing, so no test here can reach a cluster. */
function status(cwd: string, args: string[], script?: string) {
  const bin = tempDir(script ? { kubectl: `#!${process.execPath}\n${script}` } : {});
  if (script) chmodSync(join(bin, 'kubectl'), 0o755);
  return hookless(['status', ...args], { cwd, env: { PATH: bin } });
}

const dir = outputFor(undefined);

test.each([
  [['--timeout=5'], 'It is no duration'],
  [['--timeout=0s'], 'from 1s to 24h'],
  [['--engine=helm'], 'flux, argocd, none'],
  [['shop', 'blog'], 'too many arguments'],
])('%j is wrong usage', async (args, message) => {
  expect(await status(dir, args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test.each([
  ['no kubectl', () => dir, [], 'kubectl: there is no such program on the PATH'],
  ['an unknown release', () => dir, ['shp'], 'did you mean "shop"?'],
  ['no output', tempDir, [], 'dist: there is no output here'],
  ['several clusters', () => outputFor('dev', 'prod'), [], 'choose one with --cluster: dev, prod'],
  ['a cluster without a name beside others', () => outputFor(undefined, 'dev'), [], 'dev, or "" for the one without'],
  ['an unknown cluster', () => outputFor('dev'), ['--cluster=prod'], 'no output for the cluster "prod"'],
])('%s is refused', async (_, folder, args, message) => {
  expect(await status(folder(), args)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
});

test('a kubectl that hangs is ended', async () => {
  const script = "if (process.argv[2] === 'config') console.log('prod'); else setInterval(() => {}, 1000);";
  const { code, stderr } = await status(dir, ['--request-timeout=2s'], script);
  expect(code).toBe(1);
  expect(stderr).toContain('no answer within 2s');
});

test('an answer that is cut off is not live, and is not quoted', async () => {
  const script = `
    const kinds = ['namespaces ns v1 false Namespace', 'configmaps cm v1 true ConfigMap'];
    const answers = { config: 'prod', 'api-resources': kinds.join('\\n'), get: '{"data": {"password": "c2VjcmV0' };
    console.log(answers[process.argv[2]]);`;
  const { code, stdout } = await status(dir, [], script);
  expect(code).toBe(1);
  expect(stdout).toMatch(/\[cannot-read\][^]*what kubectl printed is not JSON/);
  expect(stdout).not.toContain('c2VjcmV0');
});
