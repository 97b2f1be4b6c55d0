import fc from 'fast-check';

/** Text that some YAML reader or writer takes for a number, a boolean, a date or nothing. All are valid label values. */
export const LOOKALIKES = [
  'yes', 'no', 'on', 'Off', 'y', 'N', 'true', 'NULL', 'null', '0755', '089', '0o755', '0O755', '0x1F', '0X1F', '0b11', '0B11', '1e3', '1E-3',
  '553640e6', '1234e56789', '1_000', '1.10', '0', '2024-01-01', '2001-1-2', 'NaN', 'inf', '123456789012345678901234567890',
];

export const TRAPS = [
  ...LOOKALIKES, '', '~', '-0o7', '+1', '.5', '.inf', '-.INF', '.nan', '1:30', '190:20:30.15', '2024-01-01T10:00:00Z', '2024-01-01 10:00:00', '=', '<<',
  '---', '...', 'a\n---\nb\n', '---\nkind: Other\n', 'a\n...\n', '\n---\n', '# note', 'a #b', 'a: b', 'a:', '- a', '? a', '&a', '*a', '!a', '!!str', '%a', '@a',
  '`a`', '{a}', '[a]', '|', '>', '"', '\'', '\\', '\\n', ' a', 'a ', ' ', '\t', '\n', '\n\n', ' \n', 'a \nb', 'a\n b\n', ' a\nb\n', '\ta\nb\n', '\n\ta\n', '\n a\n',
  'a\n\tb\n', 'a\n\n\n', 'a\n \n', 'a\n\t\n', 'a\r\nb\r\n', '\r', '\0', '\x1b[0m', '\ufeffa', 'a\ufeff\n', '\u00a0', 'é日本語😀', '😀\nb\n', 'a\u200b',
  '${AUTOSIGN}', 'test -n "${AUTOSIGN}"\n', '${A:-d}', '$${A}', '$$', '$A', '$(date)', '${A[0]}', '${#A[@]}', '${!a}', '${', '$', '\\$', '\\\\${A}',
  'word '.repeat(40), `${'word '.repeat(15)} two  spaces ${'word '.repeat(15)}end`, `${'x'.repeat(200)}\n${'word '.repeat(40)}\n`, 'x'.repeat(1100),
];

/** Characters that no spelling brings through kustomize and Flux. */
export const REFUSED = ['\x7f', '\x80', '\x85', '\x9f', '\u2028', '\u2029', '\ufffe', '\uffff', '\ud800'];

const piece = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...' \n\t \n\r#:-,"\'\\{}[]$|>&*!%?.0ae_') },
  { weight: 2, arbitrary: fc.constantFrom(...TRAPS) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary-ascii', maxLength: 2 }) },
  { weight: 1, arbitrary: fc.string({ unit: 'grapheme', maxLength: 2 }) },
);

export function randomTexts(count: number) {
  const text = fc.array(piece, { minLength: 1, maxLength: 7 }).map((pieces) => pieces.join('').replace(/[\x7f-\x9f\u2028\u2029]/g, ''));
  return fc.sample(text, { seed: Number(process.env.HOOKLESS_SEED ?? 2026), numRuns: count });
}
