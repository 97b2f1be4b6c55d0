import { DISTINCT_LENGTH, isText, secretData } from '../../helm/secrets/texts';
import { isSecret } from '../../manifest/kinds';
import { field, type FieldPath, type KubeObject } from '../../manifest/object';
import { Mask } from '../shared/mask';
import { variablesOf } from './variables';

/** A mask that knows the values of these objects' Secrets. */
export function maskFor(input: readonly KubeObject[]): Mask {
  const values = input.filter(isSecret).flatMap((secret) => [...secretData(secret).values()]);
  const texts = values.filter(isText).map((bytes) => Buffer.from(bytes, 'latin1').toString().trim());
  return new Mask([...new Set(texts)].filter((text) => text.length >= DISTINCT_LENGTH));
}

/** `other` is the version that it is compared with. A variable that one reads from a Secret is secret in both. */
export function masked(object: KubeObject, other: KubeObject, mask: Mask): KubeObject {
  const otherVariables = variablesOf(other);
  const readFromSecret = [...variablesOf(object)]
    .filter(([id]) => field(otherVariables.get(id), 'valueFrom', 'secretKeyRef'))
    .map(([, variable]) => variable);
  const isMovedToSecret = (path: FieldPath): boolean =>
    path.at(-1) === 'value' && readFromSecret.includes(field(object, ...path.slice(0, -1)));
  return mask.apply(object, isMovedToSecret);
}
