import { GitOpsApp, type GitOpsAppProps, Release } from '../../lib';
import { folderProblems, resolveSettings } from '../../lib/workspace/resolve-settings';
import { tempDir } from '../support/files';
import { configMap, deployment, job } from '../support/objects';
import { fileOf, newApp, newShop, problemsOf } from '../support/synth';

const repoURL = 'https://git.example.com/infra.git';

function chain(props: Parameters<typeof newApp>[0], names: string[]) {
  const { app, shop } = newShop(props);
  names.map((name) => job(shop, name)).reduce((before, next) => (next.addDependency(before), next));
  return app;
}

describe('Flux', () => {
  test('the root lists only the entry, which does not wait and leaves the waves behind when removed', () => {
    const app = chain({}, ['a']);
    expect(fileOf(app, 'kustomization.yaml').resources).toEqual(['flux/entry.yaml']);
    expect(fileOf(app, 'flux/entry.yaml').spec).toEqual({
      path: './dist/flux/waves',
      sourceRef: { kind: 'GitRepository', name: 'flux-system' },
      prune: true,
      deletionPolicy: 'Orphan',
      interval: '1h',
      retryInterval: '2m',
      timeout: '5m',
    });
  });

  test('an emptied wave stays, and nothing waits for it', () => {
    const dir = tempDir();
    chain({ dir }, ['a', 'b', 'c']).synth();
    const app = chain({ dir }, ['a', 'c']);
    expect(fileOf(app, 'releases/shop/wave-98/kustomization.yaml').resources).toEqual([]);
    for (const wave of [98, 99]) {
      expect(fileOf(app, `flux/waves/shop-wave-${wave}.yaml`).spec).toMatchObject({
        wait: true,
        dependsOn: [{ name: 'hookless' }, { name: 'shop-wave-97' }],
      });
    }
  });

  test('settings reach every wave, and a release adds its own', () => {
    const app = newApp({
      cluster: 'eu',
      flux: {
        path: './infra/out/',
        namespace: 'team',
        serviceAccountName: 'deployer',
        interval: '10m',
        sourceRef: { kind: 'OCIRepository', name: 'infra' },
      },
    });
    deployment(
      new Release(app, 'shop', {
        namespace: 'shop',
        flux: { timeout: '20m', dependsOn: [{ name: 'eso', namespace: 'flux-system' }] },
      }),
      'web',
    );
    expect(fileOf(app, 'flux/waves/shop-wave-99.yaml')).toMatchObject({
      metadata: { namespace: 'team' },
      spec: {
        path: './infra/out/eu/releases/shop/wave-99',
        sourceRef: { kind: 'OCIRepository', name: 'infra' },
        serviceAccountName: 'deployer',
        interval: '10m',
        timeout: '20m',
        dependsOn: [{ name: 'hookless' }, { name: 'eso', namespace: 'flux-system' }],
      },
    });
  });

  test('a dependency on an empty release passes on to what that needs', () => {
    const { app, shop } = newShop();
    const [base, empty] = ['base', 'empty'].map((name) => new Release(app, name));
    configMap(new Release(base, 'inner', { namespace: 'default' }), 'a');
    shop.addDependency(empty);
    empty.addDependency(base.node.findChild('inner'));
    expect(fileOf(app, 'flux/waves/shop-wave-99.yaml').spec.dependsOn).toContainEqual({ name: 'inner-wave-99' });
  });

  test('switched off, the root lists the releases', () => {
    const app = chain({ flux: false }, ['a']);
    expect(fileOf(app, 'kustomization.yaml').resources).toEqual(['releases/shop']);
    expect([...app.preview().files.keys()].filter((path) => /^(flux|argocd)/.test(path))).toEqual([]);
  });
});

test('an Argo CD Application retries for ever on the newest commit, and deletes nothing when it is deleted', () => {
  const application = fileOf(
    chain({ cluster: 'eu', argoCd: { repoURL, destination: { name: 'eu' } } }, ['a']),
    'argocd/eu-shop.yaml',
  );
  expect(application.metadata).toEqual({
    name: 'eu-shop',
    namespace: 'argocd',
    annotations: { 'argocd.argoproj.io/compare-options': 'ServerSideDiff=true' },
  });
  expect(application.spec).toMatchObject({
    destination: { name: 'eu', namespace: 'shop' },
    source: { repoURL, targetRevision: 'HEAD', path: 'dist/eu/releases/shop' },
    syncPolicy: {
      automated: { prune: true, selfHeal: true },
      syncOptions: ['ServerSideApply=true', 'PruneLast=true'],
      retry: { limit: -1, refresh: true },
    },
  });
});

test.each<[GitOpsAppProps, string]>([
  [{ cluster: '../up' }, 'cluster'],
  [{ cluster: 'releases' }, 'cluster'],
  [{ lockDir: 'dist/lock' }, 'lockDir'],
  [{ flux: { interval: '1d' } }, 'flux.interval'],
  [{ flux: { path: '../dist' } }, 'flux.path'],
  [{ argoCd: {} as any }, 'argoCd.repoURL'],
  [{ argoCd: { repoURL: 'https://ci:token@git.example.com/infra.git' } }, 'argoCd.repoURL'],
])('%j is refused at once', (props, place) => {
  expect(problemsOf(() => new GitOpsApp(props))).toMatchObject([{ place }]);
});

test('under the cdk8s CLI the output must be in its folder', () => {
  expect(resolveSettings({}, '/repo', 'out').outdir).toBe('/repo/out');
  expect(resolveSettings({ outdir: 'out/a' }, '/repo', 'out').flux?.path).toBe('out/a');
  expect(folderProblems({ outdir: 'elsewhere' }, '/repo', 'out')).toMatchObject([{ place: 'outdir' }]);
});
