import { isCustomResource } from './kinds';
import { field, type FieldPath, type Fields, fieldsAt, isFields, type KubeObject, listAt } from './object';

export interface PodSpecAt {
  /** The pod spec itself, not a copy. */
  readonly spec: Fields;
  /** Where it is in the object, such as `['spec', 'template', 'spec']`. */
  readonly path: FieldPath;
  /** The labels that its pods carry. */
  readonly labels: Fields;
}

const TEMPLATE = ['spec', 'template', 'spec'];
const POD_SPEC_PATHS = new Map<string, FieldPath>([
  ['Pod', ['spec']],
  ['PodTemplate', ['template', 'spec']],
  ['CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job'].map(
    (kind) => [kind, TEMPLATE] as const,
  ),
]);

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;
/** The name of one of the three lists of containers in a pod spec. */
export type ContainerList = (typeof CONTAINER_LISTS)[number];

export interface ContainerAt {
  /** The container itself, not a copy. */
  readonly container: Fields;
  /** From the pod spec, such as `['initContainers', 0]`. */
  readonly path: readonly [list: ContainerList, index: number];
}

/** The containers of a pod spec, in the order in which they start. `lists` narrows them, as to init containers. */
export function containersOf(podSpec: unknown, lists: readonly ContainerList[] = CONTAINER_LISTS): ContainerAt[] {
  const found: ContainerAt[] = [];
  for (const list of lists) {
    for (const [index, container] of listAt(podSpec, list).entries()) {
      if (isFields(container)) found.push({ container, path: [list, index] });
    }
  }
  return found;
}

/** Every pod spec in an object. In a custom resource that is any part with a list of containers. */
export function podSpecsOf(object: KubeObject): PodSpecAt[] {
  return podSpecPaths(object).map((path) => ({
    path,
    spec: fieldsAt(object, ...path),
    labels: fieldsAt(object, ...path.slice(0, -1), 'metadata', 'labels'),
  }));
}

function podSpecPaths(object: KubeObject): FieldPath[] {
  if (isCustomResource(object)) return findPodSpecs(object.spec, ['spec']);
  const path = POD_SPEC_PATHS.get(object.kind);
  return path ? [path] : [];
}

function findPodSpecs(value: unknown, path: FieldPath): FieldPath[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => findPodSpecs(item, [...path, index]));
  if (!isFields(value)) return [];
  if (listAt(value, 'containers').some(isFields)) return [path];
  return Object.entries(value).flatMap(([key, child]) => findPodSpecs(child, [...path, key]));
}

/** Whether applying the object starts a pod at once. Only such a pod can make a claim bind. */
export function startsPods(object: KubeObject): boolean {
  if (['CronJob', 'PodTemplate', 'ScaledJob', 'CronWorkflow', 'WorkflowTemplate'].includes(object.kind)) return false;
  if (field(object, 'spec', 'replicas') === 0 || field(object, 'spec', 'parallelism') === 0) return false;
  return field(object, 'spec', 'suspend') !== true && podSpecsOf(object).length > 0;
}

/** Whether a LabelSelector matches these labels. An empty one matches all. */
export function selects(selector: unknown, labels: Fields): boolean {
  const matchLabels = Object.entries(fieldsAt(selector, 'matchLabels'));
  if (!matchLabels.every(([key, value]) => field(labels, key) === value)) return false;
  return listAt(selector, 'matchExpressions').every((expression) => matchesExpression(expression, labels));
}

function matchesExpression(expression: unknown, labels: Fields): boolean {
  const value = field(labels, String(field(expression, 'key')));
  const isListed = listAt(expression, 'values').includes(value);
  switch (field(expression, 'operator')) {
    case 'In':
      return isListed;
    case 'NotIn':
      return !isListed;
    case 'Exists':
      return value !== undefined;
    default:
      return value === undefined;
  }
}
