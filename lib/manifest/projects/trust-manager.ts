import type { MadeObject, Project } from './model';

const TARGETS: readonly MadeObject[] = [
  { kind: 'ConfigMap', how: 'eventually', when: [{ path: 'spec.target.configMap' }] },
  { kind: 'Secret', how: 'eventually', when: [{ path: 'spec.target.secret' }] },
];

export const TRUST_MANAGER: Project = {
  name: 'trust-manager',
  kinds: [
    {
      group: 'trust.cert-manager.io',
      kind: 'Bundle',
      clusterScoped: true,
      references: [
        { path: 'spec.sources.*.configMap.name', kind: 'ConfigMap' },
        { path: 'spec.sources.*.secret.name', kind: 'Secret' },
      ],
      makes: TARGETS,
      holdsData: false,
    },
    {
      group: 'trust-manager.io',
      kind: 'ClusterBundle',
      clusterScoped: true,
      references: [{ path: 'spec.sourceRefs.*.name', kind: 'ConfigMap' }],
      makes: TARGETS,
      holdsData: false,
    },
  ],
};
