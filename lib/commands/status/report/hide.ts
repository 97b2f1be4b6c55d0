import { findSecrets } from '../../../base/secrets';
import { PRIVATE_KEY } from '../../../base/secrets/private-keys';
import type { Identity, KubeObject } from '../../../manifest/object';
import { wholeSecret } from '../../shared/mask';
import { withoutValuesOf } from '../cluster/secret-values';

const HIDDEN = '[hidden]';

/** The cluster's text without the values of these Secrets, and without whatever else looks like a secret. */
export function hideSecrets(text: string, secrets: readonly KubeObject[], { namespace, name }: Identity): string {
  const known = withoutValuesOf(secrets, text, HIDDEN, `${namespace}/${name}`);
  let result = '';
  let position = 0;
  for (const sign of findSecrets(known).toSorted((a, b) => a.start - b.start)) {
    // The sign of a private key is only its header.
    const { start, end } = sign.kind === PRIVATE_KEY ? wholeSecret(known, sign) : sign;
    if (start >= position) result += known.slice(position, start) + HIDDEN;
    position = Math.max(position, end);
  }
  return result + known.slice(position);
}
