import { field, type FieldPath, fieldsAt, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import {
  addValuesFile,
  localPath,
  LOG_IN,
  publicAddress,
  setChartInGit,
  setRemoteChart,
  warnOfFileInChart,
} from './chart-places';
import { type Draft, isExactVersion } from './draft';
import type { StreamObjects } from './input';

const CHART_REF = ['spec', 'chartRef'];
const TEMPLATE = ['spec', 'chart', 'spec'];

/** Follows a HelmRelease's `chart` or `chartRef` to its source. */
export function readFluxChart(draft: Draft, objects: StreamObjects, cwd: string): void {
  const reference = draft.at(...CHART_REF);
  if (!reference) return readChartSpec(draft, draft.at(...TEMPLATE), draft.manifest, TEMPLATE, objects, cwd);
  const source = follow(reference, draft.manifest, objects);
  if (source?.object.kind === 'OCIRepository') return readOciRepository(draft, source.object);
  if (source?.object.kind === 'HelmChart')
    return readChartSpec(draft, source.object.spec, source, CHART_REF, objects, cwd);
  setUnknownChart(draft, reference, CHART_REF);
}

function follow(reference: unknown, user: ReadManifest, objects: StreamObjects): ReadManifest | undefined {
  const namespace = stringAt(reference, 'namespace') ?? user.object.metadata.namespace;
  const source = objects.find(stringAt(reference, 'kind') ?? '', stringAt(reference, 'name') ?? '', namespace, user);
  if (source) objects.take(source);
  return source;
}

function readChartSpec(
  draft: Draft,
  spec: unknown,
  holder: ReadManifest,
  path: FieldPath,
  objects: StreamObjects,
  cwd: string,
): void {
  const chart = stringAt(spec, 'chart') ?? '';
  const reference = field(spec, 'sourceRef');
  const source = follow(reference, holder, objects)?.object;
  const url = stringAt(source, 'spec', 'url');
  const isFolder = ['GitRepository', 'Bucket'].includes(stringAt(reference, 'kind') ?? '');

  if (isFolder) {
    const revision = Object.values(fieldsAt(source, 'spec', 'ref')).join(', ');
    const origin = url ?? describeReference(reference);
    setChartInGit(draft, chart, revision ? `${origin} at ${revision}` : origin, path, cwd);
  } else {
    if (source && url) {
      setRemoteChart(draft, url, chart, path);
      readAccess(draft, source, path);
    } else {
      setUnknownChart(draft, reference, path);
    }
    const version = field(spec, 'version') ?? undefined;
    draft.setVersion(runningVersion(draft, version === undefined ? undefined : String(version)), [...path, 'version']);
  }

  if (field(spec, 'verify')) warnOfSignature(draft, path);
  const filesPath = [...path, 'valuesFiles'];
  draft.handled.push(filesPath);
  const isOptional = field(spec, 'ignoreMissingValuesFiles') === true;
  for (const file of listAt(spec, 'valuesFiles').map(String)) {
    if (isFolder) addValuesFile(draft, localPath(file), isOptional, filesPath, cwd);
    else warnOfFileInChart(draft, file, filesPath);
  }
}

/** An object from a cluster says what its range has come to. */
function runningVersion(draft: Draft, version: string | undefined): string | undefined {
  if (isExactVersion(version)) return version;
  return stringAt(draft.at('status', 'history', 0), 'chartVersion') ?? version;
}

function readOciRepository(draft: Draft, source: KubeObject): void {
  const chart = publicAddress(draft, stringAt(source, 'spec', 'url') ?? '', CHART_REF);
  const digest = stringAt(source, 'spec', 'ref', 'digest');
  const range = stringAt(source, 'spec', 'ref', 'semver');
  const tag = String(field(source, 'spec', 'ref', 'tag') ?? 'latest');
  // A tag cannot hold a plus sign, so Helm writes an underscore.
  const tagAsVersion = tag.replace('_', '+');
  if (digest) {
    draft.set({ chart: `${chart}@${digest}` });
  } else if (range || isExactVersion(tagAsVersion)) {
    draft.set({ chart });
    draft.setVersion(range ?? tagAsVersion, CHART_REF);
  } else {
    draft.set({ chart: `${chart}:${tag}` });
    draft.warn(CHART_REF, `the tag ${tag} is no version, and may move`, 'give the version that runs', 'chart');
  }
  readAccess(draft, source, CHART_REF);
  if (field(source, 'spec', 'verify')) warnOfSignature(draft, CHART_REF);
}

function readAccess(draft: Draft, source: KubeObject, path: FieldPath): void {
  const { insecure, secretRef, certSecretRef, serviceAccountName, provider = 'generic' } = fieldsAt(source, 'spec');
  if (insecure === true) draft.addHelmFlag('--plain-http');
  if (secretRef || certSecretRef || serviceAccountName || provider !== 'generic') {
    draft.warn(path, 'Flux reads the repository with credentials, which synth does not have', LOG_IN, 'chart');
  }
}

function warnOfSignature(draft: Draft, path: FieldPath): void {
  const fix = "verify it when you change the version; the lock then holds the chart's digest";
  draft.warn(path, "the chart's signature is no longer verified", fix, 'chart');
}

/** A guessed address could be someone else's, so this is a path at which synth stops. */
function setUnknownChart(draft: Draft, reference: unknown, path: FieldPath): void {
  draft.set({ chart: localPath('source-not-imported', draft.declared.chart ?? draft.declared.name) });
  const fix = "add it with another --from, or write the chart's address here";
  draft.warn(path, `${describeReference(reference)} is not in the input, so the chart is not known`, fix, 'chart');
}

function describeReference(reference: unknown): string {
  return `the ${stringAt(reference, 'kind') ?? 'source'} "${stringAt(reference, 'name') ?? ''}"`;
}
