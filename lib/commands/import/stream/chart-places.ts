// Where a chart and its files of values are, in the terms of `HelmChart`.
import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { withoutLogins } from '../../../base/secrets';
import type { FieldPath } from '../../../manifest/object';
import type { Draft } from './draft';

export const LOG_IN = 'log in with "helm registry login" or "helm repo add" wherever synth runs';

/** A chart by its name in an HTTP or OCI repository. */
export function setRemoteChart(draft: Draft, url: string, name: string, path: FieldPath): void {
  const address = publicAddress(draft, url, path);
  if (address.startsWith('oci://')) draft.set({ chart: `${address.replace(/\/+$/, '')}/${name}` });
  else draft.set({ chart: name, repo: address });
}

export function publicAddress(draft: Draft, url: string, path: FieldPath): string {
  const address = withoutLogins(url);
  if (address !== url) draft.warn(path, "the login in the repository's address is not written", LOG_IN, 'chart');
  return address;
}

/** A path from the root of a repository, which is taken to be the folder that synth runs in. */
export function localPath(...parts: string[]): string {
  return `./${posix.join('.', ...parts)}`;
}

export function exists(path: string, cwd: string): boolean {
  return !path.includes('\0') && existsSync(resolve(cwd, path));
}

/** `origin` says which repository and revision the folder is in. */
export function setChartInGit(draft: Draft, folder: string, origin: string, path: FieldPath, cwd: string): void {
  const chart = localPath(folder);
  draft.set({ chart });
  const fix = exists(chart, cwd)
    ? 'see that the folder here is that one, and run "helm dependency build" in it if it has dependencies'
    : 'copy the chart to this path, or check the repository out and correct the path';
  draft.warn(path, `the chart is a folder of ${withoutLogins(origin)}, which synth does not fetch`, fix, 'chart');
}

/** Adds a file of the repository to `valuesFiles`. */
export function addValuesFile(draft: Draft, file: string, isOptional: boolean, path: FieldPath, cwd: string): void {
  const isThere = exists(file, cwd);
  if (isThere || !isOptional) draft.set({ valuesFiles: [...(draft.props.valuesFiles ?? []), file] });
  if (isThere) return;
  const message = `${file} is not found from this folder${isOptional ? ', and is left out since it is optional' : ''}`;
  draft.warn(path, message, "run import and synth in the repository's root, or correct the path", 'valuesFiles');
}

export function warnOfFileInChart(draft: Draft, file: string, path: FieldPath): void {
  // Helm reads this one in any case.
  if (posix.normalize(file) === 'values.yaml') return;
  const fix = 'save it beside the app, as from "helm pull --untar", and list it in valuesFiles';
  draft.warn(path, `${withoutLogins(file)} is not in this repository, and is NOT read`, fix);
}
