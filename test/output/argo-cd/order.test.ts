import fc from 'fast-check';
import { configure, type GitOpsApp, Release } from '../../../lib';
import { hookless } from '../../support/cli';
import { annotated, claim, deployment, inNamespace, job, plain } from '../../support/manifests';
import { newApp, objectsOf, waveOf, wavesOf } from '../../support/synth';
import { add, History, releaseOf, warningsOf } from './support';

const needs = (app: GitOpsApp, ...chain: string[]) =>
  chain.slice(1).forEach((name, index) => releaseOf(app, chain[index]).addDependency(releaseOf(app, name)));
const mounting = (claimName: string) => ({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] });

describe('sync waves', () => {
  test('follow every dependency among members, also through a release that is none', () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const release = fc.record({
      depth: fc.integer({ min: 0, max: 3 }),
      needs: fc.subarray(names),
      isMember: fc.boolean(),
    });
    const check = fc.property(fc.array(release, { minLength: 5, maxLength: 5 }), (shapes) => {
      const members = names.filter((_, index) => shapes[index].isMember);
      const before = new Map<string, string[]>();
      const reached = new Map<string, string[]>();
      const app = new History().draft({ sharedApplications: { all: members } }, []);
      shapes.forEach((shape, index) => {
        const name = names[index];
        const scope = new Release(app, name, { namespace: name });
        const needed = shape.needs.filter((other) => other < name);
        for (const other of needed) scope.addDependency(releaseOf(app, other));
        const earlier = needed.flatMap((other) => reached.get(other)!);
        let previous;
        for (let step = 0; step < shape.depth; step++) {
          const next = add(scope, deployment(`${name}${step}`));
          if (previous) next.node.addDependency(previous);
          previous = next;
          before.set(`${name}${step}`, [...earlier]);
          earlier.push(`${name}${step}`);
        }
        reached.set(name, earlier);
      });

      const waves = wavesOf(app);
      const isMember = (object: string) => members.includes(object[0]);
      for (const [object, earlier] of before) {
        if (!isMember(object)) continue;
        const late = earlier.filter(
          (other) => isMember(other) && waves[`Deployment ${other}`] >= waves[`Deployment ${object}`],
        );
        expect(late).toEqual([]);
      }
    });
    fc.assert(check, { seed: 11, numRuns: 40 });
  });

  test('change nothing else: no folder, name or spec', () => {
    const build = (sharedApplications: Record<string, string[]>) =>
      new History({ flux: true }).draft({ sharedApplications }, ['database', 'shop'], (app) => {
        add(releaseOf(app, 'database'), job('migrate'));
        needs(app, 'shop', 'database');
      });
    const apart = build({});
    const shared = build({ store: ['database', 'shop'] });
    const objectFiles = (app: GitOpsApp) => [...app.preview().files.keys()].filter((path) => path.includes('/wave-'));
    const specs = (app: GitOpsApp) => objectsOf(app).map(({ spec }) => spec);
    expect(objectFiles(shared)).toEqual(objectFiles(apart));
    expect(specs(shared)).toEqual(specs(apart));
    expect(wavesOf(apart)['Job migrate']).toBe(99);
    expect(wavesOf(shared)).toMatchObject({ 'Job migrate': 98, 'Deployment shop': 99 });
  });

  test('follow a need of one object for another', () => {
    const app = new History().draft({ sharedApplications: { store: ['database', 'shop'] } }, ['database', 'shop']);
    const migrate = add(releaseOf(app, 'database'), job('migrate'));
    add(releaseOf(app, 'shop'), deployment('web')).node.addDependency(migrate);
    const waves = wavesOf(app);
    expect(waves['Job migrate']).toBeLessThan(waves['Deployment web']);
  });

  test("put a release's tests after every member", () => {
    const app = new History().draft({ sharedApplications: { store: ['database', 'shop'] } }, ['database', 'shop']);
    add(releaseOf(app, 'database'), annotated(job('smoke'), { 'hookless.dev/runs-at': 'test' }));
    add(releaseOf(app, 'shop'), claim('unused'));
    needs(app, 'shop', 'database');
    const waves = wavesOf(app);
    expect(waves['Job smoke']).toBeGreaterThan(waves['Deployment shop']);
    expect(waves['PersistentVolumeClaim unused']).toBeGreaterThanOrEqual(waves['Job smoke']);
  });

  test('keep a claim that may be Pending with its first pod, or last', () => {
    const names = ['files', 'shop', 'web'];
    const app = new History().draft({ sharedApplications: { store: names } }, names);
    add(releaseOf(app, 'files'), claim('unused'));
    add(releaseOf(app, 'files'), claim('uploads'));
    add(releaseOf(app, 'shop'), inNamespace('files', deployment('resizer', mounting('uploads'))));
    needs(app, 'web', 'shop', 'files');
    const waves = wavesOf(app);
    expect(waves['Deployment resizer']).toBeLessThan(99);
    expect(waves['PersistentVolumeClaim uploads']).toBe(waves['Deployment resizer']);
    expect(waves['PersistentVolumeClaim unused']).toBe(Math.max(...objectsOf(app).map(waveOf)));
  });
});

describe('the warning that an order does not hold', () => {
  const NAMES = ['billing', 'blog', 'database', 'shop'];
  const chained = (argoCd: object) =>
    new History().draft(argoCd, NAMES, (app) => needs(app, 'billing', 'shop', 'database'));

  test('comes once, with a cure that ends it', () => {
    expect(warningsOf(chained({}))).toMatchObject([
      {
        message: expect.stringContaining('billing needs shop, shop needs database'),
        fix: expect.stringContaining("{ 'all-in-order': ['billing', 'database', 'shop'] }"),
      },
    ]);
    expect(warningsOf(chained({ sharedApplications: { 'all-in-order': ['billing', 'database', 'shop'] } }))).toEqual(
      [],
    );
    expect(warningsOf(chained({ allowUnordered: true }))).toEqual([]);
  });

  test('offers to join the Application that there is', () => {
    expect(warningsOf(chained({ sharedApplications: { store: ['shop', 'database'] } }))).toMatchObject([
      { fix: expect.stringContaining("{ 'store': ['billing', 'database', 'shop'] }") },
    ]);
  });

  test('comes for a need of one object, and not for a Namespace, which a retry finds', () => {
    const app = new History().draft({}, ['database', 'shop']);
    add(releaseOf(app, 'database'), plain('v1', 'Namespace', 'common'));
    const web = add(releaseOf(app, 'shop'), inNamespace('common', deployment('web')));
    expect(warningsOf(app)).toEqual([]);
    web.node.addDependency(add(releaseOf(app, 'database'), deployment('replica')));
    expect(warningsOf(app)).toMatchObject([{ message: expect.stringContaining('shop needs database') }]);
  });
});

describe('Jobs without a deadline', () => {
  function withJobs(app: GitOpsApp) {
    const release = new Release(app, 'shop', { namespace: 'shop' });
    configure(add(release, job('accepted')), { ignoreRules: ['job-deadline'] });
    add(release, job('bounded', {}, { activeDeadlineSeconds: 600 }));
    add(release, job('migrate'));
    add(release, job('seed'));
    return app;
  }

  test('draw one warning under Argo CD, and stay as they are', () => {
    const app = withJobs(new History().draft({}, []));
    expect(warningsOf(app)).toMatchObject([
      { rule: 'job-deadline', message: expect.stringMatching(/ends Job shop\/migrate, Job shop\/seed$/) },
    ]);
    expect(objectsOf(app)).toEqual(objectsOf(withJobs(newApp())));
  });

  test.each([
    [false, ['job-deadline']],
    [true, []],
  ])('with hasSyncTimeout: %s, check finds %j in the output', async (hasSyncTimeout, rules) => {
    const history = new History();
    history.commit({ hasSyncTimeout }, [], withJobs);
    const { stdout } = await hookless(['check', 'dist', '--format', 'json'], { cwd: history.dir });
    expect(JSON.parse(stdout).findings.map(({ rule }) => rule)).toEqual(rules);
  });

  test('draw none under Flux, or with a sync timeout', () => {
    expect(warningsOf(withJobs(newApp()))).toEqual([]);
    expect(warningsOf(withJobs(new History().draft({ hasSyncTimeout: true }, [])))).toEqual([]);
  });
});

test('a claim that no pod mounts is warned of when it is added', () => {
  const history = new History();
  const addClaims = (app: GitOpsApp) => {
    add(releaseOf(app, 'shop'), claim('backups'));
    add(releaseOf(app, 'shop'), claim('uploads'));
    add(releaseOf(app, 'shop'), deployment('web', mounting('uploads')));
  };
  const warnings = history.commit({}, ['shop'], addClaims);
  expect(warnings).toContain('PersistentVolumeClaim shop/backups');
  expect(warnings).not.toContain('uploads');
  expect(history.commit({}, ['shop'], addClaims)).toBe('');
});
