import { posix } from 'node:path';
import { field, shellQuoted, stringAt, toYaml } from '../../chart-kit';
import { compiles, type Pool } from './components';
import type { Variables } from './containers';
import { PATHS } from './names';
import type { PuppetRepository, PuppetStackProps, R10kSettings } from './props';

const REPOSITORIES = {
  code: { source: 'puppet_repo', basedir: `${PATHS.code}/environments`, schedule: '*/5 * * * *' },
  hiera: { source: 'hiera_repo', basedir: `${PATHS.code}/hiera-data`, schedule: '*/4 * * * *' },
} as const;

type Kind = keyof typeof REPOSITORIES;
type Sources = Readonly<Record<string, R10kSettings>>;

/** How one repository is deployed. */
export interface DeployPlan {
  readonly kind: Kind;
  readonly repository: PuppetRepository;
  readonly schedule: string | false;
  /** The name and the text of its r10k.yaml. */
  readonly file: string;
  readonly config: string;
  /** Those of deploy-code.sh. */
  readonly variables: Variables;
  /** The folders whose environments are replaced whole. None if the deploy works in place. */
  readonly stagedFolders: readonly string[];
}

/** The options of `r10k deploy environment` that take the next word as their value. */
const TAKES_VALUE =
  /^(?:-[cv]|--(?:config|verbose|cachedir|default-branch-override|puppet-(?:path|conf)|private-key|oauth-token|github-app-\w+))$/;
const BELOW_CODE = new RegExp(`^${PATHS.code}(?:/[-\\w.]+)+/?$`);

export function isOnCodeVolume(folder: string): boolean {
  return BELOW_CODE.test(folder) && !folder.includes('/..');
}

export function repositoriesOf(props: PuppetStackProps): [Kind, PuppetRepository][] {
  return (['code', 'hiera'] as const).flatMap((kind) =>
    props[kind]?.repository ? [[kind, props[kind].repository]] : [],
  );
}

function defaultEnvironmentOf(props: PuppetStackProps, pool: Pool): string {
  const { environment = 'production' } = { ...props.servers?.settings, ...props[pool]?.settings };
  return props.code?.defaultEnvironment ?? String(environment);
}

/** A repository may lack `production`, if its agents name their environments. It must have one that the user names. */
export function needsDefaultEnvironment({ code }: PuppetStackProps): boolean {
  return code?.repository !== undefined && code.defaultEnvironment !== undefined;
}

export function defaultFolderOf(props: PuppetStackProps, pool: Pool): string {
  const repository = compiles(props, pool) ? props.code?.repository : undefined;
  return `${basedirOf('code', repository)}/${defaultEnvironmentOf(props, pool)}`;
}

function basedirOf(kind: Kind, repository: PuppetRepository | undefined): string {
  return tidy(repository?.basedir ?? REPOSITORIES[kind].basedir);
}

/** Why r10k must work on a repository's served folders, and not on a copy. */
export function whyInPlace(props: PuppetStackProps, kind: Kind, repository: PuppetRepository): string | undefined {
  for (const [name, source] of Object.entries(sourcesOf(kind, repository))) {
    const type = stringAt(source, 'type') ?? 'git';
    if (type !== 'git') return `the source ${name} has the type ${type}`;
    if (!isOnCodeVolume(stringAt(source, 'basedir') ?? '')) return `the source ${name} is not below ${PATHS.code}`;
  }
  const all = repositoriesOf(props).flatMap(([eachKind, each]) => foldersOf(sourcesOf(eachKind, each)));
  for (const own of foldersOf(sourcesOf(kind, repository))) {
    const nested = all.find((other) => other.startsWith(`${own}/`) || own.startsWith(`${other}/`));
    if (nested) return `one of ${own} and ${nested} is inside the other`;
    const mount = serverMountsOf(props).find((path) => path.startsWith(`${own}/`));
    if (mount) return `the volume at ${mount} would leave with the folder that a deploy replaces`;
  }
  return undefined;
}

function serverMountsOf(props: PuppetStackProps): string[] {
  return (['masters', 'compilers'] as const)
    .filter((pool) => compiles(props, pool))
    .flatMap((pool) => props[pool]?.extraVolumeMounts ?? [])
    .map(({ mountPath }) => tidy(mountPath));
}

export function deployPlansOf(props: PuppetStackProps): DeployPlan[] {
  return repositoriesOf(props).map(([kind, repository]) => planOf(props, kind, repository));
}

function planOf(props: PuppetStackProps, kind: Kind, repository: PuppetRepository): DeployPlan {
  const { command, extraArgs = [], schedule = REPOSITORIES[kind].schedule } = repository;
  const file = `r10k_${kind}.yaml`;
  const path = `${PATHS.puppet}/${file}`;
  const settings: R10kSettings = { cachedir: `${PATHS.code}/r10k_cache`, ...repository.settings };
  const sources = sourcesOf(kind, repository);
  const options = ['--config', path, '--puppetfile'];
  const shared = { kind, repository, schedule, file };
  const variables = {
    REPOSITORY: kind,
    BASEDIR: basedirOf(kind, repository),
    DEFAULT_ENVIRONMENT: defaultEnvironmentOf(props, props.compilers ? 'compilers' : 'masters'),
    NEEDS_DEFAULT: kind === 'code' && needsDefaultEnvironment(props) ? 'yes' : undefined,
    CACHEDIR: stringAt(settings, 'cachedir'),
    TIMEOUT_SECONDS: String(repository.timeoutSeconds ?? 3600),
  };
  if (command || whyInPlace(props, kind, repository)) {
    const words = [...(command ?? ['r10k', 'deploy', 'environment', ...options]), ...extraArgs];
    return {
      ...shared,
      config: toYaml({ ...settings, sources }),
      variables: { ...variables, IN_PLACE: 'yes', DEPLOY_COMMAND: words.map(shellQuoted).join(' ') },
      stagedFolders: [],
    };
  }

  const { postrun, ...others } = settings;
  const isEnvironment = (word: string, index: number): boolean =>
    !word.startsWith('-') && !TAKES_VALUE.test(extraArgs[index - 1] ?? '');
  const environments = extraArgs.filter(isEnvironment).map((name) => name.replace(/\W/g, '_'));
  const extraOptions = extraArgs.filter((word, index) => !isEnvironment(word, index));
  return {
    ...shared,
    config: toYaml({ ...others, sources: stagedSources(kind, sources) }),
    variables: {
      ...variables,
      R10K_CONFIG: path,
      DEPLOY_COMMAND: [...options, ...extraOptions].map(shellQuoted).join(' '),
      ENVIRONMENTS: [...new Set(environments)].join(' ') || undefined,
      PURGE: purgesEnvironments(settings) ? 'yes' : undefined,
      POSTRUN: Array.isArray(postrun) ? postrun.map(postrunWord).join(' ') : undefined,
    },
    stagedFolders: foldersOf(sources),
  };
}

function sourcesOf(kind: Kind, repository: PuppetRepository): Sources {
  const own = { ...repository.sourceSettings, remote: repository.url, basedir: basedirOf(kind, repository) };
  return { [REPOSITORIES[kind].source]: own, ...repository.extraSources };
}

function tidy(folder: string): string {
  return posix.normalize(folder).replace(/\/$/, '');
}

function folderOf(source: R10kSettings): string {
  return tidy(stringAt(source, 'basedir') ?? REPOSITORIES.code.basedir);
}

function foldersOf(sources: Sources): string[] {
  return [...new Set(Object.values(sources).map(folderOf))];
}

function stagedSources(kind: Kind, sources: Sources): Sources {
  const stage = `${PATHS.code}/.hookless/stage/${kind}`;
  return Object.fromEntries(
    Object.entries(sources).map(([name, source]) => [
      name,
      { ...source, basedir: folderOf(source).replace(PATHS.code, stage) },
    ]),
  );
}

function purgesEnvironments(settings: R10kSettings): boolean {
  const levels = field(settings, 'deploy', 'purge_levels');
  return !Array.isArray(levels) || levels.some((level) => /^:?deployment$/.test(String(level)));
}

/** r10k replaces this one word by the environments' names. */
function postrunWord(word: unknown): string {
  return word === '$modifiedenvs' ? '"$modifiedenvs"' : shellQuoted(String(word));
}
