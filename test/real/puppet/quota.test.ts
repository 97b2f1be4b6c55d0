import type { PuppetStackProps } from '../../../lib';
import { podsOf, render, REPOSITORY, secret } from '../../charts/puppet/support';
import { type Cluster, startCluster } from '../support/cluster';
import { waitFor } from '../support/processes';

const namespace = 'puppet';
const main = { resources: { limits: { cpu: '1', memory: '2Gi' } } };
const PROPS: PuppetStackProps = {
  servers: { gems: { versions: { toml: '0.3.0' } }, initScript: 'true' },
  masters: { ...main, compile: true },
  compilers: main,
  puppetDb: main,
  postgres: main,
  ca: { backup: { repository: 's3:s3.example.com/ca', credentials: secret('restic'), ...main } },
  code: { repository: REPOSITORY },
  puppetboard: {},
  metrics: { jmx: {}, puppetDb: {} },
};

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ controllers: false });
  await cluster.createNamespace(namespace);
  const hard = { 'limits.cpu': '100', 'limits.memory': '100Gi', 'requests.cpu': '100', 'requests.memory': '100Gi' };
  const quota = { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'limits', namespace }, spec: { hard } };
  await cluster.api.create(quota);
  // As the quota's controller would.
  await cluster.api.setStatus(quota, { hard, used: Object.fromEntries(Object.keys(hard).map((name) => [name, '0'])) });
  for (const object of render(PROPS).objects) if (object.kind === 'ServiceAccount') await cluster.api.apply(object);
}, 600_000);
afterAll(() => cluster?.stop());

function admit(props: PuppetStackProps) {
  return Promise.all(
    podsOf(render(props).objects).map(({ name, template: { spec } }) =>
      cluster.api.create({ apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace }, spec }, { dryRun: true }).then(
        () => 'admitted',
        (error) => error.message,
      ),
    ),
  );
}

test('a quota on limits refuses a pod whose main container has none', async () => {
  // Admission reads quotas from a cache, and ignores one whose status has not arrived there.
  const answers = await waitFor('the quota to be enforced', async () => {
    const results = await admit({ puppetDb: false });
    return !results.includes('admitted') && results;
  });
  expect(answers).toEqual([expect.stringContaining('must specify limits.cpu')]);
});

test('it admits every pod once the main containers have limits', async () => {
  expect(await admit(PROPS)).toEqual(Array(5).fill('admitted'));
});
