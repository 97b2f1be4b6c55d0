import type { Catalog } from '../../../manifest/catalog';
import { isGeneratorObject } from '../../../manifest/generator';
import { isCustomResource } from '../../../manifest/kinds';
import type { Resource } from '../../model';
import type { EdgeList } from '../edge-list';
import { AppIndex } from './app-index';
import { Companions } from './companions';
import { addMakerEdges } from './makers';
import { NamedObjects } from './named-objects';
import { addOperatorEdges } from './operators';
import { addPodSettingEdges } from './pod-settings';
import { Rights } from './rights';
import { addSelectorEdges } from './selected-objects';
import { isWebhookObject, Webhooks } from './webhooks';

/** Adds what the general rules make of an app's objects, for the kinds and fields that no table knows. */
export function addGuessedEdges(
  allResources: readonly Resource[],
  catalog: Catalog<Resource>,
  sharedRelease: string,
  list: EdgeList,
): void {
  // Synth orders its own generator, whose Roles name much that it does not serve.
  const resources = allResources.filter(({ object }) => !isGeneratorObject(object));
  const custom = resources.filter(({ object }) => isCustomResource(object));
  const hasWebhooks = resources.some(({ object }) => isWebhookObject(object));
  if (custom.length === 0 && !hasWebhooks && !list.edges.some(({ guess }) => guess)) return;

  const index = new AppIndex(resources, catalog);
  const rights = new Rights(index);
  if (custom.length > 0) {
    new NamedObjects(index, rights, list).addEdges(custom);
    addSelectorEdges(custom, list);
    addPodSettingEdges(index, list);
    addOperatorEdges(custom, index, rights, list);
    addMakerEdges(custom, index, rights, list);
  }
  // The shared release waits for nothing, since the others wait for it.
  const dependents = resources.filter(({ release }) => release !== sharedRelease);
  new Webhooks(dependents, index, rights, list).addEdges(custom);
  new Companions(index, rights, list).addEdges();
}
