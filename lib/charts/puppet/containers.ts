import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { IContainer } from 'kubernetes-models/v1/Container';
import type { IEnvVar } from 'kubernetes-models/v1/EnvVar';
import type { IProbe } from 'kubernetes-models/v1/Probe';
import type { IResourceRequirements } from 'kubernetes-models/v1/ResourceRequirements';
import type { IVolume } from 'kubernetes-models/v1/Volume';
import type { IVolumeMount } from 'kubernetes-models/v1/VolumeMount';
import { shipped } from '../../chart-kit';
import type { Image } from './images';
import { type PodPart, some } from './pod-part';
import type { PuppetEnvironment, PuppetImageFamily, PuppetProbes, PuppetSecretKey, PuppetTextMap } from './props';
import { requests } from './sizing';
import type { Stack } from './stack';
import { literal, spell } from './variables';

export type Variables = Readonly<
  Record<string, string | (PuppetSecretKey & { readonly optional?: boolean }) | MadeKey | undefined>
>;

/** A key of a Secret that the stack makes. */
export interface MadeKey {
  readonly name: string;
  readonly key: string;
}

const SCRIPTS = '/hookless/scripts';
export const SCRIPTS_MOUNT: IVolumeMount = { name: 'scripts', mountPath: SCRIPTS, readOnly: true };
export const FILES_MOUNT: IVolumeMount = { name: 'files', mountPath: '/hookless/files', readOnly: true };
export const WORK: IVolume = { name: 'work', emptyDir: {} };
export const WORK_MOUNT: IVolumeMount = { name: 'work', mountPath: '/hookless/work' };
/** For the owner and the pod's fsGroup. */
export const SECRET_MODE = 0o440;

/** A folder that the pod's first init container has filled. */
export function workAt(subPath: string, mountPath: string, readOnly?: true): IVolumeMount {
  return { name: WORK.name, mountPath, subPath, readOnly };
}

let bundled: Record<string, string> | undefined;

/** The files in scripts/, by name. */
export function bundledFiles(): PuppetTextMap {
  const folder = join(__dirname, 'scripts');
  return (bundled ??= Object.fromEntries(
    readdirSync(folder)
      .sort()
      .map((name) => [name, shipped(readFileSync(join(folder, name), 'utf8'))]),
  ));
}

export function scriptsVolume(stack: Stack): IVolume {
  const scripts = Object.fromEntries(Object.entries(bundledFiles()).filter(([name]) => name.endsWith('.sh')));
  return { name: SCRIPTS_MOUNT.name, configMap: { name: stack.revision('scripts', scripts), defaultMode: 0o555 } };
}

export interface EnvironmentOptions {
  /** Ours, which the user's replace. */
  readonly defaults?: Variables;
  readonly user?: PuppetEnvironment;
  /** Ours, which replace the user's. */
  readonly fixed?: Variables;
  /** The family in whose spelling the names are written. */
  readonly family?: PuppetImageFamily;
  /** Leaves out the stack's `defaults`. */
  readonly isolated?: boolean;
}

export function environmentOf(stack: Stack, options: EnvironmentOptions): Pick<IContainer, 'env' | 'envFrom'> {
  const { release } = stack;
  const { defaults, user, fixed, family } = options;
  const shared = options.isolated ? undefined : stack.props.defaults;
  const variables = new Map<string, IEnvVar>();
  const layers: [Variables | undefined, boolean][] = [
    [defaults, true],
    [shared?.env, false],
    [user?.env, false],
    [fixed, true],
  ];
  for (const [layer = {}, ours] of layers) {
    for (const [given, value] of Object.entries(layer)) {
      const name = family ? spell(given, family) : given;
      if (typeof value === 'string') {
        variables.set(name, { name, value: ours ? literal(value) : value });
      } else if (value) {
        const secretKeyRef =
          'secret' in value
            ? { name: release.useSecret(value.secret), key: value.key, optional: value.optional }
            : value;
        variables.set(name, { name, valueFrom: { secretKeyRef } });
      }
    }
  }
  const secrets = [...(shared?.envFrom ?? []), ...(user?.envFrom ?? [])];
  const envFrom = secrets.map((secret) => ({ secretRef: { name: release.useSecret(secret) } }));
  return { env: some([...variables.values()]), envFrom: some(envFrom) };
}

export interface Script extends EnvironmentOptions {
  readonly name: string;
  readonly image: Image;
  /** A file in scripts/, and its arguments. */
  readonly run: readonly string[];
  readonly mounts: readonly IVolumeMount[];
  readonly resources?: IResourceRequirements;
}

export function commandOf([file, ...args]: readonly string[]): string[] {
  return [`${SCRIPTS}/${file}`, ...args];
}

/** A container that runs one of our scripts. If it fails, the end of its log shows in the pod's status. */
export function scriptContainer(stack: Stack, script: Script): IContainer {
  return {
    name: script.name,
    ...script.image,
    command: commandOf(script.run).map(literal),
    ...environmentOf(stack, script),
    resources: script.resources ?? requests('10m', '32Mi'),
    terminationMessagePolicy: 'FallbackToLogsOnError',
    volumeMounts: [SCRIPTS_MOUNT, ...script.mounts],
  };
}

/** Files that one revision holds, and the folder below /hookless/files where a pod finds them. */
export interface FileSet {
  readonly revision: string;
  readonly folder: string;
  readonly files: Readonly<Record<string, string | undefined>> | undefined;
}

/** Each set is a revision of its own, so that an edit shows in the history of just that config. */
export function filesOf(stack: Stack, sets: readonly FileSet[]): PodPart & { readonly mounts: IVolumeMount[] } {
  const keyOf = (name: string): string => name.replace('/', '_');
  const sources = sets.flatMap(({ revision, folder, files = {} }) => {
    const names = Object.keys(files)
      .filter((name) => files[name] !== undefined)
      .sort();
    if (names.length === 0) return [];
    const name = stack.revision(
      revision,
      Object.fromEntries(names.map((file) => [keyOf(file), files[file] as string])),
    );
    return [{ configMap: { name, items: names.map((file) => ({ key: keyOf(file), path: `${folder}/${file}` })) } }];
  });
  return sources.length > 0
    ? { volumes: [{ name: FILES_MOUNT.name, projected: { sources } }], mounts: [FILES_MOUNT] }
    : { mounts: [] };
}

type Probes = Pick<IContainer, 'startupProbe' | 'readinessProbe' | 'livenessProbe'>;

export function probesOf(checks: Record<keyof PuppetProbes, IProbe>, timing: PuppetProbes = {}): Probes {
  const defined = (given: object = {}): IProbe =>
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  return {
    startupProbe: {
      ...checks.startup,
      periodSeconds: 10,
      timeoutSeconds: 10,
      failureThreshold: 180,
      ...defined(timing.startup),
    },
    readinessProbe: {
      ...checks.readiness,
      periodSeconds: 10,
      timeoutSeconds: 10,
      failureThreshold: 3,
      ...defined(timing.readiness),
    },
    livenessProbe: {
      ...checks.liveness,
      periodSeconds: 30,
      timeoutSeconds: 10,
      failureThreshold: 3,
      ...defined(timing.liveness),
    },
  };
}

export function scriptProbe(...args: string[]): IProbe {
  return { exec: { command: commandOf(['probe.sh', ...args]) } };
}

/** Where an image looks for the user's start-up scripts. The images that start as root have the older name. */
export function entrypointsMount({ startsAsRoot }: { readonly startsAsRoot: boolean }): IVolumeMount {
  return workAt('entrypoints', `/${startsAsRoot ? 'docker' : 'container'}-custom-entrypoint.d`);
}
