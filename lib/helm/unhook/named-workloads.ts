import { append, getOrAdd } from '../../base/collections';
import { Catalog } from '../../manifest/catalog';
import { parseImage } from '../../manifest/image';
import { isCustomResource, isJob } from '../../manifest/kinds';
import { type Passage, passagesOf, passagesOfSecret } from '../../manifest/mentions';
import { fieldsAt, isKind, type KubeObject, stringAt } from '../../manifest/object';
import { containersOf, podSpecsOf, selects, startsPods } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import type { Item } from './model';

/** `postgres://`, `user@`, `-h `, `DB_HOST=` or `"servers": "a:1,`. */
const BEFORE_HOST =
  /(?:\/\/|@|@tcp\(|\s-h ?|(?:host|hostname|addr|address|server|url|uri|endpoint|dsn|broker|seed|peer|contact[_-]?point)s?["']?[=: ][\s"'[]*(?:[\w.:-]+,)*)$/i;
/** `:5432`, or the port that follows a host in `nc -z db 5432`. */
const AFTER_HOST = /^[: ]\d{2,5}(?![\w.])/;
/** What follows the user's name in a URL. */
const AFTER_USER = /^(?::[^\s@/]*)?@/;
/** A path, `DB_NAME=` or `--namespace `: a database, a user and a namespace are often called after the app. */
const BEFORE_OTHER_NAME = /(?:\/|(?:name|user|database|db|instance|release|namespace|\s-[ndU])["']?[=: ][\s"']*)$/i;
const CONTEXT_LENGTH = 160;

interface Host {
  /** The Service's name. */
  readonly name: string;
  /** The text around it says that it is a host. Otherwise it is only a word. */
  readonly isCertain: boolean;
}

/** Finds the workloads that an object connects to: those behind the Services that its text or its config names. */
export class NamedWorkloads {
  private readonly catalog: Catalog<Item>;
  private readonly byService: ReadonlyMap<string, readonly Item[]>;
  private readonly hostsByPassage = new Map<KubeObject, { key: string; hosts: Host[] }[]>();

  public constructor(items: readonly Item[]) {
    this.catalog = new Catalog(items);
    this.byService = new Map([...makersByService(items, this.catalog), ...workloadsByService(items)]);
  }

  public of(object: KubeObject): Item[] {
    const workloads = this.hostsOf(object).flatMap(({ name, isCertain }) => {
      const behind = this.byService.get(name) ?? [];
      return isCertain ? behind : behind.filter((workload) => isStatefulSet(workload.object));
    });
    return [...new Set(workloads)];
  }

  /**
   * Whether the workload is the app that a hook prepares. Both run one image, and the app's own address is among the
   * settings that they share, so the hook has it without connecting to it.
   */
  public isAppOf(hook: KubeObject, workload: Item): boolean {
    if (isStatefulSet(workload.object)) return false;
    const images = imageRepositoriesOf(hook);
    const sharesImage = imageRepositoriesOf(workload.object).some((image) => images.includes(image));
    return sharesImage && this.of(workload.object).includes(workload);
  }

  private hostsOf(object: KubeObject): Host[] {
    const inConfigs = referencesOf(object).flatMap((reference) => {
      const isConfig = reference.kind === 'ConfigMap' || reference.kind === 'Secret';
      const config = isConfig ? this.catalog.resolve(reference)?.subject.object : undefined;
      return config ? this.hostsIn(config, reference.keys) : [];
    });
    return [...this.hostsIn(object, []), ...inConfigs];
  }

  /** No keys means all. */
  private hostsIn(object: KubeObject, keys: readonly string[]): Host[] {
    const passages = getOrAdd(this.hostsByPassage, object, () =>
      textOf(object).map(({ path, text }) => ({ key: String(path.at(-1)), hosts: this.hostsInText(text) })),
    );
    return passages.filter(({ key }) => keys.length === 0 || keys.includes(key)).flatMap(({ hosts }) => hosts);
  }

  /** A host is `service`, `service.namespace...` or `pod-0.service...`. */
  private hostsInText(text: string): Host[] {
    const hosts: Host[] = [];
    for (const { 0: word, index } of text.matchAll(/[\w.-]+/g)) {
      const [first, second] = word.split('.', 2);
      const name = /-\d+$/.test(first) && this.byService.has(second) ? second : first;
      if (!this.byService.has(name)) continue;
      const before = text.slice(Math.max(0, index - CONTEXT_LENGTH), index);
      const after = text.slice(index + word.length, index + word.length + CONTEXT_LENGTH);
      if (AFTER_USER.test(after)) continue;
      const isQualified = /\.svc(?:\.|$)/.test(word) || this.isInOwnNamespace(word, name);
      const isCertain = isQualified || BEFORE_HOST.test(before) || AFTER_HOST.test(after);
      if (isCertain || !BEFORE_OTHER_NAME.test(before)) hosts.push({ name, isCertain });
    }
    return hosts;
  }

  private isInOwnNamespace(word: string, service: string): boolean {
    return (
      this.byService.get(service)?.some(({ object }) => word === `${service}.${object.metadata.namespace}`) ?? false
    );
  }
}

export function imageRepositoriesOf(object: KubeObject): string[] {
  return podSpecsOf(object)
    .flatMap(({ spec }) => containersOf(spec, ['containers']))
    .map(({ container }) => parseImage(stringAt(container, 'image') ?? '').repository);
}

function isStatefulSet(object: KubeObject): boolean {
  return isKind(object, 'StatefulSet', 'apps');
}

/** A key of a ConfigMap or Secret says what its value is, as a variable's name does. */
function textOf(object: KubeObject): Passage[] {
  const withKey = ({ path, text }: Passage): Passage => ({ path, text: `${path.at(-1)}=${text}` });
  if (isKind(object, 'Secret')) return passagesOfSecret(object).map(withKey);
  return isKind(object, 'ConfigMap') ? passagesOf(object).map(withKey) : passagesOf(object);
}

/** An operator makes a database's Service, so its custom resource stands for the workload. */
function makersByService(items: readonly Item[], catalog: Catalog<Item>): Map<string, Item[]> {
  const makers = new Map<string, Item[]>();
  for (const namespace of new Set(items.map(({ object }) => object.metadata.namespace ?? ''))) {
    for (const name of catalog.names('Service', namespace)) {
      const maker = catalog.resolve({ group: '', kind: 'Service', namespace, name })?.subject;
      if (maker && isCustomResource(maker.object)) makers.set(name, [maker]);
    }
  }
  return makers;
}

function workloadsByService(items: readonly Item[]): Map<string, Item[]> {
  const labelKeys = ({ metadata }: KubeObject, labels: object): string[] =>
    Object.entries(labels).map((label) => JSON.stringify([metadata.namespace, label]));
  const podLabels = ({ object }: Item): Record<string, unknown> => podSpecsOf(object)[0].labels;

  const byLabel = new Map<string, Item[]>();
  for (const item of items.filter(({ object }) => startsPods(object) && !isJob(object))) {
    for (const key of labelKeys(item.object, podLabels(item))) append(byLabel, key, item);
  }
  const byService = new Map<string, Item[]>();
  for (const { object } of items.filter((item) => isKind(item.object, 'Service'))) {
    const matchLabels = fieldsAt(object, 'spec', 'selector');
    // Trying only those with the selector's rarest label keeps a large chart linear.
    const perLabel = labelKeys(object, matchLabels).map((key) => byLabel.get(key) ?? []);
    const [candidates = []] = perLabel.sort((a, b) => a.length - b.length);
    const selected = candidates.filter((item) => selects({ matchLabels }, podLabels(item)));
    if (selected.length > 0) byService.set(object.metadata.name, selected);
  }
  return byService;
}
