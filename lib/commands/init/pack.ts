import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HooklessError, quoteLines } from '../../base/problems';
import { ownPackage, PACKAGE_ROOT } from '../../workspace/own-package';
import { withScratchFolder } from '../../workspace/scratch';

/**
 * This installation as a tarball, so that a new repository needs neither a registry nor a path on this machine
 * to get it.
 */
export function packSelf(env: NodeJS.ProcessEnv): { name: string; bytes: Buffer } {
  const own = ownPackage();
  return withScratchFolder((copy) => {
    for (const path of [...own.files, 'README.md', 'LICENSE'].filter((file) => existsSync(join(PACKAGE_ROOT, file)))) {
      cpSync(join(PACKAGE_ROOT, path), join(copy, path), { recursive: true });
    }
    // npm would run `prepare`, and an installed copy has no source to compile.
    writeFileSync(join(copy, 'package.json'), `${JSON.stringify({ ...own, scripts: undefined }, undefined, 2)}\n`);
    const { status, stderr, error } = spawnSync('npm pack --loglevel error', {
      cwd: copy,
      env,
      shell: true,
      encoding: 'utf8',
    });
    if (status !== 0) {
      throw new HooklessError({
        place: 'npm pack',
        message: `it failed:${quoteLines(error?.message ?? stderr.trim())}`,
        fix: 'put npm on PATH, or name a git URL or a tarball with --from',
      });
    }
    const name = `${own.name}-${own.version}.tgz`;
    return { name, bytes: readFileSync(join(copy, name)) };
  });
}
