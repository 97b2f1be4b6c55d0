export { describeSecret, findSecretFields, type SecretField } from './fields';
export { findSecrets } from './find';
/** @internal */
export { shipped } from './find';
export { PASSWORD_HASH } from './hashes';
export { withoutLogins } from './logins';
export type { SecretSign } from './sign';
export { secretWordOf } from './words';
