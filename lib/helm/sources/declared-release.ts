import { HooklessError } from '../../base/problems';
import { field, type FieldPath, formatPath } from '../../manifest/object';
import type { ReadManifest } from '../../manifest/read/manifests';
import { readYaml, type YamlDocument } from '../../manifest/read/yaml';
import { assigner } from '../values/assign';
import { isEmpty } from '../values/keys';
import { parseSet, type SetFlag } from '../values/set-syntax';
import { mergeValues, type ValuesWarning } from '../values/values';

/** A Helm release, as an object of Flux or Argo CD declares it. */
export interface DeclaredRelease {
  readonly manifest: ReadManifest;
  /** What Helm calls the release. */
  readonly name: string;
  readonly namespace?: string;
  readonly chart?: string;
  /** The part of the object that declares it: `spec`, or one source of an Application. */
  readonly path: FieldPath;
  read(): DeclaredValues;
}

export interface ValuesDocument extends YamlDocument {
  /** The paths that were set as by `--set`. */
  readonly assigned?: readonly FieldPath[];
}

export interface DeclaredValues {
  /** Later ones win. */
  readonly documents: ValuesDocument[];
  /** Those that values were read from. */
  readonly configMaps?: readonly ReadManifest[];
  /** What of the object is not carried over. */
  readonly warnings: ValuesWarning[];
}

function placeIn(manifest: ReadManifest, path: FieldPath): string {
  return `${manifest.file}:${manifest.lineOf(path)}: ${formatPath(path)}`;
}

export function warningAt(manifest: ReadManifest, path: FieldPath, message: string, fix: string): ValuesWarning {
  return { place: placeIn(manifest, path), path, message, fix };
}

/** A warning if the field is set. */
export function warningIfSet(manifest: ReadManifest, path: FieldPath, message: string, fix: string): ValuesWarning[] {
  return isEmpty(field(manifest.object, ...path)) ? [] : [warningAt(manifest, path, message, fix)];
}

/** Values written out as a map. */
export function valuesAt(manifest: ReadManifest, path: FieldPath): YamlDocument[] {
  const value = field(manifest.object, ...path);
  if (value === undefined || value === null) return [];
  return [
    {
      value,
      file: manifest.file,
      line: manifest.lineOf(path),
      lineOf: (below) => manifest.lineOf([...path, ...below]),
    },
  ];
}

/** Values written as YAML text. Lines are exact for a block of text, which starts below its key. */
export function valuesInText(manifest: ReadManifest, path: FieldPath): YamlDocument[] {
  const text = field(manifest.object, ...path) ?? '';
  if (typeof text !== 'string')
    throw new HooklessError({
      place: placeIn(manifest, path),
      message: 'must be text',
      fix: 'write "|" after the key',
    });
  return readYaml('\n'.repeat(manifest.lineOf(path)) + text, manifest.file, 'helm');
}

/** Earlier documents with one `--set` applied. It must see them, as it may change one item of their list. */
export function withSet(
  earlier: readonly ValuesDocument[],
  flag: SetFlag,
  argument: string,
  manifest: ReadManifest,
  path: FieldPath,
): ValuesDocument[] {
  const merged = earlier.reduce(
    (data, { value }) => mergeValues(data, structuredClone(value) as Record<string, unknown>),
    {},
  );
  const line = manifest.lineOf(path);
  const assignments = parseSet(flag, argument, String);
  for (const assignment of assignments) assigner()(merged, assignment, placeIn(manifest, path));
  const lineOf = (key: FieldPath): number => {
    if (assignments.some((assignment) => overlaps(key, assignment.path))) return line;
    const source = earlier.findLast(({ value }) => field(value, ...key) !== undefined);
    return source?.lineOf(key) ?? line;
  };
  const assigned = [...earlier.flatMap((document) => document.assigned ?? []), ...assignments.map((each) => each.path)];
  return [{ value: merged, file: manifest.file, line, lineOf, assigned }];
}

/** Whether one path starts with the other. */
function overlaps(a: FieldPath, b: FieldPath): boolean {
  return a.every((step, depth) => depth >= b.length || b[depth] === step);
}
