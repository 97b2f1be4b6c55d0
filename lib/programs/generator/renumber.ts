// A chart's values that share a key are numbered in the order of its text: `db/config`, `db/config/2`. When a new
// version of the chart adds, drops or moves a setting, the numbers come to mean other values.
import type { Context } from './context';
import type { Finding } from './read-back';
import { contentOf } from './render';

const NUMBER = /(?<=\/[^/]+)\/\d+$/;

/** Gives each number the value that the live text has at that setting. `findings` are of keys with a new template. */
export function followSettings(findings: readonly Finding[], context: Context): void {
  const { state, decisions } = context;
  for (const { part, content } of findings) {
    const isFound = (name: string): boolean => contentOf({ ...part, value: name }, context)?.equals(content) ?? false;
    if (isFound(part.value)) continue;
    const former = [...state.values.keys()].find((name) => stemOf(name) === stemOf(part.value) && isFound(name));
    if (former === undefined) continue;
    exchange(state.values, former, part.value);
    decisions.push(`the value "${former}" is now "${part.value}"`);
  }
}

function stemOf(name: string): string {
  return name.replace(NUMBER, '');
}

/** No value is lost this way, and a revert puts each back. */
function exchange<T>(values: Map<string, T>, former: string, name: string): void {
  const displaced = values.get(name);
  values.set(name, values.get(former) as T);
  if (displaced === undefined) values.delete(former);
  else values.set(former, displaced);
}
