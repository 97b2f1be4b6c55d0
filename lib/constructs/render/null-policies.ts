import type { ApiObject } from 'cdk8s';
import type { Problem } from '../../base/problems';
import { schemaAmong } from '../../manifest/crd-schema';
import { isCustomResource } from '../../manifest/kinds';
import { describeLeftOut, meaningOfNull } from '../../manifest/nulls';
import { type FieldPath, groupOf, type KubeObject } from '../../manifest/object';
import { NULL_POLICY } from '../marks';
import { renderObject } from './objects';
import type { Tree, Visited } from './tree';

/** Renders objects with all that the app knows of where a null means something, and warns where it does not know. */
export class NullAwareRenderer {
  private readonly schemas = new Map<string, unknown>();

  public constructor(
    private readonly tree: Tree,
    private readonly warnings: Problem[],
  ) {}

  public render({ construct, options }: Visited<ApiObject>, place: string): KubeObject {
    if (!isCustomResource(construct as unknown as KubeObject)) return renderObject(construct);
    const dropped: FieldPath[] = [];
    NULL_POLICY.set(construct, (object, path) => {
      const meaning = meaningOfNull(object, path, { schema: this.schemaOf(object), keepNulls: options.keepNulls });
      if (meaning === 'unknown') dropped.push(path);
      return meaning === 'meaningful';
    });
    const object = renderObject(construct);
    if (dropped.length === 0) return object;
    this.warnings.push({
      place,
      message: describeLeftOut(object, dropped),
      fix: "if it means something, name that part: configure(it, { keepNulls: ['/spec/config'] }); if not, remove it or set keepNulls: []",
    });
    return object;
  }

  private schemaOf(object: KubeObject): unknown {
    const key = `${object.apiVersion}/${object.kind}`;
    if (!this.schemas.has(key)) this.schemas.set(key, schemaAmong(this.crdsOf(groupOf(object.apiVersion)), object));
    return this.schemas.get(key);
  }

  private crdsOf(group: string): KubeObject[] {
    return this.tree.objects
      .filter(({ construct }) => construct.kind === 'CustomResourceDefinition' && construct.name.endsWith(`.${group}`))
      .map(({ construct }) => construct.toJson() as KubeObject);
  }
}
