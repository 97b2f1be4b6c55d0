import { isUtf8 } from 'node:buffer';
import { resolve } from 'node:path';
import { HooklessError, type Problem, throwIfAny } from '../../base/problems';
import { field, type FieldPath, type Fields, isFields } from '../../manifest/object';
import { readYaml, type YamlDocument } from '../../manifest/read/yaml';
import { type InputSource, readInput } from '../../workspace/input';
import { assigner } from './assign';
import { kindOfValue } from '../../base/props/kind-of-value';
import { parseSet, type SetFlag } from './set-syntax';
import { mergeValues, type Values } from './values';

/** The arguments of Helm's values flags, each in the order given. */
export interface ValuesSources {
  readonly values?: readonly string[];
  readonly setJson?: readonly string[];
  readonly set?: readonly string[];
  readonly setString?: readonly string[];
  readonly setFile?: readonly string[];
  readonly setLiteral?: readonly string[];
}

export interface ValuesFiles extends InputSource {
  /** Fetches values from an address. Without it, an address is refused. */
  readonly atAddress?: (address: string) => Buffer;
}

const ADDRESS = /^[a-z][a-z\d+.-]+:\/\//i;

/** Turns the documents of one `-f` file into documents of values. */
export type Extract = (documents: YamlDocument[]) => YamlDocument[];

/** Helm applies the flags in this order, wherever they stand on the command line. */
const SET_FLAGS: readonly [keyof ValuesSources, SetFlag][] = [
  ['setJson', '--set-json'],
  ['set', '--set'],
  ['setString', '--set-string'],
  ['setFile', '--set-file'],
  ['setLiteral', '--set-literal'],
];

/** Merges files and flags as Helm does. Throws a HooklessError with every one that cannot be read. */
export function loadValues(
  sources: ValuesSources,
  files: ValuesFiles,
  extract: Extract = (documents) => documents,
): Values {
  let data: Fields = {};
  const origins: ((path: FieldPath) => string | undefined)[] = [];
  const problems: Problem[] = [];
  const read = fileReader(files);
  const assign = assigner();

  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (!HooklessError.is(error)) throw error;
      problems.push(...error.problems);
    }
  };
  const merge = (value: unknown, placeAt: (path: FieldPath) => string): void => {
    if (!isFields(value)) {
      throw new HooklessError({
        place: placeAt([]),
        message: `values must be a map, but are ${kindOfValue(value)}`,
        fix: 'write "key: value" lines',
      });
    }
    // A copy, since aliases share objects and `--set` changes them in place.
    data = mergeValues(data, JSON.parse(JSON.stringify(value)) as Fields);
    origins.push((path) => (field(value, ...path) === undefined ? undefined : placeAt(path)));
  };

  for (const name of (sources.values ?? []).flatMap(splitNames)) {
    attempt(() => {
      for (const document of extract(readYaml(read(name), shownName(name), 'helm'))) {
        merge(document.value, (path) => `${document.file}:${document.lineOf(path)}`);
      }
    });
  }

  for (const [source, flag] of SET_FLAGS) {
    for (const argument of sources[source] ?? []) {
      attempt(() => {
        if (flag === '--set-json' && argument.trimStart().startsWith('{'))
          return merge(wholeJson(argument), () => flag);
        for (const assignment of parseSet(flag, argument, (name) => asText(read(name), name))) {
          assign(data, assignment, flag);
          origins.push((path) =>
            path.every((step, depth) => (assignment.path[depth] ?? step) === step) ? flag : undefined,
          );
        }
      });
    }
  }

  throwIfAny(problems);
  return { data, sourceOf: (path) => origins.findLast((origin) => origin(path) !== undefined)?.(path) };
}

/** `-f a.yaml,b.yaml`; a name with a comma in it goes in double quotes. */
function splitNames(argument: string): string[] {
  return [...argument.matchAll(/"((?:[^"]|"")*)"|[^,]+/g)].map(
    ([plain, quoted]) => quoted?.replaceAll('""', '"') ?? plain,
  );
}

/** An address is not shown, since it may hold a token. */
function shownName(name: string): string {
  if (name.trim() === '-') return 'stdin';
  return ADDRESS.test(name) ? 'values from a URL' : name;
}

function fileReader({ cwd, stdin, atAddress }: ValuesFiles): (name: string) => Buffer {
  let piped: Buffer | undefined;
  return (name) => {
    if (name.trim() === '-') return (piped ??= stdin());
    if (ADDRESS.test(name)) {
      if (atAddress) return atAddress(name);
      throw new HooklessError({
        place: 'values',
        message: 'cannot be read from a URL',
        fix: 'download the file, or pipe it to "-f -"',
      });
    }
    return readInput(resolve(cwd, name), name);
  };
}

function asText(bytes: Buffer, name: string): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  throw new HooklessError({ place: name, message: 'the text is not valid UTF-8', fix: 'save the file as UTF-8' });
}

function wholeJson(argument: string): unknown {
  const assignments = parseSet('--set-json', `values=${argument}`, String);
  if (assignments.length === 1) return assignments[0].value;
  throw new HooklessError({
    place: '--set-json',
    message: 'there is text after the JSON object',
    fix: 'give it a flag of its own',
  });
}
