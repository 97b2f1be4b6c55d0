import { groupBy } from '../collections';
import { type KubeObject, listAt, stringAt } from './object';

function commonest(values: readonly (string | undefined)[]): string | undefined {
  const groups = [...groupBy(values.filter(Boolean), (value) => value).values()];
  return groups.sort((a, b) => b.length - a.length)[0]?.[0];
}

/** The namespace that a chart was most likely rendered for. Many charts name it only in some objects, or only in their bindings. */
export function usualNamespace(objects: readonly KubeObject[]): string | undefined {
  return commonest(objects.flatMap((object) => [object.metadata.namespace, ...listAt(object, 'subjects').map((subject) => stringAt(subject, 'namespace'))]));
}

/** The release name that a chart was most likely rendered with. */
export function usualReleaseName(objects: readonly KubeObject[]): string | undefined {
  return commonest(objects.map(({ metadata }) => stringAt(metadata.labels, 'app.kubernetes.io/instance') ?? stringAt(metadata.labels, 'release')));
}
