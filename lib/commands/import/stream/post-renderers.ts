import { HooklessError } from '../../../base/problems';
import { field, type FieldPath, fieldsAt, isFields, listAt, stringAt } from '../../../manifest/object';
import { readYaml } from '../../../manifest/read/yaml';
import type { ImportedPatch } from '../model';
import { secretPaths } from '../secret-values';
import type { Draft } from './draft';

const POST_RENDERERS = ['spec', 'postRenderers'];
/** In a target, these are regular expressions. */
const PLAIN_NAME = /^[\w.:-]+$/;
const BY_HAND = 'make the same change with patch()';

/** Turns each patch for one kind, and one name or all, into a call of `patch`. */
export function readPostRenderers(draft: Draft): void {
  draft.handled.push(POST_RENDERERS);
  for (const index of listAt(draft.at(...POST_RENDERERS)).keys()) {
    const path = [...POST_RENDERERS, index, 'kustomize'];
    const kustomize = draft.at(...path);
    for (const [number, body] of listAt(kustomize, 'patchesStrategicMerge').entries()) {
      addPatch(draft, body, undefined, [...path, 'patchesStrategicMerge', number]);
    }
    for (const list of ['patches', 'patchesJson6902']) {
      for (const [number, entry] of listAt(kustomize, list).entries()) {
        for (const body of bodiesOf(entry)) addPatch(draft, body, field(entry, 'target'), [...path, list, number]);
      }
    }
    draft.warnOfOthers(path, ['patches', 'patchesJson6902', 'patchesStrategicMerge']);
  }
}

function bodiesOf(entry: unknown): unknown[] {
  const patch = field(entry, 'patch');
  if (typeof patch !== 'string') return [patch];
  try {
    return readYaml(patch, 'patch').map(({ value }) => value);
  } catch (error) {
    if (!HooklessError.is(error)) throw error;
    return [undefined];
  }
}

function addPatch(draft: Draft, body: unknown, target: unknown, path: FieldPath): void {
  const patch = toPatch(body, target ?? { kind: field(body, 'kind'), name: field(body, 'metadata', 'name') });
  if (typeof patch === 'string') draft.warn(path, `is NOT applied, since ${patch}`, BY_HAND);
  else draft.patches.push(patch);
}

/** The patch, or why it cannot be written as one. */
function toPatch(body: unknown, target: unknown): ImportedPatch | string {
  const kind = stringAt(target, 'kind') ?? '';
  const name = stringAt(target, 'name')?.replace(/^\.\*$/, '') || '*';
  if (typeof body !== 'object' || body === null) return 'it cannot be read';
  if (field(target, 'labelSelector') ?? field(target, 'annotationSelector')) return 'its target has a selector';
  if (!PLAIN_NAME.test(kind) || (name !== '*' && !PLAIN_NAME.test(name))) return 'its target is a pattern';
  if (field(body, '$patch') === 'delete') return 'it deletes an object';
  if (holdsSecret(body)) return 'it may hold a secret';
  if (!isFields(body)) return { kind, name, body };

  // These only say what the patch is for.
  const { apiVersion: _apiVersion, kind: _kind, metadata: givenMetadata, ...content } = body;
  const { name: _name, namespace: _namespace, ...metadata } = fieldsAt(givenMetadata);
  return { kind, name, body: Object.keys(metadata).length > 0 ? { metadata, ...content } : content };

  function holdsSecret(patch: object): boolean {
    if (kind === 'Secret' && /"\/?(?:data|stringData)\b/.test(JSON.stringify(patch))) return true;
    // An operation's value is named by the end of its path.
    const named = listAt(patch).map((each) => ({
      name: stringAt(each, 'path')?.split('/').at(-1),
      value: field(each, 'value'),
    }));
    return secretPaths([patch, named]).length > 0;
  }
}
