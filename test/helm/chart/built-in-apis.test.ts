import { hookless } from '../../support/cli';
import { writeFiles } from '../../support/files';
import { deployment } from '../../support/manifests';
import { standInHelm } from '../../support/stand-in-helm';

const BUDGET = 'policy/v1/PodDisruptionBudget';
const AUTOSCALER = 'autoscaling/v2/HorizontalPodAutoscaler';

const asksFor = (...apis: string[]) => apis.map((api) => `{{ $.Capabilities.APIVersions.Has "${api}" }}`).join('\n');

/** What Helm is told that the cluster has. */
async function apisFor(files: Record<string, string>, ...flags: string[]) {
  const { helm, folder, lines } = standInHelm([deployment('web')]);
  writeFiles(folder, files);
  expect((await hookless(['template', 'shop', folder, '--helm', helm, ...flags])).code).toBe(0);
  return lines('args').flatMap((arg) => /^--api-versions=(.*)/.exec(arg)?.[1] ?? []);
}

test.each([BUDGET, AUTOSCALER, 'apiregistration.k8s.io/v1'])('a chart that asks for %s gets it', async (api) => {
  expect(await apisFor({ 'templates/a.yaml': asksFor(api) })).toEqual([api]);
});

test('a subchart may ask through a helper', async () => {
  const files = {
    'charts/cache/templates/_helpers.tpl': '{{ define "serves" }}{{ .top.Capabilities.APIVersions.Has .api }}{{ end }}',
    'charts/cache/templates/a.yaml': `{{ include "serves" (dict "top" $ "api" \`${BUDGET}\`) }}`,
  };
  expect(await apisFor(files)).toEqual([BUDGET]);
});

test("an add-on's API or a beta is the user's to give", async () => {
  const files = { 'templates/a.yaml': asksFor('example.com/v1/Widget', 'policy/v1beta1/PodDisruptionBudget', BUDGET) };
  expect(await apisFor(files, '-a', 'example.com/v2')).toEqual(['example.com/v2', BUDGET]);
});

test('a chart that does not ask gets none', async () => {
  const files = { 'templates/a.yaml': 'apiVersion: "apiregistration.k8s.io/v1"', 'README.md': asksFor(BUDGET) };
  expect(await apisFor(files)).toEqual([]);
});

test.each([
  ['1.20.4', []],
  ['v1.21', [BUDGET]],
  ['1.34.0', [BUDGET, AUTOSCALER]],
])('a cluster of %s has only its own', async (version, apis) => {
  expect(await apisFor({ 'templates/a.yaml': asksFor(AUTOSCALER, BUDGET) }, '--kube-version', version)).toEqual(apis);
});
