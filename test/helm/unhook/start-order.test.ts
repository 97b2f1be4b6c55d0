import { configMap, deployment, hook, job, secret, service, statefulSet } from '../../support/manifests';
import { mounts } from '../../support/objects';
import { Folder, unhook } from './support';

const EACH_TIME = 'pre-install,pre-upgrade';
const AFTER = 'post-install,post-upgrade';
const variable = (name: string, value: string) => ({ container: { env: [{ name, value }] } });
const image = (name: string, container = {}) => ({ container: { image: `example.com/${name}:1`, ...container } });
const database = [deployment('db', image('postgres')), service('db')];
const app = [deployment('shop'), service('shop')];

describe('a hook comes no earlier than a workload that it names', () => {
  test.each([
    ['a variable', variable('DB_HOST', 'db')],
    ['a URL', variable('DATABASE', 'postgres://shop@db.shop.svc:5432/shop')],
    ['a list of seeds', variable('CASSANDRA_SEEDS', 'db')],
    ['a name with its namespace', variable('TARGET', 'db.shop')],
    ['a list', variable('SERVERS', 'elsewhere:1,db')],
    ["a pod's address", variable('PEER', 'db-0.db.shop.svc.cluster.local')],
    ['a flag', { container: { args: ['pg_dump', '-h', 'db', '-d', 'shop'] } }],
    ['a probe', { initContainers: [{ name: 'wait', command: ['sh', '-c', 'until nc -z db 5432; do sleep 1; done'] }] }],
    ['a ConfigMap', mounts.config('env')],
    ["a Secret's text", mounts.secret('login')],
  ])('in %s, and still before the app', async (_, pod) => {
    const url = Buffer.from('url: postgres://shop:correct-horse@db/shop').toString('base64');
    const login = { ...secret('login'), stringData: undefined, data: { 'database.yml': url } };
    const input = [hook(EACH_TIME, job('migrate', pod)), configMap('env', { PGHOST: 'db', PGDATABASE: 'shop' }), login];
    const { waves, stderr, stdout } = await unhook([...input, ...database, ...app], '--existing-secret', 'login');
    expect(waves('Job/migrate', 'Deployment/db', 'Service/db', 'Deployment/shop')).toEqual([98, 98, 98, 99]);
    expect(stderr).toContain('Job shop/migrate needs Deployment shop/db');
    expect(stdout + stderr).not.toContain('correct-horse');
  });

  test('what that workload needs comes too: its own database, and the hook that makes its Secret', async () => {
    const { waves } = await unhook([
      hook(EACH_TIME, job('migrate', variable('DB_HOST', 'pool')), 1),
      hook(EACH_TIME, job('keygen', variable('SECRET', 'db-key')), 2),
      deployment('pool', image('pool', variable('BACKEND', 'db:5432').container)),
      service('pool'),
      statefulSet('db', mounts.secret('db-key')),
      service('db'),
      ...app,
    ]);
    expect(waves('Job/migrate', 'Deployment/pool', 'StatefulSet/db', 'Job/keygen', 'Deployment/shop')).toEqual([
      98, 98, 98, 98, 99,
    ]);
  });

  test.each([
    ['shares its image and its own address with the hook', mounts.config('env'), mounts.config('env')],
    [
      'waits for the certificate that the hook makes',
      image('certgen', { args: ['--host=shop', '--secret-name=tls'] }),
      mounts.secret('tls'),
    ],
  ])('but not the app that %s', async (_, hookPod, appPod) => {
    const env = configMap('env', { PUBLIC_URL: 'http://shop' });
    const { waves } = await unhook([
      hook(EACH_TIME, job('prepare', hookPod)),
      env,
      deployment('shop', appPod),
      service('shop'),
    ]);
    expect(waves('Job/prepare', 'Deployment/shop')).toEqual([98, 99]);
  });

  test("an operator's database counts, by the Service that it makes", async () => {
    const cluster = { apiVersion: 'postgresql.cnpg.io/v1', kind: 'Cluster', metadata: { name: 'db' }, spec: {} };
    const { waves } = await unhook([hook(EACH_TIME, job('migrate', variable('DB_HOST', 'db-rw'))), cluster, ...app]);
    expect(waves('Job/migrate', 'Cluster/db', 'Deployment/shop')).toEqual([98, 98, 99]);
  });

  test('a workload can be held among the others', async () => {
    const input = [hook(EACH_TIME, job('drain', variable('HOST', 'db'))), ...database];
    expect((await unhook(input, '--phase', 'db=main')).waves('Job/drain', 'Deployment/db')).toEqual([98, 99]);
  });

  test('a backup keeps its place before the migration, and moves its database only once it is in the output', async () => {
    const chart = (tag: string) => [
      hook('pre-upgrade', job('backup', variable('PGHOST', 'db')), -5),
      hook(EACH_TIME, job('migrate')),
      ...database,
      deployment('shop', image(tag)),
    ];
    const folder = new Folder();
    expect((await folder.commit(chart('a'))).waves('Job/migrate', 'Deployment/db')).toEqual([98, 99]);
    expect((await folder.commit(chart('b'))).waves('Job/backup', 'Deployment/db', 'Job/migrate')).toEqual([97, 97, 98]);
  });
});

describe('a post hook that pods wait for starts with them', () => {
  const init = (name: string, ...command: string[]) => ({ initContainers: [{ name, command }] });

  test.each([
    [
      'a check of the migrations',
      'schema',
      image('tool', { args: ['db', 'migrate'] }),
      init('db', 'until app migrate --check; do :; done'),
    ],
    ["a wait, for its own image's set-up", 'setup-db', {}, init('wait-for-tables')],
  ])('in %s', async (_, name, jobPod, appPod) => {
    const input = [deployment('shop', appPod), hook(AFTER, job(name, jobPod)), hook(AFTER, job('announce'), 1)];
    expect((await unhook(input)).waves('Deployment/shop', `Job/${name}`, 'Job/announce')).toEqual([98, 98, 99]);
  });

  test('by its name, in a script that a ConfigMap holds', async () => {
    const chart = (script: string) => [
      hook(AFTER, job('prepare')),
      configMap('scripts', { 'start.sh': script }),
      deployment('shop', mounts.config('scripts')),
    ];
    const waiting = await unhook(chart('kubectl wait --for=condition=complete job/prepare'));
    expect(waiting.waves('Deployment/shop', 'Job/prepare')).toEqual([99, 99]);
    const other = await unhook(chart('echo "see the logs of job/prepare"'));
    expect(other.waves('Deployment/shop', 'Job/prepare')).toEqual([98, 99]);
  });

  test('even where the lock holds the pods in an earlier wave', async () => {
    const folder = new Folder();
    const migrate = hook(AFTER, job('db-migrate'));
    expect((await folder.commit([deployment('shop'), migrate])).waves('Deployment/shop', 'Job/db-migrate')).toEqual([
      98, 99,
    ]);
    const { waves } = await folder.commit([deployment('shop', init('wait-for-migrations')), migrate]);
    expect(waves('Deployment/shop', 'Job/db-migrate')).toEqual([98, 98]);
  });

  test('a hook that is meant for after the rollout stays there', async () => {
    const input = [deployment('shop', init('wait-for-migrations')), hook(AFTER, job('post-migrate'))];
    expect((await unhook(input)).waves('Deployment/shop', 'Job/post-migrate')).toEqual([98, 99]);
  });
});

describe('test hooks', () => {
  const pod = { restartPolicy: 'Never', containers: [{ name: 'main', image: 'curl:8' }], ...mounts.config('cases') };
  const smoke = hook('test', { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'smoke' }, spec: pod });
  const ingress = { apiVersion: 'networking.k8s.io/v1', kind: 'Ingress', metadata: { name: 'shop' } };
  const chart = (tag: string) => [
    deployment('shop', image(tag)),
    ingress,
    hook(AFTER, job('announce'), 100),
    smoke,
    hook('test', job('load'), -5),
    hook('test', configMap('cases')),
  ];

  test('can be kept, alone in the last wave, and run after each rollout', async () => {
    const folder = new Folder();
    const { waves, stderr } = await folder.commit(chart('a'), '--keep-tests');
    expect(waves('Deployment/shop', 'Ingress/shop', 'Job/announce')).toEqual([97, 98, 98]);
    expect([waves('Job/smoke', 'Job/load', 'ConfigMap/cases'), stderr]).toEqual([[99, 99, 99], '']);
    expect((await folder.commit(chart('b'), '--keep-tests')).runs).toEqual(['announce', 'load', 'smoke']);
  });

  test('keeping them later is no upgrade', async () => {
    const folder = new Folder();
    await folder.commit(chart('a'));
    expect((await folder.commit(chart('a'), '--keep-tests')).runs).toEqual(['load', 'smoke']);
  });
});
