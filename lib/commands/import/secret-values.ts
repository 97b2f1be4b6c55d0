import { findSecretFields, secretWordOf } from '../../base/secrets';
import { isStandIn } from '../../base/secrets/values';
import { SecretRef } from '../../constructs/secret-ref';
import { isListed } from '../../helm/secrets/user-values';
import type { SecretKeyChoice } from '../../helm/unhook/model';
import { setKeyOf } from '../../helm/values/set-syntax';
import { placeOf, type Values } from '../../helm/values/values';
import { field, type FieldPath, type Fields, stringAt, withField } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import type { ImportWarning } from './model';

const ONLY_A_VARIABLE = /^\$\{(\w+)\}$/;
const SECRET_VARIABLE = /(?:^|_)(?:SECRET|PASSWORD|TOKEN|(?:API|SECRET)_?KEY)$/i;
/** Maps that charts copy into a Secret. */
const SECRET_MAP = /^(?:stringData|secretEnv|envSecrets?|extraSecretEnv\w*|envRenderSecret)$/;

export interface WithoutSecrets {
  /** With `''` in place of each secret. */
  readonly data: Fields;
  /** For `valuesFromSecrets`. */
  readonly references: Readonly<Record<string, SecretKeyChoice>>;
  readonly warnings: readonly ImportWarning[];
}

/** Turns each value that is, or looks like, a secret into a reference to a Secret that the user is to make. */
export function withoutSecrets(values: Values, releaseName: string, notSecret?: readonly string[]): WithoutSecrets {
  const secret = SecretRef.existing(`${releaseName}-values`);
  const references = new Map<string, SecretKeyChoice>();
  const warnings: ImportWarning[] = [];
  let { data } = values;
  for (const path of secretPaths(data).filter((each) => !isListed(each, notSecret))) {
    const setKey = setKeyOf(path);
    if (references.has(setKey)) continue;
    const key = path.join('.').replace(/[^\w.-]/g, '_');
    references.set(setKey, { secret, key });
    data = withField(data, path, '');
    warnings.push({
      place: placeOf(values, path),
      prop: ['valuesFromSecrets', setKey],
      message: 'looks like a secret, and is not written, since the app is committed',
      fix: `put it in the key ${key} of the Secret ${secret.secretName}; if it is no secret, import with --not-secret`,
    });
  }
  return { data, references: Object.fromEntries(references), warnings };
}

/** The fields of plain data that may hold a secret, by their text or by their name. */
export function secretPaths(data: unknown): FieldPath[] {
  const texts = findScalars(data, (value, isKey) => !isKey && typeof value === 'string');
  const byName = texts.filter((path) => isSecretByName(data, path));
  return [...findSecretFields(data).map(({ path }) => path), ...byName];
}

/** Weak passwords read as ordinary words, so the text alone does not tell. */
function isSecretByName(data: unknown, path: FieldPath): boolean {
  const text = String(field(data, ...path));
  const variable = ONLY_A_VARIABLE.exec(text)?.[1];
  const isNamedSo = isNamedAsSecret(data, path) || SECRET_MAP.test(String(path.at(-2)));
  if (variable === undefined) return isNamedSo && !isStandIn(text);
  // Flux fills such a variable from a Secret. Left as it is, its name would become the password.
  return isNamedSo || SECRET_VARIABLE.test(variable);
}

/** Whether a field, or the variable whose value it is, is named as a password or a credential. */
function isNamedAsSecret(data: unknown, path: FieldPath): boolean {
  const key = String(path.at(-1));
  const name = key === 'value' ? (stringAt(field(data, ...path.slice(0, -1)), 'name') ?? key) : key;
  const word = secretWordOf(name);
  return word === 'password' || word === 'credential';
}
