import { getOrAdd } from '../../base/collections';
import { findSecretFields, findSecrets } from '../../base/secrets';
import { isStandIn } from '../../base/secrets/values';
import { DISTINCT_LENGTH, hasWhole, isText, secretData } from '../../helm/secrets/texts';
import { field, isKind, type KubeObject, withField } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';
import { isNamedAsSecret } from '../shared/secret-names';
import { variablesOf } from './variables';

/** A checksum of a Secret lets its values be guessed. */
const DIGEST = /\b[\da-f]{32,}\b/g;

/** Hides secrets in objects of any kind. Each gets a number, so that a change still shows. */
export class Mask {
  private readonly numbers = new Map<string, number>();
  /** The values of the input's Secrets, longest first. */
  private readonly known: readonly string[];

  public constructor(input: readonly KubeObject[]) {
    const values = input
      .filter((object) => isKind(object, 'Secret'))
      .flatMap((secret) => [...secretData(secret).values()]);
    const texts = values.filter(isText).map((bytes) => Buffer.from(bytes, 'latin1').toString().trim());
    this.known = [...new Set(texts)]
      .filter((text) => text.length >= DISTINCT_LENGTH)
      .sort((a, b) => b.length - a.length);
  }

  /** `other` is the version that it is compared with. A variable that one reads from a Secret is secret in both. */
  public apply(object: KubeObject, other: KubeObject): KubeObject {
    const otherVariables = variablesOf(other);
    const readFromSecret = [...variablesOf(object)]
      .filter(([id]) => field(otherVariables.get(id), 'valueFrom', 'secretKeyRef'))
      .map(([, variable]) => variable);
    const suspects = new Map(findSecretFields(object).map(({ path, name }) => [JSON.stringify(path), name]));

    let masked = object;
    for (const path of findScalars(object, (value, isKey) => !isKey && typeof value !== 'boolean')) {
      const text = String(field(object, ...path));
      const holder = field(object, ...path.slice(0, -1));
      const isMovedToSecret = path.at(-1) === 'value' && readFromSecret.includes(holder);
      const isPassword = isNamedAsSecret(object, path) && !isStandIn(text);
      let result =
        isMovedToSecret || isPassword
          ? this.hidden(text)
          : this.withoutSecrets(text, suspects.get(JSON.stringify(path)));
      if (path.includes('annotations')) result = result.replace(DIGEST, (digest) => this.hidden(digest));
      if (result !== text) masked = withField(masked, path, result);
    }
    return masked;
  }

  /** `name` is given for a text that has a sign of a secret. */
  private withoutSecrets(text: string, name: string | undefined): string {
    const signs = name === undefined ? [] : findSecrets(text, name).map(({ start, end }) => text.slice(start, end));
    let result = text;
    for (const secret of [...signs, ...this.known.filter((value) => hasWhole(text, value))]) {
      if (secret !== '') result = result.replaceAll(secret, this.hidden(secret));
    }
    return result;
  }

  private hidden(secret: string): string {
    return `(hidden ${getOrAdd(this.numbers, secret, () => this.numbers.size + 1)})`;
  }
}
