import fc from 'fast-check';
import { findScalars } from '../../../lib/manifest/walk';
import { toYaml } from '../../../lib/manifest/write-yaml';
import { appliedAmong } from '../../../lib/output/read/applied-files';
import { LazyTree } from '../../../lib/output/read/lazy-tree';
import { Snapshot } from '../../../lib/output/read/snapshot';
import type { Tree } from '../../../lib/output/read/tree';
import { holdsWords, WordSearch } from '../../../lib/output/read/word-search';
import { claim, claiming, deployment, mounting, object, planOf, revision, treeOf } from '../../commands/plan/support';

const NAMES = ['db', 'db-app', 'web'];
const name = fc.constantFrom(...NAMES);
const usingSecret = (secret: string) => ({ container: { envFrom: [{ secretRef: { name: secret } }] } });
const MAKERS: ((own: string, other: string) => any)[] = [
  (own, other) => deployment(own, mounting(other)),
  (own, other) => deployment(own, claiming(other)),
  (own, other) => deployment(own, usingSecret(other)),
  (own, other) => object('v1', 'ConfigMap', own, { data: { text: ` first\n${other}` } }),
  (own, other) => object('v1', 'Secret', own, { stringData: { other } }),
  (own, other) => revision(own, 'abc', { other }),
  (own) => claim(own),
  (own) => object('postgresql.cnpg.io/v1', 'Cluster', own, { spec: { instances: 1 } }),
];
const item = fc
  .tuple(fc.constantFrom(...MAKERS), name, name, fc.constantFrom('shop', 'blog'))
  .map(([make, own, other, namespace]) => {
    const made = make(own, other);
    return { ...made, metadata: { ...made.metadata, namespace } };
  });
const placed = fc.tuple(item, fc.constantFrom('shop/98', 'shop/99', 'blog/99', 'plain'));

const kustomizationBeside = (path: string) => path.replace(/[^/]+$/, 'kustomization.yaml');
const fileName = (path: string) => path.split('/').at(-1)!;
const edit = (files: Map<string, string>, path: string, from: string | RegExp, to: string) =>
  files.has(path) && files.set(path, files.get(path)!.replace(from, to));

/** What people and other tools do to an object's file, which a search of its text could miss. */
const HAND_EDITS: ((files: Map<string, string>, path: string) => unknown)[] = [
  (files, path) => edit(files, path, /ame: db(.*)/g, `ame: "\\x64\\\n${' '.repeat(20)}b$1"`),
  (files, path) => edit(files, path, /ame: web$/gm, 'ame: !!binary d2Vi'),
  (files, path) => edit(files, kustomizationBeside(path), `  - ${fileName(path)}\n`, ''),
  (files, path) => files.delete(kustomizationBeside(path)),
  (files, path) => {
    const [, apiVersion, kind, rest] = /^apiVersion: (.*)\nkind: (.*)\n([^]*)/.exec(files.get(path)!)!;
    if (kind.endsWith('List')) return;
    files.set(path, `apiVersion: ${apiVersion}\nkind: ${kind}List\nitems:\n-\n${rest.replace(/^(?=.)/gm, '  ')}`);
  },
  (files, path) => {
    if (!files.has(kustomizationBeside(path))) return;
    files.set(`releases/shared/${fileName(path)}`, files.get(path)!);
    const up = '../'.repeat(path.split('/').length - 1);
    edit(files, kustomizationBeside(path), `- ${fileName(path)}`, `- ${up}releases/shared/${fileName(path)}`);
  },
  (files, path) => {
    const patch = JSON.stringify([{ op: 'replace', path: '/metadata', value: { name: 'web', namespace: 'blog' } }]);
    files.set(kustomizationBeside(path), toYaml({ resources: [fileName(path)], patches: [{ patch }] }));
  },
];

function treeWith(items: any[][], handEdits: [(typeof HAND_EDITS)[number], number][]): Tree {
  const unique = new Map(items.map((entry) => [`${entry[0].kind} ${entry[0].metadata.name}`, entry]));
  const files = new Map(treeOf([...unique.values()]));
  const paths = [...files.keys()].filter((path) => !/^flux|kustomization/.test(path));
  for (const [apply, index] of handEdits) apply(files, paths[index % paths.length]);
  return files;
}

const handEdits = fc.array(fc.tuple(fc.constantFrom(...HAND_EDITS), fc.nat(20)), { maxLength: 2 });
const few = fc.array(placed, { maxLength: 2 });
const commits = fc
  .tuple(fc.array(placed, { minLength: 3, maxLength: 8 }), few, few, handEdits, handEdits)
  .map(([shared, old, added, oldEdits, newEdits]) => [
    treeWith([...shared, ...old], oldEdits),
    treeWith([...shared, ...added], [...oldEdits, ...newEdits.slice(1)]),
  ]);

/** Runs an action with every shortcut off: each kustomization is followed, and each look-up parses every file. */
function withFullRead<T>(action: () => T): T {
  const filesOf = ({ tree }: any) =>
    new Map(
      [...appliedAmong(tree.keys(), tree, '')].map(([path, file]) => [path, JSON.stringify([file, tree.get(path)])]),
    );
  const spies = [
    jest.spyOn(WordSearch.prototype, 'holding').mockImplementation(function (this: any) {
      return this.paths;
    }),
    jest.spyOn(Snapshot.prototype, 'filesNotIn').mockImplementation(function (this: Snapshot, other) {
      const others = filesOf(other);
      return [...filesOf(this)].filter(([path, file]) => others.get(path) !== file).map(([path]) => path);
    }),
  ];
  try {
    return action();
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

test('a plan is the same as one from a full read', () => {
  let withDangers = 0;
  fc.assert(
    fc.property(commits, ([from, to]) => {
      const plan = planOf(from, to);
      expect(plan).toEqual(withFullRead(() => planOf(from, to)));
      if (plan.dangers.length > 0) withDangers++;
    }),
    { seed: 1, numRuns: 80 },
  );
  expect(withDangers).toBeGreaterThan(10);
});

test('look-ups find what a full read finds, also once there are enough of them for an index', () => {
  const kinds = ['ConfigMap', 'Secret', 'PersistentVolumeClaim', 'Deployment.apps'];
  const keys = kinds.flatMap((kind) =>
    ['shop', 'blog'].flatMap((space) => NAMES.map((own) => `${kind}/${space}/${own}`)),
  );
  const answers = (tree: Tree, earlierQuestions: number) => {
    const snapshot = new Snapshot(tree, '', new Map());
    for (let question = 0; question < earlierQuestions; question++) snapshot.mentioning(`other${question}`);
    return [
      keys.map((key) => [snapshot.get(key), snapshot.providerOf(key), snapshot.usersOf(key)]),
      [snapshot.inNamespace('blog'), snapshot.ofKind('Deployment'), NAMES.map((own) => snapshot.mentioning(own))],
    ];
  };
  fc.assert(
    fc.property(commits, fc.constantFrom(0, 100), ([tree], earlierQuestions) => {
      expect(answers(tree, earlierQuestions)).toEqual(withFullRead(() => answers(tree, 0)));

      const snapshot = new Snapshot(tree, '', new Map());
      const files = [...appliedAmong(tree.keys(), tree, '').keys()];
      const all = files.flatMap((file) => snapshot.entriesIn(file));
      expect(all.map(({ file }) => file)).toEqual(files);
      const namesDb = (value: unknown) => /\bdb\b/.test(String(value));
      expect(new Set(snapshot.mentioning('db'))).toEqual(
        new Set(all.filter((entry) => findScalars(entry.object, namesDb).length)),
      );
      expect(new Set(snapshot.inRelease('shop'))).toEqual(
        new Set(all.filter(({ position }) => position.release === 'shop')),
      );
      for (const { key } of all) expect(snapshot.get(key)?.key).toBe(key);
    }),
    { seed: 2, numRuns: 50 },
  );
});

test("an image bump reads no other release's objects", () => {
  const treeFor = (image: string) =>
    treeOf([deployment('web', { container: { image } }), [deployment('news'), 'blog/99']]);
  const other = 'releases/blog/wave-99/deployment-news.yaml';
  const unread = jest.fn(() => '');
  const source = { text: unread };
  const lazy = (tree: Tree) => new LazyTree(new Map<string, any>(tree).set(other, source));
  expect(planOf(lazy(treeFor('web:1.0')), lazy(treeFor('web:1.1'))).clusters[0].changes).toMatchObject([
    { name: 'web' },
  ]);
  expect(unread).not.toHaveBeenCalled();
});

test.each([
  ['shop-db-rw', true],
  ['postgres://shop-db.shop.svc', true],
  ['shop-dbs, shop-db', true],
  ['shop-dbs', false],
  ['workshop-db', false],
])('whether %s holds the words of shop-db is %s', (text, expected) => {
  expect(holdsWords(text, 'shop-db')).toBe(expected);
});

test('the last of many files is read as the first is', () => {
  const names = Array.from({ length: 120 }, (_, index) => `kite-${index}`);
  const files = new Map(treeOf(names.map((each) => object('example.com/v1', 'Kite', each, { spec: 'SPEC' }))));
  for (const path of files.keys()) edit(files, path, 'SPEC', '{ flies: yes, mode: 0755, text: "no", day: 2024-01-01 }');
  const kites = [...new Snapshot(files, '', new Map()).ofKind('Kite').values()];
  const spec = { flies: true, mode: 0o755, text: 'no', day: '2024-01-01' };
  expect(kites.map((kite) => kite.object.spec)).toEqual(names.map(() => spec));
});
