import { SecretRef } from '../../../constructs/secret-ref';
import { type ValuesReference, valuesReferences } from '../../../helm/sources/helm-release';
import { DNS_SUBDOMAIN, nameFault } from '../../../manifest/names';
import { listAt, stringAt } from '../../../manifest/object';
import type { Draft } from './draft';
import { readFluxChart } from './flux-chart';
import type { StreamObjects } from './input';
import { readPostRenderers } from './post-renderers';

/** These are read, or only say how the controller goes about its work. */
const KNOWN_FIELDS = [
  ...['chart', 'chartRef', 'releaseName', 'targetNamespace', 'values', 'valuesFrom', 'postRenderers', 'dependsOn'],
  ...['suspend', 'timeout', 'install', 'upgrade', 'test', 'storageNamespace'],
  ...['interval', 'maxHistory', 'rollback', 'uninstall', 'driftDetection', 'persistentClient'],
];

export function readHelmRelease(draft: Draft, objects: StreamObjects, cwd: string): void {
  readFluxChart(draft, objects, cwd);
  readActions(draft);
  readDependencies(draft, objects);
  readPostRenderers(draft);
  for (const reference of valuesReferences(draft.manifest)) {
    if (reference.kind === 'Secret') readSecretValues(draft, reference);
  }
  draft.warnOfOthers(['spec'], KNOWN_FIELDS);
}

function readActions(draft: Draft): void {
  const suspend = draft.at('spec', 'suspend') === true || undefined;
  const timeout = stringAt(draft.at('spec'), 'timeout');
  if (suspend ?? timeout) draft.set({ flux: { suspend, timeout } });

  const skipsAtInstall =
    draft.at('spec', 'install', 'crds') === 'Skip' || draft.at('spec', 'install', 'skipCRDs') === true;
  const skipsAtUpgrade = (draft.at('spec', 'upgrade', 'crds') ?? 'Skip') === 'Skip';
  if (skipsAtInstall && skipsAtUpgrade) draft.set({ includeCrds: false });

  // The release is installed, so only upgrades are still to come.
  if (draft.at('spec', 'upgrade', 'disableHooks') === true) draft.addHelmFlag('--no-hooks');
  if (draft.at('spec', 'upgrade', 'disableSchemaValidation') === true) draft.addHelmFlag('--skip-schema-validation');
  if (draft.at('spec', 'test', 'enable') === true) draft.set({ keepTests: true });
  if (draft.at('spec', 'upgrade', 'preserveValues') === true) {
    const message = 'the release may have values that the HelmRelease no longer states';
    draft.warn(['spec', 'upgrade', 'preserveValues'], message, 'compare with "helm get values"');
  }
}

function readDependencies(draft: Draft, objects: StreamObjects): void {
  const path = ['spec', 'dependsOn'];
  draft.handled.push(path);
  for (const [index, reference] of listAt(draft.at(...path)).entries()) {
    const name = stringAt(reference, 'name') ?? '';
    const namespace = stringAt(reference, 'namespace') ?? draft.manifest.object.metadata.namespace;
    const other = objects.find('HelmRelease', name, namespace, draft.manifest);
    if (other) {
      draft.waitsFor.push(other);
    } else {
      const fix = 'import it too, or name the Kustomization that applies it in flux.dependsOn';
      draft.warn([...path, index], `the HelmRelease "${name}" is not in the input, so nothing waits for it`, fix);
    }
  }
}

/** The Secret is never read. One key for one value becomes a reference. */
function readSecretValues(draft: Draft, { path, name = '', key, targetPath }: ValuesReference): void {
  draft.handled.push(path);
  if (!targetPath || nameFault(name, DNS_SUBDOMAIN)) {
    const fix = 'give each secret value a key of a Secret in valuesFromSecrets, and write the others in values';
    draft.warn(path, `the values in the key "${key}" of the Secret "${name}" are NOT in this app`, fix, 'values');
    return;
  }
  const reference = { secret: SecretRef.existing(name), key };
  draft.set({ valuesFromSecrets: { ...draft.props.valuesFromSecrets, [targetPath]: reference } });
  const { namespace } = draft.manifest.object.metadata;
  if (namespace !== draft.declared.namespace) {
    const message = `the Secret "${name}" is in the HelmRelease's namespace, and is now read in the release's`;
    draft.warn(path, message, `make it in ${draft.declared.namespace} too`, 'valuesFromSecrets');
  }
}
