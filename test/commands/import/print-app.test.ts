import fc from 'fast-check';
import ts from 'typescript';
import { SecretRef } from '../../../lib';
import { printApp } from '../../../lib/commands/import/print-app';
import { runSource } from './support';

const print = (props: object, warnings: any[] = []) =>
  printApp({ releases: [{ constructName: 'Shop', releaseName: 'shop', props, warnings }] });

function propsOf(source: string) {
  const made: unknown[] = [];
  class Shop {
    public constructor(_app: unknown, _id: string, props: unknown) {
      made.push(props);
    }
  }
  runSource(source, {
    Shop,
    SecretRef,
    GitOpsApp: class {
      public synth() {}
    },
  });
  expect(made).toHaveLength(1);
  return made[0];
}

test('an app has its scripts as text, its Secrets as references and its warnings in place', () => {
  const props = {
    namespace: 'shop',
    db: { secret: SecretRef.existing('db'), tls: { secretName: 'plain' } },
    files: { 'run.sh': 'set -e\necho "${A}" \n' },
  };
  expect(
    print(props, [
      {
        place: 'values.yaml:3: auth.password',
        path: ['auth', 'password'],
        prop: ['db', 'secret', 'deeper'],
        message: 'is not written',
        fix: 'move it',
      },
      { place: 'shop', message: 'pods share a claim', fix: 'use ReadWriteMany' },
    ]),
  ).toBe(`import { GitOpsApp, Shop, SecretRef } from 'cdk8s-hookless';

const RUN_SH = \`\\
set -e
echo "\\\${A}"\\x20
\`;

const app = new GitOpsApp();

// Warning: shop: pods share a claim. Fix: use ReadWriteMany
new Shop(app, 'shop', {
  namespace: 'shop',
  db: {
    // Warning: auth.password: is not written. Fix: move it
    secret: SecretRef.existing('db'),
    tls: { secretName: 'plain' },
  },
  files: { 'run.sh': RUN_SH },
});

app.synth();
`);
});

test('one text that is used twice is one constant, and two texts of one name are two', () => {
  const source = print({ a: { 'x.sh': '1\n2' }, b: { 'x.sh': '1\n2' }, c: { 'x.sh': '3\n4' } });
  expect(source.match(/^const X_SH\w*/gm)).toEqual(['const X_SH', 'const X_SH_2']);
});

const PIECES = [
  '`',
  '${',
  '}',
  '\\',
  "'",
  '"',
  '\n',
  '\r',
  '\r\n',
  '\u2028',
  '\u2029',
  '\0',
  '\ud800',
  '\u202e',
  '\ufeff',
  '*/',
  '//',
  ' ',
  '\t',
  '@ts-nocheck',
  '@ts-expect-error',
  '__proto__',
  'constructor',
  'app',
  'process.exit(1)',
  '\\u0041',
  '$&',
  'é',
  '😀',
  'x'.repeat(110),
];
const text = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ maxLength: 3 })), { maxLength: 6 })
  .map((pieces) => pieces.join(''));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.integer(),
    fc.boolean(),
    fc.array(tie('data'), { maxLength: 3 }),
    tie('map'),
  ),
  map: fc.array(fc.tuple(text, tie('data')), { maxLength: 3 }).map(Object.fromEntries),
}));

/** Everything in a source that can run, or that steers the compiler. */
function codeIn(source: string) {
  const file = ts.createSourceFile('app.ts', source, ts.ScriptTarget.Latest);
  const found: string[] = [];
  const visit = (node: ts.Node) => {
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) found.push(node.expression.getText(file));
    if (ts.isTemplateExpression(node)) found.push('a substitution');
    ts.forEachChild(node, visit);
  };
  visit(file);
  const { parseDiagnostics, commentDirectives = [], checkJsDirective } = file as any;
  return [...found, ...parseDiagnostics, ...commentDirectives, ...(checkJsDirective ? [checkJsDirective] : [])];
}

test('no text in a value, a key or a warning becomes code, and each comes back unchanged', () => {
  fc.assert(
    fc.property(text, data, text, text, (key, value, message, step) => {
      const props = { inner: Object.fromEntries([[key, value]]) };
      const source = print(props, [
        { place: step, message, fix: message },
        { place: '', path: [step], prop: ['inner', key], message, fix: step },
      ]);
      expect(codeIn(source)).toEqual(['GitOpsApp', 'Shop', 'app.synth']);
      expect(JSON.stringify(propsOf(source))).toBe(JSON.stringify(props));
      expect(source).not.toMatch(/[ \t]$|[\r\0\u2028\u2029\u202e\ufeff]/m);
    }),
    { seed: 4, numRuns: 400 },
  );
});
