import { HooklessError } from '../../../base/problems';
import { checkProps } from '../../../base/props/check-props';
import * as is from '../../../base/props/shapes';
import { readYaml } from '../../../manifest/read/yaml';
import { CONFIG_FILE } from '../../../workspace/config';
import { readInput } from '../../../workspace/input';
import type { PluginEntry } from './model';

const DOWNLOAD_TIMEOUT_MS = 30_000;

const LIST = is.object<{ validations: readonly PluginEntry[] }>({
  validations: is.required(
    is.listOf(
      is.object<PluginEntry>({
        package: is.required(is.text, "give an npm package, or a path that starts with './'"),
        version: is.required(is.text, 'give an exact version, such as 1.0.0'),
        class: is.required(is.text, 'give the class that the package exports'),
        properties: is.mapOf(is.anything()),
        installEnv: is.mapOf(is.anything()),
      }),
    ),
    'give a list of plugins, or [] for none',
  ),
});

/** The plugins that `validations` lists, inline or in the file or at the URL that it names. */
export async function entriesOf(validations: unknown): Promise<readonly PluginEntry[]> {
  if (typeof validations !== 'string') return checked(validations, CONFIG_FILE);
  // A URL may hold a token, so messages leave it out.
  const isUrl = /^https?:\/\//.test(validations);
  const place = isUrl ? `${CONFIG_FILE}: validations` : validations;
  const bytes = isUrl ? await download(validations, place) : readInput(validations, place);
  return checked(readYaml(bytes, place)[0]?.value, place);
}

function checked(validations: unknown, place: string): readonly PluginEntry[] {
  const entries = validations as PluginEntry[];
  checkProps(LIST, { validations: entries }, { place });
  return entries;
}

async function download(url: string, place: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) }).catch(() => undefined);
  if (response?.ok) return Buffer.from(await response.arrayBuffer());
  throw new HooklessError({
    place,
    message: response ? `its URL answered with status ${response.status}` : 'its URL could not be fetched',
    fix: 'correct the URL, or keep the list in a file of the repository',
  });
}
