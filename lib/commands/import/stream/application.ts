import { sourcesOf } from '../../../helm/sources/application';
import { annotation, ARGO } from '../../../manifest/annotations';
import { field, type FieldPath, listAt, stringAt } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import {
  addValuesFile,
  exists,
  localPath,
  publicAddress,
  setChartInGit,
  setRemoteChart,
  warnOfFileInChart,
} from './chart-places';
import type { Draft } from './draft';

const KNOWN_FIELDS = ['source', 'sources', 'destination', 'project', 'syncPolicy', 'revisionHistoryLimit', 'info'];
const KNOWN_HELM_FIELDS = [
  ...['releaseName', 'namespace', 'values', 'valuesObject', 'parameters', 'valueFiles', 'ignoreMissingValueFiles'],
  ...['fileParameters', 'skipCrds', 'skipTests', 'skipSchemaValidation', 'passCredentials', 'kubeVersion'],
  ...['apiVersions', 'version'],
];
/** `$values/path`: a file in the repository of the source with that `ref`. */
const IN_OTHER_SOURCE = /^\$([^/]+)\/(.*)$/s;

/** Argo CD tells a chart in git by its Chart.yaml, which we can see only in a checkout. */
export function isChartSource(source: unknown, cwd: string): boolean {
  if (field(source, 'chart') ?? field(source, 'helm')) return true;
  const path = stringAt(source, 'path');
  return path !== undefined && exists(localPath(path, 'Chart.yaml'), cwd);
}

export function readApplication(draft: Draft, cwd: string): void {
  const { path } = draft.declared;
  const folder = readChart(draft, cwd);
  readValueFiles(draft, folder, cwd);
  readHelmOptions(draft, [...path, 'helm']);
  draft.warnOfOthers(['spec'], KNOWN_FIELDS);

  const { server, name } = { ...(draft.at('spec', 'destination') as { server?: string; name?: string }) };
  if (
    (server ?? name ?? 'in-cluster') !== 'in-cluster' &&
    !/^https:\/\/kubernetes\.default\.svc\b/.test(server ?? '')
  ) {
    const fix = 'give argoCd that destination, with one app for each cluster';
    draft.warn(['spec', 'destination'], 'is another cluster than the one that Argo CD runs in', fix);
  }
  for (const other of sourcesOf(draft.manifest.object)) {
    const source = draft.at(...other);
    if (isChartSource(source, cwd) || field(source, 'path') === undefined) continue;
    draft.warn(other, 'is no chart, and its objects are NOT in this app', 'add them to this release with ManifestFile');
  }
}

/** It gives the chart's folder, if the chart is in git. */
function readChart(draft: Draft, cwd: string): string | undefined {
  const { path, chart } = draft.declared;
  const source = draft.at(...path);
  const url = stringAt(source, 'repoURL') ?? '';
  const revision = String(field(source, 'targetRevision') ?? '') || undefined;
  if (!chart && !url.startsWith('oci://')) {
    const folder = stringAt(source, 'path') ?? '.';
    setChartInGit(draft, folder, `${url} at ${revision ?? 'HEAD'}`, path, cwd);
    return folder;
  }
  // With its scheme, an OCI address is the whole chart's. Without, it is the registry's.
  if (url.startsWith('oci://')) draft.set({ chart: ociChart(publicAddress(draft, url, path), chart) });
  else setRemoteChart(draft, url.includes('://') ? url : `oci://${url}`, chart ?? '', path);
  draft.setVersion(revision, [...path, 'targetRevision']);
  return undefined;
}

function ociChart(address: string, chart: string | undefined): string {
  return !chart || address.endsWith(`/${chart}`) ? address : `${address}/${chart}`;
}

function readValueFiles(draft: Draft, folder: string | undefined, cwd: string): void {
  const helm = [...draft.declared.path, 'helm'];
  const path = [...helm, 'valueFiles'];
  draft.handled.push(path);
  const isOptional = draft.at(...helm, 'ignoreMissingValueFiles') === true;
  const files = listAt(draft.at(...path)).map(String);
  for (const file of files) {
    const inOtherSource = IN_OTHER_SOURCE.exec(file)?.[2];
    if (inOtherSource !== undefined) addValuesFile(draft, localPath(inOtherSource), isOptional, path, cwd);
    else if (folder === undefined || file.includes('://')) warnOfFileInChart(draft, file, path);
    else addValuesFile(draft, localPath(file.startsWith('/') ? '.' : folder, file), isOptional, path, cwd);
  }
  const setsItem = listAt(draft.at(...helm, 'parameters')).some((each) => stringAt(each, 'name')?.includes('['));
  if (files.length > 0 && setsItem) {
    const message = 'one sets an item of a list, and here replaces the whole list if that is in valueFiles';
    draft.warn([...helm, 'parameters'], message, 'write the whole list in values', 'values');
  }
}

function readHelmOptions(draft: Draft, path: FieldPath): void {
  const helm = draft.at(...path);
  draft.set({
    includeCrds: field(helm, 'skipCrds') === true ? false : undefined,
    kubeVersion: stringAt(helm, 'kubeVersion'),
    apiVersions: listAt(helm, 'apiVersions').map(String),
  });
  if (field(helm, 'skipSchemaValidation') === true) draft.addHelmFlag('--skip-schema-validation');
  if (field(helm, 'passCredentials') === true) draft.addHelmFlag('--pass-credentials');
  draft.warnOfOthers(path, KNOWN_HELM_FIELDS);
}

/** Each Application waits for those of the sync wave before its own. */
export function orderByWaves(drafts: readonly Draft[]): void {
  const waveOf = ({ object }: ReadManifest): number => Number(annotation(object, ARGO.wave)) || 0;
  const manifests = drafts.map(({ manifest }) => manifest);
  for (const draft of drafts) {
    const earlierWaves = manifests.map(waveOf).filter((wave) => wave < waveOf(draft.manifest));
    const previous = Math.max(...earlierWaves);
    draft.waitsFor.push(...manifests.filter((manifest) => waveOf(manifest) === previous));
  }
}
