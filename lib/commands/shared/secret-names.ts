import { secretWordOf } from '../../base/secrets';
import { field, type FieldPath, stringAt } from '../../manifest/object';

/** Whether a field, or the variable whose value it is, is named as a password or a credential. */
export function isNamedAsSecret(data: unknown, path: FieldPath): boolean {
  const key = String(path.at(-1));
  const name = key === 'value' ? (stringAt(field(data, ...path.slice(0, -1)), 'name') ?? key) : key;
  const word = secretWordOf(name);
  return word === 'password' || word === 'credential';
}
