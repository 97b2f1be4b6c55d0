import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { HooklessError } from '../../base/problems';
import { type Fields, stringAt } from '../../manifest/object';
import { displayPath, isWithin, realPath } from '../../workspace/files';
import { ownPackage, PACKAGE_ROOT } from '../../workspace/own-package';
import type { Write } from '../../workspace/write';
import { packSelf } from './pack';
import { readManifest } from './starter';

const SECTIONS = ['dependencies', 'devDependencies'];
/** A copy that `init` made: its path, and its version. */
const VENDORED = /^file:(vendor\/cdk8s-hookless-(\d+\.\d+\.\d+)[\w.-]*\.tgz)$/;

/** Points a repository at this installation, or at `from`, and removes the copy that it had. */
export function upgradeWrites(folder: string, from: string | undefined, env: NodeJS.ProcessEnv): Write[] {
  const { name } = ownPackage();
  const manifest = readManifest(folder);
  const section = SECTIONS.find((key) => stringAt(manifest, key, name) !== undefined);
  if (section === undefined) {
    throw new HooklessError({
      place: displayPath(folder),
      message: `no package.json here depends on ${name}`,
      fix: "name your app's folder, or drop --upgrade to start one",
    });
  }
  const [, oldCopy, oldVersion] = VENDORED.exec(stringAt(manifest, section, name) ?? '') ?? [];
  const writes: Write[] = [];
  let source = from;
  if (source === undefined) {
    refuseOlder(folder, oldVersion);
    const { name: file, bytes } = packSelf(env);
    // Under an unchanged name, npm would keep what package-lock.json has.
    const hash = createHash('sha256').update(bytes).digest('hex').slice(0, 8);
    const path = `vendor/${file.replace(/\.tgz$/, `-${hash}.tgz`)}`;
    writes.push({ folder, path, text: bytes });
    source = `file:${path}`;
  }
  const upgraded = { ...manifest, [section]: { ...(manifest[section] as Fields), [name]: source } };
  writes.push({ folder, path: 'package.json', text: `${JSON.stringify(upgraded, undefined, 2)}\n` });
  if (oldCopy && source !== `file:${oldCopy}` && existsSync(join(folder, oldCopy))) {
    writes.push({ folder, path: oldCopy });
  }
  return writes;
}

function refuseOlder(folder: string, oldVersion: string | undefined): void {
  const { version } = ownPackage();
  const fix = "run the newer version's `hookless`, or name its git URL or tarball with --from";
  if (isWithin(realPath(PACKAGE_ROOT), realPath(join(folder, 'node_modules')))) {
    throw new HooklessError({ place: '--upgrade', message: 'this is the copy that the repository already has', fix });
  }
  if (oldVersion !== undefined && version.localeCompare(oldVersion, 'en', { numeric: true }) < 0) {
    const message = `this installation is ${version}, and the repository has ${oldVersion}`;
    throw new HooklessError({ place: '--upgrade', message, fix });
  }
}
