import { parseImage, versionInTag } from '../../../manifest/image';
import { isCustomResource } from '../../../manifest/kinds';
import { field, fieldsAt, formatPath, isKind, type KubeObject, listAt, stringAt } from '../../../manifest/object';
import type { Difference } from '../difference';
import type { ImageChange, Notice } from '../model';

/** A chart, an image or a field of a custom resource. */
interface Versioned {
  readonly name: string;
  readonly version: string;
}

const CHART_LABEL = /^(.+?)-(v?\d+\.\d+\.\d+.*)$/;
const VERSION_FIELDS = ['version', 'tag', 'semver'];
/** Not the version of an API or of a secret, such as `v2` or `7`. */
const DOTTED = /^[~^v]?\d+\.[\dx*][\w.*+-]{0,40}$/;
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
    const oldCharts = chartsOf(before.object);
    for (const chart of chartsOf(after.object)) {
      add(
        'Chart',
        oldCharts.find(({ name }) => name === chart.name),
        chart,
      );
    }
    const oldVersions = declaredVersions(before.object);
    for (const declared of declaredVersions(after.object)) {
      add(
        after.object.kind,
        oldVersions.find(({ name }) => name === declared.name),
        declared,
      );
    }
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

function chartsOf(object: KubeObject): Versioned[] {
  if (isKind(object, 'HelmRelease', 'helm.toolkit.fluxcd.io')) {
    return chartIn(field(object, 'spec', 'chart', 'spec'), 'version');
  }
  if (isKind(object, 'Application', 'argoproj.io')) {
    const sources = [field(object, 'spec', 'source'), ...listAt(object, 'spec', 'sources')];
    return sources.flatMap((source) => chartIn(source, 'targetRevision'));
  }
  const { labels } = object.metadata;
  const match = CHART_LABEL.exec(stringAt(labels, 'helm.sh/chart') ?? stringAt(labels, 'chart') ?? '');
  return match ? [{ name: match[1], version: match[2] }] : [];
}

function chartIn(source: unknown, versionKey: string): Versioned[] {
  const name = stringAt(source, 'chart');
  const version = stringAt(source, versionKey);
  return name && version ? [{ name, version }] : [];
}

/** Where a custom resource has its operator choose the image, or a Flux source names a tag. */
function declaredVersions(object: KubeObject): Versioned[] {
  if (!isCustomResource(object)) return [];
  const { namespace, name } = object.metadata;
  const subject = namespace ? `${namespace}/${name}` : name;
  const paths = [['spec'], ...Object.keys(fieldsAt(object, 'spec')).map((key) => ['spec', key])].flatMap((parent) =>
    VERSION_FIELDS.map((key) => [...parent, key]),
  );
  return paths.flatMap((path) => {
    const version = stringAt(object, ...path);
    return version && DOTTED.test(version) ? { name: `${subject} at ${formatPath(path)}`, version } : [];
  });
}

function isMajorStep(before: string, after: string): boolean {
  const majors = [before, after].map(majorOf);
  return majors.every((major) => major < FIRST_YEAR) && majors[0] !== majors[1];
}

/** Of a version, or of a range such as `^2.1.0` or `2.x`. NaN if it is neither. */
function majorOf(version: string): number {
  return parseInt(versionInTag(version.replace(/^[~^]|(?:\.[x*])+$/g, '')) ?? '', 10);
}
