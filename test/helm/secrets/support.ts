import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import { HooklessError } from '../../../lib/base/problems';
import { FLAG_SPELLING } from '../../../lib/commands/shared/unhook-flags';
import { rendersOf } from '../../../lib/helm/renders';
import type { UnhookOptions } from '../../../lib/helm/unhook/model';
import { unhook } from '../../../lib/helm/unhook/unhook';
import { mergeValues, valuesOf } from '../../../lib/helm/values/values';
import { recipeOf } from '../../../lib/manifest/recipe';

export const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64');
export const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const ASCII = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index)).join('');

/** Helm's random functions, from a seed. */
export function helmRandom(seed: number) {
  let calls = 0;
  const bytes = (length: number) =>
    createHash('shake256', { outputLength: length }).update(`${seed} ${calls++}`).digest();
  const from = (alphabet: string) => (length: number) =>
    [...bytes(length)].map((byte) => alphabet[byte % alphabet.length]).join('');
  const hex = (length: number) => from('0123456789abcdef')(length);
  return {
    bytes,
    randAlphaNum: from(`${LETTERS}0123456789`),
    randAlpha: from(LETTERS),
    randNumeric: from('0123456789'),
    randAscii: from(ASCII),
    uuidv4: () => `${hex(8)}-${hex(4)}-4${hex(3)}-${from('89ab')(1)}${hex(3)}-${hex(12)}`,
  };
}

export type Random = ReturnType<typeof helmRandom>;

export interface Chart {
  /** What its templates would print. It may throw, as `fail` does. */
  render(values: any, random: Random): any[];
  defaults?: object;
  /** The text of its templates, as far as it matters. */
  templates?: string;
  /** Further files, such as a subchart's. Their defaults must be in `merged`. */
  files?: Record<string, string>;
  merged?: object;
}

/** Takes a chart through the renders that `template` would make, and off its hooks. */
export function template(chart: Chart, values: any = {}, options: UnhookOptions = {}, seed = 1) {
  const random = helmRandom(seed);
  const texts = { 'values.yaml': stringify(chart.defaults ?? {}), 'templates/all.yaml': chart.templates ?? '' };
  const files = new Map(Object.entries({ ...texts, ...chart.files }).map(([path, text]) => [path, Buffer.from(text)]));
  let renders = 0;
  const render = (given: any) => {
    renders++;
    try {
      const objects = chart.render(mergeValues({ ...(chart.merged ?? chart.defaults) }, given), random);
      return objects.map((object) => ({ object, place: 'chart' }));
    } catch (error) {
      throw new HooklessError({ place: 'chart', message: String(error), fix: 'correct the values' });
    }
  };
  const renderable = {
    namespace: 'shop',
    values: valuesOf(values),
    files,
    render: (sets: readonly any[]) => sets.map(render),
  };
  const result = unhook(rendersOf(renderable, options, FLAG_SPELLING), options, FLAG_SPELLING);
  return { ...lookUpIn(result), renders };
}

/** The same for a stream of one or two renders. */
export function fromStream(renders: any[][], options: UnhookOptions = {}) {
  const [first, second] = renders.map((objects) => objects.map((object) => ({ object, place: 'stream' })));
  return lookUpIn(unhook({ first, second, namespace: 'shop' }, options, FLAG_SPELLING));
}

function lookUpIn(result: ReturnType<typeof unhook>) {
  const get = (kind: string, name: string): any =>
    result.items.find(({ object }) => object.kind === kind && object.metadata.name === name)?.object;
  return {
    text: JSON.stringify(result),
    warnings: result.warnings.map(({ message, fix }) => `${message}\n${fix}`).join('\n'),
    existing: result.existing,
    existingConfig: result.existingConfig,
    get,
    recipe: (name: string, kind = 'Secret'): any => recipeOf(get(kind, name)),
    pod: (name: string) => get('Deployment', name).spec.template,
  };
}

export function refusal(run: () => unknown): string {
  try {
    run();
  } catch (error) {
    if (HooklessError.is(error)) return error.message;
    throw error;
  }
  throw new Error('it was not refused');
}

export function withPodAnnotations(workload: any, annotations: object) {
  const { template: pod } = workload.spec;
  return { ...workload, spec: { ...workload.spec, template: { ...pod, metadata: { ...pod.metadata, annotations } } } };
}
