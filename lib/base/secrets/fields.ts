import { isConstant, perConstant } from '../constant';
import { findSecrets, findSecretsInBytes } from './find';
import type { SecretSign } from './sign';

type Path = readonly (string | number)[];

/** A field of an object, of props or of values that holds a secret. */
export interface SecretField extends SecretSign {
  readonly path: Path;
  /** The key that it stands under; for a container's variable, that variable's name. */
  readonly name: string;
  /** Counted from 1, if the field has several lines. */
  readonly line?: number;
}

/** The fields of plain data that hold secrets, each with its first sign, which is a sure one if any is. */
export function findSecretFields(root: unknown): SecretField[] {
  const found: SecretField[] = [];
  const path: (string | number)[] = [];

  const search = (text: string, name: string): void => {
    const isBinary = path.at(-2) === 'binaryData';
    const [sign] = isBinary ? findSecretsInBytes(Buffer.from(text, 'base64'), name) : findSecrets(text, name);
    if (!sign) return;
    const hasLines = !isBinary && text.trim().includes('\n');
    const line = hasLines ? text.slice(0, sign.start).split('\n').length : undefined;
    found.push({ ...sign, path: [...path], name, line });
  };

  const visit = (value: unknown, name: string): void => {
    if (typeof value === 'string') return search(value, name);
    if (typeof value === 'number' && value > 999) return search(String(value), name);
    if (typeof value !== 'object' || value === null) return;
    if (path.length === 1 && path[0] === 'spec' && isConstant(value) && holdsNone(value)) return;
    const isList = Array.isArray(value);
    const fields = value as Record<string, unknown>;
    for (const key of Object.keys(fields)) {
      path.push(isList ? Number(key) : key);
      visit(fields[key], isList ? nameOfItem(value, Number(key), name) : nameOfField(fields, key));
      path.pop();
    }
  };

  visit(root, '');
  return found;
}

const holdsNone = perConstant((value: object): boolean => findSecretFields(value).length === 0);

/** The name that a scalar stands under, as `findSecretFields` takes it. */
export function nameOfValue(root: unknown, path: Path): string {
  let name = '';
  let value = root;
  for (const step of path) {
    const fields = value as Record<string, unknown>;
    name = Array.isArray(value) ? nameOfItem(value, Number(step), name) : nameOfField(fields, String(step));
    value = fields[step];
  }
  return name;
}

function nameOfField(fields: Record<string, unknown>, key: string): string {
  return key === 'value' && typeof fields.name === 'string' ? fields.name : key;
}

/** In `args: [--password, value]`, the flag names the value. */
function nameOfItem(items: readonly unknown[], index: number, listName: string): string {
  const previous = items[index - 1];
  const followsFlag = typeof previous === 'string' && /^--[\w.-]+$/.test(previous);
  return followsFlag && !String(items[index]).startsWith('-') ? previous : listName;
}

/** `a private key in its line 3`, or `what looks like a password` */
export function describeSecret({ kind, sure, line }: SecretSign & Pick<SecretField, 'line'>): string {
  const what = sure ? kind : `what looks like ${kind}`;
  return line === undefined ? what : `${what} in its line ${line}`;
}
