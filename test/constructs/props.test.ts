import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Lazy, Testing } from 'cdk8s';
import { Construct } from 'constructs';
import * as library from '../../lib';
import {
  configure,
  ExternalSecret,
  GeneratedSecret,
  GitOpsApp,
  HelmChart,
  LitmusAgent,
  LitmusExperiment,
  Manifest,
  ManifestFile,
  PuppetStack,
  Release,
  type ReleaseProps,
  RevisionedConfigMap,
  RevisionedSecret,
  SecretRef,
  synthForTest,
} from '../../lib';
import { tempDir, writeFiles } from '../support/files';
import { configMap, deployment, mounts } from '../support/objects';
import { newShop, problemsOf, stderrOf } from '../support/synth';

const dir = tempDir();
writeFiles(dir, {
  'objects.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: listed }\n',
  helm: `#!/bin/sh\ncat >/dev/null; cat ${join(dir, 'objects.yaml')}\n`,
  'folder/a.conf': 'a',
});
chmodSync(join(dir, 'helm'), 0o755);

const store = { name: 'vault' };
const repoURL = 'https://git.example.com/infra.git';

function inShop(build: (shop: Release, app: GitOpsApp) => unknown) {
  const { app, shop } = newShop();
  build(shop, app);
  return app;
}

/** Everything public that takes props or options: valid ones, with `more` on top. */
const BUILD: Record<string, (more: any) => GitOpsApp> = {
  GitOpsApp: (more) => new GitOpsApp(more),
  Release: (more) => inShop((_, app) => new Release(app, 'it', more)),
  HelmChart: (more) =>
    inShop(
      (_, app) => new HelmChart(app, 'it', { chart: dir, namespace: 'it', helmExecutable: join(dir, 'helm'), ...more }),
    ),
  ManifestFile: (more) => inShop((shop) => new ManifestFile(shop, 'it', { path: join(dir, 'objects.yaml'), ...more })),
  ExternalSecret: (more) => inShop((shop) => new ExternalSecret(shop, 'it', { store, extract: 'db', ...more })),
  GeneratedSecret: (more) =>
    inShop((shop) => new GeneratedSecret(shop, 'it', { keys: { password: { generate: 'text' } }, ...more })),
  RevisionedConfigMap: (more) => inShop((shop) => new RevisionedConfigMap(shop, 'it', { data: { a: 'b' }, ...more })),
  RevisionedSecret: (more) => inShop((shop) => new RevisionedSecret(shop, 'it', { version: 'v1', ...more })),
  PuppetStack: (more) => inShop((_, app) => new PuppetStack(app, 'it', { namespace: 'it', ...more })),
  LitmusAgent: (more) => {
    const chaosCenter = { url: 'https://chaos.example.com', name: 'it', secret: SecretRef.existing('login') };
    return inShop((_, app) => new LitmusAgent(app, 'it', { namespace: 'it', chaosCenter, ...more }));
  },
  LitmusExperiment: (more) =>
    inShop((shop, app) => {
      const chaosCenter = { url: 'https://chaos.example.com', name: 'it', secret: SecretRef.existing('login') };
      const agent = new LitmusAgent(app, 'agent', { namespace: 'agent', chaosCenter });
      const fault = { podDelete: {} };
      new LitmusExperiment(shop, 'it', { agent, target: deployment(shop, 'web'), fault, ...more });
    }),
  configure: (more) => inShop((shop) => configure(configMap(shop, 'it'), more)),
  addFolder: (more) => inShop((shop) => new RevisionedConfigMap(shop, 'it').addFolder(join(dir, 'folder'), more)),
  addWarning: (more) => inShop((shop) => shop.addWarning({ message: 'look', fix: 'act', ...more })),
  envValue: (more) => inShop((shop) => new RevisionedSecret(shop, 'it', { version: 'v1' }).envValue('key', more)),
};

const warningsOf = (app: GitOpsApp) => synthForTest(app).warnings.filter(({ place }) => place.includes('zebra'));

test('every exported construct is in the table above', () => {
  const constructs = Object.entries(library)
    .filter(([, value]) => Object.prototype.isPrototypeOf.call(Construct, value))
    .map(([name]) => name);
  expect(constructs).toContain('Release');
  // A Manifest's fields are those of its kind; its own test is below.
  expect(constructs.filter((name) => !(name in BUILD))).toEqual(['Manifest']);
});

const WARNING_OF_UNKNOWN = Object.keys(BUILD).filter((name) => name !== 'configure');

test.each(WARNING_OF_UNKNOWN)('%s warns once of a key that is like none of its own', (name) => {
  expect(warningsOf(BUILD[name]({ zebra: 1 }))).toMatchObject([{ message: expect.stringContaining('is not a prop') }]);
});

test.each<[string, object, string, string]>([
  ['GitOpsApp', { argoCD: { repoURL } }, 'argoCD', 'argoCd'],
  ['GitOpsApp', { outDir: 'out' }, 'outDir', 'outdir'],
  ['GitOpsApp', { flux: { intervall: '1m' } }, 'flux.intervall', 'interval'],
  ['GitOpsApp', { flux: { sourceRef: { name: 'a', namspace: 'b' } } }, 'flux.sourceRef.namspace', 'namespace'],
  ['GitOpsApp', { flux: { decryption: { secretname: 'a' } } }, 'flux.decryption.secretname', 'secretName'],
  ['GitOpsApp', { argoCd: { repoURL, targetRevison: 'a' } }, 'argoCd.targetRevison', 'targetRevision'],
  ['Release', { nameSpace: 'a' }, 'it: nameSpace', 'namespace'],
  ['Release', { flux: { dependsOn: [{ name: 'a', namepsace: 'b' }] } }, 'it: flux.dependsOn[0].namepsace', 'namespace'],
  ['HelmChart', { value: {} }, 'it: value', 'values'],
  ['HelmChart', { reloder: true }, 'it: reloder', 'reloader'],
  ['HelmChart', { secrets: { a: { store: { name: 'a', knid: 'b' } } } }, 'it: secrets.a.store.knid', 'kind'],
  ['HelmChart', { ignoreRules: ['job-tl'] }, 'it: ignoreRules[0]', 'job-ttl'],
  ['ManifestFile', { paths: 'a' }, 'shop/it: paths', 'path'],
  ['ExternalSecret', { data: { a: { key: 'a', proprety: 'b' } } }, 'shop/it: data.a.proprety', 'property'],
  ['ExternalSecret', { template: { metadata: { label: {} } } }, 'shop/it: template.metadata.label', 'labels'],
  [
    'ExternalSecret',
    { store: { name: 'a', kind: 'ClusterSecretsStore' } },
    'shop/it: store.kind',
    'ClusterSecretStore',
  ],
  ['RevisionedConfigMap', { folders: [{ path: dir, excludes: [] }] }, 'shop/it: folders[0].excludes', 'exclude'],
  ['RevisionedSecret', { external: { store, extract: 'a', templat: {} } }, 'shop/it: external.templat', 'template'],
  ['PuppetStack', { nameSpace: 'a' }, 'nameSpace', 'namespace'],
  ['configure', { protec: true }, 'shop/ConfigMap-it (configure): protec', 'protect'],
  ['configure', { ignoreRules: ['secret-value'] }, 'shop/ConfigMap-it (configure): ignoreRules[0]', 'secret-values'],
  ['configure', { protected: true }, 'shop/ConfigMap-it (configure): protected', 'protect'],
  ['addFolder', { keyprefix: 'a' }, 'shop/it (addFolder): keyprefix', 'keyPrefix'],
  ['envValue', { optinal: true }, 'shop/it (envValue): optinal', 'optional'],
])('%s refuses the slip in case %#, and names what was meant', (name, props, place, meant) => {
  expect(problemsOf(() => BUILD[name](props))).toMatchObject([
    { place: expect.stringContaining(place), fix: expect.stringContaining(`did you mean "${meant}"`) },
  ]);
});

test.each<[string, object, string]>([
  ['configure', { ignoreRules: ['nope'] }, 'no rule is called "nope"'],
  ['configure', { keep: true }, 'is not a prop'],
  ['configure', { protect: 'false' }, 'must be true or false'],
  ['addFolder', { exclude: '*.key' }, 'must be a list'],
  ['RevisionedConfigMap', { data: { a: 1 } }, 'must be text'],
  ['RevisionedConfigMap', { history: 0 }, 'cannot be 0'],
  ['ExternalSecret', { extract: [] }, 'fetches nothing'],
  ['Release', { flux: { timeout: '1d' } }, '"1d"'],
  ['Release', { flux: { dependsOn: [{ name: 'Not valid' }] } }, 'is not valid'],
  ['GitOpsApp', { argoCd: { repoURL, destination: {} } }, 'is missing'],
])('%s refuses %j', (name, props, message) => {
  expect(problemsOf(() => BUILD[name](props))).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test.each([`ghp_${'a1B2'.repeat(9)}`, 'ci:hunter2'])('a login in argoCd.repoURL is refused, and not shown', (login) => {
  const problems = problemsOf(() => new GitOpsApp({ argoCd: { repoURL: `https://${login}@example.com/infra.git` } }));
  expect(problems).toMatchObject([{ place: 'argoCd.repoURL' }]);
  expect(JSON.stringify(problems)).not.toContain(login);
});

test.each(['git@example.com:infra.git', 'ssh://git@example.com/infra.git'])('%s holds no login', (url) => {
  expect(synthForTest(new GitOpsApp({ argoCd: { repoURL: url } })).warnings).toEqual([]);
});

test('a subclass passes its own props up, even one that is close to ours', () => {
  class Team extends Release {
    public constructor(scope: Construct, id: string, props: ReleaseProps & { zebra: number; label: string }) {
      super(scope, id, props);
      configMap(this, props.label);
    }
  }
  const app = inShop((_, root) => new Team(root, 'team', { namespace: 'team', zebra: 1, label: 'a' }));
  expect(synthForTest(app).warnings).toEqual([]);
});

test('a label may be lazy, as anywhere in cdk8s', () => {
  const app = inShop((_, root) => {
    configMap(new Release(root, 'it', { namespace: 'it', labels: { team: Lazy.any({ produce: () => 'a' }) } }), 'c');
  });
  expect(synthForTest(app).object('ConfigMap', 'c').metadata.labels).toEqual({ team: 'a' });
});

test('a field of a newer operator reaches the ExternalSecret, with a warning', () => {
  const app = BUILD.ExternalSecret({ extract: { key: 'db', zebra: 'Fail' } });
  expect(warningsOf(app)).toHaveLength(1);
  expect(synthForTest(app).object('ExternalSecret', 'shop-it').spec.dataFrom).toEqual([
    { extract: { key: 'db', zebra: 'Fail' } },
  ]);
});

test('outside any release and GitOpsApp, a warning is printed at once', () => {
  const chart = new Chart(new App(), 'plain');
  const printed = stderrOf(() => new ExternalSecret(chart, 'it', { store, extract: 'db', zebra: 1 } as any));
  expect(printed).toContain('warning: plain/it: zebra');
});

test('a Manifest takes any field but a slip for "metadata"', () => {
  const chart = Testing.chart();
  const head = { apiVersion: 'example.com/v1', kind: 'Thing' };
  expect(new Manifest(chart, 'a', { ...head, specs: [1] }).toJson().specs).toEqual([1]);
  expect(problemsOf(() => new Manifest(chart, 'b', { ...head, metaData: { name: 'b' } }))).toMatchObject([
    { place: 'test/b: metaData' },
  ]);
  expect(problemsOf(() => new Manifest(chart, 'c', { kind: 'Thing' } as any))).toMatchObject([
    { place: 'test/c: apiVersion' },
  ]);
});

describe("a SecretRef of the user's own", () => {
  class Vaulted implements SecretRef {
    public get secretName() {
      return 'vaulted';
    }
  }
  class Sealed extends Construct implements SecretRef {
    public readonly secretName = 'vaulted';
  }
  const KINDS: [string, (scope: Construct) => SecretRef][] = [
    ['a class', () => new Vaulted()],
    ['a construct in the release', (scope) => new Sealed(scope, 'sealed')],
    ['a literal', () => ({ secretName: 'vaulted' })],
  ];

  test.each(KINDS)('%s is declared as existing by useSecret', (_, make) => {
    const app = inShop((shop) => deployment(shop, 'web', mounts.secret(shop.useSecret(make(shop)))));
    expect(synthForTest(app).files.get('releases/shop/README.md')).toContain('vaulted');
  });

  test.each(KINDS)('%s is taken by our charts', (_, make) => {
    const app = inShop((shop, root) => {
      const secret = make(shop);
      const chaosCenter = { url: 'https://chaos.example.com', name: 'it', secret };
      new LitmusAgent(root, 'litmus', { namespace: 'litmus', chaosCenter });
      new PuppetStack(root, 'puppet', { namespace: 'puppet', servers: { secrets: [secret] } });
    });
    const { files } = synthForTest(app);
    for (const name of ['litmus', 'puppet']) expect(files.get(`releases/${name}/README.md`)).toContain('vaulted');
  });
});
