import { secretWordOf } from '../../base/secrets';
import { field, type FieldPath } from '../../manifest/object';

/** The last key of a path, or the name of the variable whose value it is. */
export function nameAt(root: unknown, path: FieldPath): string {
  const key = String(path.findLast((step) => typeof step === 'string'));
  const variable = key === 'value' ? field(root, ...path.slice(0, -1), 'name') : undefined;
  return typeof variable === 'string' ? variable : key;
}

/** Whether a name says that what stands under it is a password, token or key. */
export function namesSecretValue(name: string): boolean {
  const word = secretWordOf(name);
  return word === 'password' || word === 'credential';
}
