import { isFields, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import type { Unread } from '../model';
import type { ApiResource } from './discovery';
import type { Kubectl } from './kubectl';
import { withoutSecretValues } from './secret-values';

/** What one `kubectl get` has read, and what it has not. */
export interface Answer {
  readonly objects: readonly KubeObject[];
  /** Why objects of this kind and namespace may be missing from the answer. Undefined if none is. */
  gap(resource: ApiResource, namespace: string): Unread | undefined;
}

const FORBIDDEN = /cannot \w+ resource "([^"]+)" in API group "([^"]*)"(?: in the namespace "([^"]+)")?/;

export async function kubectlGet(kubectl: Kubectl, args: readonly string[], input?: string): Promise<Answer> {
  const result = await kubectl.run('get', [...args, '--output=json', '--show-managed-fields'], input);
  const objects = objectsIn(result.stdout);
  const errors = objects ? result.errors : ['what kubectl printed is not JSON'];

  const refusals = new Map<string, Unread>();
  let otherError: Unread | undefined;
  for (const message of errors) {
    const [, plural, group, namespace = ''] = FORBIDDEN.exec(message) ?? [];
    // A Namespace counts as being in itself.
    const scope = plural === 'namespaces' && group === '' ? '' : namespace;
    if (plural) refusals.set(`${plural}.${group}/${scope}`, { ok: false, reason: 'forbidden', message });
    else otherError ??= unreadOf(message);
  }
  return {
    objects: (objects ?? []).map(withoutSecretValues),
    gap: ({ plural, group }, namespace) =>
      refusals.get(`${plural}.${group}/${namespace}`) ?? refusals.get(`${plural}.${group}/`) ?? otherError,
  };
}

export function unreadOf(message: string): Unread {
  if (message.includes('(Forbidden)')) return { ok: false, reason: 'forbidden', message };
  if (/no matches for kind|doesn't have a resource type/.test(message)) {
    return { ok: false, reason: 'no-such-kind', message };
  }
  return { ok: false, reason: 'failed', message };
}

/** The parser's error is dropped, since it quotes the text, which may be a Secret's. */
function objectsIn(json: string): KubeObject[] | undefined {
  if (json.trim() === '') return [];
  try {
    const printed: unknown = JSON.parse(json);
    const items = stringAt(printed, 'kind') === 'List' ? listAt(printed, 'items') : [printed];
    return items.filter((item) => isFields(item) && isFields(item.metadata)) as KubeObject[];
  } catch {
    return undefined;
  }
}
