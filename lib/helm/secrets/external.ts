import { LAST_APPLIED, withAnnotations } from '../../manifest/annotations';
import type { Fields, KubeObject } from '../../manifest/object';
import { templateMetadata } from '../unhook/annotations';
import type { ExternalSecretChoice } from '../unhook/model';
import { fromBytes } from './pair';
import { secretData } from './texts';

/** It makes a Secret of the same name, type, labels and keys. `inGit` are the keys that the store need not have. */
export function externalSecretFor(
  given: KubeObject,
  { store, key = '*' }: ExternalSecretChoice,
  inGit: readonly string[],
): KubeObject {
  const secret = withAnnotations(given, { [LAST_APPLIED]: undefined });
  const { metadata } = secret;
  const { name } = metadata;
  const entries = [...secretData(secret)];
  const literal = entries.filter(([secretKey, text]) => text === '' || inGit.includes(secretKey));
  // With a template, the operator no longer copies the ExternalSecret's own wave and owner labels to the Secret.
  const template: Fields = { type: secret.type ?? 'Opaque', metadata: templateMetadata(secret) };
  if (literal.length > 0) {
    template.mergePolicy = 'Merge';
    template.data = Object.fromEntries(literal.map(([secretKey, text]) => [secretKey, asTemplateText(text)]));
  }
  const data = entries
    .filter((entry) => !literal.includes(entry))
    .map(([secretKey]) => ({ secretKey, remoteRef: { key: key.split('*').join(name), property: secretKey } }));
  return {
    apiVersion: 'external-secrets.io/v1',
    kind: 'ExternalSecret',
    metadata,
    spec: {
      refreshInterval: '1h',
      secretStoreRef: { name: store.name, kind: store.kind ?? 'SecretStore' },
      target: { name, template },
      data,
    },
  };
}

/** The operator runs each text as a Go template. */
function asTemplateText(bytes: string): string {
  return fromBytes(bytes).replaceAll('{{', '{{ "{{" }}');
}
