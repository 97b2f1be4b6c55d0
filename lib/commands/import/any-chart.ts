import { withoutLogins } from '../../base/secrets';
import { SecretRef } from '../../constructs/secret-ref';
import type { HelmOptions } from '../../helm/chart/options';
import { unhookChart } from '../../helm/chart/unhook-chart';
import type { SecretKeyChoice, UnhookOptions } from '../../helm/unhook/model';
import { compact } from '../../helm/values/values';
import { chartRequestOf } from '../shared/chart-request';
import { generatorOptionsOf } from '../shared/generator-flags';
import type { Io } from '../shared/io';
import type { UnhookFlags } from '../shared/unhook-flags';
import type { ValuesFlags } from '../shared/values-flags';
import { helmChartRelease } from './helm-chart';
import type { ImportedApp, ImportWarning } from './model';
import { withoutSecrets } from './secret-values';

const LOGIN_FLAG = /^--(?:username|password)=/;

/** Any chart that Helm can load. It is rendered, so that what `HelmChart` would refuse is refused here. */
export function importAnyChart(
  name: string,
  source: HelmOptions,
  flags: ValuesFlags & UnhookFlags,
  io: Io,
): ImportedApp {
  const { request, warnings: ofValues } = chartRequestOf(name, source, flags, io);
  const { namespace, values } = request;
  const safe = withoutSecrets(values, name, flags.notSecret);
  const options: UnhookOptions = {
    ...request.options,
    installed: flags.firstInstall === undefined || flags.installed,
    valuesFromSecrets: { ...safe.references, ...withSecretRefs(request.options.valuesFromSecrets) },
  };
  const { pin, warnings: ofChart } = unhookChart({ ...request, values: { ...values, data: safe.data }, options });

  const publicSource = withoutLogin(source);
  const warnings: ImportWarning[] = [...ofValues, ...ofChart];
  if (JSON.stringify(publicSource) !== JSON.stringify(source)) {
    const fix = 'log in with "helm registry login" or "helm repo add" wherever synth runs';
    warnings.push({ place: name, prop: ['chart'], message: "the repository's login is not written", fix });
  }
  const props = {
    namespace,
    createNamespace: flags.createNamespace ? undefined : false,
    ...publicSource,
    // A range, or no version, would let the output change by itself.
    version: pin?.version ?? source.version,
    ...options,
    secretGenerator: compact(generatorOptionsOf(flags)),
  };
  return { releases: [helmChartRelease(name, props, values, safe, warnings)] };
}

function withSecretRefs(references: UnhookOptions['valuesFromSecrets'] = {}): Record<string, SecretKeyChoice> {
  const entries = Object.entries(references).map(([path, { secret, key }]): [string, SecretKeyChoice] => [
    path,
    { secret: SecretRef.existing(secret.secretName), key },
  ]);
  return Object.fromEntries(entries);
}

function withoutLogin(source: HelmOptions): HelmOptions {
  return {
    ...source,
    chart: withoutLogins(source.chart),
    repo: source.repo && withoutLogins(source.repo),
    helmFlags: source.helmFlags?.filter((flag) => !LOGIN_FLAG.test(flag)),
  };
}
