import { Catalog } from '../../manifest/catalog';
import { compareStages, isTest } from '../../manifest/hooks';
import { isJob } from '../../manifest/kinds';
import { namesIn, passagesOf } from '../../manifest/mentions';
import { isKind, keyOf, type KubeObject } from '../../manifest/object';
import { containersOf, podSpecsOf } from '../../manifest/pods';
import { referencesOf } from '../../manifest/references';
import { jobFinder } from './job-mentions';
import type { Item } from './model';
import { imageRepositoriesOf } from './named-workloads';

const SETS_UP = /(?:^|-)(?:init|initialize|migrations?|bootstrap|setup|schema|(?<!post-)migrate)(?!-cleanup)(?:-|$)/;
const MIGRATES = /migrat/i;
const WAITS = /wait|until |while |check/i;

/** Whether a Job's name says that it prepares something, as `db-init` does. */
export function isSetUpJob({ metadata }: KubeObject): boolean {
  return SETS_UP.test(metadata.name);
}

/** Finds the Jobs without which a workload's pods do not turn ready. Only their text shows that. */
export class AwaitedJobs {
  private readonly catalog: Catalog<Item>;
  private readonly jobsNamedBy: ReturnType<typeof jobFinder>;
  /** By a word of its text, the earliest Job that may make a Secret or ConfigMap of that name. */
  private readonly makers = new Map<string, Item>();
  private readonly migrations: readonly Item[];
  private readonly setUpJobs: readonly Item[];

  public constructor(items: readonly Item[]) {
    this.catalog = new Catalog(items);
    this.jobsNamedBy = jobFinder(items);
    const jobs = items.filter(({ object }) => isJob(object) && !isTest(object));
    const services = new Set(
      items.filter(({ object }) => isKind(object, 'Service')).map(({ object }) => object.metadata.name),
    );
    for (const job of jobs.toSorted((a, b) => compareStages(b.stage, a.stage))) {
      for (const name of namesMadeBy(job.object, services)) this.makers.set(name, job);
    }
    const postHooks = jobs.filter(({ stage }) => stage.phase === 'post');
    this.migrations = postHooks.filter(({ object }) => isMigration(object));
    this.setUpJobs = postHooks.filter(({ object }) => isSetUpJob(object));
  }

  public of(workload: KubeObject): Item[] {
    const jobs = new Set([...this.named(workload), ...this.makersFor(workload), ...this.setUpFor(workload)]);
    return [...jobs].filter(({ object }) => object !== workload && !isTest(object));
  }

  public named(workload: KubeObject): Item[] {
    const texts = [workload, ...this.waitingScriptsOf(workload)];
    return [...new Set(texts.flatMap((object) => [...this.jobsNamedBy(object).keys()]))];
  }

  /** Charts keep the script of an init container in a ConfigMap. */
  private waitingScriptsOf(workload: KubeObject): KubeObject[] {
    return referencesOf(workload)
      .flatMap((reference) => this.catalog.resolve(reference)?.subject.object ?? [])
      .filter((config) => isKind(config, 'ConfigMap') && passagesOf(config).some(({ text }) => WAITS.test(text)));
  }

  private makersFor(workload: KubeObject): Item[] {
    return referencesOf(workload).flatMap((reference) => {
      const isConfig = reference.kind === 'Secret' || reference.kind === 'ConfigMap';
      const isMissing = isConfig && reference.need === 'required' && !this.catalog.resolve(reference);
      const maker = isMissing ? this.makers.get(reference.name) : undefined;
      const readsIt =
        maker && referencesOf(maker.object).some((own) => own.need === 'required' && keyOf(own) === keyOf(reference));
      return maker && !readsIt ? [maker] : [];
    });
  }

  /** An init container that waits does so for a migration if it speaks of one, or else for its own image's set-up. */
  private setUpFor(workload: KubeObject): Item[] {
    if (this.migrations.length === 0 && this.setUpJobs.length === 0) return [];
    const waits = initContainerTexts(workload).filter((text) => WAITS.test(text));
    if (waits.length === 0) return [];
    const images = imageRepositoriesOf(workload);
    const sharesImage = ({ object }: Item): boolean =>
      imageRepositoriesOf(object).some((image) => images.includes(image));
    const ownJobs = [...this.migrations, ...this.setUpJobs].filter(sharesImage);
    return waits.some((text) => MIGRATES.test(text)) ? [...this.migrations, ...ownJobs] : ownJobs;
  }
}

/** A Service's name is a host, unless the same text speaks of a Secret or a ConfigMap. */
function namesMadeBy(job: KubeObject, services: ReadonlySet<string>): string[] {
  return passagesOf(job).flatMap(({ text }) => {
    const speaksOfConfig = /secret|config-?_?map/i.test(text);
    return namesIn(text).filter((word) => speaksOfConfig || !services.has(word));
  });
}

/** One that is named `post-migrate` is meant for after the rollout. */
function isMigration(job: KubeObject): boolean {
  const { name } = job.metadata;
  if (/post-migrat|migrat\w*-cleanup/.test(name)) return false;
  const commandLines = passagesOf(job).filter(({ path }) => path.at(-2) !== 'env');
  return MIGRATES.test(name) || commandLines.some(({ text }) => MIGRATES.test(text));
}

/** The name and command line of each init container. */
function initContainerTexts(workload: KubeObject): string[] {
  return podSpecsOf(workload)
    .flatMap(({ spec }) => containersOf(spec, ['initContainers']))
    .map(({ container }) => [container.name, container.command, container.args].flat())
    .map((words) => words.filter((word) => typeof word === 'string').join(' '));
}
