// A chart whose pre-install Job needs ordinary objects, with real Helm and a real API server.
import { join } from 'node:path';
import { HelmChart, type HelmChartProps } from '../../../lib';
import { toStream } from '../../../lib/output/stream';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { find, newApp, objectsOf, problemsOf } from '../../support/synth';
import { ref } from '../support/api';
import { attempt, run } from '../support/processes';
import { type Site, startSite } from '../support/site';
import { tool } from '../support/tools';

const CHART = join(__dirname, 'chart');
let helm: string;
beforeAll(() => {
  helm = tool('helm');
}, 600_000);

const template = (...flags: string[]) =>
  run(helm, ['template', 'shop', CHART, '-n', 'shop', '--include-crds', ...flags]);

describe('HelmChart', () => {
  const appWith = (props: Partial<HelmChartProps>) => {
    const app = newApp();
    new HelmChart(app, 'shop', {
      chart: CHART,
      namespace: 'shop',
      helmExecutable: helm,
      secrets: { 'shop-login': 'existing' },
      ...props,
    });
    return app;
  };

  test('gives the same objects as the command', async () => {
    const file = join(tempDir({ 'a,"b".yaml': 'tag: "2"\ngreeting: overridden\n' }), 'a,"b".yaml');
    const app = appWith({ valuesFiles: [file], values: { greeting: 'no, $(really)' }, revisions: ['shop-settings'] });
    const stdin = await template('--set-string', 'tag=2', '--set-literal', 'greeting=no, $(really)');
    const flags = [
      '-n',
      'shop',
      '--existing-secret',
      'shop-login',
      '--revision',
      'shop-settings',
      '--create-namespace',
    ];
    expect(toStream(app.preview().synthesis)).toBe((await hookless(['unhook', '-', ...flags], { stdin })).stdout);
    expect(find(objectsOf(app), 'ConfigMap', 'shop-settings').data).toEqual({ GREETING: 'no, $(really)' });
  });

  test('reports the fields that the chart makes at random', () => {
    expect(
      problemsOf(() => objectsOf(appWith({ values: { randomId: true }, secrets: { 'shop-login': 'keep' } })))
        .map(({ message }) => message)
        .sort(),
    ).toEqual([
      'ConfigMap shop/shop-settings differs between two renders at data.ID',
      'Secret shop/shop-login differs between two renders at stringData.password',
    ]);
  });

  test("passes on Helm's own error", () => {
    expect(problemsOf(() => objectsOf(appWith({ kubeVersion: 'newest' })))).toMatchObject([
      { place: 'shop', message: expect.stringMatching(/helm template failed.*newest/s) },
    ]);
  });
});

describe('on an empty cluster', () => {
  let site: Site;
  beforeAll(async () => {
    site = await startSite({ provider: () => ({ password: 'from-the-provider' }) });
  }, 600_000);
  afterAll(() => site?.cluster.stop());

  test('Helm itself hangs, as check says it will', async () => {
    const flags = ['-n', 'helm', '--create-namespace', '--kubeconfig', site.cluster.kubeconfig, '--timeout', '2s'];
    expect((await attempt(helm, ['install', 'shop', CHART, ...flags])).stderr).toMatch(/failed pre-install/);
    expect((await hookless(['check', '-'], { stdin: await template() })).stdout).toMatch(
      /^error: .*the first install hangs \[hook-needs\]/,
    );
  });

  test('unhooked, it installs in order under Flux, and an upgrade runs the hooks again and keeps the claim', async () => {
    const cwd = tempDir();
    const commit = async (...values: string[]) => {
      const flags = [
        '-n',
        'shop',
        '--output-dir',
        'shop',
        '--external-secret',
        'shop-login',
        '--secret-store',
        'ClusterSecretStore/vault',
      ];
      expect(await hookless(['unhook', '-', ...flags], { cwd, stdin: await template(...values) })).toMatchObject({
        code: 0,
      });
      await site.flux.push(readFiles(cwd));
    };
    const started = () =>
      site.kubelet.started
        .filter(({ metadata }) => metadata.namespace === 'shop')
        .map(({ metadata }) => metadata.labels?.app);
    const claimUid = async () =>
      (await site.cluster.api.get(ref('PersistentVolumeClaim', 'shop', 'shop-data'))).metadata.uid;

    await commit();
    await site.flux.follow('./shop');
    await site.flux.settled();
    expect(started()).toEqual(['migrate', 'web', 'announce']);
    const uid = await claimUid();

    await commit();
    await site.flux.settled();
    expect(started()).toHaveLength(3);

    await commit('--set-string', 'tag=2');
    await site.flux.settled();
    expect(started().slice(3)).toEqual(['migrate', 'web', 'announce']);
    expect(await claimUid()).toBe(uid);
    expect(await site.cluster.api.list(ref('Job', 'shop'))).toHaveLength(2);
  });
});
