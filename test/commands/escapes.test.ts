import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { COMMANDS } from '../../lib/cli/commands';
import { hookless } from '../support/cli';
import { ROOT, tempDir } from '../support/files';
import { deployment, object } from './plan/support';

/** Kubernetes allows both in the name of a Role. Synth refuses the first, so the second goes further. */
const CONTROLS = 'odd\x1b[2J\x9b\r\n::forged';
const REVERSING = 'odd\u202egnp';
const RAW = /[^\P{Cc}\n\t]|\u202e|^\s*::forged/mu;
const ESCAPED = /odd(?:\\u001b|\\0033|\\u202e|\\0342)/;

const stream = (...objects: object[]) =>
  objects.map((item) => JSON.stringify(item).replace('\x9b', '\\u009b')).join('\n---\n');
const role = (name: string, annotations = {}) =>
  object('rbac.authorization.k8s.io/v1', 'Role', name, { metadata: { annotations }, rules: [] });

function project(name: string) {
  const hook = role(name, { 'helm.sh/hook': 'pre-delete' });
  const dir = tempDir({
    'bin/kubectl': `#!${process.execPath}
      const name = ${JSON.stringify(name)};
      const answers = { config: 'prod', 'api-resources': 'roles rbac.authorization.k8s.io/v1 true Role' };
      if (process.argv.includes('--context=silent') && process.argv[2] !== 'config') delete answers['api-resources'];
      if (answers[process.argv[2]]) console.log(answers[process.argv[2]]);
      else process.exitCode = 1;
      console.error('the server says', name);`,
    'hook.yaml': stream(deployment('web'), hook),
    'twice.yaml': stream(role(name), role(name)),
    'old/all.yaml': stream(deployment('web'), role(name), {
      ...role(name),
      apiVersion: 'v1',
      kind: 'PersistentVolume',
    }),
    'new/all.yaml': stream(deployment('web')),
    'values.yaml': stream({ [name]: 1 }),
    'cdk8s.yaml': 'app: node main.js\n',
    'main.js': `const { GitOpsApp, Manifest, Release } = require(${JSON.stringify(join(ROOT, 'build'))});
      const app = new GitOpsApp();
      const shop = new Release(app, 'shop', { namespace: 'shop' });
      for (const id of process.env.IDS.split(',')) new Manifest(shop, id, ${JSON.stringify(role(name))});
      app.synth();`,
  });
  chmodSync(join(dir, 'bin/kubectl'), 0o755);
  return dir;
}

/** Command lines that show the name. NAME stands for it; `synth` gets it twice, so that it has something to say. */
const RUNS: Record<string, string[]> = {
  init: ['NAME --from file:library.tgz'],
  synth: ['', '--cluster NAME'],
  plan: ['text', 'markdown', 'json'].map((format) => `--from old --to new --format ${format}`),
  status: ['', '--format json', '--timeout 1s', '--context silent', 'NAME'].map((run) => `--output old ${run}`),
  revisions: ['list --lock-dir NAME'],
  graph: ['--format text'],
  adopt: ['text', 'json'].map((format) => `shop old/all.yaml -n shop --to new/all.yaml --format ${format}`),
  template: ['a litmus-agent -f values.yaml', 'a NAME'],
  check: ['text', 'json', 'github'].map((format) => `hook.yaml --format ${format}`),
  import: ['a litmus-agent -f values.yaml'],
  unhook: ['hook.yaml', 'twice.yaml', 'hook.yaml --output-dir out --name shop', 'NAME', 'hook.yaml --phase NAME'],
};

test('every command is tried', () => {
  expect(Object.keys(RUNS).sort()).toEqual(Object.keys(COMMANDS).sort());
});

describe.each([
  ['control characters', CONTROLS],
  ['a reversal of direction', REVERSING],
])('a name with %s is escaped', (_, name) => {
  const lines = Object.entries(RUNS).flatMap(([command, runs]) => runs.map((run) => `${command} ${run}`.trim()));

  test.each(lines)('by %s', async (line) => {
    const args = line.split(' ').map((word) => (word === 'NAME' ? name : word));
    const cwd = project(name);
    const env = { IDS: args[0] === 'synth' ? 'a,b' : 'a', PATH: [join(cwd, 'bin'), process.env.PATH].join(delimiter) };
    const { stdout, stderr } = await hookless(args, { cwd, env });
    expect(stdout + stderr).not.toMatch(RAW);
    expect(stdout + stderr).toMatch(ESCAPED);
  });
});

test('the YAML on stdout escapes a reversal of direction too', async () => {
  const { stdout } = await hookless(['unhook', 'role.yaml'], {
    cwd: tempDir({ 'role.yaml': stream(role(REVERSING)) }),
  });
  expect(stdout).toContain('name: "odd\\u202egnp"');
});
