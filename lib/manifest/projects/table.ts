import { groupBy } from '../../base/collections';
import { groupOf, type KubeObject } from '../object';
import { addedFacts } from './added';
import { CERT_MANAGER } from './cert-manager';
import { CLOUDNATIVE_PG } from './cloudnative-pg';
import { DATA } from './data';
import { EXTERNAL_SECRETS } from './external-secrets';
import { GATEWAY_API } from './gateway-api';
import type { KindFacts, Project } from './model';
import { OTHERS } from './others';
import { applies, isTrueOf } from './paths';
import { PROMETHEUS_OPERATOR } from './prometheus-operator';
import { SEALED_SECRETS } from './sealed-secrets';
import { SECRETS_STORE_CSI } from './secrets-store-csi';
import { TRUST_MANAGER } from './trust-manager';
import { VAULT_SECRETS_OPERATOR } from './vault-secrets-operator';

/** Projects whose kinds make nothing that an app reads, beyond what their entries say. */
const DESCRIBED: readonly Project[] = [
  CERT_MANAGER,
  CLOUDNATIVE_PG,
  EXTERNAL_SECRETS,
  GATEWAY_API,
  PROMETHEUS_OPERATOR,
  SEALED_SECRETS,
  SECRETS_STORE_CSI,
  TRUST_MANAGER,
  VAULT_SECRETS_OPERATOR,
].map((project) => ({ ...project, kinds: project.kinds.map((facts) => ({ makes: [], ...facts })) }));

export const PROJECTS: readonly Project[] = [...DESCRIBED, ...OTHERS, DATA];

export const VOLUME_ATTRIBUTES = PROJECTS.flatMap(({ volumeAttributes = [] }) => volumeAttributes);

const ENTRIES = groupBy(
  PROJECTS.flatMap(({ kinds }) => kinds),
  ({ group, kind }) => `${kind}.${group}`,
);
const FACTS = new Map([...ENTRIES].map(([type, entries]) => [type, entries.reduce(combine)]));

/** Lists add up. Otherwise the second wins. */
function combine(first: KindFacts, second: KindFacts): KindFacts {
  return {
    ...first,
    ...second,
    references: first.references ? [...(second.references ?? []), ...first.references] : second.references,
    makes: first.makes ? [...first.makes, ...(second.makes ?? [])] : second.makes,
  };
}

/** What the built-in table knows of a kind. */
export function factsOfKind(group: string, kind: string): KindFacts | undefined {
  return FACTS.get(`${kind}.${group}`);
}

/** What the table and the app's own entries know of an object's kind. */
export function factsOf(object: KubeObject): KindFacts | undefined {
  const builtIn = factsOfKind(groupOf(object.apiVersion), object.kind);
  const added = addedFacts(object);
  return builtIn && added ? combine(builtIn, added) : (added ?? builtIn);
}

/** The type of the condition to wait for. Undefined if none is known, or this object is not meant to reach it. */
export function readyConditionOf(object: KubeObject): string | undefined {
  const ready = factsOf(object)?.ready;
  return ready && applies(ready, object) ? ready.condition : undefined;
}

/** Whether deleting a custom resource destroys data. Undefined if no entry says. */
export function destroysData(object: KubeObject): boolean | undefined {
  const fact = factsOf(object)?.holdsData;
  return fact === undefined ? undefined : isTrueOf(fact, object);
}

/** The names of the table's kinds whose controllers make objects of this kind. */
export function kindsThatMake(made: string): string[] {
  return [...FACTS.values()].filter(({ makes }) => makes?.some(({ kind }) => kind === made)).map(({ kind }) => kind);
}
