import type { Project } from './model';

const group = 'secrets-store.csi.x-k8s.io';
const kind = 'SecretProviderClass';

export const SECRETS_STORE_CSI: Project = {
  name: 'Secrets Store CSI driver',
  kinds: [
    {
      group,
      kind,
      makes: [{ kind: 'Secret', nameAt: ['spec.secretObjects.*.secretName'], how: 'on-mount' }],
      holdsData: false,
      order: 'passive',
    },
  ],
  volumeAttributes: [{ driver: 'secrets-store.csi.k8s.io', attribute: 'secretProviderClass', group, kind }],
};
