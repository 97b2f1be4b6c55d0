import { groupBy } from '../../base/collections';
import { providedKeys } from '../../manifest/catalog';
import { field, fieldsAt, type KubeObject, listAt, stringAt } from '../../manifest/object';
import { isFluxKustomization } from '../../manifest/kinds';
import type { FluxVariables } from '../../rules/rule';
import type { EditedManifest } from '../../workspace/kustomization';

/** Works out what each Flux Kustomization of a repository substitutes. */
export class VariableSources {
  /** By kind and name alone: each cluster has its own copy, and any may be the one meant. */
  private readonly objects: ReadonlyMap<string, EditedManifest[]>;
  /** A patch gives variables to other Kustomizations, as a cluster's root one often does. */
  private readonly arePatchedIn: boolean;

  public constructor(manifests: readonly EditedManifest[]) {
    this.objects = groupBy(manifests, ({ object }) => `${object.kind}/${object.metadata.name}`);
    this.arePatchedIn = manifests.some(({ object, patches = [] }) => {
      if (!isFluxKustomization(object)) return false;
      return JSON.stringify([patches, field(object, 'spec', 'patches')]).includes('postBuild');
    });
  }

  public of(kustomization: KubeObject): FluxVariables {
    const postBuild = field(kustomization, 'spec', 'postBuild');
    const names = new Set(Object.keys(fieldsAt(postBuild, 'substitute')));
    let open = this.arePatchedIn;
    for (const source of listAt(postBuild, 'substituteFrom')) {
      const copies = this.objects.get(`${stringAt(source, 'kind')}/${stringAt(source, 'name')}`) ?? [];
      const keys = copies.map(({ object, patches = [] }) => (patches.length > 0 ? undefined : providedKeys(object)));
      if (keys.length === 0 || keys.includes(undefined)) open = true;
      for (const key of keys.flatMap((each) => each ?? [])) names.add(key);
    }
    return { names, open };
  }
}
