// These need the engines' real wiring, so the outputs come from synth.
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type GitOpsApp, type GitOpsAppProps, Manifest, Release } from '../../../../lib';
import { lateProtections } from '../../../../lib/commands/plan/dangers/late-protection';
import { hookless } from '../../../support/cli';
import { readFiles, tempDir } from '../../../support/files';
import { newApp, stderrOf } from '../../../support/synth';
import { annotated, changeOf, deployment, idsOf, object, planOf, template } from '../support';

const argoCd = { repoURL: 'https://git.example.com/infra.git' };
const FLUX: GitOpsAppProps = {};
const ARGO_CD: GitOpsAppProps = { flux: false, argoCd };
const BOTH: GitOpsAppProps = { argoCd };

type Build = (app: GitOpsApp) => unknown;

/** Commits each build in turn, and plans from the first to the last. */
function branch(props: GitOpsAppProps, ...builds: (Build | [Build, GitOpsAppProps])[]) {
  const dir = tempDir();
  const trees = builds.map((each) => {
    const [build, more] = Array.isArray(each) ? each : [each, {}];
    const app = newApp({ dir, ...props, ...more });
    build(app);
    stderrOf(() => app.synth());
    return new Map(Object.entries(readFiles(join(dir, 'dist'))));
  });
  const plan = planOf(trees[0], trees.at(-1)!);
  return { ...plan, dangers: [...lateProtections(plan, [], dir), ...plan.dangers] };
}

/** Each group of objects waits for the one before. */
function shop(groups: any[][], namespace = 'shop'): Build {
  return (app) => {
    const release = new Release(app, 'shop', { namespace });
    let earlier: Manifest[] = [];
    for (const group of groups) {
      const manifests = group.map(({ metadata: { namespace: _, ...metadata }, ...rest }) => {
        const manifest = new Manifest(release, `${rest.kind}-${metadata.name}`, { ...rest, metadata });
        manifest.node.addDependency(...earlier);
        return manifest;
      });
      earlier = manifests;
    }
  };
}

const service = (name: string, app: string, spec = {}) =>
  object('v1', 'Service', name, { spec: { selector: { app }, ports: [{ port: 80 }], ...spec } });
const migration = (image: string) =>
  object('batch/v1', 'Job', 'migrate', {
    spec: { activeDeadlineSeconds: 60, template: template('migrate', { restartPolicy: 'Never' }, { image }) },
  });
const worker = deployment('worker', { container: { image: 'worker:1' } });
const withoutPruneLast =
  (build: Build): Build =>
  (app) => {
    build(app);
    app.patch('Application', 'shop', (application) => void (application.spec.syncPolicy!.syncOptions = []));
  };

describe('a renamed workload', () => {
  const early = shop([[deployment('old'), service('web', 'old')], [migration('m:1')]]);
  const late = shop([[migration('m:2')], [deployment('new'), service('web', 'new')]]);

  test.each([
    ['Flux', FLUX],
    ['both', BOTH],
  ])('that starts after a Job is down meanwhile, with the wiring of %s', (_, props) => {
    expect(branch(props, early, late).dangers).toMatchObject([
      { id: 'pruned-early:Deployment/shop/old', message: expect.stringContaining('Service shop/web has no pods') },
    ]);
  });

  test('but not under Argo CD, which prunes last', () => expect(idsOf(branch(ARGO_CD, early, late))).toEqual([]));

  const inLastWave = (name: string, image: string) => shop([[migration(image)], [deployment(name)]]);
  test('in its own wave is no danger', () => {
    expect(idsOf(branch(FLUX, inLastWave('old', 'm:1'), inLastWave('new', 'm:2')))).toEqual([]);
  });

  test.each([
    ['m:2', ['pruned-early:Deployment/shop/old']],
    ['m:1', []],
  ])('without PruneLast, it swaps waves with a pruned Job (%s)', (image, ids) => {
    const builds = [inLastWave('old', 'm:1'), inLastWave('new', image)].map(withoutPruneLast);
    expect(idsOf(branch(ARGO_CD, ...builds))).toEqual(ids);
  });

  test('an unrelated new one is no successor', () => {
    const from = shop([[deployment('old')], [migration('m:1')]]);
    expect(idsOf(branch(FLUX, from, shop([[migration('m:2')], [worker]])))).toEqual([]);
  });
});

describe('what old pods use', () => {
  const using = (name: string, spec = {}) => {
    const pod = { serviceAccountName: name, volumes: [{ name: 'config', configMap: { name } }] };
    return shop([
      [object('v1', 'ServiceAccount', name), object('v1', 'ConfigMap', name), deployment('web', { pod, ...spec })],
    ]);
  };
  const both = ['in-use:ServiceAccount/shop/a', 'config-pruned:ConfigMap/shop/a'];

  test('goes too soon under Flux', () => expect(idsOf(branch(FLUX, using('a'), using('b')))).toEqual(both));
  test('outlasts them under Argo CD', () => expect(idsOf(branch(ARGO_CD, using('a'), using('b')))).toEqual([]));
  test('unless they do not roll', () => {
    expect(idsOf(branch(ARGO_CD, using('a'), using('b', { paused: true })))).toEqual(both);
  });
});

test("Argo CD does not read Flux's marks", () => {
  const from = shop([
    [worker, annotated(service('web', 'a'), { 'kustomize.toolkit.fluxcd.io/reconcile': 'disabled' })],
  ]);
  const actions = [FLUX, ARGO_CD].map((props) => changeOf(branch(props, from, shop([[worker]])), 'Service').action);
  expect(actions).toEqual(['leave', 'prune']);
});

describe('a load balancer', () => {
  const exposed = (name: string, type = 'LoadBalancer') => shop([[deployment('web'), service(name, 'web', { type })]]);

  test.each([
    ['is renamed', exposed('b')],
    ['changes its type', exposed('a', 'NodePort')],
  ])('that %s loses its address', (_, to) => {
    expect(branch(FLUX, exposed('a'), to).dangers).toMatchObject([
      { id: 'address-lost:Service/shop/a', message: expect.stringContaining('clients of Deployment shop/web') },
    ]);
  });

  test('may go with its workload, and another Service may be renamed', () => {
    expect(idsOf(branch(FLUX, exposed('a'), shop([[worker]])))).toEqual([]);
    expect(idsOf(branch(FLUX, exposed('a', 'ClusterIP'), exposed('b', 'ClusterIP')))).toEqual([]);
  });
});

test('a new namespace is one danger, and none for what works from anywhere', () => {
  const groups = [[deployment('web'), service('web', 'web')]];
  expect(branch(FLUX, shop(groups), shop(groups, 'store')).dangers).toMatchObject([
    { id: 'namespace-changed:Namespace/shop', message: expect.stringMatching(/Deployment shop\/web.*web\.shop\.svc/) },
  ]);
  const settings = [[object('v1', 'ConfigMap', 'dashboard')]];
  expect(idsOf(branch(FLUX, shop(settings), shop(settings, 'store')))).toEqual([]);
});

test('a new name for the entry stalls every release', () => {
  const build = shop([[worker]]);
  expect(branch(FLUX, build, [build, { flux: { name: 'apps' } }]).dangers).toMatchObject([
    {
      id: 'entry-renamed:Kustomization/flux-system/hookless',
      message: expect.stringContaining('no wave of shop is applied until Kustomization flux-system/apps exists'),
      fix: expect.stringContaining('kubectl delete'),
    },
  ]);
});

describe('protection and removal', () => {
  const settings = object('v1', 'ConfigMap', 'settings');
  const plain = shop([[worker, settings]]);
  const kept = shop([[worker, annotated(settings, { 'hookless.dev/protect': 'true' })]]);
  const removed = shop([[worker]]);

  test('on one branch is a danger', () => {
    expect(idsOf(branch(FLUX, plain, kept, removed, removed))).toEqual(['protected-too-late:ConfigMap/shop/settings']);
  });

  test.each(['new', 'new/dist'])('is found between two folders, with --to %s', async (to) => {
    const cwd = tempDir();
    const synth = (build: Build) => {
      const app = newApp({ dir: join(cwd, 'new') });
      build(app);
      stderrOf(() => app.synth());
    };
    synth(plain);
    cpSync(join(cwd, 'new/dist'), join(cwd, 'old'), { recursive: true });
    synth(kept);
    synth(removed);
    writeFileSync(join(cwd, 'new/cdk8s.yaml'), 'app: node main.js\n');
    const { code, stdout } = await hookless(['plan', '--from', 'old', '--to', to], { cwd });
    expect([code, stdout]).toEqual([1, expect.stringContaining('DANGER protected-too-late:ConfigMap/shop/settings')]);
  });

  test('in two merges is none, nor is a plain removal', () => {
    expect([...idsOf(branch(FLUX, kept, removed)), ...idsOf(branch(FLUX, plain, removed))]).toEqual([]);
  });

  test('a release is orphaned only if the call reaches the cluster', () => {
    const other: Build = (app) =>
      new Manifest(new Release(app, 'other', { namespace: 'other' }), 'a', { ...settings, metadata: { name: 'a' } });
    const from: Build = (app) => [other(app), plain(app)];
    const orphaned: Build = (app) => [other(app), app.removeRelease('shop', 'orphan')];
    expect(idsOf(branch(FLUX, from, orphaned))).toEqual([]);
    expect(idsOf(branch(FLUX, from, orphaned, other))).toEqual(['protected-too-late:Release/shop']);
  });
});
