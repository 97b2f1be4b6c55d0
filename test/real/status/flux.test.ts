// One repository through its commits. Each test seeds a cause, and leaves all live again.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { readFiles, tempDir } from '../../support/files';
import { ref } from '../support/api';
import { waitFor } from '../support/processes';
import { type Site, startSite } from '../support/site';
import { type Store, synthStore } from './store';
import {
  causesOf,
  commitAll,
  guardLabelled,
  refuseLabelled,
  reportIn,
  reportWith,
  statesOf,
  statusIn,
} from './support';

const SOURCE = ref('GitRepository', 'flux-system', 'flux-system');
const dir = tempDir();
let site: Site;
let version: string | undefined;
let store: Store = {};

beforeAll(async () => {
  site = await startSite();
}, 600_000);
afterAll(() => site?.cluster.stop());

const kustomization = (name: string) => ref('Kustomization', 'flux-system', name);
const expectCauses = (causes: string[], args?: string[]) => reportWith(site.cluster, dir, causes, args);

function synth(change: Store = {}) {
  store = { ...store, ...change };
  synthStore(dir, { flux: { path: './dist', version } }, store);
}

async function push(change: Store = {}, without?: RegExp) {
  synth(change);
  const files = Object.entries(readFiles(join(dir, 'dist'))).filter(([path]) => !without?.test(path));
  await site.flux.push(Object.fromEntries(files.map(([path, text]) => [`dist/${path}`, text])), await commitAll(dir));
}

async function deploy(change: Store = {}) {
  await push(change);
  await site.flux.settled();
}

/** The same output, where git cannot help. */
function reportWithoutGit() {
  const copy = tempDir();
  cpSync(join(dir, 'dist'), join(copy, 'dist'), { recursive: true });
  return reportIn(site.cluster, copy);
}

test('an entry that nothing applies is the one cause, and --wait ends once it is applied', async () => {
  await push();
  await expectCauses(['entry-not-applied Kustomization hookless']);

  const waiting = statusIn(site.cluster, dir, ['--timeout=2m']);
  await site.flux.follow();
  const { code, stdout, stderr } = await waiting;
  expect([code, stdout]).toEqual([0, expect.stringContaining('Live: 3 releases.')]);
  expect(stderr).toMatch(/^\[\d+s\] 3 of 3 waves live\n$/m);
});

describe.each([undefined, '2.7'])('with flux.version %s', (fluxVersion) => {
  const tag = fluxVersion ?? 'old';
  beforeAll(() => {
    version = fluxVersion;
    return deploy();
  });

  test('a healthy old version is not live, and a wait is followed into another release', async () => {
    synth({ schema: tag, image: `example.com/web:${tag}` });
    await commitAll(dir);
    const behind = await expectCauses(['source-behind GitRepository flux-system']);
    expect(statesOf(behind)).toMatchObject({ blog: 'live', shop: 'progressing' });
    expect(behind.causes[0].evidence.join('\n')).toContain(`and the output has "example.com/web:${tag}"`);
    expect(causesOf(await reportWithoutGit())).toEqual(['source-differs GitRepository flux-system']);

    const letMigrationRun = site.kubelet.hold(({ metadata }) => metadata.namespace === 'database');
    await push();
    const { causes, releases } = await waitFor('the migration to be the cause', async () => {
      const report = await reportIn(site.cluster, dir, ['shop']);
      return report.causes.length === 1 && report.causes[0].subject?.kind === 'Job' && report;
    });
    const waitsFor = { release: 'database', wave: 99 };
    expect(causes).toMatchObject([{ ...waitsFor, holdsUp: [{ release: 'shop', waitsFor }] }]);
    expect(releases.map(({ name }) => name)).toEqual(['database', 'shop']);
    expect(releases[1].state).toBe('waiting');

    letMigrationRun();
    await site.flux.settled();
    await expectCauses([]);
  });

  test('a suspended Kustomization is the cause for the release that waits for it', async () => {
    await site.cluster.api.patch(kustomization('database-wave-99'), { spec: { suspend: true } });
    await push({ image: `example.com/web:${tag}-next` });
    const { causes } = await expectCauses(['suspended Kustomization database-wave-99'], ['shop']);
    expect(causes[0].fix).toBe('run `flux resume kustomization database-wave-99 -n flux-system`');

    await site.cluster.api.patch(kustomization('database-wave-99'), { spec: { suspend: null } });
    await site.flux.settled();
  });
});

test('an output that is not committed, and a source that is suspended or fails', async () => {
  const { api } = site.cluster;
  synth({ image: 'example.com/web:fetched' });
  await expectCauses(['not-committed GitRepository flux-system']);
  await commitAll(dir);
  await api.patch(SOURCE, { spec: { suspend: true } });
  await expectCauses(['source-suspended GitRepository flux-system']);
  await api.patch(SOURCE, { spec: { suspend: null } });

  const message =
    "failed to checkout: unable to clone 'https://bot:Xk39dkQp71zzRw@git.example.com/infra': authentication required";
  const failure = { type: 'Ready', status: 'False', reason: 'GitOperationFailed', message };
  await api.setStatus(SOURCE, { conditions: [{ ...failure, lastTransitionTime: new Date().toISOString() }] });
  const { causes } = await expectCauses(['source-failing GitRepository flux-system']);
  expect(causes[0].evidence).toEqual([expect.stringContaining('authentication required')]);
  expect(JSON.stringify(causes)).not.toContain('Xk39dkQp71zzRw');

  await api.setStatus(SOURCE, { conditions: null });
  await deploy();
});

test('a refused apply names the object, and so does a webhook that does not answer', async () => {
  await Promise.all([refuseLabelled(site.cluster), guardLabelled(site.cluster)]);
  await push({ labels: { refuse: 'yes' } });
  const refused = await expectCauses(['apply-refused ConfigMap banner']);
  expect(refused.causes[0]).toMatchObject({ release: 'blog', evidence: [expect.stringContaining('not on a Friday')] });

  await push({ labels: { guarded: 'yes' } });
  const silent = await expectCauses(['webhook-unavailable ConfigMap banner']);
  expect(silent.causes[0].evidence.at(-1)).toContain('Service default/guard does not exist');
  await deploy({ labels: undefined });
});

test('an edit or a deletion in the cluster is drift', async () => {
  const edit = [{ op: 'replace', path: '/spec/template/spec/containers/0/image', value: 'example.com/web:hotfix' }];
  await site.cluster.api.patch(ref('Deployment', 'shop', 'web'), edit, { manager: 'kubectl-set' });
  await site.cluster.api.delete(ref('ConfigMap', 'blog', 'banner'));
  const { causes } = await expectCauses(['drift ConfigMap banner', 'drift Deployment web']);
  expect(causes[1].evidence).toEqual([expect.stringMatching(/image is "example.com\/web:hotfix".*set by kubectl-set/)]);
  await deploy({ hasLegacy: true });
});

test('a removal that Flux has not fetched is not live, even without git', async () => {
  synth({ hasLegacy: false });
  const { causes } = await reportWithoutGit();
  expect(causes.map(({ id }) => id)).toEqual(['source-differs']);
  expect(causes[0].evidence).toContain('ConfigMap blog/legacy has left the output, and is not pruned');
  await deploy();
});

test("a Kustomization of the user's own that is missing holds a release up", async () => {
  await push({ shopFlux: { dependsOn: [{ name: 'operators' }] } });
  await expectCauses(['dependency-not-ready Kustomization operators']);
});

test('a release that the output suspends is live until it changes', async () => {
  await deploy({ shopFlux: undefined });
  await deploy({ shopFlux: { suspend: true } });
  const { notes } = await expectCauses([]);
  expect(notes).toEqual(['Kustomization flux-system/shop-wave-99 is suspended, as the output says']);

  await push({ image: 'example.com/web:frozen' });
  const { causes } = await expectCauses(['suspended Kustomization shop-wave-99']);
  expect(causes[0].fix).toContain("the release's flux prop");
  await deploy({ shopFlux: undefined });
});

test('a folder that cannot be built is named', async () => {
  await push({ labels: { built: 'no' } }, /configmap-banner/);
  await expectCauses(['build-failed Kustomization blog-wave-99']);
});
