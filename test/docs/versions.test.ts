import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LITMUS_VERSION } from '../../lib/charts/litmus-agent/images';
import { starterFor } from '../../lib/commands/init/starter';
import { fluxVersionFault, hasReadyExpr } from '../../lib/output/flux/version';
import { TOOLS } from '../real/support/tools';
import { ROOT, tempDir } from '../support/files';
import { PAGES } from './pages';

const page = PAGES['docs/versions.md'];
const readJson = (path: string) => JSON.parse(readFileSync(join(ROOT, path), 'utf8'));
const own = readJson('package.json');

function rowOf(name: string) {
  const row = page.split('\n').find((line) => line.replaceAll('`', '').startsWith(`| ${name} |`));
  const [, oldest, tested, notes] = row!.slice(2).split(' | ');
  return { oldest, tested, notes };
}

const minorBefore = (version: string) => version.replace(/\d+$/, (minor) => String(Number(minor) - 1));

test.each([
  ['Kubernetes', 'kube-apiserver'],
  ['Flux', 'flux'],
  ['Argo CD', 'argocd'],
  ['Helm', 'helm'],
] as const)('the tested %s is the one that the tests install', (name, program) => {
  expect(rowOf(name).tested).toBe(TOOLS[program].conda.split('=')[1]);
});

test('the oldest Flux is the first that synth accepts', () => {
  const { oldest } = rowOf('Flux');
  expect(fluxVersionFault(oldest)).toBeUndefined();
  expect(fluxVersionFault(minorBefore(oldest))).toBeDefined();
});

test('the Flux that skips unchanged waves is the first that gets that wiring', () => {
  const [, version] = /Skipping unchanged waves.*?\| Flux ([\d.]+),/.exec(page)!;
  expect([hasReadyExpr(minorBefore(version)), hasReadyExpr(version)]).toEqual([false, true]);
});

test('Node and the peers are those of package.json and its lock', () => {
  expect(own.engines.node).toBe(`>= ${rowOf('Node.js').oldest}`);
  const { packages } = readJson('package-lock.json');
  for (const [peer, range] of Object.entries(own.peerDependencies)) {
    const { oldest, tested } = rowOf(peer);
    expect([`^${oldest}`, tested]).toEqual([range, packages[`node_modules/${peer}`].version]);
  }
});

test('cdk8s-plus is what the tests and init install', () => {
  const plusIn = (dependencies: object) => Object.keys(dependencies).filter((name) => name.startsWith('cdk8s-plus-'));
  const { tested, notes } = rowOf('cdk8s-plus');
  expect(tested.split(', ').map((number) => `cdk8s-plus-${number}`)).toEqual(plusIn(own.devDependencies));
  const starter = JSON.parse(starterFor(tempDir(), () => '1.0.0').files.get('package.json')!);
  expect(notes.match(/cdk8s-plus-\d+/g)).toEqual(plusIn(starter.dependencies));
});

test("Litmus is the agent's default", () => {
  expect(page).toContain(`| Litmus ${LITMUS_VERSION} |`);
});
