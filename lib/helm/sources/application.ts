import { field, type FieldPath, isKind, type KubeObject, listAt, stringAt } from '../../manifest/object';
import type { ReadManifest } from '../../manifest/read/manifests';
import { isEmpty } from '../values/keys';
import {
  type DeclaredRelease,
  type DeclaredValues,
  valuesAt,
  valuesInText,
  warningAt,
  warningIfSet,
  withSet,
} from './declared-release';

/** One release for each source that is a chart. `isChart` may know that of a folder in git. */
export function applications(manifest: ReadManifest, isChart?: (source: unknown) => boolean): DeclaredRelease[] {
  const { object } = manifest;
  if (!isKind(object, 'Application', 'argoproj.io')) return [];
  const paths = isChart ? sourcesOf(object).filter((path) => isChart(field(object, ...path))) : chartSources(object);
  return paths.map((path) => ({
    manifest,
    path,
    name: stringAt(object, ...path, 'helm', 'releaseName') || object.metadata.name,
    namespace: stringAt(object, ...path, 'helm', 'namespace') || stringAt(object, 'spec', 'destination', 'namespace'),
    chart: stringAt(object, ...path, 'chart'),
    read: () => read(manifest, [...path, 'helm']),
  }));
}

/** Argo CD ignores `source` beside `sources`. */
export function sourcesOf(application: KubeObject): FieldPath[] {
  const sources = listAt(application, 'spec', 'sources').map((_, index) => ['spec', 'sources', index]);
  return sources.length > 0 ? sources : [['spec', 'source']];
}

function chartSources(application: KubeObject): FieldPath[] {
  const sources = sourcesOf(application);
  if (listAt(application, 'spec', 'sources').length === 0) return sources;
  return sources.filter((path) => field(application, ...path, 'chart') ?? field(application, ...path, 'helm'));
}

function read(manifest: ReadManifest, helm: FieldPath): DeclaredValues {
  const notRead = 'names files in a repository, which are not read';
  const warnings = [
    ...warningIfSet(manifest, [...helm, 'valueFiles'], notRead, 'pass each with -f, before this file'),
    ...warningIfSet(manifest, [...helm, 'fileParameters'], notRead, 'pass each with --set-file'),
  ];

  const objectPath = [...helm, 'valuesObject'];
  const textPath = [...helm, 'values'];
  const hasValuesObject = !isEmpty(field(manifest.object, ...objectPath));
  if (hasValuesObject) {
    warnings.push(...warningIfSet(manifest, textPath, 'is ignored beside valuesObject, as in Argo CD', 'remove it'));
  }
  let documents = hasValuesObject ? valuesAt(manifest, objectPath) : valuesInText(manifest, textPath);

  for (const [index, parameter] of listAt(manifest.object, ...helm, 'parameters').entries()) {
    const path = [...helm, 'parameters', index];
    const name = stringAt(parameter, 'name') ?? '';
    const value = String(field(parameter, 'value') ?? '');
    if (/\$\{?ARGOCD_/.test(value)) {
      const message = "has a variable of Argo CD's, which stays as written";
      warnings.push(warningAt(manifest, path, message, 'write its value'));
    }
    const flag = field(parameter, 'forceString') === true ? '--set-string' : '--set';
    documents = withSet(documents, flag, `${name}=${escapeCommas(value)}`, manifest, path);
  }
  return { documents, warnings };
}

/** Argo CD keeps commas as text, except in a list such as `{a,b}`. */
function escapeCommas(value: string): string {
  const isList = value.startsWith('{') && value.endsWith('}');
  return isList ? value : value.replace(/(?<!\\),/g, '\\,');
}
