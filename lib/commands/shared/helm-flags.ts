import { type Command, InvalidArgumentError, Option } from 'commander';
import { HELM_FLAGS } from '../../helm/chart/flags';
import { DIGEST, type HelmOptions } from '../../helm/chart/options';
import { collect } from './repeated-flag';

/** What `addHelmFlags` declares by name. */
export interface HelmFlags {
  readonly repo?: string;
  readonly version?: string;
  readonly digest?: string;
  readonly kubeVersion?: string;
  readonly apiVersions?: readonly string[];
  readonly skipCrds?: boolean;
  readonly helm?: string;
}

function parseDigest(value: string): string {
  if (DIGEST.test(value)) return value;
  throw new InvalidArgumentError('Write "sha256:" and 64 hexadecimal digits.');
}

/** Declares the flags that find a chart and render it. Helm's lesser ones work too, and its own help lists them. */
export function addHelmFlags(command: Command): Command {
  command
    .option('--repo <url>', "the chart's repository")
    .option('--version <version>', "the chart's version")
    .option('--digest <sha256:hex>', "the digest that the chart must have; it replaces the lock's", parseDigest)
    .option('--kube-version <version>', "the cluster's version, for charts that test it")
    .option('-a, --api-versions <api>', 'APIs that the cluster has, for charts that test them', collect)
    .option('--skip-crds', "leave the chart's crds/ folder out")
    .option('--helm <program>', 'the Helm to run (default: helm)');
  for (const [name, { value, short }] of Object.entries(HELM_FLAGS)) {
    const long = value ? `--${name} <${value}>` : `--${name}`;
    const option = new Option(short ? `-${short}, ${long}` : long).hideHelp();
    command.addOption(value ? option.argParser(collect) : option);
  }
  return command;
}

/** The chart and its flags as `HelmChart` takes them, without the values. */
export function helmOptionsOf(chart: string, command: Command): HelmOptions {
  const { repo, version, digest, kubeVersion, apiVersions, skipCrds, helm } = command.opts<HelmFlags>();
  const helmFlags = command.options.flatMap((option) => passedOn(option, command));
  const includeCrds = skipCrds ? false : undefined;
  return { chart, repo, version, digest, kubeVersion, apiVersions, includeCrds, helmFlags, helmExecutable: helm };
}

function passedOn(option: Option, command: Command): string[] {
  const key = option.attributeName();
  if (!Object.hasOwn(HELM_FLAGS, option.name()) || command.getOptionValueSource(key) !== 'cli') return [];
  const given = command.getOptionValue(key) as boolean | string[];
  return Array.isArray(given) ? given.map((value) => `--${option.name()}=${value}`) : [`--${option.name()}`];
}
