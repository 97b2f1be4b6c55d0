import { GENERATOR_NAME } from '../../manifest/generator';
import { contentHash } from '../../manifest/hash';

/** With the prefix, a suffix and a Job's hash, a name must fit in a label value. */
const MAX_RELEASE = 30;

/** What the names of a release's generator start with. Users' clusters keep values under it, so it never changes. */
export function stemOf(release: string): string {
  if (release.length <= MAX_RELEASE) return `hookless-${release}`;
  return `hookless-${release.slice(0, MAX_RELEASE - 6)}${contentHash(release).slice(0, 6)}`;
}

/** Without `app.kubernetes.io/instance`, by which a chart's Services and budgets may select. */
export function generatorLabels(release: string): Record<string, string> {
  return { 'app.kubernetes.io/name': GENERATOR_NAME, 'hookless.dev/release': release };
}
