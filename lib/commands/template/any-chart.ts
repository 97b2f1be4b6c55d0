import type { Problem } from '../../base/problems';
import type { HelmOptions } from '../../helm/chart/options';
import { unhookChart } from '../../helm/chart/unhook-chart';
import { chartRequestOf } from '../shared/chart-request';
import type { Io } from '../shared/io';
import { unhookedInput } from '../shared/unhooked-input';
import { reportWarnings } from '../shared/values-flags';
import { synthesizeTo, type TemplateFlags } from './synthesize-to';

/** Templates a chart with the user's Helm, as `HelmChart` does. */
export function templateAnyChart(name: string, source: HelmOptions, flags: TemplateFlags, io: Io): void {
  const { request, warnings } = chartRequestOf(name, source, flags, io);
  const unhooked = unhookChart(request);
  const release = {
    name,
    namespace: request.namespace,
    createNamespace: flags.createNamespace,
    chart: unhooked.pin,
    existing: unhooked.existing,
    existingConfig: unhooked.existingConfig,
  };
  const { input, warnings: inputWarnings } = unhookedInput(unhooked.items, release, flags, io);
  const review = (more: readonly Problem[]): void =>
    reportWarnings([...warnings, ...unhooked.warnings, ...inputWarnings, ...more], flags, io);
  io.stdout(synthesizeTo(flags, input, { name, cwd: io.cwd }, review));
}
