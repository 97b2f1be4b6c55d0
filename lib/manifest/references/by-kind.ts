import { RBAC_GROUP } from '../kinds';
import { field, type FieldPath, groupOf, listAt, stringAt, typeOf } from '../object';
import { type ReferenceCollector, STORAGE_CLASS } from './collector';

/** The resources whose `resourceNames` in a Role may mean an object of the app. */
const NAMED_RESOURCES = new Map([
  ['configmaps', { group: '', kind: 'ConfigMap' }],
  ['secrets', { group: '', kind: 'Secret' }],
  ['serviceaccounts', { group: '', kind: 'ServiceAccount' }],
  ['services', { group: '', kind: 'Service' }],
  ['jobs', { group: 'batch', kind: 'Job' }],
  ['leases', { group: 'coordination.k8s.io', kind: 'Lease' }],
  ['deployments', { group: 'apps', kind: 'Deployment' }],
  ['statefulsets', { group: 'apps', kind: 'StatefulSet' }],
  ['daemonsets', { group: 'apps', kind: 'DaemonSet' }],
  ['cronjobs', { group: 'batch', kind: 'CronJob' }],
]);
const JOB_NAME_LABELS = ['job-name', 'batch.kubernetes.io/job-name'];

/** The references that a known kind makes outside its pod spec. */
export function addReferencesOfKind(collector: ReferenceCollector): void {
  const { object } = collector;
  switch (typeOf(object)) {
    case 'StatefulSet.apps':
      collector.addAll('Service', 'spec.serviceName');
      collector.addAll('StorageClass', 'spec.volumeClaimTemplates.*.spec.storageClassName', STORAGE_CLASS);
      break;
    case 'PersistentVolumeClaim':
      collector.addAll('PersistentVolume', 'spec.volumeName', { need: 'optional' });
      collector.addAll('StorageClass', 'spec.storageClassName', STORAGE_CLASS);
      break;
    case 'ServiceAccount':
      collector.addAll('Secret', 'imagePullSecrets.*.name');
      break;
    case 'Service':
      addSelectedJob(collector, ['spec', 'selector']);
      break;
    case 'NetworkPolicy.networking.k8s.io':
      addSelectedJob(collector, ['spec', 'podSelector', 'matchLabels']);
      break;
    case 'Ingress.networking.k8s.io':
      collector.addAll('Service', 'spec.defaultBackend.service.name');
      collector.addAll('Service', 'spec.rules.*.http.paths.*.backend.service.name');
      // cert-manager makes this Secret from the Ingress itself.
      collector.addAll('Secret', 'spec.tls.*.secretName', { need: 'optional' });
      collector.addAll('IngressClass', 'spec.ingressClassName', { group: 'networking.k8s.io', need: 'optional' });
      break;
    case 'HorizontalPodAutoscaler.autoscaling':
      addScaleTarget(collector);
      break;
    case `RoleBinding.${RBAC_GROUP}`:
    case `ClusterRoleBinding.${RBAC_GROUP}`:
      addRoleAndSubjects(collector);
      break;
    case `Role.${RBAC_GROUP}`:
    case `ClusterRole.${RBAC_GROUP}`:
      addResourceNames(collector);
      break;
    case 'MutatingWebhookConfiguration.admissionregistration.k8s.io':
    case 'ValidatingWebhookConfiguration.admissionregistration.k8s.io':
      for (const path of collector.pathsMatching(['webhooks', '*', 'clientConfig', 'service'])) {
        collector.addNamespaced('Service', path);
      }
      break;
    case 'APIService.apiregistration.k8s.io':
      collector.addNamespaced('Service', ['spec', 'service']);
      break;
  }
}

function addSelectedJob(collector: ReferenceCollector, labelsPath: FieldPath): void {
  for (const label of JOB_NAME_LABELS) collector.add('Job', [...labelsPath, label], { group: 'batch', need: 'named' });
}

function addScaleTarget(collector: ReferenceCollector): void {
  const target = field(collector.object, 'spec', 'scaleTargetRef');
  const kind = stringAt(target, 'kind') ?? 'Deployment';
  const group = groupOf(stringAt(target, 'apiVersion') ?? 'apps/v1');
  collector.add(kind, ['spec', 'scaleTargetRef', 'name'], { group });
}

function addRoleAndSubjects(collector: ReferenceCollector): void {
  const { object } = collector;
  collector.add(stringAt(object, 'roleRef', 'kind') ?? 'Role', ['roleRef', 'name'], { group: RBAC_GROUP });
  for (const path of collector.pathsMatching(['subjects', '*'])) {
    if (field(object, ...path, 'kind') === 'ServiceAccount') collector.addNamespaced('ServiceAccount', path, 'subject');
  }
}

function addResourceNames(collector: ReferenceCollector): void {
  for (const path of collector.pathsMatching(['rules', '*', 'resourceNames', '*'])) {
    const rulePath = path.slice(0, 2);
    for (const resource of listAt(collector.object, ...rulePath, 'resources')) {
      const [withoutSubresource] = String(resource).split('/');
      const named = NAMED_RESOURCES.get(withoutSubresource);
      if (named) collector.add(named.kind, path, { group: named.group, need: 'named' });
    }
  }
}
