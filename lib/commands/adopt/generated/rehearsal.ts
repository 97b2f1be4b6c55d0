import { secretData } from '../../../helm/secrets/texts';
import type { KubeObject } from '../../../manifest/object';
import { adoptLiveValues } from '../../../programs/generator/adopt';
import type { LiveObject } from '../../../programs/generator/cluster';
import { type Context, sourceId, type TargetKey } from '../../../programs/generator/context';
import { State } from '../../../programs/generator/state';
import { Log } from '../../../programs/kit/log';
import type { GeneratorConfig } from '../../../synth/generator/contract';
import { isBundleTarget, secretKeyOf } from './output';

/** Runs the generator's own first step on the input, in memory. `secrets` are by their keys. */
export function rehearse(
  config: GeneratorConfig,
  secrets: ReadonlyMap<string, KubeObject>,
  installed: readonly KubeObject[],
): Context {
  const keys: TargetKey[] = config.secrets.flatMap((secret) => {
    const data = bytesOf(secrets.get(secretKeyOf(secret)));
    return Object.entries(secret.keys).map(([key, template]) => {
      const live = data.get(key)?.length ? data.get(key) : undefined;
      return { id: `${secret.namespace}/${secret.name}/${key}`, secret, key, template, live };
    });
  });
  const sources = new Map<string, Buffer>();
  for (const source of config.sources) {
    for (const [key, content] of bytesOf(secrets.get(secretKeyOf(source)))) {
      sources.set(sourceId({ namespace: source.namespace, secret: source.name, key }), content);
    }
  }
  const holders = config.bundles.map((target) => {
    const holder = installed.find((object) => isBundleTarget(target, object));
    return [target, holder as LiveObject | undefined] as const;
  });
  const context: Context = {
    config,
    libraries: { signCertificate: notRehearsed, bcrypt: notRehearsed },
    log: new Log(() => undefined),
    now: 0,
    state: new State({ kind: 'Secret', namespace: config.namespace, name: config.stateName }, undefined),
    keys,
    liveSecrets: new Map(),
    liveBundles: new Map(holders),
    sources,
    decisions: [],
    waits: [],
  };
  adoptLiveValues(context);
  return context;
}

function bytesOf(secret: KubeObject | undefined): Map<string, Buffer> {
  const data = secret ? [...secretData(secret)] : [];
  return new Map(data.map(([key, bytes]) => [key, Buffer.from(bytes, 'latin1')]));
}

function notRehearsed(): never {
  throw new Error('a rehearsal makes no certificate and no hash');
}
