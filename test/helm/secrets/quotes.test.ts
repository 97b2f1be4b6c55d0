// Each text is filled as the generator fills it, and read by the shell or parser that it is for.
import { execFileSync } from 'node:child_process';
import { parse } from 'yaml';
import { escapesFor } from '../../../lib/helm/secrets/quotes';
import type { Libraries } from '../../../lib/programs/generator/context';
import { CODECS } from '../../../lib/programs/generator/encodings';

const PASSWORD = 'a\'b"c$HOME`echo d`\\e\\$f #é';
const sh = (script: string) => execFileSync('sh', ['-c', script], { encoding: 'utf8' }).replace(/\n$/, '');
const fromSql = (text: string) => /PASSWORD '((?:[^']|'')*)'$/.exec(text)![1].replaceAll("''", "'");

test.each<[string, string, (text: string) => string]>([
  ['run.sh', 'PW="@"; printf %s "$PW"', sh],
  ['run', '#!/bin/sh\nprintf %s "@"', sh],
  ['env', 'export PW="@"\nprintf %s "$PW"', sh],
  ['run.sh', 'set -- password \'@\'; printf %s "$2"', sh],
  ['run.sh', 'cat <<END\nEND\nprintf %s "@"', sh],
  ['run.sh', 'cat <<END\n@\nEND', sh],
  ['run.sh', `printf %s "ALTER USER app PASSWORD '@'"`, (text) => fromSql(sh(text))],
  ['run.sh', "cat <<-SQL\n\tALTER USER app PASSWORD '@'\n\tSQL", (text) => fromSql(sh(text))],
  ['run.sh', "cat <<'END'\npassword: '@'\nEND", (text) => parse(sh(text)).password],
  ['run.sh', 'cat <<END\n{"password": "@"}\nEND', (text) => JSON.parse(sh(text)).password],
  ['run.sh', `printf %s '{"password":"@"}'`, (text) => JSON.parse(sh(text)).password],
  ['app.yaml', `db: '{"password":"@"}'`, (text) => JSON.parse(parse(text).db).password],
  ['app.yaml', `init: "ALTER USER app PASSWORD '@'"`, (text) => fromSql(parse(text).init)],
  ['app.json', `{"init": "ALTER USER app PASSWORD '@'"}`, (text) => fromSql(JSON.parse(text).init)],
  ['app.yaml', `a: ['b', "@", 'c']`, (text) => parse(text).a[1]],
])('a value arrives whole through %s with %j', (name, text, read) => {
  const [before, after] = text.split('@');
  const codecs = escapesFor({ before, after, name }).map((encoding) => CODECS[encoding]);
  const escaped = codecs.reduce((inner, { encode }) => encode(Buffer.from(inner), {} as Libraries), PASSWORD);
  expect(read(before + escaped + after)).toBe(PASSWORD);
  expect(codecs.reduceRight((outer, { decode }) => String(decode!(outer)), escaped)).toBe(PASSWORD);
});
