import { append } from '../base/collections';
import { isGeneratorObject } from './generator';
import { compareStages, isTest, stageOf } from './hooks';
import { isCustomResource, isJob } from './kinds';
import { namesIn, passagesOf } from './mentions';
import { field, type Identity, keyOf, type KubeObject, listAt, stringAt } from './object';
import { podSpecsOf } from './pods';
import { factsOf } from './projects/table';
import { type Reference, referencesOf } from './references';
import { findScalars } from './walk';

const RESOURCES = new Map([
  ['Secret', 'secrets'],
  ['ConfigMap', 'configmaps'],
]);
/** In the path of a field that is shaped like a reference, but says where to write. */
const OUTPUT_FIELD = /write|output|target|destination|publish|generate|export/i;
/** Such a resource is named after the workload that it is about, as that workload's Secrets are, and makes none. */
const SETTINGS_KIND =
  /(?:Policy|Rule|Route|VirtualService|Middleware|Monitor|Scrape|Dashboard|Endpoint|Repository|Autoscaler)$/;
/** Server-side apply creates by `patch`, the one way to allow it for a single name. */
const CREATE_VERBS = ['create', 'patch', '*'];
const ANYTHING = { resources: ['*'], verbs: ['*'] };
/** An operator puts its resource's name into a Secret's within this many words. */
const MOST_WORDS = 12;

interface Subject {
  readonly object: KubeObject;
}

/** One rule of a Role, and where it holds. In a ClusterRoleBinding, `namespace` is empty. */
interface Grant {
  readonly rule: unknown;
  readonly namespace: string;
}

/** Guesses what makes a Secret or ConfigMap of which neither the app nor the table knows. */
export class LikelyMakers<S extends Subject> {
  /** Each by `namespace/name`, where an empty namespace stands for any. */
  private readonly resourcesByName = new Map<string, S[]>();
  private readonly resourcesByValue = new Map<string, S[]>();
  /** By `kind/namespace/name`. */
  private readonly jobs = new Map<string, S[]>();
  private readonly bindingsByServiceAccount = new Map<string, KubeObject[]>();

  public constructor(
    subjects: readonly S[],
    private readonly find: (target: Identity) => KubeObject | undefined,
  ) {
    for (const { object } of subjects) {
      if (!object.kind.endsWith('RoleBinding')) continue;
      for (const reference of referencesOf(object)) {
        if (reference.need === 'subject') append(this.bindingsByServiceAccount, keyOf(reference), object);
      }
    }
    for (const subject of subjects) {
      const { object } = subject;
      if (isJob(object) && !isGeneratorObject(object) && !isTest(object)) this.indexJob(subject);
      if (isCustomResource(object) && factsOf(object)?.makes === undefined) this.indexResource(subject);
    }
  }

  /** The best candidates: those that spell the name out, or else those that it is named after. */
  public of(target: Identity): S[] {
    const { kind, namespace, name } = target;
    const lookUp = (index: ReadonlyMap<string, S[]>, keys: readonly string[]): S[] =>
      [...new Set(keys.flatMap((key) => index.get(key) ?? []))].filter(({ object }) => !reads(object, target));

    const jobs = lookUp(this.jobs, [`${kind}/${namespace}/${name}`, `${kind}//${name}`]);
    if (jobs.length > 0) return earliest(jobs);
    if (kind !== 'Secret') return [];

    const naming = lookUp(this.resourcesByValue, [`${namespace}/${name}`, `/${name}`]);
    if (naming.length > 0) return naming;
    for (const part of partsOf(name)) {
      const namesakes = lookUp(this.resourcesByName, [`${namespace}/${part}`]);
      if (namesakes.length > 0) return namesakes;
    }
    return [];
  }

  private indexResource(subject: S): void {
    const { object } = subject;
    const namespace = object.metadata.namespace ?? '';
    if (!SETTINGS_KIND.test(object.kind)) append(this.resourcesByName, `${namespace}/${object.metadata.name}`, subject);
    for (const path of findScalars(object.spec, (value, isKey) => !isKey && typeof value === 'string')) {
      if (!/secret/i.test(path.join('.')) && !OUTPUT_FIELD.test(path.join('.'))) continue;
      const stated = stringAt(object.spec, ...path.slice(0, -1), 'namespace');
      append(this.resourcesByValue, `${stated ?? namespace}/${stringAt(object.spec, ...path)}`, subject);
    }
  }

  /** A Job may make what it is allowed to create, and names in its Roles, its command or its script. */
  private indexJob(subject: S): void {
    const grants = this.grantsOf(subject.object);
    let words: string[] | undefined;
    for (const [kind, resource] of RESOURCES) {
      const onResource = grants.filter(({ rule }) => hasAny(rule, 'resources', [resource, '*']));
      const creating = onResource.filter(({ rule }) => hasAny(rule, 'verbs', CREATE_VERBS));
      const keys = new Set<string>();
      for (const { rule, namespace } of creating) {
        let names = listAt(rule, 'resourceNames');
        if (names.length === 0) {
          words ??= this.wordsOf(subject.object);
          names = [...words, ...onResource.flatMap((grant) => listAt(grant.rule, 'resourceNames'))];
        }
        for (const name of names) keys.add(`${kind}/${namespace}/${name}`);
      }
      for (const key of keys) append(this.jobs, key, subject);
    }
  }

  private grantsOf(job: KubeObject): Grant[] {
    const spec = podSpecsOf(job)[0]?.spec;
    const name = stringAt(spec, 'serviceAccountName') ?? stringAt(spec, 'serviceAccount') ?? 'default';
    const account = { group: '', kind: 'ServiceAccount', namespace: job.metadata.namespace ?? '', name };
    const bindings = this.bindingsByServiceAccount.get(keyOf(account));
    // The rights of a ServiceAccount from outside the app are unknown.
    if (!bindings && name !== 'default' && !this.find(account))
      return [{ rule: ANYTHING, namespace: account.namespace }];
    return (bindings ?? []).flatMap((binding) => {
      const namespace = binding.metadata.namespace ?? '';
      return this.rulesOf(binding).map((rule) => ({ rule, namespace }));
    });
  }

  private rulesOf(binding: KubeObject): readonly unknown[] {
    const roleRef = referencesOf(binding).find(({ path }) => path[0] === 'roleRef');
    const role = roleRef && this.find(roleRef);
    if (role) return listAt(role, 'rules');
    return field(binding, 'roleRef', 'name') === 'view' ? [] : [ANYTHING];
  }

  private wordsOf(job: KubeObject): string[] {
    const scripts = referencesOf(job)
      .filter(({ kind }) => kind === 'ConfigMap')
      .flatMap((reference) => this.find(reference) ?? []);
    return [job, ...scripts].flatMap(passagesOf).flatMap(({ text }) => namesIn(text));
  }
}

function hasAny(rule: unknown, list: string, wanted: readonly string[]): boolean {
  return listAt(rule, list).some((item) => wanted.includes(item as string));
}

/** Whether there is a guess for the maker of such a target. */
export function hasLikelyMakers({ kind }: Identity): boolean {
  return RESOURCES.has(kind);
}

/** Whether a field that is shaped like a reference names a Secret to be written. */
export function isOutputField({ need, path }: Reference): boolean {
  return need === 'guessed' && path.some((step) => OUTPUT_FIELD.test(String(step)));
}

function reads(object: KubeObject, target: Identity): boolean {
  return referencesOf(object).some(
    (reference) => reference.kind === target.kind && reference.name === target.name && !isOutputField(reference),
  );
}

/** Of Jobs that name one Secret, the later ones use what the first has made. */
function earliest<S extends Subject>(jobs: readonly S[]): S[] {
  const stages = jobs.map(({ object }) => stageOf(object));
  const [first] = stages.filter((stage) => stage !== undefined).sort(compareStages);
  return jobs.filter((_, index) => stages[index] === undefined || compareStages(stages[index], first) === 0);
}

/** Each run of whole words in a name, the longest first: `a-b.c` has `a-b` and `b.c`. */
function partsOf(name: string): string[] {
  const words = [...name.matchAll(/[^.-]+/g)].slice(0, MOST_WORDS);
  const parts = words.flatMap((first, index) =>
    words.slice(index).map((last) => name.slice(first.index, last.index + last[0].length)),
  );
  return parts.sort((a, b) => b.length - a.length);
}
