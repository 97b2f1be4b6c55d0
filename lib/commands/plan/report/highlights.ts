// The sections that a reviewer reads first.
import { groupBy } from '../../../base/collections';
import { listSome } from '../../../base/text';
import { parseImage } from '../../../manifest/image';
import { describe } from '../../../manifest/object';
import { type Line, line } from '../../shared/lines';
import { isVersionLabel, metadataKeyOf } from '../fields/topics';
import type { Change, ClusterPlan, ImageChange, Notice, Requirement } from '../model';
import { type Detail, itemLines, section } from './detail';
import { nameOf, namesOf, SIGNS } from './names';

/** Up to this many workloads that restart for one reason get a line each. */
const MOST_RESTARTS = 6;

export function highlightLines({ changes, requires, notices = [] }: ClusterPlan, detail: Detail): Line[] {
  return [
    ...section('Must exist before the merge', requires.map(requirementLine)),
    ...section('Removed', changes.filter(isRemoval).map(removalLine)),
    ...section('Images', imageLines(changes, detail)),
    ...section('Restarts and Jobs', restartLines(changes, detail)),
    ...section('Notices', noticeLines(notices, detail)),
  ];
}

function requirementLine({ kind, name, namespace, keys, neededBy, likelyMadeBy }: Requirement): Line {
  const subject = kind === 'Secret' ? describe({ group: '', kind, namespace, name }) : `the CRD of ${name}`;
  const withKeys = keys.length > 0 ? ` with ${keys.join(', ')}` : '';
  const unless = likelyMadeBy ? `, unless ${listSome(likelyMadeBy, 1)} makes it` : '';
  return line('effect', 1, `${subject}${withKeys}, for ${listSome(neededBy, 1)}${unless}`);
}

export function isRemoval({ action }: Change): boolean {
  return action === 'prune' || action === 'leave';
}

function removalLine(change: Change): Line {
  const fate = change.action === 'prune' ? 'is pruned' : 'is left behind in the cluster';
  const notes = change.notes.map((note) => ` (${note})`).join('');
  return line(change.action, 1, `${SIGNS[change.action]} ${nameOf(change)} ${fate}${notes}`);
}

function imageLines(changes: readonly Change[], detail: Detail): Line[] {
  const uses = changes.flatMap((change) => (change.images ?? []).map((image) => ({ change, image })));
  return [...groupBy(uses, ({ image }) => describeImage(image))].map(([text, same]) => {
    const users = same.map(({ change }) => change);
    const action = actionOf(same[0].image);
    return line(action, 1, `${SIGNS[action]} ${text} in ${namesOf(users, detail.folds ? 1 : Infinity)}`, Infinity);
  });
}

function actionOf({ before, after }: ImageChange): Change['action'] {
  if (before === undefined) return 'create';
  return after === undefined ? 'prune' : 'change';
}

/** `nginx:1.26 -> 1.27`. A digest is shown where it says more than the tag. */
function describeImage({ before, after }: ImageChange): string {
  if (before === undefined) return withShortDigest(after ?? '');
  if (after === undefined) return `${withShortDigest(before)} no longer`;
  const was = parseImage(before);
  const now = parseImage(after);
  const isNewTag = was.repository === now.repository && was.tag && now.tag && was.tag !== now.tag;
  if (isNewTag && Boolean(was.digest) === Boolean(now.digest)) return `${was.repository}:${was.tag} -> ${now.tag}`;
  return `${withShortDigest(before)} -> ${withShortDigest(after)}`;
}

function withShortDigest(image: string): string {
  return image.replace(/(@sha\d+:[\da-f]{12})[\da-f]+$/, '$1');
}

function restartLines(changes: readonly Change[], detail: Detail): Line[] {
  const starting = changes.filter(({ restarts, runs }) => restarts ?? runs);
  return [...groupBy(starting, restartText)].flatMap(([text, same]) => {
    if (detail.folds && same.length > MOST_RESTARTS) return line('effect', 1, `Each of ${namesOf(same, 3)} ${text}`);
    return same.map((change) => line('effect', 1, `${nameOf(change)} ${text}`));
  });
}

function restartText({ restarts, runs, fields }: Change): string {
  if (runs === 'first') return 'runs';
  const verb = restarts ? 'restarts' : 'runs again';
  const paths = restarts?.map((reason) => reason.replace(/ changes$/, '')) ?? fields.map(({ path }) => path);
  const causes = [...new Set(paths.map(causeOf))];
  const weighty = causes.filter((cause) => cause !== 'version labels');
  if (weighty.length > 0) return `${verb}: ${listSome(weighty, 4)}`;
  return causes.length > 0 ? `${verb}: only version labels` : verb;
}

/** A word for a field of a pod template, such as `env` for `containers[main].env[MODE].value`. */
function causeOf(path: string): string {
  const key = metadataKeyOf(path);
  if (key !== undefined) return isVersionLabel(key) ? 'version labels' : key;
  const inPod = path.replace(/^(?:spec\.template\.)?(?:spec|metadata)\./, '');
  return /^(?:\w*[cC]ontainers\[[^\]]+\]\.)?(\w+)(?:$|[.[]| \(order\))/.exec(inPod)?.[1] ?? inPod;
}

function noticeLines(notices: readonly Notice[], detail: Detail): Line[] {
  const groups = groupBy(notices, ({ message, details }) => JSON.stringify([message, details]));
  return [...groups.values()].flatMap((same) => {
    const [{ message, details }] = same;
    const subjects = same.map(({ subject }) => subject);
    const who = same.length > 1 ? `Each of ${listSome(subjects, detail.items)}` : subjects[0];
    return [line('change', 1, `! ${who} ${message}`, Infinity), ...itemLines(details, detail)];
  });
}
