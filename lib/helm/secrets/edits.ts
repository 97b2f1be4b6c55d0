import { append } from '../../base/collections';
import { type KubeObject, objectKey } from '../../manifest/object';
import type { Item } from '../unhook/model';

type Edit = (object: KubeObject) => KubeObject;

/** Changes to make to both renders, so that whatever then still differs has no explanation. */
export class Edits {
  private readonly byObject = new Map<string, Edit[]>();
  private readonly lastByObject = new Map<string, Edit[]>();
  private readonly added = new Map<string, Item>();

  public change(object: KubeObject, edit: Edit): void {
    append(this.byObject, objectKey(object), edit);
  }

  /** For an edit that moves the items of a list, and with them the paths of other edits. */
  public changeLast(object: KubeObject, edit: Edit): void {
    append(this.lastByObject, objectKey(object), edit);
  }

  public add(item: Item): void {
    this.added.set(objectKey(item.object), item);
  }

  public applyTo(items: readonly Item[]): Item[] {
    return [...items, ...this.added.values()].map((item) => {
      const key = objectKey(item.object);
      const edits = [this.byObject, this.lastByObject].flatMap((lists) => lists.get(key) ?? []);
      return edits.length > 0 ? { ...item, object: edits.reduce((object, edit) => edit(object), item.object) } : item;
    });
  }
}
