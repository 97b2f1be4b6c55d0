import { groupBy, getOrAdd } from '../../../base/collections';
import { isCrd, isCustomResource, isJob } from '../../../manifest/kinds';
import { field, fieldsAt, groupOf, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import type { Resource } from '../../model';
import { type Cause, YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, isAnnotatedLater } from './app-index';
import { Interception } from './interception';
import { covers, type Grant, READ, type Rights, UPDATE } from './rights';

const WEBHOOK_KINDS = ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration', 'APIService'];

/** The objects through which the API server calls pods. A CRD may too, but is needed whether or not they run. */
export function isWebhookObject(object: KubeObject): boolean {
  return WEBHOOK_KINDS.includes(object.kind) && !isCustomResource(object);
}

function likely(why: string): Cause {
  return { needs: 'exist', why, yields: YIELDS.likely, guess: true };
}

/** Puts each admission webhook, APIService and conversion webhook after its pods, and before what goes through it. */
export class Webhooks {
  /** By the objects that they intercept. */
  private readonly configurations = new Map<readonly Resource[], Set<Resource>>();
  /** For each configuration, the workloads that make it work. */
  private readonly parts = new Map<Resource, readonly Resource[]>();
  private readonly writersByRelease = new Map<string, Map<string, Resource[]>>();
  /** The workloads that serve or name some configuration, and so are taken to write no other. */
  private specialists?: ReadonlySet<Resource>;
  private interception?: Interception;

  /** `dependents` are the objects that may wait for a webhook. */
  public constructor(
    private readonly dependents: readonly Resource[],
    private readonly index: AppIndex,
    private readonly rights: Rights,
    private readonly list: EdgeList,
  ) {}

  public addEdges(custom: readonly Resource[]): void {
    const customByGroup = groupBy(custom, ({ object }) => groupOf(object.apiVersion));
    const customByCrd = groupBy(custom, ({ object }) => this.index.catalog.crdOf(object));
    for (const resource of this.index.resources) {
      const { object } = resource;
      if (isCrd(object)) this.addConversion(resource, customByCrd.get(resource) ?? []);
      if (!isWebhookObject(object)) continue;
      this.addKeepers(resource);
      if (object.kind !== 'APIService') this.addAdmission(resource);
      else this.addApiService(resource, customByGroup.get(stringAt(object, 'spec', 'group') ?? '') ?? []);
    }

    for (const [intercepted, configurations] of this.configurations) {
      const parts = new Set([...configurations].flatMap((configuration) => this.parts.get(configuration) ?? []));
      const sources = intercepted.filter((resource) => !parts.has(resource));
      const why = 'is intercepted by';
      this.list.add(sources, [...configurations], { needs: 'ready', why, yields: YIELDS.intercepted, guess: true });
    }
  }

  private addAdmission(configuration: Resource): void {
    const { object } = configuration;
    // Nothing fails while such a webhook is down, and nothing is stored differently.
    const isAdvisory = (webhook: unknown): boolean =>
      object.kind === 'ValidatingWebhookConfiguration' && field(webhook, 'failurePolicy') === 'Ignore';

    const awaitedServices = new Set<Resource>();
    let interceptsAnything = false;
    for (const webhook of listAt(object, 'webhooks')) {
      const service = this.serviceAt(field(webhook, 'clientConfig', 'service'), configuration);
      // With pods that the app does not show, an earlier configuration could shut out whatever makes them.
      if (!service || isAdvisory(webhook) || this.index.podsBehind(service).length === 0) continue;
      awaitedServices.add(service);
      this.interception ??= new Interception(this.admitted(), this.index);
      const intercepted = this.interception.of(webhook);
      if (intercepted.length === 0) continue;
      interceptsAnything = true;
      getOrAdd(this.configurations, intercepted, () => new Set()).add(configuration);
    }
    if (awaitedServices.size > 0) this.addParts(configuration, [...awaitedServices], interceptsAnything);
  }

  /** The API server calls no webhook for a webhook's configuration. */
  private admitted(): Resource[] {
    return this.dependents.filter(({ object }) => !object.kind.endsWith('WebhookConfiguration'));
  }

  private addApiService(apiService: Resource, served: readonly Resource[]): void {
    const service = this.serviceAt(field(apiService.object, 'spec', 'service'), apiService);
    if (!service) return;
    // Both engines wait until an APIService is available, so its parts must work even if nothing calls it.
    this.addParts(apiService, [service], true);
    const why = 'has a kind that is served through';
    this.list.add(served, [apiService], { needs: 'ready', why, yields: YIELDS.backend, guess: true });
  }

  /** The CRD itself stays ahead of the pods, which watch its kind. */
  private addConversion(crd: Resource, converted: readonly Resource[]): void {
    const reference = field(crd.object, 'spec', 'conversion', 'webhook', 'clientConfig', 'service');
    const service = converted.length > 0 ? this.serviceAt(reference, crd) : undefined;
    if (!service) return;
    const why = 'has a kind that is converted by';
    this.list.add(converted, this.index.podsBehind(service), {
      needs: 'ready',
      why,
      yields: YIELDS.backend,
      guess: true,
    });
    const writers = this.writersOf(crd, service.release).filter((writer) => !isAnnotatedLater(service, writer));
    this.list.add(converted, writers, likely('has a conversion webhook whose caBundle may be set by'));
  }

  /** What a configuration needs. `isInUse` lets it bring along parts that hooks or annotations put after it. */
  private addParts(configuration: Resource, services: readonly Resource[], isInUse: boolean): void {
    const { list } = this;
    const mayMove = (part: Resource): boolean => isInUse || !isAnnotatedLater(part, configuration);
    const pods = this.podsBehind(services);
    const injectors = this.injectorsOf(configuration, services);
    list.add([configuration], pods.filter(mayMove), {
      needs: 'ready',
      why: 'calls',
      yields: YIELDS.backend,
      guess: true,
    });
    list.add([configuration], injectors.filter(mayMove), likely('may get its caBundle from'));
    list.add([configuration], this.namedInAnnotations(configuration), likely('has an annotation that names'));
    this.parts.set(configuration, [...pods, ...injectors]);
  }

  /** A pod or a Job that looks after a configuration often fails until that exists, and so comes no earlier. */
  private addKeepers(configuration: Resource): void {
    const services = this.servicesOf(configuration);
    const mayAccess = (pod: Resource): boolean => this.grantsOn(configuration, pod, [...READ, ...UPDATE]).length > 0;
    const injectors = this.injectorsOf(configuration, services);
    const keepers = new Set([
      ...this.podsBehind(services).filter(mayAccess),
      ...injectors.filter((injector) => this.isAbout(injector, configuration, services)),
    ]);
    const why = 'may not turn ready without';
    this.list.add([...keepers], [configuration], likely(why));
    // The rest may have its name in their code, or may serve any configuration that turns up.
    const others = injectors.filter((injector) => !keepers.has(injector));
    this.list.add(others, [configuration], { needs: 'exist', why, yields: YIELDS.namesake, guess: true });
  }

  /** The workloads of a configuration's release that seem to write its caBundle. */
  private injectorsOf(configuration: Resource, services: readonly Resource[]): Resource[] {
    this.specialists ??= this.findSpecialists();
    const { specialists } = this;
    return this.writersOf(configuration, configuration.release).filter((writer) => {
      // A Job that runs before the configuration exists, such as the one that makes its certificate, does not patch it.
      if (isJob(writer.object) && isAnnotatedLater(configuration, writer)) return false;
      if (this.isAbout(writer, configuration, services)) return true;
      const isByKind = this.grantsOn(configuration, writer, UPDATE).some(({ isBlanket }) => !isBlanket);
      return isByKind && !specialists.has(writer);
    });
  }

  private findSpecialists(): Set<Resource> {
    const specialists = new Set<Resource>();
    for (const configuration of this.index.resources.filter(({ object }) => isWebhookObject(object))) {
      const services = this.servicesOf(configuration);
      for (const pod of this.podsBehind(services)) specialists.add(pod);
      for (const writer of this.writersOf(configuration, configuration.release)) {
        if (this.isAbout(writer, configuration, services)) specialists.add(writer);
      }
    }
    return specialists;
  }

  private servicesOf(configuration: Resource): Resource[] {
    const { object } = configuration;
    const ofWebhooks = listAt(object, 'webhooks').map((webhook) => field(webhook, 'clientConfig', 'service'));
    const references = [...ofWebhooks, field(object, 'spec', 'service')];
    return [...new Set(references.flatMap((reference) => this.serviceAt(reference, configuration) ?? []))];
  }

  /** Whether a workload's Roles, command or settings name the configuration or one of its Services. */
  private isAbout(workload: Resource, configuration: Resource, services: readonly Resource[]): boolean {
    if (this.grantsOn(configuration, workload, UPDATE).some(({ names }) => names.length > 0)) return true;
    return [configuration, ...services].some(({ object }) => this.index.mentions(workload, object.metadata.name));
  }

  private podsBehind(services: readonly Resource[]): readonly Resource[] {
    return [...new Set(services.flatMap((service) => this.index.podsBehind(service)))];
  }

  /** Such as `cert-manager.io/inject-ca-from: namespace/name`. */
  private namedInAnnotations({ object }: Resource): Resource[] {
    const values = Object.values(fieldsAt(object, 'metadata', 'annotations'));
    const named = values.flatMap((value) => {
      const [namespace, name] = String(value).split('/');
      return name === undefined ? [] : this.index.named(namespace, name);
    });
    return named.filter((other) => isCustomResource(other.object) || other.object.kind === 'Secret');
  }

  private serviceAt(reference: unknown, { release }: Resource): Resource | undefined {
    const name = stringAt(reference, 'name');
    const namespace = stringAt(reference, 'namespace') ?? '';
    if (name === undefined) return undefined;
    return this.index.resolveLoosely({ group: '', kind: 'Service', namespace, name }, release);
  }

  /** The workloads of a release that may change an object, as one that injects a caBundle must. */
  private writersOf(target: Resource, release: string): Resource[] {
    const { object } = target;
    const byRelease = getOrAdd(this.writersByRelease, object.kind, () => {
      const holders = this.rights.holders(groupOf(object.apiVersion), this.index.pluralOf(object), UPDATE);
      return groupBy(holders.keys(), (workload) => workload.release);
    });
    return (byRelease.get(release) ?? []).filter((workload) => this.grantsOn(target, workload, UPDATE).length > 0);
  }

  private grantsOn({ object }: Resource, workload: Resource, verbs: readonly string[]): Grant[] {
    const grants = this.rights.holders(groupOf(object.apiVersion), this.index.pluralOf(object), verbs).get(workload);
    return (grants ?? []).filter((grant) => covers(grant, '', object.metadata.name));
  }
}
