import { isCrd, isCustomResource } from '../../../manifest/kinds';
import { field, formatPath, type KubeObject, stringAt } from '../../../manifest/object';
import { containersOf, podSpecsOf } from '../../../manifest/pods';
import { findScalars } from '../../../manifest/walk';
import type { ImageChange } from '../model';

/** How operators name the image that they run. */
const IMAGE_FIELD = /^(?:image|imageName|[a-z]+Image)$/;

export function changedImages(before: KubeObject | undefined, after: KubeObject): ImageChange[] {
  const oldImages = before ? imagesOf(before) : new Map<string, string>();
  const newImages = imagesOf(after);
  const fields = new Set([...oldImages.keys(), ...newImages.keys()]);
  const images = [...fields].map((name) => ({ field: name, before: oldImages.get(name), after: newImages.get(name) }));
  return images.filter((image) => image.before !== image.after);
}

function imagesOf(object: KubeObject): Map<string, string> {
  const images = new Map<string, string>();
  const pods = podSpecsOf(object);
  for (const pod of pods) {
    const prefix = pods.length > 1 ? `${formatPath(pod.path)}.` : '';
    for (const { container, path } of containersOf(pod.spec)) {
      const image = stringAt(container, 'image');
      if (image) images.set(`${prefix}${path[0]}[${stringAt(container, 'name') ?? path[1]}].image`, image);
    }
  }
  if (!isCustomResource(object) || isCrd(object)) return images;

  for (const path of findScalars(object.spec, (value, isKey) => !isKey && typeof value === 'string')) {
    const isInContainer = /containers$/i.test(String(path.at(-3))) && pods.length > 0;
    if (isInContainer || !IMAGE_FIELD.test(String(path.at(-1)))) continue;
    const image = String(field(object.spec, ...path));
    // Not a URL, which may hold a login.
    if (/^[\w.:/-]+(?:@sha\d+:[\da-f]+)?$/.test(image)) images.set(formatPath(['spec', ...path]), image);
  }
  return images;
}
