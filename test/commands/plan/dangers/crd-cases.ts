import { object } from '../support';

export function version(name: string, spec: object = {}, flags = {}) {
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', ...spec } } };
  return { name, served: true, storage: true, schema: { openAPIV3Schema }, ...flags };
}

export function crd(group: string, versions: object[]) {
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `kites.${group}` },
    spec: { group, scope: 'Namespaced', names: { kind: 'Kite', plural: 'kites' }, versions },
  };
}

export const kite = (group: string, spec: object) => object(`${group}/v1`, 'Kite', 'red', { spec });

const text = { type: 'string' };
const having = (properties: object, rest = {}) => ({ properties, ...rest });
const listOf = (properties: object) => having({ tails: { type: 'array', items: { type: 'object', properties } } });
const frozen = (schema: object) => ({ ...schema, 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] });
const only = (spec: object) => [version('v1', spec)];
const withFrozenColour = only(having({ colour: frozen({ ...text, default: 'red' }), shape: frozen(text), note: text }));

/** The CRD's versions and a Kite's spec, before and after, and the kind of danger if the Kite is then refused. */
export const CRD_CASES: [name: string, from: object[], to: object[], was: object, now: object, kind?: string][] = [
  [
    'a field in use goes',
    only(having({ a: text, b: text })),
    only(having({ b: text })),
    { a: '1' },
    { a: '1' },
    'field-dropped',
  ],
  ['an unused field goes', only(having({ a: text, b: text })), only(having({ a: text })), { a: '1' }, { a: '1' }],
  ['a field goes with its use', only(having({ a: text, b: text })), only(having({ b: text })), { a: '1' }, { b: '1' }],
  [
    'a field of an item goes',
    only(listOf({ a: text })),
    only(listOf({ b: text })),
    { tails: [{ a: '1' }] },
    { tails: [{ a: '1' }] },
    'field-dropped',
  ],
  [
    'a field gets another type',
    only(having({ a: text })),
    only(having({ a: { type: 'integer' } })),
    { a: 'x' },
    { a: 'x' },
    'field-dropped',
  ],
  [
    'unknown fields are kept',
    only(having({ a: text })),
    only({ 'x-kubernetes-preserve-unknown-fields': true }),
    { a: '1' },
    { a: '1' },
  ],
  [
    'unknown fields are no longer kept',
    only({ 'x-kubernetes-preserve-unknown-fields': true }),
    only(having({ b: text })),
    { a: '1' },
    { a: '1' },
    'field-dropped',
  ],
  ['fields become a map', only(having({ a: text })), only({ additionalProperties: text }), { a: '1' }, { a: '1' }],
  [
    'a version in use is no longer served',
    only({}),
    [version('v1', {}, { served: false, storage: false }), version('v2')],
    {},
    {},
    'version-dropped',
  ],
  ['a version comes', only({}), [version('v1', {}, { storage: false }), version('v2')], {}, {}],
  ['a frozen field changes', withFrozenColour, withFrozenColour, { shape: 'a' }, { shape: 'b' }, 'immutable-field'],
  [
    'a frozen field leaves its default',
    withFrozenColour,
    withFrozenColour,
    { note: 'a' },
    { colour: 'blue' },
    'immutable-field',
  ],
  ['frozen fields are first stated', withFrozenColour, withFrozenColour, { note: 'a' }, { colour: 'red', shape: 'a' }],
];
