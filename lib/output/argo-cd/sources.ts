import { posix } from 'node:path';
import type { Synthesis } from '../../synth/synthesize';
import {
  argoCdSourceFile,
  KUSTOMIZATION,
  kustomizationFile,
  releaseFolder,
  sharedApplicationFolder,
  yamlFile,
} from '../layout';
import type { ArgoCdSettings } from '../settings';
import { applicationName } from '../wiring-names';
import { applicationContents } from './applications';

/** The files that Applications read, beyond the folders of the app's releases. */
export function sourceFiles(synthesis: Synthesis, argoCd: ArgoCdSettings): [string, string][] {
  const files: [string, string][] = [];
  for (const { name, isShared, releases } of applicationContents(synthesis, argoCd)) {
    if (!isShared) {
      if (releases.length === 0) files.push([`${releaseFolder(name)}/${KUSTOMIZATION}`, kustomizationFile([])]);
      continue;
    }
    const folder = sharedApplicationFolder(name);
    const members = releases.map((release) => posix.relative(`/${folder}`, `/${releaseFolder(release.name)}`));
    files.push([`${folder}/${KUSTOMIZATION}`, kustomizationFile(members)]);
    const stop = stopFile(applicationName(name, synthesis.lock));
    for (const release of releases) files.push([argoCdSourceFile(release.name), stop]);
  }
  return files;
}

/**
 * Stops the Application that a release had to itself, which may stay in the cluster. It would apply commits out of
 * order, and the two would take the objects from each other for ever. Argo CD reads this file only at an Application's
 * own path, and one that cannot render neither applies nor prunes. Its error shows the version's name.
 */
function stopFile(sharedApplication: string): string {
  return yamlFile({ kustomize: { version: `moved-to-the-application-${sharedApplication}` } });
}
