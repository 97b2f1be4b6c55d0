import { groupBy } from '../base/collections';
import { ignoresRule, WIRING_LABEL } from '../manifest/annotations';
import { canonicalJson } from '../manifest/hash';
import { isFluxKustomization } from '../manifest/kinds';
import { describe, field, isKind, type KubeObject, objectKey, stringAt } from '../manifest/object';
import type { CheckContext, Rule, Subject } from './rule';

/** The folders that our wiring points at. Other people's overlays give one name to each cluster's copy on purpose. */
const FLUX_PATH = /(?:^|\/)(?:flux\/(?:waves|orphaned)|releases\/[^/]+\/wave-\d+)$/;
const ARGO_CD_PATH = /(?:^|\/)(?:releases|argocd)\/([^/]+)$/;

export const wiringClash: Rule = {
  id: 'wiring-clash',
  summary: "Two outputs with a Kustomization or an Application of one name, so that each prunes the other's objects.",
  *check(context) {
    for (const subject of context.subjects.filter(({ object }) => isOurWiring(object))) {
      const [first] = namesakes(context.whole ?? context).get(nameInCluster(subject.object)) ?? [];
      if (!first || !wiringClashes(first.object, subject.object)) continue;
      yield {
        subject,
        path: ['metadata', 'name'],
        severity: [first.object, subject.object].some(mayHideCluster) ? 'warning' : 'error',
        message: `${describe(subject.object)} is also at ${first.place}, for another output: on one cluster, each would prune the other's objects`,
        fix: 'give one of them a wiringPrefix or --wiring-prefix; if they are for different clusters, check each by itself',
      };
    }
  },
};

/** Whether two Kustomizations or Applications are one object in the cluster, and apply different things. */
export function wiringClashes(one: KubeObject, other: KubeObject): boolean {
  if (ignoresRule(one, wiringClash.id) || ignoresRule(other, wiringClash.id)) return false;
  return nameInCluster(one) === nameInCluster(other) && sourceOf(one) !== sourceOf(other);
}

/** Kustomizations from before we labelled them do not say which cluster of a fleet they are for. */
function mayHideCluster({ kind, metadata }: KubeObject): boolean {
  return kind === 'Kustomization' && !Object.values(WIRING_LABEL).some((label) => metadata.labels?.[label]);
}

function nameInCluster(object: KubeObject): string {
  return `${stringAt(object.metadata.labels, WIRING_LABEL.cluster) ?? ''}/${objectKey(object)}`;
}

function sourceOf(object: KubeObject): string {
  return canonicalJson(['sourceRef', 'path', 'source', 'destination'].map((key) => field(object, 'spec', key)));
}

export function isOurWiring(object: KubeObject): boolean {
  if (isFluxKustomization(object)) {
    return FLUX_PATH.test(stringAt(object, 'spec', 'path') ?? '');
  }
  if (!isKind(object, 'Application', 'argoproj.io')) return false;
  const folder = ARGO_CD_PATH.exec(stringAt(object, 'spec', 'source', 'path') ?? '')?.[1];
  return folder !== undefined && object.metadata.name.endsWith(folder);
}

/** Every application of an input asks for those of the whole. */
const namesakesOf = new WeakMap<CheckContext, Map<string, Subject[]>>();

function namesakes(context: CheckContext): Map<string, Subject[]> {
  let byName = namesakesOf.get(context);
  if (!byName) {
    const wiring = context.subjects.filter(({ object }) => isOurWiring(object) && !ignoresRule(object, wiringClash.id));
    byName = groupBy(wiring, ({ object }) => nameInCluster(object));
    namesakesOf.set(context, byName);
  }
  return byName;
}
