// States that are slow or hard to reach under the real controller. The cluster starts as Flux leaves it when all is live.
import { join } from 'node:path';
import { Chart } from 'cdk8s';
import { type GitOpsApp, type GitOpsAppProps, Release } from '../../../lib';
import type { Commits } from '../../../lib/commands/status/commits';
import { type Question, takeLook } from '../../../lib/commands/status/look';
import { buildReport } from '../../../lib/commands/status/report/build';
import { toText } from '../../../lib/commands/status/report/text';
import { SourceApp } from '../../../lib/commands/status/source-app';
import { ClusterOutput } from '../../../lib/commands/status/stages';
import { logicalName } from '../../../lib/manifest/logical-name';
import { versionOnDisk } from '../../../lib/workspace/read-output';
import { ROOT, tempDir } from '../../support/files';
import { configMap, job, object } from '../../support/objects';
import { newApp, stderrOf } from '../../support/synth';
import { RecordedView } from './causes/recorded-view';

const OURS = 'main@sha1:' + 'a'.repeat(40);
const THEIRS = 'main@sha1:' + 'b'.repeat(40);
const READY = { type: 'Ready', status: 'True' };

/** What the controllers report once all is well, by kind. */
const HEALTHY = {
  Kustomization: () => ({ conditions: [READY], lastAppliedRevision: OURS, lastAttemptedRevision: OURS }),
  Job: () => ({ conditions: [{ type: 'Complete', status: 'True' }] }),
  PersistentVolumeClaim: () => ({ phase: 'Bound' }),
  CustomResourceDefinition: () => ({ conditions: [{ type: 'Established', status: 'True' }] }),
  Deployment: ({ replicas = 1 }) => ({
    replicas,
    updatedReplicas: replicas,
    availableReplicas: replicas,
    conditions: [{ type: 'Available', status: 'True' }],
  }),
};

const commits = {
  compare: (revision?: string) => ({ [OURS]: 'same', [THEIRS]: 'differs' })[revision ?? ''] ?? 'unknown',
  isUncommitted: () => false,
  isBeforeHead: () => false,
} as unknown as Commits;

function outputIn(dir: string) {
  return ClusterOutput.choose(versionOnDisk(join(dir, 'dist'), dir), join(dir, 'dist'), undefined);
}

function outputOf(props: GitOpsAppProps = {}, add: (blog: Release, app: GitOpsApp) => unknown = () => {}) {
  const dir = tempDir();
  const app = newApp({ dir, ...props, flux: { path: './dist', ...(props.flux as object) } });
  const blog = new Release(app, 'blog', { namespace: 'blog', createNamespace: false });
  configMap(blog, 'banner', { text: 'new' });
  add(blog, app);
  stderrOf(() => app.synth());
  return outputIn(dir);
}

const BLOG = outputOf();

class Site {
  public objects: any[];

  public constructor(private readonly output = BLOG) {
    const entries = [...output.snapshot.files.keys()].flatMap((file) => output.snapshot.entriesIn(file));
    this.objects = entries.map(({ object: wanted }) => {
      const live: any = structuredClone(wanted);
      live.metadata.generation = 1;
      live.status = { observedGeneration: 1, ...HEALTHY[live.kind]?.(live.spec) };
      return live;
    });
    const { kind, name } = this.one('hookless').spec.sourceRef;
    this.objects.push({
      apiVersion: 'source.toolkit.fluxcd.io/v1',
      kind,
      metadata: { name, namespace: 'flux-system' },
      status: { artifact: { revision: OURS } },
    });
  }

  public one(name: string) {
    return this.objects.find((each) => logicalName(each) === name);
  }

  public remove(name: string) {
    this.objects = this.objects.filter((each) => logicalName(each) !== name);
  }

  public moveTo(revision: string) {
    this.one('flux-system').status.artifact.revision = revision;
    for (const { status } of this.objects.filter(({ kind }) => kind === 'Kustomization')) {
      Object.assign(status, { lastAppliedRevision: revision, lastAttemptedRevision: revision });
    }
  }

  public fail(reason: string, message: string) {
    this.one('blog-wave-99').status.conditions = [{ ...READY, status: 'False', reason, message }];
  }

  public async report({ output = this.output, flags = [], engine }: Partial<Question> & { flags?: string[] } = {}) {
    const connection = { context: 'test', flags, open: async () => new RecordedView(this.objects) as any };
    const look = await takeLook({ output, wanted: output.stages, commits, connection, engine });
    const report = buildReport(look, output, SourceApp.NOT_RUN);
    return { ...report, ids: report.causes.map(({ id }) => id) };
  }
}

test('an output of the first release is live', async () => {
  const { live, engine, releases } = await new Site(outputIn(join(ROOT, 'test/compatibility/format-1'))).report();
  expect([live, engine, releases.map(({ waves }) => waves.length)]).toEqual([true, 'flux', [1, 3]]);
});

test('a source that does not exist', async () => {
  const site = new Site();
  site.remove('flux-system');
  expect((await site.report()).ids).toEqual(['source-missing']);
});

test("a commit that is not in the checkout's history", async () => {
  const site = new Site();
  site.moveTo(THEIRS);
  site.one('banner').data.text = 'theirs';
  expect((await site.report()).ids).toEqual(['other-commit']);
});

test('an OCI artifact is judged by the objects', async () => {
  const site = new Site(outputOf({ flux: { sourceRef: { kind: 'OCIRepository', name: 'flux-system' } } }));
  site.moveTo(`latest@sha256:${'c'.repeat(64)}`);
  expect((await site.report()).live).toBe(true);
  site.one('banner').data.text = 'old';
  const fix = expect.stringContaining('flux reconcile source oci flux-system -n flux-system');
  expect((await site.report()).causes).toMatchObject([{ id: 'source-differs', fix }]);
});

test('an ExternalArtifact gets no command that flux lacks', async () => {
  const site = new Site(outputOf({ flux: { sourceRef: { kind: 'ExternalArtifact', name: 'flux-system' } } }));
  site.moveTo(`latest@sha256:${'c'.repeat(64)}`);
  site.one('banner').data.text = 'old';
  expect((await site.report()).causes).toMatchObject([{ fix: 'if yours is newer, push it, then wait; if not, pull' }]);
  site.one('flux-system').status.conditions = [{ ...READY, status: 'False' }];
  const fix = 'read the log of the controller that makes it';
  expect((await site.report()).causes).toMatchObject([{ id: 'source-failing', fix }]);
});

test('an orphaned release has nothing to apply', async () => {
  const dir = tempDir();
  const synth = (build: (app: GitOpsApp) => unknown) => {
    const app = newApp({ dir, flux: { path: './dist' } });
    build(app);
    stderrOf(() => app.synth());
  };
  synth((app) => configMap(new Release(app, 'blog', { namespace: 'blog', createNamespace: false }), 'banner', {}));
  synth((app) => app.removeRelease('blog', 'orphan'));
  const text = toText(await new Site(outputIn(dir)).report(), false);
  expect(text).toContain('Live: there is nothing to apply or to prune.');
});

test.each([
  ['PruneFailed', 'delete failed, errors: ConfigMap/blog/old delete failed: denied', ['prune-failed']],
  ['AccessDenied', 'cross-namespace references have been blocked', ['engine-failed']],
  ['HealthCheckFailed', 'health check failed after 5m0s: timeout waiting', ['engine-unhealthy']],
  ['HealthCheckCanceled', 'New reconciliation triggered by GitRepository/flux-system/flux-system', []],
])('the reason %s', async (reason, message, ids) => {
  const site = new Site();
  site.fail(reason, message);
  const { causes } = await site.report();
  expect(causes).toMatchObject(ids.map((id) => ({ id, evidence: [expect.stringContaining(message)] })));
});

test('a first install that is stuck has one cause, also once another commit has come', async () => {
  const site = new Site(outputOf({}, (blog) => job(blog, 'migrate')));
  site.one('migrate').status.conditions = [{ type: 'Failed', status: 'True' }];
  const conditions = [{ ...READY, status: 'Unknown', reason: 'Progressing' }];
  site.one('blog-wave-99').status = { observedGeneration: -1, lastAttemptedRevision: 'main@sha1:earlier', conditions };
  expect((await site.report()).ids).toEqual(['job-failed']);
});

test("another cluster's entry is never to be replaced", async () => {
  const site = new Site(outputOf({ cluster: 'staging' }));
  const { causes } = await site.report({ output: outputOf({ cluster: 'prod' }) });
  expect(causes).toMatchObject([{ id: 'other-cluster', message: expect.stringContaining('the cluster staging') }]);
  expect(causes[0].fix).not.toContain('kubectl');
});

test('a command in a fix names the context that was read', async () => {
  const site = new Site();
  site.one('blog-wave-99').spec.suspend = true;
  const { causes } = await site.report({ flags: ["--kubeconfig=/it's here", '--context=prod'] });
  expect(causes[0].fix).toBe(
    "run `flux '--kubeconfig=/it'\\''s here' --context=prod resume kustomization blog-wave-99 -n flux-system`",
  );
});

describe('once Flux has applied the output', () => {
  const wave = { 'f:metadata': { 'f:annotations': { 'f:argocd.argoproj.io/sync-wave': {} } } };
  const applier = (manager: string, fields: object) => ({
    manager,
    operation: 'Apply',
    fieldsV1: { ...wave, ...fields },
  });
  const text = { 'f:data': { 'f:text': {} } };

  async function idsWith(managedFields: object[], annotations: object = {}) {
    const site = new Site();
    const banner = site.one('banner');
    banner.data.text = 'changed';
    banner.metadata.managedFields = managedFields;
    Object.assign(banner.metadata.annotations, annotations);
    return (await site.report()).ids;
  }

  test('what a webhook changed on the way in is live', async () => {
    expect(await idsWith([applier('kustomize-controller', text)])).toEqual([]);
  });

  test('what was applied over it by hand is drift, on either side', async () => {
    const flux = applier('kustomize-controller', {});
    expect(await idsWith([flux, applier('kubectl', text)])).toEqual(['drift']);
    const client = { manager: 'kubectl-client-side-apply', operation: 'Update', fieldsV1: text };
    const lastApplied = { 'kubectl.kubernetes.io/last-applied-configuration': '{"data":{"text":"changed"}}' };
    expect(await idsWith([flux, client], lastApplied)).toEqual(['drift']);
  });

  test('an item that was taken out of a list by hand is drift', async () => {
    const secrets = [{ name: 'a' }, { name: 'b' }];
    const site = new Site(outputOf({}, (blog) => object(blog, 'v1', 'ServiceAccount', 'web', { secrets })));
    const account = site.one('web');
    account.secrets.pop();
    account.metadata.managedFields = [applier('kustomize-controller', { 'f:secrets': { 'k:{"name":"a"}': {} } })];
    expect((await site.report()).ids).toEqual(['drift']);
  });
});

test('a plain chart is judged by its objects', async () => {
  const body = { metadata: { namespace: 'blog' }, data: { text: 'new' } };
  const site = new Site(outputOf({}, (_, app) => object(new Chart(app, 'extra'), 'v1', 'ConfigMap', 'notice', body)));
  expect((await site.report()).live).toBe(true);
  site.one('notice').data.text = 'old';
  const fix = expect.stringMatching(/kubectl apply --server-side -f dist\/\S*extra\S*\.yaml/);
  expect((await site.report()).causes).toMatchObject([{ id: 'not-applied', release: '(plain charts)', fix }]);
});

test('an output with variables is not to be applied by hand', async () => {
  const site = new Site(outputOf({ flux: { postBuild: { substitute: { REGION: 'north' } } } }));
  site.remove('banner');
  const { causes } = await site.report({ engine: 'none' });
  expect(causes).toMatchObject([{ id: 'not-applied', fix: expect.not.stringContaining('kubectl') }]);
});

test('a Job that runs only at install gets a note once it has finished, and a warning once it is gone', async () => {
  const output = outputOf({}, (blog) => job(blog, 'seed').metadata.addAnnotation('hookless.dev/runs-at', 'install'));
  const site = new Site(output);
  expect(await site.report()).toMatchObject({ live: true, notes: [expect.stringMatching(/blog\/seed.*--installed/)] });
  site.remove('seed');
  const fix = expect.stringMatching(/^an apply starts Job blog\/seed.*first add --installed.*flux reconcile/);
  expect(await site.report()).toMatchObject({ causes: [{ id: 'drift', fix }], notes: [] });
});

test('a refusal that quotes a Secret of the output does not show its value', async () => {
  const body = {
    metadata: { annotations: { 'hookless.dev/ignore': 'secret-values' } },
    stringData: { word: 'blue sky' },
  };
  const site = new Site(outputOf({}, (blog) => object(blog, 'v1', 'Secret', 'login', body)));
  site.remove('login');
  site.fail(
    'ReconciliationFailed',
    `Secret/blog/login dry-run failed: denied the request: ${btoa('blue sky')} is weak`,
  );
  const { causes } = await site.report();
  expect(causes).toMatchObject([{ id: 'apply-refused', evidence: [expect.stringContaining(': [hidden] is weak')] }]);
});
