import { join, relative } from 'node:path';
import type { Problem } from '../../base/problems';
import { realPath, toPosix } from '../../workspace/files';
import type { Repository } from '../../workspace/git';
import { readTextIfPresent } from '../../workspace/input';

/** What must be committed: a file that stands for it, the usual lines that ignore it, and why it is needed. */
const NEEDED = [
  { name: 'dist', file: 'dist/flux/entry.yaml', line: /^\/?dist(?:\/\*?)?\s*$/m, why: 'the cluster follows' },
  {
    name: 'hookless-lock',
    file: 'hookless-lock/hookless-lock.json',
    line: /^\/?hookless-lock\/?\s*$/m,
    why: 'synth needs',
  },
  {
    name: 'package-lock.json',
    file: 'package-lock.json',
    line: /^\/?package-lock\.json\s*$/m,
    why: 'CI installs from',
  },
];
const VENDORED = {
  name: 'the tarball in vendor',
  file: 'vendor/cdk8s-hookless.tgz',
  line: /^(?:\*\.tgz|\/?vendor\/?)\s*$/m,
  why: 'CI installs the library from',
};

/** In a repository git is asked, which also knows the rules of the folders above and of the user's home. */
export function ignoreWarnings(folder: string, repository: Repository | undefined, isVendored: boolean): Problem[] {
  const needed = isVendored ? [...NEEDED, VENDORED] : NEEDED;
  const gitignore = readTextIfPresent(join(folder, '.gitignore'), '.gitignore') ?? '';
  const ignored = needed.filter(({ file, line }) => {
    if (!repository) return line.test(gitignore);
    return repository.ignores(toPosix(relative(repository.root, join(realPath(folder), file))));
  });
  return ignored.map(({ name, why }) => ({
    place: '.gitignore',
    message: `it ignores ${name}, which ${why}`,
    fix: 'remove that line; `git check-ignore --verbose` finds it',
  }));
}
