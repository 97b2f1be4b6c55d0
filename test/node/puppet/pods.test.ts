// A whole PuppetStack as emitted, with its own scripts, on the light images. What is checked follows from the pod specs.
import { X509Certificate } from 'node:crypto';
import { PuppetStack, type PuppetStackProps, SecretRef } from 'cdk8s-hookless';
import { containersOf } from '../../../lib/manifest/pods';
import { BACKUP, COMPILER, MASTER, podsOf, POSTGRES, PUPPETDB, R10K, render } from '../../charts/puppet/support';
import { Repository } from '../../real/core/repository';
import { type LiveObject, ref } from '../../real/support/api';
import { NODE_NAME } from '../support/addresses';
import { importImages } from '../support/images';
import { useNode } from '../support/site';
import { addSpareNode, SPARE_NODE } from '../support/spare-node';
import { lightImage } from './images';
import { faultsOf, inspect, runningContainers } from './inspect';

const NAMESPACE = 'puppet';
const PROPS: PuppetStackProps = {
  namespace: NAMESPACE,
  compilers: { replicas: 1 },
  code: {
    repository: { url: 'ssh://git@git.example.com/control.git', ssh: SecretRef.existing('git') },
    standalone: {},
  },
  hiera: { eyamlKeys: SecretRef.existing('eyaml') },
  ca: {
    autosign: { names: ['*.example.com'] },
    backup: { repository: 's3:https://s3.example.com/ca', credentials: SecretRef.existing('backup') },
  },
  postgres: { backup: { repository: 's3:https://s3.example.com/db', credentials: SecretRef.existing('backup') } },
  puppetboard: {},
};
const SECRETS = {
  git: { id_rsa: 'a PRIVATE KEY', known_hosts: 'git.example.com' },
  eyaml: { 'private_key.pkcs7.pem': 'a PRIVATE KEY', 'public_key.pkcs7.pem': 'a certificate' },
  backup: { restic_password: 'unused' },
};

const site = useNode(NAMESPACE);
const { node, cluster } = site;
const stack = render(PROPS);
const workloads = podsOf(stack.objects);
const isJob = (name: string) => stack.names('CronJob').includes(name);
const claimsOf = ({ volumes = [] }): string[] =>
  volumes.flatMap((volume: any) => volume.persistentVolumeClaim?.claimName ?? []);

site.beforeAll(async () => {
  const images = new Set(workloads.flatMap((pod) => containersOf(pod).map(({ container }) => container.image!)));
  await importImages(...[...images].map(lightImage));
  await cluster.createNamespace(NAMESPACE);
  for (const [name, stringData] of Object.entries(SECRETS)) {
    await cluster.api.create({ ...ref('Secret', NAMESPACE, name), stringData });
  }
  await new Repository(site).deploy('puppet', (app) => new PuppetStack(app, 'puppetserver', PROPS));
});

async function podOf(workload: string) {
  const labels = Object.entries(stack.pod(workload).template.metadata.labels).map((pair) => pair.join('='));
  return node.until(`a running pod of ${workload}`, async () =>
    (await node.pods(NAMESPACE, labels.join(','))).find(({ status }) => status.phase === 'Running'),
  );
}

async function inspectAll(pod: LiveObject) {
  return Promise.all(runningContainers(pod).map((container) => inspect(node, pod, container)));
}

/** Runs a CronJob now, and gives its pod, in which restic waits. */
async function startBackup(cronJob: string) {
  await cluster.kubectl(['create', 'job', cronJob, `--from=cronjob/${cronJob}`, `--namespace=${NAMESPACE}`]);
  const pod = await podOf(cronJob);
  expect((await inspectAll(pod)).flatMap(faultsOf)).toEqual([]);
  return pod;
}

/** Lets restic go on, and gives its list of the files that it read. */
async function finishBackup(pod: LiveObject) {
  await node.exec(pod, 'touch /tmp/go');
  const phase = await node.until('the backup to end', async () => {
    const { status } = await cluster.api.get(pod);
    return status.phase !== 'Running' && status.phase;
  });
  expect(phase).toBe('Succeeded');
  return node.logs(pod);
}

/** The node that the scheduler gives a pod with this template. */
async function nodeFor({ metadata, spec }: any) {
  const pod = await cluster.api.create({
    ...ref('Pod'),
    metadata: { ...metadata, namespace: NAMESPACE, generateName: 'placed-' },
    spec,
  });
  const name = await node.until('the scheduler', async () => (await cluster.api.get(pod)).spec.nodeName);
  await cluster.api.delete(pod, { gracePeriodSeconds: 0 });
  return name;
}

site.test('on empty volumes, every container of every workload starts at its first try', async () => {
  const serving = workloads.map(({ name }) => name).filter((name) => !isJob(name));
  expect(serving).toEqual(expect.arrayContaining([MASTER, COMPILER, R10K, PUPPETDB, POSTGRES]));
  for (const workload of serving) {
    const pod = await podOf(workload);
    const statuses = [...pod.status.initContainerStatuses, ...pod.status.containerStatuses];
    expect([workload, statuses.filter(({ ready, restartCount }) => !ready || restartCount > 0)]).toEqual([
      workload,
      [],
    ]);
    expect(await node.missedBy(pod)).toEqual([]);
  }
});

site.test(
  'each container has its user, reads all that it mounts, writes only where it may, and hides its keys',
  async () => {
    const holdersOfCaKey: string[] = [];
    const faults: string[] = [];
    for (const { name } of workloads.filter(({ name }) => !isJob(name))) {
      const inspections = await inspectAll(await podOf(name));
      faults.push(...inspections.flatMap(faultsOf));
      const files = inspections.flatMap((inspection) => inspection.files);
      if (files.some(({ path, isPrivateKey }) => isPrivateKey && path.endsWith('/ca_key.pem')))
        holdersOfCaKey.push(name);
    }
    expect(faults).toEqual([]);
    expect(holdersOfCaKey).toEqual([MASTER]);
  },
);

site.test(
  "a compiler reads r10k's code and trusts the masters and PuppetDB, which has logged in to PostgreSQL",
  async () => {
    const ask = 'curl --silent --show-error --fail --cacert /etc/puppetlabs/puppet/ssl/certs/ca.pem';
    const script = `cat /etc/puppetlabs/code/environments/production/manifests/site.pp
    ${ask} "https://$CA_HOSTNAME:$CA_PORT" "$OPENVOXDB_SERVER_URLS"`;
    const compiler = await podOf(COMPILER);
    // kube-proxy opens a Service a moment after its pod is ready.
    const output = await node.until('both Services to answer', () => node.exec(compiler, script).catch(() => ''));
    expect(output).toBe('node default {}\n{"state":"running"}{"state":"running"}');
    expect(await node.logs(await podOf(PUPPETDB))).toContain('the database has pg_trgm pgcrypto');
  },
);

describe('with a second node, which the scheduler prefers', () => {
  let removeSpareNode: () => Promise<void>;
  site.beforeAll(async () => (removeSpareNode = await addSpareNode(cluster)));
  afterAll(() => removeSpareNode?.());

  site.test(
    "a pod that shares a ReadWriteOnce claim joins the claim's node, and only through its affinity",
    async () => {
      const sharers = workloads.filter((workload) =>
        workloads.some(
          (other) =>
            other !== workload &&
            !isJob(other.name) &&
            claimsOf(other).some((claim) => claimsOf(workload).includes(claim)),
        ),
      );
      expect(sharers.map(({ name }) => name)).toEqual(expect.arrayContaining([COMPILER, R10K, BACKUP]));
      // These come first: a pod on the spare node attracts them until the scheduler has seen its deletion.
      for (const { name, template } of sharers) expect([name, await nodeFor(template)]).toEqual([name, NODE_NAME]);
      for (const { name, template } of sharers) {
        const withoutAffinity = { ...template, spec: { ...template.spec, affinity: undefined } };
        expect([name, await nodeFor(withoutAffinity)]).toEqual([name, SPARE_NODE]);
      }
    },
  );

  site.test("the CA's backup runs beside the master, and reads the CA's every file", async () => {
    const pod = await startBackup(BACKUP);
    const certificate = await node.exec(pod, 'cat /backup/etc/puppetlabs/puppetserver/ca/ca_crt.pem');
    const record = await cluster.api.get(ref('ConfigMap', NAMESPACE, 'puppetserver-ca'));
    expect(new X509Certificate(certificate).fingerprint256).toBe(record.data.fingerprint);
    expect(await finishBackup(pod)).toContain('/ca/ca_key.pem');
  });
});

site.test("the database's backup reads the dump that its first container made", async () => {
  expect(await finishBackup(await startBackup(`${POSTGRES}-backup`))).toContain('/backup/puppetdb.dump');
});
