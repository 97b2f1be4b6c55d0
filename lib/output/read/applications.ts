import { annotationList, HOOKLESS } from '../../manifest/annotations';
import { type KubeObject, stringAt } from '../../manifest/object';
import { releaseFolder } from '../layout';

/** Whether one of our Applications applies a release. Its name does not tell, since that may have a prefix. */
export function appliesRelease(application: KubeObject, release: string): boolean {
  if (annotationList(application, HOOKLESS.releases).includes(release)) return true;
  const path = stringAt(application, 'spec', 'source', 'path') ?? '';
  return `/${path}`.endsWith(`/${releaseFolder(release)}`);
}
