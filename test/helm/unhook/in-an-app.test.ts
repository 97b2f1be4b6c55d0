// What only an app has: several releases, and configure().
import { configure, type GitOpsApp, handOver, HelmChart, type HelmChartProps, Manifest, Release } from '../../../lib';
import { readManifests } from '../../../lib/manifest/read/manifests';
import { tempDir } from '../../support/files';
import { deployment, hook, job } from '../../support/manifests';
import { standInHelm } from '../../support/stand-in-helm';
import { newApp, objectsOf, stderrOf } from '../../support/synth';

const { helm, folder } = standInHelm([
  deployment('web'),
  hook('post-install', job('restore')),
  hook('test', job('smoke')),
]);
const addChart = (app: GitOpsApp, id: string, props: Partial<HelmChartProps> = {}) =>
  new HelmChart(app, id, { chart: folder, namespace: 'shop', helmExecutable: helm, ...props });
const jobsOf = (app: GitOpsApp) =>
  objectsOf(app)
    .filter(({ kind }) => kind === 'Job')
    .map(({ metadata }) => metadata.name);

test('a dependent release waits for the workloads, and not for the tests', () => {
  const app = newApp();
  const shop = addChart(app, 'shop', { installed: true, keepTests: true });
  const reports = new Release(app, 'reports', { namespace: 'reports' });
  new Manifest(reports, 'web', deployment('reports'));
  reports.node.addDependency(shop);

  const { files } = app.preview();
  const dependsOn = (name: string) => {
    const [{ object }] = readManifests(files.get(`flux/waves/${name}.yaml`)!, name);
    return (object as any).spec.dependsOn.map((other: any) => other.name);
  };
  expect([...files.keys()].filter((path) => /shop\/wave-99\/(?!kust)/.test(path))).toEqual([
    expect.stringContaining('job-smoke'),
  ]);
  expect(dependsOn('shop-wave-99')).toContain('shop-wave-98');
  expect(dependsOn('reports-wave-99').filter((name: string) => name.startsWith('shop-'))).toEqual(['shop-wave-98']);
});

test('a release under a new name is not installed again', () => {
  const dir = tempDir();
  const first = newApp({ dir });
  handOver(addChart(first, 'shop'));
  expect(jobsOf(first)).toEqual(['restore']);
  stderrOf(() => first.synth());

  const renamed = newApp({ dir });
  addChart(renamed, 'store');
  renamed.removeRelease('shop', 'orphan');
  expect(jobsOf(renamed)).toEqual([]);
});

test("configure's rerunToken is a request, and a patch of a workload is an upgrade", () => {
  const dir = tempDir();
  const synth = (edit: (app: GitOpsApp, chart: HelmChart) => void) => {
    const app = newApp({ dir });
    edit(app, addChart(app, 'shop'));
    const jobs = jobsOf(app);
    stderrOf(() => app.synth());
    return jobs;
  };
  expect(synth(() => undefined)).toEqual(['restore']);
  const patch = (app: GitOpsApp) =>
    app.patch('Deployment', 'web', (web: any) => void (web.spec.template.spec.containers[0].image = 'web:2'));
  expect(synth(patch)).toEqual([]);
  expect(synth((_, chart) => configure(chart.object('Job', 'restore'), { rerunToken: 'a' }))).toEqual([
    expect.stringMatching(/^restore-/),
  ]);
});
