import { ApiObject } from 'cdk8s';
import type { Construct } from 'constructs';

/** A Deployment of ordinary size, as a plain ApiObject, so that stock cdk8s and we are given the same. */
export function deployment(scope: Construct, name: string, version: string, config?: string): ApiObject {
  return new ApiObject(scope, name, {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, labels: { app: name } },
    spec: {
      replicas: 2,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: {
          containers: [
            {
              name: 'main',
              image: `registry.example.com/app:${version}`,
              ports: [{ name: 'http', containerPort: 8080 }],
              env: [{ name: 'MODE', value: 'production' }],
              envFrom: config === undefined ? undefined : [{ configMapRef: { name: config } }],
              resources: { requests: { cpu: '100m', memory: '128Mi' } },
            },
          ],
        },
      },
    },
  });
}

/** A NetworkPolicy that selects every pod of its namespace. */
export function policyForAll(scope: Construct, name: string): ApiObject {
  return new ApiObject(scope, name, {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name },
    spec: { podSelector: {}, ingress: [{ from: [{ podSelector: { matchLabels: { client: name } } }] }] },
  });
}

/** A RoleBinding of the ServiceAccount that pods run as when they name none. */
export function defaultAccountBinding(scope: Construct, name: string): ApiObject {
  return new ApiObject(scope, name, {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
    subjects: [{ kind: 'ServiceAccount', name: 'default' }],
  });
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
