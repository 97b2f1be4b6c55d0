import type { FieldChange } from '../../../manifest/field-changes';
import { isCrd } from '../../../manifest/kinds';
import type { KubeObject } from '../../../manifest/object';
import type { ImageChange, Topic } from '../model';
import { isRole } from '../notices/rights';

const METADATA_FIELD = /^(?:spec\.(?:\w+\.)*)?metadata\.(labels|annotations)(?:\.([\w-]+)|\["([^"]+)"\])$/;
/** A bare `version` is not among them: Services and meshes select by it. */
const VERSION_LABELS = ['helm.sh/chart', 'chart', 'app.kubernetes.io/version'];
const CHECKSUM_KEY = /^checksum\/|(?:checksum|hash)$/;
/** As a field shows one. A setting such as `session-cookie-hash: sha1` has such a key too. */
const DIGEST = /^"(?:[\da-f]{6,}|\(hidden \d+\))"$/;
const SCHEMA_FIELD = /^spec\.versions\[[^\]]+\]\.schema\.openAPIV3Schema\./;

/** The key of the label or annotation that a field is, in the object or in a template of it. */
export function metadataKeyOf(path: string): string | undefined {
  const [, , plain, quoted] = METADATA_FIELD.exec(path) ?? [];
  return plain ?? quoted;
}

export function isVersionLabel(key: string): boolean {
  return VERSION_LABELS.includes(key);
}

/** Nothing, unless the report has another place that tells all of this change. */
export function topicOf(change: FieldChange, object: KubeObject, images: readonly ImageChange[]): Topic | undefined {
  const { path } = change;
  if (images.some(({ field }) => path === field || path.endsWith(`.${field}`))) return 'image';
  if (isRole(object) && /^rules\b/.test(path)) return 'rules';
  if (isCrd(object) && SCHEMA_FIELD.test(path)) return 'schema';

  const key = metadataKeyOf(path);
  if (key === undefined || change.after === undefined) return undefined;
  if (path.includes('.labels')) return isVersionLabel(key) ? 'version' : undefined;
  // The generator of a CRD, or the release that it came with.
  if (isCrd(object) && key.endsWith('version')) return 'version';
  const isChecksum = CHECKSUM_KEY.test(key) && DIGEST.test(change.before ?? '') && DIGEST.test(change.after);
  return isChecksum ? 'checksum' : undefined;
}
