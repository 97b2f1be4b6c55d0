import { readRendered } from '../../lib/manifest/read/rendered';
import { hookless } from '../support/cli';
import { podTemplate } from '../support/objects';
import { find, waveOf } from '../support/synth';

const workload = (apiVersion: string, kind: string, name: string) => ({
  apiVersion,
  kind,
  metadata: { name },
  spec: { template: podTemplate(name) },
});
const CHART = [
  workload('apps/v1', 'Deployment', 'web'),
  workload('apps/v1', 'Deployment', 'web-cache'),
  workload('batch/v1', 'Job', 'migrate'),
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'coal' } },
  { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'boiler' }, spec: { fuel: 'coal' } },
]
  .map((object) => JSON.stringify(object))
  .join('\n---\n');

const unhook = (...flags: string[]) => hookless(['unhook', '-', '-n', 'shop', ...flags], { stdin: CHART });

function waveIn(stdout: string, kind: string, name: string) {
  const objects = readRendered(stdout, 'stdout').map(({ object }) => object);
  return waveOf(find(objects, kind, name));
}

test('adds dependencies, by any spelling of a name', async () => {
  const { stdout } = await unhook(
    '--add-dependency',
    'deployment/web*=Deployment/web-cache, Deployment.apps/shop/web-cache=Job/migrate',
  );
  expect(waveIn(stdout, 'Deployment', 'web')).toBe(99);
  expect(waveIn(stdout, 'Deployment', 'web-cache')).toBe(98);
  expect(waveIn(stdout, 'Job', 'migrate')).toBe(97);
});

test('drops an inferred one', async () => {
  const early = ['--add-dependency', 'Deployment/web=Widget/boiler'];
  expect(waveIn((await unhook(...early)).stdout, 'ConfigMap', 'coal')).toBe(98);
  const { stdout, stderr } = await unhook(...early, '--drop-dependency', 'Widget/boiler=ConfigMap/coal');
  expect(waveIn(stdout, 'ConfigMap', 'coal')).toBe(99);
  expect(stderr).not.toContain('--drop-dependency');
});

test.each([
  ['--add-dependency', 'Deployment/wep=Job/migrate', 1, /no Deployment called "wep"[^]*did you mean "web"/],
  ['--drop-dependency', 'Widgit/boiler=ConfigMap/coal', 1, /no object of the kind "Widgit"[^]*did you mean "Widget"/],
  ['--add-dependency', 'Deployment/blog/web=Job/migrate', 1, /no Deployment called "blog\/web"[^]*shop\/web/],
  ['--add-dependency', 'Job/migrate=Job/migrate', 1, /nothing can wait for itself/],
  ['--add-dependency', 'Job/migrate=Deployment/web,Deployment/web=Job/migrate', 1, /a dependency cycle/],
  ['--add-dependency', 'web=migrate', 2, /Write KIND\/NAME=KIND\/NAME/],
  ['--drop-dependency', 'Deployment/web', 2, /Write KIND\/NAME=KIND\/NAME/],
])('refuses %s %s', async (flag, value, code, message) => {
  expect(await unhook(flag, value)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
});

test('template takes them for a built-in chart too', async () => {
  const flags = ['template', 'puppet', 'openvox', '-n', 'puppet', '--add-dependency'];
  const { stdout, stderr } = await hookless([...flags, 'Deployment/*=ConfigMap/*']);
  const objects = readRendered(stdout, 'stdout').map(({ object }) => object);
  const wavesOf = (kind: string) => objects.filter((object) => object.kind === kind).map(waveOf);
  expect(stderr).not.toContain('error');
  expect(wavesOf('ConfigMap')).not.toEqual([]);
  expect(Math.max(...wavesOf('ConfigMap'))).toBeLessThan(Math.min(...wavesOf('Deployment')));
  expect((await hookless([...flags, 'Deployment/nope=ConfigMap/*'])).stderr).toContain('no Deployment called');
});
