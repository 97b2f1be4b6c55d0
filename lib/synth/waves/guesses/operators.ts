import { append, groupBy, getOrAdd } from '../../../base/collections';
import { goesLast, isJob } from '../../../manifest/kinds';
import { groupOf, type KubeObject, typeOf } from '../../../manifest/object';
import type { Resource } from '../../model';
import { type Cause, YIELDS } from '../edge';
import type { EdgeList } from '../edge-list';
import { type AppIndex, namespaceOf } from './app-index';
import { type Rights, UPDATE } from './rights';

/** What a workload's Roles say of it and one kind, the best evidence first. */
const EVIDENCE = ['writes status', 'writes', 'watches', 'may do anything'] as const;
type Evidence = (typeof EVIDENCE)[number];

interface Candidate {
  readonly workload: Resource;
  readonly evidence: Evidence;
}

interface Operators {
  readonly workloads: readonly Resource[];
  readonly releases: ReadonlySet<string>;
  /** Their Roles let them write the kind. */
  readonly areWriters: boolean;
}

/** What an operator that never writes its own kind still makes from it. */
const MADE_BY_OPERATORS = [
  { group: '', resource: 'secrets' },
  { group: '', resource: 'configmaps' },
  { group: '', resource: 'pods' },
  { group: 'apps', resource: 'deployments' },
  { group: 'apps', resource: 'statefulsets' },
  { group: 'batch', resource: 'jobs' },
];

/** A custom resource turns ready only once its operator runs. That is taken to be whoever's Roles name its kind. */
export function addOperatorEdges(custom: readonly Resource[], index: AppIndex, rights: Rights, list: EdgeList): void {
  for (const ofType of groupBy(custom, ({ object }) => typeOf(object)).values()) {
    const [{ object: sample }] = ofType;
    const candidates = candidatesByNamespace(sample, index, rights);
    if (candidates.size === 0) continue;

    const operatorsByScope = new Map<string, Operators>();
    for (const resource of ofType) {
      const namespace = namespaceOf(resource.object);
      const scope = candidates.has(namespace) ? namespace : '';
      const operators = getOrAdd(operatorsByScope, scope, () =>
        choose([...new Set(['', scope])].flatMap((key) => candidates.get(key) ?? [])),
      );
      addEdge(resource, operators, list);
    }
  }
}

function addEdge(resource: Resource, { workloads, releases, areWriters }: Operators, list: EdgeList): void {
  const why = 'has a kind that is served by';
  // A monitor or a route holds up no wave, so it costs its operator none, and waits for no other release.
  const holdsUpWave = !goesLast(resource.object);
  const cause: Cause =
    areWriters && holdsUpWave
      ? { needs: 'ready', why, yields: YIELDS.ready, guess: true }
      : { needs: 'exist', why, yields: YIELDS.likely, guess: true };
  if (holdsUpWave && !releases.has(resource.release)) list.add([resource], workloads, cause);
  else list.addWithinRelease(resource, workloads, cause);
}

/** Those with the best evidence. Beside one that writes the status, a mere writer in another release is a client. */
function choose(candidates: readonly Candidate[]): Operators {
  const best = EVIDENCE.find((wanted) => candidates.some(({ evidence }) => evidence === wanted));
  const chosen = candidates.filter(({ evidence }) => evidence === best);
  const releases = new Set(chosen.map(({ workload }) => workload.release));
  const writers = candidates.filter(
    ({ evidence, workload }) => evidence === 'writes' && releases.has(workload.release),
  );
  const workloads = [...new Set([...chosen, ...writers].map(({ workload }) => workload))];
  return { workloads, releases, areWriters: best === 'writes status' || best === 'writes' };
}

/** By the namespace that their rights are for, or `''` for the whole cluster. */
function candidatesByNamespace(sample: KubeObject, index: AppIndex, rights: Rights): Map<string, Candidate[]> {
  const group = groupOf(sample.apiVersion);
  const plural = index.pluralOf(sample);
  const watchers = rights.holders(group, plural, ['watch', 'list']);
  const crdRelease = index.catalog.crdOf(sample)?.release;
  const comesWithCrd = ({ release }: Resource): boolean => release === crdRelease;
  const makesObjects = (workload: Resource): boolean =>
    MADE_BY_OPERATORS.some((made) => rights.holders(made.group, made.resource, ['create']).has(workload));

  const candidates = new Map<string, Candidate[]>();
  const collect = (evidence: Evidence, holders: typeof watchers, test: (workload: Resource) => boolean): void => {
    for (const [workload, grants] of holders) {
      if (isJob(workload.object) || !test(workload)) continue;
      for (const { namespace, names, isBlanket } of grants) {
        const fits = names.length === 0 && isBlanket === (evidence === 'may do anything');
        if (fits) append(candidates, namespace, { workload, evidence });
      }
    }
  };
  collect('writes status', rights.holders(group, `${plural}/status`, UPDATE), () => true);
  collect('writes', rights.holders(group, plural, UPDATE), (workload) => watchers.has(workload));
  // An exporter such as kube-state-metrics watches too, but makes nothing and brings no CRD.
  collect('watches', watchers, (workload) => comesWithCrd(workload) || makesObjects(workload));
  collect('may do anything', rights.holders(group, plural, UPDATE), comesWithCrd);
  return candidates;
}
