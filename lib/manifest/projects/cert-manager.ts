import { naming } from './fields';
import { GATEWAY_GROUP } from './gateway-api';
import type { FieldTest, KindFacts, MadeObject, Project, ReferenceField } from './model';

const group = 'cert-manager.io';

const ISSUER: ReferenceField = { path: 'spec.issuerRef.name', kind: 'Issuer', group };

const ISSUER_REFERENCES: readonly ReferenceField[] = [
  ...naming('Secret', [
    'spec.ca.secretName',
    'spec.vault.auth.clientCertificate.secretName',
    'spec.venafi.*.credentialsRef.name',
  ]),
  { path: 'spec.**.serviceAccountRef.name', kind: 'ServiceAccount' },
  // No certificate is issued until these serve the challenge.
  { path: 'spec.acme.solvers.*.http01.gatewayHTTPRoute.parentRefs.*.name', kind: 'Gateway', group: GATEWAY_GROUP },
  { path: 'spec.acme.solvers.*.http01.ingress.ingressClassName', kind: 'IngressClass', group: 'networking.k8s.io' },
];

const ACCOUNT_KEY: MadeObject = {
  kind: 'Secret',
  nameAt: ['spec.acme.privateKeySecretRef.name'],
  how: 'if-missing',
  unless: [{ path: 'spec.acme.disableAccountKeyGeneration', values: [true] }],
};

const ASKS_FOR_CERTIFICATE: readonly FieldTest[] = [
  { annotation: 'cert-manager.io/issuer' },
  { annotation: 'cert-manager.io/cluster-issuer' },
  { annotation: 'kubernetes.io/tls-acme', values: ['true'] },
];

/** cert-manager makes a Certificate, and so a Secret, for each name at this path of an annotated object. */
function annotated(kindGroup: string, kind: string, path: string): KindFacts {
  return {
    group: kindGroup,
    kind,
    makes: [{ kind: 'Secret', nameAt: [path], how: 'if-missing', when: ASKS_FOR_CERTIFICATE }],
  };
}

export const CERT_MANAGER: Project = {
  name: 'cert-manager',
  kinds: [
    {
      group,
      kind: 'Certificate',
      references: [
        { ...ISSUER, need: 'required', when: [{ path: 'spec.issuerRef.kind', values: ['Issuer'] }] },
        { ...ISSUER, need: 'required', unless: [{ path: 'spec.issuerRef.kind' }] },
        ISSUER,
      ],
      // Its Secret stays, unless cert-manager is told to own it.
      makes: [{ kind: 'Secret', nameAt: ['spec.secretName'], stays: true }],
      ready: { condition: 'Ready' },
      holdsData: false,
    },
    {
      group,
      kind: 'Issuer',
      references: [{ path: 'spec.ca.secretName', kind: 'Secret', need: 'required' }, ...ISSUER_REFERENCES],
      makes: [ACCOUNT_KEY],
      holdsData: false,
    },
    {
      group,
      kind: 'ClusterIssuer',
      clusterScoped: true,
      references: ISSUER_REFERENCES,
      makes: [ACCOUNT_KEY],
      holdsData: false,
    },
    annotated('networking.k8s.io', 'Ingress', 'spec.tls.*.secretName'),
    annotated(GATEWAY_GROUP, 'Gateway', 'spec.listeners.*.tls.certificateRefs.*.name'),
    annotated(GATEWAY_GROUP, 'ListenerSet', 'spec.listeners.*.tls.certificateRefs.*.name'),
  ],
};
