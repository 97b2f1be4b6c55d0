import type { Shape } from '../../base/props/shape';
import * as is from '../../base/props/shapes';
import { named } from '../../manifest/name-shape';
import { DNS_SUBDOMAIN } from '../../manifest/names';
import { cronJobSchedule } from '../../manifest/schedule-shape';
import { type GeneratorOptions, isImageReference } from './options';

export const GENERATOR_OPTIONS: Shape<GeneratorOptions> = is.object<GeneratorOptions>({
  image: is.where(is.text, (image) => {
    if (isImageReference(image)) return undefined;
    return { message: 'is no image reference', fix: 'give one such as registry.example.com/library/node:24-alpine' };
  }),
  imagePullSecrets: is.listOf(named(DNS_SUBDOMAIN)),
  schedule: cronJobSchedule,
  runAsUser: is.either(is.integer(1), is.oneOf(['platform'])),
  resources: is.freeForm<NonNullable<GeneratorOptions['resources']>>(),
  labels: is.textMap,
  podLabels: is.textMap,
  nodeSelector: is.textMap,
  tolerations: is.listOf(is.freeForm<NonNullable<GeneratorOptions['tolerations']>[number]>()),
});
