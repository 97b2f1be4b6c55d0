import { describeSecret, findSecretFields, type SecretField } from '../base/secrets';
import { annotationList, HOOKLESS, REVISION_LABEL } from '../manifest/annotations';
import { isEarlierRevision, logicalName } from '../manifest/logical-name';
import { describe, formatPath, isKind, type KubeObject, stringAt } from '../manifest/object';
import type { Recipe, Template } from '../manifest/recipe';
import { isNested } from '../manifest/recipe-parts';
import type { Rule } from './rule';
import { secretValues } from './secret-values';

const ID = 'secret-text';

export const secretText: Rule = {
  id: ID,
  summary: 'A private key, token or password outside the data of a Secret. A guess at one is a warning.',
  perObject: true,
  *check({ subjects, closed }) {
    for (const subject of subjects) {
      const { object } = subject;
      for (const secret of secretsIn(object)) {
        const finding = { subject, path: secret.path, message: secretMessage(object, secret) };
        if (isEarlierRevision(object)) yield { ...finding, fix: forgetFix(object), severity: 'warning' };
        else yield { ...finding, fix: moveFix(secret, closed), severity: secret.sure ? 'error' : 'warning' };
      }
    }
  },
};

/** The fields of an object that hold secrets, less those that the user lets stand. */
export function secretsIn(object: KubeObject): SecretField[] {
  const ignored = annotationList(object, HOOKLESS.ignore);
  if (ignored.includes(ID) || ignored.includes(secretValues.id)) return [];
  const notSecret = annotationList(object, HOOKLESS.notSecret);
  return findSecretFields(object).filter((secret) => !notSecret.includes(secret.name) && !isExempt(object, secret));
}

/** A template is committed, so its literal text goes under `keys`, to be searched like a ConfigMap's. */
export function withTemplateText(secret: KubeObject, recipe: Recipe): KubeObject {
  const texts = Object.entries(recipe.keys ?? {}).map(([key, template]) => [key, literalText(template)]);
  return { ...secret, keys: Object.fromEntries(texts) };
}

function literalText(template: Template): string {
  const texts = template.map((part) => {
    if (typeof part === 'string') return part;
    if ('base64' in part) return Buffer.from(part.base64, 'base64').toString();
    return isNested(part) ? literalText(part.of) : '${VALUE}';
  });
  return texts.join('');
}

function isExempt(object: KubeObject, { path, sure }: SecretField): boolean {
  // Any value there is the other rule's concern.
  if (isKind(object, 'Secret') && (path[0] === 'data' || path[0] === 'stringData')) return true;
  if (path.includes('openAPIV3Schema')) return !path.includes('default');
  // A SealedSecret has ciphertext under the Secret's own keys.
  if (isKind(object, 'SealedSecret', 'bitnami.com') && path[1] === 'encryptedData') return true;
  return !sure && path.at(-1) === 'description';
}

export function secretMessage(object: KubeObject, secret: SecretField): string {
  const { path, name } = secret;
  const variable = path.includes(name) || name === '' ? '' : ` (${name})`;
  return `${describe(object)}: ${formatPath(path)}${variable} holds ${describeSecret(secret)}, and the output is committed`;
}

function moveFix({ name }: SecretField, closed: boolean): string {
  const optOut = closed
    ? `configure(it, { notSecret: ['${name}'] })`
    : `annotate the object ${HOOKLESS.notSecret}: ${name}, or pass --ignore ${ID}`;
  return `take it out, and read it from a Secret; if it is no secret, ${optOut}`;
}

/** The source no longer has this text, so no edit there helps. */
export function forgetFix(revision: KubeObject): string {
  const prefix = revision.kind === 'ConfigMap' ? '' : 'secret:';
  const name = `${prefix}${revision.metadata.namespace}/${logicalName(revision)}`;
  const hash = stringAt(revision.metadata.labels, REVISION_LABEL.revision);
  return `change the secret, which git still has; once no pod uses this revision, run: hookless revisions forget ${name} ${hash}`;
}
