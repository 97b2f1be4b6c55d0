export {
  anything,
  custom,
  either,
  flag,
  freeForm,
  ifHas,
  integer,
  listOf,
  mapOf,
  number,
  object,
  oneOf,
  orFalse,
  orFlag,
  orOff,
  required,
  text,
  textMap,
  where,
} from '../base/props/shapes';
export { secretRefShape as secretRef } from '../constructs/secret-ref';
export { named } from '../manifest/name-shape';
export { cronJobSchedule } from '../manifest/schedule-shape';
