import type { Construct } from 'constructs';
import { type Release } from '../../../lib';
import { job, object } from '../../support/objects';
import { newShop } from '../../support/synth';

export const RBAC = 'rbac.authorization.k8s.io/v1';
export const ALL = ['get', 'list', 'watch', 'update'];
export const WEBHOOKS = {
  apiGroups: ['admissionregistration.k8s.io'],
  resources: ['validatingwebhookconfigurations'],
  verbs: ['get', 'update'],
};

export const widget = (scope: Construct, name: string, spec: object = {}) =>
  object(scope, 'example.com/v1', 'Widget', name, { spec });
export const service = (scope: Construct, name: string) =>
  object(scope, 'v1', 'Service', name, { spec: { selector: { app: name } } });
export const inSyncWave = (construct, wave: number) => {
  construct.metadata.addAnnotation('argocd.argoproj.io/sync-wave', String(wave));
  return construct;
};
export const command = (...args: string[]) => ({ containers: [{ name: 'main', image: 'app:1', args }] });

/** Pod fields for a ServiceAccount with these rules. */
export function account(scope: Release, name: string, rules: object[], binding = 'ClusterRoleBinding') {
  object(scope, 'v1', 'ServiceAccount', name);
  object(scope, RBAC, 'ClusterRole', name, { rules });
  object(scope, RBAC, binding, name, {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: scope.namespace }],
  });
  return { serviceAccountName: name };
}

export function onWidgets(verbs = ALL, resources = ['widgets'], apiGroups = ['example.com']) {
  return { apiGroups, resources, verbs };
}

/** A shop whose Widget `early` is needed a wave before the last. */
export function withEarlyWidget(spec: object = {}) {
  const { app, shop } = newShop();
  const early = widget(shop, 'early', spec);
  const last = job(shop, 'last');
  last.addDependency(early);
  return { app, shop, early, last };
}

export function reasonsOf(app) {
  return app.preview().synthesis.releases.flatMap((release) => [...release.reasons, ...release.outsideReasons]);
}

export function waitsOf(app, name: string) {
  const release = app.preview().synthesis.releases.find((other) => other.name === name);
  return release.waves.flatMap(({ waitsFor }) => waitsFor.map((wait) => wait.release));
}
