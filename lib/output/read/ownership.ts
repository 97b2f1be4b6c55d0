import { HooklessError } from '../../base/problems';
import { hasConflict } from '../../lock/conflicts';
import { logicalKey } from '../../manifest/logical-name';
import type { KubeObject } from '../../manifest/object';
import { readManifests } from '../../manifest/read/manifests';
import { isFixedFile, isGenerated, isNamedAfter, isObjectFile } from '../layout';

/**
 * Whether we wrote a file that the output no longer has. The header alone does not say so, since a user's copy of one
 * of our files has it too. The file must also lie where we write, under the name that we would give it.
 */
export function isGeneratedAt(path: string, text: string): boolean {
  if (!isGenerated(text)) return false;
  if (isFixedFile(path)) return true;
  if (!isObjectFile(path)) return false;
  if (hasConflict(text)) return true;
  const objects = objectsIn(text);
  return objects?.length === 1 && isNamedAfter(path, objects[0]);
}

/**
 * Whether a file is what cdk8s wrote for the chart that now gives `wanted`. cdk8s leaves no header and no record, but
 * it writes no comments, and two renders of a chart have an object in common.
 */
export function isEarlierRender(text: string, wanted: string): boolean {
  if (text.trim() === '') return true;
  if (/^#/m.test(text)) return false;
  if (isConstructMetadata(wanted)) return isConstructMetadata(text);
  const wantedKeys = new Set(objectsIn(wanted)?.map(logicalKey));
  return objectsIn(text)?.some((object) => wantedKeys.has(logicalKey(object))) ?? false;
}

/** The file of `recordConstructMetadata` holds no objects, and always starts alike. */
function isConstructMetadata(text: string): boolean {
  return /^\{"version":"[\d.]+","resources":\{/.test(text);
}

/** Undefined if the text cannot be read. */
export function objectsIn(text: string): KubeObject[] | undefined {
  try {
    return readManifests(text, '').map(({ object }) => object);
  } catch (error) {
    if (HooklessError.is(error)) return undefined;
    throw error;
  }
}
