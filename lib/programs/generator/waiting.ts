import type { SecretPart, ValuePart } from '../../manifest/recipe';
import { isSecretPart, valuePartsOf } from '../../manifest/recipe-parts';
import { GENERATOR_ANNOTATION } from '../../synth/generator/contract';
import { type Context, describeKey, type TargetKey } from './context';

/** The live keys that may hold a value which the state lacks. While there is one, no second value is made. */
export function holdersOf(name: string, { keys, state, config }: Context): TargetKey[] {
  return keys.filter(({ id, template, live }) => {
    if (!live || !valuePartsOf(template).some(({ value }) => value === name)) return false;
    const written = state.written.get(id);
    // A key that we wrote has no value that we do not know, unless one has since changed its name.
    return !written || written.values.some((former) => !Object.hasOwn(config.values, former));
  });
}

/** Why an input is not known, and what the user can do. */
export function describeMissing(input: ValuePart | SecretPart, neededBy: string, context: Context): string {
  if (isSecretPart(input)) {
    return `waiting for the key ${input.key} of Secret ${input.namespace}/${input.secret}, which ${neededBy} needs`;
  }
  const holders = holdersOf(input.value, context).map(describeKey).join(' and ');
  const cause = holders ? `no one value can be read from ${holders}` : 'its copies differ, or its issuer is not known';
  return `waiting for the value "${input.value}", which ${neededBy} needs: ${cause}; ${howToGoOn(input.value, context)}`;
}

export function describeGuarded(target: TargetKey): string {
  const { namespace, name } = target.secret;
  const command = `kubectl patch secret -n ${namespace} ${name} --type=merge -p '{"data":{"${target.key}":null}}'`;
  return `${describeKey(target)} holds a generated value, and git now has something else for it; revert that, or give the value up: ${command}`;
}

export function describeOwnText(target: TargetKey): string {
  const listed = `${target.secret.name}/${target.key}`;
  return `${describeKey(target)} holds text of your own, and the chart's config for it has changed; choose that Secret by its name to keep yours, or list ${listed} as no secret to have it replaced`;
}

export function howToGoOn(name: string, { state }: Context): string {
  const command = `kubectl annotate secret -n ${state.ref.namespace} ${state.ref.name} '${GENERATOR_ANNOTATION.rotate}=${name}'`;
  return `write each key as its template in git has it, all with the value in use, or ask for a new value: ${command}`;
}
