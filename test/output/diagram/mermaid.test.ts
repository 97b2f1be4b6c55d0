import { Manifest, Release } from '../../../lib';
import { toMermaid } from '../../../lib/output/diagram/mermaid';
import { newApp } from '../../support/synth';

function deployment(release: Release, name: string, configs: string[] = []) {
  for (const config of configs)
    new Manifest(release, config, { apiVersion: 'v1', kind: 'ConfigMap', data: { a: 'b' } });
  const volumes = configs.map((config) => ({ name: config, configMap: { name: `${release.releaseName}-${config}` } }));
  const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }], volumes } };
  return new Manifest(release, name, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    spec: { selector: { matchLabels: { name } }, template },
  });
}

function diagram(build: (release: (name: string) => Release) => void) {
  const app = newApp();
  build((name) => new Release(app, name, { namespace: name, createNamespace: false }));
  return toMermaid(app.preview().synthesis.releases);
}

test('a box for each workload with what it needs, and an arrow from what must be ready', () => {
  expect(
    diagram((release) => {
      const shop = release('shop');
      deployment(shop, 'web', ['settings']).node.addDependency(deployment(shop, 'db'));
    }),
  ).toBe(`%%{init: {"flowchart": {"wrappingWidth": 300}}}%%
flowchart TB
  subgraph w98["wave 98"]
    w98n1["<b>Deployment shop-db</b>"]
  end
  subgraph w99["wave 99"]
    w99n1["<b>Deployment shop-web</b><br><i>needs</i><br>ConfigMap …-settings"]
  end
  w98n1 -->|"depends on it"| w99n1
  classDef default text-align:left
`);
});

test('releases are boxes of their own, joined where one waits for another', () => {
  const text = diagram((release) => {
    const [auth, shop] = [release('auth'), release('shop')];
    deployment(shop, 'web').node.addDependency(deployment(auth, 'login'));
  });
  expect(text.match(/subgraph r\d\["[^"]*|r\dw.*-->.*/g)).toEqual([
    'subgraph r0["release auth',
    'subgraph r1["release shop',
    'r0w99n1 -->|"depends on Deployment auth/auth-login"| r1w99n1',
  ]);
});

test('a dependency on a whole release joins the frames', () => {
  const text = diagram((release) => {
    const [auth, shop] = [release('auth'), release('shop')];
    deployment(auth, 'login');
    deployment(shop, 'web');
    shop.addDependency(auth);
  });
  expect(text.match(/.*[-=]>.*/g)).toEqual(['  r0 ==>|"depends on all of it"| r1']);
});

test('a large wave is abridged', () => {
  const text = diagram((release) => {
    const shop = release('shop');
    for (let index = 0; index < 300; index++) deployment(shop, `web-${index}`, [`settings-${index}`]);
  });
  expect(text.match(/w99n\d+\[/g)).toHaveLength(11);
  expect(text).toContain('287 more');
});

test('a name cannot end its label', () => {
  const text = diagram((release) => {
    new Manifest(release('shop'), 'role', {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name: 'a"]<b>' },
    });
  });
  expect(text).toContain('Role a#34;#93;#60;b#62;');
});
