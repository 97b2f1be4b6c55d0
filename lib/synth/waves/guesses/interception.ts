import { append, getOrAdd } from '../../../base/collections';
import { type Fields, fieldsAt, groupOf, isKind, listAt, stringAt } from '../../../manifest/object';
import { podSpecsOf, selects, startsPods } from '../../../manifest/pods';
import type { Resource } from '../../model';
import { type AppIndex, namespaceOf } from './app-index';

const NAME_LABEL = 'kubernetes.io/metadata.name';
const WRITES = new Set<unknown>(['*', 'CREATE', 'UPDATE']);

/** What the API server is asked to store because of one object: the object itself, or its pods. */
interface Request {
  readonly resource: Resource;
  readonly labels: Fields;
}

/** The requests for one kind, by namespace. A Namespace is under its own name, since selectors treat it so. */
interface RequestsOfKind {
  readonly group: string;
  readonly plural: string;
  readonly isNamespaced: boolean;
  readonly byNamespace: Map<string, Request[]>;
}

/** Finds the objects that an admission webhook is called for. Its `matchConditions` are taken to hold. */
export class Interception {
  private readonly kinds = new Map<string, RequestsOfKind>();
  private readonly answers = new Map<string, Resource[]>();

  public constructor(
    resources: readonly Resource[],
    private readonly index: AppIndex,
  ) {
    for (const resource of resources) {
      const { object } = resource;
      const labels = fieldsAt(object, 'metadata', 'labels');
      this.add(groupOf(object.apiVersion), index.pluralOf(object), { resource, labels });
      if (!startsPods(object)) continue;
      for (const pod of podSpecsOf(object)) this.add('', 'pods', { resource, labels: pod.labels });
    }
  }

  /** Webhooks with the same rules and selectors get the same array. */
  public of(webhook: unknown): readonly Resource[] {
    const rules = listAt(webhook, 'rules').filter((rule) => listAt(rule, 'operations').some((op) => WRITES.has(op)));
    const namespaceSelector = fieldsAt(webhook, 'namespaceSelector');
    const objectSelector = fieldsAt(webhook, 'objectSelector');
    return getOrAdd(this.answers, JSON.stringify([rules, namespaceSelector, objectSelector]), () => {
      const intercepted = new Set<Resource>();
      for (const kind of this.kinds.values()) {
        if (!rules.some((rule) => matchesRule(rule, kind))) continue;
        for (const [namespace, requests] of kind.byNamespace) {
          if (namespace !== '' && !this.maySelect(namespaceSelector, namespace)) continue;
          for (const { resource, labels } of requests) if (selects(objectSelector, labels)) intercepted.add(resource);
        }
      }
      return [...intercepted];
    });
  }

  private add(group: string, plural: string, request: Request): void {
    const { object } = request.resource;
    const isNamespaced = namespaceOf(object) !== '';
    const kind = getOrAdd(this.kinds, `${group}/${plural}`, () => ({
      group,
      plural,
      isNamespaced,
      byNamespace: new Map(),
    }));
    append(kind.byNamespace, isKind(object, 'Namespace') ? object.metadata.name : namespaceOf(object), request);
  }

  /** Of a Namespace outside the app only the name is known, and it may have any other label. */
  private maySelect(selector: Fields, name: string): boolean {
    const declared = this.index.catalog.resolve({ group: '', kind: 'Namespace', namespace: '', name })?.subject;
    const labels = { ...fieldsAt(declared?.object, 'metadata', 'labels'), [NAME_LABEL]: name };
    if (declared) return selects(selector, labels);
    const wanted = stringAt(selector, 'matchLabels', NAME_LABEL) ?? name;
    const matchExpressions = listAt(selector, 'matchExpressions').filter(
      (item) => stringAt(item, 'key') === NAME_LABEL,
    );
    return wanted === name && selects({ matchExpressions }, labels);
  }
}

function matchesRule(rule: unknown, { group, plural, isNamespaced }: RequestsOfKind): boolean {
  const otherScope = isNamespaced ? 'Cluster' : 'Namespaced';
  if (stringAt(rule, 'scope') === otherScope) return false;
  const hasGroup = listAt(rule, 'apiGroups').some((item) => item === '*' || item === group);
  // `pods/*` covers the pods themselves too.
  const patterns: unknown[] = ['*', '*/*', plural, `${plural}/*`];
  return hasGroup && listAt(rule, 'resources').some((item) => patterns.includes(item));
}
