import { HooklessError } from '../../base/problems';
import { type Fields, fieldsAt, isFields, listAt, stringAt } from '../../manifest/object';
import { readYaml } from '../../manifest/read/yaml';
import type { ChartFiles } from '../chart/files';
import { mergeValues } from '../values/values';

export function templatesOf(files: ChartFiles): string[] {
  return [...files].filter(([path]) => /(?:^|\/)templates\//.test(path)).map(([, bytes]) => bytes.toString());
}

/**
 * A chart's default values, with each subchart's under its name or alias.
 * These files are long, so one that `isWanted` turns down is not parsed.
 */
export function defaultsOf(files: ChartFiles, isWanted: (text: string) => boolean, folder = ''): Fields {
  const text = files.get(`${folder}values.yaml`)?.toString() ?? '';
  let defaults = isWanted(text) ? readMap(text) : {};
  for (const subchart of subchartFolders(files, folder)) {
    const own = defaultsOf(files, isWanted, subchart);
    if (Object.keys(own).length === 0) continue;
    for (const key of keysOfSubchart(files, folder, subchart)) {
      defaults = { ...defaults, [key]: mergeValues(own, fieldsAt(defaults, key)) };
    }
  }
  return defaults;
}

function subchartFolders(files: ChartFiles, folder: string): string[] {
  return [...files.keys()]
    .filter((path) => path.startsWith(folder) && /^charts\/[^/]+\/Chart\.yaml$/.test(path.slice(folder.length)))
    .map((path) => path.slice(0, -'Chart.yaml'.length))
    .sort();
}

function keysOfSubchart(files: ChartFiles, parent: string, subchart: string): string[] {
  const read = (path: string): Fields => readMap(files.get(path)?.toString() ?? '');
  const name = stringAt(read(`${subchart}Chart.yaml`), 'name') ?? '';
  const keys = ['Chart.yaml', 'requirements.yaml']
    .flatMap((file) => listAt(read(parent + file), 'dependencies'))
    .filter((dependency) => stringAt(dependency, 'name') === name)
    .map((dependency) => stringAt(dependency, 'alias') ?? name);
  return keys.length > 0 ? keys : [name];
}

function readMap(text: string): Fields {
  try {
    const value = readYaml(text, 'values.yaml', 'helm').at(0)?.value;
    return isFields(value) ? value : {};
  } catch (error) {
    // Whether the chart's own files are sound is for Helm to say.
    if (HooklessError.is(error)) return {};
    throw error;
  }
}
