import { basename, dirname, posix, resolve, sep } from 'node:path';
import { throwIfAny } from '../../../base/problems';
import { mayBeIn, valuesReferences } from '../../../helm/sources/helm-release';
import { field, listAt, stringAt, withField } from '../../../manifest/object';
import type { ReadManifest } from '../../../manifest/read/manifests';
import { readYaml } from '../../../manifest/read/yaml';
import { isFluxKustomization } from '../../../manifest/kinds';
import { type InputSource, readText, readTextIfPresent } from '../../../workspace/input';
import type { EditedManifest } from '../../../workspace/kustomization';
import { readPaths } from '../../../workspace/manifest-paths';

/** The objects of the input, and which of them have gone into the app. */
export class StreamObjects {
  private readonly taken = new Set<ReadManifest>();

  public constructor(public readonly all: readonly EditedManifest[]) {}

  /** The object that `user` refers to. Of several, one in the namespace is surer, and then one in the same folder. */
  public find(kind: string, name: string, namespace: string | undefined, user: ReadManifest): ReadManifest | undefined {
    const found = this.all.filter(
      (manifest) =>
        manifest.object.kind === kind && manifest.object.metadata.name === name && mayBeIn(namespace, manifest),
    );
    const nearby = found.filter(({ file }) => dirname(file) === dirname(user.file));
    const candidates = nearby.length > 0 ? nearby : found;
    return candidates.find(({ object }) => object.metadata.namespace === namespace) ?? candidates.at(0);
  }

  public take(manifest: ReadManifest): void {
    this.taken.add(manifest);
  }

  public get notTaken(): ReadManifest[] {
    return this.all.filter((manifest) => !this.taken.has(manifest));
  }
}

export interface StreamInput {
  readonly manifests: readonly EditedManifest[];
  /** The kustomizations of a folder that do more than list files. */
  readonly overlays: readonly string[];
}

/** Files, folders and stdin. A folder's kustomizations give their namespaces and their generated ConfigMaps. */
export function readStream(paths: readonly string[], source: InputSource): StreamInput {
  const { applications, problems, overlays } = readPaths(paths, source);
  throwIfAny(problems);
  const all = inTargetNamespaces(
    applications.flatMap(({ manifests }) => manifests),
    source.cwd,
  );
  // Several kustomizations may include one file.
  const distinct = new Map(all.map((manifest) => [JSON.stringify([manifest.place, manifest.object]), manifest]));
  const wantedKeys = new Set(all.flatMap(valuesReferences).map(({ key }) => key));
  const generated = overlays.flatMap((file) => generatedConfigMaps(file, wantedKeys, source.cwd));
  return { manifests: [...distinct.values(), ...generated], overlays };
}

/** Gives a file's objects the `targetNamespace` of the Flux Kustomizations that apply its folder, if they agree. */
function inTargetNamespaces(manifests: readonly EditedManifest[], cwd: string): EditedManifest[] {
  const targets = manifests
    .filter(({ object }) => isFluxKustomization(object))
    .map(({ object }) => ({
      folder: posix.join('/', stringAt(object, 'spec', 'path') ?? '', '/'),
      namespace: stringAt(object, 'spec', 'targetNamespace'),
    }))
    .filter(({ folder, namespace }) => folder !== '/' && namespace);
  return manifests.map((manifest) => {
    if (manifest.object.metadata.namespace) return manifest;
    const path = resolve(cwd, manifest.file).replaceAll(sep, '/');
    const namespaces = new Set(targets.filter(({ folder }) => path.includes(folder)).map(({ namespace }) => namespace));
    if (namespaces.size !== 1) return manifest;
    return { ...manifest, object: withField(manifest.object, ['metadata', 'namespace'], [...namespaces][0]) };
  });
}

/** Only the files of `wantedKeys` are read, since others need not be text. */
function generatedConfigMaps(file: string, wantedKeys: ReadonlySet<string>, cwd: string): ReadManifest[] {
  const path = resolve(cwd, file);
  const [document] = readYaml(readText(path, file), file);
  return listAt(document?.value, 'configMapGenerator').map((generator, index) => {
    const data = new Map<string, string | undefined>();
    for (const entry of listAt(generator, 'files').map(String)) {
      const name = entry.slice(entry.indexOf('=') + 1);
      const key = entry.includes('=') ? entry.split('=')[0] : basename(name);
      if (wantedKeys.has(key)) data.set(key, readTextIfPresent(resolve(dirname(path), name), name));
    }
    for (const entry of listAt(generator, 'literals').map(String)) {
      const [, key, text] = /^([^=]*)=?(.*)$/s.exec(entry) ?? [];
      data.set(key, text);
    }
    const namespace = stringAt(generator, 'namespace') ?? stringAt(document.value, 'namespace');
    const metadata = { name: String(field(generator, 'name')), namespace };
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: Object.fromEntries(data) };
    const line = document.lineOf(['configMapGenerator', index]);
    return { object, file, line, place: `${file}:${line}`, lineOf: () => line };
  });
}
