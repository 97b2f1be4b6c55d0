import type { Identity, KubeObject } from '../object';
import type { MadeObject } from './model';
import { applies, isTrueOf, valuesAt } from './paths';
import { factsOf } from './table';

/** The namespace of what is made in every namespace that a selector or a controller's flag picks. */
export const ANY_NAMESPACE = '*';

export interface Made extends Identity {
  readonly how: NonNullable<MadeObject['how']>;
  /** It is still there once its maker is deleted. */
  readonly stays: boolean;
}

/** The objects that a controller makes from this one, by the table. */
export function madeBy(object: KubeObject): Made[] {
  const made: Made[] = [];
  for (const entry of factsOf(object)?.makes ?? []) {
    if (!applies(entry, object)) continue;
    const { group = '', kind, prefix = '', suffix = '', how = 'ready' } = entry;
    const stays = isTrueOf(entry.stays ?? (how === 'if-missing' || how === 'merged'), object);
    for (const namespace of namespacesOf(entry, object)) {
      for (const name of namesOf(entry, object))
        made.push({ group, kind, namespace, name: prefix + name + suffix, how, stays });
    }
  }
  return made;
}

function namesOf({ nameAt = ['metadata.name'] }: MadeObject, object: KubeObject): string[] {
  return nameAt.map((path) => textsAt(object, path)).find((names) => names.length > 0) ?? [];
}

function namespacesOf({ namespaceAt }: MadeObject, object: KubeObject): string[] {
  const stated = namespaceAt === undefined ? [] : textsAt(object, namespaceAt);
  if (stated.length > 0) return stated;
  if (!factsOf(object)?.clusterScoped) return [object.metadata.namespace ?? ''];
  return namespaceAt === undefined ? [ANY_NAMESPACE] : [];
}

function textsAt(object: KubeObject, path: string): string[] {
  return valuesAt(object, path).filter((value) => typeof value === 'string');
}
