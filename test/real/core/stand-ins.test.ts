// The other tests prove something only if the stand-ins show the faults that we avoid. These inputs have those faults.
import { ref } from '../support/api';
import { conditionOf } from '../support/flux-health';
import { waitFor } from '../support/processes';
import { type Site, startSite } from '../support/site';

let site: Site;
beforeAll(async () => {
  site = await startSite();
  await site.cluster.createNamespace('lab');
  await site.flux.push(twoWaves([], []));
  await site.flux.follow('./wiring');
  await site.flux.settled();
}, 600_000);
afterAll(() => site?.cluster.stop());

function folder(path, objects) {
  return {
    [`${path}/kustomization.yaml`]: JSON.stringify({ resources: objects.map((_, index) => `${index}.yaml`) }),
    ...Object.fromEntries(objects.map((object, index) => [`${path}/${index}.yaml`, JSON.stringify(object)])),
  };
}

function twoWaves(early, late) {
  const wave = (name, dependsOn?) => ({
    ...ref('Kustomization', 'flux-system', name),
    spec: {
      interval: '1h',
      timeout: '2m',
      path: `./${name}`,
      prune: true,
      wait: true,
      dependsOn,
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
    },
  });
  return {
    ...folder('wiring', [wave('early'), wave('late', [{ name: 'early' }])]),
    ...folder('early', early),
    ...folder('late', late),
  };
}

const config = (name, annotations = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, namespace: 'lab', annotations },
});

function reader(name, configName) {
  const securityContext = {
    runAsNonRoot: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  };
  const containers = [
    { name: 'main', image: 'example.com/app:1', securityContext, envFrom: [{ configMapRef: { name: configName } }] },
  ];
  return { ...ref('Job', 'lab', name), spec: { template: { spec: { restartPolicy: 'Never', containers } } } };
}

test('a move to a later Kustomization deletes and recreates an object, unless it is protected; a move to an earlier one does not', async () => {
  const objects = [
    config('later'),
    config('protected', { 'kustomize.toolkit.fluxcd.io/prune': 'disabled' }),
    config('earlier'),
  ];
  const uids = () => Promise.all(objects.map(async (object) => (await site.cluster.api.get(object)).metadata.uid));
  await site.flux.sync(twoWaves(objects.slice(0, 2), objects.slice(2)));
  const before = await uids();
  await site.flux.sync(twoWaves(objects.slice(2), objects.slice(0, 2)));
  expect((await uids()).map((uid, index) => uid === before[index])).toEqual([false, true, true]);
});

test('a Job that mounts a ConfigMap of a later wave hangs, as under a Helm hook', async () => {
  await site.flux.push(twoWaves([reader('setup', 'input')], [config('input')]));
  await waitFor('the pod', () => site.kubelet.waiting().length > 0);
  expect(site.kubelet.waiting()).toEqual([expect.stringContaining('ConfigMap input is missing')]);
  await waitFor('the late wave to wait', async () => {
    const late = await site.cluster.api.get(ref('Kustomization', 'flux-system', 'late'));
    return conditionOf(late, 'Ready')?.reason === 'DependencyNotReady';
  });
  await expect(site.flux.settled(500)).rejects.toThrow(/late: dependency/);

  await site.cluster.api.create(config('input'));
  await site.flux.settled();
  expect(site.kubelet.waiting()).toEqual([]);
});

test('an unknown field and a pod that fails Pod Security are rejected', async () => {
  const privileged = reader('privileged', 'input');
  privileged.spec.template.spec.containers[0].securityContext.allowPrivilegeEscalation = true;
  expect(await site.cluster.rejections([{ ...config('typo'), date: {} }, privileged, reader('fine', 'input')])).toEqual(
    [expect.stringMatching(/typo.*date/), expect.stringMatching(/privileged.*PodSecurity/)],
  );
});
