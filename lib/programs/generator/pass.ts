import { valuePartsOf } from '../../manifest/recipe-parts';
import {
  type BundleTarget,
  GENERATOR_ANNOTATION,
  type GeneratorConfig,
  type ObjectRef,
  type TargetSecret,
} from '../../synth/generator/contract';
import { Conflict } from '../kit/api-server';
import { conceal, Failure } from '../kit/failure';
import type { Log } from '../kit/log';
import { adoptLiveValues, isUpToDate } from './adopt';
import { writeBundle } from './bundles';
import { type Cluster, dataOf, describe, type LiveObject } from './cluster';
import { type Context, type Libraries, sourceId, type TargetKey } from './context';
import { restartIfStale } from './restarts';
import { secretRef, writeSecret } from './secrets';
import { State } from './state';
import { makeValues } from './values';

export interface Run {
  readonly config: GeneratorConfig;
  readonly configHash: string;
  /** The present name of each of the config's sources. */
  readonly sourceNames: readonly string[];
  /** The bundle targets to wait for, by `refId`. */
  readonly required: readonly string[];
  readonly cluster: Cluster;
  readonly libraries: Libraries;
  readonly log: Log;
}

/**
 * Reads the cluster, decides, saves the decisions, and then writes what follows from them. It gives what is still to
 * wait for. After a kill at any point, the next pass finds the same values and writes the rest.
 */
export async function pass(run: Run, now: number): Promise<string[]> {
  const { config, cluster, log, required } = run;
  await checkIsNewest(run);
  const context = await readCluster(run, now);
  const { state, waits } = context;

  const disputed = adoptLiveValues(context);
  makeValues(disputed, context);
  concealValues(context);
  await state.save(cluster);
  for (const decision of context.decisions) log.did(decision);

  // Trust comes before use.
  const bundlesWritten = await eachOf(
    config.bundles,
    (target) => writeBundle(target, required, cluster, context),
    waits,
  );
  await eachOf(config.secrets, (secret) => writeSecret(secret, cluster, context), waits);
  if (certificatesAreWritten(context)) {
    const restarted = await eachOf(config.restarts, (workload) => restartIfStale(workload, cluster, context), waits);
    if (bundlesWritten && restarted) markPublished(context);
  }
  await state.save(cluster);
  return [...new Set(waits)];
}

/** A pod of the commit before would put the old templates back. */
async function checkIsNewest({ config, configHash, cluster }: Run): Promise<void> {
  const ref: ObjectRef = { kind: 'CronJob', namespace: config.namespace, name: config.cronJobName };
  const newest = (await cluster.get(ref))?.metadata.annotations?.[GENERATOR_ANNOTATION.config] ?? configHash;
  if (newest !== configHash) throw new Failure(`waiting for ${describe(ref)}, which has another recipe than this pod`);
}

async function readCluster({ config, sourceNames, cluster, libraries, log }: Run, now: number): Promise<Context> {
  const stateRef: ObjectRef = { kind: 'Secret', namespace: config.namespace, name: config.stateName };
  const state = new State(stateRef, await cluster.get(stateRef));

  const liveSecrets = new Map<TargetSecret, LiveObject | undefined>();
  for (const secret of config.secrets) liveSecrets.set(secret, await cluster.get(secretRef(secret)));
  const liveBundles = new Map<BundleTarget, LiveObject | undefined>();
  for (const target of config.bundles) liveBundles.set(target, await cluster.get(target));
  const sources = new Map<string, Buffer>();
  for (const [index, { namespace, name }] of config.sources.entries()) {
    const live = await cluster.get({ kind: 'Secret', namespace, name: sourceNames[index] });
    for (const [key, content] of dataOf(live)) sources.set(sourceId({ namespace, secret: name, key }), content);
  }
  // What another run has written meanwhile would look like an edit by hand.
  if (!state.isVersion(await cluster.get(stateRef))) throw new Conflict('another run is at work');

  const keys = [...liveSecrets].flatMap(([secret, live]) => keysOf(secret, live));
  return { config, libraries, log, now, state, keys, liveSecrets, liveBundles, sources, decisions: [], waits: [] };
}

function keysOf(secret: TargetSecret, liveSecret: LiveObject | undefined): TargetKey[] {
  const data = dataOf(liveSecret);
  return Object.entries(secret.keys).map(([key, template]) => {
    const live = data.get(key)?.length ? data.get(key) : undefined;
    return { id: `${secret.namespace}/${secret.name}/${key}`, secret, key, template, live };
  });
}

/** An admission webhook's refusal may echo what we sent. */
function concealValues({ state, sources }: Context): void {
  for (const [id, content] of sources) conceal(`source ${id}`, content.toString());
  for (const [name, { content, key }] of state.values) {
    conceal(`value ${name}`, content === undefined ? key : Buffer.from(content, 'base64').toString());
  }
}

/** One object that cannot be written does not hold up the others. It gives whether all went well. */
async function eachOf<T>(items: readonly T[], write: (item: T) => Promise<void>, waits: string[]): Promise<boolean> {
  let succeeded = true;
  for (const item of items) {
    try {
      await write(item);
    } catch (error) {
      if (error instanceof Conflict || !(error instanceof Failure)) throw error;
      waits.push(error.message);
      succeeded = false;
    }
  }
  return succeeded;
}

function certificatesAreWritten(context: Context): boolean {
  const showsCertificate = ({ template }: TargetKey): boolean =>
    valuePartsOf(template).some(({ value }) => context.config.values[value].type === 'certificate');
  return context.keys.filter(showsCertificate).every((key) => isUpToDate(key, context));
}

function markPublished({ state, now }: Context): void {
  for (const { next } of state.values.values()) {
    if (next) next.publishedAt ??= now;
  }
}
