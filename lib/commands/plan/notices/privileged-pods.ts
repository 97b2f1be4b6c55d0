import { groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { logicalIdentity } from '../../../manifest/logical-name';
import { describe, isKind, type KubeObject, stringAt } from '../../../manifest/object';
import type { Difference } from '../difference';
import type { Notice } from '../model';
import { type Privilege, privilegesOf, readOnly } from './baseline';

const ENFORCE_LABEL = 'pod-security.kubernetes.io/enforce';
/** Loosest first. */
const LEVELS = ['privileged', 'baseline', 'restricted'];

export function* privilegedPods(differences: readonly Difference[]): Iterable<Notice> {
  for (const { before, after } of differences) {
    if (!after) continue;
    const subject = describe(logicalIdentity(after.object));
    if (before && isKind(after.object, 'Namespace')) yield* looserLevel(subject, before.object, after.object);

    const held = before ? privilegesOf(before.object) : [];
    const gained = privilegesOf(after.object).filter((privilege) => !held.some((old) => includes(old, privilege)));
    if (gained.length === 0) continue;
    const message = before ? 'gains privileges on its node' : 'is new, with privileges on its node';
    yield { kind: 'privileged-pod', subject, message, details: describePrivileges(gained) };
  }
}

function includes(held: Privilege, privilege: Privilege): boolean {
  const reachesContainer = held.container === undefined || held.container === privilege.container;
  return reachesContainer && [held.what, readOnly(held.what)].includes(privilege.what);
}

function describePrivileges(privileges: readonly Privilege[]): string[] {
  const byContainer = groupBy(privileges, ({ container }) => (container ? `container ${container}` : 'the pod'));
  return [...byContainer].map(
    ([holder, own]) =>
      `${holder}: ${listSome(
        own.map(({ what }) => what),
        Infinity,
      )}`,
  );
}

function looserLevel(subject: string, before: KubeObject, after: KubeObject): Notice[] {
  const was = stringAt(before.metadata.labels, ENFORCE_LABEL) ?? LEVELS[0];
  const now = stringAt(after.metadata.labels, ENFORCE_LABEL);
  if (LEVELS.indexOf(now ?? LEVELS[0]) >= LEVELS.indexOf(was)) return [];
  const message = `goes from the Pod Security level ${was} to ${now ?? "the cluster's default"}`;
  return [{ kind: 'privileged-pod', subject, message, details: [] }];
}
