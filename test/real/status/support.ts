import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { Report } from '../../../lib/commands/status/report/model';
import { hookless } from '../../support/cli';
import type { Cluster } from '../support/cluster';
import { run, waitFor } from '../support/processes';
import { tool } from '../support/tools';

/** With these, kubectl knows this cluster and no other. */
export function kubectlEnv(cluster: Cluster) {
  const path = [dirname(tool('kubectl')), process.env.PATH].join(delimiter);
  return { PATH: path, HOME: cluster.dir, KUBECONFIG: cluster.kubeconfig, KUBERNETES_SERVICE_HOST: '' };
}

export function statusIn(cluster: Cluster, cwd: string, args: string[] = []) {
  return hookless(['status', ...args], { cwd, env: kubectlEnv(cluster) });
}

export async function reportIn(cluster: Cluster, cwd: string, args: string[] = []): Promise<Report> {
  const { code, stdout, stderr } = await statusIn(cluster, cwd, [...args, '--format=json']);
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  expect(code).toBe(report.live ? 0 : 1);
  return report;
}

/** `<id> <Kind> <name>` for each cause, without a Job's hash. */
export function causesOf({ causes }: Report) {
  return causes.map(({ id, object }) => `${id} ${object.kind} ${object.name.replace(/-[\da-f]{10}$/, '')}`);
}

export function statesOf({ releases }: Report) {
  return Object.fromEntries(releases.map(({ name, state }) => [name, state]));
}

export function git(dir: string, ...args: string[]) {
  return run(tool('git'), ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd: dir });
}

/** Commits all of a folder, and returns the commit. */
export async function commitAll(dir: string) {
  await git(dir, 'init', '--quiet', '--initial-branch=main');
  await git(dir, 'add', '--all');
  await git(dir, 'commit', '--quiet', '--allow-empty', '--message=Change');
  return (await git(dir, 'rev-parse', 'HEAD')).trim();
}

/** The path of a kubeconfig with this token. */
export function kubeconfigFor(cluster: Cluster, name: string, token: string, server = cluster.url) {
  const file = join(cluster.dir, `kubeconfig-${name}`);
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority': cluster.caFile } }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  writeFileSync(file, JSON.stringify(config));
  return file;
}

/** Refuses every object with the label `refuse`, as a policy engine would. */
export async function refuseLabelled(cluster: Cluster) {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: 'labelled' };
  const resourceRules = [
    { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] },
  ];
  const expression = "!has(object.metadata.labels) || !('refuse' in object.metadata.labels)";
  await cluster.api.apply({
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata,
    spec: { matchConstraints: { resourceRules }, validations: [{ expression, message: 'not on a Friday' }] },
  });
  const spec = { policyName: metadata.name, validationActions: ['Deny'] };
  await cluster.api.apply({ apiVersion, kind: 'ValidatingAdmissionPolicyBinding', metadata, spec });
  await untilRefused(cluster, 'refuse');
}

/** Sends every object with the label `guarded` to a webhook whose Service does not exist. */
export async function guardLabelled(cluster: Cluster) {
  const webhook = {
    name: 'guard.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { service: { namespace: 'default', name: 'guard' } },
    objectSelector: { matchLabels: { guarded: 'yes' } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE', 'UPDATE'], resources: ['configmaps'] }],
  };
  await cluster.api.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'guard' },
    webhooks: [webhook],
  });
  await untilRefused(cluster, 'guarded');
}

function untilRefused(cluster: Cluster, label: string) {
  const metadata = { namespace: 'default', name: 'probe', labels: { [label]: 'yes' } };
  const create = () => cluster.api.create({ apiVersion: 'v1', kind: 'ConfigMap', metadata }, { dryRun: true });
  return waitFor(`objects with the label ${label} to be refused`, () =>
    create().then(
      () => false,
      () => true,
    ),
  );
}

/** The first report that has exactly these causes. An engine passes through other states on its way. */
export async function reportWith(cluster: Cluster, cwd: string, causes: string[], args: string[] = []) {
  let report: Report;
  const hasThem = async () => {
    report = await reportIn(cluster, cwd, args);
    return causesOf(report).join() === causes.join();
  };
  await waitFor(() => `the causes [${causes}], and not ${JSON.stringify(report, undefined, 1)}`, hasThem);
  return report!;
}
