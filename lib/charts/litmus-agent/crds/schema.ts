import type { ICustomResourceDefinition } from 'kubernetes-models/apiextensions.k8s.io/v1/CustomResourceDefinition';
import type { ICustomResourceDefinitionVersion } from 'kubernetes-models/apiextensions.k8s.io/v1/CustomResourceDefinitionVersion';
import type { IJSONSchemaProps } from 'kubernetes-models/apiextensions.k8s.io/v1/JSONSchemaProps';
import { constant } from '../../../chart-kit';

export type Schema = IJSONSchemaProps;

export const text: Schema = { type: 'string' };
export const integer: Schema = { type: 'integer' };
export const int32: Schema = { type: 'integer', minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
export const flag: Schema = { type: 'boolean' };
export const textMap = mapOf(text);
export const textList = listOf(text);

export function oneOf(...words: string[]): Schema {
  return { type: 'string', enum: words };
}

export function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

export function mapOf(values: Schema): Schema {
  return { type: 'object', additionalProperties: values };
}

/** Boolean fields by name. */
export function flags(...names: string[]): Record<string, Schema> {
  return Object.fromEntries(names.map((name) => [name, flag]));
}

/** Text fields by name. */
export function texts(...names: string[]): Record<string, Schema> {
  return Object.fromEntries(names.map((name) => [name, text]));
}

/**
 * Checks the fields that it names and keeps all others, so that what a newer image or ChaosCenter writes is never
 * pruned.
 */
export function record(properties?: Record<string, Schema>, ...required: string[]): Schema {
  return {
    type: 'object',
    properties,
    required: required.length > 0 ? required : undefined,
    'x-kubernetes-preserve-unknown-fields': true,
  };
}

export interface Kind {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  readonly shortNames?: string[];
  readonly scope?: 'Namespaced' | 'Cluster';
  /** The top-level fields, besides those that every object has. */
  readonly fields: Record<string, Schema>;
  readonly required?: string[];
  /** There is no `status` subresource unless this adds one: most of the programs write status in an ordinary update. */
  readonly version?: Partial<ICustomResourceDefinitionVersion>;
}

const definitions = new Map<Kind, ICustomResourceDefinition>();

export function definitionOf(kind: Kind): ICustomResourceDefinition {
  const definition = definitions.get(kind) ?? newDefinition(kind);
  definitions.set(kind, definition);
  return definition;
}

function newDefinition({
  group,
  kind,
  plural,
  shortNames,
  scope = 'Namespaced',
  fields,
  required,
  version,
}: Kind): ICustomResourceDefinition {
  const openAPIV3Schema: Schema = {
    type: 'object',
    properties: { ...texts('apiVersion', 'kind'), metadata: { type: 'object' }, ...fields },
    required,
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: constant({
      group,
      scope,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase(), shortNames },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema: { openAPIV3Schema }, ...version }],
    }),
  };
}
