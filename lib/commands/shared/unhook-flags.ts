import { type Command, InvalidArgumentError } from 'commander';
import { HooklessError } from '../../base/problems';
import { shellQuoted } from '../../base/text';
import { setKeyOf } from '../../helm/values/set-syntax';
import {
  type ExternalSecretChoice,
  HOOK_PHASES as PHASES,
  type HookPhase,
  type SecretChoice,
  type SecretKeyChoice,
  type Spelling,
  type UnhookOptions,
} from '../../helm/unhook/model';
import { addGeneratorFlags, type GeneratorFlags } from './generator-flags';
import { kindsOption } from './kinds-flag';
import { collect } from './repeated-flag';

/** What `addUnhookFlags` declares, and `--ignore`. */
export interface UnhookFlags extends GeneratorFlags {
  readonly existingSecret?: readonly string[];
  readonly externalSecret?: readonly string[];
  readonly secretStore?: ExternalSecretChoice['store'];
  readonly keepSecret?: readonly string[];
  readonly setSecret?: readonly string[];
  readonly notSecret?: readonly string[];
  readonly revision?: readonly string[];
  readonly phase?: readonly string[];
  readonly installed?: boolean;
  readonly firstInstall?: string;
  readonly rerun?: readonly string[];
  readonly keepTests?: boolean;
  readonly keepJobName?: readonly string[];
  readonly keepNulls?: readonly string[];
  readonly kinds?: string;
  readonly ignore?: readonly string[];
}

export const FLAG_SPELLING: Spelling = {
  options: {
    secrets: 'the secret flags',
    valuesFromSecrets: '--set-secret',
    revisions: '--revision',
    phases: '--phase',
    keepJobNames: '--keep-job-name',
    rerun: '--rerun',
  },
  keepTests: '--keep-tests',
  phase: (name, phase) => `--phase ${name}=${phase}`,
  secret: (name) =>
    `create it yourself and use --existing-secret ${name}, or use --external-secret ${name} --secret-store STORE; ` +
    `if the values are no secret, --keep-secret ${name}`,
  notSecret: (paths) => `--not-secret ${shellWord(paths.join(','))}`,
  valuesFromSecrets: (paths) =>
    paths.map((path) => `--set-secret ${shellWord(`${setKeyOf(path)}=SECRET/KEY`)}`).join(' '),
  keepJobName: (name) => `--keep-job-name ${name}`,
  ignore: (rule) => `--ignore ${rule}`,
};

const collectList = (value: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...value.split(',').filter(Boolean),
];

function collectPhases(value: string, earlier: readonly string[] = []): string[] {
  const phases = collectList(value).map((item) => /^[^=]+=(.*)$/.exec(item)?.[1] ?? '');
  if (phases.every((phase) => PHASES.includes(phase))) return collectList(value, earlier);
  throw new InvalidArgumentError(`Write NAME=PHASE, where PHASE is one of ${PHASES.join(', ')}.`);
}

function collectReruns(value: string, earlier: readonly string[] = []): string[] {
  if (/^[^=]+=./.test(value)) return [...earlier, value];
  throw new InvalidArgumentError('Write NAME=TOKEN, where TOKEN is any text that you have not used for this Job.');
}

const POINTER = /^(?:\/[^/]+)+$/;

function collectPointers(value: string, earlier: readonly string[] = []): string[] {
  if (collectList(value).every((pointer) => POINTER.test(pointer))) return collectList(value, earlier);
  throw new InvalidArgumentError('Write it as /spec/config, with * for any key or index.');
}

function parseToken(value: string): string {
  if (value !== '') return value;
  throw new InvalidArgumentError('Give any text that you have not used for this release.');
}

const SECRET_KEY = /^(.+)=([^=/]+)\/([^=/]+)$/;

function secretKeysOf(items: readonly string[]): UnhookOptions['valuesFromSecrets'] {
  const entries = items.map((item): [string, SecretKeyChoice] => {
    const [, path, secretName, key] = SECRET_KEY.exec(item) ?? [];
    return [path, { secret: { secretName }, key }];
  });
  return Object.fromEntries(entries);
}

function shellWord(text: string): string {
  return /^[\w.,=/-]+$/.test(text) ? text : shellQuoted(text);
}

function parseStore(value: string): UnhookFlags['secretStore'] {
  const [, kind, name] = /^(?:(cluster)?secretstore\/)?([^/]+)$/i.exec(value) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write NAME, or ClusterSecretStore/NAME.');
  return { name, kind: kind ? 'ClusterSecretStore' : 'SecretStore' };
}

/** Declares the flags that say how a chart comes off its hooks. */
export function addUnhookFlags(command: Command): Command {
  command
    .option(
      '--existing-secret <name[=other]>',
      'leave a Secret out: it is in the cluster, under this name or another',
      collectList,
    )
    .option(
      '--external-secret <name[=key]>',
      "fetch a Secret's keys from this key at the provider (default: its name)",
      collectList,
    )
    .option('--secret-store <[kind/]name>', 'the SecretStore or ClusterSecretStore for --external-secret', parseStore)
    .option('--keep-secret <name>', 'write a Secret with its values', collectList)
    .option('--set-secret <path=secret/key>', 'fill a value from a key of your Secret', collect)
    .option('--not-secret <path>', 'let a value, or SECRET/KEY, be in git though it is in a Secret', collectList)
    .option('--revision <name>', 'turn a ConfigMap into config revisions', collectList)
    .option('--phase <name=phase>', `when a hook or a Job runs: ${PHASES.join(', ')}`, collectPhases)
    .option('--installed', 'the release is installed already: leave out install-only hooks')
    .option('--first-install <token>', 'a new token makes this a first install, whatever the lock says', parseToken)
    .option('--rerun <name=token>', 'a new token runs this Job again', collectReruns)
    .option('--keep-tests', 'keep test hooks, as a last wave that nothing waits for')
    .option('--keep-nulls <pointer>', "keep null in this part of custom resources; '' names no part", collectPointers)
    .addOption(kindsOption())
    .option('--keep-job-name <name>', "give a Job's name no hash", collectList);
  return addGeneratorFlags(command);
}

export function checkUnhookFlags(flags: UnhookFlags, command: Command): void {
  // Not checked as it is parsed, since Commander prints what it refuses, and a password may have been typed here.
  if (flags.setSecret?.some((item) => !SECRET_KEY.test(item)))
    command.error('error: --set-secret takes PATH=SECRET/KEY');
  if (flags.externalSecret && !flags.secretStore) command.error('error: --external-secret needs --secret-store');
  if (flags.secretStore && !flags.externalSecret) command.error('error: --secret-store needs --external-secret');
}

export function unhookOptionsOf(flags: UnhookFlags): UnhookOptions {
  const pairs = (items: readonly string[] = []): [string, string | undefined][] =>
    items.map((item) => {
      const sign = item.indexOf('=');
      return sign < 0 ? [item, undefined] : [item.slice(0, sign), item.slice(sign + 1)];
    });
  const store = flags.secretStore as ExternalSecretChoice['store'];
  const secrets: [string, SecretChoice][] = [
    ...pairs(flags.existingSecret).map(([name, other]): [string, SecretChoice] => [
      name,
      other === undefined ? 'existing' : { secretName: other },
    ]),
    ...pairs(flags.externalSecret).map(([name, key]): [string, SecretChoice] => [
      name,
      { store, key: key || undefined },
    ]),
    ...(flags.keepSecret ?? []).map((name): [string, SecretChoice] => [name, 'keep']),
  ];
  const twice = secrets.find(([name], index) => secrets.findIndex(([other]) => other === name) !== index);
  if (twice)
    throw new HooklessError({
      place: FLAG_SPELLING.options.secrets,
      message: `"${twice[0]}" is named twice`,
      fix: 'give each Secret one flag',
    });
  return {
    secrets: Object.fromEntries(secrets),
    phases: Object.fromEntries(pairs(flags.phase)) as Record<string, HookPhase>,
    installed: flags.installed,
    firstInstall: flags.firstInstall,
    rerun: Object.fromEntries(pairs(flags.rerun)) as Record<string, string>,
    keepTests: flags.keepTests,
    valuesFromSecrets: flags.setSecret && secretKeysOf(flags.setSecret),
    notSecret: flags.notSecret,
    revisions: flags.revision,
    keepJobNames: flags.keepJobName,
    ignoreRules: flags.ignore,
  };
}
