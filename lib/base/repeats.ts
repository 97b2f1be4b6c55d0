import { frozenCopy, isConstant } from './constant';
import type { Fields } from './fields';

const MOST_NAMES = 5000;

/**
 * The clusters of a fleet have most objects in common. The function that this gives turns a value into a constant when
 * it equals the last one of its name, so that what is worked out for it is worked out once.
 */
export function repeatsAsConstants<T extends object>(nameOf: (value: T) => string): (value: T) => T {
  const lastByName = new Map<string, T>();
  return (value) => {
    if (isConstant(value)) return value;
    const name = nameOf(value);
    const last = lastByName.get(name);
    const isRepeat = isSameData(last, value);
    if (isRepeat && isConstant(last)) return last;
    if (lastByName.size >= MOST_NAMES) lastByName.clear();
    const result = isRepeat ? frozenCopy(value) : value;
    lastByName.set(name, result);
    return result;
  };
}

/** Unlike `isDeepStrictEqual`, it counts the order of keys, which is the order that problems are reported in. */
function isSameData(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return Object.is(a, b);
  if (a === b && isConstant(a)) return true;
  if (Array.isArray(a) || Array.isArray(b)) return Array.isArray(a) && Array.isArray(b) && isSameList(a, b);
  if (!isPlain(a) || !isPlain(b)) return false;
  const keys = Object.keys(a);
  const otherKeys = Object.keys(b);
  if (keys.length !== otherKeys.length) return false;
  return keys.every((key, index) => key === otherKeys[index] && isSameData((a as Fields)[key], (b as Fields)[key]));
}

function isSameList(a: readonly unknown[], b: readonly unknown[]): boolean {
  // `every` would skip a hole in the first list, and so take any item of the second for the same.
  return a.length === b.length && a.findIndex((item, index) => !isSameData(item, b[index])) < 0;
}

function isPlain(value: object): boolean {
  return Object.getPrototypeOf(value) === Object.prototype;
}
