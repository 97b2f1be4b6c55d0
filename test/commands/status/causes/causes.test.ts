// Each test starts from what a real node wrote, and changes one thing.
import { generateKeyPairSync } from 'node:crypto';
import { FAULTS, webhook } from '../../../node/status/faults';
import { Recorded, RECORDED_AT } from './recorded';

const secret = (name: string, key: string) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name },
  data: { [key]: '' },
});
const notReady = (message: string) => ({ conditions: [{ type: 'Ready', status: 'False', message }] });
const named = (name: string) => (object) => object.metadata.name === name;

/** The recording holds no Secret, and nothing outside a namespace. */
function recorded(name: string) {
  const cluster = new Recorded(name);
  if (name === 'no-key') cluster.add(secret('db', 'passwd'));
  if (name === 'webhook') cluster.objects.push(webhook(name, { service: { namespace: name, name: 'policy' } }));
  return cluster;
}

test.each(Object.entries(FAULTS))('%s has its one cause', async (name, { cause, says }) => {
  const { ids, text } = await recorded(name).diagnose();
  expect(ids).toEqual([cause]);
  expect(text).toMatch(says);
});

describe('a missing Secret', () => {
  const makers: [string, any, string][] = [
    [
      'external-secret',
      { apiVersion: 'external-secrets.io/v1', kind: 'ExternalSecret', spec: { target: { name: 'db' } } },
      'no such key',
    ],
    [
      'not-ready',
      { apiVersion: 'cert-manager.io/v1', kind: 'Certificate', spec: { secretName: 'db' } },
      'Issuing certificate',
    ],
  ];

  test.each(makers)('is followed to its maker: %s', async (id, maker, message) => {
    const cluster = recorded('no-secret');
    cluster.add({ ...maker, metadata: { name: 'maker' }, status: notReady(message) });
    const { causes, text } = await cluster.diagnose();
    expect(causes).toMatchObject([{ id, object: { name: 'maker' }, waitsFor: { kind: maker.kind, name: 'maker' } }]);
    expect(text).toContain(`needs Secret no-secret/db, which ${maker.kind} no-secret/maker makes`);
    expect(text).toContain(message);
  });

  test("is followed to the generator's Job", async () => {
    const cluster = recorded('no-secret');
    const generator = JSON.parse(
      JSON.stringify(recorded('failed-job').objects).replaceAll('"failed-job"', '"no-secret"'),
    );
    const generates = JSON.stringify([{ namespace: 'no-secret', name: 'db', keys: ['password'] }]);
    generator.find(({ kind }) => kind === 'Job').metadata.annotations['hookless.dev/generates'] = generates;
    cluster.objects.push(...generator);
    expect((await cluster.diagnose()).causes).toMatchObject([{ id: 'job-failed', waitsFor: { kind: 'Job' } }]);
  });

  test('stays the cause if its maker is ready, or makes another', async () => {
    const cluster = recorded('no-secret');
    const [, maker] = makers[0];
    cluster.add({ ...maker, spec: {}, metadata: { name: 'other' }, status: notReady('no such key') });
    cluster.add({ ...maker, metadata: { name: 'maker' }, status: { conditions: [{ type: 'Ready', status: 'True' }] } });
    const { causes } = await cluster.diagnose();
    expect(causes).toMatchObject([{ id: 'missing-secret', waitsFor: { kind: 'Secret', name: 'db' } }]);
    expect(causes[0].fix).toContain('ExternalSecret no-secret/maker should have made it');
  });

  test('is found in envFrom, and not where it is optional', async () => {
    const cluster = recorded('no-secret');
    const [container] = cluster.one('Pod').spec.containers;
    delete container.env;
    container.envFrom = [{ configMapRef: { name: 'extra', optional: true } }, { secretRef: { name: 'db' } }];
    expect((await cluster.diagnose()).ids).toEqual(['missing-secret']);
  });

  test("is why a Job passed its deadline, once the Job's pods are gone", async () => {
    const cluster = recorded('deadline');
    cluster.workload().spec.template.spec.containers[0].envFrom = [{ secretRef: { name: 'db' } }];
    const { ids, text } = await cluster.diagnose();
    expect(ids).toEqual(['missing-secret']);
    expect(text).toMatch(/DeadlineExceeded.*kubectl delete job\//s);
  });

  test('is why an image cannot be pulled only if the registry wants a login', async () => {
    const cluster = recorded('bad-image');
    const pod = cluster.one('Pod', ({ status }) => status.phase === 'Pending');
    pod.spec.imagePullSecrets = [{ name: 'registry' }];
    expect((await cluster.diagnose()).ids).toEqual(['image-pull']);
    cluster.addEvent(pod, 'Warning', 'Failed', 'Failed to pull image "registry.invalid/app:2": 401 Unauthorized');
    expect((await cluster.diagnose()).causes).toMatchObject([{ id: 'missing-secret', waitsFor: { name: 'registry' } }]);
  });
});

describe('what is over is no cause', () => {
  test.each([
    ['no-secret', secret('db', 'password')],
    ['no-config', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' } }],
  ])('%s, once the object is there', async (name, object) => {
    const cluster = recorded(name);
    cluster.add(object);
    expect(await cluster.diagnose()).toMatchObject({ health: 'progressing', ids: ['starting'] });
  });

  test('a failed mount, once the image is being pulled', async () => {
    const cluster = recorded('no-driver');
    cluster.addEvent(cluster.one('Pod'), 'Normal', 'Pulling', 'Pulling image "example.com/app:1"');
    expect((await cluster.diagnose()).ids).toEqual(['starting']);
  });

  test('a refused pod, once the ReplicaSet has made its pods', async () => {
    const cluster = recorded('webhook');
    delete cluster.one('ReplicaSet', ({ spec }) => spec.selector.matchLabels.app === 'app').status.conditions;
    expect((await cluster.diagnose()).ids).toEqual(['rolling-out']);
  });

  test.each([
    [5, 'crash-loop'],
    [3600, 'probe-failing'],
  ])('a crash, if the container has since run for %d seconds: %s', async (seconds, id) => {
    const cluster = recorded('unready');
    const [status] = cluster.one('Pod').status.containerStatuses;
    const [crashed] = recorded('crash').one('Pod').status.containerStatuses;
    status.lastState = { terminated: crashed.lastState.terminated ?? crashed.state.terminated };
    status.restartCount = 1;
    status.state.running.startedAt = new Date(RECORDED_AT - seconds * 1000).toISOString();
    expect((await cluster.diagnose()).ids).toEqual([id]);
  });

  test("an old revision's broken pod", async () => {
    const cluster = recorded('bad-image');
    cluster.one('Pod', ({ status }) => status.phase === 'Running').status = recorded('crash').one('Pod').status;
    expect((await cluster.diagnose()).ids).toEqual(['image-pull']);
  });

  test('a pod that the kubelet refused, once another has started', async () => {
    const cluster = recorded('no-secret');
    cluster.add(secret('db', 'password'));
    const pod = cluster.one('Pod');
    const refused = cluster.add({ ...pod, metadata: { ...pod.metadata, name: 'refused', uid: 'refused' } });
    refused.status = recorded('wrong-node').one('Pod').status;
    expect((await cluster.diagnose()).ids).toEqual(['starting']);
    delete pod.status.containerStatuses;
    expect((await cluster.diagnose()).ids).toEqual(['kubelet-refused']);
  });
});

describe('with few rights', () => {
  test.each([
    ['no-secret', 'Secret', 'missing-secret', 'Secret no-secret/db itself could not be read'],
    ['no-key', 'Secret', 'missing-key', 'has no key password'],
    ['no-config', 'ConfigMap', 'missing-config-map', 'could not be read'],
    ['no-class', 'StorageClass', 'unbound-claim', 'StorageClass fast does not exist'],
    ['crash', 'log', 'crash-loop', 'its log could not be read'],
    ['bad-image', 'Event', 'image-pull', 'registry.invalid/app:2'],
    ['no-driver', 'Event', 'starting', 'its events could not be read'],
    ['failed-job', 'Pod', 'job-failed', 'its pods could not be read'],
    ['webhook', 'ValidatingWebhookConfiguration', 'webhook-unavailable', 'its configuration could not be read'],
  ])('%s without %s gives %s', async (name, kind, id, says) => {
    const { ids, text } = await recorded(name).diagnose({ forbidden: [kind] });
    expect(ids).toEqual([id]);
    expect(text).toContain(says);
  });

  test.each(['Pod', 'ReplicaSet'])('a Deployment without %s is unknown', async (kind) => {
    expect(await recorded('oom').diagnose({ forbidden: [kind] })).toMatchObject({
      health: 'unknown',
      ids: ['cannot-read'],
    });
  });
});

describe('one root, and not its symptoms', () => {
  test('replicas that fail alike count once', async () => {
    const cluster = recorded('oom');
    const pod = cluster.one('Pod');
    cluster.add({ ...pod, metadata: { ...pod.metadata, name: 'second' } });
    expect((await cluster.diagnose()).ids).toEqual(['out-of-memory']);
  });

  test('a container that fails its probe beside one that crashes', async () => {
    const cluster = recorded('unready');
    const { spec, status } = cluster.one('Pod');
    const crashing = recorded('crash').one('Pod');
    spec.containers.push({ ...crashing.spec.containers[0], name: 'proxy' });
    status.containerStatuses.push({ ...crashing.status.containerStatuses[0], name: 'proxy' });
    expect((await cluster.diagnose()).ids).toEqual(['crash-loop']);
  });

  test('a pod on a node that is down', async () => {
    const cluster = recorded('unready');
    const name = cluster.one('Pod').spec.nodeName;
    cluster.objects.push({
      apiVersion: 'v1',
      kind: 'Node',
      metadata: { name },
      status: notReady('container runtime is down'),
    });
    expect((await cluster.diagnose()).ids).toEqual(['node-not-ready']);
  });

  test('a PersistentVolumeClaim that waits for its first pod is ready, until a node is chosen', async () => {
    const cluster = recorded('no-class');
    const live = cluster.one('PersistentVolumeClaim');
    cluster.objects.push({
      apiVersion: 'storage.k8s.io/v1',
      kind: 'StorageClass',
      metadata: { name: 'fast' },
      volumeBindingMode: 'WaitForFirstConsumer',
    });
    expect((await cluster.diagnose({ live })).health).toBe('ready');
    live.metadata.annotations['volume.kubernetes.io/selected-node'] = 'node';
    expect(await cluster.diagnose({ live })).toMatchObject({ health: 'progressing', ids: ['unbound-claim'] });
    cluster.addEvent(live, 'Warning', 'ProvisioningFailed', 'failed to provision volume: out of disks');
    expect(await cluster.diagnose({ live })).toMatchObject({
      health: 'stuck',
      text: expect.stringContaining('out of disks'),
    });
  });

  test('a webhook that is asked about its own pods', async () => {
    const cluster = recorded('webhook');
    cluster.one('Service').spec.selector = { app: 'app' };
    const { ids, text } = await cluster.diagnose();
    expect(ids).toEqual(['webhook-unavailable']);
    expect(text).toContain('namespaceSelector');
  });

  test('a webhook whose pods are ready', async () => {
    const cluster = recorded('webhook');
    cluster.one('Pod').status = recorded('healthy').one('Pod').status;
    const { ids, text } = await cluster.diagnose({ live: cluster.one('Deployment', named('app')) });
    expect(ids).toEqual(['webhook-unavailable']);
    expect(text).toContain('caBundle');
  });
});

test('a rollout that has passed its deadline is stuck, with the same cause', async () => {
  const cluster = recorded('unready');
  expect((await cluster.diagnose()).health).toBe('progressing');
  const progress = cluster.workload().status.conditions.find(({ type }) => type === 'Progressing');
  Object.assign(progress, { status: 'False', reason: 'ProgressDeadlineExceeded' });
  expect(await cluster.diagnose()).toMatchObject({ health: 'stuck', ids: ['probe-failing'] });
});

test('a Job between two attempts shows the log of the last', async () => {
  const cluster = recorded('failed-job');
  delete cluster.workload().status.conditions;
  const { health, ids, text } = await cluster.diagnose();
  expect([health, ids]).toEqual(['progressing', ['job-retrying']]);
  expect(text).toContain('relation users does not exist');
});

describe('a Job past its deadline, whose pods are gone,', () => {
  test("still shows why its pod's image could not be pulled", async () => {
    const cluster = recorded('deadline');
    const name = cluster
      .one('Event', ({ reason }) => reason === 'SuccessfulCreate')
      .message.split(' ')
      .at(-1);
    for (const event of recorded('bad-image').objects.filter(({ type }) => type === 'Warning')) {
      cluster.add({ ...event, metadata: { name: event.metadata.name }, involvedObject: { name } });
    }
    expect((await cluster.diagnose()).text).toContain('Failed to pull image "registry.invalid/app:2"');
  });

  test('says that no pod was admitted', async () => {
    const cluster = recorded('deadline');
    cluster.addEvent(
      cluster.workload(),
      'Warning',
      'FailedCreate',
      'Error creating: pods "migrate-x" is forbidden: exceeded quota: pods',
    );
    expect((await cluster.diagnose()).ids).toEqual(['quota']);
  });
});

test('a Job that only a sidecar keeps running says so', async () => {
  const cluster = recorded('hanging-job');
  const { spec, status } = cluster.one('Pod');
  spec.containers.push({ name: 'work' });
  status.containerStatuses.push({
    name: 'work',
    ready: false,
    restartCount: 0,
    state: { terminated: { exitCode: 0 } },
  });
  expect((await cluster.diagnose()).text).toContain('container work has ended, but container main still runs');
});

test('a termination message stands in for a log that is gone', async () => {
  const cluster = recorded('failed-job');
  cluster.setLog('unable to retrieve container logs for containerd://0a1b');
  cluster.one('Pod').status.containerStatuses[0].state.terminated.message = 'no database\n';
  const { text } = await cluster.diagnose();
  expect(text).toContain('termination message: no database');
  expect(text).not.toContain('containerd');
});

test('the end of a private key in a log is hidden', async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const cluster = recorded('failed-job');
  cluster.setLog(`${pem}Aborted`);
  const { text } = await cluster.diagnose();
  expect(text).toContain('log: Aborted');
  expect(pem.split('\n').filter((line) => text.includes(`log: ${line}\n`))).toEqual(['-----END PRIVATE KEY-----']);
});

test('an evicted pod is the cause until another has taken its place', async () => {
  const cluster = recorded('unready');
  const pod = cluster.one('Pod');
  const successor = { ...pod, metadata: { ...pod.metadata, name: 'successor' } };
  const message = 'Pod ephemeral local storage usage exceeds the total limit of containers 1Mi.';
  pod.status = { phase: 'Failed', reason: 'Evicted', message };
  const { ids, text } = await cluster.diagnose();
  expect(ids).toEqual(['pod-failed']);
  expect(text).toMatch(/Evicted: Pod ephemeral local storage.*raise its request or limit/s);

  cluster.add(successor);
  expect((await cluster.diagnose()).ids).toEqual(['probe-failing']);
});

test('a scheduling gate is named', async () => {
  const cluster = recorded('unready');
  const pod = cluster.one('Pod');
  delete pod.spec.nodeName;
  pod.spec.schedulingGates = [{ name: 'kueue.x-k8s.io/admission' }];
  pod.status = { phase: 'Pending', conditions: [{ type: 'PodScheduled', status: 'False', reason: 'SchedulingGated' }] };
  const { health, ids, text } = await cluster.diagnose();
  expect([health, ids]).toEqual(['progressing', ['unschedulable']]);
  expect(text).toContain('the scheduling gate kueue.x-k8s.io/admission');
});

describe('a native sidecar', () => {
  function withSidecar(name: string, statusFrom: string) {
    const cluster = recorded(name);
    const { spec, status } = cluster.one('Pod');
    spec.initContainers = [{ name: 'proxy', restartPolicy: 'Always' }];
    status.initContainerStatuses = [{ ...recorded(statusFrom).one('Pod').status.containerStatuses[0], name: 'proxy' }];
    return cluster;
  }

  test.each(['Pending', 'Running'])('that crashes is the cause in a pod that is %s', async (phase) => {
    const cluster = withSidecar('unready', 'crash');
    cluster.one('Pod').status.phase = phase;
    const { ids, text } = await cluster.diagnose();
    expect(ids).toEqual(['crash-loop']);
    expect(text).toContain('init container proxy keeps exiting');
  });

  test('that runs is no init container to wait for', async () => {
    expect((await withSidecar('oom', 'healthy').diagnose()).ids).toEqual(['out-of-memory']);
  });

  test('that the kubelet has stopped is not why a Job failed', async () => {
    const { ids, text } = await withSidecar('failed-job', 'failed-job').diagnose();
    expect(ids).toEqual(['job-failed']);
    expect(text).not.toContain('proxy');
  });
});

test('a missing Secret is named before the kubelet has reported on the pod', async () => {
  const cluster = recorded('no-secret');
  cluster.one('Pod').status = { phase: 'Pending' };
  cluster.remove('Event');
  expect((await cluster.diagnose()).ids).toEqual(['missing-secret']);
});

test('a failed Job that is only for an install is not simply to be deleted', async () => {
  const cluster = recorded('failed-job');
  cluster.workload().metadata.annotations['hookless.dev/runs-at'] = 'install';
  const [{ fix }] = (await cluster.diagnose()).causes;
  expect(fix).toMatch(/if the release has data, add --installed.*if not, run kubectl delete job/);
});
