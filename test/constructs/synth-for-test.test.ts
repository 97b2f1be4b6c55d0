import { join } from 'node:path';
import { App, Chart, Testing } from 'cdk8s';
import { GitOpsApp, type GitOpsAppProps, Release, RevisionedConfigMap, synthForTest } from '../../lib';
import { readFiles, tempDir } from '../support/files';
import { configMap, deployment, job, mounts, object } from '../support/objects';
import { problemsOf, stderrOf } from '../support/synth';

function shopApp(props: GitOpsAppProps = {}, text = 'one') {
  const app = new GitOpsApp(props);
  const shop = new Release(app, 'shop', { namespace: 'shop' });
  const config = new RevisionedConfigMap(shop, 'settings', { name: 'settings', data: { text }, keepPlainName: true });
  deployment(shop, 'web', mounts.config(config.name)).addDependency(job(shop, 'migrate'));
  configMap(new Chart(app, 'legacy', { namespace: 'legacy' }), 'old');
  shop.addWarning({ message: 'look', fix: 'act' });
  app.patch('Deployment', '*', ({ spec }) => void (spec!.replicas = 7));
  app.patch('Kustomization', 'shop-wave-99', ({ spec }) => void (spec.timeout = '9m'));
  return { app, shop };
}

const folders = (dir: string) => ({ outdir: join(dir, 'dist'), lockDir: join(dir, 'lock') });

afterEach(() => delete process.env.CDK8S_OUTDIR);

test('it gives the objects with every patch, their waves, the wiring, plain charts and warnings', () => {
  const result = synthForTest(
    shopApp({ argoCd: { repoURL: 'https://example.com/infra.git', hasSyncTimeout: true } }).app,
  );
  expect(result.object('Deployment', 'web').spec!.replicas).toBe(7);
  expect(result.waveOf('Job', 'migrate')).toBeLessThan(result.waveOf('Deployment', 'web'));
  expect(result.object('Kustomization', 'shop-wave-99').spec.timeout).toBe('9m');
  expect(new Set(result.wiring.map(({ kind }) => kind))).toEqual(new Set(['Kustomization', 'Application']));
  expect(result.objects[0].metadata).toEqual({ name: 'old', namespace: 'legacy' });
  expect(result.object('ConfigMap', 'settings').metadata.name).toMatch(/^settings-[0-9a-f]{10}$/);
  expect(result.warnings).toMatchObject([{ place: 'shop', message: 'look' }]);
});

test('its files are those that synth then writes, and it writes and prints nothing itself', () => {
  const dir = tempDir();
  const { app } = shopApp(folders(dir));
  let files;
  expect(stderrOf(() => ({ files } = synthForTest(app)))).toBe('');
  expect(readFiles(dir)).toEqual({});
  stderrOf(() => app.synth());
  expect(readFiles(join(dir, 'dist'))).toMatchObject(Object.fromEntries(files));
});

test("it ignores the app's lock, and only reads one that it is given", () => {
  const dir = tempDir();
  const props = { ...folders(dir), cluster: 'eu' };
  stderrOf(() => shopApp(props).app.synth());
  const before = readFiles(dir);
  const revisions = (lockDir?: string) => {
    const result = synthForTest(shopApp(props, 'two').app, { lockDir });
    expect(result.object('ConfigMap', 'settings').data).toEqual({ text: 'two' });
    return result.objects.filter(({ metadata }) => metadata.name.startsWith('settings-'));
  };
  expect([revisions().length, revisions(props.lockDir).length]).toEqual([1, 2]);
  expect(readFiles(dir)).toEqual(before);
});

test.each(['elsewhere', '.', '/tmp/scratch'])('CDK8S_OUTDIR=%s changes nothing', (outdir) => {
  const filesOf = () => [{}, { outdir: 'deploy' }].map((props) => synthForTest(shopApp(props).app).files);
  const expected = filesOf();
  process.env.CDK8S_OUTDIR = outdir;
  expect(filesOf()).toEqual(expected);
});

test("synth itself still refuses an output outside the CLI's folder", () => {
  const dir = tempDir();
  process.env.CDK8S_OUTDIR = join(dir, 'other');
  expect(problemsOf(() => shopApp(folders(dir)).app.synth())).toMatchObject([{ place: 'outdir' }]);
  expect(readFiles(dir)).toEqual({});
});

test('it refuses what synth would', () => {
  const { app, shop } = shopApp();
  deployment(shop, 'worker', mounts.config('setings'));
  expect(problemsOf(() => synthForTest(app))).toMatchObject([{ rule: 'missing-reference' }]);
});

test.each<[string, (app: GitOpsApp) => unknown]>([
  ['there is no lock', (app) => synthForTest(app, { lockDir: 'no-such-lock' })],
  ['did you mean "lockDir"', (app) => synthForTest(app, { lockdir: 'a' } as any)],
  ['no GitOpsApp', () => synthForTest(new App() as any)],
  ['did you mean "web"', (app) => synthForTest(app).object('Deployment', 'webb')],
  ['is in no wave', (app) => synthForTest(app).waveOf('ConfigMap', 'old')],
  [
    'give its namespace',
    (app) => {
      object(new Release(app, 'other', { namespace: 'other' }), 'v1', 'ConfigMap', 'settings');
      synthForTest(app).object('ConfigMap', 'settings');
    },
  ],
])('a mistake in the test is named: %s', (text, use) => {
  expect(() => use(shopApp().app)).toThrow(text);
});

test("cdk8s's Testing.synth of a release has the app's patches too", () => {
  let objects;
  stderrOf(() => (objects = Testing.synth(shopApp().shop)));
  expect(objects.find(({ kind }) => kind === 'Deployment').spec.replicas).toBe(7);
});
