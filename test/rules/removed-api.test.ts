import { hookless } from '../support/cli';
import { plain, stream } from '../support/manifests';

const check = async (apiVersion: string, kind: string) =>
  (await hookless(['check', '-'], { stdin: stream(plain(apiVersion, kind, 'a')) })).stdout;

test.each([
  ['extensions/v1beta1', 'Deployment', 'since Kubernetes 1.16'],
  ['extensions/v1beta1', 'Ingress', 'since Kubernetes 1.22'],
  ['storage.k8s.io/v1beta1', 'CSINode', 'since Kubernetes 1.22'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 'since Kubernetes 1.32'],
  ['batch/v2alpha1', 'CronJob', 'no current cluster serves'],
  ['policy/v1beta1', 'PodSecurityPolicy', 'the kind has no later version'],
])('%s %s is reported', async (apiVersion, kind, text) => {
  expect(await check(apiVersion, kind)).toContain(text);
});

test.each([
  ['coordination.k8s.io/v1beta1', 'LeaseCandidate'],
  ['policy.example.com/v1beta1', 'Policy'],
])('%s %s is not', async (apiVersion, kind) => {
  expect(await check(apiVersion, kind)).not.toContain('removed-api');
});
