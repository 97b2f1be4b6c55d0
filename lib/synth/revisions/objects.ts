import type { RevisionEntry } from '../../lock/lock';
import { FLUX, HOOKLESS, REVISION_LABEL, withAnnotations } from '../../manifest/annotations';
import type { KubeObject } from '../../manifest/object';
import { contentOf } from './content';

/** The immutable ConfigMap of one revision. `config` is the ConfigMap as the user wrote it. */
export function revisionObject(config: KubeObject, entry: RevisionEntry, current: boolean): KubeObject {
  const { name, labels } = config.metadata;
  const object = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: {
      ...config.metadata,
      name: `${name}-${entry.hash}`,
      labels: {
        // Sidecars that load ConfigMaps by label must see one revision only.
        ...current ? labels : {},
        [REVISION_LABEL.config]: name,
        [REVISION_LABEL.revision]: entry.hash,
        [REVISION_LABEL.current]: String(current),
      },
    },
    immutable: true,
    ...contentOf(entry),
  };
  return withAnnotations(object, { [HOOKLESS.logicalName]: name, [FLUX.substitute]: 'disabled' });
}

/** A mutable ConfigMap under the plain name. */
export function plainCopy(config: KubeObject, entry: RevisionEntry): KubeObject {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...config.metadata, labels: undefined }, ...contentOf(entry) };
}
