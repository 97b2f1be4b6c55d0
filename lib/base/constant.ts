// A chart's large fixed parts, such as the schemas of its CRDs, are the same objects in every cluster of a fleet.

const constants = new WeakSet<object>();

/** A frozen copy of plain data without its nulls. Synth works out only once what it needs to know of it. */
export function constant<T extends object>(data: T): T {
  const text = JSON.stringify(data, (_key, value: unknown) => value ?? undefined);
  const frozen = JSON.parse(text, (_key, value: unknown) => Object.freeze(value)) as T;
  constants.add(frozen);
  return frozen;
}

/** A constant with exactly this plain data, nulls included. Each part of it is a constant too. */
export function frozenCopy<T>(data: T): T {
  if (typeof data !== 'object' || data === null || constants.has(data)) return data;
  const copy = Array.isArray(data)
    ? data.map(frozenCopy)
    : Object.fromEntries(Object.entries(data).map(([key, value]) => [key, frozenCopy(value)]));
  constants.add(Object.freeze(copy));
  return copy as T;
}

export function isConstant(value: unknown): value is object {
  return typeof value === 'object' && value !== null && constants.has(value);
}

/** A function that remembers its result for each constant. */
export function perConstant<V, T>(compute: (value: V) => T): (value: V) => T {
  const results = new WeakMap<object, T>();
  return (value) => {
    if (!isConstant(value)) return compute(value);
    if (!results.has(value)) results.set(value, compute(value));
    return results.get(value) as T;
  };
}
