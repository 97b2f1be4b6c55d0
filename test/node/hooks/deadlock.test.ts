// A pre-install Job mounts a ConfigMap that Helm creates only once the hooks have finished.
import { join } from 'node:path';
import { ref } from '../../real/support/api';
import { run, startServer } from '../../real/support/processes';
import { tool } from '../../real/support/tools';
import { hookless } from '../../support/cli';
import { readFiles, tempDir } from '../../support/files';
import { importImages } from '../support/images';
import { busyboxLayer } from '../support/layers';
import { useNode } from '../support/site';

const CHART = join(__dirname, 'chart');
const site = useNode('hooked', 'unhooked');
const { node, cluster } = site;

site.beforeAll(() => importImages({ names: ['example.com/depot:1'], layers: [busyboxLayer()] }));

site.test('Helm waits for a Job whose pod waits, with FailedMount, for a ConfigMap that Helm holds back', async () => {
  const flags = ['--namespace=hooked', '--create-namespace', `--kubeconfig=${cluster.kubeconfig}`];
  const helm = startServer(tool('helm'), ['install', 'depot', CHART, ...flags, '--timeout=1h']);
  cluster.onStop(() => helm.stop());

  const failure = await node.until('a FailedMount event', async () => {
    helm.assertRunning();
    const [pod] = await node.pods('hooked', 'app=prepare');
    return pod && (await node.missedBy(pod))[0];
  });
  expect(failure).toBe(
    'FailedMount: MountVolume.SetUp failed for volume "scripts" : configmap "depot-scripts" not found',
  );

  const [pod, ...others] = await node.pods('hooked');
  expect(others).toEqual([]);
  expect(pod.status.phase).toBe('Pending');
  expect(await cluster.api.find(ref('ConfigMap', 'hooked', 'depot-scripts'))).toBeUndefined();
  expect(await run(tool('helm'), ['status', 'depot', flags[0], flags[2]])).toContain('STATUS: pending-install');
});

site.test('unhooked, the Job runs once and then the server starts on its data, with nothing missing', async () => {
  const cwd = tempDir();
  const stdin = await run(tool('helm'), ['template', 'depot', CHART, '--namespace=unhooked']);
  const unhooked = await hookless(['unhook', '-', '-n', 'unhooked', '--output-dir', 'depot'], { cwd, stdin });
  expect(unhooked).toMatchObject({ code: 0 });
  await site.flux.push(readFiles(cwd));
  await site.flux.follow('./depot');
  await site.flux.settled();

  const jobPods = await node.pods('unhooked', 'app=prepare');
  expect(jobPods.map(({ status }) => status.phase)).toEqual(['Succeeded']);
  const server = await node.readyPod('unhooked', 'app=server');
  expect(server.status.containerStatuses[0].restartCount).toBe(0);
  const page = await node.exec(server, 'until wget -qO- http://depot; do sleep 1; done');
  expect(page).toBe(`prepared by ${jobPods[0].metadata.name}\n`);

  for (const pod of [...jobPods, server]) {
    // The kubelet posts events late but in order, so any complaint comes before this one.
    await node.until('a Started event', async () =>
      (await node.events(pod)).some((event) => event.startsWith('Started: ')),
    );
    expect(await node.missedBy(pod)).toEqual([]);
  }
});
