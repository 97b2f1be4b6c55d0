/** Adds an item to the list under a key. */
export function append<K, V>(lists: Map<K, V[]>, key: K, item: V): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}

/** The value under a key, made and stored the first time that it is asked for. */
export function getOrAdd<K, V>(values: Map<K, V>, key: K, make: () => NoInfer<V>): V {
  if (!values.has(key)) values.set(key, make());
  return values.get(key) as V;
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function sortedUnique(items: Iterable<string>): string[] {
  return [...new Set(items)].sort();
}
