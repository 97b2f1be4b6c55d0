import { parseImage, versionInTag } from '../../../manifest/image';
import { isKind, type KubeObject, stringAt } from '../../../manifest/object';
import type { Difference } from '../difference';
import type { ImageChange, Notice } from '../model';

/** A chart or an image. */
interface Versioned {
  readonly name: string;
  readonly version: string;
}

const CHART_LABEL = /^(.+?)-(v?\d+\.\d+\.\d+.*)$/;
/** From here on a first number is a year or a build, and says nothing of compatibility. */
const FIRST_YEAR = 1000;

export function majorSteps(differences: readonly Difference[]): Notice[] {
  const notices = new Map<string, Notice>();
  const add = (noun: string, before: Versioned | undefined, after: Versioned | undefined): void => {
    if (!before || !after || !isMajorStep(before.version, after.version)) return;
    const subject = `${noun} ${after.name}`;
    const message = `changes its major version: ${before.version} -> ${after.version}`;
    notices.set(`${subject} ${message}`, { kind: 'major-version', subject, message, details: [] });
  };

  for (const { change, before, after } of differences) {
    if (!before || !after) continue;
    const oldChart = chartOf(before.object);
    const newChart = chartOf(after.object);
    if (oldChart?.name === newChart?.name) add('Chart', oldChart, newChart);
    for (const image of change.images ?? []) add('Image', ...versionsOf(image, change.images ?? []));
  }
  return [...notices.values()];
}

/** Only of one program, which may have moved to another registry or container. */
function versionsOf(image: ImageChange, all: readonly ImageChange[]): [Versioned | undefined, Versioned | undefined] {
  const after = versionedImage(image.after);
  const program = (versioned?: Versioned): string | undefined => versioned?.name.split('/').at(-1);
  const dropped = all.filter((other) => other.after === undefined);
  const candidates = [image, ...dropped].map(({ before }) => versionedImage(before));
  return [candidates.find((before) => program(before) === program(after)), after];
}

function versionedImage(reference: string | undefined): Versioned | undefined {
  const { repository, tag } = parseImage(reference ?? '');
  return tag === undefined ? undefined : { name: repository, version: tag };
}

function chartOf(object: KubeObject): Versioned | undefined {
  if (isKind(object, 'HelmRelease', 'helm.toolkit.fluxcd.io')) {
    return chartAt(object, ['spec', 'chart', 'spec'], 'version');
  }
  if (isKind(object, 'Application', 'argoproj.io')) return chartAt(object, ['spec', 'source'], 'targetRevision');
  const { labels } = object.metadata;
  const match = CHART_LABEL.exec(stringAt(labels, 'helm.sh/chart') ?? stringAt(labels, 'chart') ?? '');
  return match ? { name: match[1], version: match[2] } : undefined;
}

function chartAt(object: KubeObject, path: readonly string[], versionKey: string): Versioned | undefined {
  const name = stringAt(object, ...path, 'chart');
  const version = stringAt(object, ...path, versionKey);
  return name && version ? { name, version } : undefined;
}

function isMajorStep(before: string, after: string): boolean {
  const majors = [before, after].map(majorOf);
  return majors.every((major) => major < FIRST_YEAR) && majors[0] !== majors[1];
}

/** Of a version, or of a range such as `^2.1.0` or `2.x`. NaN if it is neither. */
function majorOf(version: string): number {
  return parseInt(versionInTag(version.replace(/^[~^]|(?:\.[x*])+$/g, '')) ?? '', 10);
}
