/** YAML as people and charts write it, with what Go makes of it. The real tests hold every row to kubectl and Helm. */
export const READ_CASES: [name: string, yaml: string, value: unknown][] = [
  [
    'booleans',
    'v: [yes, No, ON, off, y, N, True, yEs, "yes"]',
    [true, false, true, false, true, false, true, 'yEs', 'yes'],
  ],
  ['nulls', 'v: [~, null, NULL, nUll, "", {a: }, {b}]', [null, null, null, 'nUll', '', { a: null }, { b: null }]],
  ['file modes', 'v: [0755, 0o755, 0O755, -0o7, 089, 00]', [493, 493, 493, -7, 89, 0]],
  ['other bases', 'v: [0x1F, 0X1f, 0b11, -0B11, 0x, 0b2]', [31, 31, 3, -3, '0x', '0b2']],
  ['underscores', 'v: [1_000, -_9, 1e1_, _1, .5_5, ._5]', [1000, -9, 10, '_1', 0.55, '._5']],
  [
    'numbers as tags',
    'v: [1.10, 3., .5, +1, 1e3, 553640e6, 1234e56789, 1.2.3, 7.16.0-v1]',
    [1.1, 3, 0.5, 1, 1000, 553640e6, '1234e56789', '1.2.3', '7.16.0-v1'],
  ],
  [
    'dates and times',
    'v:\n- 2024-01-01\n- 2024-01-01T10:00:00Z\n- 1:30\n- 190:20:30.15',
    ['2024-01-01', '2024-01-01T10:00:00Z', '1:30', '190:20:30.15'],
  ],
  [
    'keys that are not text',
    'v: {8080: a, on: b, 010: c, 1.10: d, 1e7: e, "1.10": f, 0.00001: g, 3.0: h}',
    { 8080: 'a', true: 'b', 8: 'c', 1.1: 'd', '1e+07': 'e', '1.10': 'f', '1e-05': 'g', 3: 'h' },
  ],
  [
    'explicit tags',
    'v: [!!str 0755, !!int "12", !!float 1, !!bool yes, !!binary aGk=, !custom 12, ! 12, !!timestamp 2024-01-01]',
    ['0755', 12, 1, true, 'hi', '12', '12', '2024-01-01'],
  ],
  ['a comment at the margin, above an item', 'v:\n-\n#old\n  a\n- b', ['a', 'b']],
  ['a blank line and a comment, above a value', 'v:\n  a:\n\n# old\n    one\n  b: two', { a: 'one', b: 'two' }],
  ['a comment at the margin, above a block', 'v:\n  a:\n#old\n    |\n  b: two', { a: '', b: 'two' }],
  ['duplicate keys', 'v:\n  a: {x: 1}\n  a: {z: 2}', { a: { z: 2 } }],
  ['aliases', 'v:\n  a: &x [1]\n  b: *x\n  c: &x 2\n  d: *x', { a: [1], b: [1], c: 2, d: 2 }],
  ['a merge, overridden below', 'base: &base {a: 1, b: 2}\nv:\n  <<: *base\n  b: 3', { a: 1, b: 3 }],
  ['a merge, overriding what is above', 'base: &base {a: 1}\nv:\n  a: 2\n  <<: *base', { a: 1 }],
  ['a merge of several', 'p: &p {a: 1}\nq: &q {a: 2, b: 2}\nv:\n  <<: [*p, *q]', { a: 1, b: 2 }],
  ['a quoted merge key', 'v: {"<<": {a: 1}, b: <<, c: =}', { '<<': { a: 1 }, b: '<<', c: '=' }],
  [
    'single quotes wrapped without indentation',
    "v:\n  note: 'line one\n  two'\n  next: 1",
    { note: 'line one two', next: 1 },
  ],
  [
    'double quotes wrapped to the margin',
    'v:\n  - note: "one\ntwo\n\nthree"\n    next: 1',
    [{ note: 'one two\nthree', next: 1 }],
  ],
  [
    'brackets wrapped to the margin',
    'v:\n  deep:\n    args: [\n"a", b\nc,\n{d: 1,\ne: 2}\n]\n    next: 1',
    { deep: { args: ['a', 'b c', { d: 1, e: 2 }], next: 1 } },
  ],
  ['an escaped apostrophe', String.raw`v: "it\'s \\'"`, "it's \\'"],
  ['blank lines after an escaped line end', 'v: "a\\\n  b\\\n \n\n  c"', 'ab\n\nc'],
  ['a colon before a bracket', 'v: [a:, {b:}, {c: d:}, e:f]', ['a:', { 'b:': null }, { c: 'd:' }, 'e:f']],
  ['a comment against a quote', 'v:\n  a: "b"# note\n  c: [d]# note', { a: 'b', c: ['d'] }],
  ['tabs between tokens', 'v:\n  a:\tb\t# note\n  c: [d,\te]', { a: 'b', c: ['d', 'e'] }],
  [
    'block text',
    'v:\n  a: |\n    x\n    ---\n    "y\\\'\n  b: >-\n    p\n    q\n  c: |+\n    k\n\n  d: |2\n      i\n',
    { a: 'x\n---\n"y\\\'\n', b: 'p q', c: 'k\n\n', d: '  i\n' },
  ],
  ['block text without a last line end', 'v: |\n  x', 'x\n'],
  ['CRLF', 'v:\r\n  a: |\r\n    x\r\n    y\r\n  b: "p\r\n    q"\r\n', { a: 'x\ny\n', b: 'p q' }],
  ['text beyond ASCII', 'v: [é, 日本, 😀, "\\u00e9\\U0001F600\\u2028"]', ['é', '日本', '😀', 'é😀\u2028']],
  ['a key named __proto__', 'v: {__proto__: {a: 1}}', JSON.parse('{"__proto__": {"a": 1}}')],
];

/** What Go refuses too. Each hides the word `hunter2`, which no message may show. */
export const REFUSED_CASES: [name: string, yaml: string, line: number, message: RegExp][] = [
  ['a password that starts with *', 'a: 1\nv: *hunter2', 2, /no such anchor/],
  ['a password that starts with @', 'a: 1\nv: @hunter2', 2, /reserves/],
  ['a password that starts with |', 'a: 1\nv: |hunter2', 2, /invalid YAML/],
  ['a password with a colon', 'a: 1\nv: hunter2: x', 2, /holds ": "/],
  ['a password with a backslash', 'a: 1\nv: "\\hunter2"', 2, /backslash/],
  ['text after a quote', 'a: 1\nv: "x"hunter2', 2, /invalid YAML/],
  ['a quote that is never closed', 'a: 1\nv: "hunter2\nb: 2\nc: 3', 2, /quote/],
  ['a bracket that is never closed', 'a: 1\nv: [hunter2', 2, /bracket/],
  ['a tab as indentation', 'v:\n\ta: hunter2', 2, /tab/],
  ['uneven indentation', 'v:\n    a: 1\n  b: hunter2', 3, /indentation/],
  ['an unrendered template', 'a: 1\nv: {{ hunter2 }}', 2, /template/],
  ['a null key', 'a: 1\n~: hunter2', 2, /key is empty/],
  ['a wrong tag', 'a: 1\nv: !!int hunter2', 2, /!!int/],
  ['a merge of text', 'v:\n  <<: hunter2', 2, /not a map/],
  ['an alias inside its anchor', 'a: 1\nv: &hunter2 [*hunter2]', 2, /its own anchor/],
  ['an alias of another document', 'a: &hunter2 1\n---\nv: *hunter2', 3, /no such anchor/],
  ['infinity', 'a: hunter2\nv: .inf', 2, /infinity/],
  ['a control character', 'a: 1\nv: hunter2\x07', 2, /U\+0007/],
  ['text after a separator', 'a: 1\n--- hunter2', 2, /follows "---"/],
];

export const SAVED_TEXT = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: saved\ndata:\n  note: |\n    grüße\n';
const SAVED_JSON = JSON.stringify(
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'saved' }, data: { note: 'grüße\n' } },
  null,
  '\t',
);
const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');

/** The same ConfigMap, as editors, shells and tools save it. */
export const SAVED_FORMS: [name: string, bytes: Buffer][] = [
  ['UTF-8 with a byte order mark', Buffer.from(`\uFEFF${SAVED_TEXT}`)],
  ['UTF-16 from PowerShell', utf16(SAVED_TEXT)],
  ['big-endian UTF-16', utf16(SAVED_TEXT).swap16()],
  ['empty documents around it', Buffer.from(`---\n# Source: a.yaml\n---\n\n--- # next\n${SAVED_TEXT}...\n---\n`)],
  ['JSON indented with tabs', Buffer.from(SAVED_JSON)],
  ['JSON from PowerShell', utf16(SAVED_JSON)],
  ['a List', Buffer.from(`apiVersion: v1\nkind: List\nitems:\n- ${SAVED_TEXT.trimEnd().replaceAll('\n', '\n  ')}\n`)],
  [
    'a typed list',
    Buffer.from(
      '{"apiVersion":"v1","kind":"ConfigMapList","items":[{"metadata":{"name":"saved"},"data":{"note":"grüße\\n"}}]}',
    ),
  ],
];
