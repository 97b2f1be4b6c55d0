/** The keys and indexes that lead to a field. */
export type FieldPath = readonly (string | number)[];

/** A JSON object whose fields are not known. */
export type Fields = Record<string, unknown>;

/** Whether a value is a map, as against a list or a scalar. */
export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The steps of a JSON pointer such as `/spec/a~1b`, unescaped. */
export function pointerSteps(pointer: string): string[] {
  const escapedSteps = pointer.split('/').slice(1);
  return escapedSteps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** A path as text for messages, such as `spec.containers[0].image`. */
export function formatPath(path: FieldPath): string {
  const parts = path.map((step, index) => {
    if (typeof step === 'number') return `[${step}]`;
    return index === 0 ? step : `.${step}`;
  });
  return parts.join('');
}
