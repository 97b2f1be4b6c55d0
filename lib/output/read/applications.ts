import { posix } from 'node:path';
import { annotationList, HOOKLESS } from '../../manifest/annotations';
import { type KubeObject, stringAt } from '../../manifest/object';
import { RELEASES_FOLDER } from '../layout';
import type { Entry, Snapshot } from './snapshot';

/** The releases that one of our Applications applies. Its name does not tell, since that may have a prefix. */
function releasesOf(application: KubeObject): string[] {
  const path = stringAt(application, 'spec', 'source', 'path') ?? '';
  const isReleaseFolder = posix.basename(posix.dirname(path)) === RELEASES_FOLDER;
  return isReleaseFolder ? [posix.basename(path)] : annotationList(application, HOOKLESS.releases);
}

export function appliesRelease(application: KubeObject, release: string): boolean {
  return releasesOf(application).includes(release);
}

/** The Application of an output that applies a release. */
export function applicationIn(snapshot: Snapshot, release: string): Entry | undefined {
  const applications = snapshot.wiringMentioning(release).filter(({ object }) => object.kind === 'Application');
  return applications.filter(({ object }) => appliesRelease(object, release)).at(-1);
}
