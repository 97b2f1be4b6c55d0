import { annotation, HOOKLESS } from './annotations';
import { type FieldPath, type KubeObject, listAt, stringAt } from './object';

/** The `app.kubernetes.io/name` of every object of the program that makes Secrets from recipes. */
export const GENERATOR_NAME = 'hookless-secrets';

export interface GeneratedKeys {
  readonly namespace: string;
  readonly name: string;
  readonly keys: readonly string[];
}

export interface GeneratorSource {
  readonly namespace: string;
  /** The field that holds the Secret's name. */
  readonly path: FieldPath;
  readonly keys: readonly string[];
}

export function isGeneratorObject(object: KubeObject): boolean {
  return stringAt(object.metadata.labels, 'app.kubernetes.io/name') === GENERATOR_NAME;
}

/** The Secrets that exist, with these keys, once the generator's Job has completed. */
export function generatedSecrets(object: KubeObject): GeneratedKeys[] {
  return entriesOf(object, HOOKLESS.generates).map((entry) => ({
    namespace: stringAt(entry, 'namespace') ?? '',
    name: stringAt(entry, 'name') ?? '',
    keys: listAt(entry, 'keys').map(String),
  }));
}

/** The user's Secrets that the generator reads through the API, and waits for. */
export function generatorSources(object: KubeObject): GeneratorSource[] {
  return entriesOf(object, HOOKLESS.generatesFrom).map((entry) => ({
    namespace: stringAt(entry, 'namespace') ?? '',
    path: listAt(entry, 'path') as FieldPath,
    keys: listAt(entry, 'keys').map(String),
  }));
}

function entriesOf(object: KubeObject, key: string): readonly unknown[] {
  const text = annotation(object, key);
  if (text === undefined) return [];
  try {
    return listAt(JSON.parse(text));
  } catch {
    // Edited by hand. What it stood for is then reported as missing.
    return [];
  }
}
