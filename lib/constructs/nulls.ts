import { isConstant } from '../base/constant';
import { type FieldPath, type Fields, isFields, type KubeObject } from '../manifest/object';
import { needsResolving } from './internals/cdk8s';

/** Decides whether the null at a path of an object stays. */
export type NullPolicy = (object: KubeObject, path: FieldPath) => boolean;

/** A deep copy without undefined fields, and without those that are null unless `keeps` says so. */
export function withoutNulls<T>(root: T, keeps: (path: FieldPath) => boolean = () => false): T {
  const path: (string | number)[] = [];
  const copyAt = (step: string | number, value: unknown): unknown => {
    path.push(step);
    const result = copy(value);
    path.pop();
    return result;
  };
  const copy = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => copyAt(index, item));
    if (!isFields(value) || needsResolving(value) || (path.length === 1 && isConstant(value))) return value;
    let result: Fields = {};
    for (const key of Object.keys(value)) {
      const child = value[key];
      if (child === undefined || (child === null && !keeps([...path, key]))) continue;
      // Plain assignment would lose a key called "__proto__".
      if (key === '__proto__') result = { ...result, [key]: copyAt(key, child) };
      else result[key] = copyAt(key, child);
    }
    return result;
  };
  return copy(root) as T;
}
