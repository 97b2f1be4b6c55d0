import type { HelmChartProps } from '../../constructs/helm-chart';
import { integerFlags } from '../../helm/chart/values';
import { isEmpty } from '../../helm/values/keys';
import type { Values } from '../../helm/values/values';
import type { ImportedRelease, ImportWarning } from './model';
import type { WithoutSecrets } from './secret-values';

/** A `HelmChart` with these values, and without the props that are empty. */
export function helmChartRelease(
  releaseName: string,
  props: HelmChartProps,
  given: Values,
  { data, references, warnings: ofSecrets }: WithoutSecrets,
  warnings: readonly ImportWarning[],
): ImportedRelease {
  const all: HelmChartProps = {
    ...props,
    helmFlags: [...(props.helmFlags ?? []), ...integerFlags(data, given)],
    valuesFromSecrets: { ...references, ...props.valuesFromSecrets },
    values: data,
  };
  const stated = Object.entries(all).filter(([, value]) => value === false || !isEmpty(value));
  return {
    constructName: 'HelmChart',
    releaseName,
    props: Object.fromEntries(stated),
    warnings: [...warnings, ...ofSecrets],
  };
}
