// Config in a Secret that the user creates is theirs until the chart's text for it changes. From then on the generator
// writes that key, unless it has other text than the chart's. So unchanged source overwrites nothing and restarts
// nothing, and yet an edit reaches the cluster.
import type { Report } from '../base/report';
import { listSome } from '../base/text';
import { IN_GIT, type Lock, type ReleaseLock } from '../lock/lock';
import { configDigest } from '../manifest/config-digest';
import { describe, type KubeObject, objectKey } from '../manifest/object';
import { withLiteralKeys } from '../manifest/shared-secret';
import type { ExistingConfig, Resource, SynthInput } from './model';

type Records = NonNullable<ReleaseLock['existingConfig']>;

export interface WithExistingConfig {
  readonly resources: readonly Resource[];
  /** By release, what the next lock must remember. */
  readonly records: ReadonlyMap<string, Records>;
}

/** Adds a recipe for each key whose config has been edited. The resources must have their namespaces. */
export function deployEditedConfig(
  given: readonly Resource[],
  input: SynthInput,
  lock: Lock,
  report: Report,
): WithExistingConfig {
  let resources = given;
  const records = new Map<string, Records>();
  for (const { name: release, existingConfig = [] } of input.releases) {
    const before = lock.releases.get(release)?.existingConfig ?? {};
    const next: Record<string, string> = {};
    for (const config of existingConfig) {
      const replaces: Record<string, string> = {};
      for (const [key, text] of Object.entries(config.plain)) {
        const id = idOf(config.secret, key);
        const digest = configDigest(text);
        next[id] = digest;
        if (before[id] === undefined || before[id] === digest) continue;
        replaces[key] = before[id].replace(IN_GIT, '');
        next[id] = IN_GIT + replaces[key];
      }
      // It may turn plain again, and must then be known for edited.
      for (const id of config.others.map((key) => idOf(config.secret, key))) {
        if (before[id] !== undefined) next[id] = before[id];
      }
      const edited = Object.keys(replaces);
      if (edited.length > 0) resources = withKeys(resources, config, release, replaces);
      if (input.keepsNoLock) warnOfLeftOut(config, [...Object.keys(config.plain), ...config.others], report);
      else reportOn(config, edited, before, report);
    }
    if (Object.keys(next).length > 0) records.set(release, next);
  }
  return { resources, records };
}

export function withConfigRecords(releases: Lock['releases'], { records }: WithExistingConfig): Lock['releases'] {
  if (records.size === 0) return releases;
  return new Map([...releases].map(([name, release]) => [name, { ...release, existingConfig: records.get(name) }]));
}

function idOf({ metadata }: KubeObject, key: string): string {
  return `${metadata.namespace}/${metadata.name}/${key}`;
}

/** The Secret has a recipe already if the user has listed other keys of it. */
function withKeys(
  resources: readonly Resource[],
  { secret, place, plain }: ExistingConfig,
  release: string,
  replaces: Readonly<Record<string, string>>,
): Resource[] {
  const holder = resources.find((other) => other.release === release && objectKey(other.object) === objectKey(secret));
  const rest = resources.filter((other) => other !== holder);
  const texts = Object.fromEntries(Object.keys(replaces).map((key) => [key, plain[key]]));
  return [...rest, { release, place, ...holder, object: withLiteralKeys(holder?.object ?? secret, texts, replaces) }];
}

function reportOn(config: ExistingConfig, edited: readonly string[], before: Records, report: Report): void {
  const { secret, place, fix } = config;
  const subject = (keys: readonly string[]): string => `${describe(secret)} holds config in ${listSome(keys)}`;
  const unedited = Object.keys(config.plain).filter((key) => !edited.includes(key));
  if (unedited.length > 0) {
    const message = `${subject(unedited)}: create that as the chart renders it, and its next edit will be committed and written there`;
    report.warnings.push({ place, message, fix });
  }
  if (edited.length > 0) {
    const message = `${subject(edited)}, which was edited, and so is committed and written to that Secret; if you have other text there, the release waits`;
    report.warnings.push({ place, message, fix });
  }

  // The Secret would keep the text that was last deployed.
  const withdrawn = config.others.filter((key) => before[idOf(secret, key)]?.startsWith(IN_GIT));
  if (withdrawn.length > 0) {
    const message = `${subject(withdrawn)}, which is deployed from git, and may now hold a secret`;
    report.errors.push({ place, message, fix });
  }
  const leftOut = config.others.filter((key) => !withdrawn.includes(key));
  warnOfLeftOut(config, leftOut, report);
}

function warnOfLeftOut({ secret, place, fix }: ExistingConfig, keys: readonly string[], report: Report): void {
  if (keys.length === 0) return;
  const message = `${describe(secret)} holds config in ${listSome(keys)}, and is left out, so no edit of that reaches the cluster`;
  report.warnings.push({ place, message, fix });
}
