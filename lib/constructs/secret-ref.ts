import { HooklessError } from '../base/problems';
import type { Shape } from '../base/props/shape';
import * as is from '../base/props/shapes';
import { DNS_SUBDOMAIN, nameFault } from '../manifest/names';

/** Names a Secret without holding its values. `ExternalSecret` is one too, and so may a class of yours be. */
export interface SecretRef {
  /** The Secret's name, in the namespace of whatever uses it. */
  readonly secretName: string;
}

/** Makes references to Secrets that the app does not define. */
export const SecretRef = {
  /** A Secret that is in the cluster by other means. */
  existing(name: string): SecretRef {
    const fault = nameFault(name, DNS_SUBDOMAIN);
    if (fault)
      throw new HooklessError({
        place: 'SecretRef.existing',
        message: `the Secret name ${fault.message}`,
        fix: fault.fix,
      });
    return markSecretRef({ secretName: name });
  },
};

const SECRET_REF = Symbol.for('cdk8s-hookless.SecretRef');

/** @internal */
export function markSecretRef<T extends SecretRef>(ref: T): T {
  return Object.defineProperty(ref, SECRET_REF, { value: true });
}

/** Whether a value will do where a SecretRef is expected. As for TypeScript, anything with a `secretName` does. */
export function implementsSecretRef(value: unknown): value is SecretRef {
  return typeof (value as Partial<SecretRef> | null | undefined)?.secretName === 'string';
}

/**
 * Whether this library made the value. Where any data may stand, this tells a SecretRef from a secret volume, which
 * has a `secretName` too.
 */
export function isOwnSecretRef(value: unknown): value is SecretRef {
  return typeof value === 'object' && value !== null && SECRET_REF in value;
}

/** The shape of a prop that takes a SecretRef. */
export const secretRefShape: Shape<SecretRef> = is.custom<SecretRef>(
  'a SecretRef',
  implementsSecretRef,
  'give SecretRef.existing(name) or an ExternalSecret',
);
