import { listSome } from '../../../base/text';
import { generatedSecrets } from '../../../manifest/generator';
import { describe, fieldsAt, type Identity, identityOf, keyOf, type KubeObject } from '../../../manifest/object';
import { ANY_NAMESPACE, madeBy } from '../../../manifest/projects/made';
import { PROJECTS } from '../../../manifest/projects/table';
import type { Reference } from '../../../manifest/references';
import { type Finding, stuck } from '../finding';
import type { ClusterView } from '../model';
import { type Inquiry, kubectl, reachedThrough } from './inquiry';

/** An object that another needs, and that is not there or lacks keys. */
export interface Lack {
  readonly target: Identity;
  /** The keys that it lacks, if it exists. */
  readonly keys?: readonly string[];
  readonly evidence: readonly string[];
}

const IDS = new Map([
  ['Secret', 'missing-secret'],
  ['ConfigMap', 'missing-config-map'],
  ['ServiceAccount', 'missing-service-account'],
]);

type Need = Identity & Partial<Pick<Reference, 'keys'>>;

/** `complaint` is what the kubelet or a controller says. It decides where the user may not read the target. */
async function lackOf(need: Need, complaint: readonly string[], cluster: ClusterView): Promise<Lack | undefined> {
  const { group, kind, namespace, name, keys = [] } = need;
  const target = { group, kind, namespace, name };
  const read = await cluster.get(target);
  if (!read.ok) return lackByComplaint(target, keys, complaint);

  const evidence = complaint.filter((line) => [name, ...keys].some((word) => line.includes(word)));
  if (!read.value) return { target, evidence };
  const present = Object.keys({ ...fieldsAt(read.value, 'data'), ...fieldsAt(read.value, 'binaryData') });
  const absent = keys.filter((key) => !present.includes(key));
  if (absent.length === 0) return undefined;
  return { target, keys: absent, evidence: [...evidence, `its keys: ${listSome(present) || 'none'}`] };
}

function lackByComplaint(target: Identity, keys: readonly string[], complaint: readonly string[]): Lack | undefined {
  const evidence = [...complaint, `${describe(target)} itself could not be read`];
  const words = ` ${complaint.join(' ')} `.toLowerCase();
  const says = (text: string): boolean => words.includes(` ${text.toLowerCase()} `);
  if (says(`${target.kind} "${target.name}" not found`)) return { target, evidence };
  const absent = keys.filter(
    (key) =>
      says(`key ${key} in ${describe(target)}`) ||
      says(`key ${key} of ${describe(target)},`) ||
      says(`non-existent ${target.kind === 'Secret' ? 'secret' : 'config'} key: ${key}`),
  );
  return absent.length > 0 ? { target, keys: absent, evidence } : undefined;
}

/** Whether a message of the kubelet is about a Secret, a ConfigMap or a key that it did not find. */
export function isAboutLack(message: string): boolean {
  return /(?:secret|configmap) "[^"]+" not found|couldn't find key |references non-existent \w+ key/.test(message);
}

/** The cause of a lack: that of whatever is to make the target, or else the lack itself. */
async function explainLack(user: KubeObject, { target, keys, evidence }: Lack, inquiry: Inquiry): Promise<Finding[]> {
  const maker = await makerOf(target, inquiry.cluster);
  const ofMaker = maker ? await inquiry.follow(maker) : [];
  if (maker && ofMaker.length > 0) {
    const link = `${describe(user)} needs ${describe(target)}, which ${describe(maker)} makes`;
    return ofMaker.map((finding) => reachedThrough(finding, link, identityOf(maker)));
  }

  if (keys) {
    const where = maker ? `have ${describe(maker)} write the key` : `add the key to the ${target.kind}`;
    const message = `${describe(target)} has no key ${listSome(keys)}`;
    return [
      stuck('missing-key', user, {
        message,
        evidence,
        fix: `${where}, or correct its name in the source`,
        waitsFor: target,
      }),
    ];
  }
  const fix = maker
    ? `${describe(maker)} should have made it: see ${kubectl('describe', maker)}`
    : `create the ${target.kind}, or correct its name in the source`;
  const message = `${describe(target)} does not exist`;
  return [stuck(IDS.get(target.kind) ?? 'missing-object', user, { message, evidence, fix, waitsFor: target })];
}

/** Looks in the cluster, since the maker need not be in the output. */
async function makerOf(target: Identity, cluster: ClusterView): Promise<KubeObject | undefined> {
  const kinds = PROJECTS.flatMap((project) => project.kinds).filter(({ makes }) =>
    makes?.some(({ kind }) => kind === target.kind),
  );
  const lists = kinds.map(({ group, kind, clusterScoped }) =>
    cluster.list({ group, kind }, clusterScoped ? '' : target.namespace),
  );
  if (target.kind === 'Secret') lists.push(cluster.list({ group: 'batch', kind: 'Job' }, target.namespace));
  const candidates = (await Promise.all(lists)).flatMap((read) => (read.ok ? read.value : []));
  return candidates.find((candidate) => makes(candidate, target));
}

function makes(maker: KubeObject, target: Identity): boolean {
  const generated = generatedSecrets(maker).map(({ namespace, name }) => ({
    group: '',
    kind: 'Secret',
    namespace,
    name,
  }));
  const made = madeBy(maker).filter(({ how }) => how !== 'merged');
  return [...generated, ...made].some((one) => {
    const namespace = one.namespace === ANY_NAMESPACE ? target.namespace : one.namespace;
    return keyOf({ ...one, namespace }) === keyOf(target);
  });
}

/** The causes of those needs that are not met. */
export async function explainNeeds(
  user: KubeObject,
  needs: readonly Need[],
  complaint: readonly string[],
  inquiry: Inquiry,
): Promise<Finding[]> {
  const lacks = await Promise.all(needs.map((need) => lackOf(need, complaint, inquiry.cluster)));
  const findings = await Promise.all(lacks.map(async (lack) => (lack ? explainLack(user, lack, inquiry) : [])));
  return findings.flat();
}
