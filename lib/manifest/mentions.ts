import { field, type FieldPath, fieldsAt, isKind, type KubeObject, listAt, stringAt } from './object';
import { containersOf, podSpecsOf } from './pods';

/** Free text that a program reads, and that may name an object without Kubernetes knowing. */
export interface Passage {
  readonly path: FieldPath;
  readonly text: string;
}

/** Each container's command line, each of its variables, and each line of a ConfigMap. */
export function passagesOf(object: KubeObject): Passage[] {
  if (isKind(object, 'ConfigMap')) {
    return Object.entries(fieldsAt(object, 'data')).flatMap(([key, value]) =>
      String(value)
        .split('\n')
        .map((text) => ({ path: ['data', key], text })),
    );
  }
  return podSpecsOf(object).flatMap((pod) =>
    containersOf(pod.spec).flatMap(({ container, path }) => containerPassages(container, [...pod.path, ...path])),
  );
}

/** Each line of a Secret's values. Never put that text into a message. */
export function passagesOfSecret(secret: KubeObject): Passage[] {
  return ['data', 'stringData'].flatMap((section) =>
    Object.entries(fieldsAt(secret, section)).flatMap(([key, value]) => {
      if (typeof value !== 'string') return [];
      const decoded = section === 'data' ? Buffer.from(value, 'base64').toString() : value;
      return decoded.split('\n').map((text) => ({ path: [section, key], text }));
    }),
  );
}

function containerPassages(container: unknown, path: FieldPath): Passage[] {
  const words = [...listAt(container, 'command'), ...listAt(container, 'args')];
  const commandLine = {
    path: [...path, field(container, 'args') ? 'args' : 'command'],
    text: words.filter((word) => typeof word === 'string').join(' '),
  };
  const variables = listAt(container, 'env').map((variable, index) => ({
    path: [...path, 'env', index],
    text: `${stringAt(variable, 'name') ?? ''}=${stringAt(variable, 'value') ?? ''}`,
  }));
  return [commandLine, ...variables];
}

/** The words of a text that could be an object's name. */
export function namesIn(text: string): string[] {
  return text.match(/[\w.-]+/g) ?? [];
}

/**
 * The words of an object's text that could be a Service's name.
 * A host is `service`, `service.namespace...` or `pod.service...`.
 */
export function hostsIn(object: KubeObject): string[] {
  return passagesOf(object)
    .flatMap(({ text }) => namesIn(text))
    .flatMap((word) => word.split('.', 2));
}
