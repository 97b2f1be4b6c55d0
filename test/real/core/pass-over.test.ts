import { type GitOpsApp, Release } from 'cdk8s-hookless';
import { ref } from '../support/api';
import { conditionOf } from '../support/flux-health';
import { waitFor } from '../support/processes';
import { type Site, startSite } from '../support/site';
import { Repository, workload } from './repository';

let site: Site;
let repository: Repository;
const flux: { path: string; version?: string } = { path: './dist' };
beforeAll(async () => {
  site = await startSite();
  repository = new Repository(site, { flux });
}, 600_000);
afterAll(() => site?.cluster.stop());

/** A database, a migration and a web server in a wave each, with these versions. */
const shop =
  (db: number, web: number, alsoDo?: (app: GitOpsApp, workloads: ReturnType<typeof workload>[]) => void) =>
  (app: GitOpsApp) => {
    const release = new Release(app, 'shop', { namespace: 'shop' });
    const chain = [
      workload(release, 'db', { image: `example.com/db:${db}` }),
      workload(release, 'migrate', { kind: 'Job' }),
      workload(release, 'web', { image: `example.com/web:${web}` }),
    ];
    chain[1].addDependency(chain[0]);
    chain[2].addDependency(chain[1]);
    const cache = workload(release, 'cache');
    alsoDo?.(app, [...chain, cache]);
  };

const wave = (number: number) => ref('Kustomization', 'flux-system', `shop-wave-${number}`);
const deployed = (name: string) => site.cluster.api.get(ref('Deployment', 'shop', name));
const imageOf = async (name: string) => (await deployed(name)).spec.template.spec.containers[0].image;

/** Waits until the last wave has looked past the entry, and found the first in its way. */
async function untilHeldByFirstWave() {
  await waitFor('the last wave to wait for the first', async () => {
    const { message = '' } = conditionOf(await site.cluster.api.get(wave(99)), 'Ready') ?? {};
    return message.includes('shop-wave-97');
  });
}

/** Flux records the generation as observed, and has applied nothing. */
async function untilSkipped(number: number, since: number) {
  await waitFor(`wave ${number} to be skipped`, async () => {
    const { metadata, status } = await site.cluster.api.get(wave(number));
    return metadata.generation! > since && status.observedGeneration === metadata.generation;
  });
}

const generationOf = async (number: number) => (await site.cluster.api.get(wave(number))).metadata.generation!;

test('setting flux.version starts no pod', async () => {
  await repository.deploy('shop', shop(1, 1));
  const started = site.kubelet.started.length;
  flux.version = '2.7';
  await repository.deploy('shop', shop(1, 1));
  expect((await site.cluster.api.get(wave(99))).spec.dependsOn[1].readyExpr).toBeDefined();
  expect(site.kubelet.started).toHaveLength(started);
});

test('a changed wave holds up the last, though the one between them is unchanged', async () => {
  const letStart = site.kubelet.hold(({ spec }) => spec.containers[0].image === 'example.com/db:2');
  await repository.push('shop', shop(2, 2));
  await waitFor('the first wave', () => site.flux.isCheckingHealth('shop-wave-97'));
  await untilHeldByFirstWave();
  expect(await imageOf('web')).toBe('example.com/web:1');
  letStart();
  await site.flux.settled();
  expect(await imageOf('web')).toBe('example.com/web:2');
});

test('so does a changed wave that is suspended, which Flux counts as observed', async () => {
  await site.cluster.api.patch(wave(97), { spec: { suspend: true } }, { manager: 'flux' });
  const generation = await generationOf(97);
  await repository.push('shop', shop(3, 3));
  await untilSkipped(97, generation);
  await untilHeldByFirstWave();
  expect(await imageOf('web')).toBe('example.com/web:2');
  await site.cluster.api.patch(wave(97), { spec: { suspend: false } }, { manager: 'flux' });
  await site.flux.settled();
});

test('and one whose spec Flux has given up on', async () => {
  const faulty = [{ apiVersion: 'example.com/v1', kind: 'Widget', current: 'status.ready ==' }];
  const addFault = (app: GitOpsApp) =>
    app.patch('Kustomization', 'shop-wave-97', ({ spec }) => void (spec.healthCheckExprs = faulty));
  const generation = await generationOf(97);
  await repository.push('shop', shop(4, 4, addFault));
  await untilSkipped(97, generation);
  await untilHeldByFirstWave();
  expect(await imageOf('web')).toBe('example.com/web:3');
  await repository.deploy('shop', shop(4, 4));
});

test('an object that moves to a new first wave keeps its UID', async () => {
  const { uid } = (await deployed('cache')).metadata;
  await repository.deploy(
    'shop',
    shop(4, 4, (_, [db, , , cache]) => db.addDependency(cache)),
  );
  expect((await deployed('cache')).metadata).toMatchObject({
    uid,
    labels: { 'kustomize.toolkit.fluxcd.io/name': 'shop-wave-96' },
  });
});

test("an orphaned release's Kustomizations turn Ready, and its objects outlive them", async () => {
  const { uid } = (await deployed('web')).metadata;
  await repository.deploy('shop', (app) => app.removeRelease('shop', 'orphan'));
  expect(conditionOf(await site.cluster.api.get(wave(99)), 'Ready')?.status).toBe('True');
  await repository.deploy('shop', () => {});
  expect(await site.cluster.api.find(wave(99))).toBeUndefined();
  expect((await deployed('web')).metadata.uid).toBe(uid);
});
