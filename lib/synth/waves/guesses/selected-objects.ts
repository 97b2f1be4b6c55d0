import { append, getOrAdd } from '../../../base/collections';
import { goesLast } from '../../../manifest/kinds';
import { type Fields, fieldsAt, isFields, typeOf } from '../../../manifest/object';
import { selects } from '../../../manifest/pods';
import type { Resource } from '../../model';
import { YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { labelIndexKeys } from '../pod-needs';
import { isInTable } from './app-index';
import { vendorOf } from './spec-names';

/** A custom resource is taken to need those of its vendor's other kinds that a `matchLabels` in its spec selects. */
export function addSelectorEdges(custom: readonly Resource[], list: EdgeList): void {
  const unknown = custom.filter(({ object }) => !isInTable(object) && !goesLast(object));
  const byLabel = new Map<string, Resource[]>();
  for (const resource of unknown) {
    const { apiVersion, metadata } = resource.object;
    for (const key of labelIndexKeys(vendorOf(apiVersion), metadata.labels ?? {})) append(byLabel, key, resource);
  }

  const why = 'has a selector that matches';
  const targetsBySelector = new Map<string, Resource[]>();
  for (const source of unknown) {
    const type = typeOf(source.object);
    for (const selector of selectorsIn(fieldsAt(source.object, 'spec'))) {
      const keys = labelIndexKeys(vendorOf(source.object.apiVersion), fieldsAt(selector, 'matchLabels'));
      const targets = getOrAdd(targetsBySelector, JSON.stringify([type, selector]), () => {
        const [fewest = []] = keys.map((key) => byLabel.get(key) ?? []).sort((a, b) => a.length - b.length);
        return fewest.filter(
          ({ object }) => typeOf(object) !== type && selects(selector, object.metadata.labels ?? {}),
        );
      });
      list.addWithinRelease(source, targets, { needs: 'exist', why, yields: YIELDS.mentioned, guess: true });
    }
  }
}

/** Those of pods and nodes are left out, since a chart gives its custom resources the labels of its pods. */
function selectorsIn(value: unknown, fieldName = ''): Fields[] {
  if (/pod|node|endpoint|workload|namespace|affinity|topology/i.test(fieldName)) return [];
  if (Array.isArray(value)) return value.flatMap((item) => selectorsIn(item));
  if (!isFields(value)) return [];
  if (isFields(value.matchLabels)) return [value];
  return Object.entries(value).flatMap(([key, child]) => selectorsIn(child, key));
}
