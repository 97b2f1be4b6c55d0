import { Chart } from 'cdk8s';
import { type GitOpsApp, type GitOpsAppProps, handOver, Release } from '../../lib';
import { readFiles, tempDir } from '../support/files';
import { claim, deployment, job, mounts } from '../support/objects';
import { fileOf, newApp, problemsOf, stderrOf, wavesOf } from '../support/synth';

function repository(props: GitOpsAppProps = {}) {
  const dir = tempDir();
  const commit = (build: (app: GitOpsApp) => unknown, more: GitOpsAppProps = {}) => {
    const app = newApp({ dir, ...props, ...more });
    build(app);
    return { app, warnings: stderrOf(() => app.synth()) };
  };
  return { dir, commit };
}

const release = (app: GitOpsApp, name: string, more = {}) =>
  new Release(app, name, { namespace: 'shop', createNamespace: false, ...more });

describe.each<[string, (app: GitOpsApp) => Chart, (app: GitOpsApp) => void, GitOpsAppProps?]>([
  [
    'to another release',
    (app) => release(app, 'a'),
    (app) => {
      release(app, 'a');
      deployment(release(app, 'b'), 'web');
    },
    undefined,
  ],
  [
    'with a renamed release',
    (app) => release(app, 'a'),
    (app) => {
      app.removeRelease('a', 'prune');
      deployment(release(app, 'b'), 'web');
    },
    undefined,
  ],
  [
    'out of a plain chart',
    (app) => new Chart(app, 'a', { namespace: 'shop' }),
    (app) => deployment(release(app, 'a'), 'web'),
    undefined,
  ],
  [
    'to wiring in another namespace',
    (app) => release(app, 'a'),
    (app) => deployment(release(app, 'a'), 'web'),
    { flux: { namespace: 'team' } },
  ],
])('a move %s', (_, home, move, props) => {
  test('is refused, and nothing is written', () => {
    const { dir, commit } = repository();
    commit((app) => deployment(home(app), 'web'));
    const before = readFiles(dir);
    expect(problemsOf(() => commit(move, props))).toMatchObject([
      { message: expect.stringContaining('Deployment shop/web would move'), fix: expect.stringContaining('handOver') },
    ]);
    expect(readFiles(dir)).toEqual(before);
  });

  test('passes after a handover', () => {
    const { commit } = repository();
    commit((app) => handOver(deployment(home(app), 'web').chart));
    expect(wavesOf(commit(move, props).app)).toEqual({ 'Deployment web': 99 });
  });
});

test('resetWaves needs a handover, and then forgets the old waves', () => {
  const { commit } = repository();
  const build =
    (more: object, protect = false) =>
    (app: GitOpsApp) => {
      const shop = release(app, 'shop', more);
      job(shop, 'migrate');
      if (protect) handOver(shop);
    };
  commit((app) => {
    const shop = release(app, 'shop');
    deployment(shop, 'web').addDependency(job(shop, 'migrate'));
  });
  expect(problemsOf(() => commit(build({ resetWaves: true })))).toMatchObject([
    { message: expect.stringContaining('whose waves are reset') },
  ]);
  commit(build({}, true));
  const { app } = commit(build({ resetWaves: true }));
  expect(fileOf(app, 'releases/shop/kustomization.yaml').resources).toEqual(['wave-99']);
});

describe('a release that vanishes', () => {
  const start = () => {
    const { commit } = repository({ argoCd: { repoURL: 'https://git.example.com/infra.git' } });
    commit((app) => deployment(claim(release(app, 'shop'), 'data').chart, 'web', mounts.claim('data')));
    return commit;
  };

  test('is refused', () => {
    expect(problemsOf(() => start()(() => {}))).toMatchObject([
      { place: 'shop', fix: expect.stringContaining('removeRelease') },
    ]);
  });

  test('as pruned loses its Kustomizations, and its claim is listed as staying', () => {
    const commit = start();
    const { app, warnings } = commit((next) => next.removeRelease('shop', 'prune'));
    expect(warnings).toContain('PersistentVolumeClaim shop/data');
    expect(warnings).not.toContain('Deployment');
    expect(fileOf(app, 'flux/waves/kustomization.yaml').resources).toEqual([]);
    expect(fileOf(app, 'argocd/shop.yaml').spec.syncPolicy.automated.allowEmpty).toBe(true);
    expect(fileOf(app, 'releases/shop/kustomization.yaml').resources).toEqual([]);
    expect(fileOf(commit(() => {}).app, 'argocd/shop.yaml')).toBeUndefined();
  });

  test('as orphaned keeps Kustomizations that delete nothing', () => {
    const { app, warnings } = start()((next) => next.removeRelease('shop', 'orphan'));
    expect(warnings).toContain('Deployment shop/web');
    expect(fileOf(app, 'flux/waves/shop-wave-99.yaml').spec).toMatchObject({
      path: expect.stringMatching(/flux\/orphaned$/),
      prune: false,
      deletionPolicy: 'Orphan',
    });
    expect(fileOf(app, 'argocd/shop.yaml')).toBeUndefined();
  });
});

test("a release cannot be orphaned in the commit that changes Flux's namespace", () => {
  const { commit } = repository();
  const orphan = (app: GitOpsApp) => app.removeRelease('a', 'orphan');
  const moved = { flux: { namespace: 'team' } };
  commit((app) => deployment(release(app, 'a'), 'web'));
  expect(problemsOf(() => commit(orphan, moved))).toMatchObject([
    { message: expect.stringContaining('Flux would delete Deployment shop/web') },
  ]);
  commit(orphan);
  expect(() => commit(orphan, moved)).not.toThrow();
});
