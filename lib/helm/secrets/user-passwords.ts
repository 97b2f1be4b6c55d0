// The values say which texts are the user's passwords, wherever a chart or Helm then puts them.
import { HooklessError } from '../../base/problems';
import { listSome } from '../../base/text';
import { describe, formatPath } from '../../manifest/object';
import { type Context, type Item, warn } from '../unhook/model';
import { isDistinctSecret } from './chart-secrets';
import type { GivenValue } from './facts';
import { fromBytes } from './pair';
import { textOutsideSecrets } from './texts';

/** An error of YAML quotes a value from its first letter or digit, or up to its first mark. */
const TELLING_WORD = /[\p{L}\p{N}]{6,}/gu;
const SHORTEST_CONCEALED = 4;

/** Warns of each that is in the output: in a script, say, or in a Secret's template under a listed parent. */
export function warnOfPasswords(items: readonly Item[], passwords: readonly GivenValue[], context: Context): void {
  const { options, spelling } = context;
  const objectNames = new Set(items.map(({ object }) => object.metadata.name));
  const sought = passwords.filter(
    ({ path, text }) =>
      !options.notSecret?.includes(formatPath(path)) && isDistinctSecret('password', text, objectNames),
  );
  if (sought.length === 0) return;
  for (const item of items) {
    const committed = textOutsideSecrets([item.object]);
    const paths = sought.filter(({ text }) => committed.includes(text)).map(({ path }) => formatPath(path));
    if (paths.length === 0) continue;
    const message = `${describe(item.object)} holds the password from ${listSome(paths)}, and the output is committed`;
    const fix = `have the chart read it from a Secret of yours; if it is no secret, list its own path: ${spelling.notSecret(['PATH'])}`;
    warn(context, item, message, fix);
  }
}

/** Helm's errors may quote a value, and a pipeline's log is no place for one. */
export function withoutPasswords(error: HooklessError, passwords: readonly GivenValue[]): HooklessError {
  const paths = new Map<string, string>();
  for (const { path, text } of passwords.filter((value) => value.text.length >= SHORTEST_CONCEALED)) {
    const password = fromBytes(text);
    for (const part of [password, ...(password.match(TELLING_WORD) ?? [])]) paths.set(part, formatPath(path));
  }
  if (paths.size === 0) return error;
  const longestFirst = [...paths.keys()].sort((a, b) => b.length - a.length);
  const anyPart = new RegExp(longestFirst.map((part) => part.replace(/\W/g, '\\$&')).join('|'), 'g');
  const conceal = (message: string): string => message.replace(anyPart, (part) => `<${paths.get(part)}>`);
  return new HooklessError(error.problems.map((problem) => ({ ...problem, message: conceal(problem.message) })));
}
