import { MAX_MARKDOWN_BYTES, toMarkdown } from '../../../lib/commands/plan/report/markdown';
import { toText } from '../../../lib/commands/plan/report/text';
import { annotated, deployment, mounting, object, planOf, revision, treeOf } from './support';

const config = (name: string, text: string) => object('v1', 'ConfigMap', name, { data: { file: text } });
const formats = (plan: ReturnType<typeof planOf>) => [toText(plan, false), toMarkdown(plan), JSON.stringify(plan)];

describe('a revert', () => {
  const [good, bad] = [
    revision('settings', 'aaaaaaaaaa', { a: 'x\ny\n' }),
    revision('settings', 'bbbbbbbbbb', { a: 'x\nz\n' }),
  ];
  const plan = planOf(
    [bad, deployment('web', mounting(bad.metadata.name))],
    [good, deployment('web', mounting(good.metadata.name))],
  );

  test('as text: the danger, the restart, the waves, then the sum', () => {
    expect(toText(plan, false)).toMatch(
      new RegExp(
        [
          'DANGER revision-dropped:ConfigMap/shop/settings',
          'Deployment shop/web restarts: ConfigMap settings\n',
          'shop, wave 99',
          '~ ConfigMap shop/settings\n',
          '-\\(hidden\\)\n',
          '\\+y\n',
          '0 to create, 2 to change, 0 to prune. 1 workload restarts.',
        ].join('.*'),
        's',
      ),
    );
    expect(toText(plan, false)).not.toContain('\x1b');
    expect(toText(plan, true)).toContain('\x1b[31m-(hidden)');
  });

  test('as Markdown, with signs where a diff has them', () => {
    expect(toMarkdown(plan)).toMatch(
      /### hookless plan: 1 danger\n.*```diff\n.*@@ shop, wave 99 @@\n! ConfigMap shop\/settings\n.*\n- +\(hidden\)\n\+ +y\n/s,
    );
  });
});

test("no format shows a Secret's values", () => {
  const secret = (value: string) =>
    object('v1', 'Secret', 'db', {
      metadata: { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': value } },
      immutable: true,
      stringData: { password: value, [`only-${value.length}`]: `${value}\n${value}` },
      data: { token: Buffer.from(value).toString('base64') },
      sops: { mac: value },
    });
  for (const report of formats(planOf([secret('hunter2')], [secret('swordfish')]))) {
    expect(report).toContain('stringData.password');
    expect(report).not.toMatch(/hunter2|swordfish|aHVudGVy|c3dvcmRm/);
  }
});

test("users' text stays text", () => {
  const hostile = '```\n</details><img src=x>\n````\n@everyone\r# title\x1b[2J\u202e\n';
  const plan = planOf(
    [config('a', ''), deployment('web')],
    [config('a', hostile), deployment('web', { selector: { matchLabels: { app: '`@all` <b>' } } })],
  );
  expect(toText(plan, false)).toContain('+@everyone\\r# title\\u001b[2J\\u202e');
  const outsideCode = toMarkdown(plan)
    .replace(/^(`{3,})diff\n[^]*?\n\1$/gm, '')
    .replace(/(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(outsideCode.replace('<!-- hookless-plan -->', '')).not.toMatch(/[@<`]/);
  expect(toMarkdown(plan)).toContain('`````diff');
});

test('a long plan loses details first, and its dangers last', () => {
  const many = (amount: number, text: string) =>
    Array.from({ length: amount }, (_, index) =>
      config(`config-${'x'.repeat(100)}-${index}`, text.replaceAll('N', `${index}`)),
    );
  const gone = (amount: number) => many(amount + 40, '').slice(40);
  const web = (app: string) => deployment('web', { selector: { matchLabels: { app } } });
  const [some, more] = [0, 500].map((amount) =>
    toMarkdown(
      planOf([...many(40, ''), ...gone(amount), web('a')], [...many(40, `${'é'.repeat(150)} N\n`.repeat(6)), web('b')]),
      true,
    ),
  );
  for (const report of [some, more]) {
    expect(Buffer.byteLength(report)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
    expect(report).toContain('immutable-field:Deployment/shop/web');
    expect(report.match(/^```$/gm)).toHaveLength(report.match(/^```diff$/gm)!.length);
  }
  expect(some).toMatch(/more objects.*Details are cut/s);
  expect(more).toContain('This plan is cut');
});

test('clusters with the same changes are shown once', () => {
  const fleet = (replicas: number) =>
    new Map(
      ['a', 'b', 'c'].flatMap((name) =>
        [...treeOf([deployment('web', { replicas })])].map(([path, text]) => [`${name}/${path}`, text] as const),
      ),
    );
  const text = toText(planOf(fleet(1), fleet(2)), false);
  expect(text).toContain('Clusters a, b, c');
  expect(text.match(/spec.replicas/g)).toHaveLength(1);
});

test('a text that is rewritten in full still gives a diff', () => {
  const lines = (word: string) => Array.from({ length: 3000 }, (_, index) => `${word} ${index}\n`).join('');
  const [{ diff }] = planOf([config('a', lines('old'))], [config('a', lines('new'))]).clusters[0].changes[0].fields;
  expect([diff![0], diff![1], diff!.at(-1)]).toEqual(['@@ -1,3000 +1,3000 @@', '-old 0', '+new 2999']);
});

describe('a chart bump', () => {
  const RBAC = 'rbac.authorization.k8s.io/v1';
  const crd = (properties: object, metadata = {}) =>
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'widgets.example.com', {
      metadata: { ...metadata, namespace: undefined },
      spec: {
        group: 'example.com',
        names: { kind: 'Widget' },
        versions: [{ name: 'v1', schema: { openAPIV3Schema: { properties: { spec: { properties } } } } }],
      },
    });
  const chart = (version: string, verbs: string[], ...extra: object[]) => {
    const metadata = { labels: { 'helm.sh/chart': `web-${version}`, 'app.kubernetes.io/version': version } };
    return [
      ...Array.from({ length: 30 }, (_, index) => object('v1', 'Service', `part-${index}`, { metadata })),
      crd({ size: { type: 'integer', description: `The size, as of ${version}` } }, metadata),
      object(RBAC, 'Role', 'web', { metadata, rules: [{ apiGroups: [''], resources: ['secrets'], verbs }] }),
      object(RBAC, 'RoleBinding', 'web', {
        roleRef: { kind: 'Role', name: 'web' },
        subjects: [{ kind: 'ServiceAccount', name: 'web' }],
      }),
      deployment('web', { container: { image: `web:${version}` } }),
      ...extra,
    ];
  };
  const plan = planOf(chart('1.4.0', ['get'], config('old', '')), chart('1.5.0', ['get', 'list']));
  const textOf = (from: object[], to: object[]) => toText(planOf(from, to), false);

  test('fits a screen, with what matters first', () => {
    expect(toText(plan, false).split('\n').filter(Boolean)).toEqual([
      'Plan from old to new',
      'Removed',
      '  - ConfigMap shop/old is pruned',
      'Images',
      '  ~ web:1.4.0 -> 1.5.0 in Deployment shop/web',
      'Restarts and Jobs',
      '  Deployment shop/web restarts: image',
      'Notices',
      '  ! ServiceAccount shop/web gains rights through Role shop/web',
      '      in shop: list on secrets',
      'Folded (--verbose shows all)',
      '  version labels of 32 objects: 1.4.0 -> 1.5.0, web-1.4.0 -> web-1.5.0',
      '  1 description in 1 CRD',
      '  the rules of 1 role, which the notices sum up',
      '0 to create, 33 to change, 1 to prune. 1 workload restarts. 1 notice.',
    ]);
  });

  test('has the same lines in Markdown', () => {
    const lines = toText(plan, false).trim().split('\n').slice(1);
    for (const line of lines) expect(toMarkdown(plan)).toContain(line.replace(/^ *[-~!]? */, ''));
  });

  test('keeps every field when verbose, and in the JSON', () => {
    const paths = plan.clusters[0].changes.flatMap(({ fields }) => fields.map(({ path }) => path));
    expect(paths).toHaveLength(32 * 2 + 3);
    for (const report of [toText(plan, false, true), toMarkdown(plan, true)]) {
      expect(report.split('\n').filter((line) => paths.some((path) => line.includes(`${path}:`)))).toHaveLength(
        paths.length,
      );
    }
  });

  test('a long value is whole when verbose', () => {
    const sidecar = deployment('web', { pod: { initContainers: [{ name: 'a', args: [`${'x'.repeat(600)}end`] }] } });
    expect(toText(planOf([deployment('web')], [sidecar]), false, true)).toContain('xend');
  });

  test('a long line is shown from where it differs', () => {
    const json = (value: string) => [config('a', `${'x'.repeat(900)} ${value}`)];
    expect(textOf(json('one'), json('two'))).toMatch(/-\.\.\.x+ one\n +\+\.\.\.x+ two\n/);
  });

  test('does not fold what only looks routine', () => {
    const labelled = (version: string) => [object('v1', 'Service', 'a', { metadata: { labels: { version } } })];
    expect(textOf(labelled('v1'), labelled('v2'))).toContain('metadata.labels.version: "v1" -> "v2"');
    const selecting = (version: string) => [
      object('v1', 'Service', 'a', { spec: { selector: { 'app.kubernetes.io/version': version } } }),
    ];
    expect(textOf(selecting('1'), selecting('2'))).toContain('spec.selector["app.kubernetes.io/version"]');
    const hashed = (value: string) => [annotated(object('v1', 'Service', 'a'), { 'a.io/cookie-hash': value })];
    expect(textOf(hashed('sha1'), hashed('md5'))).toContain('"sha1" -> "md5"');
    expect(textOf(hashed('0a'.repeat(32)), hashed('0b'.repeat(32)))).toContain('checksums of 1 object');
    const schemas = textOf(
      [crd({ description: { type: 'string' }, size: { type: 'integer' } })],
      [crd({ size: { type: 'integer', maximum: 3 }, mode: { default: 'fast' } })],
    );
    expect(schemas).toContain('schema loses spec.description');
    expect(schemas).toContain('schema changes at spec.size (maximum), spec.mode (default)');
  });

  test('says so when only a version label restarts a workload', () => {
    const labelled = (version: string) => {
      const web = deployment('web');
      web.spec.template.metadata.labels['app.kubernetes.io/version'] = version;
      return [web];
    };
    expect(textOf(labelled('1'), labelled('2'))).toContain('Deployment shop/web restarts: only version labels');
  });

  test('says once what several objects have in common, and apart what one has alone', () => {
    const services = (type: string, port: number) =>
      ['a', 'b', 'c'].map((name) =>
        object('v1', 'Service', name, { spec: { type, ports: [{ port: name === 'b' ? port : 80 }] } }),
      );
    const text = textOf(services('ClusterIP', 80), services('NodePort', 81));
    expect(text).toContain('~ Service shop/a, shop/b, shop/c\n      spec.type: "ClusterIP" -> "NodePort"\n');
    expect(text).toContain('~ Service shop/b\n      spec.ports[0].port: 80 -> 81\n');
  });
});

describe('a plan that is longer than a screen', () => {
  const numbered = <T>(amount: number, make: (name: string) => T) =>
    Array.from({ length: amount }, (_, index) => make(`part-${index}`));
  const output = (value: string) => [
    ...numbered(50, (name) => object('v1', 'Service', name, { metadata: { labels: { part: name + value } } })),
    object('v1', 'ConfigMap', 'settings', { data: { a: value, b: value, c: value, d: value } }),
    deployment('web', { replicas: value.length, container: { image: `web:1.${value.length}` } }),
  ];
  const accounts = numbered(20, (name) => object('v1', 'ServiceAccount', name));
  const plan = planOf(output('a'), [...output('bb'), ...accounts]);

  test('has a line for each change, the weightiest first, and counts the rest', () => {
    const lines = toText(plan, false).trimEnd().split('\n');
    expect(lines).toHaveLength(40);
    expect(lines.slice(lines.indexOf('Other changes (--verbose shows each object and value)') + 1, -25)).toEqual([
      '  ~ ConfigMap shop/settings: data.a, data.b, data.c, data.d',
      '  ~ Deployment shop/web: spec.replicas: 1 -> 2',
      '  + ServiceAccount shop/part-0 and 19 more',
      '  ~ Service shop/part-0: metadata.labels.part: "part-0a" -> "part-0bb"',
      '  ~ Service shop/part-1: metadata.labels.part: "part-1a" -> "part-1bb"',
      expect.any(String),
    ]);
    const shown = lines.filter((line) => line.includes('~ Service ')).length;
    expect(lines.at(-3)).toBe(`  ... ${50 - shown} more objects: Service`);
    expect(toText(plan, false, true).match(/~ Service /g)).toHaveLength(50);
  });

  test('keeps every danger and every prune', () => {
    const ledgers = numbered(60, (name) => object('example.com/v1', 'Ledger', name));
    const text = toText(planOf([...output('a'), ...ledgers], output('bb')), false);
    expect(text.match(/^DANGER/gm)).toHaveLength(60);
    expect(text.match(/is pruned$/gm)).toHaveLength(60);
    expect(text).toContain('spec.replicas: 1 -> 2');
  });
});

test('an output that may be stale is not called unchanged', () => {
  const plan = { ...planOf([], []), changedSource: ['main.ts'] };
  for (const report of [toText(plan, false), toMarkdown(plan)]) {
    expect(report).toMatch(/The output may be stale: .*main\.ts/);
    expect(report).not.toContain('No changes');
  }
});
