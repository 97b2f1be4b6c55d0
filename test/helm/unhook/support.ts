import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { logicalName } from '../../../lib/manifest/logical-name';
import { readManifests } from '../../../lib/manifest/read/manifests';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { plain, stream } from '../../support/manifests';
import { find, waveOf } from '../../support/synth';

export const binding = (name: string) =>
  plain('rbac.authorization.k8s.io/v1', 'RoleBinding', name, {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: 'shop' }],
  });

function lookUpIn(text: string) {
  const objects: any[] = readManifests(text, 'output').map(({ object }) => object);
  const get = (kind: string, name: string) => find(objects, kind, name);
  return {
    objects,
    get,
    /** The wave of each `Kind/name`. */
    waves: (...names: string[]) => names.map((name) => waveOf(get(...(name.split('/') as [string, string])))),
  };
}

/** Runs `hookless unhook` on objects, and fails unless `hookless check` passes whatever it prints. */
export async function unhook(input: object[], ...flags: string[]) {
  // The Jobs of these tests have no deadline, which is a matter for that rule's own tests.
  const args = ['unhook', '-', '-n', 'shop', '--ignore=job-deadline', ...flags];
  const result = await hookless(args, { stdin: stream(...input) });
  if (result.code === 0 && !flags.includes('--ignore')) {
    expect(await hookless(['check', '-', '--strict'], { stdin: result.stdout })).toMatchObject({ code: 0 });
  }
  return { ...result, ...lookUpIn(result.stdout) };
}

/** One `--output-dir`, from commit to commit. */
export class Folder {
  public static copyOf(path: string) {
    const folder = new Folder();
    cpSync(path, join(folder.cwd, 'shop'), { recursive: true });
    folder.jobNames = folder.read().jobObjects.map(({ metadata }) => metadata.name);
    return folder;
  }

  public readonly cwd = tempDir();
  private jobNames: string[] = [];

  public read() {
    const releases = join(this.cwd, 'shop/releases');
    const files = Object.entries(existsSync(releases) ? readFiles(releases) : {});
    const manifests = files.filter(([path]) => path.endsWith('.yaml') && !path.endsWith('kustomization.yaml'));
    const output = lookUpIn(manifests.map(([, text]) => text).join('---\n'));
    return { ...output, jobObjects: output.objects.filter(({ kind }) => kind === 'Job') };
  }

  /** `jobs` are those in the output, and `runs` those among them that the last commit did not have under this name. */
  public async commit(input: object[] | string, ...flags: string[]) {
    const stdin = typeof input === 'string' ? input : stream(...input);
    const result = await hookless(['unhook', '-', '-n', 'shop', '--output-dir', 'shop', ...flags], {
      cwd: this.cwd,
      stdin,
    });
    const output = this.read();
    const added = output.jobObjects.filter(({ metadata }) => !this.jobNames.includes(metadata.name));
    this.jobNames = output.jobObjects.map(({ metadata }) => metadata.name);
    return {
      ...result,
      ...output,
      jobs: output.jobObjects.map(logicalName).sort(),
      runs: added.map(logicalName).sort(),
    };
  }
}
