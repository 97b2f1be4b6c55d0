import { HooklessError } from '../../base/problems';
import { DNS_SUBDOMAIN, nameFault } from '../../manifest/names';
import type { SecretPart } from '../../manifest/recipe';
import type { SecretKeyChoice, Spelling } from '../unhook/model';

const SECRET_KEY = /^[\w.-]{1,253}$/;

/** A key of the user's Secret, which is in the release's namespace. */
export function secretPartOf({ secret, key }: SecretKeyChoice, namespace: string, spelling: Spelling): SecretPart {
  // Neither text is shown: a password may have been put in its place.
  const isValid = !nameFault(secret.secretName, DNS_SUBDOMAIN) && SECRET_KEY.test(key);
  if (isValid) return { secret: secret.secretName, key, namespace };
  throw new HooklessError({
    place: spelling.options.valuesFromSecrets,
    message: "a Secret's name or key is not valid",
    fix: 'give the name of a Secret, in lower case, and one of its keys',
  });
}
