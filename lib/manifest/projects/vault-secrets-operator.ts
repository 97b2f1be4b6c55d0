import { naming } from './fields';
import type { FieldTest, KindFacts, Project, ReferenceField } from './model';

const group = 'secrets.hashicorp.com';

const CREATES: FieldTest = { path: 'spec.destination.create', values: [true] };
const DESTINATION = 'spec.destination.name';

const LOGIN: readonly ReferenceField[] = [
  { path: 'spec.vaultConnectionRef', kind: 'VaultConnection', group },
  ...naming('Secret', ['spec.appRole.secretRef', 'spec.aws.secretRef', 'spec.jwt.secretRef']),
  ...naming('ServiceAccount', [
    'spec.kubernetes.serviceAccount',
    'spec.jwt.serviceAccount',
    'spec.aws.irsaServiceAccount',
    'spec.gcp.workloadIdentityServiceAccount',
  ]),
];

/** No readiness: not every version of the operator writes conditions. */
function syncedSecret(kind: string, auth: ReferenceField): KindFacts {
  return {
    group,
    kind,
    references: [
      auth,
      { path: 'spec.destination.transformation.transformationRefs.*.name', kind: 'SecretTransformation', group },
      { path: DESTINATION, kind: 'Secret', unless: [CREATES] },
    ],
    makes: [
      { kind: 'Secret', nameAt: [DESTINATION], when: [CREATES] },
      { kind: 'Secret', nameAt: [DESTINATION], how: 'merged', unless: [CREATES] },
    ],
    holdsData: false,
  };
}

const VAULT_AUTH: ReferenceField = { path: 'spec.vaultAuthRef', kind: 'VaultAuth', group };

export const VAULT_SECRETS_OPERATOR: Project = {
  name: 'Vault Secrets Operator',
  kinds: [
    syncedSecret('VaultStaticSecret', VAULT_AUTH),
    syncedSecret('VaultDynamicSecret', VAULT_AUTH),
    syncedSecret('VaultPKISecret', VAULT_AUTH),
    syncedSecret('HCPVaultSecretsApp', { path: 'spec.hcpAuthRef', kind: 'HCPAuth', group }),
    {
      group,
      kind: 'VaultAuth',
      references: [...LOGIN, { path: 'spec.vaultAuthGlobalRef.name', kind: 'VaultAuthGlobal', group }],
      holdsData: false,
    },
    { group, kind: 'VaultAuthGlobal', references: LOGIN, holdsData: false },
    { group, kind: 'VaultConnection', references: naming('Secret', ['spec.caCertSecretRef']), holdsData: false },
    { group, kind: 'HCPAuth', references: naming('Secret', ['spec.servicePrincipal.secretRef']), holdsData: false },
    { group, kind: 'CSISecrets', references: [{ ...VAULT_AUTH, path: 'spec.vaultAuthRef.name' }], holdsData: false },
    { group, kind: 'SecretTransformation', holdsData: false },
  ],
};
