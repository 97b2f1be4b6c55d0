/* eslint-disable @typescript-eslint/no-require-imports -- each kind of input loads only its own code */
import { type Command, InvalidArgumentError, Option } from 'commander';
import { HooklessError } from '../../base/problems';
import { fluxVersionFault } from '../../output/flux/version';
import { chartArgument, checkChartName, isBuiltIn, refuseHelmFlags } from '../shared/chart-argument';
import { addHelmFlags, type HelmFlags, helmOptionsOf } from '../shared/helm-flags';
import type { Io } from '../shared/io';
import { ignoreOption } from '../shared/rule-flag';
import { addUnhookFlags, checkUnhookFlags, type UnhookFlags } from '../shared/unhook-flags';
import { addValuesFlags, reportWarnings, type ValuesFlags } from '../shared/values-flags';
import type { WiringFlags } from '../shared/wiring-flags';
import type { ImportedApp } from './model';
import { printApp } from './print-app';
import type { StreamFlags } from './stream/stream';
import { collect } from '../shared/repeated-flag';

type ImportFlags = ValuesFlags & HelmFlags & UnhookFlags & StreamFlags & Pick<WiringFlags, 'fluxVersion'>;

/** Any other flag is about one chart. */
const STREAM_FLAGS = ['from', 'var', 'namespace', 'notSecret', 'strict', 'fluxVersion'];

export function register(program: Command, io: Io): void {
  const command: Command = addValuesFlags(program.command('import'), chartArgument())
    .description("turn a chart's Helm values, or HelmReleases and Applications, into a TypeScript app")
    .option(
      '--from <path>',
      'in place of NAME and CHART: a file or folder of HelmReleases or Applications; - is stdin',
      collect,
    )
    .option('--var <name=value>', 'with --from: what Flux puts for ${NAME}', collectVariable)
    .option('--flux-version <version>', "the cluster's Flux; from 2.7, a change waits only for waves that changed")
    // Helm's names for what we do by default.
    .addOption(new Option('--include-crds').hideHelp())
    .addOption(new Option('--create-namespace').hideHelp());
  for (const argument of command.registeredArguments) argument.argOptional();
  const commonCount = command.options.length;
  addUnhookFlags(addHelmFlags(command)).addOption(ignoreOption(['unstable-render']));
  const needHelm = command.options.slice(commonCount);

  const read = (name: string | undefined, chart: string | undefined, flags: ImportFlags): ImportedApp => {
    if (flags.from) {
      checkStreamUsage(command);
      return (require('./stream/stream') as typeof import('./stream/stream')).importStream(flags, io);
    }
    if (name === undefined || chart === undefined) command.error('error: give NAME and CHART, or --from');
    if (flags.var) command.error('error: --var needs --from');
    if (isBuiltIn(chart, flags)) {
      refuseHelmFlags(needHelm, chart, command);
      return (require('./built-in') as typeof import('./built-in')).importBuiltIn(name, chart, flags, io);
    }
    if (flags.kinds) command.error('error: --kinds is not imported; give GitOpsApp the prop "kinds"');
    if (flags.keepNulls) command.error('error: --keep-nulls is not imported; configure the object with "keepNulls"');
    checkUnhookFlags(flags, command);
    checkChartName(chart, flags, command, io);
    const source = helmOptionsOf(chart, command);
    return (require('./any-chart') as typeof import('./any-chart')).importAnyChart(name, source, flags, io);
  };

  command
    .addHelpText(
      'after',
      `
Examples:
  hookless import db oci://registry.example.com/charts/postgresql --version 16.7.4 -n db -f values.yaml \\
    --flux-version 2.7 > main.ts
  kustomize build apps/production | hookless import --from - --var DOMAIN=example.com --flux-version 2.7 > main.ts
  hookless import puppetserver puppetserver -n puppet -f values.yaml > main.ts
  hookless import infra openvox -f infra/values.yaml --subchart puppetserver`,
    )
    .action((name: string | undefined, chart: string | undefined, flags: ImportFlags) => {
      const { fluxVersion } = flags;
      const fault = fluxVersion === undefined ? undefined : fluxVersionFault(fluxVersion);
      if (fault) throw new HooklessError({ place: '--flux-version', ...fault });
      const app = read(name, chart, flags);
      reportWarnings([...(app.warnings ?? []), ...app.releases.flatMap(({ warnings }) => warnings)], flags, io);
      io.stdout(printApp(app, fluxVersion));
    });
}

function collectVariable(value: string, earlier?: readonly string[]): string[] {
  if (/^[A-Za-z_]\w*=/.test(value)) return collect(value, earlier);
  throw new InvalidArgumentError('Write NAME=VALUE.');
}

function checkStreamUsage(command: Command): void {
  if (command.args.length > 0) command.error('error: --from takes no NAME or CHART; to import one release, use -f');
  const other = command.options.find((option) => {
    const key = option.attributeName();
    return command.getOptionValueSource(key) === 'cli' && !STREAM_FLAGS.includes(key);
  });
  if (other) command.error(`error: ${other.long} is for one chart, and does not go with --from`);
}
