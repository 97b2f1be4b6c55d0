import { didYouMean, type Problem } from '../../../base/problems';
import { listSome } from '../../../base/text';
import { describe, describeKey, field, isKind, type KubeObject, parseKey } from '../../../manifest/object';
import { secretPartsOf, usesBcrypt, valuePartsOf } from '../../../manifest/recipe-parts';
import { providedKey, usesOf } from '../../../manifest/uses';
import { type Context, sourceId, type TargetKey } from '../../../programs/generator/context';
import { readBack } from '../../../programs/generator/read-back';
import { missingInputs, render } from '../../../programs/generator/render';
import type { TargetSecret } from '../../../synth/generator/contract';
import { isWorkload } from '../fate';
import { fatesOfType, installedOf, type Move } from '../move';
import { variablesOf } from '../variables';
import { generatorConfigs, secretKeyOf } from './output';
import { rehearse } from './rehearsal';

const KEEP_IT =
  "render the version and values that run, or leave the Secret as it is with secrets: { NAME: 'existing' }";

export interface Handover {
  /** What becomes of each generated Secret. */
  readonly notes: string[];
  /** Where a value in use would be lost, or the generator would stop. */
  readonly problems: Problem[];
}

/** Tries the generator's takeover of the installed Secrets. `accepted` is what `--new-value` names. */
export function handOverSecrets(move: Move, input: readonly KubeObject[], accepted: readonly string[]): Handover {
  const secrets = secretsIn(input, move.release.namespace);
  const review = new Review(move, secrets, accepted);
  const installed = installedOf(move.fates).map(({ object }) => object);
  for (const config of generatorConfigs(move.deployed)) review.add(rehearse(config, secrets, installed));
  return { notes: review.notes, problems: [...review.problems, ...review.unusedAcceptances()] };
}

/** Those of any owner, since the generator reads by name. A live one wins over a rendered one. */
function secretsIn(input: readonly KubeObject[], defaultNamespace: string): Map<string, KubeObject> {
  const secrets = new Map<string, KubeObject>();
  for (const secret of input.filter((object) => isKind(object, 'Secret'))) {
    const { name, namespace = defaultNamespace } = secret.metadata;
    const key = secretKeyOf({ name, namespace });
    if (secret.metadata.uid !== undefined || secrets.get(key)?.metadata.uid === undefined) secrets.set(key, secret);
  }
  return secrets;
}

class Review {
  public readonly notes: string[] = [];
  public readonly problems: Problem[] = [];
  /** The names of all that `--new-value` could be for. */
  private readonly losses = new Set<string>();
  /** The Secrets that the installed workloads read. */
  private readonly usedBefore: ReadonlySet<string>;

  public constructor(
    private readonly move: Move,
    private readonly secrets: ReadonlyMap<string, KubeObject>,
    private readonly accepted: readonly string[],
  ) {
    const lasting = installedOf(move.fates).filter(({ object }) => isWorkload(object) && object.kind !== 'Job');
    this.usedBefore = secretsUsedBy(lasting.map(({ object }) => object));
  }

  public add(context: Context): void {
    for (const secret of context.config.secrets) {
      const keys = context.keys.filter((key) => key.secret === secret);
      const installed = this.secrets.get(secretKeyOf(secret));
      if (installed) this.addInstalled(secret, installed, keys, context);
      else this.addAbsent(secret, keys, context);
      for (const key of keys.filter(({ live }) => !live)) this.addNewKey(key, context);
    }
    for (const wait of new Set(context.waits)) {
      const fix = 'make the copies agree in the cluster, on the value in use, and give those Secrets as input';
      this.problems.push({ place: 'the generator', message: `it would stop, since ${wait.split('; ')[0]}`, fix });
    }
  }

  public unusedAcceptances(): Problem[] {
    return this.accepted
      .filter((name) => !this.losses.has(name))
      .map((name) => ({
        place: `--new-value ${name}`,
        message: 'no such value would be lost',
        fix: `${didYouMean(name, [...this.losses])}leave the option out`,
      }));
  }

  private addInstalled(
    secret: TargetSecret,
    installed: KubeObject,
    keys: readonly TargetKey[],
    context: Context,
  ): void {
    const kept = keys.filter((key) => key.live && this.isKept(key, context)).map(({ key }) => key);
    const added = keys.filter(({ live, template }) => !live && template.length > 0).map(({ key }) => key);
    const outcomes = [];
    if (kept.length > 0) outcomes.push(`keeps ${listSome(kept)}`);
    if (added.length > 0) outcomes.push(`gains ${listSome(added)}`);
    const doubt =
      installed.metadata.uid === undefined ? " That is by Helm's manifest: add the live Secret to be sure." : '';
    if (outcomes.length > 0) this.notes.push(`${nameOf(secret)} ${outcomes.join(', and ')}.${doubt}`);
    if (field(installed, 'immutable') === true && added.length > 0) {
      this.problems.push({
        place: nameOf(secret),
        message: `it is immutable, and lacks ${listSome(added)}`,
        fix: KEEP_IT,
      });
    }
  }

  /** Whether a key's content stays. If it does not, that is reported. */
  private isKept(key: TargetKey, context: Context): boolean {
    const { template, live } = key;
    if (template.length === 0 || !live) return true;
    const { exact, opaque } = readBack(template, live, context.config.values);
    const sources = secretPartsOf(template);
    const missingSource = sources.find((part) => !context.sources.has(sourceId(part)));
    if (missingSource) {
      const sourceKey = secretKeyOf({ namespace: missingSource.namespace ?? '', name: missingSource.secret });
      const origin = `the key ${missingSource.key} of ${describeKey(sourceKey)}`;
      if (exact && this.move.ours.some((object) => providedKey(object) === sourceKey)) {
        this.notes.push(`${nameOf(key.secret)}: ${key.key} will follow ${origin}, which must hold the value in use.`);
      } else {
        const fix = 'make that Secret with the value in use, and add it to the input';
        this.lose(
          key.secret,
          key.key,
          `its key ${key.key} will be written from ${origin}, which is not in the input`,
          fix,
        );
      }
      return false;
    }

    const [unread] = missingInputs(template, context);
    if (exact && (opaque || unread) && sources.length === 0) return true;
    if (unread) {
      const message = `the generator cannot read the value in its key ${key.key}, and would stop`;
      this.problems.push({ place: nameOf(key.secret), message, fix: KEEP_IT });
      return false;
    }
    // Line breaks around PEM, and the order in a bundle, may differ with no loss.
    const holdsPem = valuePartsOf(template).some(({ value }) =>
      /certificate|privateKey/.test(context.config.values[value].type),
    );
    if (exact && holdsPem && sources.length === 0) return true;
    if (exact && usesBcrypt(template)) {
      this.notes.push(`${nameOf(key.secret)}: ${key.key} will be a new hash, of the value in your Secret.`);
      return false;
    }
    if (!usesBcrypt(template) && render(template, context).equals(live)) return true;
    const overwritten = `its key ${key.key} would be overwritten`;
    if (exact && sources.length > 0) {
      const message = `${overwritten}, since the Secret ${sources[0].secret} holds another value`;
      this.lose(key.secret, key.key, message, 'put the value in use into that Secret');
    } else {
      this.lose(key.secret, key.key, `${overwritten}, since the output has other text for it`, KEEP_IT);
    }
    return false;
  }

  private addAbsent(secret: TargetSecret, keys: readonly TargetKey[], context: Context): void {
    if (this.usedBefore.has(secretKeyOf(secret))) {
      this.problems.push({
        place: nameOf(secret),
        message: 'the release uses it, and it is not in the input, so whether its values will stay is not known',
        fix: `add what "kubectl get secret ${secret.name} -n ${secret.namespace} -o yaml" prints`,
      });
      return;
    }
    const usedAfter = secretsUsedBy(this.move.ours);
    const givenUp = [...this.usedBefore].filter((key) => !usedAfter.has(key));
    if (givenUp.length > 0 && keys.some((key) => hasNewValue(key, context))) {
      const message = `it would get new values, while ${listSome(givenUp.map(describeKey))} is no longer used`;
      this.lose(secret, undefined, message, 'render with the values that run, so that the Secret keeps its name');
      return;
    }
    this.notes.push(`${nameOf(secret)} is not in the input, and is generated unless it exists.`);
  }

  /** A value that pods had in a variable is in no Secret, so the generator cannot find it. */
  private addNewKey(key: TargetKey, context: Context): void {
    if (!hasNewValue(key, context)) return;
    for (const { installed, ours } of fatesOfType(this.move, 'adopt', 'replace')) {
      const before = variablesOf(installed.object);
      for (const [id, variable] of variablesOf(ours)) {
        const reference = field(variable, 'valueFrom', 'secretKeyRef');
        const readsKey = field(reference, 'name') === key.secret.name && field(reference, 'key') === key.key;
        if (!readsKey || !field(before.get(id), 'value')) continue;
        const message = `its key ${key.key} would get a new value, where ${describe(installed.identity)} has one in ${id}`;
        this.lose(key.secret, key.key, message, 'put that value into this key first, and add the Secret to the input');
      }
    }
  }

  private lose(secret: TargetSecret, key: string | undefined, message: string, fix: string): void {
    const name = key === undefined ? secret.name : `${secret.name}/${key}`;
    this.losses.add(secret.name).add(name);
    if (this.accepted.includes(name) || this.accepted.includes(secret.name)) {
      this.notes.push(`${nameOf(secret)}: ${message}. You have accepted that.`);
    } else {
      this.problems.push({
        place: nameOf(secret),
        message,
        fix: `${fix}; to go on without the value, pass --new-value ${name}`,
      });
    }
  }
}

function hasNewValue({ template }: TargetKey, { state }: Context): boolean {
  return valuePartsOf(template).some(({ value }) => !state.values.has(value));
}

function secretsUsedBy(objects: readonly KubeObject[]): Set<string> {
  const keys = objects.flatMap(usesOf).map(({ key }) => key);
  return new Set(keys.filter((key) => parseKey(key).kind === 'Secret'));
}

function nameOf({ namespace, name }: TargetSecret): string {
  return describeKey(secretKeyOf({ namespace, name }));
}
