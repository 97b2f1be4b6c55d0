import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { type GitOpsAppProps, Manifest, Release } from '../../../lib';
import { toYaml } from '../../../lib/manifest/write-yaml';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { newApp } from '../../support/synth';
import { deployment } from '../plan/support';

const INSTALLED = toYaml({ ...deployment('web', { container: { name: 'old' } }), metadata: { name: 'web' } });

function project(...apps: GitOpsAppProps[]) {
  const dir = tempDir({ 'manifest.yaml': INSTALLED, 'ours.yaml': toYaml(deployment('web')), 'empty.yaml': '' });
  for (const props of apps) {
    const app = newApp({ dir, ...props });
    new Manifest(new Release(app, 'shop', { namespace: 'shop' }), 'web', deployment('web'));
    new Manifest(new Release(app, 'other', { namespace: 'shop' }), 'other', deployment('other'));
    app.synth();
  }
  return dir;
}

const adopt = (cwd: string, ...flags: string[]) =>
  hookless(['adopt', 'shop', '-', '-n', 'shop', ...flags], { cwd, stdin: INSTALLED });

test('prints a valid script of numbered steps, and changes nothing', async () => {
  const cwd = project({});
  const before = readFiles(cwd);
  const { code, stdout, stderr } = await hookless(['adopt', 'shop', 'manifest.yaml', 'empty.yaml', '-n', 'shop'], {
    cwd,
  });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.match(/^# \d\. \w+/gm)).toEqual(['# 1. See', '# 2. Check', '# 3. Clear', '# 4. Deploy', '# 5. Retire']);
  execFileSync('sh', ['-n'], { input: stdout });
  expect(readFiles(cwd)).toEqual(before);
});

test.each<[GitOpsAppProps[], string[], string]>([
  [[{}], [], 'wait kustomization.kustomize.toolkit.fluxcd.io/shop-wave-99 --for=create'],
  [
    [{ flux: false, argoCd: { repoURL: 'https://git.example.com/a.git' } }],
    [],
    'wait application.argoproj.io/shop --for=create',
  ],
  [[{ flux: false }], [], '--kustomize=dist/releases/shop/wave-99\nkubectl -n shop rollout status deployment.apps/web'],
  [
    [{ cluster: 'east' }, { cluster: 'west' }],
    ['--cluster=west', '--engine=kubectl'],
    '--kustomize=dist/west/releases/shop/wave-99',
  ],
  [[], ['--to=ours.yaml'], '--filename=ours.yaml'],
])('%j with %j deploys the one release', async (apps, flags, command) => {
  const { stdout } = await adopt(project(...apps), ...flags);
  expect(stdout).toContain(command);
  expect(stdout).not.toMatch(/\/other/);
});

describe('of the other releases, only the shared one is deployed', () => {
  const releasesIn = (script: string) =>
    [...script.matchAll(/--kustomize=dist\/releases\/([^/]+)/g)].map(([, name]) => name);
  function appWith(props: GitOpsAppProps, namespaces: Record<string, string>) {
    const dir = tempDir();
    const app = newApp({ dir, ...props });
    for (const [name, namespace] of Object.entries(namespaces)) {
      const release = new Release(app, name, { namespace, createNamespace: true });
      const workload = name === 'shop' ? 'web' : name;
      if (name !== 'empty-shared')
        new Manifest(release, 'pods', { ...deployment(workload), metadata: { name: workload } });
    }
    app.synth();
    return dir;
  }
  // The last has nothing but a Namespace, like the real one.
  const NAMESPACES = { shop: 'shop', 'billing-shared': 'shop', 'empty-shared': 'empty' };

  test.each<[GitOpsAppProps, string]>([
    [{}, 'hookless-shared'],
    [{ flux: { name: 'team' } }, 'team-shared'],
    [{ flux: false }, 'hookless-shared'],
  ])('with %j it is %s, and goes first', async (props, shared) => {
    const { stdout } = await adopt(appWith(props, NAMESPACES), '--engine=kubectl');
    expect([...new Set(releasesIn(stdout))]).toEqual([shared, 'shop']);
  });

  test.each(['flux', 'argocd'])('%s is not waited for on the others', async (engine) => {
    const cwd = appWith({ argoCd: { repoURL: 'https://git.example.com/a.git' } }, NAMESPACES);
    const { stdout } = await adopt(cwd, `--engine=${engine}`);
    expect([...new Set(stdout.match(/\w+-shared/g))]).toEqual(['hookless-shared']);
  });
});

test.each<[GitOpsAppProps[], string[], string]>([
  [[], [], 'dist: there is no output here'],
  [[], ['--to=absent'], 'absent: there is no such file'],
  [[{}], ['absent.yaml'], 'absent.yaml: there is no such file'],
  [[{}], ['-n', 'shops'], "it has none of the release's objects, such as Deployment shops/web"],
  [[{}], ['-n', 'Shop $x'], '--namespace: '],
  [[{}], ['--owner=shop'], 'is not KIND/NAMESPACE/NAME'],
  [[{}], ['--engine=argocd'], 'has no wiring for argocd'],
  [[{}], ['--cluster=east'], 'no output names a cluster'],
  [[{ cluster: 'east' }, { cluster: 'west' }], [], 'choose one with --cluster: east, west'],
])('%j with %j is refused', async (apps, flags, message) => {
  expect(await adopt(project(...apps), ...flags)).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('empty input, as from a helm that failed, is refused', async () => {
  const cwd = project({});
  expect((await hookless(['adopt', 'shop', join(cwd, 'empty.yaml'), '-n', 'shop'], { cwd })).stderr).toContain(
    'the input has no object of this release',
  );
});
