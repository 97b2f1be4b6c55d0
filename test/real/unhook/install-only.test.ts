// The hard cases of hooks that run once: on a real API server under Flux, and in a real git repository.
import { join } from 'node:path';
import { Folder } from '../../helm/unhook/support';
import { bundle } from '../../support/bundle';
import { readFiles } from '../../support/files';
import { deployment, hook, job, service, statefulSet } from '../../support/manifests';
import { standInHelm } from '../../support/stand-in-helm';
import { Clone } from '../git/clone';
import { ref } from '../support/api';
import { type Site, startSite } from '../support/site';

const pod = (tag: number) => ({
  securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  container: {
    image: `example.com/app:${tag}`,
    env: [{ name: 'DB_HOST', value: 'db' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  },
});
const chart = (tag: number) => [
  statefulSet('db', pod(1)),
  service('db'),
  deployment('web', pod(tag)),
  hook('post-install', job('restore', pod(tag))),
  hook('pre-upgrade', job('backup', pod(tag))),
];

describe('under Flux', () => {
  let site: Site;
  beforeAll(async () => {
    site = await startSite();
  }, 600_000);
  afterAll(() => site?.cluster.stop());

  /** A release in a namespace of its own, which stands for one cluster. */
  function clusterFor(namespace: string) {
    const folder = new Folder();
    const flags = ['-n', namespace, '--name', namespace];
    const started = () =>
      site.kubelet.started
        .filter(({ metadata }) => metadata.namespace === namespace)
        .map(({ metadata }) => metadata.labels?.app);
    return {
      write: async (objects: object[], ...more: string[]) =>
        expect(await folder.commit(objects, ...flags, ...more)).toMatchObject({ code: 0 }),
      /** Pushes what is written, and returns the Jobs that then ran. */
      deploy: async (files = readFiles(folder.cwd)) => {
        const before = started().length;
        await site.flux.push(files);
        await site.flux.follow('./shop');
        await site.flux.settled();
        return started()
          .slice(before)
          .filter((name) => name === 'restore' || name === 'backup');
      },
      files: () => readFiles(folder.cwd),
      findJob: (name: string) => site.cluster.api.find(ref('Job', namespace, name)),
      deleteJob: (name: string) =>
        site.cluster.api.delete(ref('Job', namespace, name), { propagationPolicy: 'Background' }),
      /** The Kustomizations of a release outlive its entry, and would fail on the next test's commits. */
      suspend: async () => {
        for (const each of await site.cluster.api.list(ref('Kustomization', 'flux-system'))) {
          if (each.metadata.name !== 'flux-system') await site.cluster.api.patch(each, { spec: { suspend: true } });
        }
      },
    };
  }

  test('a finished Job runs again if it is deleted while in git, and never once it has left', async () => {
    const cluster = clusterFor('live');
    await cluster.write(chart(1));
    const firstCommit = cluster.files();
    expect(await cluster.deploy()).toEqual(['restore']);
    await cluster.deleteJob('restore');
    expect(await cluster.deploy()).toEqual(['restore']);

    await cluster.write(chart(1), '--installed');
    expect(await cluster.deploy()).toEqual([]);
    expect(await cluster.findJob('restore')).toBeDefined();
    // A revert brings it back to git, and finds its name taken.
    expect(await cluster.deploy(firstCommit)).toEqual([]);

    await cluster.write(chart(2));
    expect(await cluster.deploy()).toEqual(['backup']);
    await cluster.deleteJob('restore');
    expect(await cluster.deploy()).toEqual([]);
    expect(await cluster.findJob('restore')).toBeUndefined();

    await cluster.write(chart(2), '--rerun', 'restore=asked');
    expect(await cluster.deploy()).toEqual(['restore']);
    await cluster.suspend();
  });

  test.each([
    ['with-data', [], ['backup']],
    ['empty', ['--first-install', 'rebuilt'], ['restore']],
  ])('a cluster that is rebuilt from git, %s', async (namespace, flags, jobs) => {
    const cluster = clusterFor(namespace);
    await cluster.write(chart(1));
    await cluster.write(chart(2));
    await cluster.write(chart(2), ...flags);
    expect(await cluster.deploy()).toEqual(jobs);
    await cluster.suspend();
  });
});

test('with --base, a release is new until the deployed branch has it, however many drafts it had', async () => {
  const { helm, publish } = standInHelm([]);
  const program = bundle(`
    import { readFileSync } from 'node:fs';
    import { GitOpsApp, HelmChart } from 'cdk8s-hookless';
    const app = new GitOpsApp();
    new HelmChart(app, 'shop', { chart: readFileSync('chart', 'utf8'), namespace: 'shop', helmExecutable: ${JSON.stringify(helm)} });
    app.synth();
  `);
  const clone = Clone.empty({ 'cdk8s.yaml': `app: node ${program}` });
  const jobsOf = async (tag: number, ...flags: string[]) => {
    clone.write({ chart: publish(chart(tag)) });
    expect(await clone.run('synth', ...flags)).toMatchObject({ code: 0 });
    return Object.keys(readFiles(join(clone.cwd, 'dist'))).flatMap((path) => /\/job-([a-z]+)/.exec(path)?.[1] ?? []);
  };
  clone.save();

  expect(await jobsOf(1)).toEqual(['restore']);
  expect(await jobsOf(2)).toEqual(['backup']);
  expect(await jobsOf(2, '--base', 'main')).toEqual(['restore']);
  clone.save();
  expect(await jobsOf(3, '--base', 'main')).toEqual(['backup']);
  expect(await jobsOf(2, '--base', 'main')).toEqual(['restore']);
});
