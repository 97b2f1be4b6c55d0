// The package as users get it, in empty projects outside the checkout. npm needs its registry for this.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readFiles, ROOT, tempDir, writeFiles } from '../../support/files';
import { attempt, run } from '../support/processes';
import { tool } from '../support/tools';

const own = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const PROGRAM = readFileSync(join(__dirname, 'three-systems.ts.txt'), 'utf8');
const CDK8S = join(ROOT, 'node_modules', '.bin', 'cdk8s');
const MINUTES = 600_000;

// Without the checkout's programs and settings, which npm passes on to what it runs.
const env = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((name) => /^npm_(?:package|lifecycle|config_local_prefix)/.test(name))
      .map((name) => [name, undefined]),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((folder) => !folder.startsWith(ROOT))
    .join(':'),
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_prefer_offline: 'true',
};
const npm = (cwd: string, ...args: string[]) => run('npm', args, { cwd, env });
const bin = (cwd: string, name: string, ...args: string[]) =>
  run(join(cwd, 'node_modules', '.bin', name), args, { cwd, env });
const git = (cwd: string, ...args: string[]) =>
  run(tool('git'), ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd });

async function commitAll(cwd: string) {
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    ['commit', '--quiet', '--message', 'Start'],
  ])
    await git(cwd, ...args);
}

function plusPackagesOf(cwd: string) {
  const { packages } = JSON.parse(readFileSync(join(cwd, 'package-lock.json'), 'utf8'));
  return Object.keys(packages).flatMap((path) => /cdk8s-plus-\d+$/.exec(path) ?? []);
}

const clone = tempDir();
let tarball: string;

beforeAll(async () => {
  const paths = (await git(ROOT, 'ls-files', '--cached', '--others', '--exclude-standard', '-z')).split('\0');
  for (const path of paths.filter((file) => file !== '' && existsSync(join(ROOT, file)))) {
    mkdirSync(dirname(join(clone, path)), { recursive: true });
    cpSync(join(ROOT, path), join(clone, path));
  }
  await commitAll(clone);
  symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
  tarball = join(clone, (await npm(clone, 'pack', '--silent')).trim().split('\n').at(-1)!);
}, MINUTES);

test('the tarball holds compiled code and the manual, and no source, test or example', async () => {
  const paths = (await run(tool('tar'), ['-tzf', tarball]))
    .trim()
    .split('\n')
    .map((path) => path.replace('package/', ''));
  expect([...new Set(paths.map((path) => path.split('/')[0]))].sort()).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'README.md',
    'build',
    'docs',
    'package.json',
  ]);
  expect(paths.filter((path) => /(?<!\.d)\.ts$|\.map$|\.test\.(?!ts\.txt$)/.test(path))).toEqual([]);
});

describe.each([
  ['the tarball', 'cdk8s-plus-34', () => tarball],
  ['a git URL', 'cdk8s-plus-28', () => `git+${pathToFileURL(clone)}`],
])('from %s, with %s', (origin, plus, source) => {
  const program = PROGRAM.replace('cdk8s-plus-N', plus);
  const cwd = tempDir({
    'package.json': '{ "private": true, "jest": { "preset": "ts-jest", "roots": ["test"] } }',
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        module: 'nodenext',
        target: 'es2022',
        strict: true,
        types: ['node'],
        rootDir: '.',
        outDir: 'out',
      },
      files: ['commonjs.cts', 'esm.mts'],
    }),
    'commonjs.cts': program,
    'esm.mts': program,
    'test/app.test.ts': `/// <reference types="jest" />
import { GitOpsApp, PuppetStack, synthForTest } from 'cdk8s-hookless';
test('it renders', () => {
  const app = new GitOpsApp({ lockDir: 'no-lock' });
  new PuppetStack(app, 'puppet', { namespace: 'puppet' });
  expect(app.synthYaml()).toContain('kind: StatefulSet');
  expect(synthForTest(app).object('Kustomization', 'hookless').spec.prune).toBe(true);
});`,
  });

  beforeAll(async () => {
    const tools = [plus, 'typescript', '@types/node', 'jest', 'ts-jest', '@types/jest'].map(
      (name) => `${name}@${own.devDependencies[name]}`,
    );
    await npm(cwd, 'install', source(), ...tools);
    // Without skipLibCheck, so that our declarations are checked too.
    await bin(cwd, 'tsc');
  }, MINUTES);

  test('no other cdk8s-plus comes with it', () => {
    expect(plusPackagesOf(cwd)).toEqual([plus]);
  });

  test.each(['commonjs.cjs', 'esm.mjs'])('cdk8s synth runs %s, which gives all three systems', async (file) => {
    rmSync(join(cwd, 'hookless-lock'), { recursive: true, force: true });
    await run(CDK8S, ['synth', '--no-check-upgrade', '--app', `node out/${file}`], { cwd, env });
    const names = Object.keys(readFiles(join(cwd, 'dist', 'releases'))).join('\n');
    expect(names).toMatch(/^litmus-agent\/.*configmap-litmus-agent-registrar-program-/m);
    expect(names).toMatch(/^puppetserver\/.*deployment-puppetserver-puppetserver-master/m);
    expect(names).toMatch(/^shop\/.*configmap-shop-settings-[0-9a-f]{10}/m);
    expect(Object.values(readFiles(join(cwd, 'dist/releases/shop'))).join()).toMatch(
      /secretKeyRef:\s+key: user\s+name: shop-login/,
    );
  });

  test('ts-jest imports it', async () => {
    expect(await attempt(join(cwd, 'node_modules', '.bin', 'jest'), [], { cwd, env })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('1 passed'),
    });
  });

  test('the CLI runs', async () => {
    expect(await bin(cwd, 'hookless', '--version')).toBe(`${own.version}\n`);
    expect(
      await bin(cwd, 'hookless', 'template', 'puppet', 'openvox', '--set', 'puppetdb.resources.limits.cpu=2'),
    ).toContain('kind: StatefulSet');
  });

  if (origin === 'the tarball') {
    test(
      'hookless init starts a repository that installs, synthesizes, checks and plans by itself',
      async () => {
        const infra = tempDir();
        await bin(cwd, 'hookless', 'init', infra);
        expect(readdirSync(join(infra, 'vendor'))).toEqual([`${own.name}-${own.version}.tgz`]);
        await npm(infra, 'install');
        expect(plusPackagesOf(infra)).toEqual(['cdk8s-plus-34']);
        await npm(infra, 'test');
        await npm(infra, 'run', 'synth');
        await npm(infra, 'run', 'check');
        await commitAll(infra);

        writeFiles(infra, { 'main.ts': readFileSync(join(infra, 'main.ts'), 'utf8').replace('Hello', 'Goodbye') });
        expect(await npm(infra, 'run', 'plan')).toContain('-> "<h1>Goodbye</h1>"');
      },
      MINUTES,
    );
  }
});
