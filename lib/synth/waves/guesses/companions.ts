import { append, groupBy, getOrAdd } from '../../../base/collections';
import { isFilledInCluster } from '../../../manifest/catalog';
import { goesLast, isCrd, isCustomResource, isJob } from '../../../manifest/kinds';
import { logicalKey } from '../../../manifest/logical-name';
import { isKind, stringAt } from '../../../manifest/object';
import { containersOf, podSpecsOf } from '../../../manifest/pods';
import { type Reference, referencesOf } from '../../../manifest/references';
import type { Resource } from '../../model';
import { YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, isInTable, namespaceOf, syncWaveOf } from './app-index';
import { covers, READ, type Rights, UPDATE } from './rights';

const CONFIG_PLURALS = new Map([
  ['ConfigMap', 'configmaps'],
  ['Secret', 'secrets'],
]);

/** Objects that a workload seems to use, for one reason. */
interface Use {
  readonly targets: readonly Resource[];
  readonly why: string;
}

/**
 * In one wave, a pod finds whatever it uses without declaring it. A guess that moves the pod to an earlier wave would
 * take that away and hang the install, so the pod brings along what it seems to use in its release.
 */
export class Companions {
  private readonly releases: Map<string, Resource[]>;
  private readonly shared = new Map<string, readonly Resource[]>();
  private readonly usesByText = new Map<Resource, Use[]>();
  private readonly notLater = new Map<readonly Resource[], Map<number, readonly Resource[]>>();
  private readonly writersByWord = new Map<readonly Resource[], Map<string, Resource[]>>();

  public constructor(
    private readonly index: AppIndex,
    private readonly rights: Rights,
    private readonly list: EdgeList,
  ) {
    this.releases = groupBy(index.resources, ({ release }) => release);
  }

  /** For each workload that a guess leads to, those that this adds included. */
  public addEdges(): void {
    const unvisited = new Map(this.index.workloads.map((workload) => [logicalKey(workload.object), workload]));
    const seen = new Set<readonly string[]>();
    // The list grows while it is read.
    for (const { to, guess } of this.list.edges) {
      if (!guess || seen.has(to)) continue;
      seen.add(to);
      for (const key of to) {
        const workload = unvisited.get(key);
        unvisited.delete(key);
        if (workload) this.addEdgesFrom(workload);
      }
    }
  }

  private addEdgesFrom(workload: Resource): void {
    // A Job's text also names what comes after it, such as the Service that it makes a certificate for.
    const yields = isJob(workload.object) ? YIELDS.namesake : YIELDS.companion;
    const uses = [
      ...this.index.textsOf(workload).flatMap((text) => this.namedIn(text)),
      ...this.readThroughApi(workload),
      ...referencesOf(workload.object).flatMap((reference) => this.writersOf(reference, workload)),
      ...this.awaitedJobs(workload),
    ];
    for (const { targets, why } of uses) {
      const movable = this.notAnnotatedLater(targets, syncWaveOf(workload));
      this.list.addWithinRelease(workload, movable, { needs: 'exist', why, yields, guess: true });
    }
  }

  /** The Services, Jobs, custom resources and operators' Services that a command, a variable or a ConfigMap names. */
  private namedIn(text: Resource): Use[] {
    return getOrAdd(this.usesByText, text, () => {
      const { index } = this;
      const namespace = namespaceOf(text.object);
      const named = new Set<Resource>();
      for (const word of index.wordsIn(text)) {
        const [name, hostNamespace] = word.split('.');
        const service = index.service(hostNamespace ?? namespace, name);
        const job = index.catalog.resolve({ group: 'batch', kind: 'Job', namespace, name: word })?.subject;
        const behind = service ? [service, ...index.podsBehind(service)] : index.customResourcesBehind(namespace, word);
        // An operator may not start without the custom resource that holds its settings.
        const namesakes = [...index.named(namespace, word), ...index.named('', word)];
        const settings = namesakes.filter(({ object }) => isCustomResource(object) && !isInTable(object));
        for (const target of [...behind, ...settings]) if (!goesLast(target.object)) named.add(target);
        if (job) named.add(job);
      }
      return [{ targets: [...named], why: 'has a command or a setting that leads to' }];
    });
  }

  /** Operators read their settings through the API, by names that are in their code. */
  private *readThroughApi(workload: Resource): Iterable<Use> {
    const namespace = namespaceOf(workload.object);
    const why = 'may read';
    for (const [kind, plural] of CONFIG_PLURALS) {
      const grants = this.rights.holders('', plural, READ).get(workload) ?? [];
      if (!grants.some((grant) => covers(grant, namespace, ''))) continue;
      const isReadable = ({ object }: Resource): boolean => isKind(object, kind) && namespaceOf(object) === namespace;
      yield { targets: this.inReleaseOf(workload, `${kind} ${namespace}`, isReadable), why };
    }
    const isClass = ({ object }: Resource): boolean => object.kind.endsWith('Class') && !isCustomResource(object);
    yield { targets: this.inReleaseOf(workload, 'classes', isClass), why: 'may use' };
    if (this.rights.holders('apiextensions.k8s.io', 'customresourcedefinitions', READ).has(workload)) {
      yield { targets: this.inReleaseOf(workload, 'CRDs', ({ object }) => isCrd(object)), why };
    }
  }

  /** Who may make or fill a Secret or ConfigMap that the workload reads: those that name it, or else all that may. */
  private writersOf(reference: Reference, workload: Resource): Use[] {
    const { kind, namespace, name, need } = reference;
    const plural = CONFIG_PLURALS.get(kind);
    const provider = this.index.catalog.resolve(reference);
    const isSupplied = provider && !isFilledInCluster(provider.subject.object);
    if (!plural || isSupplied) return [];

    const holders = this.rights.holders('', plural, ['create', ...UPDATE]);
    const mayWrite = (other: Resource): boolean =>
      holders.get(other)?.some((grant) => grant.namespace === '' || grant.namespace === namespace) === true;
    const writers = this.inReleaseOf(workload, `writers ${plural} ${namespace}`, mayWrite);
    const naming = this.byWord(writers).get(name);
    const targets = naming ?? (need === 'optional' ? [] : writers);
    return [{ targets, why: `reads the ${kind} ${name}, which may be written by` }];
  }

  /** An init container such as `wait-for-migrations` does not say which Job it waits for. */
  private awaitedJobs(workload: Resource): Use[] {
    const initContainers = containersOf(podSpecsOf(workload.object)[0].spec, ['initContainers']);
    if (!initContainers.some(({ container }) => stringAt(container, 'name')?.includes('wait'))) return [];
    const targets = this.inReleaseOf(workload, 'Jobs', ({ object }) => isJob(object));
    return [{ targets, why: 'has an init container that may wait for' }];
  }

  private byWord(writers: readonly Resource[]): Map<string, Resource[]> {
    return getOrAdd(this.writersByWord, writers, () => {
      const byWord = new Map<string, Resource[]>();
      for (const writer of writers) {
        const words = new Set(this.index.textsOf(writer).flatMap((text) => [...this.index.wordsIn(text)]));
        for (const word of words) append(byWord, word, writer);
      }
      return byWord;
    });
  }

  /** Workloads that ask with the same `id` share the list. */
  private inReleaseOf({ release }: Resource, id: string, test: (other: Resource) => boolean): readonly Resource[] {
    return getOrAdd(this.shared, `${release} ${id}`, () => (this.releases.get(release) ?? []).filter(test));
  }

  private notAnnotatedLater(targets: readonly Resource[], syncWave: number): readonly Resource[] {
    const bySyncWave = getOrAdd(this.notLater, targets, () => new Map<number, readonly Resource[]>());
    return getOrAdd(bySyncWave, syncWave, () => targets.filter((target) => syncWaveOf(target) <= syncWave));
  }
}
