import { naming } from './fields';
import type { KindFacts, Project, ReferenceField } from './model';

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';
const group = GATEWAY_GROUP;

/** A certificate may be issued through the Gateway itself, which therefore must not wait for it. */
const CERTIFICATES: ReferenceField = {
  path: 'spec.listeners.*.tls.certificateRefs.*.name',
  kind: 'Secret',
  waits: 'exist',
};

function route(kind: string, filters: readonly ReferenceField[] = []): KindFacts {
  return {
    group,
    kind,
    references: [
      { path: 'spec.parentRefs.*.name', kind: 'Gateway', group },
      { path: 'spec.rules.*.backendRefs.*.name', kind: 'Service' },
      ...filters,
    ],
    holdsData: false,
    order: 'last',
  };
}

/** An `extensionRef` always states its kind. */
const FILTERS = naming('Service', ['spec.rules.**.backendRef.name', 'spec.rules.**.extensionRef.name']);

/** No readiness: a Gateway without an address, or a route without its Gateway, may stay so for good. */
export const GATEWAY_API: Project = {
  name: 'Gateway API',
  kinds: [
    {
      group,
      kind: 'GatewayClass',
      clusterScoped: true,
      references: naming('ConfigMap', ['spec.parametersRef.name']),
      holdsData: false,
    },
    {
      group,
      kind: 'Gateway',
      references: [
        { path: 'spec.gatewayClassName', kind: 'GatewayClass', group },
        CERTIFICATES,
        { path: 'spec.tls.backend.clientCertificateRef.name', kind: 'Secret', waits: 'exist' },
        ...naming('ConfigMap', ['spec.infrastructure.parametersRef.name', 'spec.**.caCertificateRefs.*.name']),
      ],
      holdsData: false,
    },
    {
      group,
      kind: 'ListenerSet',
      references: [{ path: 'spec.parentRef.name', kind: 'Gateway', group }, CERTIFICATES],
      holdsData: false,
    },
    route('HTTPRoute', FILTERS),
    route('GRPCRoute', FILTERS),
    route('TLSRoute'),
    route('TCPRoute'),
    route('UDPRoute'),
    {
      group,
      kind: 'BackendTLSPolicy',
      references: [
        { path: 'spec.targetRefs.*.name', kind: 'Service' },
        { path: 'spec.validation.caCertificateRefs.*.name', kind: 'ConfigMap' },
      ],
      holdsData: false,
    },
    // It permits references to a Secret, which need not exist.
    {
      group,
      kind: 'ReferenceGrant',
      references: [{ path: 'spec.to.*.name', kind: 'Secret', need: 'optional', waits: 'exist' }],
      holdsData: false,
    },
  ],
};
