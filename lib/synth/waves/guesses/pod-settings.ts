import { goesLast, isCustomResource } from '../../../manifest/kinds';
import { fieldsAt, listAt } from '../../../manifest/object';
import { podSpecsOf } from '../../../manifest/pods';
import { referencesOf } from '../../../manifest/references';
import type { Resource } from '../../model';
import { YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, namespaceOf } from './app-index';

/** A pod names custom resources where Kubernetes passes text on: in a CSI volume's attributes, and in annotations. */
export function addPodSettingEdges(index: AppIndex, list: EdgeList): void {
  for (const source of index.resources) {
    const { object } = source;
    const isKnownReference = (target: Resource): boolean =>
      referencesOf(object).some((reference) => index.catalog.resolve(reference)?.subject === target);
    const add = (settings: object, why: string, yields: number): void => {
      const targets = customResourcesNamedIn(settings, namespaceOf(object), index);
      for (const target of targets.filter((other) => !isKnownReference(other)))
        list.add([source], [target], { needs: 'exist', why, yields, guess: true });
    };
    for (const { spec, path } of podSpecsOf(object)) {
      for (const volume of listAt(spec, 'volumes')) {
        add(fieldsAt(volume, 'csi', 'volumeAttributes'), 'has a CSI volume that names', YIELDS.likely);
      }
      const annotations = fieldsAt(object, ...path.slice(0, -1), 'metadata', 'annotations');
      // An annotation that repeats the workload's own name describes it, and refers to nothing.
      const others = Object.values(annotations).filter((value) => value !== object.metadata.name);
      add(others, 'has a pod annotation that names', YIELDS.mentioned);
    }
  }
}

/** Each value is `name` or `namespace/name`, or several of those with commas between. */
function customResourcesNamedIn(settings: object, ownNamespace: string, index: AppIndex): Resource[] {
  const items = Object.values(settings).flatMap((value) => String(value).split(','));
  const named = items.flatMap((item) => {
    const [name, namespace] = item.trim().split('/').reverse();
    if (namespace !== undefined) return index.named(namespace, name);
    return [...index.named(ownNamespace, name), ...index.named('', name)];
  });
  return named.filter(({ object }) => isCustomResource(object) && !goesLast(object));
}
