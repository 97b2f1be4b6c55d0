/* eslint-disable @typescript-eslint/no-require-imports -- each kind of chart loads only its own code */
import { type Command, Option } from 'commander';
import { chartArgument, checkChartName, isBuiltIn, refuseHelmFlags } from '../shared/chart-argument';
import { addHelmFlags, helmOptionsOf } from '../shared/helm-flags';
import type { Io } from '../shared/io';
import { addOrderFlags } from '../shared/order-flags';
import { ignoreOption } from '../shared/rule-flag';
import { addUnhookFlags, checkUnhookFlags } from '../shared/unhook-flags';
import { addValuesFlags } from '../shared/values-flags';
import { addWiringFlags } from '../shared/wiring-flags';
import type { TemplateFlags } from './synthesize-to';

export function register(program: Command, io: Io): void {
  const template = addWiringFlags(addValuesFlags(program.command('template'), chartArgument()))
    .description('turn a chart and its Helm values into manifests without hooks or secret values')
    .addOption(ignoreOption(['unstable-render']))
    // Helm's names for what we do by default.
    .addOption(new Option('--include-crds').hideHelp())
    .addOption(new Option('--create-namespace').hideHelp());
  addOrderFlags(template);
  const commonCount = template.options.length;
  const needHelm = addUnhookFlags(addHelmFlags(template)).options.slice(commonCount);
  template
    .addHelpText(
      'after',
      `
Helm's other flags for finding and rendering a chart work too, such as --username, --plain-http and --post-renderer.

Examples:
  hookless template db oci://registry.example.com/charts/postgresql --version 16.7.4 -n db \\
    --output-dir db --flux-version 2.7
  hookless template shop ./chart -n shop -f values.yaml
  hookless template litmus-agent litmus-agent -n litmus-agent -f values.yaml
  hookless template puppet openvox -n puppet -f base.yaml -f production.yaml \\
    --output-dir puppet --flux-version 2.7 --strict`,
    )
    .action((name: string, chartName: string, flags: TemplateFlags) => {
      if (isBuiltIn(chartName, flags)) {
        refuseHelmFlags(needHelm, chartName, template);
        (require('./built-in') as typeof import('./built-in')).templateBuiltIn(name, chartName, flags, io);
        return;
      }
      checkUnhookFlags(flags, template);
      checkChartName(chartName, flags, template, io);
      const source = helmOptionsOf(chartName, template);
      (require('./any-chart') as typeof import('./any-chart')).templateAnyChart(name, source, flags, io);
    });
}
