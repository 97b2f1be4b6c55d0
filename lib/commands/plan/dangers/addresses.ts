import { annotation } from '../../../manifest/annotations';
import { describe, identityOf, isKind, type KubeObject, stringAt } from '../../../manifest/object';
import { GATEWAY_GROUP } from '../../../manifest/projects/gateway-api';
import type { Entry } from '../../../output/read/snapshot';
import type { Difference } from '../difference';
import { workloadsBehind } from './behind';
import { createdEntries, listEntries } from './commit';
import type { DangerContext, FoundDanger } from './danger';
import { usersIn } from './users';

const HOSTNAME = 'external-dns.alpha.kubernetes.io/hostname';

/** The provider takes back a load balancer's address, while DNS records and firewalls still have it. */
export function* lostAddresses(context: DangerContext): Iterable<FoundDanger> {
  const created = createdEntries(context).filter(({ object }) => hasAddress(object));
  for (const difference of context.differences) {
    const { before, after } = difference;
    if (!before || !hasAddress(before.object) || !losesAddress(difference)) continue;
    const successors = created.filter((entry) => takesPlaceOf(before, entry));
    const served = servedBy(before.object, context);
    // What it served is gone too, so it is meant to go.
    if (!after && successors.length === 0 && served.length === 0) continue;

    const event = after ? 'stops being a LoadBalancer' : 'is deleted';
    const hostname = annotation(before.object, HOSTNAME);
    const clients = hostname ?? (served.length > 0 ? listEntries(served) : 'it');
    const replacement = successors.length > 0 ? `; ${listEntries(successors)} gets a new load balancer` : '';
    yield {
      kind: 'address-lost',
      subject: identityOf(before.object),
      message: `${describe(before.object)} ${event} and gives up its address, so clients of ${clients} outside the cluster lose it${replacement}`,
      fix: 'keep its name and type, or keep it beside the new one until DNS and every client have moved',
    };
  }
}

function hasAddress(object: KubeObject): boolean {
  if (isKind(object, 'Service')) return stringAt(object, 'spec', 'type') === 'LoadBalancer';
  return isKind(object, 'Gateway', GATEWAY_GROUP);
}

function losesAddress({ change, after }: Difference): boolean {
  return after ? !hasAddress(after.object) && !change.rejected : change.action === 'prune';
}

function takesPlaceOf(old: Entry, { object, position }: Entry): boolean {
  return position.release === old.position.release || object.metadata.name === old.object.metadata.name;
}

/** The workloads of the new output that a Service selects, or the routes that a Gateway had and that stay. */
function servedBy(object: KubeObject, { before, after }: DangerContext): Entry[] {
  if (object.kind === 'Gateway') return usersIn(before, identityOf(object)).filter(({ key }) => after.get(key));
  return workloadsBehind(object, after);
}
