import { basename, join, posix, relative, resolve } from 'node:path';
import type { Problem } from '../base/problems';
import { type ArgoCdOptions, type FluxOptions, normalizeRepositoryPath, type OutputProps } from '../output/props';
import type { FluxSettings, Settings } from '../output/settings';
import { displayPath, isWithin, toPosix } from './files';

const DEFAULT_OUTDIR = 'dist';

/**
 * Fills in the defaults of props that have been checked.
 * `cliOutdir` is the folder that the cdk8s CLI empties and then reads, when the app runs under it.
 */
export function resolveSettings(props: OutputProps, cwd = process.cwd(), cliOutdir?: string): Settings {
  const { cluster } = props;
  const { outdir, lockDir } = foldersOf(props, cwd, cliOutdir);
  const repositoryPath = (given: string | undefined): string => {
    const path = normalizeRepositoryPath(given ?? defaultRepositoryPath(props, outdir, cwd));
    const hasCluster = posix.basename(path) === cluster && basename(outdir) !== cluster;
    return hasCluster ? path : posix.join(path, cluster ?? '');
  };

  const fluxOptions = typeof props.flux === 'object' ? (props.flux ?? {}) : {};
  const flux = props.flux === false ? undefined : fluxSettings(fluxOptions, repositoryPath(fluxOptions.path));
  let argoCd: Settings['argoCd'];
  if (props.argoCd) {
    const followsFlux = flux && props.argoCd.path === undefined;
    argoCd = argoCdSettings(props.argoCd, followsFlux ? flux.path : repositoryPath(props.argoCd.path));
  }
  return {
    outdir: join(outdir, cluster ?? ''),
    lockDir: join(lockDir, cluster ?? ''),
    cluster,
    wiringPrefix: props.wiringPrefix ?? undefined,
    flux,
    argoCd,
  };
}

/** What makes it unsafe to write to the two folders. */
export function folderProblems(props: OutputProps, cwd = process.cwd(), cliOutdir?: string): Problem[] {
  const { outdir, lockDir } = foldersOf(props, cwd, cliOutdir);
  const emptiedByCli = cliOutdir === undefined ? outdir : resolve(cwd, cliOutdir);
  const shown = (path: string): string => displayPath(path, cwd);
  const problems: Problem[] = [];
  if (!isWithin(outdir, emptiedByCli)) {
    problems.push({
      place: 'outdir',
      message: `${shown(outdir)} is outside ${shown(emptiedByCli)}, where the cdk8s CLI looks for the output`,
      fix: 'drop outdir and set "output" in cdk8s.yaml',
    });
  }
  if (isWithin(lockDir, emptiedByCli)) {
    problems.push({
      place: 'lockDir',
      message: `${shown(lockDir)} is inside ${shown(emptiedByCli)}, which cdk8s synth deletes`,
      fix: 'keep the lock beside the output folder',
    });
  }
  if (outdir !== lockDir && isWithin(outdir, lockDir)) {
    problems.push({
      place: 'outdir',
      message: `${shown(outdir)} is inside the lock's folder`,
      fix: 'keep the two apart',
    });
  }
  return problems;
}

/** Absolute, and without the cluster. */
function foldersOf(props: OutputProps, cwd: string, cliOutdir?: string): { outdir: string; lockDir: string } {
  return {
    outdir: resolve(cwd, props.outdir ?? cliOutdir ?? DEFAULT_OUTDIR),
    lockDir: resolve(cwd, props.lockDir ?? 'hookless-lock'),
  };
}

function defaultRepositoryPath(props: OutputProps, outdir: string, cwd: string): string {
  if (isWithin(outdir, cwd)) return toPosix(relative(cwd, outdir));
  // A folder elsewhere is a scratch one, whose real path must not get into the output.
  return props.outdir === undefined ? DEFAULT_OUTDIR : basename(outdir);
}

function fluxSettings(options: FluxOptions, path: string): FluxSettings {
  const { sourceRef, decryption } = options;
  return {
    version: options.version ?? undefined,
    path,
    sourceRef: {
      kind: sourceRef?.kind ?? 'GitRepository',
      name: sourceRef?.name ?? 'flux-system',
      namespace: sourceRef?.namespace ?? undefined,
    },
    namespace: options.namespace ?? 'flux-system',
    name: options.name ?? 'hookless',
    serviceAccountName: options.serviceAccountName ?? undefined,
    interval: options.interval ?? '1h',
    retryInterval: options.retryInterval ?? '2m',
    timeout: options.timeout ?? '5m',
    waitForLastWaves: options.waitForLastWaves ?? true,
    decryption: { secretName: decryption ? (decryption.secretName ?? undefined) : 'sops-age' },
    postBuild: options.postBuild ?? {},
  };
}

function argoCdSettings(options: ArgoCdOptions, path: string): Required<ArgoCdOptions> {
  return {
    repoURL: options.repoURL,
    targetRevision: options.targetRevision ?? 'HEAD',
    path,
    namespace: options.namespace ?? 'argocd',
    project: options.project ?? 'default',
    destination: options.destination ?? { server: 'https://kubernetes.default.svc' },
    sharedApplications: options.sharedApplications ?? {},
    allowUnordered: options.allowUnordered ?? false,
    hasSyncTimeout: options.hasSyncTimeout ?? false,
  };
}
