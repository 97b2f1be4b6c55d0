import fc from 'fast-check';
import { HooklessError } from '../../../lib/base/problems';
import { isLargeCrd, parsePlainSyntax } from '../../../lib/manifest/read/large-crd';
import { readYaml } from '../../../lib/manifest/read/yaml';
import { READ_CASES, REFUSED_CASES } from './cases';

const PADDING = `padding: ${'x'.repeat(17_000)}\n`;
const asKind = (kind: string, text: string) => `kind: ${kind}\n${PADDING}${text}\n`;
const asCrd = (text: string) => ({ text: asKind('CustomResourceDefinition', text), firstLine: 1 });

/** What a document reads as, or why it is refused. */
function outcome(kind: string, text: string) {
  try {
    return readYaml(asKind(kind, text), 'in.yaml').map(({ value, line, lineOf }) => ({
      value: { ...(value as object), kind: undefined, padding: undefined },
      lines: [line, lineOf(['v'])],
    }));
  } catch (error) {
    if (HooklessError.is(error)) return error.problems;
    throw error;
  }
}

function expectSameAsOtherKinds(text: string) {
  expect(outcome('CustomResourceDefinition', text)).toEqual(outcome('ConfigMap', text));
}

test('a CRD as generators write it takes the quick way', () => {
  const crd = asCrd('spec:\n  enum: [a, "b"]\n  description: |-\n    two\n    lines\n  maximum: 9223372036854775807');
  expect(isLargeCrd(crd)).toBe(true);
  expect(parsePlainSyntax(crd)).toBeDefined();
  expect(parsePlainSyntax(asCrd('a: &x 1\nb: *x'))).toBeUndefined();
});

test.each([...READ_CASES, ...REFUSED_CASES])('a large CRD reads like any other kind: %s', (_, text) => {
  expectSameAsOtherKinds(text);
});

test.each(["v:\n- 'a'k: b", 'v: [a:]', 'v: "a\\\n\n  b"', 'v: |2\n   \n', 'v:\n  : a', 'v: 1\n...\nw: 2'])(
  'and so does what the two parsers disagree on: %j',
  expectSameAsOtherKinds,
);

test('and so does a key that is too long', () => {
  expectSameAsOtherKinds(`${'k'.repeat(1100)}: 1`);
  expectSameAsOtherKinds(`k${' '.repeat(1100)}: 1`);
});

test('the faster parser leaves an indented "---", which only it takes for the start of a document', () => {
  expect(parsePlainSyntax({ text: ' ---\nv: 1\n', firstLine: 1 })).toBeUndefined();
});

test('both parsers agree on any mix of signs', () => {
  const pieces = [
    ...'{}[],:"\'|>-?\\',
    '\n',
    '\n  ',
    ' ',
    ': ',
    '- ',
    'a',
    'on',
    '010',
    '\nk: ',
    '\n  j: ',
    '\n- ',
    '"x"',
  ];
  let quick = 0;
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 }), (noise) => {
      if (parsePlainSyntax(asCrd(`v: ${noise}`))) quick++;
      expectSameAsOtherKinds(`v: ${noise}`);
    }),
    { seed: 12, numRuns: 600 },
  );
  expect(quick).toBeGreaterThan(100);
});
