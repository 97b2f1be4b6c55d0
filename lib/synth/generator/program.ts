import { usesBcrypt } from '../../manifest/recipe-parts';
import type { GeneratorConfig } from './contract';

export const MAIN_FILE = 'main.js';

/** The build joins lib/programs/generator/ into a module that holds each file's text. */
interface ProgramFiles {
  readonly main: string;
  readonly bcrypt: string;
  readonly x509: string;
}

/** The files that a config needs. The libraries are most of the size, and few releases need them. */
export function programFiles({ values, secrets }: GeneratorConfig): Record<string, string> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded only by a release that has a recipe
  const { main, bcrypt, x509 } = require('./program.bundle.js') as ProgramFiles;
  const files: Record<string, string> = { 'package.json': '{ "type": "module" }\n', [MAIN_FILE]: main };
  if (secrets.some(({ keys }) => Object.values(keys).some(usesBcrypt))) files['bcrypt.js'] = bcrypt;
  if (Object.values(values).some(({ type }) => type === 'certificate')) files['x509.js'] = x509;
  return files;
}
