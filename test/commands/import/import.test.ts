import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { EVERYTHING, EXTERNAL, SITE } from '../../charts/puppet/values/support';
import { hookless } from '../../support/cli';
import { ROOT } from '../../support/files';
import { compileErrors, streamOf } from './support';

const LITMUS = {
  INFRA_NAME: 'edge',
  LITMUS_URL: 'https://chaos.example.com',
  LITMUS_PASSWORD: 'SECRET-login',
  global: { INFRA_MODE: 'namespace', customLabels: { team: 'sre' } },
  subscriber: {
    resources: { limits: { cpu: 1 } },
    tolerations: [{ key: 'a', operator: 'Exists', efect: 'NoSchedule' }],
  },
  'chaos-exporter': { enabled: false },
};

const NEWER_CONTAINER = { name: 'a', image: 'example.com/b:1', restartPolicyRules: [{ action: 'Restart' }] };

const CASES: Record<string, { chart: string; values: object }> = {
  litmus: { chart: 'litmus-agent', values: LITMUS },
  'puppet-defaults': { chart: 'openvox', values: {} },
  'puppet-everything': { chart: 'puppetserver', values: EVERYTHING },
  'puppet-external': { chart: 'openvox', values: EXTERNAL },
  'puppet-site': { chart: 'puppetserver', values: SITE },
  'puppet-field-newer-than-our-types': {
    chart: 'puppetserver',
    values: { puppetserver: { masters: { extraContainers: [NEWER_CONTAINER] } } },
  },
};

const run = (command: string, chart: string, values: object, ...more: string[]) =>
  hookless([command, 'demo', chart, '-f', '-', ...more], { stdin: stringify(values) });

const sources: Record<string, string> = {};
beforeAll(async () => {
  for (const [name, { chart, values }] of Object.entries(CASES))
    sources[name] = (await run('import', chart, values, '-n', 'demo')).stdout;
});

test.each(Object.keys(CASES))(
  'the app for %s synthesizes what template prints, and has its warnings and no secret',
  async (name) => {
    const template = await run('template', CASES[name].chart, CASES[name].values, '-n', 'demo');
    expect(template).toMatchObject({ code: 0, stdout: expect.stringContaining('kind: Deployment') });
    expect(streamOf(sources[name])).toBe(template.stdout);
    expect(sources[name].match(/\/\/ Warning: /g)?.length).toBe(template.stderr.match(/^warning: /gm)?.length);
    expect(sources[name] + template.stdout + template.stderr).not.toContain('SECRET-');
  },
);

test('every app compiles under strict', () => {
  const wrong = sources.litmus.replace('namespace:', 'namespaze:');
  expect(compileErrors({ ...sources, wrong })).toEqual([expect.stringMatching(/wrong\.ts.*namespaze/)]);
});

test('a HelmRelease of a wrapper chart gives the same app as its values', async () => {
  const release = {
    apiVersion: 'helm.toolkit.fluxcd.io/v2',
    kind: 'HelmRelease',
    metadata: { name: 'demo', namespace: 'demo' },
    spec: { values: { agent: LITMUS } },
  };
  expect((await run('import', 'litmus-agent', release, '--subchart', 'agent')).stdout).toBe(sources.litmus);
});

test.each([
  ['a warning under --strict', LITMUS, ['--strict']],
  ['a value that template refuses', { ...LITMUS, global: { customLabels: { team: 'no spaces' } } }, []],
])('%s prints no app', async (_, values, flags) => {
  expect(await run('import', 'litmus-agent', values, ...flags)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: /),
  });
});

test("the manual's example is what import prints", async () => {
  const [, values, app] = /```yaml\n([^`]*)```[\s\S]*?```ts\n([\s\S]*?)```/.exec(
    readFileSync(join(ROOT, 'docs', 'import.md'), 'utf8'),
  )!;
  const args = ['import', 'puppet', 'openvox', '-n', 'puppet', '-f', '-', '--flux-version', '2.7'];
  expect((await hookless(args, { stdin: values })).stdout).toBe(app);
});
