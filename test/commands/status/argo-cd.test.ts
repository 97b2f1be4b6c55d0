// States that the real controller holds too briefly for a test. The messages are its own.
import { join } from 'node:path';
import { Release } from '../../../lib';
import type { Commits } from '../../../lib/commands/status/commits';
import { ArgoCd } from '../../../lib/commands/status/engines/argo-cd';
import type { ClusterView } from '../../../lib/commands/status/model';
import { ClusterOutput } from '../../../lib/commands/status/stages';
import { trace } from '../../../lib/commands/status/trace';
import { keyOf, type KubeObject } from '../../../lib/manifest/object';
import { versionOnDisk } from '../../../lib/workspace/read-output';
import { tempDir } from '../../support/files';
import { object } from '../../support/objects';
import { newApp } from '../../support/synth';

const BANNER = { group: '', kind: 'ConfigMap', namespace: 'blog', name: 'banner' };
const OLD = { ...BANNER, name: 'old' };
const APPLIED = [{ manager: 'argocd-controller', operation: 'Apply', fieldsV1: { 'f:data': { 'f:text': {} } } }];

function outputOf(destination?: { name: string }) {
  const dir = tempDir();
  const app = newApp({ dir, flux: false, argoCd: { repoURL: 'https://example.com/a.git', destination } });
  const blog = new Release(app, 'blog', { namespace: 'blog', createNamespace: false });
  object(blog, 'v1', 'ConfigMap', 'banner', { data: { text: 'new' } });
  app.synth();
  return ClusterOutput.choose(versionOnDisk(join(dir, 'dist'), dir), join(dir, 'dist'), undefined);
}

const local = outputOf();
const banner = local.snapshot.get(keyOf(BANNER))!.object;
const withText = (text: string) => ({
  ...banner,
  metadata: { ...banner.metadata, managedFields: APPLIED },
  data: { text },
});

const commits = {
  compare: (revision?: string) => (revision === 'new' ? 'same' : 'differs'),
  isUncommitted: () => false,
} as unknown as Commits;

/** The findings where the Application is Synced at the output's commit, but for `status`. */
async function findingsWith(objects: KubeObject[], status: object = {}, output = local, hasHub = false) {
  const synced = {
    sync: { status: 'Synced', revision: 'new' },
    operationState: { phase: 'Succeeded', syncResult: { revision: 'new' } },
    resources: [{ ...BANNER, status: 'Synced' }],
  };
  const application = { ...output.stages[0].application!.object, status: { ...synced, ...status } };
  const viewOf = (all: KubeObject[]) =>
    ({
      get: async ({ name }) => ({ ok: true, value: all.find(({ metadata }) => metadata.name === name) }),
    }) as ClusterView;
  const cluster = viewOf(hasHub ? objects : [application, ...objects]);
  const engine = new ArgoCd(output, cluster, hasHub ? viewOf([application]) : cluster, commits);
  const traced = await trace(output.stages, output, cluster, engine);
  return [...traced.values()].flatMap(({ findings }) => findings);
}

async function causesWith(...args: Parameters<typeof findingsWith>) {
  return (await findingsWith(...args)).map(({ id, object: { name } }) => `${id} ${name}`);
}

test('Synced excuses a changed value only after a sync of these files', async () => {
  expect(await causesWith([withText('changed by a webhook')])).toEqual([]);
  const operationState = { phase: 'Succeeded', syncResult: { revision: 'old' } };
  expect(await causesWith([withText('old')], { operationState })).toEqual(['synced-but-differs blog']);
});

test.each([
  { phase: 'Running', revision: 'new', message: 'waiting for healthy state of /ConfigMap/banner', isQuoted: true },
  { phase: 'Succeeded', revision: 'old', message: 'successfully synced (all tasks run)', isQuoted: false },
  { phase: 'Failed', revision: 'old', message: 'Operation terminated', isQuoted: false },
])(
  'a sync that is $phase at the $revision commit is quoted: $isQuoted',
  async ({ phase, revision, message, isQuoted }) => {
    const sync = { status: 'OutOfSync', revision: 'new' };
    const findings = await findingsWith([], { sync, operationState: { phase, message, syncResult: { revision } } });
    const evidence = [...(isQuoted ? [message] : []), 'ConfigMap blog/banner is missing'];
    expect(findings).toMatchObject([{ id: 'reconciling', evidence }]);
  },
);

test('a dry run that the server-side diff is refused names the object', async () => {
  const message =
    'Failed to compare desired state to live state: failed to calculate diff: error calculating server side diff: ' +
    'serverSideDiff error: error running server side apply in dryrun mode for resource ConfigMap/banner: ' +
    'configmaps "banner" is forbidden: ValidatingAdmissionPolicy denied request: not on a Friday';
  const status = { sync: { status: 'Unknown', revision: 'new' }, conditions: [{ type: 'ComparisonError', message }] };
  expect(await causesWith([withText('old')], status)).toEqual(['apply-refused banner']);
});

test('an object that has left the output must be pruned, unless it is protected', async () => {
  const status = { sync: { status: 'OutOfSync', revision: 'new' }, resources: [{ ...BANNER, status: 'Synced' }, OLD] };
  const old = (annotations: Record<string, string>) => ({ ...banner, metadata: { name: 'old', annotations } });
  expect(await causesWith([banner, old({})], status)).toEqual(['reconciling blog']);
  expect(await causesWith([banner, old({ 'argocd.argoproj.io/sync-options': 'Prune=false' })], status)).toEqual([]);
});

test('an Application for another cluster needs both contexts', async () => {
  const remote = outputOf({ name: 'edge' });
  expect(await causesWith([], {}, remote)).toEqual(['other-cluster blog']);
  expect(await causesWith([banner], {}, remote, true)).toEqual([]);
});

test('an Application that its project does not admit is a failure of the engine', async () => {
  const message = "application destination server 'https://kubernetes.default.svc' and namespace 'blog' do not match";
  const status = { sync: { status: 'Unknown' }, conditions: [{ type: 'InvalidSpecError', message }] };
  expect(await causesWith([], status)).toEqual(['engine-failed blog']);
});
