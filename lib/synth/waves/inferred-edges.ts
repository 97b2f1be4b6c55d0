import { groupBy } from '../../base/collections';
import type { Catalog } from '../../manifest/catalog';
import type { Resource } from '../model';
import type { Edge } from './edge';
import { EdgeList } from './edge-list';
import { addGuessedEdges } from './guesses/guessed-edges';
import { addImpliedEdges } from './implied-edges';

/** Every edge that follows from an app's objects alone. Each end of an edge lies within one release. */
export function inferredEdges(
  resources: readonly Resource[],
  catalog: Catalog<Resource>,
  sharedRelease: string,
): Edge[] {
  const list = new EdgeList();
  for (const members of groupBy(resources, ({ release }) => release).values()) addImpliedEdges(members, catalog, list);
  addGuessedEdges(resources, catalog, sharedRelease, list);
  return list.edges;
}
