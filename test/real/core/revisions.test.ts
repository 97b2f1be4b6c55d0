import { Release, RevisionedConfigMap } from 'cdk8s-hookless';
import { ref } from '../support/api';
import { needsOf } from '../support/pod-needs';
import { waitFor } from '../support/processes';
import { type Site, startSite } from '../support/site';
import { configMap, Repository, workload } from './repository';

let site: Site;
let repository: Repository;
beforeAll(async () => {
  site = await startSite();
  repository = new Repository(site, { revisionRecords: true });
}, 600_000);
afterAll(() => site?.cluster.stop());

const mount = (name: string) => ({ configMap: { name } });

async function podsIn(namespace: string, selector = '') {
  return (await site.cluster.api.list(ref('Pod', namespace), selector)).filter(
    ({ metadata }) => !metadata.deletionTimestamp,
  );
}

/** What a pod would read from the first config that it uses. */
async function textSeenBy({ metadata, spec }: any) {
  const config = needsOf(spec).find(({ name }) => name !== 'kube-root-ca.crt')!;
  return (await site.cluster.api.get(ref('ConfigMap', metadata.namespace, config.name))).data.text;
}

test('kubectl get ccm lists 1+1, 2+2, 1+2 and 1+1 revisions as two configs are adopted, edited, unmounted and left unused', async () => {
  const scenario = (text: string, mounts?: string[], revisioned = true) =>
    repository.deploy('scenario', (app) => {
      const release = new Release(app, 'scenario', { namespace: 'scenario' });
      for (const name of ['first', 'second']) {
        if (revisioned) new RevisionedConfigMap(release, name, { name, data: { text } });
        else configMap(release, name, { text });
      }
      if (mounts) workload(release, 'web', { volumes: mounts.map(mount) });
    });
  /** For each config, the text of each revision that kubectl lists; the current one is starred. */
  const listed = async () => {
    const rows = (await site.cluster.kubectl(['get', 'ccm', '--namespace=scenario', '--no-headers']))
      .trim()
      .split('\n')
      .map((row) => row.split(/ +/));
    const found = { first: [] as string[], second: [] as string[] };
    for (const [name, config, , current] of rows) {
      found[config].push(
        (await site.cluster.api.get(ref('ConfigMap', 'scenario', name))).data.text + (current === 'true' ? '*' : ''),
      );
    }
    expect(await site.cluster.api.list(ref('ConfigMap', 'scenario'), 'hookless.dev/revision')).toHaveLength(
      rows.length,
    );
    return [found.first.sort(), found.second.sort()];
  };
  const plainCopy = () => site.cluster.api.find(ref('ConfigMap', 'scenario', 'first'));

  await scenario('v1', ['first', 'second'], false);
  const { uid } = (await plainCopy())!.metadata;
  await scenario('v1', ['first', 'second']);
  expect(await listed()).toEqual([['v1*'], ['v1*']]);
  // The pods from before the adoption mount this one.
  expect((await plainCopy())?.metadata.uid).toBe(uid);

  await scenario('v2', ['first', 'second']);
  expect(await listed()).toEqual([
    ['v1', 'v2*'],
    ['v1', 'v2*'],
  ]);
  await scenario('v2', ['second']);
  expect(await listed()).toEqual([['v2*'], ['v1', 'v2*']]);
  await scenario('v2');
  expect(await listed()).toEqual([['v2*'], ['v2*']]);
  expect(await plainCopy()).toBeUndefined();
});

test('an edit rolls every workload that uses the config, of any kind and through any reference, and no other', async () => {
  const name = 'settings';
  const keyRef = { env: [{ name: 'TEXT', valueFrom: { configMapKeyRef: { name, key: 'text' } } }] };
  const deploy = (text: string) =>
    repository.deploy('kinds', (app) => {
      const release = new Release(app, 'kinds', { namespace: 'kinds' });
      new RevisionedConfigMap(release, name, { name, data: { text } });
      new RevisionedConfigMap(release, 'other', { name: 'other', data: { text: 'same' } });
      workload(release, 'volume', { volumes: [mount(name)] });
      workload(release, 'init', { initContainer: keyRef });
      workload(release, 'projected', { kind: 'StatefulSet', volumes: [{ projected: { sources: [mount(name)] } }] });
      workload(release, 'env-from', { kind: 'DaemonSet', envFrom: [{ configMapRef: { name } }] });
      workload(release, 'job', { kind: 'Job', ...keyRef });
      workload(release, 'pod', { kind: 'Pod', volumes: [mount(name)] });
      workload(release, 'nightly', { kind: 'CronJob', volumes: [mount(name)] });
      workload(release, 'bystander', { volumes: [mount('other')], args: [name] });
      workload(release, 'bystander-job', { kind: 'Job', volumes: [mount('other')] });
    });

  // A bare Pod is refused until a controller has made this ServiceAccount, and the stand-in for Flux does not retry.
  await site.cluster.createNamespace('kinds');
  await waitFor('the default ServiceAccount', () => site.cluster.api.find(ref('ServiceAccount', 'kinds', 'default')));
  await deploy('v1');
  const before = site.kubelet.started.length;
  await deploy('v2');
  const started = site.kubelet.started.slice(before);
  expect(started.map(({ metadata }) => metadata.labels?.app ?? metadata.name).sort()).toEqual([
    'env-from',
    'init',
    'job',
    'pod',
    'projected',
    'volume',
  ]);
  expect(new Set(await Promise.all(started.map(textSeenBy)))).toEqual(new Set(['v2']));
  const { metadata, spec } = await site.cluster.api.get(ref('CronJob', 'kinds', 'nightly'));
  expect(await textSeenBy({ metadata, spec: spec.jobTemplate.spec.template.spec })).toBe('v2');
});

test('during a rollout old pods and their replacements keep the old config, and kubectl rollout undo restores it', async () => {
  const web = (text: string) => (app) => {
    const release = new Release(app, 'rollout', { namespace: 'rollout' });
    new RevisionedConfigMap(release, 'settings', { name: 'settings', data: { text }, history: 1 });
    workload(release, 'web', { volumes: [mount('settings')] });
  };
  const running = async () => (await podsIn('rollout')).filter(({ status }) => status.phase === 'Running');
  await repository.deploy('rollout', web('v1'));
  const [old] = await running();

  const isNew = ({ metadata }) =>
    metadata.namespace === 'rollout' &&
    metadata.labels['pod-template-hash'] !== old.metadata.labels!['pod-template-hash'];
  const letStart = site.kubelet.hold(isNew);
  await repository.push('rollout', web('v2'));
  const fresh = await waitFor('the new pod', async () => (await podsIn('rollout')).find(isNew));
  // By then Flux has pruned whatever it is going to.
  await waitFor('the health check', () => site.flux.isCheckingHealth('rollout-wave-99'));
  await site.cluster.api.delete(old);
  const replacement = await waitFor(
    () => `a replacement: ${site.kubelet.waiting()}`,
    async () => (await running())[0],
  );
  expect(replacement.metadata.uid).not.toBe(old.metadata.uid);
  expect([await textSeenBy(replacement), await textSeenBy(fresh)]).toEqual(['v1', 'v2']);

  letStart();
  await site.flux.settled();
  expect(await Promise.all((await running()).map(textSeenBy))).toEqual(['v2']);

  await site.cluster.kubectl(['rollout', 'undo', 'deployment/web', '--namespace=rollout']);
  await site.cluster.kubectl(['rollout', 'status', 'deployment/web', '--namespace=rollout', '--timeout=100s']);
  expect(await Promise.all((await running()).map(textSeenBy))).toEqual(['v1']);
});

test('the API server refuses an edit to a revision', async () => {
  await repository.deploy('immutable', (app) => {
    new RevisionedConfigMap(new Release(app, 'immutable', { namespace: 'immutable' }), 'settings', {
      data: { text: 'v1' },
    });
  });
  const [revision] = await site.cluster.api.list(ref('ConfigMap', 'immutable'), 'hookless.dev/revision');
  await expect(site.cluster.api.patch(revision, { data: { text: 'v2' } })).rejects.toThrow(/immutable/);
});
