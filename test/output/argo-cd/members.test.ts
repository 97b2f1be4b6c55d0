import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type GitOpsApp, handOver } from '../../../lib';
import { combineLocks } from '../../../lib/lock/combine';
import { bundle } from '../../support/bundle';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { configMap, deployment } from '../../support/manifests';
import { fileOf, problemsOf } from '../../support/synth';
import { add, History, releaseOf, repoURL } from './support';

const ALL = ['billing', 'database', 'shop'];
const TWO = ['database', 'shop'];
const sharing = (name: string, members: string[]) => ({ sharedApplications: { [name]: members } });
const removing = (removal: 'prune' | 'orphan') => (app: GitOpsApp) => app.removeRelease('billing', removal);
const filesOf = ({ dir }: History) => readFiles(join(dir, 'dist'));
const argoCdFiles = (history: History) =>
  Object.keys(filesOf(history))
    .filter((path) => path.includes('argocd'))
    .sort();
const refusal = (app: GitOpsApp) => problemsOf(() => app.preview());

function allShared() {
  const history = new History();
  history.commit(sharing('store', ALL), ALL);
  return history;
}

test('members have one Application, whose folder lists them, and the others their own', () => {
  const app = new History({ cluster: 'eu' }).draft(sharing('store', ['shop', 'database']), ALL);
  expect(fileOf(app, 'argocd/kustomization.yaml').resources).toEqual(['eu-billing.yaml', 'eu-store.yaml']);
  expect(fileOf(app, 'argocd/eu-store.yaml').spec).toMatchObject({
    source: { path: 'dist/eu/argocd/store' },
    destination: { namespace: 'database' },
    syncPolicy: { syncOptions: expect.arrayContaining(['PruneLast=true']) },
  });
  expect(fileOf(app, 'argocd/eu-store.yaml').spec.syncPolicy.automated).toEqual({ prune: true, selfHeal: true });
  expect(fileOf(app, 'argocd/store/kustomization.yaml').resources).toEqual([
    '../../releases/database',
    '../../releases/shop',
  ]);
  expect(fileOf(app, 'releases/shop/.argocd-source.yaml').kustomize.version).toContain('eu-store');
  expect(fileOf(app, 'releases/billing/.argocd-source.yaml')).toBeUndefined();
});

test.each<[Record<string, string[]>, RegExp]>([
  [{ store: ['shpo'] }, /no release shpo.*"shop"/],
  [{ store: ['shop'], other: ['shop'] }, /shop is also in store/],
  [{ shop: TWO }, /shop is the name of a release/],
  [{ 'hookless-shared': TWO }, /is the name of a release/],
  [{ '../up': TWO }, /\.\.\/up/],
  [{ store: 'shop' as any }, /a list/],
])('%j is refused', (sharedApplications, message) => {
  const problems = problemsOf(() => new History().draft({ sharedApplications }, ALL).preview());
  expect(problems.map((problem) => `${problem.message}; ${problem.fix}`)).toEqual([expect.stringMatching(message)]);
});

test('the release for shared Namespaces may be listed before it exists', () => {
  const app = new History().draft(sharing('store', ['hookless-shared', 'shop']), ['shop']);
  expect(fileOf(app, 'argocd/store/kustomization.yaml').resources).toEqual(['../../releases/shop']);
});

test('moving in and back needs no handover, gives the commands once, and leaves no file behind', () => {
  const history = new History();
  expect(history.commit({}, ALL)).toBe('');
  const apart = readFiles(history.dir);

  expect(history.commit(sharing('store', TWO), ALL)).toMatch(
    /kubectl apply --server-side -k dist\/argocd`, then `kubectl delete applications.argoproj.io -n argocd database shop`/,
  );
  expect(history.commit(sharing('store', TWO), ALL)).toBe('');

  expect(history.commit({}, ALL)).toContain('-n argocd store`');
  expect(readFiles(history.dir)).toEqual(apart);
});

test('what the commit of the move removes is named, since no Application prunes it', () => {
  const history = new History();
  history.commit({}, TWO, (app) => add(releaseOf(app, 'shop'), configMap('old')));
  expect(history.commit(sharing('store', TWO), TWO)).toContain('nothing prunes them: ConfigMap shop/old');
});

describe('a release that leaves an Application which stays', () => {
  test.each([
    ['for its own', sharing('store', TWO), ALL, undefined],
    ['for another', { sharedApplications: { store: TWO, money: ['billing'] } }, ALL, undefined],
    ['as an orphan', sharing('store', TWO), TWO, removing('orphan')],
    ['as an orphan that is still listed', sharing('store', ALL), TWO, removing('orphan')],
  ])('%s is refused', (_, argoCd, releases, edit) => {
    expect(refusal(allShared().draft(argoCd, releases, edit))).toMatchObject([
      {
        message: expect.stringMatching(/billing would leave the Application store.*prune Deployment billing\/billing/),
      },
    ]);
  });

  test('is let go when the Application is renamed, whose old folder goes', () => {
    const history = allShared();
    history.commit(sharing('store-2', TWO), ALL);
    expect(Object.keys(filesOf(history)).filter((path) => path.startsWith('argocd/store/'))).toEqual([]);
    expect(argoCdFiles(history)).toContain('argocd/billing.yaml');
    expect(argoCdFiles(history)).not.toContain('releases/billing/.argocd-source.yaml');
  });

  test('is still a member to --base, whatever the working copy says', () => {
    const lockOf = (history: History, members: string[]) =>
      history.draft(sharing('store', members), ALL).preview().synthesis.lock;
    const combined = combineLocks(lockOf(new History(), ALL), lockOf(new History(), TWO));
    expect(combined.releases.get('billing')!.application).toBe('store');
  });

  test('is let go after a handover', () => {
    const history = allShared();
    history.commit(sharing('store', ALL), ALL, (app) => handOver(releaseOf(app, 'billing')));
    history.commit(sharing('store', TWO), ALL);
    expect(filesOf(history)['argocd/store/kustomization.yaml']).not.toContain('billing');
  });

  test('is refused when a new release takes the name of the dissolved Application', () => {
    expect(refusal(allShared().draft({}, [...ALL, 'store']))).toHaveLength(3);
  });
});

test("the name of an orphan's Application is not used again", () => {
  const history = allShared();
  history.commit(sharing('store-2', TWO), TWO, removing('orphan'));
  history.commit(sharing('store-2', TWO), TWO);
  expect(refusal(history.draft(sharing('store', TWO), TWO))).toMatchObject([
    { message: expect.stringContaining('orphaned release billing') },
  ]);
});

describe('a pruned release', () => {
  test('keeps an Application that may be empty, and synth says to apply it', () => {
    const history = new History();
    history.commit({}, ALL);
    expect(history.commit({}, TWO, removing('prune'))).toMatch(/billing.*kubectl apply --server-side -k dist\/argocd/s);
    const app = history.draft({}, TWO, removing('prune'));
    expect(fileOf(app, 'argocd/billing.yaml').spec.syncPolicy.automated.allowEmpty).toBe(true);
    expect(fileOf(app, 'releases/billing/kustomization.yaml').resources).toEqual([]);
  });

  test.each([[ALL], [TWO]])('is left to its shared Application, which lists %j', (members) => {
    const history = allShared();
    // The second synth starts from a lock that has the removal.
    for (let run = 0; run < 2; run++) {
      expect(history.commit(sharing('store', members), TWO, removing('prune'))).not.toContain('kubectl');
      expect(filesOf(history)['argocd/store/kustomization.yaml']).not.toContain('billing');
      expect(argoCdFiles(history)).not.toContain('argocd/billing.yaml');
    }
  });

  test('needs that Application to stay, which may then be empty', () => {
    const history = new History();
    history.commit(sharing('store', ['billing']), ALL);
    expect(refusal(history.draft({}, TWO, removing('prune')))).toMatchObject([
      { message: expect.stringContaining('only the Application store can prune') },
    ]);
    const app = history.draft(sharing('store', []), TWO, removing('prune'));
    expect(fileOf(app, 'argocd/store.yaml').spec.syncPolicy.automated.allowEmpty).toBe(true);
  });

  test('stays with its own Application when it is listed only now', () => {
    const history = new History();
    history.commit({}, ALL);
    history.commit(sharing('store', ALL), TWO, removing('prune'));
    expect(argoCdFiles(history)).toContain('argocd/billing.yaml');
  });
});

describe('the commands', () => {
  async function planOf(history: History, change: () => unknown) {
    cpSync(join(history.dir, 'dist'), join(history.dir, 'old'), { recursive: true });
    change();
    const { stdout } = await hookless(['plan', '--from', 'old', '--to', 'dist', '--format', 'json'], {
      cwd: history.dir,
    });
    const { clusters, dangers } = JSON.parse(stdout);
    return { changes: clusters.flatMap(({ changes }) => changes), dangers };
  }

  test('plan sees only the wiring change in a move', async () => {
    const history = new History();
    const order = (app: GitOpsApp) => releaseOf(app, 'shop').addDependency(releaseOf(app, 'database'));
    history.commit({}, TWO, order);
    const { changes, dangers } = await planOf(history, () => history.commit(sharing('store', TWO), TWO, order));
    expect(changes.filter(({ wiring }) => wiring).map(({ name }) => name)).toEqual(expect.arrayContaining(['store']));
    expect(changes.filter(({ wiring }) => !wiring)).toEqual([]);
    expect(dangers).toEqual([]);
  });

  test('plan tells a pruned member from an orphan', async () => {
    const actionOn = async (argoCd: object, removal: 'prune' | 'orphan') => {
      const history = allShared();
      const { changes } = await planOf(history, () => history.commit(argoCd, TWO, removing(removal)));
      return changes.find(({ kind }) => kind === 'Deployment').action;
    };
    expect(await actionOn(sharing('store', TWO), 'prune')).toBe('prune');
    expect(await actionOn(sharing('store-2', TWO), 'orphan')).toBe('leave');
  });

  test('plan sees the danger in a revert that takes a member out, and none in its removal', async () => {
    const earlier = new History();
    earlier.commit(sharing('store', TWO), ALL);
    const reverted = allShared();
    const revert = () => {
      rmSync(join(reverted.dir, 'dist'), { recursive: true });
      cpSync(join(earlier.dir, 'dist'), join(reverted.dir, 'dist'), { recursive: true });
    };
    expect((await planOf(reverted, revert)).dangers).toMatchObject([
      { id: 'recreated:Application/argocd/store', message: expect.stringMatching(/: Deployment billing\/billing$/) },
    ]);

    const pruned = allShared();
    const { dangers } = await planOf(pruned, () => pruned.commit(sharing('store', TWO), TWO, removing('prune')));
    expect(dangers.filter(({ kind }) => kind === 'recreated')).toEqual([]);
  });

  test('graph shows the order among members', async () => {
    const app = bundle(`import { GitOpsApp, Release } from 'cdk8s-hookless';
const sharedApplications = { store: ['database', 'shop'] };
const app = new GitOpsApp({ flux: false, argoCd: { repoURL: '${repoURL}', sharedApplications } });
const database = new Release(app, 'database', { namespace: 'database' });
new Release(app, 'shop', { namespace: 'shop' }).addDependency(database);
app.synth();`);
    const cwd = tempDir({ 'cdk8s.yaml': `app: node ${app}` });
    expect(await hookless(['synth'], { cwd })).toMatchObject({ code: 0, stderr: '' });
    expect((await hookless(['graph', '--format=text'], { cwd })).stdout).toMatch(/shop, wave 99.*database/);
  });

  test('adopt waits for the shared Application, and check finds nothing', async () => {
    const { dir } = allShared();
    const stdin = JSON.stringify(deployment('shop'));
    const adopted = await hookless(['adopt', 'shop', '-', '-n', 'shop'], { cwd: dir, stdin });
    expect(adopted.stdout).toContain('wait application.argoproj.io/store --for=create');
    const checked = await hookless(['check', 'dist', '--format', 'json'], { cwd: dir });
    expect(JSON.parse(checked.stdout).findings).toEqual([]);
  });
});
