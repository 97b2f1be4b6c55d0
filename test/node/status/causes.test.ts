// Faults that need a kubelet or a scheduler, all at once. HOOKLESS_RECORD=1 also renews the unit tests' recording.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Repository } from '../../real/core/repository';
import { addReleases, causesIn, misjudged, prepare } from '../../real/status/causes/seed';
import { reportIn, statesOf, statusIn } from '../../real/status/support';
import { importImages } from '../support/images';
import { busyboxLayer, scriptsLayer } from '../support/layers';
import { useNode } from '../support/site';
import { deployment, FAULTS, IMAGE, ROOT_IMAGE, SCRIPT_IMAGE, secret, SECRET_VALUE, webhook } from './faults';
import { record } from './record';

const RELEASES = { ...FAULTS, healthy: { objects: [deployment()] } };
const COMMON = join(__dirname, '../../../lib/charts/puppet/scripts/common.sh');
const WAIT = `#!/bin/sh
. /hookless/scripts/common.sh
end_on_signal
wait_for 'PostgreSQL at db:5432' false
`;

const site = useNode(...Object.keys(RELEASES));
const { node, cluster } = site;
let repository: Repository;

site.beforeAll(async () => {
  const scripts = scriptsLayer({
    'hookless/scripts/common.sh': readFileSync(COMMON, 'utf8'),
    'hookless/scripts/wait.sh': WAIT,
  });
  await importImages(
    { names: [IMAGE], layers: [busyboxLayer()], user: '1000' },
    { names: [ROOT_IMAGE], layers: [busyboxLayer()] },
    { names: [SCRIPT_IMAGE], layers: [busyboxLayer(), scripts], user: '1000' },
  );
  cluster.onStop(() => cluster.api.delete(webhook('webhook', {})));
  await prepare(cluster, FAULTS);
  await node.readyPod('bad-image', 'app=app');
  await node.until('the pod of an earlier revision', async () => (await node.pods('old-pod')).length > 0);

  repository = new Repository(site);
  await repository.push('faults', (app) => addReleases(app, RELEASES));
  // Each run of status takes processor time from the node, so first wait for the slowest faults by cheaper means.
  for (const namespace of ['liveness', 'crash', 'oom']) {
    await node.until(`a restart in ${namespace}`, async () =>
      (await node.pods(namespace)).some(({ status }) => status.containerStatuses?.[0].restartCount > 0),
    );
  }
});

site.test('status names each fault and no other cause, and none for the healthy release', async () => {
  let wrong: string[] = [];
  const report = await node.until(
    () => wrong.join('\n'),
    async () => {
      const latest = await reportIn(cluster, repository.dir);
      wrong = misjudged(latest, FAULTS);
      return wrong.length === 0 && statesOf(latest).healthy === 'live' && latest;
    },
  );
  expect(report.causes).toHaveLength(Object.keys(FAULTS).length);
  // One pod logs it, and another Secret that has it is read for its keys.
  expect(JSON.stringify(report)).not.toContain(SECRET_VALUE);

  const pods = await node.pods('bad-image');
  const blamed = pods.find(({ metadata }) => metadata.name === causesIn(report, 'bad-image')[0].object.name);
  expect(pods).toHaveLength(2);
  expect(blamed?.spec.containers[0].image).toBe('registry.invalid/app:2');
  if (process.env.HOOKLESS_RECORD) await record(node, Object.keys(RELEASES));
});

site.test('a release turns live once its Secret is there, though the events still complain', async () => {
  const mended = secret('db', { password: SECRET_VALUE });
  await cluster.api.apply({ ...mended, metadata: { name: 'db', namespace: 'no-secret' } });
  const pod = await node.readyPod('no-secret', 'app=app');
  const waited = await statusIn(cluster, repository.dir, ['no-secret', '--wait']);
  expect(waited).toMatchObject({ code: 0 });
  expect(await node.events(pod)).toContain('Failed: Error: secret "db" not found');
});
