import { Construct } from 'constructs';
import { checkProps } from '../base/props/check-props';
import * as is from '../base/props/shapes';
import type { KubeObject } from '../manifest/object';
import { readManifests } from '../manifest/read/manifests';
import { readUserFile } from './config-files';
import { addManifests, type Manifest } from './manifest';
import { MANIFEST_FILE, placeOf } from './marks';
import { addWarnings } from './warnings';

export interface ManifestFileProps {
  /** A YAML or JSON file of Kubernetes objects. A relative path starts at the folder that synth runs in. */
  readonly path: string;
}

const PROPS = is.object<ManifestFileProps>({ path: is.required(is.text, 'give the path of a YAML or JSON file') });

/**
 * The objects of a file, read as kubectl reads them.
 * cdk8s's `Include` turns `2024-01-01` into a timestamp and `1:30` into 90, and drops every `null`.
 */
export class ManifestFile extends Construct {
  /** The file's objects, in its order. */
  public readonly objects: readonly Manifest<KubeObject>[];

  public constructor(scope: Construct, id: string, props: ManifestFileProps) {
    const place = placeOf(scope, id);
    const warnings = checkProps(PROPS, props, { place, class: ManifestFile, target: new.target });
    super(scope, id);
    addWarnings(this, warnings);
    MANIFEST_FILE.set(this, true);
    const objects = readManifests(readUserFile(props.path, place), props.path).map(({ object }) => object);
    this.objects = addManifests(this, objects, idOf);
  }
}

function idOf({ kind, metadata }: KubeObject): string {
  return [metadata.name, kind.toLowerCase(), metadata.namespace].filter(Boolean).join('-');
}
