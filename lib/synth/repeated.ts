import { repeatsAsConstants } from '../base/repeats';
import { type KubeObject, objectKey } from '../manifest/object';
import type { Resource } from './model';

/**
 * A function for one step of synth. It swaps each object that the last cluster had at that step for a constant, so
 * that its checks, references and YAML are not worked out again.
 */
export function repeatedObjects(): <R extends Resource>(resource: R) => R {
  const asConstant = repeatsAsConstants<KubeObject>(objectKey);
  return (resource) => {
    const object = asConstant(resource.object);
    return object === resource.object ? resource : { ...resource, object };
  };
}
