import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import type { Certificate, RandomText, Value } from '../../manifest/recipe';
import { valuePartsOf } from '../../manifest/recipe-parts';
import { recordWritten } from './adopt';
import { Certificates } from './certificates';
import type { Context } from './context';
import { newPrivateKey } from './pem';
import type { Kept } from './state';
import { holdersOf } from './waiting';

/** Makes the values that the cluster has nowhere, and those that the user asked to rotate. Renews certificates. */
export function makeValues(disputed: ReadonlySet<string>, context: Context): void {
  const { config, state, decisions } = context;
  const rotated = valuesToRotate(context);
  const isNew = (name: string): boolean =>
    !state.values.has(name) && !disputed.has(name) && holdersOf(name, context).length === 0;
  const toMake = new Set([...rotated, ...Object.keys(config.values).filter(isNew)]);

  for (const name of toMake) {
    const definition = config.values[name];
    if (definition.type === 'certificate') continue;
    state.values.set(name, newValue(definition));
    decisions.push(`${rotated.has(name) ? 'rotated' : 'made'} the value "${name}"`);
  }
  new Certificates(context).reconcile(toMake);

  // The user has asked for the live values of these keys to be replaced.
  for (const key of context.keys) {
    if (valuePartsOf(key.template).some(({ value }) => rotated.has(value))) recordWritten(key, '', context);
  }
}

/** A request names a value, or as `SECRET/KEY` the values that a key shows. */
function valuesToRotate({ config, state, keys, decisions }: Context): Set<string> {
  const names = state.rotations.flatMap((request) => {
    if (Object.hasOwn(config.values, request)) return [request];
    const named = keys.filter(({ id, secret, key }) => request === `${secret.name}/${key}` || request === id);
    const shown = named.flatMap(({ template }) => valuePartsOf(template).map(({ value }) => value));
    if (shown.length === 0) {
      decisions.push(
        `did not rotate "${request}": give SECRET/KEY, or one of ${Object.keys(config.values).join(', ')}`,
      );
    }
    return shown;
  });
  return new Set(names);
}

function newValue(definition: Exclude<Value, Certificate>): Kept {
  if (definition.type === 'privateKey') return { key: newPrivateKey(definition) };
  if (definition.type === 'bytes') return { content: randomBytes(definition.length).toString('base64') };
  const text = definition.type === 'uuid' ? randomUUID() : randomText(definition);
  return { content: Buffer.from(text).toString('base64') };
}

function randomText({ length, alphabet, requires = [] }: RandomText): string {
  const drawFrom = (characters: string): string => [...characters][randomInt([...characters].length)];
  const text = Array.from({ length: length - requires.length }, () => drawFrom(alphabet));
  for (const characters of requires) text.splice(randomInt(text.length + 1), 0, drawFrom(characters));
  return text.join('');
}
