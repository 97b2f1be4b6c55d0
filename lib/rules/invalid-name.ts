import { isCustomResource, RBAC_GROUP } from '../manifest/kinds';
import {
  DATA_KEY,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  LABEL_KEY,
  LABEL_VALUE,
  nameFault,
  type NameFormat,
  PATH_SEGMENT,
  SERVICE_NAME,
} from '../manifest/names';
import {
  describe,
  field,
  type FieldPath,
  fieldsAt,
  groupOf,
  isKind,
  type KubeObject,
  listAt,
} from '../manifest/object';
import { containersOf, podSpecsOf } from '../manifest/pods';
import type { Finding, Rule, Subject } from './rule';

const FORMATS = new Map<string, NameFormat>([
  ['Namespace', DNS_LABEL],
  ['Service', SERVICE_NAME],
  ['APIService', PATH_SEGMENT],
  ['Job', { ...DNS_SUBDOMAIN, max: 63 }],
  // Their controllers add 11 characters to make a Job's name or a pod's label.
  ['CronJob', { ...DNS_SUBDOMAIN, max: 52 }],
  ['StatefulSet', { ...DNS_LABEL, max: 52 }],
]);

/** A volume or a container, and its path from the pod spec. */
interface Named {
  readonly value: unknown;
  readonly path: FieldPath;
}

function formatOf(object: KubeObject): NameFormat {
  if (groupOf(object.apiVersion) === RBAC_GROUP) return PATH_SEGMENT;
  return (isCustomResource(object) ? undefined : FORMATS.get(object.kind)) ?? DNS_SUBDOMAIN;
}

function faults<S extends Subject>(subject: S, closed: boolean): Finding<S>[] {
  const { object } = subject;
  const found: Finding<S>[] = [];
  const test = (what: string, name: unknown, format: NameFormat, path: FieldPath): void => {
    // Synth turns Flux's substitution off; other manifests may count on it.
    if (!closed && typeof name === 'string' && name.includes('${')) return;
    const fault = nameFault(name, format);
    if (fault)
      found.push({ subject, path, message: `${describe(object)}: the ${what} ${fault.message}`, fix: fault.fix });
  };
  const testLabels = (values: object, path: FieldPath): void =>
    Object.entries(values).forEach(([key, value]) => {
      test('label key', key, LABEL_KEY, path);
      test(`value of the label ${key}`, value ?? '', LABEL_VALUE, [...path, key]);
    });

  if (object.metadata.generateName !== undefined) {
    found.push({
      subject,
      path: ['metadata', 'generateName'],
      message: `${describe(object)} uses generateName, which no GitOps engine can apply twice`,
      fix: 'give it a name; a Job gets a hash of its spec by itself',
    });
  } else {
    test('name', object.metadata.name, formatOf(object), ['metadata', 'name']);
  }
  if (object.metadata.namespace) test('namespace', object.metadata.namespace, DNS_LABEL, ['metadata', 'namespace']);
  testLabels(fieldsAt(object.metadata, 'labels'), ['metadata', 'labels']);
  if (isKind(object, 'ConfigMap') || isKind(object, 'Secret')) {
    for (const section of ['data', 'binaryData', 'stringData']) {
      for (const key of Object.keys(fieldsAt(object, section))) test('key', key, DATA_KEY, [section, key]);
    }
  }
  if (isCustomResource(object)) return found;

  const testUnique = (what: string, items: readonly Named[], podPath: FieldPath): void => {
    const seen = new Set<unknown>();
    for (const item of items) {
      const name = field(item.value, 'name') ?? '';
      const path = [...podPath, ...item.path, 'name'];
      test(what, name, DNS_LABEL, path);
      if (seen.has(name)) {
        const message = `${describe(object)}: the ${what} "${name}" is used twice`;
        found.push({ subject, path, message, fix: 'rename one' });
      }
      seen.add(name);
    }
  };
  for (const pod of podSpecsOf(object)) {
    if (object.kind !== 'Pod') testLabels(pod.labels, [...pod.path.slice(0, -1), 'metadata', 'labels']);
    const volumes = listAt(pod.spec, 'volumes').map((value, index) => ({ value, path: ['volumes', index] }));
    const containers = containersOf(pod.spec).map(({ container, path }) => ({ value: container, path }));
    testUnique('volume name', volumes, pod.path);
    testUnique('container name', containers, pod.path);
  }
  return found;
}

export const invalidName: Rule = {
  id: 'invalid-name',
  summary: 'An invalid or overlong name, label, data key, volume name or container name, or `generateName`.',
  perObject: true,
  check: ({ subjects, closed }) => subjects.flatMap((subject) => faults(subject, closed)),
};
