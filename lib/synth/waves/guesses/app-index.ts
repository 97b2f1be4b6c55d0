import { append, groupBy, getOrAdd } from '../../../base/collections';
import { annotation, ARGO } from '../../../manifest/annotations';
import type { Catalog } from '../../../manifest/catalog';
import { isCustomResource, isJob } from '../../../manifest/kinds';
import { logicalName } from '../../../manifest/logical-name';
import { hostsIn, namesIn, passagesOf } from '../../../manifest/mentions';
import { fieldsAt, type Identity, isKind, type KubeObject, stringAt } from '../../../manifest/object';
import { podSpecsOf, selects, startsPods } from '../../../manifest/pods';
import { factsOf } from '../../../manifest/projects/table';
import { referencesOf } from '../../../manifest/references';
import type { Resource } from '../../model';
import { labelIndexKeys, podSelectorOf } from '../pod-needs';

const MAX_NAME = 253;
/** A name that more objects than this have, across all namespaces, identifies none of them. */
export const MAX_NAMESAKES = 50;

/** The look-ups that guesses share. Each list that it returns is the same array every time. */
export class AppIndex {
  /** The objects of Kubernetes' own kinds that start pods. */
  public readonly workloads: readonly Resource[];
  private readonly byName: Map<string, Resource[]>;
  private readonly byScopedName: Map<string, Resource[]>;
  private readonly workloadsByLabel = new Map<string, Resource[]>();
  private readonly workloadsBySelector = new Map<string, Resource[]>();
  private readonly wordsByObject = new Map<KubeObject, ReadonlySet<string>>();
  private readonly readers = new Map<Resource, Resource[]>();

  public constructor(
    public readonly resources: readonly Resource[],
    public readonly catalog: Catalog<Resource>,
  ) {
    this.byName = groupBy(resources, ({ object }) => logicalName(object));
    this.byScopedName = groupBy(resources, ({ object }) => `${namespaceOf(object)}/${logicalName(object)}`);
    this.workloads = resources.filter(({ object }) => !isCustomResource(object) && startsPods(object));
    for (const workload of this.workloads) {
      const { object } = workload;
      for (const key of labelIndexKeys(namespaceOf(object), podSpecsOf(object)[0].labels)) {
        append(this.workloadsByLabel, key, workload);
      }
      for (const reference of referencesOf(object)) {
        const provider = catalog.resolve(reference);
        if (provider?.needs === 'exist') append(this.readers, provider.subject, workload);
      }
    }
  }

  /** The objects of one name in a namespace, or with `''` the cluster-wide ones. */
  public named(namespace: string, name: string): readonly Resource[] {
    return this.byScopedName.get(`${namespace}/${name}`) ?? [];
  }

  public namedAnywhere(name: string): readonly Resource[] {
    return this.byName.get(name) ?? [];
  }

  /** The object itself, or where the app lacks it, the only one of its kind and name in a release. */
  public resolveLoosely(identity: Identity, release: string): Resource | undefined {
    const exact = this.catalog.resolve(identity)?.subject;
    const namesakes = this.namedAnywhere(identity.name);
    if (exact || namesakes.length > MAX_NAMESAKES) return exact;
    const found = namesakes.filter((other) => other.release === release && other.object.kind === identity.kind);
    return found.length === 1 ? found[0] : undefined;
  }

  public service(namespace: string, name: string): Resource | undefined {
    return this.named(namespace, name).find(({ object }) => isKind(object, 'Service'));
  }

  /** Operators name what they make after their resource: `db-rw` and `db-app` come from `db`. */
  public customResourcesBehind(namespace: string, name: string): Resource[] {
    for (let end = name.lastIndexOf('-', MAX_NAME); end > 0; end = name.lastIndexOf('-', end - 1)) {
      const found = this.named(namespace, name.slice(0, end)).filter(({ object }) => isCustomResource(object));
      if (found.length > 0) return found;
    }
    return [];
  }

  /** The workloads that answer for a Service. A Job does not, even if its pods have the labels. */
  public podsBehind({ object }: Resource): readonly Resource[] {
    const selector = podSelectorOf(object);
    if (!selector) return [];
    const keys = labelIndexKeys(namespaceOf(object), fieldsAt(selector, 'matchLabels'));
    return getOrAdd(this.workloadsBySelector, keys.join('\n'), () => {
      const perLabel = keys.map((key) => this.workloadsByLabel.get(key) ?? []);
      const [fewest] = perLabel.sort((a, b) => a.length - b.length);
      return fewest.filter((other) => !isJob(other.object) && selects(selector, podSpecsOf(other.object)[0].labels));
    });
  }

  /** The workloads that refer to an object, such as those that mount a Secret or a PersistentVolumeClaim. */
  public readersOf(resource: Resource): readonly Resource[] {
    return this.readers.get(resource) ?? [];
  }

  /** A workload, and the ConfigMaps that it reads: where its settings and scripts are. */
  public textsOf(workload: Resource): Resource[] {
    const configs = referencesOf(workload.object).filter(({ kind }) => kind === 'ConfigMap');
    return [workload, ...new Set(configs.flatMap((reference) => this.catalog.resolve(reference)?.subject ?? []))];
  }

  /** The words of an object's commands, variables or data that could be a name or a host. */
  public wordsIn({ object }: Resource): ReadonlySet<string> {
    return getOrAdd(this.wordsByObject, object, () => {
      const words = passagesOf(object).flatMap(({ text }) => namesIn(text));
      return new Set([...words, ...hostsIn(object)]);
    });
  }

  public mentions(workload: Resource, name: string): boolean {
    return this.textsOf(workload).some((text) => this.wordsIn(text).has(name));
  }

  /** The name of an object's kind in Roles and webhook rules. Without its CRD, it is formed as Kubernetes' own are. */
  public pluralOf(object: KubeObject): string {
    const declared = stringAt(this.catalog.crdOf(object)?.object, 'spec', 'names', 'plural');
    if (declared) return declared;
    const singular = object.kind.toLowerCase();
    if (singular === 'endpoints') return singular;
    if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
    return /(s|x|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
  }
}

export function namespaceOf(object: KubeObject): string {
  return object.metadata.namespace ?? '';
}

/** Whether the table says what objects of this kind refer to. */
export function isInTable(object: KubeObject): boolean {
  return factsOf(object)?.references !== undefined;
}

/** Whether the user's `sync-wave` annotations, or a chart's hooks, put the first object after the second. */
export function isAnnotatedLater(first: Resource, second: Resource): boolean {
  return syncWaveOf(first) > syncWaveOf(second);
}

export function syncWaveOf({ object }: Resource): number {
  return Number(annotation(object, ARGO.wave)) || 0;
}
