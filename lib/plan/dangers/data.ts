import { logicalIdentity } from '../../manifest/logical-name';
import { describe, field, identityOf, isKind, type KubeObject, listAt, parseKey, stringAt } from '../../manifest/object';
import { usesOf } from '../uses';
import { type DangerContext, type FoundDanger, listed } from './danger';

const CLAIM = 'PersistentVolumeClaim';

const HOLDS: Readonly<Record<string, string>> = {
  [CLAIM]: 'its volume and data, unless the volume is retained',
  PersistentVolume: 'the cluster\'s link to its storage',
  Namespace: 'everything in it',
  CustomResourceDefinition: 'every object of its kind',
};

function claimsOf(object: KubeObject | undefined): string[] {
  return object ? [...new Set(usesOf(object).map(({ key }) => key).filter((key) => parseKey(key).kind === CLAIM))] : [];
}

export function* deletedData({ steps }: DangerContext): Iterable<FoundDanger> {
  for (const { change, recreated } of steps) {
    if ((change.action !== 'prune' && !recreated) || !Object.hasOwn(HOLDS, change.kind)) continue;
    yield {
      kind: 'data-deleted',
      subject: change,
      message: `${describe(change)} is deleted, and with it ${HOLDS[change.kind]}`,
      fix: 'protect it with configure(construct, { protect: true }) and let that commit deploy first',
    };
  }
}

export function* abandonedClaims(context: DangerContext): Iterable<FoundDanger> {
  for (const { change, before, after } of context.steps) {
    if (!before || change.action === 'leave') continue;
    const [was, now] = [claimsOf(before.object), claimsOf(after?.object)];
    const added = now.filter((key) => !was.includes(key)).map((key) => parseKey(key).name);
    const user = describe(logicalIdentity(before.object));
    for (const key of was.filter((claim) => !now.includes(claim))) {
      const claim = parseKey(key);
      if (added.length > 0) {
        const message = `${user} mounts ${listed(added)} in place of ${describe(claim)}, and no longer sees its data`;
        yield { kind: 'claim-replaced', subject: claim, message, fix: 'keep the old claim\'s name, or copy the data first' };
      } else if (context.after.usersOf(key).length === 0) {
        const message = `nothing mounts ${describe(claim)} any more: ${user} ${after ? 'lets go of it' : 'is pruned'}`;
        yield { kind: 'claim-unmounted', subject: claim, message, fix: 'mount it again, or accept this if its data is no longer needed' };
      }
    }
  }
}

/** A StatefulSet's claims are named after it, so one that is renamed starts empty. */
export function* abandonedTemplates({ steps }: DangerContext): Iterable<FoundDanger> {
  for (const { change, before, after, recreated } of steps) {
    if (!before || !isKind(before.object, 'StatefulSet', 'apps') || change.action === 'leave' || change.rejected) continue;
    const templates = listAt(before.object, 'spec', 'volumeClaimTemplates').map((template) => stringAt(template, 'metadata', 'name') ?? '');
    const deletes = (object: KubeObject, when: string): boolean => stringAt(object, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete';
    const claims = (names: readonly string[]): string => listed(names.map((template) => `${template}-${change.name}-*`));
    const subject = identityOf(before.object);
    if (templates.length === 0) continue;

    const shrinks = after && Number(field(after.object, 'spec', 'replicas') ?? Infinity) < Number(field(before.object, 'spec', 'replicas') ?? 1);
    if (((!after || recreated) && deletes(before.object, 'whenDeleted')) || (shrinks && deletes(after.object, 'whenScaled'))) {
      const message = `${describe(change)} ${after && !recreated ? 'scales down' : 'is deleted'}, and its retention policy deletes claims ${claims(templates)}`;
      yield { kind: 'data-deleted', subject, message, fix: 'set its persistentVolumeClaimRetentionPolicy to Retain and let that commit deploy first' };
      continue;
    }
    const mounted = mountedVolumes(after?.object);
    const dropped = templates.filter((template) => mountedVolumes(before.object).has(template) && !mounted.has(template));
    if (dropped.length === 0) continue;
    yield {
      kind: 'claim-unmounted',
      subject,
      message: `nothing mounts claims ${claims(dropped)} any more: ${describe(change)} ${after ? 'lets go of them' : 'is pruned, and one of another name starts empty'}`,
      fix: 'keep its name and mounts, or accept this if the data is no longer needed',
    };
  }
}

function mountedVolumes(object: KubeObject | undefined): Set<string | undefined> {
  const containers = ['containers', 'initContainers'].flatMap((list) => listAt(object, 'spec', 'template', 'spec', list));
  return new Set(containers.flatMap((container) => [...listAt(container, 'volumeMounts'), ...listAt(container, 'volumeDevices')])
    .map((mount) => stringAt(mount, 'name')));
}
