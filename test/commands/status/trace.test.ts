import { join } from 'node:path';
import { type GitOpsAppProps, Release } from '../../../lib';
import { diagnose } from '../../../lib/commands/status/causes';
import { ObjectsAlone } from '../../../lib/commands/status/engines/objects-alone';
import type { ClusterView, Diagnosis } from '../../../lib/commands/status/model';
import { buildReport } from '../../../lib/commands/status/report/build';
import { SourceApp } from '../../../lib/commands/status/source-app';
import { ClusterOutput } from '../../../lib/commands/status/stages';
import { trace } from '../../../lib/commands/status/trace';
import { logicalName } from '../../../lib/manifest/logical-name';
import { type Identity, identityOf, keyOf } from '../../../lib/manifest/object';
import { versionOnDisk } from '../../../lib/workspace/read-output';
import { tempDir } from '../../support/files';
import { configMap, deployment, job } from '../../support/objects';
import { newApp, stderrOf } from '../../support/synth';

jest.mock('../../../lib/commands/status/causes');

type Fault = { health: Diagnosis['health']; waitsFor?: Identity } | 'absent';

/** shop's `web` waits for database's `migrate`, and that for its `postgres`. `blog` waits for nothing. */
function outputOf(props: GitOpsAppProps) {
  const dir = tempDir();
  const app = newApp({ dir, ...props });
  const [database, shop, blog] = ['database', 'shop', 'blog'].map(
    (name) => new Release(app, name, { namespace: name }),
  );
  const migrate = job(database, 'migrate');
  migrate.addDependency(deployment(database, 'postgres'));
  deployment(shop, 'web').addDependency(migrate);
  configMap(shop, 'settings');
  deployment(blog, 'pages');
  stderrOf(() => app.synth());
  return ClusterOutput.choose(versionOnDisk(join(dir, 'dist'), dir), join(dir, 'dist'), undefined);
}

const underFlux = outputOf({ flux: { path: './dist' } });

/** The cluster has the output, but for these faults, by the object's name. */
async function reportOn(faults: Record<string, Fault>, release?: string, output = underFlux) {
  jest.mocked(diagnose).mockImplementation(async (wanted) => {
    const fault = faults[logicalName(wanted)];
    if (!fault || fault === 'absent') return { health: 'ready', causes: [] };
    const cause = { id: 'seeded', object: identityOf(wanted), message: '', evidence: [], fix: '' };
    return { health: fault.health, causes: [{ ...cause, waitsFor: fault.waitsFor }] };
  });
  const get: ClusterView['get'] = async (identity) => {
    const { object } = output.snapshot.get(keyOf(identity))!;
    return { ok: true, value: faults[logicalName(object)] === 'absent' ? undefined : object };
  };
  const engine = new ObjectsAlone(output);
  const wanted = output.stages.filter((stage) => release === undefined || stage.release === release);
  const traced = await trace(wanted, output, { get } as ClusterView, engine);
  const connection = { context: 'test', flags: [], open: jest.fn() };
  const { causes } = buildReport({ engine, connection, wanted, traced, secrets: [] }, output, SourceApp.NOT_RUN);
  return causes.map(({ id, object, holdsUp }) => {
    const waits = holdsUp.map(
      (wait) => `${wait.release} ${wait.wave} > ${wait.waitsFor.release} ${wait.waitsFor.wave}`,
    );
    return [`${id} ${object.name}`, ...waits];
  });
}

const stuck = { health: 'stuck' } as const;
const needing = (kind: string, namespace: string, name: string) => ({
  ...stuck,
  waitsFor: { group: kind === 'Deployment' ? 'apps' : '', kind, namespace, name },
});

test.each([
  ['Flux', underFlux],
  [
    'a shared Application',
    outputOf({
      flux: false,
      argoCd: { repoURL: 'https://example.com/a.git', sharedApplications: { store: ['database', 'shop'] } },
    }),
  ],
])('with the order of %s, the first stuck wave is the only root', async (_, output) => {
  const [[cause, ...waits], ...others] = await reportOn(
    { postgres: stuck, migrate: 'absent', web: stuck },
    'shop',
    output,
  );
  expect([cause, others]).toEqual(['seeded postgres', []]);
  expect(waits).toEqual(['database 99 > database 98', 'shop 99 > database 99']);
});

test('a release that is live has no cause, whatever happens before it', async () => {
  expect(await reportOn({ postgres: stuck, pages: stuck }, 'shop')).toEqual([]);
});

test('a wave that only rolls out, or cannot be judged, does not hide a later one that is stuck', async () => {
  for (const health of ['progressing', 'unknown'] as const) {
    expect(await reportOn({ postgres: { health }, web: stuck })).toEqual([['seeded web'], ['seeded postgres']]);
  }
});

test('what a pod waits for is followed into a release that its wave does not wait for', async () => {
  const faults = { pages: needing('ConfigMap', 'shop', 'settings'), settings: 'absent' as const };
  expect(await reportOn(faults, 'blog')).toEqual([['not-applied settings', 'blog 99 > shop 99']]);
});

test('a pod that waits for a later wave is itself the root', async () => {
  const faults = { postgres: needing('ConfigMap', 'shop', 'settings'), settings: 'absent' as const };
  expect(await reportOn(faults)).toEqual([['seeded postgres', 'shop 99 > database 99']]);
});

test('of two that wait for each other, one is the root', async () => {
  const faults = { pages: needing('Deployment', 'shop', 'web'), web: needing('Deployment', 'blog', 'pages') };
  expect(await reportOn(faults)).toHaveLength(1);
});
