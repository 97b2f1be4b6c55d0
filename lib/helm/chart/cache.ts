import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cachePath, quietly, writeCached } from '../../workspace/cache-folder';
import { listFiles } from '../../workspace/files';
import { digestOfFiles } from './files';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

/** The layers whose code shapes an entry. */
const CODE = ['base', 'helm', 'manifest', 'rules', 'synth'];
/** The CLI's bundle has it built in, which spares each run the reading of those files. */
declare const BUNDLED_CODE_DIGEST: string | undefined;
let codeDigest = typeof BUNDLED_CODE_DIGEST === 'string' ? BUNDLED_CODE_DIGEST : undefined;

/**
 * One result, kept outside the repository.
 * It is encrypted with a key made from its inputs: values that a later check refuses as secret may be in it, and only
 * who has those values can read it. A damaged entry fails to decrypt, and so counts as none.
 */
export class CacheEntry<T> {
  private readonly key: Buffer;
  private readonly path?: string;

  public constructor(inputs: unknown, env: NodeJS.ProcessEnv) {
    codeDigest ??= digestOfOwnCode();
    this.key = createHash('sha256').update(codeDigest).update(JSON.stringify(inputs)).digest();
    const name = createHash('sha256').update(this.key).digest('hex');
    if (!env.HOOKLESS_NO_CACHE) this.path = quietly(() => cachePath(env, 'renders', name));
  }

  public read(): T | undefined {
    const { path, key } = this;
    if (path === undefined) return undefined;
    return quietly(() => {
      const stored = readFileSync(path);
      const decipher = createDecipheriv(CIPHER, key, stored.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(stored.subarray(-TAG_BYTES));
      const text = Buffer.concat([decipher.update(stored.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      quietly(() => utimesSync(path, new Date(), new Date()));
      return JSON.parse(text.toString()) as T;
    });
  }

  public write(result: T): void {
    const { path, key } = this;
    if (path === undefined) return;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce);
    const encrypted = Buffer.concat([cipher.update(JSON.stringify(result)), cipher.final()]);
    writeCached(path, Buffer.concat([nonce, encrypted, cipher.getAuthTag()]));
    quietly(() => removeUnused(dirname(path)));
  }
}

function removeUnused(folder: string): void {
  for (const name of listFiles(folder)) {
    const path = join(folder, name);
    if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path, { force: true });
  }
}

/** A version number would not tell two builds apart. */
export function digestOfOwnCode(): string {
  const root = join(__dirname, '..', '..');
  const paths = listFiles(root, CODE).filter((path) => !path.endsWith('.d.ts'));
  return digestOfFiles(new Map(paths.map((path) => [path, readFileSync(join(root, path))])));
}
