import { isDeepStrictEqual } from 'node:util';
import { listSome } from '../../../base/text';
import type { DeclaredValues } from '../../../helm/sources/declared-release';
import { mergeValues, placeOf, type Values } from '../../../helm/values/values';
import { field, type FieldPath, type Fields, fieldsAt, withField } from '../../../manifest/object';
import { findScalars } from '../../../manifest/walk';
import type { ImportWarning } from '../model';
import type { Variables } from './variables';

export function mergedValues({ documents }: DeclaredValues): Values {
  const data = documents.reduce<Fields>((merged, { value }) => mergeValues(merged, fieldsAt(value)), {});
  const sourceOf = (path: FieldPath): string | undefined => {
    const document = documents.findLast(({ value }) => field(value, ...path) !== undefined);
    if (document?.assigned?.some((assigned) => isDeepStrictEqual(assigned, path))) return '--set';
    return document && `${document.file}:${document.lineOf(path)}`;
  };
  return { data, sourceOf };
}

/** Takes Flux's escapes out, and warns of each text that still has a variable. */
export function settleVariables<T extends object>(
  data: T,
  variables: Variables,
  warn: (path: FieldPath, message: string, fix: string) => void,
): T {
  let settled = data;
  for (const path of findScalars(data, (value) => String(value).includes('${'))) {
    const value = field(data, ...path);
    const open = variables.openIn(`${path.at(-1)} ${typeof value === 'string' ? value : ''}`);
    if (typeof value === 'string') settled = withField(settled, path, variables.unescape(value));
    if (open.length === 0) continue;
    const message = `has the variable ${listSome(open)}, which Flux may be substituting today; here it stays as written`;
    warn(path, message, `if so, write its value, or import with --var ${open[0]}=VALUE`);
  }
  return settled;
}

export function valueWarning(values: Values, path: FieldPath, message: string, fix: string): ImportWarning {
  return { place: placeOf(values, path), path, prop: ['values', ...path], message, fix };
}
