import { immutableChanges } from '../../../lib/manifest/immutable';
import { crd, CRD_CASES, kite, version } from '../../commands/plan/dangers/crd-cases';
import { claim, workload } from '../../commands/plan/support';
import { CASES } from '../../manifest/immutable-cases';
import { ApiError, ref } from '../support/api';
import { type Cluster, startCluster } from '../support/cluster';
import { waitFor } from '../support/processes';

let cluster: Cluster;
let count = 0;

beforeAll(async () => {
  cluster = await startCluster({ controllers: false, podSecurity: 'privileged' });
  await cluster.createNamespace('shop');
  await cluster.api.apply(ref('ServiceAccount', 'shop', 'default'));
}, 600_000);
afterAll(() => cluster?.stop());

function renamed(object: any, name: string) {
  if (object.kind !== 'CustomResourceDefinition') return { ...object, metadata: { ...object.metadata, name } };
  return {
    ...object,
    metadata: { name: `x.${name}.example.com` },
    spec: { ...object.spec, group: `${name}.example.com` },
  };
}

test.each(CASES)('%s', async (_, from, to) => {
  const name = `case-${count++}`;
  const [before, after] = [from, to].map((object) => renamed(object, name));
  const live = await cluster.api.apply(before);
  if (before.kind === 'CustomResourceDefinition') await cluster.served(before);
  const refusal = await cluster.api.apply(after, { dryRun: true }).then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof ApiError && error.status === 422) return error.message;
      // A warning comes with a change that is taken.
      if (error instanceof ApiError && error.status === 299) return undefined;
      throw error;
    },
  );

  expect({ refusal, predicted: immutableChanges(before, after).length > 0 }).toEqual({
    refusal,
    predicted: refusal !== undefined,
  });
  const seemsToApplyOnce = before.kind !== 'Pod' && immutableChanges(live, before).length > 0;
  if (seemsToApplyOnce) expect(await refusalOf(before)).toMatch(/is invalid/);
});

/** The server's answer to a dry run, or nothing if it takes the object. */
function refusalOf(object: any) {
  return cluster.api.apply(object, { dryRun: true }).then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof ApiError) return error.message;
      throw error;
    },
  );
}

test.each(CRD_CASES.map((each) => [each[0], each] as const))('a CRD: %s', async (_, [, from, to, was, now, kind]) => {
  const group = `case-${count++}.example.com`;
  await cluster.installCrds([crd(group, from)]);
  await cluster.api.apply(kite(group, was));

  // The server takes a moment to use a new CRD. A new column shows when it does.
  const additionalPrinterColumns = [{ name: 'New', type: 'string', jsonPath: '.metadata.name' }];
  const next = crd(
    group,
    to.map((each) => ({ ...each, additionalPrinterColumns })),
  );
  await cluster.api.apply(next);
  const served: any = to.findLast((each: any) => each.served);
  await waitFor('the new CRD', async () =>
    (await cluster.kubectl(['get', `kites.${served.name}.${group}`, '-A']).catch(() => '')).includes('NEW'),
  );

  expect(await refusalOf(kite(group, now))).toEqual(kind && expect.any(String));
});

test('a CRD cannot lose a version that was stored two commits ago', async () => {
  const group = 'stored.example.com';
  await cluster.installCrds([crd(group, [version('v1beta1')])]);
  const live = await cluster.api.apply(crd(group, [version('v1beta1', {}, { storage: false }), version('v1')]));
  const last = crd(group, [version('v1')]);
  expect(await refusalOf(last)).toContain('storedVersions');
  expect(immutableChanges(live, last)).toHaveLength(1);
});

test('the two commits that the plan advises do lead to OnDelete', async () => {
  const updating = (updateStrategy?: object) => workload('StatefulSet', 'stepwise', { updateStrategy });
  await cluster.api.apply(updating());
  await cluster.api.apply(updating({ rollingUpdate: { partition: 0 } }));
  expect(await refusalOf(updating({ type: 'OnDelete' }))).toBeUndefined();
});

test('a bound claim grows only if its class allows that', async () => {
  const sized = (storage: string) =>
    claim('growing', { storageClassName: 'growing', resources: { requests: { storage } } });
  const storageClass = { ...ref('StorageClass', '', 'growing'), provisioner: 'example.com/a' };
  await cluster.api.apply({ ...storageClass, allowVolumeExpansion: true });
  await cluster.api.setStatus(await cluster.api.apply(sized('1Gi')), { phase: 'Bound', capacity: { storage: '1Gi' } });
  await waitFor('the claim to be expandable', async () => (await refusalOf(sized('2Gi'))) === undefined);

  await cluster.api.apply(storageClass);
  expect(await waitFor('a refusal', () => refusalOf(sized('2Gi')))).toContain('must support resize');
});
