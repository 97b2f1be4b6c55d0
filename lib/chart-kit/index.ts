// `cdk8s-hookless/chart`: what a chart needs beyond the public constructs. See docs/writing-a-chart.md.
// `hookless template` loads all of this, so nothing here may load cdk8s-plus or a Kubernetes model.

export type { ChartContext, ChartDefinition, MappedValues } from './definition';

// Checking props
export { checkProps, findPropProblems, type PropsOwner, withoutNullProps } from '../base/props/check-props';
export { didYouMean, HooklessError, type Problem, throwIfAny } from '../base/problems';
export type { Fault, FieldShapes, Rule, Shape } from '../base/props/shape';
export { placeOf } from '../constructs/marks';
export { RELEASE_FIELDS } from '../constructs/release-props';
export { nameFault, type NameFormat } from '../manifest/names';
export * as formats from './formats';
export * as is from './shapes';

// Reading values
export { isEmpty, restates } from '../helm/values/keys';
export { reportSecrets } from '../helm/values/leaks';
export { type Reading, readValues } from '../helm/values/read-values';
export { type Changed, type Effective, Key, type Keys, listKeys } from '../helm/values/schema';
export { compact, mergeValues, type Values, valuesOf, type ValuesWarning } from '../helm/values/values';
export * as key from './keys';

// Secrets
export { findSecrets, type SecretSign, secretWordOf, withoutLogins } from '../base/secrets';
/** @internal */
export { shipped } from '../base/secrets';

// Scripts
export { shellQuoted } from '../base/text';

// Kubernetes objects
export { constant } from '../base/constant';
export { parseQuantity } from '../manifest/defaults';
export { contentHash } from '../manifest/hash';
export { formatImage, type ImageReference, parseImage } from '../manifest/image';
export {
  describe,
  field,
  type FieldPath,
  type Fields,
  fieldsAt,
  formatPath,
  isFields,
  isKind,
  type KubeObject,
  listAt,
  objectKey,
  stringAt,
} from '../manifest/object';
export { containersOf, podSpecsOf } from '../manifest/pods';
export { parseSchedule } from '../manifest/schedule';
export { toYaml } from '../manifest/write-yaml';
export { readObjects } from './read-objects';
export { declareReferences } from './references';
