import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type RegistrarConfig, type RegistrarEnv, SECRET_KEYS } from '../contract';
import { Failure } from '../../../../programs/kit/failure';
import { certificatesIn, resolveSettings, type Settings } from './settings';

/** Windows PowerShell redirects output as UTF-16, and `kubectl create secret --from-file` keeps the bytes. */
function readText(file: string): string {
  const bytes = readFileSync(file);
  if (bytes[0] === 0xfe && bytes[1] === 0xff && bytes.length % 2 === 0) bytes.swap16();
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');
}

function readSecret(dir: string): Record<string, string> {
  // The kubelet updates all keys at once by moving this link. Half of an update could register a wrong name.
  const link = join(dir, '..data');
  const version = (): string => (existsSync(link) ? realpathSync(link) : dir);
  for (;;) {
    const folder = version();
    const keys = Object.values(SECRET_KEYS).flat().filter((key) => existsSync(join(folder, key)));
    const secret = Object.fromEntries(keys.map((key) => [key, readText(join(folder, key))]));
    if (version() === folder) return secret;
  }
}

/** Called for every pass, so that a mended Secret needs no commit and no restart. */
export function loadSettings(config: RegistrarConfig, { SECRET_DIR, CA_FILE }: Pick<RegistrarEnv, 'SECRET_DIR' | 'CA_FILE'>): Settings {
  const caCertificate = CA_FILE ? readText(CA_FILE) : config.settings.caCertificate;
  if (CA_FILE && certificatesIn(caCertificate ?? '').length === 0) throw new Failure('the key that caFrom names holds no PEM certificate');
  return resolveSettings({ ...config.settings, caCertificate }, readSecret(SECRET_DIR), config.secretName);
}
