import { join } from 'node:path';
import { hookless } from '../../support/cli';
import { ROOT } from '../../support/files';
import { standInHelm } from '../../support/stand-in-helm';
import { program, project } from './support';

const ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } };

/** Each cluster has a config and a chart. */
const fleet = (text: string, helm: string, charts: Record<string, string>) =>
  program(`const { HelmChart } = require(${JSON.stringify(join(ROOT, 'build'))});
for (const [cluster, chart] of Object.entries(${JSON.stringify(charts)})) {
  const app = new GitOpsApp({ cluster });
  shop(app, '${text}', { keepUnused: true });
  const web = new HelmChart(app, 'web', { chart, namespace: 'web', helmExecutable: ${JSON.stringify(helm)} });
  web.object('ServiceAccount', 'web');
  web.object('ServiceAccount', 'web');
  app.synth();
}`);

test("--cluster never calls Helm for another cluster, and leaves that one's files", async () => {
  const dev = standInHelm([ACCOUNT]);
  const main = (text: string) =>
    program(`const { HelmChart } = require(${JSON.stringify(join(ROOT, 'build'))});
const [dev, prod] = ['dev', 'prod'].map((cluster) => new GitOpsApp({ cluster }));
new HelmChart(dev, 'web', { chart: ${JSON.stringify(dev.folder)}, namespace: 'web', helmExecutable: ${JSON.stringify(dev.helm)}, values: { text: '${text}' } });
for (const app of [dev, prod]) { shop(app, '${text}'); app.synth(); }`);
  const { cwd, synth, edit, stored } = project(main('1'));
  const ofDev = () => Object.entries(stored()).filter(([path]) => path.includes('/dev/'));
  expect(await synth()).toMatchObject({ code: 0 });
  const before = { files: ofDev(), calls: dev.lines('calls') };
  expect(before.calls).toContain('template');

  edit(main('2'));
  expect((await synth('--check', '--cluster=prod')).stderr).toContain('`hookless synth --cluster prod`');
  expect(await synth('--cluster=prod')).toMatchObject({ code: 0, stderr: '' });
  expect(await hookless(['graph', '--cluster=prod'], { cwd })).toMatchObject({ code: 0 });
  expect((await synth('--cluster=prd')).stderr).toContain('use one of dev, prod');
  expect({ files: ofDev(), calls: dev.lines('calls') }).toEqual(before);
});

test('broken charts are reported together, by cluster, and do not block a rollback in another', async () => {
  const { helm, folder } = standInHelm([ACCOUNT]);
  const broken = { dev: './gone', test: './lost', prod: folder };
  const { cwd, synth, edit, stored } = project(fleet('1', helm, broken));
  const all = await synth();
  expect(all).toMatchObject({ code: 1, stderr: expect.stringMatching(/error: dev: web[^]*error: test: web/) });
  expect(stored()).toEqual({});

  await synth('--cluster=prod');
  edit(fleet('2', helm, broken));
  await synth('--cluster=prod');
  expect(await hookless(['revisions', 'rollback', 'shop-settings', '--cluster=prod'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('hookless revisions rollback --cluster prod '),
  });
});

test("a constructor's error names the cluster that is being built", async () => {
  const { synth } = project(program("shop(new GitOpsApp({ cluster: 'dev' }), '1', { history: 0 });"));
  expect((await synth()).stderr).toMatch(/^error: dev: shop\/settings: history/);
});
