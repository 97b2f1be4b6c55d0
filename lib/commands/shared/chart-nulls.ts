import type { Problem } from '../../base/problems';
import type { Item } from '../../helm/unhook/model';
import { schemaAmong } from '../../manifest/crd-schema';
import { isCrd, isCustomResource } from '../../manifest/kinds';
import { describeLeftOut, meaningOfNull, type NullMeaning } from '../../manifest/nulls';
import { describe, type FieldPath, withoutField } from '../../manifest/object';
import { findScalars } from '../../manifest/walk';

const FIX = "if it means something, name that part: --keep-nulls /spec/config; if not, pass --keep-nulls ''";

/**
 * Leaves out the nulls that server-side apply would refuse in a chart's custom resources, as `HelmChart` does.
 * Built-in kinds keep theirs, which the API server ignores: a Job without them would get a new name, and run again.
 */
export function withoutRefusedNulls(
  items: readonly Item[],
  keepNulls: readonly string[] | undefined,
  warnings: Problem[],
): Item[] {
  const crds = items.map(({ object }) => object).filter(isCrd);
  return items.map((item) => {
    const { object, place } = item;
    if (!isCustomResource(object)) return item;
    const hints = { schema: schemaAmong(crds, object), keepNulls };
    const nulls = findScalars(object, (value) => value === null).filter((path) => typeof path.at(-1) === 'string');
    const meaning = (wanted: NullMeaning): FieldPath[] =>
      nulls.filter((path) => meaningOfNull(object, path, hints) === wanted);
    const unknown = meaning('unknown');
    if (unknown.length > 0) {
      warnings.push({ place, message: `${describe(object)}: ${describeLeftOut(object, unknown)}`, fix: FIX });
    }
    return { ...item, object: [...meaning('none'), ...unknown].reduce(withoutField, object) };
  });
}
