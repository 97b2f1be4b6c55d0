import { listSome } from '../../../base/text';
import { describe } from '../../../manifest/object';
import type { Change } from '../model';

export const SIGNS = { create: '+', change: '~', prune: '-', leave: '=' } as const;

/** A Job or revision that replaces another is shown without its hash. Its note gives both names. */
export function nameOf(change: Change): string {
  const { name, logicalName = name, previous } = change;
  return describe({ ...change, name: previous && previous.name !== name ? logicalName : name });
}

/** `Job shop/a, shop/b and 4 more`. Objects of several kinds each have theirs. */
export function namesOf(changes: readonly Change[], most: number): string {
  const [{ kind }] = changes;
  const names = changes.map(nameOf);
  if (changes.some((change) => change.kind !== kind)) return listSome(names, most);
  const withoutKind = names.map((name) => name.slice(kind.length + 1));
  return `${kind} ${listSome(withoutKind, most)}`;
}
